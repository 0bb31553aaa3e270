package read

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/prefbook/prefbook/recsys/internal/data/catalogue"
	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/input/build"
	"github.com/prefbook/prefbook/recsys/internal/input/table"
)

// CatalogueColumns names the columns of a table of items.
type CatalogueColumns struct {
	Item, Title, Category     string
	Tags, Numbers, Text, Skip []string
}

var (
	categoryNames = table.Names{Tiers: [][]string{words("category categories"), words("genre genres department aisle section type group")}, With: itemWords}
	listNames     = table.Names{Tiers: [][]string{words("tags tag genres categories keywords labels")}}
)

// Catalogue reads an item a row. Where an item has several rows, each of its columns gets its commonest cell.
func (s Source) Catalogue(c CatalogueColumns) (*catalogue.Catalogue, Notes, error) {
	t, err := s.open(2)
	if err != nil {
		return nil, nil, err
	}
	defer t.Close()
	at, err := t.Locate(table.Layout{
		Roles: []table.Role{
			{Setting: "CatalogueColumns.Item", Given: c.Item, Holds: "ids", Names: titledNames, Position: 1},
			{Setting: "CatalogueColumns.Title", Given: c.Title, Holds: "titles", Names: titleNames, Optional: true},
			{Setting: "CatalogueColumns.Category", Given: c.Category, Holds: "categories", Names: categoryNames, Optional: true},
		},
		Call: "recsys.CatalogueColumns",
	}, s.NoHeader)
	if err != nil {
		return nil, nil, err
	}
	itemAt, titleAt, categoryAt := at[0], at[1], at[2]
	declared, skipped, err := c.declared(t)
	if err != nil {
		return nil, nil, err
	}
	columns := slices.DeleteFunc(t.Unread([]int{itemAt}), func(column int) bool { return slices.Contains(skipped, column) })
	if len(columns) > catalogue.MostColumns {
		return nil, nil, fmt.Errorf("%s has %d columns, and a catalogue may have %d", t.Name, len(columns), catalogue.MostColumns)
	}
	rows, err := readItemRows(t, itemAt, columns)
	if err != nil {
		return nil, nil, err
	}
	result := &catalogue.Catalogue{Items: rows.items, Main: -1}
	notes := fileNotes(t)
	notes.Count("rows that repeat an item", len(rows.owners)-rows.items.Len())
	var unread []int
	for k, place := range columns {
		cells := rows.commonest(k)
		kind, isDeclared := declared[place]
		switch {
		case isDeclared:
		case place == titleAt:
			kind = catalogue.Text
		default:
			kind = s.kindOf(t, place, cells, place == categoryAt)
		}
		column, err := s.catalogueColumn(t, place, kind, cells)
		if err != nil {
			return nil, nil, err
		}
		if place == titleAt {
			result.Titles = cells
		}
		// A column in which no two items agree, such as a link or a barcode, tells nothing of what is alike.
		if column.Len() == 0 || column.Len() == column.Cols && place != categoryAt && place != titleAt {
			unread = append(unread, place)
			continue
		}
		if place == categoryAt || result.Main < 0 && categoryAt == table.None && kind <= catalogue.List {
			result.Main = len(result.Columns)
		}
		result.Columns = append(result.Columns, column)
	}
	if unread != nil {
		notes = append(notes, Notes{{Label: "not used, as no two items agree", Value: listColumns(t, unread)}}...)
	}
	return result, notes, nil
}

// declared finds the columns whose kind is given, and those to leave out.
func (c CatalogueColumns) declared(t *table.Table) (kinds map[int]catalogue.Kind, skipped []int, err error) {
	const skip = -1
	kinds = map[int]catalogue.Kind{}
	for _, setting := range []struct {
		name  string
		given []string
		kind  catalogue.Kind
	}{{"Tags", c.Tags, catalogue.List}, {"Numbers", c.Numbers, catalogue.Number}, {"Text", c.Text, catalogue.Text}, {"Skip", c.Skip, skip}} {
		for _, given := range setting.given {
			column, err := t.Column("CatalogueColumns."+setting.name, given)
			if err != nil {
				return nil, nil, err
			}
			kinds[column] = setting.kind
			if setting.kind == skip {
				skipped = append(skipped, column)
			}
		}
	}
	return kinds, skipped, nil
}

// itemRows is a table's cells, by column.
type itemRows struct {
	items  *ids.Index
	owners []int32 // each row's item
	cells  [][]string
}

