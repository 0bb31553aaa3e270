package plots

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/prefbook/prefbook/recsys/plots/internal/typeset"
)

// annotations are a biplot's named arrows and named points.
type annotations struct {
	arrows, points []named
	optional       bool // leave out any arrow whose name has no room near its tip

	lack *shortfall
}

type named struct {
	point
	name string
}

// addTo widens the axes, so that arrows have room in every direction.
func (a annotations) addTo(p *plot.Plot, lack *shortfall) {
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		room := (axis.Max - axis.Min) / 4
		axis.Min = min(axis.Min, -room)
		axis.Max = max(axis.Max, room)
	}
	a.lack = lack
	p.Add(a)
}

// Plot implements plot.Plotter. The arrows are stretched to fill the plot.
func (a annotations) Plot(c draw.Canvas, p *plot.Plot) {
	overshoot := 0.0
	for _, tip := range a.arrows {
		overshoot = max(overshoot, tip.x/p.X.Max, tip.x/p.X.Min, tip.y/p.Y.Max, tip.y/p.Y.Min)
	}
	stretch := 0.85 / cmp.Or(overshoot, 1)
	toX, toY := p.Transforms(&c)
	origin := vg.Point{X: toX(0), Y: toY(0)}
	labels := newLabeller(c, slices.Concat(a.points, a.arrows))
	require := func(k int, at vg.Point) {
		if !labels.place(k, at, at.Sub(origin), false) {
			a.lack.need(c.Size().Y / 3)
		}
	}

	tips := make([]vg.Point, len(a.arrows))
	for k, tip := range a.arrows {
		tips[k] = vg.Point{X: toX(stretch * tip.x), Y: toY(stretch * tip.y)}
		labels.lines = append(labels.lines, segment{origin, tips[k]})
		labels.keepClear(tips[k], 2)
	}
	ring := draw.GlyphStyle{Color: ink, Radius: 3.6, Shape: draw.RingGlyph{}}
	for _, row := range a.points {
		at := vg.Point{X: toX(row.x), Y: toY(row.y)}
		c.DrawGlyph(ring, at)
		labels.keepClear(at, ring.Radius)
	}
	for k, row := range a.points {
		require(k, vg.Point{X: toX(row.x), Y: toY(row.y)})
	}
	for k, tip := range tips {
		if !a.optional {
			require(len(a.points)+k, tip)
		} else if tip == origin || labels.crowded() || !labels.place(len(a.points)+k, tip, tip.Sub(origin), true) {
			continue
		}
		drawArrow(c, origin, tip)
	}
	labels.draw()
}

func drawArrow(c draw.Canvas, from, to vg.Point) {
	angle := math.Atan2(float64(to.Y-from.Y), float64(to.X-from.X))
	barb := func(turn float64) vg.Point { return to.Sub(towards(angle + turn).Scale(5)) }
	c.StrokeLines(draw.LineStyle{Color: ink, Width: 0.8}, []vg.Point{from, to}, []vg.Point{barb(0.4), to, barb(-0.4)})
}

func towards(angle float64) vg.Point {
	sin, cos := math.Sincos(angle)
	return vg.Point{X: vg.Length(cos), Y: vg.Length(sin)}
}

const (
	nearby   vg.Length = 6  // the distance up to which a label needs no line to what it names
	farthest vg.Length = 45 // from its arrow, for a label that may be left out
)

type segment [2]vg.Point

// crosses reports whether any of the segment is in the box: their bounds overlap, and the box has corners on both of its sides.
func (s segment) crosses(box vg.Rectangle) bool {
	bounds := vg.Rectangle{
		Min: vg.Point{X: min(s[0].X, s[1].X), Y: min(s[0].Y, s[1].Y)},
		Max: vg.Point{X: max(s[0].X, s[1].X), Y: max(s[0].Y, s[1].Y)},
	}
	along := s[1].Sub(s[0])
	side := func(x, y vg.Length) vg.Length { return along.X*(y-s[0].Y) - along.Y*(x-s[0].X) }
	sides := []vg.Length{side(box.Min.X, box.Min.Y), side(box.Min.X, box.Max.Y), side(box.Max.X, box.Min.Y), side(box.Max.X, box.Max.Y)}
	return overlap(bounds, box) && slices.Min(sides) < 0 && slices.Max(sides) > 0
}

