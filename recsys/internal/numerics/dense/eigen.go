package dense

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
)

// The symmetric eigenproblem, as in Golub & Van Loan, section 8.3. gonum's takes seconds at a
// thousand rows, where the kernels take a fraction of one.

// tridiagonal is a symmetric matrix as Q·T·Qᵀ, where Q is a product of reflections.
type tridiagonal struct {
	diagonal, beside []float64 // of T; beside[i] joins i and i+1
	reflectors       Matrix    // row k is the v of I − v·vᵀ, and is zero up to column k
}

// tridiagonalise overwrites the symmetric matrix a, which came from New, with the reflectors.
func tridiagonalise(ctx context.Context, a Matrix) (tridiagonal, error) {
	n := a.Rows
	t := tridiagonal{make([]float64, n), make([]float64, n), a}
	rows := ids.Every(n)
	space := simd.Make(a.Stride)
	for k := range n {
		if err := ctx.Err(); err != nil {
			return t, err
		}
		t.diagonal[k] = float64(a.Row(k)[k])
		clear(a.Row(k)[:k+1])
		if k == n-1 {
			break
		}
		t.beside[k] = householder(a.Row(k)[k+1:])

		// The rest becomes A − v·wᵀ − w·vᵀ, for w = A·v − (vᵀA·v/2)·v.
		first := (k + 1) / simd.Line * simd.Line
		v, w := a.Data[k*a.Stride:][first:a.Stride], space[first:]
		clear(w)
		simd.AddRows(w, a.Data[first:], a.Stride, rows[k+1:], a.Row(k)[k+1:])
		clear(space[:k+1])
		simd.Axpy(-simd.Dot(v, w)/2, v, w)
		for i := k + 1; i < n; i++ {
			row := a.Data[i*a.Stride:][first:a.Stride]
			simd.Axpy(-v[i-first], w, row)
			simd.Axpy(-w[i-first], v, row)
		}
	}
	return t, nil
}

// householder replaces x by the v for which (I − v·vᵀ)·x is zero but for its first element, and returns that.
func householder(x []float32) float64 {
	squares := Squares(x)
	if squares == 0 {
		return 0
	}
	head := float64(x[0])
	image := -math.Copysign(math.Sqrt(squares), head)
	scale := 1 / math.Sqrt(squares-head*image)
	for i, v := range x {
		x[i] = float32(float64(v) * scale)
	}
	x[0] = float32((head - image) * scale)
	return image
}

// rotation mixes rows row and row+1.
type rotation struct {
	row      int32
	cos, sin float32
}

// diagonalise finds T's eigenvalues, in no order, by QL steps with Wilkinson's shift. It passes on
// each rotation that it makes.
func (t tridiagonal) diagonalise(rotated func(rotation)) ([]float64, error) {
	const (
		negligible = 1e-9 // of the matrix's size: below float32's rounding
		mostSteps  = 60
	)
	d, e := slices.Clone(t.diagonal), slices.Clone(t.beside)
	size := 0.0
	for i := range d {
		size = max(size, math.Abs(d[i])+math.Abs(e[i]))
	}
	for lo := range d {
		for step := 0; ; step++ {
			hi := lo
			for hi < len(d)-1 && math.Abs(e[hi]) > negligible*size {
				hi++
			}
			if hi == lo {
				break
			}
			if step == mostSteps {
				return nil, errors.New("the eigenvalues did not converge")
			}
			half := (d[lo+1] - d[lo]) / 2
			shift := d[lo] - e[lo]*e[lo]/(half+math.Copysign(math.Hypot(half, e[lo]), half))
			// Each rotation moves the bulge that the last one made up a row.
			kept, bulge := d[hi]-shift, e[hi-1]
			e[hi] = 0
			for i := hi - 1; i >= lo; i-- {
				length := math.Sqrt(kept*kept + bulge*bulge)
				if length == 0 {
					break
				}
				cos, sin := kept/length, -bulge/length
				if i < hi-1 {
					e[i+1] = length
				}
				upper, lower, between := d[i], d[i+1], e[i]
				d[i] = cos*cos*upper + 2*cos*sin*between + sin*sin*lower
				d[i+1] = upper + lower - d[i]
				e[i] = cos*sin*(lower-upper) + (cos*cos-sin*sin)*between
				if i > lo {
					kept, bulge = e[i], -sin*e[i-1]
					e[i-1] *= cos
				}
				rotated(rotation{int32(i), float32(cos), float32(sin)})
			}
		}
	}
	return d, nil
}

// values lists the eigenvalues, largest first.
func (t tridiagonal) values() ([]float64, error) {
	values, err := t.diagonalise(func(rotation) {})
	slices.Sort(values)
	slices.Reverse(values)
	return values, err
}

// vectors returns the eigenvectors of the count largest eigenvalues, as rows.
func (t tridiagonal) vectors(ctx context.Context, count int) (Matrix, error) {
	n := len(t.diagonal)
	var rotations []rotation
	values, err := t.diagonalise(func(r rotation) { rotations = append(rotations, r) })
	if err != nil {
		return Matrix{}, err
	}
	order := ids.Descending[int32](values)

	// Undoing the rotations and then the reflections takes a unit vector to its eigenvector, so the
	// unwanted ones cost nothing.
	vectors := New(count, n)
	err = parallel.Each(ctx, parallel.Even(count, 4*simd.Line), func(lo, hi int) {
		columns := New(n, simd.Pad(hi-lo))
		for j, i := range order[lo:hi] {
			columns.Row(int(i))[j] = 1
		}
		for _, r := range slices.Backward(rotations) {
			simd.Rotate(columns.Row(int(r.row)), columns.Row(int(r.row)+1), r.cos, -r.sin)
		}
		vectors.Slice(lo, hi, 0, n).Copy(columns.Columns(0, hi-lo).T())
		for k := n - 2; k >= 0; k-- {
			first := k / simd.Line * simd.Line
			v := t.reflectors.Data[k*t.reflectors.Stride:][first:t.reflectors.Stride]
			for j := lo; j < hi; j++ {
				x := vectors.Data[j*vectors.Stride+first:]
				simd.Axpy(-simd.Dot(v, x), v, x)
			}
		}
	})
	return vectors, err
}
