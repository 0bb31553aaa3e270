package axes

import (
	"gonum.org/v1/gonum/mat"

	"github.com/prefbook/prefbook/recsys/internal/data/cells"
)

// SquaredErrors is the sum of (x − θ)² over a table's known cells, when θ has the first 0, 1, … rank
// axes. It visits only the stored and the missing cells:
//
//	Σ (x − Δ − u·v)² = Σ (x − Δ)² − 2 Σ (x − Δ) u·v + Σ (u·v)²
//
// and a sum over the known cells is the sum over all, which factorises, less that over the missing ones.
func (m Model) SquaredErrors(t cells.Table, rank int) []float64 {
	u := m.Rows.Dense(rank)
	v := m.Columns.Dense(rank)
	biases := m.Columns.Column(rank)

	// change[l] is what axis l adds to the error of the axes before it.
	change := changeIfAllZero(u, v, biases)
	for r := range m.Rows.Rows() {
		row := u.RawRowView(r)
		columns, values := t.Values.Row(r)
		for k, c := range columns {
			for l, loading := range v.RawRowView(int(c)) {
				change[l] -= 2 * values[k] * row[l] * loading
			}
		}
		for _, c := range t.Missing.Columns(r) {
			theta := biases[c]
			for l, loading := range v.RawRowView(int(c)) {
				term := row[l] * loading
				change[l] -= term * (2*theta + term)
				theta += term
			}
		}
	}

	errors := make([]float64, rank+1)
	for c, moments := range t.ColumnMoments() {
		errors[0] += moments.SquaredError(biases[c])
	}
	for l := range rank {
		errors[l+1] = max(errors[l]+change[l], 0)
	}
	return errors
}

// changeIfAllZero is what each axis adds to Σ θ², over all cells.
func changeIfAllZero(u, v *mat.Dense, biases []float64) []float64 {
	var rowGram, columnGram mat.SymDense
	rowGram.SymOuterK(1, u.T())
	columnGram.SymOuterK(1, v.T())
	bias := mat.NewVecDense(len(biases), biases)
	change := make([]float64, rowGram.SymmetricDim())
	for l := range change {
		cross := mat.Sum(u.ColView(l)) * mat.Dot(v.ColView(l), bias)
		for k := range l {
			cross += rowGram.At(k, l) * columnGram.At(k, l)
		}
		change[l] = 2*cross + rowGram.At(l, l)*columnGram.At(l, l)
	}
	return change
}
