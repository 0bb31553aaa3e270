package pca

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"

	"github.com/prefbook/prefbook/recsys/internal/data/cells"
	"github.com/prefbook/prefbook/recsys/internal/models/axes"
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/numerics/dense"
	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// centred is the matrix stored − left rightᵀ.
type centred struct {
	stored      sparse.Matrix[float64]
	left, right []float64
}

func centre(t cells.Table, mean []float64) centred {
	rows, columns := t.Dims()
	a := centred{t.Values, slices.Repeat([]float64{1}, rows), mean}
	if t.Missing.Len() == 0 {
		return a
	}
	a.stored = sparse.Empty[float64](columns)
	for r := range rows {
		for _, c := range t.Missing.Columns(r) {
			a.stored.Col = append(a.stored.Col, c)
			a.stored.Val = append(a.stored.Val, mean[c])
		}
		a.stored.Append(t.Values.Row(r))
	}
	return a
}

// times writes a × b to out.
func (a centred) times(ctx context.Context, b, out *mat.Dense) error {
	_, width := b.Dims()
	shift := make([]float64, width)
	for c, x := range a.right {
		floats.AddScaled(shift, x, b.RawRowView(c))
	}
	blocks := parallel.ByCost(len(a.left), 1<<13, func(r int) int { return 1 + a.stored.Count(r) })
	return parallel.Each(ctx, blocks, func(lo, hi int) {
		for r := lo; r < hi; r++ {
			sum := floats.ScaleTo(out.RawRowView(r), -a.left[r], shift)
			columns, values := a.stored.Row(r)
			for k, c := range columns {
				floats.AddScaled(sum, values[k], b.RawRowView(int(c)))
			}
		}
	})
}

// inFloat32 is a ÷ unit, for the vector kernels.
func (a centred) inFloat32(unit float64) dense.Operator {
	inUnits := func(x float64) float32 { return float32(x / unit) }
	left := make([]float32, len(a.left))
	for r, x := range a.left {
		left[r] = float32(x)
	}
	right := make([]float32, len(a.right))
	for c, x := range a.right {
		right[c] = inUnits(x)
	}
	return dense.Sparse(sparse.Map(a.stored, inUnits), left, right)
}

// deflation is the operator (I − PPᵀ)·a·(I − QQᵀ) ÷ unit. It rounds to float32 only after the large
// parts have cancelled.
type deflation struct {
	a, transpose centred
	p, q         *mat.Dense // orthonormal, or nil
	unit         float64
}

// deflated is a without the model's first axes.
func (a centred) deflated(m axes.Model, found int, unit float64) deflation {
	transpose := centred{a.stored.Transpose(), a.right, a.left}
	return deflation{a, transpose, orthonormal(m.Rows, found), orthonormal(m.Columns, found), unit}
}

func (d deflation) Dims() (rows, columns int) { return len(d.a.left), len(d.a.right) }

func (d deflation) T() dense.Operator { return deflation{d.transpose, d.a, d.q, d.p, d.unit} }

func (d deflation) Mul(ctx context.Context, out, x dense.Matrix) error {
	wide := x.Wide()
	projectOut(wide, d.q)
	product := mat.NewDense(out.Rows, out.Cols, nil)
	err := d.a.times(ctx, wide, product)
	projectOut(product, d.p)
	for i := range out.Rows {
		for j, value := range product.RawRowView(i) {
			out.Row(i)[j] = float32(value / d.unit)
		}
	}
	return err
}

// projectOut takes from x its parts along the columns of an orthonormal basis.
func projectOut(x, basis *mat.Dense) {
	if basis == nil {
		return
	}
	var sizes, parts mat.Dense
	sizes.Mul(basis.T(), x)
	parts.Mul(basis, &sizes)
	x.Sub(x, &parts)
}

// orthonormal is the Q of the thin QR decomposition of a table's first axes.
func orthonormal(t factor.Table, count int) *mat.Dense {
	if count == 0 {
		return nil
	}
	const blockSize = 64 // LAPACK's
	q := t.Dense(count)
	reflectors := make([]float64, count)
	work := make([]float64, blockSize*count)
	lapack64.Geqrf(q.RawMatrix(), reflectors, work, len(work))
	lapack64.Orgqr(q.RawMatrix(), reflectors, work, len(work))
	return q
}
