package dense

import (
	"context"

	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// MulSparse sets c to a·b.
func MulSparse(ctx context.Context, c Matrix, a sparse.Matrix[float32], b Matrix) error {
	blocks := parallel.ByCost(a.Rows(), 1<<14, func(r int) int { return a.Count(r) + 1 })
	return parallel.Each(ctx, blocks, func(lo, hi int) {
		for r := lo; r < hi; r++ {
			columns, values := a.Row(r)
			clear(c.Row(r))
			simd.AddRows(c.Row(r), b.Data, b.Stride, columns, values)
		}
	})
}

// Operator is a matrix that is known only by its products.
type Operator interface {
	Dims() (rows, cols int)
	// Mul sets out to the operator times x.
	Mul(ctx context.Context, out, x Matrix) error
	// T is the transpose.
	T() Operator
}

// Sparse is the operator a − left·rightᵀ, which is never formed. With ones on the left and the
// columns' means on the right, that is a centred. Both may be nil.
func Sparse(a sparse.Matrix[float32], left, right []float32) Operator {
	return sparseOperator{a, a.Transpose(), left, right}
}

type sparseOperator struct {
	byRow, byColumn sparse.Matrix[float32]
	left, right     []float32
}

func (s sparseOperator) Dims() (rows, cols int) { return s.byRow.Rows(), s.byRow.Cols }

func (s sparseOperator) T() Operator { return sparseOperator{s.byColumn, s.byRow, s.right, s.left} }

func (s sparseOperator) Mul(ctx context.Context, out, x Matrix) error {
	if err := MulSparse(ctx, out, s.byRow, x); err != nil || s.left == nil {
		return err
	}
	sums := New(1, x.Cols)
	if err := Mul(ctx, sums, Matrix{1, len(s.right), len(s.right), s.right}, x); err != nil {
		return err
	}
	for r, weight := range s.left {
		simd.Axpy(-weight, sums.Row(0), out.Row(r))
	}
	return nil
}
