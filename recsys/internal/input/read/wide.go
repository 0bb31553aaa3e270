package read

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/input/build"
	"github.com/prefbook/prefbook/recsys/internal/input/table"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// wideArguments are those of Grid and Wide.
type wideArguments struct {
	Label string
	Skip  []string
}

// skipping is the way that leaves out some columns.
func skipping(t *table.Table, when string, columns ...int) table.Way {
	var names []string
	for _, c := range columns {
		names = append(names, t.Given(c))
	}
	return table.If(when, table.Settings{"the argument skip": names})
}

// wideLayout has the columns of a wide table that hold no cells: the labels, and those to skip.
func wideLayout(setting, label string, skip []string) table.Layout {
	roles := []table.Role{{Setting: setting, Given: label, Names: table.Names{IDs: true}, Optional: true}}
	for _, name := range skip {
		roles = append(roles, table.Role{Setting: "a column to skip", Given: cmp.Or(name, table.Ignore), Optional: true})
	}
	return table.Layout{Roles: roles}
}

func wideNotes(t *table.Table, labels int, columns []int) Notes {
	read := "cells from " + listColumns(t, columns)
	if labels != table.None {
		read = "rows' labels from " + t.ColumnName(labels) + "; " + read
	}
	notes := append(Notes{{Label: "read", Value: read}}, fileNotes(t)...)
	if len(columns)+1 < t.Width() {
		isRead := make([]bool, t.Width())
		for _, c := range columns {
			isRead[c] = true
		}
		if unread := slices.DeleteFunc(t.Unread([]int{labels}), func(c int) bool { return isRead[c] }); len(unread) > 0 {
			notes = append(notes, show.Fact{Label: "not read", Value: listColumns(t, unread)})
		}
	}
	return notes
}

// Grid reads a row for each user and a column for each item.
func (s Source) Grid(user string, skip ...string) (_ Ratings, err error) {
	defer s.advise(&err, "Grid", wideArguments{user, skip})
	codes, err := s.codes()
	if err := cmp.Or(err, s.checkSettings()); err != nil {
		return Ratings{}, err
	}
	t, err := s.open(2)
	if err != nil {
		return Ratings{}, err
	}
	defer t.Close()
	labels, columns, err := s.locateGrid(t, user, skip)
	if err != nil {
		return Ratings{}, err
	}
	parsers := make([]valueParser, len(columns))
	for k, c := range columns {
		t.Watch(c)
		parsers[k], err = s.valueParser(t, c, numbersOnly, codes)
		if err != nil {
			return Ratings{}, err
		}
	}
	users := s.users(t, labels, codes)
	g := newSerialRatings(t.Name, t.Place, false)
	anonymous := 0
	var totals error // if the last row so far holds them
	err = t.Each(func(cells []string, line int) error {
		name, err := users.of(cells)
		if err != nil {
			return t.CellError(line, labels, err)
		}
		if name == "" {
			anonymous++
			return nil
		}
		totals = nil
		if isTotal(name) {
			totals = t.RowError(line, totalRow(name, "Source.SkipAnonymous"))
		}
		for k, c := range columns {
			if c >= len(cells) || cells[c] == "" {
				continue
			}
			rating, err := parsers[k].parse(cells[c])
			if err == nil && !math.IsNaN(rating) {
				err = g.add(name, t.Header[c], rating, 0, line)
			}
			if err != nil {
				return t.CellError(line, c, err)
			}
		}
		return nil
	})
	if err := cmp.Or(err, totals); err != nil {
		return Ratings{}, err
	}
	notes := wideNotes(t, labels, columns)
	notes.Count(anonymousNote, anonymous)
	gathered, err := g.builder.Gather()
	if err := cmp.Or(err, s.checkZeros(t.Name, gathered.ByUser.Val)); err != nil {
		return Ratings{}, err
	}
	return s.finish(g.builder, gathered, notes)
}

// locateGrid settles the header, the column of users and the columns of ratings.
func (s Source) locateGrid(t *table.Table, user string, skip []string) (labels int, columns []int, err error) {
	if t.Header == nil {
		t.SkipTitles()
		t.SetHeader(0)
	}
	at, err := t.Locate(wideLayout("the argument user", user, skip), true)
	if err != nil {
		return 0, nil, err
	}
	for c := range t.Width() {
		margin := t.Header[c] == "" && len(t.Sample(c)) == 0
		if !margin && !slices.Contains(at, c) {
			columns = append(columns, c)
		}
	}
	labels = at[0]
	if user == "" && columns != nil {
		labels, err = s.gridUsers(t, columns)
		if err != nil {
			return 0, nil, err
		}
	}
	if labels == table.None {
		return 0, nil, errors.New("a grid needs a column of users")
	}
	t.Use(labels)
	columns = slices.DeleteFunc(columns, func(c int) bool { return c == labels || c == 0 && t.IsIndex(c) })
	if last := len(columns) - 1; last > 0 && isTotal(t.Header[columns[last]]) {
		problem := t.ColumnsError("%s sums up the others: give it to Source.Grid as one to skip", t.ColumnName(columns[last]))
		return 0, nil, table.Refuse(problem, skipping(t, "the others hold ratings", columns[last]))
	}
	return labels, columns, cmp.Or(s.checkSecondHeader(t, labels, columns), s.checkGridColumns(t, columns))
}

