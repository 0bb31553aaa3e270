package events

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// Values is users × items as the data gives it: counts, or ratings.
type Values = sparse.Matrix[float64]

// Rule is a way to weigh a value. Its numbers are written to saved files.
type Rule int

// The rules.
const (
	Once   Rule = iota // 1, whatever the value
	Liked              // for ratings: from near 0 for the worst to 2 for the best, and 1 at the mean
	Damped             // for counts: log₂(1 + count / the median count)
	Raw                // the value itself
	rules
)

// Weighing is a Rule, with what it needs to know of the training values. Only Raw depends on their unit.
type Weighing struct {
	Rule           Rule
	Centre, Spread float64
}

// On fits the rule to values.
func (r Rule) On(values []float64) Weighing {
	w := Weighing{Rule: r, Spread: 1}
	switch r {
	case Liked:
		if slices.Min(values) == slices.Max(values) {
			return Once.On(values)
		}
		w.Centre, w.Spread = stat.PopMeanStdDev(values, nil)
	case Damped:
		const sample = 1 << 14
		var counts []float64
		for k := 0; k < len(values); k += len(values)/sample + 1 {
			counts = append(counts, values[k])
		}
		slices.Sort(counts)
		w.Spread = counts[len(counts)/2]
	}
	return w
}

// A weight is held within these bounds, which keep every solver well within float32.
const lightest, heaviest = 1e-6, 1e6

// Of is a value's weight.
func (w Weighing) Of(value float64) float32 {
	weight := 1.0
	switch {
	case w.Rule == Liked:
		weight = 1 + math.Erf((value-w.Centre)/w.Spread/math.Sqrt2)
	case w.Rule == Damped && value != w.Spread:
		weight = math.Log2(1 + value/w.Spread)
	case w.Rule == Raw:
		weight = value
	}
	if math.IsNaN(weight) { // the spread of extreme ratings can leave float64, and a folded-in count be negative
		return 1
	}
	return float32(min(max(weight, lightest), heaviest))
}

// Wanted reports whether a list should have an item with this value: any count, or a rating that reaches the mean.
func (w Weighing) Wanted(value float64) bool { return w.Rule != Liked || value >= w.Centre }

// Events weighs values, and shares their pattern.
func (w Weighing) Events(values Values) Matrix { return sparse.Map(values, w.Of) }
