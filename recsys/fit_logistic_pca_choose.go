package recsys

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/go-gota/gota/dataframe"
	"gonum.org/v1/gonum/stat"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/crossval"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/stats"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/tune"
	"github.com/prefbook/prefbook/recsys/internal/models/gpca"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/output/gota"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// Choice is what [LogisticPCA.Choose] found. The winner's figures are optimistic: measure it afresh.
type Choice struct {
	Best LogisticPCA

	trials     []trial
	lowest     trial // the one with the least log-loss
	validation string
}

// trial is one setting's results on the cells of all folds.
type trial struct {
	fitter                           LogisticPCA
	minimumError, balancedError, auc float64
	logLoss                          stats.Estimate
	standardError, cells             float64
}

// Choose cross-validates each rank with each penalty. Of the pairs whose log-loss is within one standard
// error of the lowest, it takes the simplest: the lowest rank, and then the strongest penalty.
//
// A small table has five folds, which between them hide every cell. A larger one needs fewer. Nil ranks
// are 1, 2, 4, 8 and 16, up to half of the table's shorter side, and nil penalties 0.1, 1, 3, 10 and 30.
func (s LogisticPCA) Choose(ctx context.Context, data *Binary, ranks []int, penalties []float64) (*Choice, error) {
	table, err := asMatrix(data)
	if err != nil {
		return nil, fmt.Errorf("Choose: %w", err)
	}
	if len(ranks) == 0 {
		room := max(min(data.Dims())/2, 1)
		ranks = slices.DeleteFunc([]int{1, 2, 4, 8, 16}, func(rank int) bool { return rank > room })
	}
	if len(penalties) == 0 {
		penalties = []float64{0.1, 1, 3, 10, 30}
	}
	folds := crossval.Data{Table: table.cells, Labels: data.users.Names(), Seed: uint64(s.Seed)}.CellFolds()

	choice := new(Choice)
	quiet := loop.WithListener(ctx, nil)
	_, err = loop.Run(ctx, loop.Plan{Task: "Choose", Steps: len(ranks) * len(penalties)}, func(k int) (float64, error) {
		s.Rank = ranks[k/len(penalties)]
		s.Penalty = penalties[k%len(penalties)]
		result, report, err := s.crossValidate(quiet, data, folds)
		if err != nil {
			return 0, err
		}
		choice.trials = append(choice.trials, result)
		choice.validation = fmt.Sprintf("%s, in %d folds", report.size(), len(folds))
		return -result.logLoss.Mean, nil
	})
	if err != nil {
		return nil, err
	}
	choice.lowest = slices.MinFunc(choice.trials, func(a, b trial) int { return cmp.Compare(a.logLoss.Mean, b.logLoss.Mean) })
	beaten := func(t trial) bool {
		return tune.Sure(t.logLoss.Mean-choice.lowest.logLoss.Mean, choice.lowest.standardError, t.cells, 1) > 0
	}
	within := slices.DeleteFunc(slices.Clone(choice.trials), beaten)
	choice.Best = slices.MinFunc(within, simplerFirst).fitter
	return choice, nil
}

func simplerFirst(a, b trial) int {
	return cmp.Or(cmp.Compare(a.fitter.Rank, b.fitter.Rank), cmp.Compare(b.fitter.Penalty, a.fitter.Penalty))
}

// crossValidate fits each fold, and pools the scores of the hidden cells.
func (s LogisticPCA) crossValidate(ctx context.Context, data *Binary, folds []crossval.Fold) (trial, *BinaryReport, error) {
	var (
		labels         []bool
		scores, losses []float64
	)
	for _, fold := range folds {
		m, err := s.Fit(ctx, data.splitOf(fold).Train)
		if err != nil {
			return trial{}, nil, err
		}
		model := m.core.Axes()
		for r := range fold.Test.Rows() {
			columns, values := fold.Test.Row(r)
			for k, c := range columns {
				theta := model.Theta(r, int(c))
				labels = append(labels, values[k] == 1)
				scores = append(scores, theta)
				losses = append(losses, gpca.Bernoulli.Loss(values[k], theta))
			}
		}
	}
	report, err := EvaluateScores(labels, scores)
	if err != nil {
		return trial{}, nil, err
	}
	report.heldOut = true
	cells := float64(len(losses))
	return trial{s, report.MinimumError, report.BalancedError, report.AUC, stats.Of(losses), stat.StdErr(stat.StdDev(losses, nil), cells), cells}, report, nil
}

// DataFrame has a row for each "rank" and "penalty", with the columns of [BinaryReport.DataFrame], and
// the log-loss's 95% interval in "low" and "high".
func (c *Choice) DataFrame() dataframe.DataFrame {
	return dataframe.New(
		gota.Of("rank", c.trials, func(t trial) int { return t.fitter.Rank }),
		gota.Of("penalty", c.trials, func(t trial) float64 { return t.fitter.Penalty }),
		gota.Of("minimum error", c.trials, func(t trial) float64 { return t.minimumError }),
		gota.Of("balanced error", c.trials, func(t trial) float64 { return t.balancedError }),
		gota.Of("AUC", c.trials, func(t trial) float64 { return t.auc }),
		gota.Of("log-loss", c.trials, func(t trial) float64 { return t.logLoss.Mean }),
		gota.Of("low", c.trials, func(t trial) float64 { return t.logLoss.Low }),
		gota.Of("high", c.trials, func(t trial) float64 { return t.logLoss.High }))
}

// HTML shows the winner and all the candidates.
func (c *Choice) HTML() string { return c.card().HTML() }

// String shows the same in plain text.
func (c *Choice) String() string { return c.card().String() }

func (c *Choice) card() show.Card {
	rule := fmt.Sprintf("the simplest within one standard error (%.2g) of the lowest log-loss, which rank %d has with penalty %g",
		c.lowest.standardError, c.lowest.fitter.Rank, c.lowest.fitter.Penalty)
	return show.Card{
		Title:  fmt.Sprintf("Best: rank %d, penalty %g", c.Best.Rank, c.Best.Penalty),
		Facts:  []show.Fact{{Label: "rule", Value: rule}, {Label: "validation", Value: c.validation}},
		Tables: []show.Table{Show(c.DataFrame()).grid("")},
	}
}
