package blend

import (
	"context"

	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/models/topn"
)

// fewestJoined is the number of users below which joining the factors costs more than it saves.
const fewestJoined = 32

// Divisible is an engine whose scores are a product of factors, and a rest that it can add up quickly.
type Divisible interface {
	// FactorPart may be nil.
	FactorPart() *factor.Model
	// AddRest adds scale times the rest to out, which has a place for every item.
	AddRest(user int, scale float32, out []float32)
}

// divide parts an engine's scores. Either result may be nil.
func divide(e scoring.Engine, candidates []int32) (*factor.Model, func(user int, scale float32, out []float32)) {
	switch e := e.(type) {
	case *factor.Model:
		return e, nil
	case Divisible:
		return e.FactorPart(), e.AddRest
	}
	return nil, func(user int, scale float32, out []float32) {
		scores := make([]float64, len(candidates))
		e.Score(user, candidates, scores)
		for k, i := range candidates {
			// A large common offset would use up float32's digits.
			out[i] += float32(float64(scale) * (scores[k] - scores[0]))
		}
	}
}

// Top implements scoring.Ranker.
func (s Sum) Top(ctx context.Context, q topn.Query) ([][]topn.Entry, error) {
	var (
		models   []*factor.Model
		factored Sum // the models' terms
		rests    []func(user int, out []float32)
	)
	for _, t := range s.flat() {
		model, addRest := divide(t.Engine, q.Candidates)
		if model != nil {
			models = append(models, model)
			factored = append(factored, t)
		}
		if addRest != nil {
			rests = append(rests, func(user int, out []float32) { addRest(user, float32(t.WeightFor(user)), out) })
		}
	}
	if len(models) == 0 || len(q.Users) < fewestJoined {
		return scoring.TopByScore(ctx, s, q)
	}
	joined := factor.Sum{Models: models, Exact: s.Score}
	joined.Weight = func(k, user int) float64 { return factored[k].WeightFor(user) }
	if len(rests) > 0 {
		joined.Rest = func(user int, out []float32) {
			for _, add := range rests {
				add(user, out)
			}
		}
	}
	return joined.Top(ctx, q)
}

// flat multiplies out the sums within the sum. It ranks alike, but its scores may differ by a constant.
func (s Sum) flat() (terms Sum) {
	for _, t := range s {
		inner, nested := t.Engine.(interface{ flat() Sum })
		if !nested || t.Curve != nil {
			terms = append(terms, t)
			continue
		}
		for _, part := range inner.flat() {
			part.Weight *= t.Weight
			terms = append(terms, part)
		}
	}
	return terms
}
