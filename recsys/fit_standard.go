package recsys

import (
	"math"

	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// standard maps ratings to a mean of 0 and a standard deviation of 1, so that one set of defaults
// suits every rating scale.
type standard struct{ mean, spread float64 }

func standardOf(values []float64) standard {
	var s standard
	for _, v := range values {
		s.mean += v
	}
	s.mean /= float64(len(values))
	for _, v := range values {
		s.spread += (v - s.mean) * (v - s.mean)
	}
	s.spread = math.Sqrt(s.spread / float64(len(values)))
	const rounding = 1e-9
	if s.spread <= rounding*math.Abs(s.mean) {
		s.spread = 1 // the ratings are all equal
	}
	return s
}

// mostStandard bounds a standardised rating. Only one that is folded in, on quite another scale, can reach it.
const mostStandard = 1e5

func (s standard) of(rating float64) float32 {
	z := (rating - s.mean) / s.spread
	if z*z > mostStandard*mostStandard {
		z = math.Copysign(mostStandard, z)
	}
	return float32(z)
}

func (s standard) all(ratings sparse.Matrix[float64]) sparse.Matrix[float32] {
	z := sparse.Matrix[float32]{Pattern: ratings.Pattern, Val: make([]float32, ratings.Len())}
	for k, rating := range ratings.Val {
		z.Val[k] = s.of(rating)
	}
	return z
}

func (s *standard) persist(a *store.Archive) {
	a.Float64("mean", &s.mean)
	a.Float64("spread", &s.spread)
	a.Require(s.spread > 0, "the ratings' spread is not positive")
}
