package gpca

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/cells"
	"github.com/prefbook/prefbook/recsys/internal/factor"
	"github.com/prefbook/prefbook/recsys/internal/loop"
	"github.com/prefbook/prefbook/recsys/internal/parallel"
	"github.com/prefbook/prefbook/recsys/internal/ridge"
	"github.com/prefbook/prefbook/recsys/internal/simd"
)

// Logit-normal factor analysis has u ~ N(0, I), and approximates each row's posterior by a normal
// (Tipping 1999). The Jaakkola–Jordan bound is tightest at ξ² = E[θ²], which is the dot product of the
// row's second moments with the column's. So the usual sweep serves, with those in place of the vectors.

// FitLogitNormal maximises a lower bound on the marginal log-likelihood, less the penalty on V, by
// variational EM. It returns the columns' (v, Δ).
func FitLogitNormal(ctx context.Context, t cells.Table, s Settings) (factor.Table, loop.History, error) {
	s.Family = Bernoulli
	f, err := start(ctx, t, s)
	if err != nil {
		return factor.Table{}, loop.History{}, err
	}
	count := float64(len(f.rowGroups.Of))
	for l := range s.Rank { // U is to have unit variance, so V takes over its scale
		variance := f.rows.total(func(r int) float64 { return squares(f.rows.vector(r)[l : l+1]) }) / count
		for c := range f.columns.weight {
			f.columns.vector(c)[l] *= float32(math.Sqrt(variance))
		}
	}
	rows, columns := atPrior(f.rows), certain(f.columns)
	history, err := loop.Run(ctx, s.Plan, func(int) (float64, error) {
		penalty := s.Penalty / 2 * columns.totalSquares()
		err := cmp.Or(rows.expect(ctx, columns), columns.maximise(ctx, rows, s.Penalty))
		return -columns.totalLoss() - rows.totalLoss() - penalty, err
	})
	return expand(columns.vectors, f.columnGroups), history, err
}

// inferenceSteps is fixed, so that a row's posterior does not depend on the rows that come with it.
const inferenceSteps = 40

// InferLogitNormal finds rows' posteriors: their means as (u, 1), and the standard deviations.
func InferLogitNormal(ctx context.Context, t cells.Table, columns factor.Table, rank int) (means, deviations factor.Table, err error) {
	own, other, groups := newRows(t, columns, rank)
	rows, fixed := atPrior(own), certain(other)
	for range inferenceSteps {
		if err := rows.expect(ctx, fixed); err != nil {
			return means, deviations, err
		}
	}
	deviations = factor.NewTable(len(own.weight), rank)
	for r := range own.weight {
		for l, mean := range own.vector(r)[:rank] {
			deviations.Row(r)[l] = float32(math.Sqrt(float64(max(rows.second.Row(r)[triangle(l)+l]-mean*mean, 0))))
		}
	}
	return expand(own.vectors, groups), expand(deviations, groups), nil
}

// uncertain is a side whose vectors are the means of distributions.
type uncertain struct {
	*side
	moments basis        // for the other side's sweep
	second  factor.Table // the lower triangle of each E[v vᵀ]; it is moments.outer
}

// certain gives each line no variance.
func certain(s *side) uncertain {
	moments := newBasis(s.weight, s.rank+1, triangle(s.rank+1))
	for r := range s.weight {
		setOuter(moments.outer.Row(r), s.vector(r))
	}
	return uncertain{s, moments, moments.outer}
}

// atPrior makes each line N(0, I).
func atPrior(s *side) uncertain {
	for r := range s.weight {
		clear(s.vector(r)[:s.rank])
	}
	u := certain(s)
	for r := range s.weight {
		for l := range s.rank {
			u.second.Row(r)[triangle(l)+l] = 1
		}
	}
	return u
}

// expect is the E-step. A row's loss becomes its posterior's divergence from the prior.
func (u uncertain) expect(ctx context.Context, columns uncertain) error {
	rank := u.rank
	return u.visit(ctx, columns, rank, func(r int, system *ridge.System, gram, pull []float32, _ float64) {
		simd.Axpy(-1, gram[triangle(rank):][:rank], pull) // the biases' part
		system.Load(gram, pull)
		for l := range rank {
			system.Penalise(l, 1, 0)
		}
		system.Solve(u.vector(r)[:rank])
		second, covariance := u.second.Row(r), pull[:rank]
		setOuter(second, u.vector(r))
		u.loss[r] = (system.LogDet() - float64(rank)) / 2
		for l := range rank {
			clear(covariance)
			covariance[l] = 1
			system.Influence(covariance)
			simd.Axpy(1, covariance[:l+1], second[triangle(l):])
			u.loss[r] += float64(second[triangle(l)+l]) / 2
		}
	})
}

// maximise is the M-step. A column's loss becomes its part of the bound before the step, negated.
func (u uncertain) maximise(ctx context.Context, rows uncertain, penalty float64) error {
	return u.visit(ctx, rows, u.rank+1, func(c int, system *ridge.System, gram, pull []float32, loss float64) {
		for l, v := range u.vector(c) {
			loss -= float64(v) * float64(pull[l])
		}
		u.loss[c] = loss
		system.Load(gram, pull)
		for l := range u.rank {
			system.Penalise(l, float32(penalty), 0)
		}
		system.Solve(u.vector(c))
		setOuter(u.second.Row(c), u.vector(c))
	})
}

// visit hands update each line's Σ T/2·E[v vᵀ], Σ (x − ½)·E[v] and Σ log 2cosh(ξ/2), over the other side's v.
func (u uncertain) visit(ctx context.Context, other uncertain, unknowns int, update func(r int, system *ridge.System, gram, pull []float32, loss float64)) error {
	size := u.rank + 1
	for c := range other.weight {
		copy(other.moments.vectors.Row(c), other.vector(c))
		other.moments.setPlanes(c, other.second.Row(c)[:triangle(size)])
	}
	type scratch struct {
		*sweeper
		system *ridge.System
	}
	newScratch := func() scratch { return scratch{newSweeper(other.moments), ridge.New(unknowns)} }
	return parallel.For(ctx, batches(len(u.moving)), newScratch, func(s scratch, lo, hi int) {
		for k, r := range u.moving[lo:hi] {
			at := s.at.Row(k) // a triangle stands for both halves of its matrix
			clear(at)
			simd.Axpy(2, u.second.Row(r), at)
			for l := range size {
				at[triangle(l)+l] /= 2
			}
		}
		s.sweep(u.cells, u.moving[lo:hi], other.moments, expectedBound, size)
		for k, r := range u.moving[lo:hi] {
			update(r, s.system, s.gram.Row(k), s.gradient.Row(k), s.loss[k])
		}
	})
}

var halves = slices.Repeat([]float32{0.5}, span)

// expectedBound is the link for which theta holds ξ².
func expectedBound(theta, curvature, x, w []float32) float64 {
	for i, square := range theta {
		theta[i] = float32(math.Sqrt(math.Abs(float64(square))))
	}
	simd.BoundCurvature(curvature, theta, w)
	loss := simd.LogisticLoss(theta, halves, w)
	for i := range theta {
		theta[i] = w[i] * (x[i] - 0.5)
	}
	return float64(loss)
}
