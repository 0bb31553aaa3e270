package plots

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	imagedraw "image/draw"
	"io"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2/maybe"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
)

const pngDotsPerInch = 200

// SVG renders the figure with no background, in colours that suit a light or a dark page. A figure
// with an error shows the message.
func (f Figure) SVG() string {
	if f.check() != nil {
		f = Figure{title: f.String(), columns: 1, width: 12 * vg.Inch, height: 0.4 * vg.Inch}
	}
	canvas := vgsvg.New(f.width, f.height)
	f.draw(draw.New(canvas))
	var svg strings.Builder
	_, _ = canvas.WriteTo(&svg) // a Builder never fails
	return svgRepairs.Replace(svg.String())
}

// svgRepairs adds fonts with the widths of Liberation Sans, which few browsers have, and makes gonum's
// images fill their rectangles and state their true type.
var svgRepairs = strings.NewReplacer(
	"\n\tstyle=\"font-family:Liberation Sans;font-variant:normal;", ` style="font-family:Liberation Sans,Arial,Helvetica,sans-serif;`,
	`xlink:href="data:image/jpg;`, `preserveAspectRatio="none" xlink:href="data:image/png;`)

// Save writes the figure to a file whose name ends in .svg, .png or .pdf. PNG and PDF are dark on white.
func (f Figure) Save(path string) error {
	if err := f.check(); err != nil {
		return err
	}
	var file io.WriterTo
	switch strings.ToLower(filepath.Ext(path)) {
	case ".svg":
		file = strings.NewReader(f.SVG())
	case ".png":
		canvas := vgimg.NewWith(vgimg.UseWH(f.width, f.height), vgimg.UseDPI(pngDotsPerInch))
		f.draw(draw.NewCanvas(onPaper{canvas}, f.width, f.height))
		file = vgimg.PngCanvas{Canvas: canvas}
	case ".pdf":
		canvas := vgpdf.New(f.width, f.height)
		f.draw(draw.NewCanvas(onPaper{pdfCanvas{canvas}}, f.width, f.height))
		file = canvas
	default:
		return fmt.Errorf("plots: cannot save %q: the name must end in .svg, .png or .pdf", path)
	}
	var content bytes.Buffer
	if _, err := file.WriteTo(&content); err != nil {
		return fmt.Errorf("plots: saving %q: %w", path, err)
	}
	return maybe.WriteFile(path, content.Bytes(), 0o644)
}

// onPaper darkens the ink, for a page that is known to be white.
type onPaper struct{ vg.Canvas }

func (c onPaper) SetColor(clr color.Color) {
	if clr == ink {
		clr = printInk
	}
	c.Canvas.SetColor(clr)
}

// pdfCanvas corrects gonum's PDF canvas.
type pdfCanvas struct{ vg.Canvas }

// straight is a colour that is not multiplied by its opacity, which is how the canvas reads one.
type straight color.NRGBA

func (s straight) RGBA() (r, g, b, a uint32) { return color.RGBA(s).RGBA() }

func (c pdfCanvas) SetColor(clr color.Color) {
	if clr != nil {
		clr = straight(color.NRGBAModel.Convert(clr).(color.NRGBA))
	}
	c.Canvas.SetColor(clr)
}

// DrawImage undoes the canvas's turning an image upside down, and fading it by the last colour's opacity.
func (c pdfCanvas) DrawImage(box vg.Rectangle, picture image.Image) {
	bounds := picture.Bounds()
	flipped := image.NewNRGBA(bounds)
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		row := image.Rect(bounds.Min.X, y, bounds.Max.X, y+1)
		imagedraw.Draw(flipped, row, picture, image.Pt(bounds.Min.X, bounds.Min.Y+bounds.Max.Y-1-y), imagedraw.Src)
	}
	c.SetColor(color.Black)
	c.Canvas.DrawImage(box, flipped)
}

// FillString draws text as shapes, since the canvas garbles all but ASCII.
func (c pdfCanvas) FillString(face font.Face, origin vg.Point, text string) {
	const em = 1000
	var path vg.Path
	var pen vg.Point
	place := func(p fixed.Point26_6) vg.Point {
		return origin.Add(vg.Point{X: vg.Length(p.X), Y: vg.Length(-p.Y)}.Scale(face.Font.Size / em / 64))
	}
	for _, letter := range text {
		// A letter that the font lacks has glyph 0, a box; one that fails to load has no segments.
		glyph, _ := face.Face.GlyphIndex(nil, letter)
		segments, _ := face.Face.LoadGlyph(nil, glyph, fixed.I(em), nil)
		for _, s := range segments {
			to := place(s.Args[0])
			switch s.Op {
			case sfnt.SegmentOpMoveTo:
				path.Move(to)
			case sfnt.SegmentOpQuadTo: // TrueType's only curve; PDF has only cubics
				control := to.Scale(2)
				to = place(s.Args[1])
				path.CubeTo(pen.Add(control).Scale(1.0/3), to.Add(control).Scale(1.0/3), to)
			default:
				path.Line(to)
			}
			pen = to
		}
		origin.X += face.Width(string(letter))
	}
	if len(path) > 0 {
		c.Fill(path)
	}
}
