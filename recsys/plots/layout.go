package plots

import (
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/prefbook/prefbook/recsys/plots/internal/typeset"
)

const (
	fullScaleWidth = 4.5 * vg.Inch // a narrower figure has smaller type and marks,
	smallestScale  = 0.8           // down to this share of their size
	narrowestPanel = 1.6 * vg.Inch
	lowestPlot     = 0.5 * vg.Inch // of the area inside the axes
	headingLines   = 4
	labelLines     = 3
	mostRedraws    = 6
)

// shortfall is the height that a panel lacks. A figure grows by it, and is drawn again: its width is
// exact, but no name is dropped or covered for the sake of its height.
type shortfall struct {
	height vg.Length
	sized  bool // the user chose the height
}

func (s *shortfall) need(height vg.Length) { s.height = max(s.height, height) }

// prefer asks for height that is welcome, but not worth going against the user's choice.
func (s *shortfall) prefer(height vg.Length) {
	if !s.sized {
		s.need(height)
	}
}

// render draws the figure on a new sheet, and on taller ones until all of it has room.
func (f Figure) render(newSheet func(width, height vg.Length) *sheet) *sheet {
	scale := min(max(f.width/fullScaleWidth, smallestScale), 1)
	for redraws := 0; ; redraws++ {
		s := newSheet(f.width, f.height)
		s.Push()
		s.Scale(float64(scale), float64(scale))
		lacking := f.draw(draw.NewCanvas(s, f.width/scale, f.height/scale))
		s.Pop()
		if !(lacking > 0) || redraws == mostRedraws || f.height >= largestSide {
			return s
		}
		f.height = min(f.height+(lacking+1)*scale, largestSide)
	}
}

// draw returns the height that the figure lacks.
func (f Figure) draw(c draw.Canvas) vg.Length {
	c = heading(draw.Crop(c, margin, -margin, margin, -margin), f.title, titleSize)
	if len(f.panels) == 0 {
		return -c.Size().Y - 2*margin
	}
	columns := min(f.columns, max(int(c.Size().X/narrowestPanel), 1))
	tiles := draw.Tiles{Cols: columns, Rows: (len(f.panels) + columns - 1) / columns, PadX: 3 * margin, PadY: 2 * margin}
	lack := &shortfall{sized: f.sized}
	for first := 0; first < len(f.panels); first += columns {
		var row []placedPlot
		for k, p := range f.panels[first:min(first+columns, len(f.panels))] {
			row = append(row, p.place(tiles.At(c, k, first/columns), lack))
		}
		alignRows(row)
		for _, p := range row {
			if plt, fits := p.fitted(lack); fits {
				plt.Draw(p.canvas)
			}
		}
	}
	return lack.height * vg.Length(tiles.Rows)
}

// heading writes text at the top left of c, and returns the rest of c.
func heading(c draw.Canvas, text string, size vg.Length) draw.Canvas {
	if text == "" {
		return c
	}
	style := headingStyle(size)
	text = typeset.Box{Style: style, Width: c.Size().X, Lines: headingLines}.Fit(text)
	c.FillText(style, vg.Point{X: c.Min.X, Y: c.Max.Y}, text)
	return draw.Crop(c, 0, 0, 0, -style.Height(text)-1.3*margin)
}

// placedPlot is a panel's plot, whose axes are yet to be fitted, and the room that is left for it.
type placedPlot struct {
	panel  panel
	plot   *plot.Plot
	canvas draw.Canvas
}

// fitted returns a copy of the plot, with its axes fitted. It reports whether any room is left inside them.
func (p placedPlot) fitted(lack *shortfall) (*plot.Plot, bool) {
	plt := *p.plot
	return &plt, p.panel.fitAxes(&plt, p.canvas, lack)
}

