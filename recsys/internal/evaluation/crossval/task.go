package crossval

import (
	"context"
	"math"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/models/axes"
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/models/gpca"
	"github.com/prefbook/prefbook/recsys/internal/models/topn"
)

// Task is what a model is to predict.
type Task struct {
	Family    gpca.Family // how θ gives a cell's mean
	Binary    bool        // every cell is 0 or 1
	Recommend bool        // which zeros are ones yet to come, and not the values of missing cells
}

// surest keeps a linear model's probabilities far enough from 0 and 1 to have a log-loss.
const surest = 0.999

// LinearLogOdds reads a linear model's score as a probability.
func LinearLogOdds(score float64) float64 {
	return gpca.Bernoulli.Theta(min(max(score, 1-surest), surest))
}

func (task Task) folds(d Data) []Fold {
	if task.Recommend {
		return d.onesFolds()
	}
	return d.CellFolds()
}

// appendLosses appends a model's loss on each of the fold's rows that has a hidden cell.
func (task Task) appendLosses(ctx context.Context, losses []float64, fold Fold, m axes.Model) ([]float64, error) {
	var tested []int32
	for r := range fold.Test.Rows() {
		if fold.Test.Count(r) > 0 {
			tested = append(tested, int32(r))
		}
	}
	if task.Recommend {
		return appendRankingLosses(ctx, losses, fold, tested, m)
	}
	for _, r := range tested {
		sum := 0.0
		columns, values := fold.Test.Row(int(r))
		for k, c := range columns {
			sum += task.cellLoss(values[k], m.Theta(int(r), int(c)))
		}
		losses = append(losses, sum)
	}
	return losses, ctx.Err()
}

func (task Task) cellLoss(x, theta float64) float64 {
	if task.Binary && task.Family == gpca.Gaussian {
		return gpca.Bernoulli.Loss(x, LinearLogOdds(theta))
	}
	return task.Family.Loss(x, theta)
}

// listLength is the depth of the NDCG that judges recommendations.
const listLength = 10

// appendRankingLosses appends each tested row's NDCG over the whole catalogue, negated.
func appendRankingLosses(ctx context.Context, losses []float64, fold Fold, tested []int32, m axes.Model) ([]float64, error) {
	query := topn.Query{N: listLength, Users: tested, Seen: fold.Train.Values.Pattern}
	for c := range int32(fold.Test.Cols) {
		query.Candidates = append(query.Candidates, c)
	}
	lists, err := factor.New(m.Rows, m.Columns).Top(ctx, query)
	if err != nil {
		return nil, err
	}
	for k, r := range tested {
		hidden := fold.Test.Columns(int(r))
		var gain, ideal float64
		for place, entry := range lists[k] {
			discount := 1 / math.Log2(float64(place+2))
			if slices.Contains(hidden, entry.Item) {
				gain += discount
			}
			if place < len(hidden) {
				ideal += discount
			}
		}
		losses = append(losses, -gain/ideal)
	}
	return losses, nil
}
