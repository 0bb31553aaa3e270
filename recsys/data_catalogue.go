package recsys

import (
	"fmt"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys/internal/data/catalogue"
	"github.com/prefbook/prefbook/recsys/internal/input/read"
	"github.com/prefbook/prefbook/recsys/internal/output/gota"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// CatalogueColumns is [Columns] for a table with a row for each item. Every other column is read too,
// as a category, a list of tags, a number or text, by its name and its cells.
type CatalogueColumns struct {
	Item, Title string
	Category    string // the one that Request.PerCategory counts; default one so named, or else the first

	// Tags, Numbers and Text say what columns hold, where the summary shows that they were taken for something else.
	// Skip leaves columns out.
	Tags, Numbers, Text, Skip []string
}

// Catalogue is what is known of items, whether or not anyone has had them. It is immutable.
type Catalogue struct {
	data  *catalogue.Catalogue
	notes read.Notes
}

// Catalogue reads an item a row. Where an item has several rows, as in a table of order lines, each column gets its commonest cell.
func (s Source) Catalogue(c CatalogueColumns) (*Catalogue, error) {
	data, notes, err := read.Source(s).Catalogue(read.CatalogueColumns(c))
	if err != nil {
		return nil, err
	}
	return &Catalogue{data, notes}, nil
}

// ReadCatalogue reads a file of items, as [Source.Catalogue] does.
func ReadCatalogue(path string, c CatalogueColumns) (*Catalogue, error) {
	return Source{Path: path}.Catalogue(c)
}

// Items lists the items' ids in order.
func (c *Catalogue) Items() []string { return c.data.Items.List() }

// Titles has the items that have a title. It is empty for a nil Catalogue.
func (c *Catalogue) Titles() Titles {
	titles := Titles{}
	if c == nil {
		return titles
	}
	for k, title := range c.data.Titles {
		if title != "" {
			titles[c.data.Items.Name(k)] = title
		}
	}
	return titles
}

// HTML says how each column was read.
func (c *Catalogue) HTML() string { return c.card().HTML() }

// String is the summary as plain text.
func (c *Catalogue) String() string { return c.card().String() }

func (c *Catalogue) card() show.Card {
	if c == nil {
		return show.Card{Title: "No catalogue"}
	}
	var names, kinds, examples []string
	var counts []int
	for _, column := range c.data.Columns {
		names = append(names, column.Name)
		kinds = append(kinds, column.Kind.String())
		counts = append(counts, column.Cols)
		examples = append(examples, column.Tags.Name(int(column.Col[0])))
	}
	card := show.Card{Title: fmt.Sprintf("A catalogue of %s items", show.Count(c.data.Items.Len())), Facts: c.notes}
	if names != nil {
		columns := dataframe.New(gota.Text("column", names), gota.Text("read as", kinds), gota.Ints("tags", counts), gota.Text("such as", examples))
		card.Tables = append(card.Tables, Show(columns).grid(""))
	}
	return card
}

// contents is nil for no catalogue.
func (c *Catalogue) contents() *catalogue.Catalogue {
	if c == nil {
		return nil
	}
	return c.data
}

// WithCatalogue returns the same log with a catalogue, which stays with its ratings and every part of them. nil takes it away.
func (l *Log) WithCatalogue(c *Catalogue) *Log {
	with := *l
	with.catalogue = c.contents()
	return &with
}

// WithCatalogue is as [Log.WithCatalogue].
func (r *Ratings) WithCatalogue(c *Catalogue) *Ratings {
	with := *r
	with.data.Catalogue = c.contents()
	return &with
}

// Catalogue is what WithCatalogue was given, or nil.
func (r *Ratings) Catalogue() *Catalogue {
	if r.set().Catalogue == nil {
		return nil
	}
	return &Catalogue{data: r.data.Catalogue}
}
