package recsys

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/celleval"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/crossval"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/metrics"
	"github.com/prefbook/prefbook/recsys/internal/input/build"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// EvaluateBinary measures how well a model's scores reconstruct every known cell of a table, as Schein
// et al. do. Its memory grows only with the number of ones. To measure prediction, use [EvaluateCells].
func EvaluateBinary(ctx context.Context, model Model, data *Binary) (*BinaryReport, error) {
	if isEmpty(data) {
		return nil, fmt.Errorf("EvaluateBinary: %w", errNoCells)
	}
	all := countFrom[int32](0, data.items.Len())
	report, err := measureCells(ctx, model, data, data.ones, func(zeros []int32, r int) []int32 {
		return celleval.AppendExcept(zeros, all, data.ones.Columns(r), data.missing.Columns(r))
	})
	if err != nil {
		return nil, fmt.Errorf("EvaluateBinary: %w", err)
	}
	return report, nil
}

// EvaluateCells measures a model, fitted on split.Train, on the cells that the split hides.
func EvaluateCells(ctx context.Context, model Model, split CellSplit) (*BinaryReport, error) {
	if split.hidden.Len() == 0 {
		return nil, errors.New("EvaluateCells: no cells are held out; make the split with HoldOutCells")
	}
	scorer, err := scorerOf(model)
	if err != nil {
		return nil, fmt.Errorf("EvaluateCells: %w", err)
	}
	ones := scoring.Data{Users: split.Train.users, Items: split.Train.items, Matrix: sparse.Matrix[float64]{Pattern: split.ones}}
	if _, _, seen := scorer.HasSeen(ones); seen {
		return nil, errors.New("EvaluateCells: the model has seen the held-out cells: fit on the split's Train")
	}
	report, err := measureCells(ctx, model, split.Train, split.ones, func(zeros []int32, r int) []int32 {
		return celleval.AppendExcept(zeros, split.hidden.Columns(r), split.ones.Columns(r), nil)
	})
	if err != nil {
		return nil, fmt.Errorf("EvaluateCells: %w", err)
	}
	report.heldOut = true
	return report, nil
}

// EvaluateScores measures any classifier: case k has labels[k] and scores[k]. There is no log-loss.
func EvaluateScores(labels []bool, scores []float64) (*BinaryReport, error) {
	if len(labels) != len(scores) {
		return nil, fmt.Errorf("EvaluateScores: got %d labels and %d scores", len(labels), len(scores))
	}
	if k := slices.IndexFunc(scores, scoring.NotFinite); k >= 0 {
		return nil, fmt.Errorf("EvaluateScores: score %d is %v", k+1, scores[k])
	}
	index := metrics.NewIndex(build.Where(scores, labels, 0))
	tally := index.NewTally()
	for k, score := range scores {
		if !labels[k] {
			index.Count(tally, score)
		}
	}
	report, err := newBinaryReport(index.Curve(tally), math.NaN())
	if err != nil {
		return nil, fmt.Errorf("EvaluateScores: %w", err)
	}
	return report, nil
}

// measureCells measures the given ones of a table, and the zeros that appendZeros lists.
func measureCells(ctx context.Context, model Model, table *Binary, ones sparse.Pattern, appendZeros func(to []int32, row int) []int32) (*BinaryReport, error) {
	scorer, err := scorerOf(model)
	if err != nil {
		return nil, err
	}
	var logOdds func(float64) float64
	if m, ok := model.(*ComponentModel); ok {
		logOdds = m.logOdds()
	}
	curve, loss, err := celleval.Measure(ctx, scorer, logOdds, celleval.Cells{Rows: table.users, Columns: table.items, Ones: ones, AppendZeros: appendZeros})
	if err != nil {
		return nil, err
	}
	report, err := newBinaryReport(curve, loss)
	if err == nil && scorer.Engine != nil {
		report.unknownRows = describeNames(namesNotIn(table.users, scorer.Users))
		report.unknownColumns = describeNames(namesNotIn(table.items, scorer.Items))
	}
	return report, err
}

// logOdds reads the model's scores as those of binary cells. It is nil for a model of counts.
func (m *ComponentModel) logOdds() func(score float64) float64 {
	switch m.family {
	case Bernoulli:
		return func(score float64) float64 { return score }
	case Gaussian:
		return crossval.LinearLogOdds
	}
	return nil
}
