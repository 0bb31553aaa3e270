// Package blend adds up several engines' scores.
package blend

import (
	"context"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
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

// Standard is the mean of a model's scores for rated items, and their spread within a user, from a sample of the users.
func Standard(ctx context.Context, m scoring.Model, train scoring.Data) (factor.Standard, error) {
	const enoughUsers = 500
	var users []int32
	for u := 0; u < train.Rows(); u += train.Rows()/enoughUsers + 1 {
		users = append(users, int32(u))
	}
	sample := train.Pick(users)
	scores, err := m.Cells(ctx, sample)
	if err != nil {
		return factor.Standard{}, err
	}
	centres := make([]float64, len(users))
	for u := range users {
		own := scores[sample.Start[u]:sample.Start[u+1]]
		centres[u] = stat.Mean(own, nil)
		floats.AddConst(-centres[u], own)
	}
	return factor.Standard{Mean: stat.Mean(centres, nil), Spread: factor.StandardOf(scores).Spread}, nil
}
