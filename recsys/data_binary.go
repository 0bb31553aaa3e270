package recsys

import (
	"fmt"
	"math"
	"slices"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"
	"gonum.org/v1/gonum/mat"

	"github.com/prefbook/prefbook/internal/nearest"
	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/data/interactions"
	"github.com/prefbook/prefbook/recsys/internal/input/build"
	"github.com/prefbook/prefbook/recsys/internal/input/read"
	"github.com/prefbook/prefbook/recsys/internal/models/gpca"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
	"github.com/prefbook/prefbook/recsys/internal/output/gota"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// Binary is an immutable table of zeros and ones, with labelled rows and columns. Cells may be
// missing. Only the ones and the missing cells are stored. To a recommender, rows are users and
// columns are items.
type Binary struct {
	dataset
	ones, missing sparse.Pattern    // rows × columns, each row ascending; no cell is in both
	events        bool              // it lists what happened, so a column that it lacks is all zeros, and not unasked
	above         *float64          // the threshold of BinaryAbove, if that made it
	origin        *interactions.Set // the data that FitModel made it of
}

// Binary says who rated what.
func (r *Ratings) Binary() *Binary {
	if r.Len() == 0 {
		return nil
	}
	return &Binary{dataset: r.derived(r.users, r.items), ones: r.data.ByUser.Pattern, missing: sparse.Blank(r.users.Len(), r.items.Len()), events: true}
}

// BinaryAbove has a one for each rating above the threshold, and a zero for every other cell, rated or not.
func (r *Ratings) BinaryAbove(threshold float64) *Binary {
	b := r.Binary()
	if b != nil {
		b.above = &threshold
		b.ones = b.ones.Filter(func(_, k int) bool { return r.data.ByUser.Val[k] > threshold })
	}
	return b
}

// Dims is the number of rows and of columns.
func (b *Binary) Dims() (rows, columns int) {
	if b == nil || b.users == nil {
		return 0, 0
	}
	return b.users.Len(), b.items.Len()
}

// Labelled returns the same table under a label, such as "synthetic", which its summary shows.
func (b *Binary) Labelled(label string) *Binary {
	labelled := *b
	labelled.label = label
	return &labelled
}

// Rows lists the rows' labels in order.
func (b *Binary) Rows() []string { return b.users.List() }

// Columns lists the columns' labels in order.
func (b *Binary) Columns() []string { return b.items.List() }

// Ones counts the cells that hold a one.
func (b *Binary) Ones() int { return b.ones.Len() }

// Missing counts the cells whose value is not known.
func (b *Binary) Missing() int { return b.missing.Len() }

// Density is the share of ones among the cells that are known.
func (b *Binary) Density() float64 {
	rows, columns := b.Dims()
	return float64(b.Ones()) / float64(max(rows*columns-b.Missing(), 1))
}

// At is the cell in row i and column j: 0, 1, or NaN if it is missing. With Dims and T, it makes a
// Binary a gonum matrix.
func (b *Binary) At(i, j int) float64 {
	if j < 0 || j >= b.items.Len() {
		panic(mat.ErrColAccess)
	}
	if _, found := b.ones.Find(i, int32(j)); found {
		return 1
	}
	if _, found := b.missing.Find(i, int32(j)); found {
		return math.NaN()
	}
	return 0
}

// T is the transpose, as a gonum matrix.
func (b *Binary) T() mat.Matrix { return mat.Transpose{Matrix: b} }

// Ratings has a rating of 1 for each one, for the splits and for Compare. Rows and columns without a
// one are left out.
func (b *Binary) Ratings() *Ratings {
	if b == nil {
		b = new(Binary)
	}
	ones := build.Binary{Rows: b.users, Columns: b.items, Ones: b.ones}.Ratings()
	return b.ratings(interactions.Set{Ratings: ones, Counts: true})
}

// DataFrame lists the ones, in the columns "user" and "item".
func (b *Binary) DataFrame() dataframe.DataFrame {
	if b == nil {
		b = new(Binary)
	}
	return dataframe.New(cellColumns(b.users, b.items, b.ones)...)
}

// cellColumns names each cell of a pattern, in the columns "user" and "item".
func cellColumns(rows, columns *ids.Index, p sparse.Pattern) []series.Series {
	return []series.Series{gota.Text("user", rowNames(rows, p.Start, p.Len())), gota.Text("item", columns.NamesAt(p.Col))}
}

// SelectRows keeps the rows with the given labels, in that order, and every column.
func (b *Binary) SelectRows(labels ...string) (*Binary, error) {
	if len(labels) == 0 {
		return nil, errNoCells
	}
	rows := b.users.FindAll(labels)
	if k := slices.Index(rows, ids.Unknown); k >= 0 {
		return nil, fmt.Errorf("the table has no row %q%s", labels[k], nearest.Hint(labels[k], b.users.Names()))
	}
	selected := *b
	selected.dataset = b.derived(ids.New(slices.Clone(labels)), b.items)
	selected.ones = b.ones.Pick(rows)
	selected.missing = b.missing.Pick(rows)
	if err := build.CheckLabels(selected.users, selected.items); err != nil {
		return nil, err
	}
	return &selected, nil
}

// HTML summarises the table.
func (b *Binary) HTML() string { return b.card().HTML() }

// String is the summary as plain text.
func (b *Binary) String() string { return b.card().String() }

func (b *Binary) card() show.Card {
	rows, columns := b.Dims()
	if rows == 0 {
		return show.Card{Title: "Empty binary table"}
	}
	facts := read.Notes{{Label: "ones", Value: fmt.Sprintf("%s (%.3g%%)", show.Count(b.Ones()), 100*b.Density())}}
	facts.Count("missing cells", b.Missing())
	facts.Count("rows without a one", emptyRows(b.ones))
	facts.Count("columns without a one", emptyRows(b.ones.Transpose()))
	return b.summary(fmt.Sprintf("Binary table: %s rows × %s columns", show.Count(rows), show.Count(columns)), facts)
}

// Cell is a position in a table, counted from 0.
type Cell struct{ Row, Column int }

// NewBinary makes a table with the given labels, which must be distinct. Cells that are listed
// neither as ones nor as missing are zeros. The lists may be in any order, and may repeat a cell.
func NewBinary(rows, columns []string, ones, missing []Cell) (*Binary, error) {
	builder := build.BinaryBuilder{Rows: slices.Clone(rows), Columns: slices.Clone(columns)}
	for _, c := range slices.Concat(ones, missing) {
		if c.Row < 0 || c.Row >= len(rows) || c.Column < 0 || c.Column >= len(columns) {
			return nil, fmt.Errorf("cell (%d, %d) is outside a table of %d rows and %d columns", c.Row, c.Column, len(rows), len(columns))
		}
	}
	for _, c := range ones {
		builder.Ones.Add(c.Row, c.Column)
	}
	for _, c := range missing {
		builder.Missing.Add(c.Row, c.Column)
	}
	b, err := builder.Build()
	return newBinary(b, nil, err)
}

func newBinary(b build.Binary, notes read.Notes, err error) (*Binary, error) {
	if err != nil {
		return nil, err
	}
	return &Binary{dataset: dataset{users: b.Rows, items: b.Columns, notes: notes}, ones: b.Ones, missing: b.Missing}, nil
}

// AsEvents returns the same table, known to list what happened: to a model, a column that it lacks is
// then all zeros, and not a question that was never asked. Tables from ratings and events already are.
func (b *Binary) AsEvents() *Binary {
	events := *b
	events.events = true
	return &events
}

// BinaryFromMatrix reads a matrix of 0, 1 and NaN, which marks a missing cell. Nil labels count from 1.
func BinaryFromMatrix(m mat.Matrix, rows, columns []string) (*Binary, error) {
	labelled, err := LabelMatrix(m, rows, columns)
	if err == nil {
		err = labelled.table().Check(gpca.Bernoulli)
	}
	if err != nil {
		return nil, err
	}
	return &Binary{dataset: labelled.dataset, ones: labelled.cells.Values.Pattern, missing: labelled.cells.Missing}, nil
}

func labelsOrNumbers(labels []string, n int) []string {
	if labels != nil {
		return slices.Clone(labels)
	}
	return ids.Numbered(n)
}
