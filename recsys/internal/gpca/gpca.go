// Package gpca fits generalised PCA (Collins, Dasgupta & Schapire 2001): each cell of a table is drawn
// from an exponential family with natural parameter Θ = UV + Δ. Logistic PCA (Schein, Saul & Ungar
// 2003) is its Bernoulli case, and logit-normal factor analysis (Tipping 1999) adds a prior on U.
//
// All of them alternate between rows and columns, and give each a weighted least-squares problem.
// They differ in the weights. Equal rows are fitted once, as are equal columns, and Θ exists only a
// tile at a time.
package gpca

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/cells"
	"github.com/prefbook/prefbook/recsys/internal/factor"
	"github.com/prefbook/prefbook/recsys/internal/loop"
	"github.com/prefbook/prefbook/recsys/internal/pca"
	"github.com/prefbook/prefbook/recsys/internal/simd"
	"github.com/prefbook/prefbook/recsys/internal/sparse"
)

// Settings describe a fit.
type Settings struct {
	Family    Family
	Rank      int     // at most the table's shorter side
	Penalty   float64 // λ: the objective is −deviance/2 − λ/2·(|U|² + |V|²)
	Published bool    // take the plain steps of Schein et al., which suit Bernoulli without a penalty
	Seed      uint64
	Plan      loop.Plan
}

// Result is a fitted model. Θ is the dot product of a row's (u, 1) and a column's (v, Δ).
type Result struct {
	Rows, Columns          factor.Table
	Deviance, NullDeviance float64 // of the model, and of the biases alone
	History                loop.History
}

// Bytes estimates the memory that a fit needs beyond the table itself.
func Bytes(t cells.Table, rank int) float64 {
	rows, columns := t.Dims()
	perLine := 4*(simd.Pad(triangle(rank+1))+6*simd.Pad(rank+1)) + 64*(rank+4) // the second part is the start's
	return float64(rows+columns)*float64(perLine) + 80*float64(t.Values.Len()) + 20*float64(t.Missing.Len())
}

// Fit maximises the objective, which no iteration lowers. The axes end as balance leaves them.
func Fit(ctx context.Context, t cells.Table, s Settings) (Result, error) {
	f, err := start(ctx, t, s)
	if err != nil {
		return Result{}, err
	}
	iterate := f.accelerated
	if s.Published {
		iterate = f.published
	}
	history, err := loop.Run(ctx, s.Plan, func(i int) (float64, error) { return iterate(ctx, i) })
	if err != nil {
		return Result{}, err
	}
	f.balance()
	return f.result(history), nil
}

// fit is a model in the making.
type fit struct {
	Settings
	rows, columns           *side
	rowGroups, columnGroups cells.Groups
	nullLoss                float64

	objective             float64 // after the last iteration
	lastRows, lastColumns []float32
}

// newFit is the model without components: U and V are zero, and the biases at their best.
func newFit(ctx context.Context, t cells.Table, s Settings) (*fit, error) {
	f, moments := &fit{Settings: s, objective: math.Inf(-1)}, t.ColumnMoments()
	var distinct cells.Table
	distinct, f.rowGroups = t.Distinct()
	distinct, f.columnGroups = distinct.Transpose().Distinct()
	f.rows, f.columns = newSide(distinct.Transpose(), f.rowGroups.Size, s.Rank), newSide(distinct, f.columnGroups.Size, s.Rank)
	for c, first := range f.columnGroups.First {
		f.columns.vector(c)[s.Rank] = float32(s.Family.bias(moments[first]))
	}
	// A column of one value says nothing about the rows, and its bias would grow for ever.
	f.columns.moving = slices.DeleteFunc(f.columns.moving, func(c int) bool { return moments[f.columnGroups.First[c]].Constant })
	err := f.columns.measure(ctx, f.rows, s.Family)
	f.nullLoss = f.columns.totalLoss()
	return f, err
}

// start sets U and V from linear PCA. From random values, sparse tables often end in a poor local maximum.
func start(ctx context.Context, t cells.Table, s Settings) (*fit, error) {
	f, err := newFit(ctx, t, s)
	if err != nil {
		return nil, err
	}
	opening, scale := pca.Exact(s.Rank, s.Plan.Task), 1.0
	if s.Family != Gaussian { // close enough for the seed hardly to matter
		opening.Seed, opening.Plan.Steps, opening.Plan.Tolerance = s.Seed, 20, 1e-4
	}
	switch s.Family {
	case Bernoulli:
		scale = 2 // for each of U and V: σ has a slope of ¼
	case Poisson:
		t.Values = sparse.Map(t.Values, math.Log1p)
	}
	linear, err := pca.Fit(loop.WithListener(ctx, nil), t, opening)
	if err != nil {
		return nil, err
	}
	for l := range s.Rank {
		for r, first := range f.rowGroups.First {
			f.rows.vector(r)[l] = float32(scale * linear.U.At(int(first), l))
		}
		for _, c := range f.columns.moving {
			f.columns.vector(c)[l] = float32(scale * linear.V.At(int(f.columnGroups.First[c]), l))
		}
	}
	return f, nil
}

// published is one iteration of Schein et al.: U, then V, then Δ, each on a fresh bound.
func (f *fit) published(ctx context.Context, _ int) (float64, error) {
	factors, biases := step{link: bound, to: f.Rank}, step{link: bound, from: f.Rank, to: f.Rank + 1}
	err := cmp.Or(
		factors.take(ctx, f.rows, f.columns),
		factors.take(ctx, f.columns, f.rows),
		biases.take(ctx, f.columns, f.rows),
		f.columns.measure(ctx, f.rows, Bernoulli))
	return -f.columns.totalLoss(), err
}

// overshoot is how far past its own optimum each line tries to go, since the other side will follow it.
const overshoot = 1.6

// accelerated is one iteration of the default method. The bound's curvature is far too large where
// |Θ| is, so it uses the likelihood's own, and checks each line's step instead. Δ moves with V.
func (f *fit) accelerated(ctx context.Context, iteration int) (float64, error) {
	f.lastRows, f.lastColumns = append(f.lastRows[:0], f.rows.vectors.Data...), append(f.lastColumns[:0], f.columns.vectors.Data...)
	rows := step{link: f.Family.newton(), to: f.Rank, penalty: f.Penalty, stretch: overshoot, checked: true}
	if iteration == 0 {
		rows.stretch = 1
	}
	columns := rows
	columns.to++
	if err := cmp.Or(rows.take(ctx, f.rows, f.columns), columns.take(ctx, f.columns, f.rows)); err != nil {
		return 0, err
	}
	f.balance()
	objective := -f.columns.totalLoss() - f.Penalty/2*(f.rows.totalSquares()+f.columns.totalSquares())
	if objective < f.objective { // only by rounding, at the very top
		copy(f.rows.vectors.Data, f.lastRows)
		copy(f.columns.vectors.Data, f.lastColumns)
		return f.objective, nil
	}
	f.objective = objective
	return objective, nil
}

func (f *fit) result(history loop.History) Result {
	return Result{expand(f.rows.vectors, f.rowGroups), expand(f.columns.vectors, f.columnGroups), 2 * f.columns.totalLoss(), 2 * f.nullLoss, history}
}
