package plots

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/prefbook/prefbook/recsys"
)

// The arrows that a biplot chooses from, and the most that it draws of them.
const arrowCandidates, mostArrows = 60, 10

// Biplot draws the rows as points on the first two axes, and the given columns as arrows: a row that
// lies far along an arrow scores high in that column. With no columns given, it picks those that weigh
// most, as far as their names have room. The arrows share one scale, which is not the points'.
func Biplot(m *recsys.ComponentModel, columns ...string) Figure { return BiplotBy(m, nil, columns...) }

// BiplotBy is Biplot with a colour for each group. Row k is in groups[k].
func BiplotBy(m *recsys.ComponentModel, groups []string, columns ...string) Figure {
	if m == nil {
		return failed("Biplot", errNoComponents)
	}
	coordinates, loadings, _ := m.Factors()
	rows, rank := coordinates.Dims()
	switch {
	case rank < 2:
		return failed("Biplot", errors.New("the model has one axis, and needs two"))
	case groups == nil:
		groups = make([]string, rows)
	case len(groups) != rows:
		return failed("Biplot", fmt.Errorf("got %d groups for %d rows", len(groups), rows))
	}
	xs := mat.Col(nil, 0, coordinates)
	points, names := pair(xs, mat.Col(nil, 1, coordinates)), m.Data().Columns()
	all := pair(mat.Col(nil, 0, loadings), mat.Col(nil, 1, loadings))

	var chosen []int
	for _, name := range columns {
		if chosen = append(chosen, slices.Index(names, name)); slices.Contains(chosen, -1) {
			return failed("Biplot", fmt.Errorf("the model has no column %q", name))
		}
	}
	if chosen == nil { // a long arrow means little if its column hardly varies
		weights := spreads(m.Data(), evenly(descending(xs), 1000))
		for c, tip := range all {
			weights[c] *= math.Hypot(tip.x, tip.y)
		}
		chosen = descending(weights)[:min(len(names), arrowCandidates)]
	}
	a := arrows{tips: pick(all, chosen), names: pick(names, chosen), optional: len(columns) == 0}
	p := panel{xLabel: "axis 1", yLabel: "axis 2", traces: grouped(points, groups, scatter), finish: a.addTo}
	return new(reader).figure("Biplot", p).Size(7, 4.8)
}

// arrows are named vectors from the origin, stretched to fill the plot.
type arrows struct {
	tips     []point
	names    []string
	optional bool // leave out any whose name would cover an earlier one
}

// addTo widens the axes, so that arrows have room in every direction.
func (a arrows) addTo(p *plot.Plot) {
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		room := (axis.Max - axis.Min) / 4
		axis.Min, axis.Max = min(axis.Min, -room), max(axis.Max, room)
	}
	p.Add(a)
}

// Plot implements plot.Plotter.
func (a arrows) Plot(c draw.Canvas, p *plot.Plot) {
	overshoot := 0.0
	for _, tip := range a.tips {
		overshoot = max(overshoot, tip.x/p.X.Max, tip.x/p.X.Min, tip.y/p.Y.Max, tip.y/p.Y.Min)
	}
	stretch := 0.9 / cmp.Or(overshoot, 1)
	toX, toY := p.Transforms(&c)
	origin, style, stroke := vg.Point{X: toX(0), Y: toY(0)}, textStyle(tickSize), draw.LineStyle{Color: ink, Width: 0.8}
	var taken []vg.Rectangle
	var labels []string
	for k, tip := range a.tips {
		end, name := vg.Point{X: toX(stretch * tip.x), Y: toY(stretch * tip.y)}, fit(a.names[k], style, c.Size().X/3)
		box := labelBox(c, end, tip, vg.Point{X: style.Width(name) + 4, Y: 1.3 * tickSize})
		covers := slices.ContainsFunc(taken, func(b vg.Rectangle) bool {
			return box.Min.X < b.Max.X && b.Min.X < box.Max.X && box.Min.Y < b.Max.Y && b.Min.Y < box.Max.Y
		})
		if a.optional && (covers || len(taken) == mostArrows) {
			continue
		}
		taken = append(taken, box)
		heading := math.Atan2(float64(end.Y-origin.Y), float64(end.X-origin.X))
		barb := func(turn float64) vg.Point {
			return end.Sub(vg.Point{X: vg.Length(math.Cos(heading + turn)), Y: vg.Length(math.Sin(heading + turn))}.Scale(5))
		}
		c.StrokeLines(stroke, []vg.Point{origin, end}, []vg.Point{barb(0.4), end, barb(-0.4)})
		labels = append(labels, name)
	}
	style.Color, style.XAlign, style.YAlign = printInk, draw.XCenter, draw.YCenter
	for k, box := range taken { // on cards, so that they read over the points on any page
		c.SetColor(faded(sequential[0], 0.85))
		c.Fill(box.Path())
		c.FillText(style, box.Min.Add(box.Size().Scale(0.5)), labels[k])
	}
}

// labelBox puts a label of the given size just beyond an arrow's end, and within the canvas.
func labelBox(c draw.Canvas, end vg.Point, direction point, size vg.Point) vg.Rectangle {
	corner := end
	if direction.x < 0 {
		corner.X -= size.X
	}
	if direction.y < 0 {
		corner.Y -= size.Y
	}
	corner.X = max(min(corner.X, c.Max.X-size.X), c.Min.X)
	return vg.Rectangle{Min: corner, Max: corner.Add(size)}
}