// checkSecondHeader refuses a first row that has words in several columns, and a rating in none.
func (s Source) checkSecondHeader(t *table.Table, labels int, columns []int) error {
	codes, err := s.codes()
	first := t.Head[0]
	label := first.Cell(labels)
	if err != nil || len(columns) < 2 || len(t.Head) < 2 || s.SkipAnonymous && (label == "" || codes.isMissingWord(label)) {
		return err
	}
	for _, c := range columns {
		cell := first.Cell(c)
		if _, coded := codes.declared(cell); coded || table.IsMissing(cell) || !strings.ContainsFunc(cell, unicode.IsLetter) {
			return nil
		}
	}
	if !slices.ContainsFunc(columns, func(c int) bool { return isNumber(t.Head[1].Cell(c)) }) {
		return nil
	}
	settings := table.Settings{"Source.SkipAnonymous": true}
	if label != "" {
		settings["Source.Missing"] = []string{label}
	}
	return table.Refuse(t.RowError(first.Line, fmt.Errorf("the row has words, such as %.60q, and no rating", first.Cell(columns[0]))), table.If("it is a second header", settings))
}

// checkGridColumns refuses all at once the columns that have cells and no number, with those that forms add to the answers.
func (s Source) checkGridColumns(t *table.Table, columns []int) error {
	codes, err := s.codes()
	if err != nil || codes.ownYes || codes.ownNo {
		return err
	}
	others := slices.DeleteFunc(slices.Clone(columns), func(c int) bool {
		sample := slices.DeleteFunc(t.Sample(c), func(cell string) bool { return table.IsMissing(cell) || codes.isMissing(cell) })
		return len(sample) == 0 || slices.ContainsFunc(sample, func(cell string) bool { return isNumber(cell) || isNumber(strings.ReplaceAll(cell, ",", "")) })
	})
	if len(others) == 0 || len(others) == len(columns) {
		return nil
	}
	problem := fmt.Errorf("%s: there are no numbers in %s: give Source.Grid the columns to skip, or list the words in Source.Missing", t.Name, listColumns(t, others))
	for _, c := range columns {
		if slices.Contains(formColumns, table.Plain(t.Header[c])) && !slices.Contains(others, c) {
			others = append(others, c)
		}
	}
	return table.Refuse(problem, skipping(t, "all the others hold ratings", others...))
}

// gridUsers is the first column, after any index that pandas wrote. If nothing about it says that it holds
// users, and it repeats its values or a later column is named as users are, the caller must choose.
func (s Source) gridUsers(t *table.Table, columns []int) (int, error) {
	named := slices.IndexFunc(columns, func(c int) bool { return rowLabelNames.Has(t.Header[c]) })
	first := columns[0]
	if named == 0 || named == 1 && t.IsIndex(first) || named > 0 && t.HoldsTimes(first) {
		return columns[named], nil
	}
	sample := t.Sample(first)
	hasWords := slices.ContainsFunc(sample, func(cell string) bool { return !table.IsMissing(cell) && strings.ContainsFunc(cell, unicode.IsLetter) })
	if !hasWords && (named > 0 || !isDistinct(sample) && s.Duplicates == "") {
		problem := t.ColumnsError("%s may hold ratings, and not users: name the column of users in Source.Grid", t.ColumnName(first))
		if named < 0 {
			return 0, problem
		}
		return 0, table.Refuse(problem, t.Choices(table.Role{Setting: "the argument label", Holds: "users"}, columns[named])...)
	}
	return first, nil
}

// Wide reads a table of yes, no and missing cells.
func (s Source) Wide(label string, skip ...string) (_ build.Binary, _ Notes, err error) {
	defer s.advise(&err, "Wide", wideArguments{label, skip})
	codes, err := s.codes()
	if err != nil {
		return build.Binary{}, nil, err
	}
	t, err := s.open(2)
	if err != nil {
		return build.Binary{}, nil, err
	}
	defer t.Close()
	w := wideTable{Table: t, codes: codes}
	if err := w.locate(label, skip, s.NoHeader); err != nil {
		return build.Binary{}, nil, err
	}
	w.builder.Columns = ids.Numbered(len(w.columns))
	for k, c := range w.columns {
		t.Use(c)
		if t.Header != nil {
			w.builder.Columns[k] = strings.Clone(t.Header[c])
		}
	}
	w.room.Job = "reading " + t.Name
	if err := t.Each(w.addRow); err != nil {
		return build.Binary{}, nil, err
	}
	b, err := w.builder.Build()
	if err != nil {
		return b, nil, fmt.Errorf("%s: %w", t.Name, err)
	}
	return b, wideNotes(t, w.labels, w.columns), nil
}

// wideTable is the state of reading a binary one.
type wideTable struct {
	*table.Table
	codes   *codes
	labels  int
	columns []int
	builder build.BinaryBuilder
	room    build.Growth
}

