package normalfa

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/prefbook/prefbook/recsys/internal/data/cells"
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/numerics/dense"
	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

var errSingular = errors.New("the factors are not independent: use a lower rank")

// em is a fit of a standardised table. Complete rows share one covariance and complete columns one
// regression, so they take a few matrix products. A line with missing cells is then solved on its own:
// its sums are those over all cells, less the missing ones.
type em struct {
	rank                     int
	byRow, byColumn          sparse.Matrix[float32]
	missing, missingByColumn sparse.Pattern
	moments                  []cells.Moments
	floors                   []float32

	columns factor.Table // (v, μ)
	noise   []float32    // ψ

	means, deviations factor.Table // (E[z], 1), and the standard deviations of z
	covariances       []float64    // Σ C over the rows, as a lower triangle

	weighted, natural factor.Table // v/ψ for each column, and Vᵀ Ψ⁻¹ (x − μ) for each row
	cross             factor.Table // Σ x E[(z, 1)] for each column

	// With missing cells, the lower triangles of each column's (v, μ)(v, μ)ᵀ/ψ and each row's E[(z, 1)(z, 1)ᵀ].
	columnOuter, rowOuter factor.Table
	minusOnes             []float32
}

func newEM(t cells.Table, rank int) *em {
	rows, columns := t.Dims()
	e := &em{
		rank:       rank,
		byRow:      sparse.Map(t.Values, func(x float64) float32 { return float32(x) }),
		missing:    t.Missing,
		columns:    factor.NewTable(columns, rank+1),
		noise:      make([]float32, columns),
		means:      factor.NewTable(rows, rank+1),
		deviations: factor.NewTable(rows, rank),
		weighted:   factor.NewTable(columns, rank),
		natural:    factor.NewTable(rows, rank),
		cross:      factor.NewTable(columns, rank+1),
	}
	for n := range rows {
		e.means.Row(n)[rank] = 1
	}
	if t.Missing.Len() > 0 {
		e.columnOuter = factor.NewTable(columns, dense.Triangle(rank+1))
		e.rowOuter = factor.NewTable(rows, dense.Triangle(rank+1))
		e.minusOnes = slices.Repeat([]float32{-1}, max(rows, columns))
	}
	return e
}

// iterate returns how far the log-likelihood was above null before the iteration.
func (e *em) iterate(ctx context.Context, null float64) (float64, error) {
	for d, floor := range e.floors {
		e.noise[d] = max(e.noise[d], floor) // momentum may have passed it
	}
	evidence, err := e.expect(ctx)
	if err != nil {
		return 0, err
	}
	gain := evidence + e.noiseLogLikelihood() - null
	return gain, e.maximise(ctx)
}

// noiseLogLikelihood is the log-likelihood if V were zero.
func (e *em) noiseLogLikelihood() (sum float64) {
	for d, m := range e.moments {
		noise := float64(e.noise[d])
		sum -= (m.Known*math.Log(2*math.Pi*noise) + m.SquaredError(float64(e.columns.Row(d)[e.rank]))/noise) / 2
	}
	return sum
}

// expect is the E-step. It returns what the factors add to noiseLogLikelihood.
func (e *em) expect(ctx context.Context) (evidence float64, err error) {
	rank := e.rank
	for d, noise := range e.noise {
		simd.Axpby(1/noise, e.columns.Row(d)[:rank], 0, e.weighted.Row(d))
		if e.missing.Len() > 0 {
			dense.SetOuter(e.columnOuter.Row(d), e.columns.Row(d)[:rank+1], 1/noise)
		}
	}
	sums := dense.New(rank+1, rank) // (V, μ)ᵀ Ψ⁻¹ V
	err = cmp.Or(
		dense.Mul(ctx, sums, matrix(e.columns, rank+1).T(), matrix(e.weighted, rank)),
		dense.MulSparse(ctx, e.natural.Matrix(), e.byRow, e.weighted.Matrix()))
	if err != nil {
		return 0, err
	}
	for n := range e.natural.Rows() {
		simd.Axpy(-1, sums.Row(rank), e.natural.Row(n))
	}
	precision := symmetric(sums, rank)
	for l := range rank {
		precision.SetSym(l, l, precision.At(l, l)+1)
	}
	covariance, logDet, err := invert(precision)
	if err != nil {
		return 0, err
	}
	if err := dense.Mul(ctx, matrix(e.means, rank), matrix(e.natural, rank), narrow(covariance)); err != nil {
		return 0, err
	}
	return e.finishRows(ctx, dense.Lower(precision, 1), dense.Lower(covariance, 1), logDet)
}

