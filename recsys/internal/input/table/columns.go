package table

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/prefbook/prefbook/internal/nearest"
)

// None is the position of an optional column that the table lacks.
const None = -1

// Ignore leaves an optional column unread.
const Ignore = "-"

// Joiner stands between the columns that make one id, as in "Title + Year", and between their cells in it.
const Joiner = " + "

const columnsShown = 40 // in a message

// Role is a column that a reader can use.
type Role struct {
	Setting  string // the setting that names it, such as "Columns.User"
	Given    string // that setting: a name, a position from 1, or nothing
	Holds    string // for messages and summaries, as in "users"
	Names    Names
	Optional bool
	Joins    bool // several columns may be given, with Joiner between them
	Expected bool // optional only where no column is left that might hold it
	Position int  // in a table with no header, from 1; 0 if it must be given there

	Otherwise func(*Table) []Way // if set, the ways to read a table that has no such column
}

// Layout is the roles of one kind of table. An earlier role has the first pick of the columns.
type Layout struct {
	Roles []Role
	Call  string // how a caller names the columns: a struct, as in "recsys.Columns", or a format with a verb for each role
	Hint  string // other ways on, for when a column is not found
}

// Locate finds the header, if there is one, and each role's column. Under a header a column gets a role
// only from the caller or by its name. noHeader says that the first row is data, whatever it looks like.
func (t *Table) Locate(l Layout, noHeader bool) ([]int, error) {
	l, more := t.splitJoins(l)
	switch {
	case t.Header != nil:
	case noHeader:
		t.SkipTitles()
	default:
		if err := t.findHeader(l); err != nil {
			return nil, err
		}
	}
	if err := t.settle(); err != nil {
		return nil, err
	}
	if len(t.Head) == 0 {
		return nil, fmt.Errorf("%s has a header and no rows", t.Name)
	}
	if !t.anyWidth { // a note beside a sheet's table shifts nothing
		t.most = t.Width()
	}
	if t.Header == nil && !t.anyWidth { // with no header to go by, a row of another length may be shifted
		t.least = t.most - trailingEmpty(t.Head[0].Cells)
	}
	columns, err := t.Assign(l)
	if err != nil {
		return nil, err
	}
	for k, c := range columns {
		if c == None {
			continue
		}
		t.Use(c)
		if err := t.join(c, l.Roles[k].Setting, more[k]); err != nil {
			return nil, err
		}
		if l.Roles[k].Names.IDs {
			t.ids = append(t.ids, c)
		}
	}
	return columns, nil
}

// splitJoins gives each role the first of its columns, and lists the others.
func (t *Table) splitJoins(l Layout) (_ Layout, more [][]string) {
	l.Roles = slices.Clone(l.Roles)
	more = make([][]string, len(l.Roles))
	for k, role := range l.Roles {
		isName := func(names []string) bool { return slices.Contains(names, role.Given) }
		if parts := strings.Split(role.Given, Joiner); role.Joins && len(parts) > 1 && !slices.ContainsFunc(t.HeaderCandidates(), isName) {
			l.Roles[k].Given = parts[0]
			more[k] = parts[1:]
		}
	}
	return l, more
}

func (t *Table) join(column int, setting string, names []string) error {
	var more []int
	for _, name := range names {
		c, err := t.Column(setting, name)
		if err != nil {
			return err
		}
		t.Use(c)
		more = append(more, c)
	}
	if t.joined == nil {
		t.joined = map[int][]int{}
	}
	t.joined[column] = more
	return nil
}

// Joined lists the further columns of the id that starts in a column.
func (t *Table) Joined(column int) []int { return t.joined[column] }

// Fits reports whether the header, or a row that may be one, has a column for each role that l needs.
func (t *Table) Fits(l Layout) bool { return t.Named(l) == l.needed() }

// Named is the most roles, of those that l needs, for which the header or a row that may be one has a column.
func (t *Table) Named(l Layout) (most int) {
	l, _ = t.splitJoins(l)
	for _, names := range t.HeaderCandidates() {
		found := 0
		for _, role := range l.Roles {
			if c, _ := role.find(names, nil); c != None && !role.Optional {
				found++
			}
		}
		most = max(most, found)
	}
	return most
}

// HeaderCandidates gives the header, or until it is settled the rows that may be one.
func (t *Table) HeaderCandidates() (rows [][]string) {
	if t.Header != nil {
		return [][]string{t.Header}
	}
	for _, row := range t.Head[:min(len(t.Head), headerRows)] {
		rows = append(rows, row.Cells)
	}
	return rows
}

