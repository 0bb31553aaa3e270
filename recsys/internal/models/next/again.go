package next

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// Again is the trivial engine for lists with repeats: a user's own items by their number of visits, and then what is selling.
type Again struct {
	Trend  []float64 // below 1, so that it only breaks ties
	visits sparse.Matrix[float64]
}

// tieBreak is the highest Trend.
const tieBreak = 0.5

// NewAgain counts a log's visits.
func NewAgain(log Log) Again {
	trend := log.Trend(log.HalfLife())
	floats.Scale(tieBreak/slices.Max(trend), trend)
	return Again{Trend: trend}.On(log)
}

// On has the same trend, and the users of another log.
func (a Again) On(log Log) Again {
	a.visits = sparse.Empty[float64](log.Items)
	counts := make([]float64, log.Items)
	for _, h := range log.Users {
		start := a.visits.Len()
		for _, e := range h.Picks {
			if counts[e.Item] == 0 {
				a.visits.Col = append(a.visits.Col, e.Item)
			}
			counts[e.Item]++
		}
		slices.Sort(a.visits.Col[start:])
		for _, i := range a.visits.Col[start:] {
			a.visits.Val = append(a.visits.Val, counts[i])
			counts[i] = 0
		}
		a.visits.Append(nil, nil)
	}
	return a
}

// Visits counts those in which a user, who may be ids.Unknown, picked an item.
func (a Again) Visits(user int, item int32) float64 {
	if user == ids.Unknown {
		return 0
	}
	if k, found := a.visits.Find(user, item); found {
		return a.visits.Val[k]
	}
	return 0
}

// Score implements scoring.Engine.
func (a Again) Score(user int, items []int32, out []float64) {
	for k, i := range items {
		out[k] = 0
		if i != ids.Unknown {
			out[k] = a.Visits(user, i) + a.Trend[i]
		}
	}
}

// After implements scoring.Follower. A basket's own items are never offered, so it changes nothing.
func (a Again) After([]int32) scoring.Engine { return a }
