package plots

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"

	"github.com/prefbook/prefbook/recsys"
	"github.com/prefbook/prefbook/recsys/datasets"
	"github.com/prefbook/prefbook/recsys/frames"
	"github.com/prefbook/prefbook/recsys/plots/internal/typeset"
)

// Made-up names. In each script, the first three differ only near their ends.
var longNames = map[string][]string{
	"latin": {
		"The Remarkably Long Chronicles of the Northern Lighthouse Keepers, Season 1 (2019)",
		"The Remarkably Long Chronicles of the Northern Lighthouse Keepers, Season 2 (2020)",
		"The Remarkably Long Chronicles of the Northern Lighthouse Keepers: The Film (2022)",
		"Misérables du Café, Les (1995)", "WWW MMM WWW", "Rate of 10⁻³",
	},
	"japanese": {
		"北の灯台を守る人々のとても長くて不思議な物語、そして海の向こうへ 第1期（2019）",
		"北の灯台を守る人々のとても長くて不思議な物語、そして海の向こうへ 第2期（2020）",
		"北の灯台を守る人々のとても長くて不思議な物語、そして海の向こうへ 劇場版",
		"カフェの猫とロボット", "등대지기의 긴 이야기", "प्रकाशस्तंभ की कहानी",
	},
	"hebrew": {
		"סיפורם הארוך והמופלא של שומרי המגדלור בצפון הרחוק והקר, עונה 1 (2019)",
		"סיפורם הארוך והמופלא של שומרי המגדלור בצפון הרחוק והקר, עונה 2 (2020)",
		"סיפורם הארוך והמופלא של שומרי המגדלור בצפון הרחוק והקר: הסרט (2022)",
		"החתול של בית הקפה", "Top 10: שלום 2 עולם", "حكاية حارس المنارة",
	},
}

