package dense

import (
	"context"
	"errors"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
)

// ErrSingular says that a matrix is not positive definite, to float32's precision.
var ErrSingular = errors.New("the matrix is singular to working precision")

// Cholesky returns the upper triangular R for which RᵀR = a, and its inverse. It reads the upper
// triangle of a, which should be small: it uses one thread. Where a row of a depends on earlier ones,
// that row of R and that column of the inverse are zero.
func Cholesky(a Matrix) (r, inverse Matrix) {
	n := a.Rows
	r = New(n, n)
	r.Copy(a)
	reciprocals := make([]float32, n)
	simd.Cholesky(r.Data, r.Stride, reciprocals)
	inverse = New(n, n)
	for i := range n {
		clear(r.Row(i)[:i])
	}
	// Back substitution needs only the columns in hand, so it takes a strip that stays in the cache.
	const strip = 8 * simd.Line
	rows := ids.Every(n)
	for left := 0; left < n; left += strip {
		right := min(left+strip, n)
		for i := right - 1; i >= 0; i-- {
			first := max(i/simd.Line*simd.Line, left)
			row := inverse.Data[i*inverse.Stride:][first:simd.Pad(right)]
			simd.AddRows(row, inverse.Data[first:], inverse.Stride, rows[i+1:right], r.Row(i)[i+1:])
			simd.Scale(-reciprocals[i], row)
			if i >= left {
				inverse.Row(i)[i] = reciprocals[i]
			}
		}
	}
	return r, inverse
}

func (m Matrix) diagonal() []float32 {
	d := make([]float32, m.Rows)
	for i := range d {
		d[i] = m.Row(i)[i]
	}
	return d
}

// pivotRows balances the work on a pivot's own rows against the number of passes over the matrix.
func pivotRows(n int) int {
	if n < 5000 {
		return 128
	}
	return 256
}

// InvertBytes is what Invert allocates for a matrix of n rows.
func InvertBytes(n int) float64 { return 2 * Bytes(pivotRows(n), n) }

// Invert replaces a positive definite matrix, of which it reads the upper triangle, by its inverse.
// It tells progress how many rows are done.
//
// It is the Cholesky inverse in one sweep (Bientinesi, Gunter & van de Geijn 2008): n³ operations,
// nearly all in one symmetric product a block. With a pivot block RᵀR and Y = R⁻ᵀ·(the pivot's rows),
// the matrix loses YᵀY, the pivot's rows become R⁻¹Y, and the pivot −R⁻¹R⁻ᵀ. That ends at −a⁻¹.
func Invert(ctx context.Context, a Matrix, progress func(rows int)) error {
	n := a.Rows
	size := min(pivotRows(n), n)
	rowSpace, ySpace := New(size, n), New(size, n)
	for lo := 0; lo < n; lo += size {
		hi := min(lo+size, n)
		pivot := a.Slice(lo, hi, lo, hi)
		above := a.Slice(0, lo, lo, hi)
		beside := a.Slice(lo, hi, hi, n)
		_, inverse := Cholesky(pivot)
		if slices.Contains(inverse.diagonal(), 0) {
			return ErrSingular
		}

		// With −I in the pivot's place, the same two products give the new pivot too.
		rows, y := rowSpace.Slice(0, hi-lo, 0, n), ySpace.Slice(0, hi-lo, 0, n)
		rows.Columns(0, lo).Copy(above.T())
		rows.Columns(lo, hi).Clear()
		rows.Columns(hi, n).Copy(beside)
		for i := range hi - lo {
			rows.Row(i)[lo+i] = -1
		}
		if err := Mul(ctx, y, inverse.T(), rows); err != nil {
			return err
		}
		// The update then leaves R⁻¹Y in the pivot's rows and columns, if they start at zero.
		above.Clear()
		a.Slice(lo, hi, lo, n).Clear()
		if err := (product{c: a, scale: -1, a: y.T().view(), b: y.view(), upper: true}).run(ctx); err != nil {
			return err
		}
		progress(hi)
	}
	for i := range n {
		simd.Scale(-1, a.Row(i)[i:])
	}
	return mirror(ctx, a)
}
