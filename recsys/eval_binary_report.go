package recsys

import (
	"fmt"
	"math"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/metrics"
	"github.com/prefbook/prefbook/recsys/internal/output/gota"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// BinaryReport says how well scores tell ones from zeros. The errors are shares, not percentages,
// and each uses one threshold for all cells.
type BinaryReport struct {
	Cells, Ones int

	MinimumError  float64 // the least share of cells that any threshold gets wrong
	Threshold     float64 // reaches it, if scores at or above it are called ones; +Inf if none should be
	BalancedError float64 // where false positives and false negatives are at the same rate; ties are split
	AUC           float64 // the chance that a one outscores a zero; a tie counts half

	// LogLoss is the mean negative log-likelihood of a cell. A linear ComponentModel's scores are read as
	// probabilities from 0.001 to 0.999. It is NaN for any model whose scores only rank.
	LogLoss float64

	curve   metrics.Curve
	heldOut bool

	unknownRows, unknownColumns string // those that the model lacks
}

func newBinaryReport(caller string, curve metrics.Curve, loss float64) (*BinaryReport, error) {
	zeros, ones := curve.Totals()
	if zeros == 0 || ones == 0 {
		return nil, fmt.Errorf("%s: there are %v ones and %v zeros to measure, and both are needed", caller, ones, zeros)
	}
	r := &BinaryReport{
		Cells: int(zeros + ones), Ones: int(ones), curve: curve,
		BalancedError: curve.BalancedError(), AUC: curve.AUC(), LogLoss: loss / (zeros + ones),
	}
	r.MinimumError, r.Threshold = curve.MinimumError()
	return r, nil
}

// DataFrame has one row: "minimum error", "balanced error", "AUC" and, where there is one, "log-loss".
func (r *BinaryReport) DataFrame() dataframe.DataFrame {
	df := dataframe.New(
		gota.Floats("minimum error", []float64{r.MinimumError}),
		gota.Floats("balanced error", []float64{r.BalancedError}),
		gota.Floats("AUC", []float64{r.AUC}))
	if math.IsNaN(r.LogLoss) {
		return df
	}
	return df.Mutate(gota.Floats("log-loss", []float64{r.LogLoss}))
}

// ROC lists the corners of the exact ROC curve: "false positive rate" and "true positive rate".
func (r *BinaryReport) ROC() dataframe.DataFrame {
	zeros, ones := r.curve.Totals()
	x, y := make([]float64, len(r.curve)), make([]float64, len(r.curve))
	for k, p := range r.curve {
		x[k] = float64(p.False) / zeros
		y[k] = float64(p.True) / ones
	}
	return dataframe.New(gota.Floats("false positive rate", x), gota.Floats("true positive rate", y))
}

// HTML shows the results.
func (r *BinaryReport) HTML() string { return r.card().HTML() }

// String shows the results in plain text.
func (r *BinaryReport) String() string { return r.card().String() }

func (r *BinaryReport) size() string {
	kind := "cells"
	if r.heldOut {
		kind = "held-out cells"
	}
	return fmt.Sprintf("%s %s, of which %s are ones", show.Count(r.Cells), kind, show.Count(r.Ones))
}

func (r *BinaryReport) card() show.Card {
	card := show.Card{Facts: []show.Fact{{Label: "measured on", Value: r.size()}}, Tables: []show.Table{Show(r.DataFrame()).grid("")}}
	card.Add("rows unknown to the model, scored as the average row", r.unknownRows)
	card.Add("columns unknown to the model, scored as the average column", r.unknownColumns)
	return card
}
