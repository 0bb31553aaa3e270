// Package blend adds up several engines' scores.
package blend

import (
	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// Term is one engine's part of a sum: Weight·(score − Centre).
type Term struct {
	scoring.Engine
	Weight, Centre float64

	// If there is a Curve, it multiplies Weight for each user, by the length of their row of Seen.
	Curve *Curve
	Seen  sparse.Pattern
}

// WeightFor is the term's weight for a user, who may be ids.Unknown.
func (t Term) WeightFor(user int) float64 {
	if t.Curve == nil || user == ids.Unknown {
		return t.weightAt(0)
	}
	return t.weightAt(t.Seen.Count(user))
}

func (t Term) weightAt(length int) float64 {
	if t.Curve == nil {
		return t.Weight
	}
	return t.Weight * t.Curve.At(length)
}

// Sum is an engine that adds up its terms. They number users and items alike.
type Sum []Term

// Score implements scoring.Engine.
func (s Sum) Score(user int, items []int32, out []float64) {
	clear(out)
	scores := make([]float64, len(items))
	for _, t := range s {
		t.Score(user, items, scores)
		t.add(out, t.WeightFor(user), scores)
	}
}

func (t Term) add(out []float64, weight float64, scores []float64) {
	for k, score := range scores {
		out[k] += weight * (score - t.Centre)
	}
}

// Engine is the sum, as a scoring.BasketScorer if every term is one.
func (s Sum) Engine() scoring.Engine {
	for _, t := range s {
		if _, ok := t.Engine.(scoring.BasketScorer); !ok {
			return s
		}
	}
	return basketSum{s}
}

type basketSum struct{ Sum }

func (s basketSum) ScoreBasket(basket []int32, out []float64) {
	clear(out)
	scores := make([]float64, len(out))
	for _, t := range s.Sum {
		t.Engine.(scoring.BasketScorer).ScoreBasket(basket, scores)
		t.add(out, t.weightAt(len(basket)), scores)
	}
}

// Similarities averages those of the terms that have any.
func (s Sum) Similarities(item int, out []float64) {
	count := 0.0
	for _, t := range s {
		if comparer, ok := t.Engine.(scoring.ItemComparer); ok {
			own := make([]float64, len(out))
			comparer.Similarities(item, own)
			floats.Add(out, own)
			count++
		}
	}
	floats.Scale(1/max(count, 1), out)
}
