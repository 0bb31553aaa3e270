// Package tune is how every default tunes itself:
//
//	Hide     holds out a part of the training data, in the way that the user held out the test
//	Tuner    tries a model's candidates on that part, and keeps the Record that the model shows
//	Margin   decides when a gain is real
//
// A model gives only its candidates.
package tune

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// withinOneError is the chance that luck gains less than one standard error.
const withinOneError = 0.8413

// Margin is the number of standard errors that a gain must exceed to be real. For one candidate it is one.
// Among more, it rises so that a useless one is no likelier to pass (Šidák's correction). It is Student's
// quantile, so few cases need more, and under three show nothing.
func Margin(cases float64, candidates int) float64 {
	if cases < 3 {
		return math.Inf(1)
	}
	const normalFrom = 1000 // cases
	level := math.Pow(withinOneError, 1/float64(candidates))
	if cases > normalFrom {
		return distuv.UnitNormal.Quantile(level)
	}
	return distuv.StudentsT{Sigma: 1, Nu: cases - 1}.Quantile(level)
}

// Sure is what is left of a gain once its Margin is taken off, or 0.
func Sure(gain, standardError, cases float64, candidates int) float64 {
	if sure := gain - Margin(cases, candidates)*standardError; sure > 0 { // NaN is not
		return sure
	}
	return 0
}

// Gains is how well a candidate did on each held-out case. Higher is better.
type Gains []float64

// Mean is the mean gain, or 0 of no cases.
func (g Gains) Mean() float64 { return floats.Sum(g) / float64(max(len(g), 1)) }

// Lead is how much g is Sure to gain on other, as one of so many candidates.
func (g Gains) Lead(other Gains, candidates int) float64 {
	cases := float64(len(g))
	mean, deviation := stat.MeanStdDev(floats.SubTo(make([]float64, len(g)), g, other), nil)
	return Sure(mean, stat.StdErr(deviation, cases), cases, candidates)
}

// Beats reports whether the gain of a single candidate is real.
func (g Gains) Beats(other Gains) bool { return g.Lead(other, 1) > 0 }

// Surest is the place of the candidate with the greatest Lead on the first, which is the simplest.
// That is the first itself unless some gain is real.
func Surest(candidates ...Gains) int {
	best, most := 0, 0.0
	for k, gains := range candidates[1:] {
		if lead := gains.Lead(candidates[0], len(candidates)-1); lead > most {
			best, most = k+1, lead
		}
	}
	return best
}
