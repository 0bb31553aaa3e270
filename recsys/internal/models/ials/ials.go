// Package ials fits implicit ALS (Hu, Koren & Volinsky 2008, "Collaborative filtering for implicit
// feedback datasets"). Every cell has a preference p, 1 for an event and else 0, and a confidence c:
//
//	cᵤᵢ = 1 + α·rᵤᵢ                                        solver.excess
//	loss = Σ cᵤᵢ(pᵤᵢ − xᵤ·yᵢ)² + λ(Σ‖xᵤ‖² + Σ‖yᵢ‖²)   (3)    Problem.Fit
//	xᵤ = (YᵀY + λI + Yᵀ(Cᵘ − I)Y)⁻¹·YᵀCᵘp(u)         (4, 5) Update
//	p̂ᵤᵢ = Σⱼ sᵢⱼᵘ·cᵤⱼ                                (7)    solver.Influences
//
// Read [Update] first: it is the paper's whole method.
//
// Each half of a sweep works in the basis in which YᵀY + λI is the identity. A row's matrix is then I plus
// a term for each of its events. The default replaces Update by a few conjugate-gradient steps (Takács, Pilászy
// & Tikk 2011), which cost nothing in rank². The model keeps its items in that basis.
package ials

import (
	"context"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat"

	"github.com/prefbook/prefbook/recsys/internal/models/events"
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/numerics/dense"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// Problem is the paper's when only the first three are set, and Exact.
type Problem struct {
	Rank       int
	Penalty    float64 // λ
	Confidence float64 // α

	// α is multiplied by the user's degree, over the mean, to minus this power, and likewise the item's.
	UserDiscount, ItemDiscount float64

	Graded bool // p is (c − 1)/c, so that an event of no weight is no event
	Exact  bool // solve each row by Update; it cannot be Graded
	Seed   uint64
}

func (p Problem) width() int {
	if p.Exact {
		return dense.RidgeWidth(p.Rank)
	}
	return simd.Pad(p.Rank)
}

// Bytes estimates what Fit needs: the confidences both ways, and both sides' factors in two bases.
func (p Problem) Bytes(x sparse.Pattern) float64 {
	return 2*events.Bytes(x.Len(), x.Cols) + dense.Bytes(3*x.Rows()+2*x.Cols+4*p.width(), p.width())
}

// Fit alternates between the two sides. The history is minus the loss after each sweep.
func (p Problem) Fit(ctx context.Context, plan loop.Plan, x events.Matrix) (*events.Model, loop.History, error) {
	const startSize = 0.1
	userDegrees, itemDegrees := events.Degrees(x)
	s := solver{
		confidences:  events.Powers(itemDegrees, stat.Mean(itemDegrees, nil), -p.ItemDiscount),
		usualDegree:  stat.Mean(userDegrees, nil),
		userDiscount: p.UserDiscount,
		graded:       p.Graded,
		exact:        p.Exact,
	}
	simd.Scale(float32(p.Confidence), s.confidences)
	excess := events.Scaled(x, events.Powers(userDegrees, s.usualDegree, -p.UserDiscount), s.confidences)
	users, items := p.newSide(excess), p.newSide(excess.Transpose())
	users.factors.Matrix().Columns(0, p.Rank).Copy(dense.Random(x.Rows(), p.Rank, startSize, rand.New(rand.NewPCG(p.Seed, 0))))

	f := fit{s, float32(p.Penalty)}
	history, err := loop.Run(ctx, plan, func(sweep int) (float64, error) {
		if sweep > 0 {
			if _, err := f.half(ctx, users, items); err != nil {
				return 0, err
			}
		}
		loss, err := f.half(ctx, items, users)
		return -loss, err
	})
	if err != nil {
		return nil, history, err
	}
	// The last half-sweep solves the users in full, just as a fold-in does.
	if _, _, err := f.whiten(ctx, items); err != nil {
		return nil, history, err
	}
	m := events.New(x)
	return m, history, m.SetFactors(ctx, items.whitened, s)
}

// side is the users or the items.
type side struct {
	excess            events.Matrix // c − 1
	factors, whitened factor.Table
}

func (p Problem) newSide(excess events.Matrix) side {
	return side{excess, factor.NewTable(excess.Rows(), p.width()), factor.NewTable(excess.Rows(), p.width())}
}

type fit struct {
	solver
	penalty float32
}

// whiten finds the R for which RᵀR = YᵀY + λI, and sets the side's whitened factors to Y·R⁻¹.
func (f fit) whiten(ctx context.Context, s side) (r, inverse dense.Matrix, err error) {
	gram, err := dense.Gram(ctx, s.factors.Matrix())
	if err != nil {
		return r, inverse, err
	}
	for k := range gram.Rows {
		gram.Row(k)[k] += f.penalty
	}
	r, inverse = dense.Cholesky(gram)
	return r, inverse, dense.MulUpper(ctx, s.whitened.Matrix(), s.factors.Matrix(), inverse)
}

// half improves one side with the other held fixed, and returns the loss.
func (f fit) half(ctx context.Context, own, fixed side) (loss float64, err error) {
	const steps = 2
	r, inverse, err := f.whiten(ctx, fixed)
	if err != nil {
		return 0, err
	}
	if err := dense.MulUpperT(ctx, own.whitened.Matrix(), own.factors.Matrix(), r); err != nil {
		return 0, err
	}
	blocks := parallel.ByCost(own.excess.Rows(), 1<<12, own.excess.Count)
	newRow := func() *row { return f.newRow(fixed.whitened) }
	loss, err = parallel.Sum(ctx, blocks, newRow, func(r *row, lo, hi int) (sum float64) {
		for k := lo; k < hi; k++ {
			simd.Prefetch(own.whitened.Row(min(k+1, hi-1)))
			r.had, r.excess = own.excess.Row(k)
			sum += r.solve(own.whitened.Row(k), steps)
		}
		return sum
	})
	if err != nil {
		return 0, err
	}
	for k := range fixed.factors.Rows() {
		loss += float64(f.penalty * simd.Dot(fixed.factors.Row(k), fixed.factors.Row(k)))
	}
	return loss, dense.MulUpperT(ctx, own.factors.Matrix(), own.whitened.Matrix(), inverse)
}
