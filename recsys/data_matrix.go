package recsys

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/prefbook/prefbook/recsys/internal/data/cells"
	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/input/build"
	"github.com/prefbook/prefbook/recsys/internal/input/read"
	"github.com/prefbook/prefbook/recsys/internal/models/components"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// Matrix is a gonum matrix with labelled rows and columns, stored sparsely: what [Binary] is to zeros
// and ones, it is to counts and measurements. NaN marks a missing cell.
type Matrix struct {
	dataset
	cells  cells.Table
	events bool // as in Binary
}

// Matrix has a row for each user and a column for each item. What a user did not rate is 0, which
// suits counts such as plays.
func (r *Ratings) Matrix() *Matrix {
	if r.Len() == 0 {
		return nil
	}
	return &Matrix{dataset: r.derived(r.users, r.items), cells: cells.Table{Values: r.data.ByUser, Missing: sparse.Blank(r.users.Len(), r.items.Len())}, events: true}
}

// LabelMatrix copies a matrix and names its rows and columns. Nil labels count from 1.
func LabelMatrix(m mat.Matrix, rows, columns []string) (*Matrix, error) {
	if isEmpty(m) {
		return nil, errNoCells
	}
	height, width := m.Dims()
	rows, columns = labelsOrNumbers(rows, height), labelsOrNumbers(columns, width)
	if len(rows) != height || len(columns) != width {
		return nil, fmt.Errorf("got %d row labels and %d column labels for a matrix of %d × %d", len(rows), len(columns), height, width)
	}
	labelled := &Matrix{dataset: dataset{users: ids.New(rows), items: ids.New(columns)}, cells: cells.FromDense(height, width, m.At)}
	if err := build.CheckLabels(labelled.users, labelled.items); err != nil {
		return nil, err
	}
	return labelled, nil
}

// Dims is the number of rows and of columns.
func (m *Matrix) Dims() (rows, columns int) {
	if m == nil || m.users == nil {
		return 0, 0
	}
	return m.cells.Dims()
}

// At is the cell in row i and column j.
func (m *Matrix) At(i, j int) float64 {
	if j < 0 || j >= m.items.Len() {
		panic(mat.ErrColAccess)
	}
	return m.cells.At(i, j)
}

// T is the transpose.
func (m *Matrix) T() mat.Matrix { return mat.Transpose{Matrix: m} }

// Rows lists the rows' labels in order.
func (m *Matrix) Rows() []string { return m.users.List() }

// Columns lists the columns' labels in order.
func (m *Matrix) Columns() []string { return m.items.List() }

// HTML summarises the matrix.
func (m *Matrix) HTML() string { return m.card().HTML() }

// String is the summary as plain text.
func (m *Matrix) String() string { return m.card().String() }

func (m *Matrix) card() show.Card {
	rows, columns := m.Dims()
	if rows == 0 {
		return show.Card{Title: "Empty matrix"}
	}
	facts := read.Notes{{Label: "stored cells", Value: show.Count(m.cells.Values.Len())}, {Label: "missing cells", Value: show.Count(m.cells.Missing.Len())}}
	return m.summary(fmt.Sprintf("Matrix: %s rows × %s columns", show.Count(rows), show.Count(columns)), facts)
}

func isEmpty(m mat.Matrix) bool {
	if isNil(m) {
		return true
	}
	rows, columns := m.Dims()
	return rows == 0 || columns == 0
}

// asMatrix keeps the labels and the sparse storage of this package's own matrices.
func asMatrix(data mat.Matrix) (*Matrix, error) {
	if isEmpty(data) {
		return nil, errNoCells
	}
	switch data := data.(type) {
	case *Matrix:
		return data, nil
	case *Binary:
		ones := sparse.Matrix[float64]{Pattern: data.ones, Val: slices.Repeat([]float64{1}, data.Ones())}
		return &Matrix{dataset: data.derived(data.users, data.items), cells: cells.Table{Values: ones, Missing: data.missing}, events: data.events}, nil
	}
	return LabelMatrix(data, nil, nil)
}

func (m *Matrix) table() components.Table {
	return components.Table{Data: m.cells, Rows: m.users, Columns: m.items, Events: m.events}
}
