package gpca

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/prefbook/prefbook/recsys/internal/data/cells"
	"github.com/prefbook/prefbook/recsys/internal/models/axes"
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/numerics/dense"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
)

// Logit-normal factor analysis has u ~ N(0, I), and approximates each row's posterior by a normal
// (Tipping 1999). The Jaakkola–Jordan bound is tightest at ξ² = E[θ²], which is the dot product of the
// row's second moments with the column's. So the usual sweep serves, with those in place of the vectors.

// LogitNormalBytes is Bytes for FitLogitNormal, which also keeps the second moments.
func LogitNormalBytes(t cells.Table, rank int) float64 {
	const copies = 2 // their transpose, and momentum's
	rows, columns := t.Dims()
	return Bytes(t, rank) + copies*float32Bytes*float64((rows+columns)*simd.Pad(dense.Triangle(rank+1)))
}

// FitLogitNormal maximises a lower bound on the marginal log-likelihood, less penalty/2·|V|², by
// variational EM. The result's rows are the posterior means of the last E-step, and it has no deviance.
func (s *Solver) FitLogitNormal(ctx context.Context, penalty float64, plan loop.Plan) (Result, error) {
	if !s.resumes(penalty) {
		if err := s.startLogitNormal(ctx, penalty); err != nil {
			return Result{}, err
		}
	}
	s.lastPenalty = penalty
	rows := s.rowPosterior
	columns := pointMasses(s.columns)

	// Any ξ gives a valid bound, so the rows' moments may be extrapolated along with the columns.
	accelerator := loop.NewAccelerator(rows.second.Data, columns.vectors.Data)
	accelerator.Tolerance = plan.Tolerance
	iterate := func() (float64, error) {
		columns.refreshMoments()
		prior := bestExpansion(rows, s.columns, penalty)
		if err := rows.expect(ctx, columns, prior); err != nil {
			return 0, err
		}
		cost := prior.rowCost(rows) + prior.columnCost(s.columns, penalty)
		err := columns.maximise(ctx, rows, dense.Lower(prior.inverse, penalty))
		return -columns.totalLoss() - rows.totalLoss() - cost, err
	}
	history, err := loop.Run(ctx, plan, func(int) (float64, error) { return accelerator.Step(iterate) })
	if err != nil {
		return Result{}, err
	}
	return Result{Model: bestExpansion(rows, s.columns, penalty).standardise(s.model()), History: history}, nil
}

// startLogitNormal takes some steps of logistic PCA. The bound's curvature is far too large where ones
// are rare, so EM would need many times as many to get as far.
func (s *Solver) startLogitNormal(ctx context.Context, penalty float64) error {
	s.lastPenalty = 0
	plan := loop.Plan{Task: "Logistic PCA, for a start", Steps: 20, Tolerance: 1e-3}
	// The geometric mean of the rows' prior and the columns' penalty, which the rows' uncertainty adds to.
	if _, err := s.Fit(ctx, math.Sqrt(penalty+1), plan); err != nil {
		return err
	}
	const variance = 0.01 // an axis that is switched off still needs some
	s.rowPosterior = withVariance(s.rows, variance)
	return nil
}

// Inference takes a fixed number of E-steps, so that a row's posterior does not depend on the rows
// that come with it.
const (
	inferenceSteps    = 16
	inferenceMomentum = 0.4
)

// InferLogitNormal finds rows' posteriors.
func InferLogitNormal(ctx context.Context, t cells.Table, columns factor.Table, rank int) (axes.Placement, error) {
	own, other, groups := newRows(t, columns, rank)
	rows := withVariance(own, 1)
	prior := standardPrior(rank)
	fixed := pointMasses(other)
	previous := slices.Clone(rows.second.Data)
	progress := loop.Progress{Task: "Placing the rows", Total: inferenceSteps}
	defer progress.Finish(ctx)
	for i := range inferenceSteps {
		progress.Reach(ctx, i)
		for k, x := range rows.second.Data {
			if i > 1 {
				rows.second.Data[k] += inferenceMomentum * (x - previous[k])
			}
			previous[k] = x
		}
		if err := rows.expect(ctx, fixed, prior); err != nil {
			return axes.Placement{}, err
		}
	}
	progress.Done = inferenceSteps
	deviations := factor.NewTable(len(own.weight), rank)
	for r := range own.weight {
		for l, mean := range own.vector(r)[:rank] {
			variance := rows.second.Row(r)[dense.Triangle(l)+l] - mean*mean
			deviations.Row(r)[l] = float32(math.Sqrt(float64(max(variance, 0))))
		}
	}
	return axes.Placement{Means: axes.Pick(own.vectors, groups.Of), Deviations: axes.Pick(deviations, groups.Of)}, nil
}

// posterior is a side whose vectors are the means of distributions.
type posterior struct {
	*side
	moments basis        // for the other side's sweep
	second  factor.Table // the lower triangle of each E[v vᵀ]; it is moments.outer
}

// pointMasses gives each line no variance.
func pointMasses(s *side) posterior {
	moments := newBasis(s.weight, s.rank+1, dense.Triangle(s.rank+1))
	p := posterior{s, moments, moments.outer}
	p.refreshMoments()
	return p
}

