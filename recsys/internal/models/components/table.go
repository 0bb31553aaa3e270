package components

import (
	"errors"
	"fmt"
	"math"

	"github.com/prefbook/prefbook/internal/nearest"
	"github.com/prefbook/prefbook/recsys/internal/data/cells"
	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/input/build"
	"github.com/prefbook/prefbook/recsys/internal/models/gpca"
)

// Table is cells with their labels.
type Table struct {
	Data          cells.Table
	Rows, Columns *ids.Index
	Events        bool // a cell that a row does not mention is 0, and not missing
}

// largestCell keeps squares and their sums well within float32.
const largestCell = build.LargestValue

// Check refuses a cell that the family cannot produce.
func (t Table) Check(family gpca.Family) error {
	for r := range t.Rows.Len() {
		columns, values := t.Data.Values.Row(r)
		for k, x := range values {
			var err error
			switch {
			case math.Abs(x) > largestCell:
				err = fmt.Errorf("the limit is ±%g", largestCell)
			case family == gpca.Bernoulli && x != 0 && x != 1:
				err = errors.New("a cell must be 0, 1, or NaN if it is missing")
			case family == gpca.Poisson && x < 0:
				err = errors.New("a count cannot be negative")
			}
			if err != nil {
				return fmt.Errorf("row %q, column %q holds %v: %w", t.Rows.Name(r), t.Columns.Name(int(columns[k])), x, err)
			}
		}
	}
	return nil
}

// inColumns lays the table out in a model's columns.
func (t Table) inColumns(columns *ids.Index, byLabel bool) (Table, error) {
	aligned := Table{Data: t.Data, Rows: t.Rows, Columns: columns}
	if !byLabel {
		if t.Columns.Len() != columns.Len() {
			return Table{}, fmt.Errorf("the matrix has %d columns, and the model %d", t.Columns.Len(), columns.Len())
		}
		return aligned, nil
	}
	unknown := t.Columns.NotIn(columns)
	if len(unknown) == t.Columns.Len() {
		return Table{}, fmt.Errorf("the model knows none of the columns, such as %q%s", unknown[0], nearest.Hint(unknown[0], columns.Names()))
	}
	absent := 0.0
	if !t.Events {
		absent = math.NaN()
		if err := checkSpelling(unknown, columns.NotIn(t.Columns)); err != nil {
			return Table{}, err
		}
	}
	aligned.Data = t.Data.Align(columns.FindAll(t.Columns.Names()), columns.Len(), absent)
	return aligned, nil
}

// checkSpelling refuses a column that the model lacks if it is much like one that the data lacks.
func checkSpelling(unknown, absent []string) error {
	const mostChecked = 100 // more are no slip of the finger, and each is compared with all
	for _, name := range unknown[:min(len(unknown), mostChecked)] {
		if hint := nearest.Hint(name, absent); hint != "" {
			return fmt.Errorf("the model does not know column %q%s; rename it, or take it out", name, hint)
		}
	}
	return nil
}
