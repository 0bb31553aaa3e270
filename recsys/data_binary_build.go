package recsys

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/input/build"
	"github.com/prefbook/prefbook/recsys/internal/input/read"
	"github.com/prefbook/prefbook/recsys/internal/models/gpca"
)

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