// refreshMoments makes the second moments those of point masses.
func (p posterior) refreshMoments() {
	for r := range p.weight {
		dense.SetOuter(p.second.Row(r), p.vector(r), 1)
	}
}

// withVariance gives each line independent coordinates about its vector.
func withVariance(s *side, variance float32) posterior {
	p := pointMasses(s)
	for r := range s.weight {
		for l := range s.rank {
			p.second.Row(r)[dense.Triangle(l)+l] += variance
		}
	}
	return p
}

// lineSums are one line's sums over the other side's v.
type lineSums struct {
	precision []float32 // Σ T/2·E[v vᵀ], a lower triangle
	linear    []float32 // Σ (x − ½)·E[v]
	partition float64   // Σ log 2cosh(ξ/2)
}

// expect is the E-step: C = (B + Σ T/2·v vᵀ)⁻¹ and μ = C·(B m + Σ (x − ½ − T/2·Δ) v). A row's loss
// becomes its posterior's negative entropy, but for constants that cancel those of the prior.
func (p posterior) expect(ctx context.Context, columns posterior, prior expansion) error {
	rank := p.rank
	precision := dense.Lower(prior.precision, 1)
	linear := make([]float32, rank)
	for l := range linear {
		linear[l] = float32(floats.Dot(mat.Row(nil, l, prior.precision), prior.mean.RawVector().Data))
	}
	return p.visit(ctx, columns, expectedBoundWithoutLoss, rank, func(r int, system *dense.Ridge, sums lineSums) {
		simd.Axpy(-1, sums.precision[dense.Triangle(rank):][:rank], sums.linear)
		simd.Axpy(1, linear, sums.linear)
		simd.Axpy(1, precision, sums.precision)
		system.Load(sums.precision, sums.linear)
		system.Solve(p.vector(r)[:rank])
		second := p.second.Row(r)
		dense.SetOuter(second, p.vector(r), 1)
		p.loss[r] = (system.LogDet() - float64(rank)) / 2
		system.AddInverse(second, sums.linear)
	})
}

// maximise is the M-step: (v, Δ) = (Σ T/2·E[u uᵀ] + λB⁻¹)⁻¹ Σ (x − ½)·E[u]. A column's loss becomes its
// part of the bound before the step, negated.
func (p posterior) maximise(ctx context.Context, rows posterior, penalty []float32) error {
	return p.visit(ctx, rows, expectedBound, p.rank+1, func(c int, system *dense.Ridge, sums lineSums) {
		p.loss[c] = sums.partition
		for l, v := range p.vector(c) {
			p.loss[c] -= float64(v) * float64(sums.linear[l])
		}
		simd.Axpy(1, penalty, sums.precision)
		system.Load(sums.precision, sums.linear)
		system.Solve(p.vector(c))
	})
}

// visit hands update each line's sums, and a system of so many unknowns.
func (p posterior) visit(ctx context.Context, other posterior, f link, unknowns int, update func(r int, system *dense.Ridge, sums lineSums)) error {
	size := p.rank + 1
	for c := range other.weight {
		copy(other.moments.vectors.Row(c), other.vector(c))
		other.moments.setTransposed(c, other.second.Row(c)[:dense.Triangle(size)])
	}
	type scratch struct {
		*sweeper
		system *dense.Ridge
	}
	newScratch := func() scratch { return scratch{newSweeper(other.moments), dense.NewRidge(unknowns)} }
	return parallel.For(ctx, batches(len(p.moving)), newScratch, func(s scratch, lo, hi int) {
		for k, r := range p.moving[lo:hi] {
			at := s.at.Row(k) // a triangle stands for both halves of its matrix
			clear(at)
			simd.Axpy(2, p.second.Row(r), at)
			for l := range size {
				at[dense.Triangle(l)+l] /= 2
			}
		}
		s.sweep(p.cells, p.moving[lo:hi], other.moments, f, size)
		for k, r := range p.moving[lo:hi] {
			update(r, s.system, lineSums{s.hessian.Row(k), s.gradient.Row(k), s.loss[k]})
		}
	})
}

var halves = slices.Repeat([]float32{0.5}, span)

// expectedBound is the link for which theta holds ξ².
func expectedBound(theta, curvature, x, w []float32) float64 {
	setBoundCurvature(theta, curvature, w)
	loss := simd.LogisticLoss(theta, halves, w)
	setSlope(theta, x, w)
	return float64(loss)
}

// expectedBoundWithoutLoss is for the E-step, which has no use for it.
func expectedBoundWithoutLoss(theta, curvature, x, w []float32) float64 {
	setBoundCurvature(theta, curvature, w)
	setSlope(theta, x, w)
	return 0
}

// setBoundCurvature also turns ξ² into ξ.
func setBoundCurvature(theta, curvature, w []float32) {
	simd.Root(theta) // ξ² may be just below zero, by rounding or by momentum
	simd.BoundCurvature(curvature, theta, w)
}

// setSlope writes w·(x − ½) over theta: a Gaussian cell's slope at ½.
func setSlope(theta, x, w []float32) {
	copy(theta, halves)
	simd.GaussianSweep(theta, x, w)
}
