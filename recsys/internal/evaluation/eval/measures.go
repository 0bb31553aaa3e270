package eval

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/metrics"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
)

// Depth is the length of a list, which is 10 by default.
func Depth(k int) int { return cmp.Or(k, 10) }

// NDCG measures the order of each user's held-out ratings.
func NDCG(k int, linear bool) Measure {
	gain, formula := metrics.Gain(metrics.Exponential), "2^%s − 1"
	if linear {
		gain, formula = metrics.Linear, "%s"
	}
	return Measure{
		Needs: "a held-out rating with any gain", Bounds: Share,
		OfUser: func(o *Outcome) (_, _ float64) { return Defined(o.List.NDCG(Depth(k), gain, o.Zero)) },
		Gain: func(zero float64) string {
			if zero < 0 {
				return fmt.Sprintf(formula, fmt.Sprintf("(r + %g)", -zero))
			}
			return fmt.Sprintf(formula, "r")
		},
	}
}

// OfPairs measures the pairs of each user's held-out ratings, from least to 1.
func OfPairs(of func(metrics.Pairs) (float64, bool), least float64) Measure {
	return Measure{
		Needs: "two held-out ratings that differ", Bounds: Bounds{least, 1},
		OfUser: func(o *Outcome) (_, _ float64) { return Defined(of(o.List.Pairs())) },
	}
}

// Error is the mean absolute error for a power of 1, and the root mean squared error for 2.
func Error(power float64) Measure {
	return Measure{
		Task: PredictRatings, Root: power == 2, LowerIsBetter: true, Bounds: Positive,
		OfUser: func(o *Outcome) (value, weight float64) {
			return o.List.Error(power, o.Scale.Low, o.Scale.High), float64(o.List.Len())
		},
	}
}

// OfHits measures where each user's held-out items are in their top k.
func OfHits(k int, of func(metrics.Hits, int) float64) Measure {
	return Measure{
		Task: RankCatalogue, Depth: Depth(k), Bounds: Share,
		OfHits: func(hits metrics.Hits) float64 { return of(hits, Depth(k)) },
		OfUser: func(o *Outcome) (value, weight float64) { return of(o.Hits, Depth(k)), 1 },
	}
}

// MeanPopularity is the mean share of the users who have an item of the top k.
func MeanPopularity(k int) Measure {
	m := ofPopularity(k, func(share float64) float64 { return share })
	m.LowerIsBetter, m.Bounds = true, Share
	return m
}

// Novelty is the mean of −log₂ of that share.
func Novelty(k int) Measure {
	return ofPopularity(k, func(share float64) float64 { return -math.Log2(share) })
}

func ofPopularity(k int, of func(share float64) float64) Measure {
	return ofList(k, 1, "an item left to offer", Positive, func(c *Catalogue, list []int32) (mean float64) {
		for _, i := range list {
			mean += of(c.popularity(i)) / float64(len(list))
		}
		return mean
	})
}

// Diversity is one less the mean cosine between the audiences of two items of the top k.
func Diversity(k int) Measure {
	return ofList(k, 2, "a list of two items", Share, (*Catalogue).diversity)
}

// ofList measures each user's top k, if it has at least the given length.
func ofList(k, shortest int, needs string, bounds Bounds, of func(*Catalogue, []int32) float64) Measure {
	return Measure{
		Task: RankCatalogue, Depth: Depth(k), Needs: needs, Bounds: bounds,
		OfUser: func(o *Outcome) (value, weight float64) {
			list := o.Top(Depth(k))
			if len(list) < shortest {
				return 0, 0
			}
			return of(o.Catalogue, list), 1
		},
	}
}

// Own is a user's own metric, which leaves out those whose value is not finite. Unless it is complete, it measures nothing.
func Own(task Task, lowerIsBetter, complete bool, of func(*Outcome) float64) Measure {
	m := Measure{Task: task, LowerIsBetter: lowerIsBetter, Serial: true, Needs: "a finite value"}
	if complete {
		m.OfUser = func(o *Outcome) (value, weight float64) {
			value = of(o)
			return Defined(value, !scoring.NotFinite(value))
		}
	}
	return m
}

// OfOne measures one list, in which item k has ratings[k] and scores[k].
func (m Measure) OfOne(ratings, scores []float64) (float64, error) {
	if len(ratings) != len(scores) || len(ratings) == 0 {
		return 0, fmt.Errorf("%s: got %d ratings and %d scores: the lists must have one length, of at least 1", m.Name, len(ratings), len(scores))
	}
	if slices.ContainsFunc(slices.Concat(ratings, scores), scoring.NotFinite) {
		return 0, errors.New(m.Name + ": every rating and score must be finite")
	}
	o := Outcome{Zero: min(floats.Min(ratings), 0), Scale: Scale{Low: math.Inf(-1), High: math.Inf(1)}}
	o.List.Set(ratings, scores)
	value, weight := m.OfUser(&o)
	if weight == 0 {
		return 0, fmt.Errorf("%s needs %s", m.Name, m.Needs)
	}
	return m.Finish(value), nil
}
