package factor

import "gonum.org/v1/gonum/mat"

// Dense copies the table's first columns.
func (t Table) Dense(columns int) *mat.Dense { return t.Matrix().Columns(0, columns).Wide() }

// Column copies one column.
func (t Table) Column(c int) []float64 {
	column := make([]float64, t.Rows())
	for r := range column {
		column[r] = float64(t.Row(r)[c])
	}
	return column
}

// Fill copies a row into each of those that pass a test.
func (t Table) Fill(row []float32, where func(r int) bool) {
	for r := range t.Rows() {
		if where(r) {
			copy(t.Row(r), row)
		}
	}
}
