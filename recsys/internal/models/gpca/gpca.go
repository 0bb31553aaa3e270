// Package gpca fits generalised PCA (Collins, Dasgupta & Schapire 2001): each cell of a table is drawn
// from an exponential family with natural parameter Θ = UV + Δ. Logistic PCA (Schein, Saul & Ungar
// 2003) is its Bernoulli case, and logit-normal factor analysis (Tipping 1999) adds a prior on U.
//
// Start with [PaperALS], which is Schein et al.'s method as they give it. The rest computes the same
// sums quickly: equal rows are fitted once, as are equal columns, and Θ exists only a tile at a time.
//
//	Θ = UV + Δ, and the log-likelihood    sweeper.sweep, with a family's link
//	T = tanh(Θ/2)/Θ, the bound's weights  bound
//	A = Σ T v vᵀ and b = Σ (S − TΔ) v     sweeper.sweep: its hessian and gradient
//	the U-update and V-update, A u = b    step.solve
//	the Δ-update                          step.solve, for the last parameter alone
//	one iteration                         Solver.paperIteration
//	the default: Newton's curvature for T Solver.newtonIteration
//	the same, on a large sparse table     step.takeSketched
//	Tipping's E-step and M-step           posterior.expect and posterior.maximise
package gpca

import (
	"cmp"
	"context"
	"math"
	"runtime"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/cells"
	"github.com/prefbook/prefbook/recsys/internal/models/axes"
	"github.com/prefbook/prefbook/recsys/internal/models/pca"
	"github.com/prefbook/prefbook/recsys/internal/numerics/dense"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// Result is a fitted model.
type Result struct {
	axes.Model
	Deviance float64
	History  loop.History
}

// Solver fits one table, any number of times.
type Solver struct {
	// WarmStart lets a fit go on from the last one, which used the same method. Otherwise all have one start.
	WarmStart   bool
	lastPenalty float64

	family                  Family
	rank                    int
	rows, columns           *side
	rowGroups, columnGroups cells.Groups
	startRows, startColumns []float32
	rowPosterior            posterior // of FitLogitNormal
}

// Bytes is the memory that a Solver needs beyond the table itself.
func Bytes(t cells.Table, rank int) float64 {
	const (
		tableCopies  = 2 // by distinct rows and by distinct columns
		vectorCopies = 7 // the vectors, the start, the result's, and two layouts each for the basis and a sketch
	)
	rows, columns := t.Dims()
	outer := simd.Pad(dense.Triangle(rank + 1))
	floats := (rows+columns)*(outer+vectorCopies*simd.Pad(rank+1)) + runtime.GOMAXPROCS(0)*batch*outer
	return tableCopies*t.Bytes() + max(float32Bytes*float64(floats), pca.Exact(rank).Bytes(t))
}

const float32Bytes = 4

// NewSolver starts from linear PCA. From random values, sparse tables often end in a poor local maximum.
// The rank is at most the table's shorter side.
func NewSolver(ctx context.Context, t cells.Table, family Family, rank int, seed uint64) (*Solver, error) {
	s := withoutAxes(t, family, rank)
	opening := pca.Rough(rank, seed)
	scale := 1.0
	switch family {
	case Gaussian:
		opening = pca.Exact(rank)
	case Bernoulli:
		scale = 2 // for each of U and V: σ has a slope of ¼
	case Poisson:
		t.Values = sparse.Map(t.Values, math.Log1p)
	}
	linear, err := pca.Fit(ctx, t, opening)
	if err != nil {
		return nil, err
	}
	for r, first := range s.rowGroups.First {
		simd.Axpy(float32(scale), linear.Rows.Row(int(first))[:rank], s.rows.vector(r))
	}
	for _, c := range s.columns.moving {
		simd.Axpy(float32(scale), linear.Columns.Row(int(s.columnGroups.First[c]))[:rank], s.columns.vector(c))
	}
	s.startRows = slices.Clone(s.rows.vectors.Data)
	s.startColumns = slices.Clone(s.columns.vectors.Data)
	return s, nil
}

// withoutAxes has U and V at zero, and the biases at their best.
func withoutAxes(t cells.Table, family Family, rank int) *Solver {
	s := &Solver{family: family, rank: rank}
	var byRow, byColumn cells.Table
	byRow, s.rowGroups = t.Distinct()
	byColumn, s.columnGroups = byRow.Transpose().Distinct()
	if len(s.columnGroups.First) < len(s.columnGroups.Of) {
		byRow = byColumn.Transpose()
	}
	s.rows = newSide(byRow, s.rowGroups.Size, rank)
	s.columns = newSide(byColumn, s.columnGroups.Size, rank)
	moments := t.ColumnMoments()
	for c, first := range s.columnGroups.First {
		s.columns.vector(c)[rank] = float32(family.Bias(moments[first]))
	}
	// A column of one value says nothing about the rows, and its bias would grow for ever.
	s.columns.moving = slices.DeleteFunc(s.columns.moving, func(c int) bool { return moments[s.columnGroups.First[c]].Constant })
	return s
}

// restart goes back to the start.
func (s *Solver) restart(ctx context.Context) error {
	copy(s.rows.vectors.Data, s.startRows)
	copy(s.columns.vectors.Data, s.startColumns)
	return s.columns.measureFixed(ctx, s.rows, s.family)
}

// FitPublished maximises the Bernoulli likelihood as [PaperALS] does.
func (s *Solver) FitPublished(ctx context.Context, plan loop.Plan) (Result, error) {
	if err := s.restart(ctx); err != nil {
		return Result{}, err
	}
	return s.run(ctx, plan, func(int) (float64, error) { return s.paperIteration(ctx) })
}

// Fit maximises −deviance/2 − penalty/2·(|U|² + |V|²), which no exact iteration lowers. A large, sparse,
// binary table is sketched, and then the history is an estimate. The result's deviance is always exact.
func (s *Solver) Fit(ctx context.Context, penalty float64, plan loop.Plan) (Result, error) {
	if !s.resumes(penalty) {
		if err := s.restart(ctx); err != nil {
			return Result{}, err
		}
	}
	s.lastPenalty = penalty
	if s.family == Bernoulli {
		s.rows.sketch = newSketch(s.rows, s.columns)
		s.columns.sketch = newSketch(s.columns, s.rows)
	}
	last := math.Inf(-1)
	return s.run(ctx, plan, func(i int) (float64, error) {
		objective, err := s.trustedIteration(ctx, penalty, i, last)
		last = loop.IgnoreRounding(last, objective)
		return last, err
	})
}

// resumes reports whether a fit may go on from the last. A weaker penalty cannot: no step revives an
// axis that has been switched off.
func (s *Solver) resumes(penalty float64) bool {
	return s.WarmStart && 0 < s.lastPenalty && s.lastPenalty < penalty
}

func (s *Solver) run(ctx context.Context, plan loop.Plan, iterate func(i int) (float64, error)) (Result, error) {
	history, err := loop.Run(ctx, plan, iterate)
	if err != nil {
		return Result{}, err
	}
	if s.columns.sketch != nil {
		if err := s.columns.measure(ctx, s.rows, s.family); err != nil {
			return Result{}, err
		}
	}
	s.rows.sketch, s.columns.sketch = nil, nil
	s.balance()
	return Result{s.model(), 2 * s.columns.totalLoss(), history}, nil
}

func (s *Solver) model() axes.Model {
	return axes.Model{Rows: axes.Pick(s.rows.vectors, s.rowGroups.Of), Columns: axes.Pick(s.columns.vectors, s.columnGroups.Of)}
}

// paperIteration is one iteration of Schein et al.: U, then V, then Δ, each on a fresh bound.
func (s *Solver) paperIteration(ctx context.Context) (float64, error) {
	factors := step{link: bound, to: s.rank}
	biases := step{link: bound, from: s.rank, to: s.rank + 1}
	err := cmp.Or(
		factors.take(ctx, s.rows, s.columns),
		factors.take(ctx, s.columns, s.rows),
		biases.take(ctx, s.columns, s.rows),
		s.columns.measure(ctx, s.rows, Bernoulli))
	return -s.columns.totalLoss(), err
}

// overRelaxation is the multiple of its own best step that each line tries, since the other side will follow it.
const overRelaxation = 1.6

// newtonIteration is one iteration of the default method. The bound's curvature is far too large where
// |Θ| is, so it uses the likelihood's own, and checks each line's step instead. Δ moves with V.
func (s *Solver) newtonIteration(ctx context.Context, penalty float64, iteration int) (float64, error) {
	rows := step{link: s.family.newton(), to: s.rank, penalty: penalty, stretch: overRelaxation, checked: true}
	if iteration == 0 {
		rows.stretch = 1
	}
	columns := rows
	columns.to = s.rank + 1
	err := cmp.Or(
		rows.take(ctx, s.rows, s.columns),
		columns.take(ctx, s.columns, s.rows))
	if err != nil {
		return 0, err
	}
	s.balance()
	return -s.columns.totalLoss() - penalty/2*(s.rows.totalSquares()+s.columns.totalSquares()), nil
}

// trustedIteration is newtonIteration, given the objective so far. Sketched steps that gain under half of what they
// promised are followed by finer ones, so that their noise neither holds a fit back nor passes for convergence.
func (s *Solver) trustedIteration(ctx context.Context, penalty float64, iteration int, before float64) (float64, error) {
	const unsettled = 2 // the first steps are long, and the first draws are guesses
	for {
		objective, err := s.newtonIteration(ctx, penalty, iteration)
		promised := s.rows.promised() + s.columns.promised()
		if err != nil || promised == 0 || iteration < unsettled || objective-before > promised/2 {
			return objective, err
		}
		s.rows.refine()
		s.columns.refine()
		before = objective
	}
}