func (w *wideTable) addRow(cells []string, line int) error {
	row := len(w.builder.Rows)
	name := strconv.Itoa(row + 1)
	if w.labels != table.None {
		name = strings.Clone(cells[w.labels])
		if err := ids.Check(name); err != nil {
			return w.CellError(line, w.labels, err)
		}
	}
	w.builder.Rows = append(w.builder.Rows, name)
	coded := w.codes.any()
	stored := 0
	for k, c := range w.columns {
		if cells[c] == "0" && !coded {
			continue
		}
		value, ok := w.codes.flag(cells[c])
		switch {
		case !ok:
			return w.CellError(line, c, w.refuse(cells[c]))
		case value == 0:
			continue
		case value == 1:
			w.builder.Ones.Add(row, k)
		default:
			w.builder.Missing.Add(row, k)
		}
		stored++
	}
	return w.room.Add(build.IDBytes + len(name) + build.CellBytes*stored)
}

// refuse offers to skip the columns that are mostly not yes or no, if others are; and else to read the codes.
func (w *wideTable) refuse(cell string) error {
	const enoughCells = 100_000
	problem := fmt.Errorf("%w (Source.Wide can also skip a column, or take it as the labels)", notAFlag(cell))
	var others []int
	var cells []string
	for _, c := range w.columns {
		sample := w.Sample(c)
		if 2*w.notFlags(sample) > len(sample) && (len(setOf(sample)) > 2 || w.notFlags(sample) == len(sample)) {
			others = append(others, c)
		}
		if len(cells) < enoughCells {
			cells = append(cells, sample...)
		}
	}
	ways := w.codes.flagWays(cell, cells)
	if len(ways) < 2 && len(others) > 0 && len(others) < len(w.columns) {
		ways = []table.Way{skipping(w.Table, "the other columns hold the answers", others...)}
	}
	return table.Refuse(problem, ways...)
}

// notFlags counts the cells that cannot be in a binary table.
func (w *wideTable) notFlags(cells []string) (n int) {
	for _, cell := range cells {
		if _, ok := w.codes.flag(cell); !ok {
			n++
		}
	}
	return n
}

// startsWithHeader looks for names where the row below has cells, or for nothing but names. One stray
// word among cells is a mistake, and not a name.
func (w *wideTable) startsWithHeader() bool {
	first := w.Head[0].Cells
	names := w.notFlags(first)
	usual := w.notFlags(w.Head[min(1, len(w.Head)-1)].Cells)
	onlyNames := names > 1 && !slices.ContainsFunc(first, func(cell string) bool { return cell != "" && w.notFlags([]string{cell}) == 0 })
	const numberedLikeFlags = 3 // a header of numbers may have an empty corner, a 0 and a 1
	mostlyNames := 2*(names-usual) >= len(first)-usual-numberedLikeFlags
	return onlyNames || names > usual && mostlyNames && (names > 1 || len(first) <= 2)
}

// locate settles the header, the column of labels and the columns of cells.
func (w *wideTable) locate(label string, skip []string, noHeader bool) error {
	if w.Header == nil {
		w.SkipTitles()
		if !noHeader && w.startsWithHeader() {
			w.SetHeader(0)
		}
	}
	at, err := w.Locate(wideLayout("the argument label", label, skip), true)
	if err != nil {
		return err
	}
	w.labels = at[0]
	if label == "" {
		w.labels = w.namedLabels(at)
	}
	for c := range w.Width() {
		unnamed := w.Header == nil || w.Header[c] == ""
		switch {
		case slices.Contains(at, c) || c == w.labels:
		case unnamed && (w.Header != nil || c == 0 || c == w.Width()-1) && len(w.Sample(c)) == 0: // a margin
		case label == "" && w.labels == table.None && len(w.columns) == 0 && w.holdsLabels(c):
			w.labels = c
		case c == 0 && w.IsIndex(c):
		case unnamed && w.Header != nil:
			return w.CellError(w.Head[0].Line, c, errors.New("the column has values and no name"))
		default:
			w.columns = append(w.columns, c)
		}
	}
	if w.labels != table.None {
		w.Use(w.labels)
	}
	return nil
}

// namedLabels finds a column with a name such as "id". Past the first, it must also hold more than flags.
func (w *wideTable) namedLabels(skipped []int) int {
	for c, name := range w.Header {
		if rowLabelNames.Has(name) && !slices.Contains(skipped, c) && (w.notFlags(w.Sample(c)) > 0 || c == 0 && isDistinct(w.Sample(c))) {
			return c
		}
	}
	return table.None
}

// holdsLabels is false for a column of answers, even if one of them is a stray word.
func (w *wideTable) holdsLabels(column int) bool {
	sample := w.Sample(column)
	others := w.notFlags(sample)
	numbered := !slices.ContainsFunc(sample, func(cell string) bool { return strings.Trim(cell, "0123456789") != "" })
	return w.IsIndex(column) || others > 0 && isDistinct(sample) && (numbered || 2*others > len(sample) || w.Header == nil)
}