// Assign gives each role its column, once the header is settled: first those that the caller chose.
func (t *Table) Assign(l Layout) ([]int, error) {
	columns := slices.Repeat([]int{None}, len(l.Roles))
	for k, role := range l.Roles {
		if role.Given == "" || role.Given == Ignore && role.Optional {
			continue
		}
		c, err := t.Column(role.Setting, role.Given)
		if err != nil {
			return nil, err
		}
		if slices.Contains(columns, c) {
			return nil, t.ColumnsError("%s names a column that is already in use", role.Setting)
		}
		columns[k] = c
	}
	for k, role := range l.Roles {
		if role.Given != "" {
			continue
		}
		c, rival := role.find(t.Header, columns)
		if rival != None {
			problem := t.ColumnsError("two columns could hold the %s, %.60q and %.60q: give the name or the position of one in %s", role.Holds, t.Header[c], t.Header[rival], role.Setting)
			return nil, Refuse(problem, t.Choices(role, c, rival)...)
		}
		if t.Header == nil {
			c = t.atPosition(role.Position, columns)
		}
		columns[k] = c
	}
	var lacking []Role
	for k, role := range l.Roles {
		if role.Given == "" && columns[k] != None && t.Header != nil && role.Names.isDoubtful(t.Header[columns[k]]) && len(t.Unread(columns)) > 0 {
			columns[k] = None
		}
		expected := role.Expected && role.Given == "" && columns[k] == None && len(t.unexplained(l, columns)) > len(lacking)
		if columns[k] == None && (!role.Optional || expected) {
			lacking = append(lacking, role)
		}
	}
	if lacking != nil {
		return nil, t.lacks(l, columns, lacking)
	}
	return columns, nil
}

// unexplained lists the unread columns, but for times and those of a role that the caller left out.
func (t *Table) unexplained(l Layout, columns []int) []int {
	return slices.DeleteFunc(t.Unread(columns), func(c int) bool {
		ignored := func(role Role) bool { return role.Given == Ignore && role.Names.Has(t.Heading(c)) }
		return t.HoldsTimes(c) || slices.ContainsFunc(l.Roles, ignored)
	})
}

// lacks is the error for roles that have no column. Where there are few ways to give them one, it offers each.
func (t *Table) lacks(l Layout, columns []int, lacking []Role) error {
	const mostChoices = 4
	var holds []string
	for _, role := range lacking {
		holds = append(holds, role.Holds)
	}
	problem := t.ColumnsError("no column is known to hold the %s", strings.Join(holds, " or the "))
	problem = fmt.Errorf("%w. Put a name or a position for each ? in %s%s", problem, l.call(t.Header, columns), l.Hint)
	role := lacking[0]
	var ways []Way
	candidates := slices.DeleteFunc(t.Unread(columns), func(c int) bool { return !t.mayHold(role, c) })
	if len(lacking) == 1 && len(candidates) <= mostChoices {
		ways = t.Choices(role, candidates...)
	}
	if role.Otherwise != nil {
		ways = append(ways, role.Otherwise(t)...)
	}
	return Refuse(problem, ways...)
}

// mayHold reports whether the first rows of a column could be read for a role: as ids, or else as numbers.
func (t *Table) mayHold(role Role, column int) bool {
	sample := t.Sample(column)
	if role.Names.IDs {
		return len(sample) == len(t.Head) && (!t.HoldsTimes(column) || isWhole(sample[0]))
	}
	return len(sample) > 0 && !slices.ContainsFunc(sample, func(cell string) bool {
		_, err := Numbers{mark: '.'}.Parse(cell)
		return err != nil && !IsMissing(cell)
	})
}

// Choices offers each of some columns for a role.
func (t *Table) Choices(role Role, columns ...int) (ways []Way) {
	for _, c := range columns {
		ways = append(ways, If(fmt.Sprintf("%s holds the %s", t.ColumnName(c), role.Holds), Settings{role.Setting: t.Given(c)}))
	}
	return ways
}

// Column finds the column that a setting gives by its name or its position.
func (t *Table) Column(setting, given string) (int, error) {
	c, rival := Role{Given: given}.find(t.Header, nil)
	if rival != None {
		return None, t.ColumnsError("two columns are called %q: set %s to the position of one, \"%d\" or \"%d\"", t.Header[c], setting, c+1, rival+1)
	}
	if position, err := strconv.Atoi(given); err == nil {
		c = slices.Index(t.Header, given)
		if c == None && position >= 1 && position <= t.Width() {
			c = position - 1
		}
	}
	if c == None {
		return None, t.ColumnsError("%s is %q, and there is no such column%s", setting, given, nearest.Hint(given, t.Header))
	}
	return c, nil
}

// atPosition is a role's column in a table with no header, not counting an empty margin.
func (t *Table) atPosition(position int, taken []int) int {
	filled := t.Unread(nil)
	if position == 0 || position > len(filled) || slices.Contains(taken, filled[position-1]) {
		return None
	}
	return filled[position-1]
}

