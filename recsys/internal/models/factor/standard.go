package factor

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// Standard maps ratings to a mean of 0 and a standard deviation of 1, so that one set of defaults
// suits every rating scale.
type Standard struct{ Mean, Spread float64 }

// StandardOf finds the mean and the spread of some ratings.
func StandardOf(values []float64) Standard {
	var s Standard
	s.Mean, s.Spread = stat.PopMeanStdDev(values, nil)
	const rounding = 1e-9
	if s.Spread <= rounding*math.Abs(s.Mean) {
		s.Spread = 1 // the ratings are all equal
	}
	return s
}

// MostStandard bounds a standardised rating. Only one that is folded in, on quite another scale, can reach it.
const MostStandard = 1e5

// Of standardises a rating.
func (s Standard) Of(rating float64) float32 {
	z := (rating - s.Mean) / s.Spread
	if z*z > MostStandard*MostStandard {
		z = math.Copysign(MostStandard, z)
	}
	return float32(z)
}

// All standardises every rating, and shares their pattern.
func (s Standard) All(ratings sparse.Matrix[float64]) sparse.Matrix[float32] {
	z := sparse.Zeros[float32](ratings.Pattern)
	for k, rating := range ratings.Val {
		z.Val[k] = s.Of(rating)
	}
	return z
}

// Persist saves or loads the scale.
func (s *Standard) Persist(a *store.Archive) {
	a.Float64("mean", &s.Mean)
	a.Float64("spread", &s.Spread)
	a.Require(s.Spread > 0, "the ratings' spread is not positive")
}
