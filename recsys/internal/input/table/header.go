package table

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// findHeader takes the first row that names the most roles. Failing that, it judges the first row by
// what it holds, and asks where that could be either names or data.
func (t *Table) findHeader(l Layout) error {
	needed := l.needed()
	best, named := t.bestHeader(l)
	if named >= min(needed, 2) {
		header := t.Head[best]
		below := t.Head[min(best+1, len(t.Head)-1)]
		for _, row := range t.Head[:best] {
			if len(row.Cells) == len(header.Cells) && filled(row.Cells) >= needed && shape(row.Cells) == shape(below.Cells) && !isComment(row.Cells) {
				return t.RowError(row.Line, fmt.Errorf("%.80q looks like data, but stands above the header in %s %d", row.Cells, t.unit, header.Line))
			}
		}
		t.SetHeader(best)
		return nil
	}
	t.SkipTitles()
	first := t.Head[0].Cells
	roleWords := l.roleWords(first)
	numbered := t.Separator == "," && len(first) > 2 && slices.Equal(first[:3], []string{"0", "1", "2"}) // as pandas names columns
	hasNumbers := slices.ContainsFunc(first, hasNumber)
	switch {
	case numbered:
	case t.firstRowRecurs(), hasNumbers && roleWords == 0:
		return nil
	case !hasNumbers && (roleWords > 1 || t.firstRowHeadsNumbers()):
		t.SetHeader(0)
		return nil
	}
	problem := t.RowError(t.Head[0].Line, fmt.Errorf("%.60q could be a header or data: if it is a header, put its names in %s; if it is data, set Source.NoHeader%s",
		first[:min(len(first), columnsShown)], l.call(nil, nil), l.Hint))
	return Refuse(problem, If("it is data", Settings{"Source.NoHeader": true}))
}

// firstRowHeadsNumbers reports whether a word of the first row stands above a column of numbers.
func (t *Table) firstRowHeadsNumbers() bool {
	for c, name := range t.Head[0].Cells[:min(len(t.Head[0].Cells), columnsShown)] {
		if IsMissing(name) {
			continue
		}
		below := slices.DeleteFunc(t.Sample(c), func(cell string) bool { return cell == name || IsMissing(cell) })
		if len(below) > 0 && !slices.ContainsFunc(below, func(cell string) bool { return !hasNumber(cell) }) {
			return true
		}
	}
	return false
}

// bestHeader finds the first row of Head that names the most roles, counting no more than are needed.
func (t *Table) bestHeader(l Layout) (row, named int) {
	for k, candidate := range t.Head[:min(len(t.Head), headerRows)] {
		n := 0
		for _, role := range l.Roles {
			if c, _ := role.find(candidate.Cells, nil); c != None {
				n++
			}
		}
		n = min(n, l.needed())
		if n > named {
			row, named = k, n
		}
	}
	return row, named
}

// firstRowRecurs reports whether a cell of the first row comes again in its column, as ids do and names do not.
func (t *Table) firstRowRecurs() bool {
	first := t.Head[0].Cells
	for _, row := range t.Head[1:] {
		if slices.Equal(row.Cells, first) { // files that were joined repeat their header
			continue
		}
		for c, cell := range row.Cells[:min(len(row.Cells), len(first))] {
			if cell != "" && cell == first[c] {
				return true
			}
		}
	}
	return false
}

// SkipTitles passes over the comments and one-cell titles at the top. A table of one column has no title.
func (t *Table) SkipTitles() {
	wide := slices.ContainsFunc(t.Head, func(row Row) bool { return filled(row.Cells) > 1 && !isComment(row.Cells) })
	for k, row := range t.Head[:min(len(t.Head), headerRows)] {
		title := wide && filled(row.Cells) == 1 && !slices.ContainsFunc(row.Cells, hasNumber) || isComment(row.Cells) && !t.headsColumns(k)
		if !title {
			t.Head = t.Head[k:]
			t.from = row.Line
			return
		}
	}
}

// headsColumns reports whether the comment at Head[k] is a header, as NumPy writes one.
func (t *Table) headsColumns(k int) bool {
	below := t.Head[min(k+1, len(t.Head)-1)].Cells
	return t.Separator != Spaces && !isComment(below) && len(t.Head[k].Cells) == len(below) && slices.ContainsFunc(below, hasNumber)
}

// SetHeader makes Head[k] the header. A survey's export may go on with a row of questions, and ends its
// header with a row of JSON objects.
func (t *Table) SetHeader(k int) {
	t.Header = t.Head[k].Cells
	const moreRows = 2
	isText := func(cell string) bool { return !strings.HasPrefix(cell, `{"`) }
	below := t.Head[k+1 : min(k+1+moreRows, len(t.Head))]
	k += 1 + slices.IndexFunc(below, func(row Row) bool { return len(row.Cells) > 1 && !slices.ContainsFunc(row.Cells, isText) })
	t.from = t.Head[k].Line + 1
	t.Head = t.Head[k+1:]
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
