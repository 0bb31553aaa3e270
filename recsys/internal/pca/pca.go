// Package pca finds the leading principal components of a sparse table by subspace iteration. The
// centred table is never formed: it is the sparse one less a product of two vectors.
package pca

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"

	"github.com/prefbook/prefbook/recsys/internal/cells"
	"github.com/prefbook/prefbook/recsys/internal/loop"
	"github.com/prefbook/prefbook/recsys/internal/parallel"
	"github.com/prefbook/prefbook/recsys/internal/sparse"
)

// Settings says how much to find, and how exactly.
type Settings struct {
	Rank  int // at most the table's shorter side
	Spare int // further directions to carry, which speed convergence
	Seed  uint64
	Plan  loop.Plan
}

// Exact returns the settings that converge to many digits.
func Exact(rank int, task string) Settings {
	return Settings{Rank: rank, Spare: rank + 8, Plan: loop.Plan{Task: task, Steps: 300, Tolerance: 1e-11}}
}

// Result is the table as Mean + U Vᵀ. The columns of U are orthogonal, as are those of V, and the
// l-th of each has length √σ_l, for the falling singular values σ.
type Result struct {
	U, V    *mat.Dense
	Mean    []float64
	History loop.History // of the share of the variance that is explained
}

// Fit decomposes a table. A missing cell counts as its column's mean.
func Fit(ctx context.Context, t cells.Table, s Settings) (Result, error) {
	rows, columns := t.Dims()
	result, total := Result{Mean: make([]float64, columns)}, 0.0
	for c, m := range t.ColumnMoments() {
		result.Mean[c] = m.Mean
		total += m.Scatter
	}
	a := centre(t, result.Mean)
	aT, long, short := centred{a.stored.Transpose(), a.right, a.left}, &result.U, &result.V
	if rows < columns {
		a, aT, long, short = aT, a, short, long
	}

	width, random := min(s.Rank+s.Spare, rows, columns), rand.New(rand.NewPCG(s.Seed, 0))
	image, next := mat.NewDense(max(rows, columns), width, nil), mat.NewDense(min(rows, columns), width, nil)
	next.Apply(func(_, _ int, _ float64) float64 { return random.NormFloat64() }, next)
	var basis mat.Dense
	var eigen mat.EigenSym
	var err error
	result.History, err = loop.Run(ctx, s.Plan, func(int) (float64, error) {
		basis.CloneFrom(next)
		orthonormalise(&basis)
		if err := errors.Join(a.times(ctx, &basis, image), aT.times(ctx, image, next)); err != nil {
			return 0, err
		}
		var projected mat.Dense
		projected.Mul(basis.T(), next)
		if !eigen.Factorize(mat.NewSymDense(width, projected.RawMatrix().Data), true) {
			return math.NaN(), nil
		}
		if total == 0 {
			return 1, nil
		}
		return floats.Sum(eigen.Values(nil)[width-s.Rank:]) / total, nil
	})
	if err != nil {
		return Result{}, err
	}

	// Rayleigh–Ritz: the small problem's eigenvectors turn the basis into singular vectors.
	values, toLong, toShort := eigen.Values(nil), mat.NewDense(width, s.Rank, nil), mat.NewDense(width, s.Rank, nil)
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	for l := range s.Rank {
		if e := width - 1 - l; values[e] > 1e-14*values[width-1] && total > 0 {
			root := math.Pow(values[e], 0.25)
			for k := range width {
				toLong.Set(k, l, vectors.At(k, e)/root)
				toShort.Set(k, l, vectors.At(k, e)*root)
			}
		}
	}
	*long, *short = new(mat.Dense), new(mat.Dense)
	(*long).Mul(image, toLong)
	(*short).Mul(&basis, toShort)
	return result, nil
}

// Project gives new rows their part of U.
func Project(ctx context.Context, t cells.Table, v *mat.Dense, mean []float64) (*mat.Dense, error) {
	_, rank := v.Dims()
	u := mat.NewDense(t.Values.Rows(), rank, nil)
	err := centre(t, mean).times(ctx, v, u)
	singular := make([]float64, rank)
	for l := range singular {
		singular[l] = max(mat.Dot(v.ColView(l), v.ColView(l)), math.SmallestNonzeroFloat64)
	}
	u.Apply(func(_, l int, x float64) float64 { return x / singular[l] }, u)
	return u, err
}

// centred is the matrix stored − left rightᵀ.
type centred struct {
	stored      sparse.Matrix[float64]
	left, right []float64
}

func centre(t cells.Table, mean []float64) centred {
	rows, columns := t.Dims()
	a := centred{t.Values, slices.Repeat([]float64{1}, rows), mean}
	if t.Missing.Len() > 0 {
		a.stored = cells.New(columns).Values
		for r := range rows {
			for _, c := range t.Missing.Columns(r) {
				a.stored.Col, a.stored.Val = append(a.stored.Col, c), append(a.stored.Val, mean[c])
			}
			a.stored.Append(t.Values.Row(r))
		}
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
	raw := b.RawMatrix()
	blocks := parallel.ByCost(len(a.left), 1<<13, func(r int) int { return 1 + a.stored.Count(r) })
	return parallel.Each(ctx, blocks, func(lo, hi int) {
		for r := lo; r < hi; r++ {
			sum := floats.ScaleTo(out.RawRowView(r), -a.left[r], shift)
			columns, values := a.stored.Row(r)
			for k, c := range columns {
				floats.AddScaled(sum, values[k], raw.Data[int(c)*raw.Stride:][:width])
			}
		}
	})
}

// orthonormalise replaces a tall matrix by the Q of its thin QR decomposition.
func orthonormalise(m *mat.Dense) {
	raw := m.RawMatrix()
	reflectors, work := make([]float64, raw.Cols), make([]float64, 64*raw.Cols)
	lapack64.Geqrf(raw, reflectors, work, len(work))
	lapack64.Orgqr(raw, reflectors, work, len(work))
}