// finishRows solves the rows that have missing cells, and adds up the covariances and the evidence.
// Its arguments are those of a complete row.
func (e *em) finishRows(ctx context.Context, precision, covariance []float32, logDet float64) (evidence float64, err error) {
	type scratch struct {
		system                *dense.Ridge
		sums, own             []float32
		covariances           []float64
		evidence, sharedCount float64
	}
	rank := e.rank
	newScratch := func() *scratch {
		return &scratch{system: dense.NewRidge(rank), sums: simd.Make(simd.Pad(dense.Triangle(rank + 1))), own: simd.Make(dense.Triangle(rank)), covariances: make([]float64, dense.Triangle(rank))}
	}
	work := func(s *scratch, lo, hi int) {
		for n := lo; n < hi; n++ {
			own, ownLogDet := covariance, logDet
			if e.missing.Count(n) == 0 {
				s.sharedCount++
			} else {
				clear(s.sums)
				copy(s.sums, precision)
				own, ownLogDet = s.own, e.solveRow(n, s.system, s.sums, s.own)
				for k, x := range own {
					s.covariances[k] += float64(x)
				}
			}
			for l := range rank {
				e.deviations.Row(n)[l] = float32(math.Sqrt(float64(own[dense.Triangle(l)+l])))
			}
			if e.missing.Len() > 0 {
				dense.SetOuter(e.rowOuter.Row(n), e.means.Row(n)[:rank+1], 1)
				simd.Axpy(1, own, e.rowOuter.Row(n))
			}
			s.evidence += (float64(simd.Dot(e.natural.Row(n)[:rank], e.means.Row(n))) - ownLogDet) / 2
		}
	}
	e.covariances = make([]float64, dense.Triangle(rank))
	merge := func(s *scratch) {
		for k, shared := range covariance {
			e.covariances[k] += s.covariances[k] + s.sharedCount*float64(shared)
		}
		evidence += s.evidence
		clear(s.covariances)
		s.evidence, s.sharedCount = 0, 0
	}
	err = parallel.Reduce(ctx, parallel.Even(e.means.Rows(), linesPerBlock), newScratch, work, merge)
	return evidence, err
}

const linesPerBlock = 512

// solveRow takes row n's missing cells out of sums, which holds a complete row's precision. It writes
// the row's mean and covariance, and returns the log-determinant of its precision.
func (e *em) solveRow(n int, system *dense.Ridge, sums, covariance []float32) float64 {
	rank := e.rank
	simd.AddRows(sums, e.columnOuter.Data, e.columnOuter.Width, e.missing.Columns(n), e.minusOnes)
	simd.Axpy(-1, sums[dense.Triangle(rank):][:rank], e.natural.Row(n)) // the missing cells have no −μ
	system.Load(sums, e.natural.Row(n))
	system.Solve(e.means.Row(n)[:rank])
	clear(covariance)
	system.AddInverse(covariance, sums)
	return system.LogDet()
}

// maximise is the M-step: each column is regressed on (z, 1), over the rows in which it is known.
func (e *em) maximise(ctx context.Context) error {
	size := e.rank + 1
	gram, err := dense.Gram(ctx, matrix(e.means, size))
	if err != nil {
		return err
	}
	second := symmetric(gram, size) // Σ E[(z, 1)(z, 1)ᵀ]
	for i := range e.rank {
		for j, x := range e.covariances[dense.Triangle(i):][:i+1] {
			second.SetSym(j, i, second.At(j, i)+x)
		}
	}
	inverse, _, err := invert(second)
	if err != nil {
		return err
	}
	err = cmp.Or(
		dense.MulSparse(ctx, e.cross.Matrix(), e.byColumn, e.means.Matrix()),
		dense.Mul(ctx, matrix(e.columns, size), matrix(e.cross, size), narrow(inverse)),
		e.finishColumns(ctx, dense.Lower(second, 1)))
	if err != nil {
		return err
	}
	return e.whiten(ctx, second)
}

