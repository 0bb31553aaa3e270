package als

import (
	"math"

	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// Targets turns ratings into what the sampler fits: their standard scores, or those of their gains.
type Targets struct {
	factor.Standard
	low, span float64 // of the ratings, if their gains are fitted
}

// NewTargets fits the ratings themselves if low and high are equal, and otherwise their gains on that scale.
func NewTargets(ratings sparse.Matrix[float64], low, high float64) (Targets, sparse.Matrix[float32]) {
	t := Targets{low: low, span: high - low}
	gains := t.gains(ratings)
	t.Standard = factor.StandardOf(gains.Val)
	return t, t.All(gains)
}

// gains is 2^r, for ratings stretched to a scale of 1 to 5.
func (t Targets) gains(ratings sparse.Matrix[float64]) sparse.Matrix[float64] {
	if t.span <= 0 {
		return ratings
	}
	return sparse.Map(ratings, func(r float64) float64 { return math.Exp2(1 + 4*min(max((r-t.low)/t.span, 0), 1)) })
}

// For gives the targets of other ratings.
func (t Targets) For(ratings sparse.Matrix[float64]) sparse.Matrix[float32] {
	return t.All(t.gains(ratings))
}

// Persist saves or loads the scale.
func (t *Targets) Persist(a *store.Archive) {
	t.Standard.Persist(a)
	a.Float64("low", &t.low)
	a.Float64("span", &t.span)
}