// everyKind has each kind of figure, on synthetic data that bears the given six names.
func everyKind(t *testing.T, names []string) map[string]Figure {
	random := rand.New(rand.NewPCG(1, 2))
	var items, months [][]any
	for k, name := range names {
		score := 4e5 - 6e4*float64(k)
		items = append(items, []any{name, name, k/3 + 1, score, score - 3e4, score + 5e4})
	}
	for k := range 90 {
		months = append(months, []any{fmt.Sprintf("%d-%02d", 2022+k/3/12, k/3%12+1), names[k%3], 1e5 * float64(k+10*(k%3)), random.NormFloat64()})
	}
	top := frames.FromRows([]string{"item", "title", "class", "score", "low", "high"}, items...)
	series := frames.FromRows([]string{"month", "film", names[3], names[0]}, months...)

	var users, films, rowNames []string
	var values []float64
	var ones []recsys.Cell
	for u := range 60 {
		rowNames = append(rowNames, fmt.Sprint(names[u%6], " #", u))
		for i, name := range names {
			users, films = append(users, fmt.Sprint(u)), append(films, name)
			values = append(values, float64(1+random.IntN(3)+2*((u+i)%2)))
			if random.Float64() < 0.2+0.6*float64((u/30+i/3)%2) {
				ones = append(ones, recsys.Cell{Row: u, Column: i})
			}
		}
	}
	ratings := must(recsys.NewRatings(users, films, values))
	binary := must(recsys.NewBinary(rowNames, names, ones, nil))
	pca := must(recsys.LogisticPCA{Rank: 3, Penalty: 1}.Fit(t.Context(), binary))
	newcomers := must(recsys.NewBinary(names[3:5], names, []recsys.Cell{{Row: 0, Column: 1}, {Row: 1, Column: 4}}, nil))
	report := must(recsys.EvaluateBinary(t.Context(), pca, binary))
	models := []recsys.Fitter{recsys.Named(names[0], recsys.ItemMean{}), recsys.Named(names[1], recsys.Popularity{}), recsys.Named(names[3], recsys.MF{})}
	compare := recsys.Compare{Models: models, Metrics: []recsys.Metric{recsys.NDCG{}, recsys.KendallTau{}}}
	search := recsys.Search{Model: recsys.ItemMean{}, Grid: recsys.Grid{"Shrinkage": {1, 3, 10, 30, 100}}}
	shares := frames.Pivot(series, "month", "film", names[3])
	return map[string]Figure{
		"bar":         Bar(top, "item", "score").Title(names[3]),
		"bars":        Bar(top, "item", "low", "high").Legend(names[0], names[1]),
		"dots":        Dots(top, "item", "score"),
		"line":        LineBy(series, "month", names[3], "film"),
		"scatter":     ScatterBy(series, names[3], names[0], "film"),
		"histogram":   Histogram(series, names[0]).Title(names[1]),
		"heat":        HeatMap(frames.Pivot(frames.Head(series, 18), "film", "month", names[0])),
		"columns":     HeatMap(frames.Head(shares, 4)),
		"profiles":    ClassProfiles(top),
		"memberships": Memberships(frameModel{shares}),
		"ratings":     Beside(RatingHistogram(ratings).Title(names[3]), LongTail(ratings).Title(names[4])),
		"convergence": Convergence(pca, pca).Legend(names[0], names[1]),
		"comparison":  Comparison(must(compare.Run(t.Context(), must(recsys.Holdout{Fraction: 0.5}.Split(ratings))))),
		"search":      Search(must(search.RunOn(t.Context(), must(recsys.Holdout{Fraction: 0.5}.Split(ratings))))).Title(names[5]),
		"choice":      Choice(must(recsys.LogisticPCA{}.Choose(t.Context(), binary, []int{1, 2}, []float64{0.3, 1, 3, 10}))).Title(names[4]),
		"scree":       Scree(pca).XLabel(names[0]),
		"roc":         ROC(report, report).Legend(names[3], names[5]),
		"biplot":      Biplot(pca, names...),
		"projected": BiplotWith(pca, BiplotOptions{
			X: 1, Y: 3, Columns: names[5:], Rows: []string{rowNames[4], rowNames[10], names[3]}, Projected: must(pca.Project(t.Context(), newcomers)),
		}),
		"reconstruction": Reconstruction(pca),
		"custom": Custom(func(p *plot.Plot) {
			p.Add(must(plotter.NewBarChart(plotter.Values{3, 1, 2, 4}, 14)))
			p.NominalX(names[2:]...)
		}).XLabel(names[3]).YLabel(names[4]),
	}
}

// textCanvas keeps each line of text with the box that it covers on the page.
type textCanvas struct {
	transforms []func(vg.Point) vg.Point
	texts      []string
	boxes      []vg.Rectangle
	lines      [][2]vg.Point // the straight strokes
	page       vg.Point
}

func (c *textCanvas) then(step func(vg.Point) vg.Point) {
	outer := c.transforms[len(c.transforms)-1]
	c.transforms[len(c.transforms)-1] = func(p vg.Point) vg.Point { return outer(step(p)) }
}

func (c *textCanvas) Push() { c.transforms = append(c.transforms, c.transforms[len(c.transforms)-1]) }
func (c *textCanvas) Pop()  { c.transforms = c.transforms[:len(c.transforms)-1] }

func (c *textCanvas) Translate(by vg.Point) { c.then(by.Add) }

func (c *textCanvas) Scale(x, _ float64) {
	c.then(func(p vg.Point) vg.Point { return p.Scale(vg.Length(x)) })
}

func (c *textCanvas) Rotate(angle float64) {
	c.then(func(p vg.Point) vg.Point { return towards(angle).Scale(p.X).Add(towards(angle + math.Pi/2).Scale(p.Y)) })
}

func (c *textCanvas) FillString(face font.Face, origin vg.Point, text string) {
	size, place := face.Font.Size, c.transforms[len(c.transforms)-1]
	a := place(origin.Sub(vg.Point{Y: 0.2 * size}))
	b := place(origin.Add(vg.Point{X: vg.Length(typeset.Shape(face, text).Width) * size, Y: 0.8 * size}))
	c.texts = append(c.texts, text)
	c.boxes = append(c.boxes, vg.Rectangle{Min: vg.Point{X: min(a.X, b.X), Y: min(a.Y, b.Y)}, Max: vg.Point{X: max(a.X, b.X), Y: max(a.Y, b.Y)}})
}

