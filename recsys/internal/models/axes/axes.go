// Package axes is the form that PCA and all its relatives share: Θ = UVᵀ + Δ, with coordinates U for
// the rows, and loadings V and biases Δ for the columns.
package axes

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
)

// Model holds (u, 1) for each row and (v, Δ) for each column, so that θ is their dot product.
type Model struct{ Rows, Columns factor.Table }

// Placement is where some rows lie on a model's axes.
type Placement struct {
	Means      factor.Table // (u, 1)
	Deviations factor.Table // the standard deviations of u, in a factor analysis
}

// Theta is the parameter of one cell.
func (m Model) Theta(row, column int) float64 {
	return float64(simd.Dot(m.Rows.Row(row), m.Columns.Row(column)))
}

// Columns lays out (v, Δ) for each column.
func Columns(v *mat.Dense, bias []float64) factor.Table {
	_, rank := v.Dims()
	t := factor.NewTable(len(bias), rank+1)
	for c := range bias {
		for l, x := range v.RawRowView(c) {
			t.Row(c)[l] = float32(x)
		}
		t.Row(c)[rank] = float32(bias[c])
	}
	return t
}

// Rows lays out (u, 1) for each row.
func Rows(u *mat.Dense) factor.Table {
	rows, _ := u.Dims()
	return Columns(u, slices.Repeat([]float64{1}, rows))
}

// Resize copies a table of one rank to one of another. Axes are dropped from the end, or added as zeros.
func Resize(t factor.Table, from, to int) factor.Table {
	resized := factor.NewTable(t.Rows(), to+1)
	for r := range t.Rows() {
		copy(resized.Row(r), t.Row(r)[:min(from, to)])
		resized.Row(r)[to] = t.Row(r)[from]
	}
	return resized
}

// Pick copies some of a table's rows.
func Pick(t factor.Table, rows []int32) factor.Table {
	picked := factor.NewTable(len(rows), t.Width)
	for k, r := range rows {
		copy(picked.Row(k), t.Row(int(r)))
	}
	return picked
}

// Squares is the squared length of each axis.
func Squares(t factor.Table, rank int) []float64 {
	sums := make([]float64, rank)
	for r := range t.Rows() {
		for l, x := range t.Row(r)[:rank] {
			sums[l] += float64(x) * float64(x)
		}
	}
	return sums
}

// Scale multiplies each axis by its own factor.
func Scale(t factor.Table, factors []float64) {
	for r := range t.Rows() {
		row := t.Row(r)
		for l, by := range factors {
			row[l] = float32(by * float64(row[l]))
		}
	}
}

// rounding is the ratio below which two loadings count as equally large.
const rounding = 1.0001

// Signs is, for each axis, the factor that makes its largest loading positive. Of loadings that differ
// only by rounding, the first decides.
func Signs(columns factor.Table, rank int) []float64 {
	largest := make([]float64, rank)
	for c := range columns.Rows() {
		for l, x := range columns.Row(c)[:rank] {
			if math.Abs(float64(x)) > rounding*math.Abs(largest[l]) {
				largest[l] = float64(x)
			}
		}
	}
	for l, x := range largest {
		largest[l] = math.Copysign(1, x)
	}
	return largest
}

// Orthogonal rotates loadings to orthogonal axes of falling length, each with its largest loading
// positive. That does not change a factor analysis, whose prior is the same in every direction.
func Orthogonal(columns factor.Table, rank int) factor.Table {
	v := columns.Dense(rank)
	var gram mat.SymDense
	gram.SymOuterK(1, v.T())
	var svd mat.SVD
	if svd.Factorize(&gram, mat.SVDThinV) {
		var rotation, rotated mat.Dense
		svd.VTo(&rotation)
		rotated.Mul(v, &rotation)
		columns = Columns(&rotated, columns.Column(rank))
	}
	Scale(columns, Signs(columns, rank))
	return columns
}
