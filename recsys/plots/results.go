package plots

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/go-gota/gota/dataframe"
	"gonum.org/v1/plot/vg"

	"github.com/prefbook/prefbook/recsys"
)

// Iterated is a model that was fitted step by step, as most in recsys are.
type Iterated interface {
	History() dataframe.DataFrame // "step", "objective"
}

// Convergence shows each model's objective at each step of its fit. Name several with Legend.
func Convergence(models ...Iterated) Figure {
	p := panel{xLabel: "step", yLabel: "objective"}
	for k, m := range models {
		r := read(m.History())
		if errors.Is(r.err, errNothing) {
			return failed("Convergence", fmt.Errorf("model %d took no steps", k+1))
		}
		p.traces = append(p.traces, line("", r.points("step", "objective", false)))
		if r.err != nil {
			return failed("Convergence", r.err)
		}
		if len(models) > 1 {
			p.traces[k].name = fmt.Sprintf("model %d", k+1)
		}
	}
	if len(models) == 0 {
		return failed("Convergence", errNothing)
	}
	return single(p)
}

// Comparison shows each model's mean and 95% interval, in a panel for each metric. Intervals that
// overlap may still differ: the comparison's paired tests decide that.
func Comparison(c *recsys.Comparison) Figure {
	if c == nil {
		return failed("Comparison", errNothing)
	}
	r := read(c.Intervals())
	models, points := r.texts("model"), r.points("mean", "mean", true)
	if r.err != nil {
		return failed("Comparison", r.err)
	}
	var f Figure
	for _, metric := range groupBy(r.texts("metric")) {
		dots := slices.Repeat([]point{at(math.NaN(), 0)}, len(c.Models())) // a model keeps its row where it has no value
		for _, row := range metric.rows {
			dots[slices.Index(c.Models(), models[row])] = points[row]
		}
		f.panels = append(f.panels, intervals(metric.key, c.Models(), dots))
	}
	return f.arrange(2, 4.5*vg.Inch, rowsHeight(len(c.Models())))
}

func intervals(metric string, names []string, points []point) panel {
	for row := range points {
		points[row].y = float64(-row)
	}
	return panel{xLabel: metric, rows: names, traces: []trace{{kind: intervalTrace, points: points}}}
}

// arrange lays the panels out in rows, each panel of the given size.
func (f Figure) arrange(columns int, width, height vg.Length) Figure {
	f.columns = min(columns, len(f.panels))
	f.width = max(vg.Length(f.columns)*width, defaultWidth)
	f.height = vg.Length((len(f.panels)+f.columns-1)/f.columns) * height
	return f
}

// Search shows a search's metric against the setting that took the most values, with 95% bands, and a
// line for each combination of the other settings. A random search over several settings gets plain points.
func Search(result *recsys.SearchResult) Figure {
	if result == nil {
		return failed("Search", errNothing)
	}
	r := read(result.DataFrame())
	names := r.df.Names()
	settings, metric := names[:len(names)-3], names[len(names)-3]
	if r.has("model") {
		return Dots(r.df, "model", metric)
	}
	x := slices.MaxFunc(settings, func(a, b string) int { return len(groupBy(r.texts(a))) - len(groupBy(r.texts(b))) })
	keys := make([]string, r.df.Nrow())
	for _, name := range slices.DeleteFunc(settings, func(name string) bool { return name == x }) {
		for row, value := range r.texts(name) {
			if keys[row] != "" {
				keys[row] += ", "
			}
			keys[row] += name + " " + value
		}
	}
	points := r.points(x, metric, true)
	traces := grouped(points, keys, line)
	if len(traces) > len(points)/2 { // as after a random search, where no two trials share a line
		traces = []trace{scatter("", points)}
	}
	return r.figure("Search", panel{xLabel: x, yLabel: metric, logX: spansDecades(r.numbers(x)), traces: traces})
}

// spansDecades reports whether a setting's values read best on a logarithmic axis.
func spansDecades(values []float64) bool {
	return len(values) > 0 && slices.Min(values) > 0 && slices.Max(values) >= 8*slices.Min(values)
}

// Choice shows what LogisticPCA's Choose found: the held-out log-loss against the penalty, with a line for
// each rank. If it tried only one penalty, the line is against the rank.
func Choice(choice *recsys.Choice) Figure {
	if choice == nil {
		return failed("Choice", errNothing)
	}
	const metric = "log-loss"
	r := read(choice.DataFrame())
	x, by := "penalty", "rank"
	if len(groupBy(r.texts(x))) == 1 {
		x, by = by, x
	}
	keys := r.texts(by)
	for row, key := range keys {
		keys[row] = by + " " + key
	}
	lines := grouped(r.points(x, metric, true), keys, line)
	return r.figure("Choice", panel{xLabel: x, yLabel: "held-out " + metric, logX: spansDecades(r.numbers(x)), traces: lines})
}
