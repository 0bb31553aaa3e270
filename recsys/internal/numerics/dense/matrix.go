// Package dense is float32 linear algebra on the vector kernels: products of dense and sparse
// matrices, the inverse of a positive definite matrix, symmetric eigenvectors, a truncated SVD, and
// small ridge regressions. No result depends on the number of threads.
package dense

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
)

// Matrix is stored by rows, which start Stride apart.
type Matrix struct {
	Rows, Cols, Stride int
	Data               []float32
}

// New makes a matrix of zeros whose rows are padded to whole lines.
func New(rows, cols int) Matrix {
	return Matrix{rows, cols, simd.Pad(cols), simd.Make(rows * simd.Pad(cols))}
}

// Bytes is what New allocates.
func Bytes(rows, cols int) float64 { return 4 * float64(rows) * float64(simd.Pad(cols)) }

// Random makes a matrix of independent values, uniform between −size and size.
func Random(rows, cols int, size float32, random *rand.Rand) Matrix {
	m := New(rows, cols)
	for i := range rows {
		row := m.Row(i)
		for j := range row {
			row[j] = size * (2*random.Float32() - 1)
		}
	}
	return m
}

// Row is row i.
func (m Matrix) Row(i int) []float32 { return m.Data[i*m.Stride:][:m.Cols] }

// Slice shares rows top:bottom and columns left:right.
func (m Matrix) Slice(top, bottom, left, right int) Matrix {
	start := min(top*m.Stride+left, len(m.Data))
	return Matrix{bottom - top, right - left, m.Stride, m.Data[start:]}
}

// Columns shares columns left:right.
func (m Matrix) Columns(left, right int) Matrix { return m.Slice(0, m.Rows, left, right) }

// Clear sets every element to zero.
func (m Matrix) Clear() {
	for i := range m.Rows {
		clear(m.Row(i))
	}
}

// Copy sets m to from, which has the same shape.
func (m Matrix) Copy(from Operand) {
	v := from.view()
	if v.Across == 1 {
		for i := range m.Rows {
			copy(m.Row(i), v.Data[i*v.Down:])
		}
		return
	}
	// A line of columns at a time, so that each line that is read is still cached for the next row.
	for left := 0; left < m.Cols; left += simd.Line {
		for i := range m.Rows {
			part := m.Row(i)[left:min(left+simd.Line, m.Cols)]
			source := v.Data[i*v.Down+left*v.Across:]
			for j := range part {
				part[j] = source[j*v.Across]
			}
		}
	}
}

// Wide copies m in float64.
func (m Matrix) Wide() *mat.Dense {
	wide := mat.NewDense(m.Rows, m.Cols, nil)
	for i := range m.Rows {
		out := wide.RawRowView(i)
		for j, x := range m.Row(i) {
			out[j] = float64(x)
		}
	}
	return wide
}

// Operand is a Matrix or its transpose.
type Operand interface{ view() view }

type view struct {
	simd.View
	rows, cols int
}

func (v view) view() view { return v }

func (v view) slice(top, bottom, left, right int) view {
	v.Data = v.Data[top*v.Down+left*v.Across:]
	return view{v.View, bottom - top, right - left}
}

func (m Matrix) view() view {
	return view{simd.View{Data: m.Data, Down: m.Stride, Across: 1}, m.Rows, m.Cols}
}

// T is the transpose, without a copy.
func (m Matrix) T() Operand {
	return view{simd.View{Data: m.Data, Down: 1, Across: m.Stride}, m.Cols, m.Rows}
}

// Sum adds up x in float64.
func Sum(x []float32) (sum float64) {
	for _, v := range x {
		sum += float64(v)
	}
	return sum
}

// Squares adds up the squares of x in float64.
func Squares(x []float32) (sum float64) {
	for _, v := range x {
		sum += float64(v) * float64(v)
	}
	return sum
}
