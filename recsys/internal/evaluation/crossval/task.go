package crossval

import (
	"context"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/tune"
	"github.com/prefbook/prefbook/recsys/internal/models/axes"
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/models/gpca"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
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

// folds also says what they hide.
func (task Task) folds(d Data) ([]Fold, string) {
	if task.Recommend {
		return d.onesFolds()
	}
	folds := d.CellFolds()
	hidden := 0
	for _, fold := range folds {
		hidden += fold.Test.Len()
	}
	return folds, show.Count(hidden) + " random cells of the table"
}

func (task Task) metric() string {
	if task.Recommend {
		return tune.ListMetric
	}
	return "log-likelihood for a row"
}

// judge measures a model on each of the fold's rows that has a hidden cell.
func (task Task) judge(ctx context.Context, fold Fold, m axes.Model) (gains tune.Gains, err error) {
	if task.Recommend {
		return fold.holdout.Lists(ctx, factor.New(m.Rows, m.Columns))
	}
	for r := range fold.Test.Rows() {
		columns, values := fold.Test.Row(r)
		loss := 0.0
		for k, c := range columns {
			loss += task.cellLoss(values[k], m.Theta(r, int(c)))
		}
		if len(columns) > 0 {
			gains = append(gains, -loss)
		}
	}
	return gains, ctx.Err()
}

func (task Task) cellLoss(x, theta float64) float64 {
	if task.Binary && task.Family == gpca.Gaussian {
		return gpca.Bernoulli.Loss(x, LinearLogOdds(theta))
	}
	return task.Family.Loss(x, theta)
}
