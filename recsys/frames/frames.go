// Package frames does the everyday work on gota frames: group, join, sort, filter, pivot and export.
//
// Every function returns a new frame. A mistake travels in the frame's Err, and passes through later calls.
//
// A missing value means "not known". Statistics skip it, it matches nothing in a join, it sorts last in
// either direction, and the rows with a missing key form a group of their own. It is gota's NaN, empty
// text, or a word such as NA among numbers or dates.
//
// A column of text keeps its exact text, so the ids 007 and 7 stay apart. If all its cells are numbers, or
// all are dates, it is sorted and summed as such.
package frames

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/prefbook/prefbook/internal/nearest"
	files "github.com/prefbook/prefbook/recsys/internal/input/table"
	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
)

// mostRows lets rows and groups be numbered by int32.
const mostRows = math.MaxInt32

var errNoColumnNamed = errors.New("name at least one column")

// table is a frame's own columns, not copies of them. Nothing may change them.
type table struct {
	columns []series.Series
	names   []string
	rows    int
}

func open(df dataframe.DataFrame) (table, error) {
	if df.Err != nil {
		return table{}, passedOn{df.Err}
	}
	if df.Ncol() == 0 {
		return table{}, errors.New("the frame has no columns")
	}
	if df.Nrow() > mostRows {
		return table{}, fmt.Errorf("the frame has %d rows, and the limit is %d", df.Nrow(), mostRows)
	}
	return table{columns: files.ColumnsOf(df), names: df.Names(), rows: df.Nrow()}, nil
}

// passedOn is an error that a frame already held, so that a chain of calls reports only its first mistake.
type passedOn struct{ error }

// transform runs one verb, and puts its error in the frame.
func transform(verb string, df dataframe.DataFrame, work func(t table) (dataframe.DataFrame, error)) dataframe.DataFrame {
	t, err := open(df)
	if err != nil {
		return failed(verb, err)
	}
	result, err := work(t)
	if err != nil {
		return failed(verb, err)
	}
	return result
}

func failed(verb string, err error) dataframe.DataFrame {
	if earlier, ok := errors.AsType[passedOn](err); ok {
		return dataframe.DataFrame{Err: earlier.error}
	}
	return dataframe.DataFrame{Err: fmt.Errorf("frames.%s: %w", verb, err)}
}

func (t table) has(name string) bool { return slices.Contains(t.names, name) }

func (t table) column(name string) (series.Series, error) {
	c := slices.Index(t.names, name)
	if c < 0 {
		return series.Series{}, fmt.Errorf("there is no column %q%s; the frame has %q", name, nearest.Hint(name, t.names), t.names)
	}
	return t.columns[c], nil
}

// pick returns the named columns, of which there must be at least one.
func (t table) pick(names []string) ([]series.Series, error) {
	if len(names) == 0 {
		return nil, errNoColumnNamed
	}
	columns := make([]series.Series, len(names))
	for k, name := range names {
		column, err := t.column(name)
		if err != nil {
			return nil, err
		}
		columns[k] = column
	}
	return columns, nil
}

// with returns the table with a column added at its end, or in place of one of the same name.
func (t table) with(column series.Series) (dataframe.DataFrame, error) {
	columns := slices.Clone(t.columns)
	if c := slices.Index(t.names, column.Name); c >= 0 {
		columns[c] = column
		return assemble(columns)
	}
	return assemble(append(columns, column))
}

// assemble makes a frame. It refuses the names that gota would silently change.
func assemble(columns []series.Series) (dataframe.DataFrame, error) {
	seen := make(map[string]bool, len(columns))
	for _, column := range columns {
		if column.Name == "" {
			return dataframe.DataFrame{}, errors.New("a column of the result would have no name")
		}
		if seen[column.Name] {
			return dataframe.DataFrame{}, fmt.Errorf("the result would have two columns named %q", column.Name)
		}
		seen[column.Name] = true
	}
	df := dataframe.New(columns...)
	return df, df.Err
}

// gather takes the given rows of each column.
func gather(columns []series.Series, rows []int) []series.Series {
	taken := make([]series.Series, len(columns))
	inBlocks(len(columns), 1, func(c, _ int) { taken[c] = columns[c].Subset(rows) })
	return taken
}

// withMissingRow returns the column with one more row, whose value is missing.
func withMissingRow(column series.Series) series.Series {
	column = column.Copy()
	column.Append(nil)
	return column
}

// inBlocks runs work on every core, over the blocks of 0:n.
func inBlocks(n, size int, work func(lo, hi int)) {
	_ = parallel.Each(context.Background(), parallel.Even(n, size), work) // only a context can make it fail
}
