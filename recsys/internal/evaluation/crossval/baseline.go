package crossval

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/recsys/internal/data/cells"
	"github.com/prefbook/prefbook/recsys/internal/models/axes"
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/models/gpca"
)

// Baseline is a trivial model, in the form of any other. The column means have no loadings. The row
// means have one axis, on which all columns load alike.
type Baseline struct {
	Mixture    bool // it has the form of multinomial PCA: every row is all of the first component, the columns' shares
	ByRow      bool
	PriorCells float64 // the imaginary cells, at the overall mean, that each row's mean includes
}

func (b Baseline) name(task Task) string {
	switch {
	case task.Recommend:
		return "popularity"
	case b.ByRow:
		return "the rows' means"
	}
	return "the columns' means"
}

// Fit returns the baseline with its prior filled in, and its columns.
func (b Baseline) Fit(t cells.Table, task Task, rank int) (Baseline, factor.Table) {
	columns := factor.NewTable(t.Values.Cols, rank+1)
	overall := overallMean(t, task)
	if !b.ByRow {
		biases := columnBiases(t, task, overall)
		logTotal := floats.LogSumExp(biases)
		for c, bias := range biases {
			if b.Mixture {
				copy(columns.Row(c), slices.Repeat([]float32{float32(math.Exp(bias - logTotal))}, rank))
			} else {
				columns.Row(c)[rank] = float32(bias)
			}
		}
		return b, columns
	}
	rows := t.Transpose().ColumnMoments()
	b.PriorCells = priorCells(rows, overall)
	bias := task.Family.Theta(overall)
	variance := 0.0 // of the rows' θ, so that their coordinates have a variance of 1
	for _, m := range rows {
		effect := task.Family.Theta(shrunk(m.Mean*m.Known, m.Known, overall, b.PriorCells)) - bias
		variance += effect * effect / float64(len(rows))
	}
	for c := range columns.Rows() {
		columns.Row(c)[0] = float32(math.Sqrt(variance))
		columns.Row(c)[rank] = float32(bias)
	}
	return b, columns
}

// Place finds rows' coordinates, given the columns that Fit returned.
func (b Baseline) Place(t cells.Table, columns factor.Table, family gpca.Family, rank int) axes.Placement {
	rows, width := t.Dims()
	p := axes.Placement{Means: factor.NewTable(rows, rank+1), Deviations: factor.NewTable(rows, rank)}
	prior := slices.Repeat([]float32{1}, rank)
	loading := float64(columns.Row(0)[0])
	bias := float64(columns.Row(0)[rank])
	for r := range rows {
		p.Means.Row(r)[rank] = 1
		copy(p.Deviations.Row(r), prior)
		if b.Mixture {
			p.Means.Row(r)[0] = 1
		}
		if !b.ByRow || loading == 0 {
			continue
		}
		_, values := t.Values.Row(r)
		known := float64(width - t.Missing.Count(r))
		mean := shrunk(floats.Sum(values), known, family.Mean(bias), b.PriorCells)
		p.Means.Row(r)[0] = float32((family.Theta(mean) - bias) / loading)
		p.Deviations.Row(r)[0] = float32(math.Sqrt(b.PriorCells / (b.PriorCells + known)))
	}
	return p
}

func (b Baseline) model(t cells.Table, task Task) axes.Model {
	b, columns := b.Fit(t, task, 1)
	return axes.Model{Rows: b.Place(t, columns, task.Family, 1).Means, Columns: columns}
}

// overallMean is that of all known cells. Half an imaginary count keeps its θ finite.
func overallMean(t cells.Table, task Task) float64 {
	sum := floats.Sum(t.Values.Val)
	if task.Family == gpca.Gaussian {
		return sum / max(t.Known(), 1)
	}
	return (sum + 0.5) / (t.Known() + 1)
}

// columnBiases shrinks the means of binary columns. Other columns may have units of their own.
func columnBiases(t cells.Table, task Task, overall float64) []float64 {
	if !task.Binary {
		return task.Family.Biases(t)
	}
	moments := t.ColumnMoments()
	prior := 1.0 // a ranking by popularity gains nothing from more
	if !task.Recommend {
		prior = priorCells(moments, overall)
	}
	biases := make([]float64, len(moments))
	for c, m := range moments {
		biases[c] = task.Family.Theta(shrunk(m.Mean*m.Known, m.Known, overall, prior))
	}
	return biases
}

func shrunk(sum, known, overall, priorCells float64) float64 {
	return (sum + priorCells*overall) / (known + priorCells)
}

// The limits of priorCells.
const leastPrior, mostPrior = 0.1, 1e4

// priorCells is the empirical Bayes weight of the overall mean: the variance within lines over that
// between their true means, by a one-way analysis of variance.
func priorCells(lines []cells.Moments, overall float64) float64 {
	var within, between, known, count float64
	for _, m := range lines {
		if m.Known > 0 {
			within += m.Scatter
			between += m.Known * (m.Mean - overall) * (m.Mean - overall)
			known += m.Known
			count++
		}
	}
	if known <= count {
		return mostPrior
	}
	noise := within / (known - count)
	signal := (between - (count-1)*noise) / known
	if signal <= 0 {
		return mostPrior
	}
	return min(max(noise/signal, leastPrior), mostPrior)
}