// alignRows gives the panels that have named rows the same top and bottom, so that one reads across them.
func alignRows(row []placedPlot) {
	areas := map[int]vg.Rectangle{}
	bottom, top := vg.Length(0), vg.Length(math.Inf(1))
	for k, p := range row {
		if p.panel.rows == nil || len(row) == 1 {
			continue
		}
		if plt, fits := p.fitted(new(shortfall)); fits {
			areas[k] = plt.DataCanvas(p.canvas).Rectangle
			bottom, top = max(bottom, areas[k].Min.Y), min(top, areas[k].Max.Y)
		}
	}
	for k, area := range areas {
		row[k].canvas = draw.Crop(row[k].canvas, 0, 0, bottom-area.Min.Y, top-area.Max.Y)
	}
}

// place draws the panel's heading and its legend or colour scale, and returns its plot.
func (p panel) place(c draw.Canvas, lack *shortfall) placedPlot {
	c = heading(c, p.title, labelSize)
	plt := newPlot()
	switch {
	case p.custom != nil:
		*plt = *p.custom
		plt.Title.Text = fitLabel(plt.Title.Text, plt.Title.TextStyle, c.Size().X)
	case p.heat != nil:
		c = p.heat.drawKey(c)
		p.heat.addTo(plt)
	default:
		p.traces = p.binned()
		c = p.drawLegend(c, lack)
		p.addTraces(plt)
	}
	if p.rows != nil {
		nameRows(plt, p.rows)
		if len(p.traces) > 0 && p.traces[0].kind == intervalTrace {
			plt.Y.Padding = margin // so that no interval touches its name
		}
	}
	if p.labels != nil {
		p.labels.addTo(plt, lack)
	}
	return placedPlot{p, plt, c}
}

// fitAxes fits the labels and ticks to the room that the axes have. It reports whether any room is left.
func (p panel) fitAxes(plt *plot.Plot, c draw.Canvas, lack *shortfall) bool {
	blankX, blankY := plt.X, plt.Y
	// Each axis takes room from the other, so start with bare ones and settle in turns.
	for _, axis := range []*plot.Axis{&plt.X, &plt.Y} {
		axis.Label.Text = ""
		axis.Tick.Marker = plot.ConstantTicks{}
	}
	area := func() vg.Point {
		size := plt.DataCanvas(c).Size()
		return vg.Point{X: atLeast(size.X, tickSize), Y: atLeast(size.Y, tickSize)}
	}
	var turnLacks shortfall
	for range 3 {
		turnLacks = shortfall{sized: lack.sized}
		height := area().Y
		plt.Y.Tick = blankY.Tick
		plt.Y.Label.Text = fitLabel(p.yLabel, plt.Y.Label.TextStyle, max(height, lowestPlot))
		fitVertical(&plt.Y, height, c.Size().X, &turnLacks)

		width := area().X
		plt.X.Tick = blankX.Tick
		plt.X.Label.Text = fitLabel(p.xLabel, plt.X.Label.TextStyle, max(width, narrowestPanel/2))
		fitHorizontal(&plt.X, width, c.Size().Y)
		if ticks, named := namesOf(&plt.X); named { // gonum leaves no room for the first name's left half
			overhang := plt.X.Tick.Label.Rectangle(ticks[0].Label).Size().X/2 - vg.Length(plt.X.Norm(ticks[0].Value))*width
			plt.Y.Padding = max(blankY.Padding, overhang-2*margin)
		}
	}
	lack.need(turnLacks.height)
	size := plt.DataCanvas(c).Size()
	lack.need(lowestPlot - atLeast(size.Y, -lowestPlot))
	return size.X > 0 && size.Y > 0 && !math.IsInf(float64(size.X+size.Y), 0)
}

// atLeast is max, except that NaN gives way too.
func atLeast(length, least vg.Length) vg.Length {
	if length > least {
		return length
	}
	return least
}

// fitLabel wraps an axis's label. One that another handler sets, such as LaTeX, is left alone.
func fitLabel(label string, style text.Style, length vg.Length) string {
	if _, ours := style.Handler.(typeset.Handler); !ours {
		return label
	}
	return typeset.Box{Style: style, Width: length, Lines: labelLines}.Fit(label)
}
