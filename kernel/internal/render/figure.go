package render

import (
	"bytes"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
)

const (
	figureWidth, figureHeight = 6 * vg.Inch, 4 * vg.Inch
	largestSVG                = 500_000 // bytes; a busier plot is shown as a PNG
)

func figure(p *plot.Plot) (Data, error) {
	data := Data{Data: map[string]any{plainText: strings.TrimSpace("<plot> " + p.Title.Text)}}
	svg, err := draw(p, "svg")
	if err == nil && len(svg) > largestSVG {
		data.Data["image/png"], err = draw(p, "png")
	} else {
		data.Data["image/svg+xml"] = string(svg)
	}
	return data, err
}

func draw(p *plot.Plot, format string) ([]byte, error) {
	canvas, err := p.WriterTo(figureWidth, figureHeight, format)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	_, err = canvas.WriteTo(&out)
	return out.Bytes(), err
}
