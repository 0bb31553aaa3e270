// Package eval measures models on held-out data, and tests their differences.
//
// A Fold turns a model into an Outcome for each test user, a Measure turns an Outcome into a number,
// and a Report adds those up. Only the Fold knows what kind of data there is.
package eval

import (
	"math"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/metrics"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/stats"
)

// Task is what a family of metrics asks of a model.
type Task int

// The tasks.
const (
	RankHeldOut Task = iota
	RankCatalogue
	PredictRatings
	PredictResults
)

var candidates = [...]string{
	RankHeldOut:    "the user's held-out items",
	RankCatalogue:  "all training items that the user may be offered; every held-out item is a hit",
	PredictRatings: "the held-out ratings, with scores clipped to the scale",
	PredictResults: "the chances given to the held-out results",
}

// Measure is how to compute a metric.
type Measure struct {
	Name          string
	Task          Task
	Depth         int  // how many recommendations it looks at
	Root          bool // the mean's square root is reported
	LowerIsBetter bool
	Serial        bool                      // it calls a user's code, and so stays on the caller's goroutine
	Needs         string                    // what a user must have, or be left out
	Gain          func(zero float64) string // spells out its gain, if it has one
	Optional      bool                      // nobody asked for it, so it is no error if no user has a value
	Bounds        Bounds
	OfHits        func(metrics.Hits) float64 // what OfUser makes of the hits, if it looks at nothing else

	// One of these two is set. A weight of 0 leaves the user out.
	OfUser  func(o *Outcome) (value, weight float64)
	OfLists func(exposure []float64) float64 // given how many lists each item is in
}

// Bounds are a metric's least and greatest values. The zero value bounds nothing.
type Bounds struct{ Low, High float64 }

// The usual bounds.
var (
	Share    = Bounds{0, 1}
	Positive = Bounds{0, math.MaxFloat64}
)

// clip keeps an interval within the bounds. From a few users, Student's can reach far beyond them.
func (b Bounds) clip(e stats.Estimate) stats.Estimate {
	if b != (Bounds{}) {
		e.Low = max(e.Low, b.Low)
		e.High = min(e.High, b.High)
	}
	return e
}

// Finish turns a mean of the users' values into the metric.
func (m Measure) Finish(mean float64) float64 {
	if m.Root {
		return math.Sqrt(mean)
	}
	return mean
}

// Defined adapts a metric that weighs all users alike, but has no value for some.
func Defined(value float64, defined bool) (_, weight float64) {
	if !defined {
		return 0, 0
	}
	return value, 1
}

// Outcome is what a model made of one user's held-out data. Only the parts that some measure needs are set.
type Outcome struct {
	User string

	// For held-out ratings.
	Ratings, Scores []float64
	List            metrics.List
	Zero            float64 // the rating whose gain is zero
	Scale           Scale

	// For the catalogue.
	Catalogue           *Catalogue
	Recommended         []int32 // best first, as the catalogue numbers them
	HeldOut             func() []string
	Hits                metrics.Hits
	RepeatHits, NewHits metrics.Hits // Hits, among the items that the user has in training, and among the others

	// For games and rankings.
	Forecasts Forecasts
}

// Scale is the range to which a model's predicted ratings are clipped.
type Scale struct{ Low, High float64 }

// Top is the first k recommendations, or all if there are fewer.
func (o *Outcome) Top(k int) []int32 { return o.Recommended[:min(k, len(o.Recommended))] }