func readItemRows(t *table.Table, itemAt int, columns []int) (itemRows, error) {
	const cellBytes = 32 // a string in a list that grows
	var items ids.Interner
	rows := itemRows{cells: make([][]string, len(columns))}
	room := build.Growth{Job: "reading " + t.Name}
	for _, column := range columns {
		t.Watch(column)
	}
	err := t.Each(func(cells []string, line int) error {
		item, err := items.AddChecked(cells[itemAt])
		if err != nil {
			return t.CellError(line, itemAt, err)
		}
		rows.owners = append(rows.owners, item)
		size := build.IDBytes
		for k, column := range columns {
			cell := ""
			if column < len(cells) && !table.IsMissing(cells[column]) {
				cell = strings.Clone(cells[column])
			}
			rows.cells[k] = append(rows.cells[k], cell)
			size += cellBytes + len(cell)
		}
		return room.Add(size)
	})
	if err == nil && len(rows.owners) == 0 {
		err = fmt.Errorf("%s has no items", t.Name)
	}
	rows.items = items.Sorted(rows.owners)
	return rows, err
}

// commonest gives each item the cell that most of its rows have in the k-th column, or of several the least.
func (r itemRows) commonest(k int) []string {
	type vote struct {
		item int32
		cell string
	}
	votes := map[vote]int{}
	cells := make([]string, r.items.Len())
	for row, cell := range r.cells[k] {
		if cell == "" {
			continue
		}
		item := r.owners[row]
		votes[vote{item, cell}]++
		if cmp.Or(cmp.Compare(votes[vote{item, cell}], votes[vote{item, cells[item]}]), cmp.Compare(cells[item], cell)) > 0 {
			cells[item] = cell
		}
	}
	return cells
}

// kindOf tells what a column holds from its name and its cells. Numbers that are ids, or a category's codes, are names.
func (s Source) kindOf(t *table.Table, column int, cells []string, isCategory bool) catalogue.Kind {
	const (
		longestName = 4   // words, on average
		listShare   = 0.2 // of the cells, that have several names
	)
	name := ""
	if t.Header != nil {
		name = t.Header[column]
	}
	nameWords := table.Words(name)
	coded := isCategory || listNames.Has(name) || slices.Contains(nameWords, "id") || slices.Contains(nameWords, "code")
	if _, err := s.numbersIn(t, column, cells); err == nil && !coded {
		return catalogue.Number
	}
	var filled, lists, names, words float64
	distinct := map[string]bool{}
	for _, cell := range cells {
		if cell == "" {
			continue
		}
		filled++
		distinct[cell] = true
		names += float64(len(catalogue.Names(cell)))
		words += float64(len(strings.Fields(cell)))
		if strings.ContainsAny(cell, catalogue.ListMarks) {
			lists++
		}
	}
	mostlyDistinct := 2*float64(len(distinct)) > filled
	switch {
	case listNames.Has(name) || lists > listShare*filled && words <= longestName*names:
		return catalogue.List
	case !isCategory && mostlyDistinct && words > 2*filled:
		return catalogue.Text
	}
	return catalogue.Category
}

// numbersIn gives NaN for an empty cell.
func (s Source) numbersIn(t *table.Table, column int, cells []string) ([]float64, error) {
	parser, err := t.Numbers(column, s.Decimal)
	if err != nil {
		return nil, err
	}
	numbers := make([]float64, len(cells))
	for k, cell := range cells {
		numbers[k] = math.NaN()
		if cell == "" {
			continue
		}
		if numbers[k], err = parser.Parse(cell); err != nil {
			return nil, fmt.Errorf("%s, %s: %w", t.Name, t.ColumnName(column), err)
		}
	}
	return numbers, nil
}

func (s Source) catalogueColumn(t *table.Table, column int, kind catalogue.Kind, cells []string) (catalogue.Column, error) {
	tags := func(item int) []string { return cells[item : item+1] }
	switch kind {
	case catalogue.List:
		tags = func(item int) []string { return catalogue.Names(cells[item]) }
	case catalogue.Text:
		tags = func(item int) []string { return catalogue.Words(cells[item]) }
	case catalogue.Number:
		numbers, err := s.numbersIn(t, column, cells)
		if err != nil {
			return catalogue.Column{}, err
		}
		tags = catalogue.Bands(numbers)
	}
	name := t.ColumnName(column)
	if t.Header != nil {
		name = t.Header[column]
	}
	return catalogue.NewColumn(name, kind, len(cells), tags), nil
}
