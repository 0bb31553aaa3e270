// Package cells holds the input of PCA and its relatives: a table in which most cells are zero and
// some may be missing.
package cells

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/sparse"
)

// Table lists the cells that are not zero, and those that are missing. Each row is ascending.
type Table struct {
	Values  sparse.Matrix[float64]
	Missing sparse.Pattern
}

// New returns a table with no rows yet.
func New(columns int) Table {
	return Table{
		Values:  sparse.Empty[float64](columns),
		Missing: sparse.Pattern{Cols: columns, Start: []int{0}},
	}
}

// FromDense reads a table cell by cell. NaN marks a missing cell.
func FromDense(rows, columns int, at func(r, c int) float64) Table {
	t := New(columns)
	for r := range rows {
		for c := range columns {
			switch x := at(r, c); {
			case math.IsNaN(x):
				t.Missing.Col = append(t.Missing.Col, int32(c))
			case x != 0:
				t.Values.Col, t.Values.Val = append(t.Values.Col, int32(c)), append(t.Values.Val, x)
			}
		}
		t.Append(nil, nil, nil)
	}
	return t
}

// At is one cell, or NaN if it is missing.
func (t Table) At(r, c int) float64 {
	if k, found := t.Values.Find(r, int32(c)); found {
		return t.Values.Val[k]
	}
	if _, found := t.Missing.Find(r, int32(c)); found {
		return math.NaN()
	}
	return 0
}

// Rearrange moves column c to position[c] of a table of the given width, or drops it if that is negative.
func (t Table) Rearrange(position []int32, width int) Table {
	source := slices.Repeat([]int{-1}, width)
	for c, p := range position {
		if p >= 0 {
			source[p] = c
		}
	}
	byColumn, moved := t.Transpose(), New(t.Values.Rows())
	for _, c := range source {
		if c < 0 {
			moved.Append(nil, nil, nil)
			continue
		}
		rows, values := byColumn.Values.Row(c)
		moved.Append(rows, values, byColumn.Missing.Columns(c))
	}
	return moved.Transpose()
}

// Dims is the number of rows and of columns.
func (t Table) Dims() (rows, columns int) { return t.Values.Rows(), t.Values.Cols }

// Append adds a row.
func (t *Table) Append(columns []int32, values []float64, missing []int32) {
	t.Values.Append(columns, values)
	t.Missing.Col = append(t.Missing.Col, missing...)
	t.Missing.Start = append(t.Missing.Start, len(t.Missing.Col))
}

// Transpose returns the table by columns.
func (t Table) Transpose() Table { return Table{t.Values.Transpose(), t.Missing.Transpose()} }

// Moments describes the known cells of one column.
type Moments struct {
	Known, Mean float64
	Scatter     float64 // the sum of squared distances from the mean
	Constant    bool    // no two of the cells differ
}

// ColumnMoments describes each column.
func (t Table) ColumnMoments() []Moments {
	rows, columns := t.Dims()
	moments, last := make([]Moments, columns), make([]float64, columns)
	for k, c := range t.Values.Col {
		moments[c].Mean += t.Values.Val[k]
		last[c] = t.Values.Val[k]
	}
	stored := t.Values.ColumnCounts()
	for c, missing := range t.Missing.ColumnCounts() {
		m, zeros := &moments[c], rows-missing-stored[c]
		m.Known = float64(rows - missing)
		m.Mean /= max(m.Known, 1)
		m.Scatter, m.Constant = float64(zeros)*m.Mean*m.Mean, zeros == 0 || stored[c] == 0
	}
	for k, c := range t.Values.Col {
		m, x := &moments[c], t.Values.Val[k]
		m.Scatter += (x - m.Mean) * (x - m.Mean)
		m.Constant = m.Constant && x == last[c]
	}
	return moments
}

// Groups says which rows of a table are equal.
type Groups struct {
	Of    []int32   // each row's group
	First []int32   // each group's first row
	Size  []float32 // each group's number of rows
}

// Distinct keeps one row of each group of equal rows.
func (t Table) Distinct() (Table, Groups) {
	rows, width := t.Dims()
	distinct, groups := New(width), Groups{Of: make([]int32, rows)}
	numbers, key := make(map[string]int32, rows), []byte{}
	for r := range rows {
		columns, values := t.Values.Row(r)
		key = binary.AppendUvarint(key[:0], uint64(len(columns)))
		for k, c := range columns {
			key = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint32(key, uint32(c)), math.Float64bits(values[k]))
		}
		for _, c := range t.Missing.Columns(r) {
			key = binary.LittleEndian.AppendUint32(key, uint32(c))
		}
		g, seen := numbers[string(key)]
		if !seen {
			g = int32(len(groups.First))
			numbers[string(key)] = g
			groups.First, groups.Size = append(groups.First, int32(r)), append(groups.Size, 0)
			distinct.Append(columns, values, t.Missing.Columns(r))
		}
		groups.Of[r] = g
		groups.Size[g]++
	}
	return distinct, groups
}