// labeller sets labels in a plot so that none covers another, or an arrow.
type labeller struct {
	canvas draw.Canvas
	style  draw.TextStyle
	texts  []string
	taken  []vg.Rectangle
	lines  []segment // that no label may cover
	placed []label
	area   vg.Length // of the labels placed
}

type label struct {
	text   string
	box    vg.Rectangle
	leader []vg.Point // from the box to what it names, if that is far
}

func newLabeller(c draw.Canvas, all []named) *labeller {
	l := &labeller{canvas: c, style: textStyle(tickSize - 1)}
	l.style.Color, l.style.XAlign, l.style.YAlign = printInk, draw.XCenter, draw.YCenter
	for _, n := range all {
		l.texts = append(l.texts, n.name)
	}
	l.texts, _ = typeset.Box{Style: l.style, Width: min(c.Size().X/2.5, 1.8*vg.Inch), Lines: 2}.FitAll(l.texts)
	return l
}

// crowded reports whether more labels would hide too many of the points.
func (l *labeller) crowded() bool { return l.area > l.canvas.Size().X*l.canvas.Size().Y/6 }

func (l *labeller) keepClear(at vg.Point, radius vg.Length) {
	reach := vg.Point{X: radius, Y: radius}
	l.taken = append(l.taken, vg.Rectangle{Min: at.Sub(reach), Max: at.Add(reach)})
}

// place finds the free spot for text k that is nearest to a point, in the given direction if possible.
// It reports whether there is one. An optional text must be near, with a line to the point that no label covers.
func (l *labeller) place(k int, at, direction vg.Point, optional bool) bool {
	const turns = 16
	reach := l.canvas.Size().X + l.canvas.Size().Y
	if optional {
		reach = farthest
	}
	size := vg.Point{X: l.style.Width(l.texts[k]) + 3, Y: l.style.Height(l.texts[k]) + 1}
	outward := math.Atan2(float64(direction.Y), float64(direction.X))
	for distance := nearby - 1; distance <= reach; distance += 4 {
		for turn := range turns {
			side := float64(1 - 2*(turn%2))
			heading := towards(outward + side*float64((turn+1)/2)*2*math.Pi/turns)
			touch := at.Add(heading.Scale(distance))
			box := boxBeyond(touch, heading, size)
			leader := segment{touch, at}
			if !l.free(box) || optional && slices.ContainsFunc(l.placed, func(other label) bool { return leader.crosses(other.box) }) {
				continue
			}
			if optional {
				l.lines = append(l.lines, leader)
			}
			placed := label{text: l.texts[k], box: box}
			if distance > nearby {
				placed.leader = leader[:]
			}
			l.placed = append(l.placed, placed)
			l.taken = append(l.taken, box)
			l.area += size.X * size.Y
			return true
		}
	}
	return false
}

// boxBeyond is a box whose edge touches a point, and which lies on its far side, as seen along a heading.
func boxBeyond(touch, heading, size vg.Point) vg.Rectangle {
	longer := max(heading.X, -heading.X, heading.Y, -heading.Y)
	corner := vg.Point{X: touch.X + (heading.X/longer-1)*size.X/2, Y: touch.Y + (heading.Y/longer-1)*size.Y/2}
	return vg.Rectangle{Min: corner, Max: corner.Add(size)}
}

func (l *labeller) free(box vg.Rectangle) bool {
	return l.canvas.Contains(box.Min) && l.canvas.Contains(box.Max) &&
		!slices.ContainsFunc(l.taken, func(other vg.Rectangle) bool { return overlap(box, other) }) &&
		!slices.ContainsFunc(l.lines, func(line segment) bool { return line.crosses(box) })
}

func overlap(a, b vg.Rectangle) bool {
	return a.Min.X < b.Max.X && b.Min.X < a.Max.X && a.Min.Y < b.Max.Y && b.Min.Y < a.Max.Y
}

// draw sets the labels on cards, so that they read over the points on any page.
func (l *labeller) draw() {
	for _, placed := range l.placed {
		l.canvas.StrokeLines(draw.LineStyle{Color: ink, Width: 0.5, Dashes: []vg.Length{1, 1}}, placed.leader)
	}
	for _, placed := range l.placed {
		l.canvas.SetColor(faded(sequential[0], 0.88))
		l.canvas.Fill(placed.box.Path())
		middle := placed.box.Min.Add(placed.box.Size().Scale(0.5))
		l.canvas.FillText(l.style, middle.Add(vg.Point{Y: l.style.Font.Size / 8}), placed.text)
	}
}
