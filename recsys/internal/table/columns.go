package table

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// None is the position of an optional column that the table lacks.
const None = -1

// Ignore leaves an optional column unread.
const Ignore = "-"

// ErrTooFewColumns is in the chain of the error for a role for which no column is left.
var ErrTooFewColumns = errors.New("no column is left")

// Role is a column that a reader needs.
type Role struct {
	Setting  string   // the setting that names it, such as "Columns.User"
	Given    string   // that setting: a name, a position from 1, or nothing
	Usual    []string // its usual names, the likeliest first, in lower case and without punctuation
	Optional bool
	Value    bool // holds numbers or times, not ids
}

// Locate finds the header, if there is one, and each role's column: by the name given, else by a usual
// name, else by position. noHeader says that the first row is data, whatever it looks like.
func (t *Table) Locate(roles []Role, noHeader bool) ([]int, error) {
	if t.Header == nil {
		if err := t.findHeader(roles, noHeader); err != nil {
			return nil, err
		}
	}
	if len(t.Head) == 0 {
		return nil, fmt.Errorf("%s has a header and no rows", t.Name)
	}
	if t.most = t.Width(); t.Header == nil && !t.anyWidth {
		t.least = t.most - trailingEmpty(t.Head[0].Cells) // with no header to go by, a row of another length may be shifted
	}
	t.floatIDs = nil
	columns, err := t.assign(roles)
	if err != nil {
		return nil, err
	}
	for k, c := range columns {
		if c != None && c < len(t.floats) && t.floats[c] > 0 && !roles[k].Value {
			t.floatIDs = append(t.floatIDs, c)
		}
		t.least = max(t.least, c+1)
	}
	if t.anyWidth {
		t.most = 0 // a note beside a sheet's table shifts nothing
	}
	return columns, nil
}

// Width is the number of columns, once the header is settled.
func (t *Table) Width() int {
	switch {
	case t.Header != nil:
		return len(t.Header)
	case t.anyWidth:
		return len(slices.MaxFunc(t.Head, func(a, b Row) int { return len(a.Cells) - len(b.Cells) }).Cells)
	}
	return len(t.Head[0].Cells)
}

// Use adds a column that every row must reach.
func (t *Table) Use(column int) { t.least = max(t.least, column+1) }

func trailingEmpty(cells []string) (n int) {
	for n < len(cells) && cells[len(cells)-1-n] == "" {
		n++
	}
	return n
}

// findHeader takes the first row that names the most roles. Failing that, a first full row of words
// is a header if the rows below it hold numbers.
func (t *Table) findHeader(roles []Role, noHeader bool) error {
	best, most, needed := 0, 0, 0
	for _, role := range roles {
		if !role.Optional {
			needed++
		}
	}
	for k, row := range t.Head[:min(len(t.Head), headerRows)] {
		named := 0
		for _, role := range roles {
			if c, _ := role.find(row.Cells); c != None {
				named++
			}
		}
		if named = min(named, needed); named > most && named >= min(needed, 2) {
			best, most = k, named
		}
	}
	if most > 0 && !noHeader {
		header := t.Head[best]
		for _, row := range t.Head[:best] {
			if len(row.Cells) == len(header.Cells) && filled(row.Cells) >= needed && shape(row.Cells) == shape(t.Head[min(best+1, len(t.Head)-1)].Cells) && !isComment(row.Cells) {
				return t.RowError(row.Line, fmt.Errorf("%.80q looks like data, but stands above the header in %s %d", row.Cells, t.unit, header.Line))
			}
		}
		t.SetHeader(best)
		return nil
	}
	if t.SkipTitles(); noHeader || slices.ContainsFunc(t.Head[0].Cells, hasNumber) {
		return nil
	}
	first, below := t.Head[0].Cells, t.Head[min(1, len(t.Head)-1)].Cells
	namesOne := slices.ContainsFunc(roles, func(role Role) bool { c, _ := role.find(first); return c != None })
	lonely := t.lonelyRows()
	switch {
	case len(lonely) == 0 || lonely[0] != 0:
	case namesOne || slices.ContainsFunc(below, hasNumber) && !slices.ContainsFunc(first[min(1, len(first)-1):min(needed, len(first))], IsMissing):
		t.SetHeader(0)
	case len(t.Head) > 4 && len(lonely) <= 1+len(t.Head)/50:
		return t.RowError(t.Head[0].Line, fmt.Errorf("%.60q could be a header or data: name the columns, as in %s, or set Source.NoHeader", first, roles[0].Setting))
	}
	return nil
}

// lonelyRows lists the rows of Head that share no cell with another row. A header is such a row.
func (t *Table) lonelyRows() (rows []int) {
	const several = -1
	owner := map[string]int{}
	for k, row := range t.Head {
		for _, cell := range row.Cells {
			if former, ok := owner[cell]; !ok {
				owner[cell] = k
			} else if former != k {
				owner[cell] = several
			}
		}
	}
	for k, row := range t.Head {
		if !slices.ContainsFunc(row.Cells, func(cell string) bool { return cell != "" && owner[cell] == several }) {
			rows = append(rows, k)
		}
	}
	return rows
}

