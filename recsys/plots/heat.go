package plots

import (
	"errors"
	"image"
	"image/color"
	"math"
	"slices"
	"strconv"

	"github.com/go-gota/gota/dataframe"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const shades = 64

// The ends and middles of the two colour scales: for amounts, and for values on both sides of zero.
var (
	sequential = [3]color.NRGBA{{0xee, 0xf3, 0xf8, 0xff}, {0x5a, 0xa2, 0xd0, 0xff}, {0x0b, 0x45, 0x8a, 0xff}}
	diverging  = [3]color.NRGBA{{0xc2, 0x50, 0x00, 0xff}, {0xf3, 0xf3, 0xf3, 0xff}, {0x14, 0x60, 0xa8, 0xff}}
)

// HeatMap colours the cells of a frame's numeric columns. Rows are named by its "title" column, or else
// its first text column. Missing cells stay empty.
func HeatMap(df dataframe.DataFrame) Figure {
	r := read(df)
	names := r.numericNames()
	cells, rows := r.matrix(names), r.labels()
	if r.err != nil {
		return failed("HeatMap", r.err)
	}
	return heatFigure("HeatMap", cells, rows, names)
}

// Matrix colours the cells of a matrix. Where there are more cells than pixels, each pixel shows their mean.
func Matrix(m mat.Matrix) Figure {
	if m == nil {
		return failed("Matrix", errors.New("the matrix is nil"))
	}
	return heatFigure("Matrix", m, nil, nil)
}

// heat is a matrix with no more cells than can be seen, and its colour scale.
type heat struct {
	cells         *mat.Dense
	height, width int // of the whole matrix
	columns       []string
	low, high     float64
	gap           color.NRGBA // of a missing cell; clear by default
}

func heatFigure(name string, m mat.Matrix, rows, columns []string) Figure {
	h := &heat{columns: columns, low: math.Inf(1), high: math.Inf(-1)}
	if h.height, h.width = m.Dims(); h.height == 0 || h.width == 0 {
		return failed(name, errNothing)
	}
	h.cells = shrink(m, min(h.height, 300), min(h.width, 500))
	for _, x := range h.cells.RawMatrix().Data {
		if finite(x) {
			h.low, h.high = min(h.low, x), max(h.high, x)
		}
	}
	if h.low > h.high {
		return failed(name, errNothing)
	}
	if h.low < 0 && h.high > 0 {
		h.high = max(h.high, -h.low)
		h.low = -h.high
	} else if 0 < h.low && h.low < h.high/10 {
		h.low = 0
	}
	f := single(panel{heat: h, rows: rows})
	if rows != nil {
		f.height = rowsHeight(min(len(rows), 30)) + 0.4*vg.Inch
	}
	return f
}

// shrink averages the finite cells of m in blocks.
func shrink(m mat.Matrix, height, width int) *mat.Dense {
	rows, columns := m.Dims()
	totals, counts := make([]float64, height*width), make([]float64, height*width)
	for r := range rows {
		for c := range columns {
			if x, block := m.At(r, c), r*height/rows*width+c*width/columns; finite(x) {
				totals[block] += x
				counts[block]++
			}
		}
	}
	for block := range totals {
		totals[block] /= counts[block]
	}
	return mat.NewDense(height, width, totals)
}

// position is where a value lies on the colour scale, from 0 to 1.
func (h *heat) position(x float64) float64 {
	if h.low == h.high {
		return 0.5
	}
	return (x/2 - h.low/2) / (h.high/2 - h.low/2) // halves cannot overflow
}

func (h *heat) color(x float64) color.NRGBA {
	if !finite(x) {
		return h.gap
	}
	scale, position := sequential, 2*math.Round(shades*h.position(x))/shades
	if h.low < 0 && h.high > 0 {
		scale = diverging
	}
	half := min(int(position), 1)
	mix := func(a, b uint8) uint8 { return uint8(float64(a) + (position-float64(half))*(float64(b)-float64(a))) }
	from, to := scale[half], scale[half+1]
	return color.NRGBA{mix(from.R, to.R), mix(from.G, to.G), mix(from.B, to.B), 0xff}
}

// paint fills a rectangle with cells. It enlarges them first, since viewers blur what they enlarge.
func (h *heat) paint(c draw.Canvas, cells mat.Matrix) {
	rows, columns := cells.Dims()
	tall := max(int(c.Size().Y*pixelsPerPoint)/rows, 1)
	wide := max(int(c.Size().X*pixelsPerPoint)/columns, 1)
	picture := image.NewNRGBA(image.Rect(0, 0, columns*wide, rows*tall))
	for y := range rows * tall {
		for x := range columns * wide {
			picture.SetNRGBA(x, y, h.color(cells.At(y/tall, x/wide)))
		}
	}
	c.DrawImage(c.Rectangle, picture)
}

// drawKey draws the colour scale at the right of c, and returns the rest of c.
func (h *heat) drawKey(c draw.Canvas) draw.Canvas {
	const barWidth = 8
	style, height := textStyle(tickSize), min(c.Size().Y, 1.2*vg.Inch)-tickSize/2
	ticks := h.keyTicks(max(int(height/(1.4*tickSize)), 3))
	var width vg.Length
	for _, tick := range ticks {
		width = max(width, barWidth+4+style.Width(tick.Label))
	}
	key := draw.Crop(c, c.Size().X-width, barWidth-width, c.Size().Y-height-tickSize/2, -tickSize/2)
	ramp := make([]float64, shades+1)
	for k := range ramp {
		ramp[k] = h.high*(1-float64(k)/shades) + h.low*float64(k)/shades
	}
	h.paint(key, mat.NewVecDense(len(ramp), ramp))
	style.YAlign = draw.YCenter
	for _, tick := range ticks {
		at := vg.Point{X: key.Max.X, Y: key.Min.Y + height*vg.Length(h.position(tick.Value))}
		c.StrokeLine2(draw.LineStyle{Color: ink, Width: 0.5}, at.X, at.Y, at.X+2, at.Y)
		c.FillText(style, at.Add(vg.Point{X: 4}), tick.Label)
	}
	return draw.Crop(c, 0, -width-2*margin, 0, 0)
}

// keyTicks marks the colour scale at round values, which include the 0 of a diverging one.
func (h *heat) keyTicks(most int) []plot.Tick {
	if ticks := roundTicks(h.low, h.high, most); len(ticks) > 1 {
		return ticks
	}
	values := slices.Compact([]float64{h.low, h.high})
	if h.low < 0 && h.high > 0 {
		values = append(values, 0)
	}
	ticks := make([]plot.Tick, len(values))
	for k, x := range values {
		ticks[k] = plot.Tick{Value: x, Label: strconv.FormatFloat(x, 'g', 3, 64)}
	}
	return ticks
}

func (h *heat) addTo(p *plot.Plot) {
	p.Add(h)
	p.X.Min, p.X.Max = 0.5, float64(h.width)+0.5
	p.Y.Min, p.Y.Max = 0.5-float64(h.height), 0.5
	p.X.Width, p.Y.Width, p.X.Padding, p.Y.Padding = 0, 0, 0, 0
	p.X.Tick.Marker = ticker{marks: wholeTicks}
	if h.columns != nil {
		p.X.Tick.Marker = newNames(h.columns, 1, 1)
	}
	p.Y.Tick.Marker = ticker{marks: func(_, _ float64, most int) []plot.Tick { // rows count from 1, downwards
		ticks := wholeTicks(0.5, float64(h.height), most)
		for k := range ticks {
			ticks[k].Value = 1 - ticks[k].Value
		}
		return ticks
	}}
}

// Plot implements plot.Plotter. The cells show their values if all have room for them.
func (h *heat) Plot(c draw.Canvas, p *plot.Plot) {
	h.paint(c, h.cells)
	style := textStyle(tickSize - 1)
	style.XAlign, style.YAlign = draw.XCenter, draw.YCenter
	decimals := int(min(max(2-math.Floor(math.Log10(max(h.high, -h.low))), 0), 3))
	label := func(x float64) string { return strconv.FormatFloat(x, 'f', decimals, 64) }
	widest := max(widestOf(style, []string{label(h.low), label(h.high)}), 2*tickSize) + margin
	if c.Size().X < vg.Length(h.width)*widest || c.Size().Y < vg.Length(h.height)*1.2*tickSize || h.cells.RawMatrix().Rows < h.height {
		return
	}
	toX, toY := p.Transforms(&c)
	for k, x := range h.cells.RawMatrix().Data {
		style.Color = color.Black
		if color.GrayModel.Convert(h.color(x)).(color.Gray).Y < 130 {
			style.Color = color.White
		}
		if finite(x) {
			c.FillText(style, vg.Point{X: toX(float64(k%h.width + 1)), Y: toY(float64(-(k / h.width)))}, label(x))
		}
	}
}