func (c *textCanvas) Stroke(path vg.Path) {
	if place := c.transforms[len(c.transforms)-1]; len(path) == 2 && path[1].Type == vg.LineComp {
		c.lines = append(c.lines, [2]vg.Point{place(path[0].Pos), place(path[1].Pos)})
	}
}

func (*textCanvas) SetLineWidth(vg.Length)              {}
func (*textCanvas) SetLineDash([]vg.Length, vg.Length)  {}
func (*textCanvas) SetColor(color.Color)                {}
func (*textCanvas) Fill(vg.Path)                        {}
func (*textCanvas) DrawImage(vg.Rectangle, image.Image) {}

// layOut draws a figure, and checks that no text covers another or leaves the page.
func layOut(t *testing.T, name string, f Figure) (c *textCanvas) {
	t.Helper()
	if f.Err != nil {
		t.Fatalf("%s: %v", name, f.Err)
	}
	f.render(func(width, height vg.Length) *sheet {
		c = &textCanvas{transforms: []func(vg.Point) vg.Point{func(p vg.Point) vg.Point { return p }}, page: vg.Point{X: width, Y: height}}
		return &sheet{Canvas: c}
	})
	if len(c.texts) < 3 {
		t.Errorf("%s shows only %q", name, c.texts)
	}
	for k, box := range c.boxes {
		if !(box.Min.X >= 0 && box.Min.Y >= 0 && box.Max.X <= c.page.X && box.Max.Y <= c.page.Y) {
			t.Errorf("%s: %q leaves the page", name, c.texts[k])
		}
		if other := slices.IndexFunc(c.boxes[:k], func(b vg.Rectangle) bool { return overlap(box, b) }); other >= 0 {
			t.Errorf("%s: %q covers %q", name, c.texts[k], c.texts[other])
		}
	}
	return c
}

// Set PREFBOOK_GALLERY to a folder to keep the figures, and look at them.
func TestTextHasRoomInEveryFigure(t *testing.T) {
	for script, names := range longNames {
		for kind, f := range everyKind(t, names) {
			for size, f := range map[string]Figure{"column": f.Size(3.3, 2.2), "page": f.Size(6.8, 3.4), "default": f} {
				name := size + "-" + script + "-" + kind
				layOut(t, name, f)
				if dir := os.Getenv("PREFBOOK_GALLERY"); dir != "" {
					for _, format := range []string{".svg", ".png", ".pdf"} {
						if err := f.Save(filepath.Join(dir, name+format)); err != nil {
							t.Error(err)
						}
					}
				}
			}
		}
	}
}

func TestNoBarGoesUnnamed(t *testing.T) {
	for _, n := range []int{1, 7, 20, 40, mostBars} {
		var rows [][]any
		for k := range n {
			rows = append(rows, []any{fmt.Sprintf("%s, episode <%d>", longNames["latin"][0], k), k})
		}
		c := layOut(t, fmt.Sprint(n, " bars"), Bar(frames.FromRows([]string{"name", "x"}, rows...), "name", "x").Size(3.3, 2.2))
		for k := range n {
			if n > 1 && !strings.Contains(strings.Join(c.texts, " "), fmt.Sprintf("<%d>", k)) {
				t.Errorf("bar %d of %d cannot be told from the others in %q", k, n, c.texts)
			}
		}
		if grown := c.page.Y > 2.2*vg.Inch; grown != (n > 20) || c.page.X != 3.3*vg.Inch {
			t.Errorf("%d bars take %v", n, c.page)
		}
	}
}

