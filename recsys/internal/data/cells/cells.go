// Package cells holds the input of PCA and its relatives: a table in which most cells are zero and
// some may be missing.
package cells

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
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
		Missing: sparse.Blank(0, columns),
	}
}

// FromDense reads a table cell by cell. NaN marks a missing cell.
func FromDense(rows, columns int, at func(r, c int) float64) Table {
	t := New(columns)
	for r := range rows {
		for c := range columns {
			t.add(int32(c), at(r, c))
		}
		t.endRow()
	}
	return t
}

// add puts a cell at the end of the row that is being built.
func (t *Table) add(column int32, x float64) {
	switch {
	case math.IsNaN(x):
		t.Missing.Col = append(t.Missing.Col, column)
	case x != 0:
		t.Values.Col = append(t.Values.Col, column)
		t.Values.Val = append(t.Values.Val, x)
	}
}

func (t *Table) endRow() { t.Append(nil, nil, nil) }

// Append adds a row.
func (t *Table) Append(columns []int32, values []float64, missing []int32) {
	t.Values.Append(columns, values)
	t.Missing.Col = append(t.Missing.Col, missing...)
	t.Missing.Start = append(t.Missing.Start, len(t.Missing.Col))
}

// AppendFrom adds row r of a table of the same width.
func (t *Table) AppendFrom(other Table, r int) {
	columns, values := other.Values.Row(r)
	t.Append(columns, values, other.Missing.Columns(r))
}

// Dims is the number of rows and of columns.
func (t Table) Dims() (rows, columns int) { return t.Values.Rows(), t.Values.Cols }

// Known is the number of cells that are not missing.
func (t Table) Known() float64 {
	rows, columns := t.Dims()
	return float64(rows)*float64(columns) - float64(t.Missing.Len())
}

// Bytes is the size of one copy of the table.
func (t Table) Bytes() float64 {
	const index, value, start = 4, 8, 8
	rows, columns := t.Dims()
	return float64((index+value)*t.Values.Len() + index*t.Missing.Len() + 2*start*max(rows, columns))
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

// Transpose returns the table by columns.
func (t Table) Transpose() Table { return Table{t.Values.Transpose(), t.Missing.Transpose()} }

// Pick returns the given rows.
func (t Table) Pick(rows []int32) Table {
	picked := New(t.Values.Cols)
	for _, r := range rows {
		picked.AppendFrom(t, int(r))
	}
	return picked
}

// Align moves column c to position[c] of a table of the given width, or drops it if that is
// negative. A column to which none moves holds absent, which is 0 or NaN.
func (t Table) Align(position []int32, width int, absent float64) Table {
	source := slices.Repeat([]int{-1}, width)
	for c, p := range position {
		if p >= 0 {
			source[p] = c
		}
	}
	rows := t.Values.Rows()
	var unknown []int32
	if math.IsNaN(absent) {
		unknown = ids.Every(rows)
	}
	byColumn := t.Transpose()
	moved := New(rows)
	for _, c := range source {
		if c < 0 {
			moved.Append(nil, nil, unknown)
		} else {
			moved.AppendFrom(byColumn, c)
		}
	}
	return moved.Transpose()
}

// Rescale makes each known cell (x − origin) / unit, with those of its column.
func (t Table) Rescale(origins, units []float64) Table {
	var shifted []int32 // the columns whose zeros become something else
	for c, origin := range origins {
		if origin != 0 {
			shifted = append(shifted, int32(c))
		}
	}
	values := sparse.Matrix[float64]{Pattern: t.Values.Pattern, Val: slices.Clone(t.Values.Val)}
	if len(shifted) > 0 {
		values = t.withZerosStored(shifted)
	}
	for k, c := range values.Col {
		values.Val[k] = (values.Val[k] - origins[c]) / units[c]
	}
	return Table{values, t.Missing}
}

// withZerosStored copies the values, and lists the zeros of the given columns among them.
func (t Table) withZerosStored(columns []int32) sparse.Matrix[float64] {
	values := sparse.Empty[float64](t.Values.Cols)
	var row []int32
	for r := range t.Values.Rows() {
		row = append(append(row[:0], t.Values.Columns(r)...), columns...)
		slices.Sort(row)
		for _, c := range slices.Compact(row) {
			if x := t.At(r, int(c)); !math.IsNaN(x) {
				values.Col = append(values.Col, c)
				values.Val = append(values.Val, x)
			}
		}
		values.Append(nil, nil)
	}
	return values
}

// AppendEdited adds row r of another table, in which the given columns, ascending, have new values:
// any number, or NaN. If r is negative the row is new, and its other cells hold absent.
func (t *Table) AppendEdited(other Table, r int, absent float64, columns []int32, values []float64) {
	var touched []int32
	switch {
	case r >= 0:
		touched = slices.Concat(other.Values.Columns(r), other.Missing.Columns(r), columns)
		slices.Sort(touched)
		touched = slices.Compact(touched)
	case absent == 0:
		touched = columns
	default:
		touched = ids.Every(t.Values.Cols)
	}
	for _, c := range touched {
		k, edited := slices.BinarySearch(columns, c)
		switch {
		case edited:
			t.add(c, values[k])
		case r >= 0:
			t.add(c, other.At(r, int(c)))
		default:
			t.add(c, absent)
		}
	}
	t.endRow()
}

// Groups says which rows of a table are equal.
type Groups struct {
	Of    []int32   // each row's group
	First []int32   // each group's first row
	Size  []float32 // each group's number of rows
}

// Distinct keeps one row of each group of equal rows.
func (t Table) Distinct() (Table, Groups) {
	rows := t.Values.Rows()
	groups := Groups{Of: make([]int32, rows)}
	numbers := make(map[string]int32, rows)
	var key []byte
	for r := range rows {
		key = t.appendKey(key[:0], r)
		g, seen := numbers[string(key)]
		if !seen {
			g = int32(len(groups.First))
			numbers[string(key)] = g
			groups.First = append(groups.First, int32(r))
			groups.Size = append(groups.Size, 0)
		}
		groups.Of[r] = g
		groups.Size[g]++
	}
	if len(groups.First) == rows {
		return t, groups
	}
	return t.Pick(groups.First), groups
}

// appendKey spells out a row, so that equal rows have equal keys.
func (t Table) appendKey(key []byte, r int) []byte {
	columns, values := t.Values.Row(r)
	key = binary.AppendUvarint(key, uint64(len(columns)))
	for k, c := range columns {
		key = binary.LittleEndian.AppendUint32(key, uint32(c))
		key = binary.LittleEndian.AppendUint64(key, math.Float64bits(values[k]))
	}
	for _, c := range t.Missing.Columns(r) {
		key = binary.LittleEndian.AppendUint32(key, uint32(c))
	}
	return key
}
