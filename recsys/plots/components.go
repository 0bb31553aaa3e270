package plots

import (
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/plot/vg"

	"github.com/prefbook/prefbook/recsys"
	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

var errNoComponents = errors.New("the model is nil; did its Fit fail?")

// sharesInUse is each axis's share, or 0 if only rounding error is left of the axis.
func sharesInUse(m *recsys.ComponentModel) []float64 {
	const leastShare, leastSize = 1e-6, 1e-12
	r := read(m.Axes())
	shares := r.numbers("share")
	for k, size := range r.numbers("size") {
		if size < leastSize || shares[k] < leastShare {
			shares[k] = 0
		}
	}
	return shares
}

// Scree draws each axis's share of what the model explains.
func Scree(m *recsys.ComponentModel) Figure {
	if m == nil {
		return failed("Scree", errNoComponents)
	}
	bars := trace{kind: columnTrace, thickness: 0.75}
	label := "axis (none is in use: the penalty shrank them all to 0)"
	for k, share := range sharesInUse(m) {
		bars.points = append(bars.points, at(float64(k+1), share))
		if share > 0 {
			label = "axis"
		}
	}
	return single(panel{xLabel: label, yLabel: "share of all the axes", traces: []trace{bars}})
}

// ROC draws a curve for each report. Name them with Legend.
func ROC(reports ...*recsys.BinaryReport) Figure {
	if len(reports) == 0 || slices.Contains(reports, nil) {
		return failed("ROC", errors.New("a report is missing; did its evaluation fail?"))
	}
	var r *reader
	p := panel{xLabel: "false positive rate", yLabel: "true positive rate"}
	for _, report := range reports {
		r = read(report.ROC())
		p.traces = append(p.traces, line(fmt.Sprintf("AUC %.3f", report.AUC), r.points(p.xLabel, p.yLabel, false)))
	}
	return r.figure("ROC", p).usually(5.2*vg.Inch, 3.6*vg.Inch)
}

// The most rows and columns that Reconstruction shows.
const shownRows, shownColumns = 200, 100

// Reconstruction sets a model's data beside the values that it expects, on one colour scale. Rows and
// columns are in the order of the first axis, and missing cells are orange. Of a large table it shows
// 200 evenly spaced rows, and the 100 columns that vary most, and its axes say so.
func Reconstruction(m *recsys.ComponentModel) Figure {
	if m == nil {
		return failed("Reconstruction", errNoComponents)
	}
	data := m.Data()
	coordinates, loadings, _ := m.Factors()
	rows := evenly(ids.Descending[int](mat.Col(nil, 0, coordinates)), shownRows)
	columns := ids.Descending[int](spreads(data, rows))
	columns = columns[:min(len(columns), shownColumns)]
	columns = pick(columns, ids.Descending[int](pick(mat.Col(nil, 0, loadings), columns)))
	expected, err := m.Reconstruct(pick(data.Rows(), rows)...)
	if err != nil {
		return failed("Reconstruction", err)
	}
	var names []string
	if len(columns) <= 20 {
		names = pick(data.Columns(), columns)
	}
	height, width := data.Dims()
	ofRows, ofColumns := show.Part(len(rows), height)+" rows", show.Part(len(columns), width)+" columns"
	side := func(title string, at func(k, column int) float64) Figure {
		cells := mat.NewDense(len(rows), len(columns), nil)
		cells.Apply(func(k, c int, _ float64) float64 { return at(k, columns[c]) }, cells)
		if names == nil {
			return heatFigure("Reconstruction", cells, nil, nil).Title(title).XLabel(ofColumns).YLabel(ofRows)
		}
		return heatFigure("Reconstruction", cells.T(), names, nil).Title(title).XLabel(ofRows) // names read best across
	}
	f := Beside(side("data", func(k, c int) float64 { return data.At(rows[k], c) }), side("reconstruction", expected.At))
	if f.Err == nil {
		a, b := f.panels[0].heat, f.panels[1].heat
		a.low, a.high = min(a.low, b.low), max(a.high, b.high)
		if a.low < 0 && a.high > 0 {
			a.low, a.high = min(a.low, -a.high), max(a.high, -a.low)
		}
		b.low, b.high, a.gap = a.low, a.high, colors[1]
		f = f.edit(func(p *panel) { p.kind = "heat map of " + ofRows + " and " + ofColumns })
	}
	if names != nil {
		f.columns, f.width, f.height = 1, 7.5*vg.Inch, 2*rowsHeight(len(names))
	}
	return f
}

// evenly keeps at most n values, evenly spaced.
func evenly(values []int, n int) []int {
	kept := make([]int, min(n, len(values)))
	for k := range kept {
		kept[k] = values[(2*k+1)*len(values)/(2*len(kept))]
	}
	return kept
}

// spreads is each column's standard deviation over its known cells in the given rows.
func spreads(data *recsys.Matrix, rows []int) []float64 {
	_, columns := data.Dims()
	deviations, known := make([]float64, columns), make([]float64, 0, len(rows))
	for c := range deviations {
		known = known[:0]
		for _, r := range rows {
			if x := data.At(r, c); finite(x) {
				known = append(known, x)
			}
		}
		if len(known) > 0 && floats.Min(known) < floats.Max(known) {
			deviations[c] = stat.StdDev(known, nil)
		}
	}
	return deviations
}