func TestCrowdedBiplotNamesEveryRowAskedFor(t *testing.T) {
	var rows []string
	var ones []recsys.Cell
	for r := range 40 { // only four distinct points
		rows = append(rows, fmt.Sprint("member ", r))
		ones = append(ones, recsys.Cell{Row: r, Column: r % 4})
	}
	m := must(recsys.PCA{Rank: 3}.Fit(t.Context(), must(recsys.NewBinary(rows, []string{"a", "b", "c", "d"}, ones, nil))))
	c := layOut(t, "biplot", BiplotWith(m, BiplotOptions{X: 3, Rows: rows, Columns: []string{"a", "d"}}).Size(3.3, 2.2))
	for _, want := range append(rows, "a", "d", "axis 3 (33% of all axes)") {
		if !slices.Contains(c.texts, want) {
			t.Errorf("%q is not among %q", want, c.texts)
		}
	}
}

func TestNoLabelCoversAnArrow(t *testing.T) {
	set := must(datasets.SyntheticBinary{Rows: 300, Columns: 40, Seed: 3}.Generate(t.Context()))
	m := must(recsys.PCA{Rank: 2}.Fit(t.Context(), set.Binary))
	for name, f := range map[string]Figure{"chosen": Biplot(m), "named": Biplot(m, set.Binary.Columns()[:20]...)} {
		c := layOut(t, name, f)
		starts := map[vg.Point]int{}
		for _, line := range c.lines {
			starts[line[0]]++
		}
		arrows := slices.DeleteFunc(c.lines, func(line [2]vg.Point) bool { return starts[line[0]] < 5 })
		if len(arrows) < 8 {
			t.Fatalf("%s has %d arrows", name, len(arrows))
		}
		for _, arrow := range arrows {
			for step := range 200 {
				at := arrow[0].Add(arrow[1].Sub(arrow[0]).Scale(vg.Length(step) / 200))
				if k := slices.IndexFunc(c.boxes, func(box vg.Rectangle) bool { return overlap(box, vg.Rectangle{Min: at, Max: at}) }); k >= 0 {
					t.Errorf("%s: %q covers an arrow", name, c.texts[k])
					break
				}
			}
		}
	}
}

func TestRowsAreLevelAcrossPanels(t *testing.T) {
	df := frames.FromRows([]string{"model", "x"}, []any{"a", 1}, []any{"b", 2})
	wrapping := Dots(df, "model", "x").XLabel("catalogue NDCG@10 of unseen items")
	data := must(datasets.Synthetic{Users: 40, Items: 30, Ratings: 600}.Generate(t.Context()))
	compare := recsys.Compare{ // b predicts no ratings, and so has no MAE
		Models:  []recsys.Fitter{recsys.Named("a", recsys.ItemMean{}), recsys.Named("b", recsys.Popularity{})},
		Metrics: []recsys.Metric{recsys.CatalogueNDCG{}, recsys.MAE{}},
	}
	for name, f := range map[string]Figure{
		"beside":     Beside(Dots(df, "model", "x").Title("first"), wrapping),
		"comparison": Comparison(must(compare.Run(t.Context(), must(recsys.Holdout{}.Split(data.Ratings))))),
	} {
		c := layOut(t, name, f.Size(3.3, 2.2))
		heights := map[string][]vg.Length{}
		for k, text := range c.texts {
			heights[text] = append(heights[text], c.boxes[k].Min.Y)
		}
		for _, row := range []string{"a", "b"} {
			if h := heights[row]; len(h) != 2 || math.Abs(float64(h[0]-h[1])) > 0.1 {
				t.Errorf("%s: row %s is at the heights %v", name, row, h)
			}
		}
	}
}

func TestColourBarsHaveRoundMarks(t *testing.T) {
	for want, ends := range map[string][]float64{"-2 -1 0 1 2": {-2.718, 1.1}, "0.0 0.2 0.4 0.6 0.8": {0.013, 0.987}, "7": {7, 7}} {
		texts := layOut(t, want, Matrix(mat.NewDense(1, 2, ends))).texts
		if got := strings.Join(texts, " "); !strings.HasPrefix(got, want+" ") {
			t.Errorf("cells of %v are shown with %q, want the marks %q", ends, got, want)
		}
	}
}
