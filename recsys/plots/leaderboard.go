package plots

import (
	"errors"
	"fmt"
	"math"
	"reflect"

	"github.com/go-gota/gota/dataframe"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot/vg"
)

// Leaderboard shows the n best items of a leaderboard, or of its Elo form, as dots with any 95% intervals. It
// draws only the first group of the frame, as items in different groups cannot be compared.
func Leaderboard(board dataframe.DataFrame, n int) Figure {
	if n < 1 || n > mostBars {
		return failed("Leaderboard", fmt.Errorf("n is %d, and must be from 1 to %d", n, mostBars))
	}
	r := read(board)
	value, label := "strength", "strength (log-odds)"
	if r.has("rating") {
		value, label = "rating", "rating (Elo scale)"
	}
	points := pair(r.numbers(value), r.numbers(value))
	r.addIntervals(points)
	names, groups := r.titled("item"), make([]string, len(points))
	if r.has("group") {
		groups = r.texts("group")
	}
	if r.err != nil {
		return failed("Leaderboard", r.err)
	}
	if r.has("low") {
		label += ", with 95% interval"
	}
	rows := groupBy(groups)[0].rows
	rows = rows[:min(n, len(rows))]
	f := single(intervals(label, pick(names, rows), pick(points, rows)))
	f.height = rowsHeight(len(rows))
	return f
}

// Paths draws a frame from a DynamicModel's Paths: each item's strength in time, with any 95% band.
func Paths(paths dataframe.DataFrame) Figure {
	r := read(paths)
	p := panel{yLabel: "strength (log-odds)", traces: grouped(r.points("date", "strength", true), r.titled("item"), line)}
	if r.has("low") {
		p.yLabel += ", with 95% band"
	}
	return r.figure("Paths", p)
}

// League is a model of games, such as a fitted BradleyTerry or DynamicBradleyTerry.
type League interface {
	WinChances(items ...string) dataframe.DataFrame
}

// WinChances shows the chance that each row's item beats each column's, on neutral ground. With no items
// named, it takes the ten best.
func WinChances(board League, items ...string) Figure {
	if board == nil || reflect.ValueOf(board).IsZero() {
		return failed("WinChances", errNothing)
	}
	r := read(board.WinChances(items...))
	if r.err != nil {
		return failed("WinChances", r.err)
	}
	names := r.texts(r.df.Names()[0])
	chances := mat.NewDense(len(names), len(names), nil)
	for row := range names {
		for column := range names {
			chances.Set(row, column, r.df.Elem(row, 1+column).Float())
		}
		chances.Set(row, row, math.NaN())
	}
	f := heatFigure("WinChances", chances, names, names)
	f.height += 0.8 * vg.Inch // for the columns' names
	return f.XLabel("chance that the row beats the column")
}

// Calibration draws frames from recsys.Calibration: how often results came true against the chance that
// they were given, with 95% bands. A calibrated model lies on the diagonal. Name several with Legend.
func Calibration(curves ...dataframe.DataFrame) Figure {
	if len(curves) == 0 {
		return failed("Calibration", errNothing)
	}
	if len(curves) > mostGroups {
		return failed("Calibration", errors.New("there are too many curves to tell apart"))
	}
	p := panel{xLabel: "predicted chance", yLabel: "share that came true"}
	for k, curve := range curves {
		r := read(curve)
		t := line("", r.points("predicted", "observed", true))
		if r.err != nil {
			return failed("Calibration", r.err)
		}
		if len(curves) > 1 {
			t.name = fmt.Sprintf("model %d", k+1)
		}
		p.traces = append(p.traces, t)
	}
	p.traces = append(p.traces, diagonal(len(curves)))
	return single(p).usually(4.6*vg.Inch, 4*vg.Inch)
}

// diagonal is a grey line with too many points to get markers, for the given place among a panel's traces.
func diagonal(place int) trace {
	ends := floats.Span(make([]float64, mostMarkers+1), 0, 1)
	t := line("", pair(ends, ends))
	t.index = len(colors) - 1 - place
	return t
}