// SkipTitles passes over the comments and one-cell titles at the top.
func (t *Table) SkipTitles() {
	for k, row := range t.Head[:min(len(t.Head), headerRows)] {
		title := filled(row.Cells) == 1 && !slices.ContainsFunc(row.Cells, hasNumber) || isComment(row.Cells) && !t.headsColumns(k)
		if !title {
			t.Head, t.from = t.Head[k:], row.Line
			return
		}
	}
}

// headsColumns reports whether the comment at Head[k] is a header, as NumPy writes one.
func (t *Table) headsColumns(k int) bool {
	below := t.Head[min(k+1, len(t.Head)-1)].Cells
	return t.Separator != Spaces && !isComment(below) && len(t.Head[k].Cells) == len(below) && slices.ContainsFunc(below, hasNumber)
}

// SetHeader makes Head[k] the header.
func (t *Table) SetHeader(k int) {
	t.Header, t.from, t.Head = t.Head[k].Cells, t.Head[k].Line+1, t.Head[k+1:]
}

func isComment(cells []string) bool {
	return cells[0] == "#" || strings.HasPrefix(cells[0], "# ") || strings.HasPrefix(cells[0], "#") && !slices.ContainsFunc(cells, hasNumber)
}

// shape says which of a row's cells are numbers.
func shape(cells []string) string {
	marks := make([]byte, len(cells))
	for c, cell := range cells {
		if hasNumber(cell) {
			marks[c] = 1
		}
	}
	return string(marks)
}

// hasNumber reports whether a cell is a number or a date: digits, and no letter.
func hasNumber(cell string) bool {
	return strings.ContainsAny(cell, "0123456789") && !strings.ContainsFunc(cell, unicode.IsLetter)
}

// find is the role's column in a header, or None, and whether a second column has the same name.
func (role Role) find(header []string) (column int, twice bool) {
	if _, err := strconv.Atoi(role.Given); err == nil || role.Given == Ignore {
		return None, false
	}
	wanted := role.Usual
	if role.Given != "" {
		if c := slices.Index(header, role.Given); c >= 0 {
			return c, slices.Contains(header[c+1:], role.Given)
		}
		wanted = []string{plain(role.Given)}
	}
	column, rank := None, len(wanted)
	for c, name := range header {
		if name = plain(name); name == "" {
			continue
		}
		switch k := slices.Index(wanted, name); {
		case k == rank:
			twice = true
		case k >= 0 && k < rank:
			column, rank, twice = c, k, false
		}
	}
	return column, twice
}

// plain reduces "User ID", "user_id:token" and "Rating (1-5)" to what tells them apart.
func plain(name string) string {
	if end := strings.IndexAny(name, ":(["); end > 0 {
		name = name[:end]
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// assign gives each role its column.
func (t *Table) assign(roles []Role) ([]int, error) {
	columns, named := slices.Repeat([]int{None}, len(roles)), false
	for _, given := range []bool{true, false} { // what the caller names is taken first
		for k, role := range roles {
			if (role.Given != "") != given || role.Given == Ignore && role.Optional {
				continue
			}
			c, twice := role.find(t.Header)
			if position, err := strconv.Atoi(role.Given); err == nil {
				if c = slices.Index(t.Header, role.Given); c == None && position >= 1 && position <= t.most {
					c = position - 1
				}
			}
			taken := c != None && slices.Contains(columns, c)
			switch {
			case twice:
				return nil, t.columnsError("two columns are called %q: set %s to the position of one, such as \"%d\"", t.Header[c], role.Setting, c+1)
			case given && c == None:
				return nil, t.columnsError("%s is %q, and there is no such column", role.Setting, role.Given)
			case given && taken:
				return nil, t.columnsError("%s names a column that is already in use", role.Setting)
			case c != None && !taken:
				columns[k], named = c, named || t.Header != nil
			}
		}
	}
	return columns, t.assignByPosition(roles, columns, named)
}

// assignByPosition gives the roles that are left the columns that are left, in order. Where the header
// names some roles, only a choice that is forced is made.
func (t *Table) assignByPosition(roles []Role, columns []int, named bool) error {
	var free, left []int
	for c := range t.most {
		unused := t.Header != nil && t.Header[c] == "" || t.Header == nil && t.most < headerRows && len(t.Sample(c)) == 0
		if !unused && !slices.Contains(columns, c) {
			free = append(free, c)
		}
	}
	for k, role := range roles {
		if columns[k] == None && !role.Optional {
			left = append(left, k)
		}
	}
	for n, k := range left {
		if n >= len(free) {
			return t.columnsError("%w for the %s (%s)", ErrTooFewColumns, roles[k].Usual[0], roles[k].Setting)
		}
		if named && len(free) > len(left) {
			return t.columnsError("no column has a usual name for the %s: name one in %s", roles[k].Usual[0], roles[k].Setting)
		}
		columns[k] = free[n]
	}
	return nil
}

func (t *Table) columnsError(format string, args ...any) error {
	label, names := "its columns are", t.Header
	if names == nil {
		label, names = fmt.Sprintf("it has no header, and %s %d holds", t.unit, t.Head[0].Line), t.Head[0].Cells
	}
	return fmt.Errorf("%s: %w; %s %.60q", t.Name, fmt.Errorf(format, args...), label, names[:min(len(names), 40)])
}

// HasName reports whether a column's name is one of the usual ones, whatever its case and punctuation.
func HasName(name string, usual []string) bool { return slices.Contains(usual, plain(name)) }
