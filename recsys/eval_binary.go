package recsys

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/cells"
	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/crossval"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/eval"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/metrics"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/numerics/memory"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// EvaluateBinary measures how well a model's scores reconstruct every known cell of a table, as Schein
// et al. do. Its memory grows only with the number of ones. To measure prediction, use [EvaluateCells].
func EvaluateBinary(ctx context.Context, model Model, data *Binary) (*BinaryReport, error) {
	if isEmpty(data) {
		return nil, fmt.Errorf("EvaluateBinary: %w", errNoCells)
	}
	all := ids.Every(data.items.Len())
	cells := eval.Cells{Rows: data.users, Columns: data.items, Ones: data.ones, Candidates: func(int) []int32 { return all }, Missing: data.missing.Columns}
	return measureCells(ctx, "EvaluateBinary", model, cells)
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
	cells := eval.Cells{Rows: ones.Users, Columns: ones.Items, Ones: split.ones, Candidates: split.hidden.Columns, Missing: func(int) []int32 { return nil }}
	report, err := measureCells(ctx, "EvaluateCells", model, cells)
	if err == nil {
		report.heldOut = true
	}
	return report, err
}

// EvaluateScores measures any classifier: case k has labels[k] and scores[k]. There is no log-loss.
func EvaluateScores(labels []bool, scores []float64) (*BinaryReport, error) {
	if len(labels) != len(scores) {
		return nil, fmt.Errorf("EvaluateScores: got %d labels and %d scores", len(labels), len(scores))
	}
	if k := slices.IndexFunc(scores, scoring.NotFinite); k >= 0 {
		return nil, fmt.Errorf("EvaluateScores: score %d is %v", k+1, scores[k])
	}
	return newBinaryReport("EvaluateScores", metrics.CurveOf(labels, scores), math.NaN())
}

func measureCells(ctx context.Context, caller string, model Model, cells eval.Cells) (*BinaryReport, error) {
	scorer, err := scorerOf(model)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", caller, err)
	}
	var logOdds func(float64) float64
	if m, ok := model.(*ComponentModel); ok {
		logOdds = m.core.LogOdds()
	}
	curve, loss, err := cells.Measure(ctx, scorer, logOdds)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", caller, err)
	}
	report, err := newBinaryReport(caller, curve, loss)
	if err == nil && scorer.Engine != nil {
		report.unknownRows = show.Some(cells.Rows.NotIn(scorer.Users))
		report.unknownColumns = show.Some(cells.Columns.NotIn(scorer.Items))
	}
	return report, err
}

// CellSplit is a table with some of its cells hidden, for [EvaluateCells].
type CellSplit struct {
	Train *Binary // the hidden cells are missing

	hidden, ones sparse.Pattern // those cells, and the ones among them
}

// HoldOutCells hides each known cell, zero or one, with the given probability.
func (b *Binary) HoldOutCells(fraction float64, seed int64) (CellSplit, error) {
	table, err := asMatrix(b)
	if err != nil {
		return CellSplit{}, fmt.Errorf("HoldOutCells: %w", err)
	}
	if valid := 0 < fraction && fraction < 1; !valid {
		return CellSplit{}, fmt.Errorf("HoldOutCells: the fraction is %v, and must be between 0 and 1", fraction)
	}
	if err := memory.Check("HoldOutCells", cells.HideBytes(fraction*table.cells.Known())); err != nil {
		return CellSplit{}, err
	}
	rows, columns := b.Dims()
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	hidden := sparse.Blank(rows, columns)
	for r := range rows {
		hidden.Col = table.cells.AppendSample(hidden.Col, r, fraction, random)
		hidden.Start[r+1] = hidden.Len()
	}
	if hidden.Len() == 0 {
		return CellSplit{}, fmt.Errorf("HoldOutCells: a fraction of %v hides none of the %d × %d cells", fraction, rows, columns)
	}
	var fold crossval.Fold
	fold.Train, fold.Test = table.cells.Hide(hidden, math.NaN())
	return b.splitOf(fold), nil
}

func (b *Binary) splitOf(fold crossval.Fold) CellSplit {
	train := *b
	train.dataset = b.derived(b.users, b.items)
	train.ones = fold.Train.Values.Pattern
	train.missing = fold.Train.Missing
	ones := fold.Test.Filter(func(_, k int) bool { return fold.Test.Val[k] == 1 })
	return CellSplit{&train, fold.Test.Pattern, ones}
}

// HTML gives the sizes of the two parts.
func (s CellSplit) HTML() string { return s.card().HTML() }

// String gives the sizes of the two parts.
func (s CellSplit) String() string { return s.card().String() }

func (s CellSplit) card() show.Card {
	card := s.Train.card()
	card.Add("held out", fmt.Sprintf("%s of the missing cells, of which %s are ones", show.Count(s.hidden.Len()), show.Count(s.ones.Len())))
	return card
}
