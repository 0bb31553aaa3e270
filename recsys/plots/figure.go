// Package plots makes each usual figure in one call, from a frame or a model.
//
// Figures share one colour-blind-safe style, read on light and dark pages, and stay small however many
// points they have. A notebook shows a Figure by itself; Save writes SVG, PNG or PDF.
package plots

import (
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	defaultWidth, defaultHeight = 6.2 * vg.Inch, 3.3 * vg.Inch
	widest                      = 9 * vg.Inch // of figures set side by side
	margin                      = vg.Length(6)
)

// Figure is a picture that is ready to show. Its methods return a changed copy, so they can be chained.
// Like a gota frame, it carries the error of the call that made it.
type Figure struct {
	Err error

	title         string
	panels        []panel
	columns       int
	width, height vg.Length
}

// panel is one pair of axes.
type panel struct {
	title, xLabel, yLabel string
	logX, logY            bool
	traces                []trace
	rows                  []string           // names for the y axis, from the top: row k is at y = −k
	heat                  *heat              // cells to colour
	finish                func(p *plot.Plot) // anything else; it runs last
}

func single(p panel) Figure {
	return Figure{panels: []panel{p}, columns: 1, width: defaultWidth, height: defaultHeight}
}

func failed(name string, err error) Figure { return Figure{Err: fmt.Errorf("plots.%s: %w", name, err)} }

// Custom makes a figure in the shared style, for build to fill with gonum/plot's own plotters.
func Custom(build func(p *plot.Plot)) Figure {
	p := newPlot()
	build(p) // now, not at each drawing: a notebook's variables may have changed by then
	return single(panel{finish: func(blank *plot.Plot) { *blank = *p }})
}

// Beside sets figures side by side.
func Beside(figures ...Figure) Figure {
	var row Figure
	for _, f := range figures {
		if err := f.check(); err != nil {
			return Figure{Err: err}
		}
		if f.title != "" {
			f = f.edit(func(*panel) {})
			f.panels[0].title = f.title
		}
		row.panels = append(row.panels, f.panels...)
		row.width, row.height = min(row.width+f.width, widest), max(row.height, f.height)
	}
	row.columns = len(row.panels)
	return row
}

func (f Figure) check() error {
	if f.Err == nil && len(f.panels) == 0 {
		return errors.New("plots: the figure is empty")
	}
	return f.Err
}

func (f Figure) edit(change func(p *panel)) Figure {
	f.panels = slices.Clone(f.panels)
	for k := range f.panels {
		change(&f.panels[k])
	}
	return f
}

// Title sets the heading.
func (f Figure) Title(text string) Figure {
	f.title = text
	return f
}

// XLabel names the horizontal axis.
func (f Figure) XLabel(text string) Figure { return f.edit(func(p *panel) { p.xLabel = text }) }

// YLabel names the vertical axis.
func (f Figure) YLabel(text string) Figure { return f.edit(func(p *panel) { p.yLabel = text }) }

// LogX makes the horizontal axis of a line or scatter plot logarithmic. Points at or below 0 are left out.
func (f Figure) LogX() Figure { return f.edit(func(p *panel) { p.logX = p.continuous() }) }

// LogY does the same for the vertical axis.
func (f Figure) LogY() Figure { return f.edit(func(p *panel) { p.logY = p.continuous() }) }

func (p *panel) continuous() bool {
	return p.rows == nil && len(p.traces) > 0 && p.traces[0].kind != columnTrace
}

// Legend names the lines or groups, in order.
func (f Figure) Legend(names ...string) Figure {
	return f.edit(func(p *panel) {
		p.traces = slices.Clone(p.traces)
		for k := range min(len(names), len(p.traces)) {
			p.traces[k].name = names[k]
		}
	})
}

// Size sets the width and height, in inches from 1 to 40.
func (f Figure) Size(width, height float64) Figure {
	if f.Err == nil && !(min(width, height) >= 1 && max(width, height) <= 40) {
		return failed("Size", fmt.Errorf("got %v × %v: sizes are in inches, from 1 to 40", width, height))
	}
	f.width, f.height = vg.Length(width)*vg.Inch, vg.Length(height)*vg.Inch
	return f
}

// String describes the figure, for places that cannot show it.
func (f Figure) String() string {
	if err := f.check(); err != nil {
		return "error: " + err.Error()
	}
	if f.title == "" {
		return "[figure]"
	}
	return "[figure: " + f.title + "]"
}

func (f Figure) draw(c draw.Canvas) {
	c = heading(draw.Crop(c, margin, -margin, margin, -margin), f.title, titleSize)
	tiles := draw.Tiles{Cols: f.columns, Rows: (len(f.panels) + f.columns - 1) / f.columns, PadX: 3 * margin, PadY: 2 * margin}
	for k, p := range f.panels {
		p.draw(tiles.At(c, k%f.columns, k/f.columns))
	}
}

// heading writes text at the top left of c, and returns the rest of c.
func heading(c draw.Canvas, text string, size vg.Length) draw.Canvas {
	if text == "" {
		return c
	}
	style := headingStyle(size)
	c.FillText(style, vg.Point{X: c.Min.X, Y: c.Max.Y}, fit(text, style, c.Size().X))
	return draw.Crop(c, 0, 0, 0, -size-1.5*margin)
}

func (p panel) draw(c draw.Canvas) {
	c = heading(c, p.title, labelSize)
	plt := newPlot()
	plt.X.Label.Text = fit(p.xLabel, plt.X.Label.TextStyle, c.Size().X*0.8)
	plt.Y.Label.Text = fit(p.yLabel, plt.Y.Label.TextStyle, c.Size().Y*0.9)
	if p.heat != nil {
		c = p.heat.drawKey(c)
		p.heat.addTo(plt, c)
	} else {
		c = p.drawLegend(c)
		p.addTraces(plt)
	}
	if p.rows != nil {
		nameRows(plt, p.rows, c)
	}
	if p.finish != nil {
		p.finish(plt)
	}
	plt.Draw(c)
}

// drawLegend lists the named traces at the right of c, clear of the data, and returns the rest of c.
func (p panel) drawLegend(c draw.Canvas) draw.Canvas {
	legend := newPlot().Legend
	legend.Left, legend.Top = true, true
	var width vg.Length
	for k, t := range p.traces {
		if t.name != "" {
			name := fit(t.name, legend.TextStyle, c.Size().X/3)
			t.index = k
			legend.Add(name, t)
			width = max(width, legend.ThumbnailWidth+legend.TextStyle.Width(" "+name))
		}
	}
	if width == 0 {
		return c
	}
	legend.Draw(draw.Crop(c, c.Size().X-width, 0, 0, 0))
	return draw.Crop(c, 0, -width-2*margin, 0, 0)
}