// finishColumns solves the columns that have missing cells, and finds every column's noise.
func (e *em) finishColumns(ctx context.Context, second []float32) error {
	type scratch struct {
		system *dense.Ridge
		sums   []float32
	}
	size := e.rank + 1
	newScratch := func() scratch { return scratch{dense.NewRidge(size), simd.Make(simd.Pad(dense.Triangle(size)))} }
	return parallel.For(ctx, parallel.Even(len(e.noise), linesPerBlock), newScratch, func(s scratch, lo, hi int) {
		for d := lo; d < hi; d++ {
			m := e.moments[d]
			if m.Constant {
				clear(e.columns.Row(d))
				e.columns.Row(d)[e.rank] = float32(m.Mean)
				continue
			}
			if missing := e.missingByColumn.Columns(d); len(missing) > 0 {
				copy(s.sums, second)
				simd.AddRows(s.sums, e.rowOuter.Data, e.rowOuter.Width, missing, e.minusOnes)
				s.system.Load(s.sums, e.cross.Row(d))
				s.system.Solve(e.columns.Row(d)[:size])
			}
			residual := m.SquaredError(0) - float64(simd.Dot(e.columns.Row(d), e.cross.Row(d)))
			e.noise[d] = max(float32(residual/m.Known), e.floors[d])
		}
	})
}

// whiten moves the mean and the covariance of the rows' z into μ and V, so that they match the prior.
// Plain EM would take hundreds of steps to get there.
func (e *em) whiten(ctx context.Context, second *mat.SymDense) error {
	rank := e.rank
	count := second.At(rank, rank)
	mean := mat.NewVecDense(rank, mat.Col(nil, rank, second)[:rank])
	mean.ScaleVec(1/count, mean)
	var covariance mat.SymDense
	covariance.ScaleSym(1/count, second.SliceSym(0, rank))
	covariance.SymRankOne(&covariance, -1, mean)
	var cholesky mat.Cholesky
	if !cholesky.Factorize(&covariance) {
		return errSingular
	}
	var root mat.TriDense
	cholesky.LTo(&root)

	// z = mean + root·z′, so (v, μ) becomes (rootᵀ v, μ + v·mean).
	change := dense.New(rank+1, rank+1)
	for i := range rank {
		for j := range i + 1 {
			change.Row(i)[j] = float32(root.At(i, j))
		}
		change.Row(i)[rank] = float32(mean.AtVec(i))
	}
	change.Row(rank)[rank] = 1
	copy(e.cross.Data, e.columns.Data)
	return dense.Mul(ctx, matrix(e.columns, rank+1), matrix(e.cross, rank+1), change)
}

// matrix shares a table's first columns.
func matrix(t factor.Table, columns int) dense.Matrix { return t.Matrix().Columns(0, columns) }

// symmetric widens the upper triangle of a matrix's first n rows and columns.
func symmetric(m dense.Matrix, n int) *mat.SymDense {
	return mat.NewSymDense(n, m.Slice(0, n, 0, n).Wide().RawMatrix().Data)
}

func narrow(s *mat.SymDense) dense.Matrix {
	m := dense.New(s.Dims())
	for i := range m.Rows {
		for j := range m.Cols {
			m.Row(i)[j] = float32(s.At(i, j))
		}
	}
	return m
}

func invert(s *mat.SymDense) (inverse *mat.SymDense, logDet float64, err error) {
	var c mat.Cholesky
	inverse = mat.NewSymDense(s.SymmetricDim(), nil)
	if !c.Factorize(s) || c.InverseTo(inverse) != nil {
		return nil, 0, errSingular
	}
	return inverse, c.LogDet(), nil
}
