package recsys

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/recsys/internal/factor"
	"github.com/prefbook/prefbook/recsys/internal/sparse"
	"github.com/prefbook/prefbook/recsys/internal/topn"
)

// blender is the engine of a Blend: Σ weight·(score − centre).
type blender struct {
	engines          []engine
	weights, centres []float64
}

func (b blender) Score(user int, items []int32, out []float64) {
	clear(out)
	scores := make([]float64, len(items))
	for k, e := range b.engines {
		e.Score(user, items, scores)
		for j, score := range scores {
			out[j] += b.weights[k] * (score - b.centres[k])
		}
	}
}

// Similarities averages those of the members that have any.
func (b blender) Similarities(item int, out []float64) {
	count := 0.0
	for _, e := range b.engines {
		if comparer, ok := e.(itemComparer); ok {
			own := make([]float64, len(out))
			comparer.Similarities(item, own)
			floats.Add(out, own)
			count++
		}
	}
	floats.Scale(1/max(count, 1), out)
}

// Top sets the factor models side by side, so that one matrix product scores them all.
func (b blender) Top(ctx context.Context, n int, users []int32, seen sparse.Pattern) ([][]topn.Entry, error) {
	var (
		models  []*factor.Model
		weights []float64
		others  blender
	)
	for k, e := range b.engines {
		if model, ok := e.(*factor.Model); ok {
			models, weights = append(models, model), append(weights, b.weights[k])
		} else {
			others = blender{append(others.engines, e), append(others.weights, b.weights[k]), append(others.centres, b.centres[k])}
		}
	}
	if len(models) == 0 || len(users) < 32 {
		return topByScore(ctx, b, n, users, seen)
	}
	var lists [][]topn.Entry
	for some := range slices.Chunk(users, 1<<13) { // a joined row is long: bound the memory
		ofSome := func(e engine) factor.Scorer {
			return func(k int, items []int32, out []float64) { e.Score(int(some[k]), items, out) }
		}
		more, err := factor.Join(models, weights, some).Shortlist(ctx, n, countFrom[int32](0, len(some)), seen.Pick(some), ofSome(others), ofSome(b))
		if err != nil {
			return nil, err
		}
		lists = append(lists, more...)
	}
	return lists, nil
}
