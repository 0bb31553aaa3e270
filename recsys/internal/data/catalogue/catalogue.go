// Package catalogue holds what is known of items. Whatever a column held, it becomes a set of tags for each item.
package catalogue

import (
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// Kind is what a column holds. Its numbers are written to saved files.
type Kind int

// The kinds.
const (
	Category Kind = iota // one name
	List                 // several names
	Number               // its tags are the bands that it is in
	Text                 // its tags are its words
	kinds
)

func (k Kind) String() string { return [kinds]string{"category", "tags", "number", "text"}[k] }

// Column is one fact about every item.
type Column struct {
	Name           string
	Kind           Kind
	Tags           *ids.Index
	sparse.Pattern // items × Tags, each row ascending
}

// Catalogue is never changed.
type Catalogue struct {
	Items   *ids.Index // in the order of ids.Compare
	Titles  []string   // beside Items; nil if there are none
	Columns []Column   // each has a tag
	Main    int        // the column by which lists are capped, or -1
}

// Beyond lists the catalogue's items that are not among those given. c may be nil.
func (c *Catalogue) Beyond(items *ids.Index) []string {
	if c == nil {
		return nil
	}
	return slices.DeleteFunc(c.Items.List(), func(item string) bool { return items.Find(item) != ids.Unknown })
}

// TagsOf has a row for each of the items, and the tags of every column. c may be nil.
func (c *Catalogue) TagsOf(items *ids.Index) sparse.Pattern {
	if c == nil {
		return sparse.Blank(items.Len(), 0)
	}
	return c.join(items, c.Columns)
}

// CategoriesOf is TagsOf for the Main column alone.
func (c *Catalogue) CategoriesOf(items *ids.Index) sparse.Pattern {
	return c.join(items, c.Columns[c.Main:c.Main+1])
}

func (c *Catalogue) join(items *ids.Index, columns []Column) sparse.Pattern {
	joined := sparse.Pattern{Start: []int{0}}
	for _, row := range c.Items.FindAll(items.Names()) {
		joined.Cols = 0
		for _, column := range columns {
			if row != ids.Unknown {
				for _, tag := range column.Columns(int(row)) {
					joined.Col = append(joined.Col, int32(joined.Cols)+tag)
				}
			}
			joined.Cols += column.Cols
		}
		joined.Start = append(joined.Start, joined.Len())
	}
	return joined
}

// Categories lists the names in the columns of categories and of lists.
func (c *Catalogue) Categories() (names []string) {
	for _, column := range c.Columns {
		if column.Kind <= List {
			names = append(names, column.Tags.Names()...)
		}
	}
	return names
}

// In lists the items that have one of the Categories. One may come twice.
func (c *Catalogue) In(category string) (items []string) {
	for _, column := range c.Columns {
		tag := column.Tags.Find(category)
		if column.Kind > List || tag == ids.Unknown {
			continue
		}
		for row, item := range c.Items.Names() {
			if _, found := column.Find(row, int32(tag)); found {
				items = append(items, item)
			}
		}
	}
	return items
}

// Persist saves or loads the catalogue.
func (c *Catalogue) Persist(a *store.Archive) {
	a.IDs("catalogue", &c.Items)
	if a.Optional("title", c.Titles != nil) {
		if a.Loading() {
			c.Titles = make([]string, c.Items.Len())
		}
		for k := range c.Titles {
			a.String("title", &c.Titles[k])
		}
	}
	count := len(c.Columns)
	a.Int("catalogue columns", &count, 0, MostColumns)
	if a.Loading() {
		c.Columns = make([]Column, count)
	}
	for k := range c.Columns {
		column := &c.Columns[k]
		a.String("column", &column.Name)
		a.Int("column kind", (*int)(&column.Kind), 0, int(kinds)-1)
		a.IDs("tags", &column.Tags)
		a.Pattern("tagged", &column.Pattern, c.Items.Len(), column.Tags.Len())
	}
	a.Int("main column", &c.Main, -1, count-1)
}

// MostColumns bounds a catalogue.
const MostColumns = 1000