// Unread lists the columns that are not among those given. It leaves out a margin, and the unnamed
// index that pandas writes.
func (t *Table) Unread(columns []int) (unread []int) {
	for _, c := range columns {
		columns = append(slices.Clip(columns), t.joined[c]...)
	}
	for c := range t.Width() {
		blank := t.Header == nil && t.Width() < headerRows && len(t.Sample(c)) == 0
		if !blank && !t.IsIndex(c) && !slices.Contains(columns, c) {
			unread = append(unread, c)
		}
	}
	return unread
}

// IsIndex reports whether a column has no name, or one that pandas gives to its row numbers.
func (t *Table) IsIndex(column int) bool {
	if column >= len(t.Header) {
		return false
	}
	name := t.Header[column]
	return name == "" || strings.HasPrefix(name, "Unnamed: ") || isUnnamedIndex(name)
}

// find is the column of a header that the role names best, and another that it names as well, or None.
func (role Role) find(header []string, taken []int) (column, rival int) {
	if _, err := strconv.Atoi(role.Given); err == nil || role.Given == Ignore {
		return None, None
	}
	column, rival = None, None
	best := noMatch
	for c, name := range header {
		switch rank := role.rank(name); {
		case rank == noMatch || slices.Contains(taken, c):
		case rank < best:
			column, rival, best = c, None, rank
		case rank == best:
			rival = c
		}
	}
	return column, rival
}

func (role Role) rank(name string) int {
	switch {
	case role.Given == "":
		return role.Names.rank(name)
	case name == role.Given:
		return 0
	case Plain(name) == Plain(role.Given) && Plain(name) != "":
		return 1
	}
	return noMatch
}

func (l Layout) needed() (n int) {
	for _, role := range l.Roles {
		if !role.Optional {
			n++
		}
	}
	return n
}

// roleWords counts the cells that are just the word for one of the main roles, as "user" is.
func (l Layout) roleWords(cells []string) (n int) {
	for _, cell := range cells {
		if slices.ContainsFunc(l.Roles, func(role Role) bool { return role.Position > 0 && role.Names.hasPlainly(cell) }) {
			n++
		}
	}
	return n
}

// call spells the call that names the columns, with "?" for each that is needed and not known.
func (l Layout) call(header []string, columns []int) string {
	var fields []string
	var arguments []any
	for k, role := range l.Roles {
		name := role.Given
		if header != nil && columns[k] != None {
			name = header[columns[k]]
		}
		argument := strconv.Quote(cmp.Or(name, "?"))
		arguments = append(arguments, argument)
		if field, found := strings.CutPrefix("recsys."+role.Setting, l.Call+"."); found && (name != "" || !role.Optional || role.Expected) {
			fields = append(fields, field+": "+argument)
		}
	}
	if fields == nil {
		return fmt.Sprintf(l.Call, arguments...)
	}
	return l.Call + "{" + strings.Join(fields, ", ") + "}"
}

// ColumnsError is an error that ends with the table's columns.
func (t *Table) ColumnsError(format string, args ...any) error {
	label, names := "its columns are", t.Header
	if names == nil {
		label = fmt.Sprintf("it has no header, and %s holds", t.Place(t.Head[0].Line))
		names = t.Head[0].Cells
	}
	return fmt.Errorf("%s: %w; %s %.60q", t.Name, fmt.Errorf(format, args...), label, names[:min(len(names), columnsShown)])
}

// Cell is a row's cell, or "" if it has no such column.
func (r Row) Cell(column int) string {
	if column < 0 || column >= len(r.Cells) {
		return ""
	}
	return r.Cells[column]
}

// Heading is a column's name, or "" if it has none.
func (t *Table) Heading(column int) string { return Row{Cells: t.Header}.Cell(column) }

// Given is how a caller gives a column: by its name if no other has it, and else by its position.
func (t *Table) Given(column int) string {
	if c, err := t.Column("", t.Heading(column)); err == nil && c == column && t.Heading(column) != "" {
		return t.Heading(column)
	}
	return strconv.Itoa(column + 1)
}

// Naming gives the settings that name the columns of some roles, where they have one.
func (t *Table) Naming(l Layout, columns []int, roles ...int) Settings {
	settings := Settings{}
	for _, k := range roles {
		if columns[k] != None {
			settings[l.Roles[k].Setting] = t.Given(columns[k])
		}
	}
	return settings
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

// Use adds a column that is read, and that every row must reach.
func (t *Table) Use(column int) {
	t.least = max(t.least, column+1)
	t.Watch(column)
}

// Watch adds a column that is read, so that a formula with no result in it is an error.
func (t *Table) Watch(column int) {
	if t.anyWidth {
		t.watched = append(t.watched, column)
	}
}

func trailingEmpty(cells []string) (n int) {
	for n < len(cells) && cells[len(cells)-1-n] == "" {
		n++
	}
	return n
}
