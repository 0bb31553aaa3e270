package plots

import (
	"strings"
	"testing"

	"github.com/prefbook/prefbook/recsys"
	"github.com/prefbook/prefbook/recsys/datasets"
)

func TestComponentFigures(t *testing.T) {
	for _, columns := range []int{12, 300} {
		set := must(datasets.SyntheticBinary{Rows: 2000, Columns: columns, Missing: 0.05}.Generate(t.Context()))
		m := must(recsys.LogisticPCA{Rank: 3, Penalty: 1}.Fit(t.Context(), set.Binary))
		report := must(recsys.EvaluateBinary(t.Context(), m, set.Binary))
		for name, f := range map[string]Figure{
			"scree": Scree(m), "biplot": BiplotBy(m, set.Classes), "arrows": Biplot(m, "3", "4"), "ROC": ROC(report, report), "heat": Reconstruction(m),
		} {
			if svg := f.SVG(); f.Err != nil || !strings.Contains(svg, "</svg>") || strings.Contains(svg, `"NaN`) || len(svg) > 300_000 {
				t.Errorf("%s of %d columns: error %v, %d bytes", name, columns, f.Err, len(svg))
			}
		}
		shown := strings.Join(layOut(t, "reconstruction", Reconstruction(m)).texts, "|")
		if !strings.Contains(shown, "|200 of 2,000 rows|") || strings.Contains(shown, "|100 of 300 columns|") != (columns == 300) {
			t.Errorf("the reconstruction of %d columns says only %q", columns, shown)
		}
		// The two halves must show the same cells, on the same scale.
		halves := Reconstruction(m).panels
		data, expected, agreeing, known := halves[0].heat, halves[1].heat, 0.0, 0.0
		for k, x := range data.cells.RawMatrix().Data {
			if finite(x) {
				if known++; (x == 1) == (expected.cells.RawMatrix().Data[k] > 0.5) {
					agreeing++
				}
			}
		}
		if agreeing < 0.8*known || expected.low != 0 || expected.high != 1 {
			t.Errorf("%v of %v cells agree, on a scale from %v to %v", agreeing, known, expected.low, expected.high)
		}
	}
}

func TestComponentFiguresNameWhatIsWrong(t *testing.T) {
	data := must(recsys.NewBinary([]string{"a", "b"}, []string{"<script>x</script>", "y"}, []recsys.Cell{{Row: 0, Column: 0}}, nil))
	line, plane := must(recsys.PCA{Rank: 1}.Fit(t.Context(), data)), must(recsys.PCA{}.Fit(t.Context(), data))
	for want, f := range map[string]Figure{
		"needs two": Biplot(line), `no column "z"`: Biplot(plane, "z"), "1 groups for 2 rows": BiplotBy(plane, []string{"g"}),
		"Scree: the model is nil": Scree(nil), "Reconstruction: the model is nil": Reconstruction(nil), "report is missing": ROC(nil),
	} {
		if f.Err == nil || !strings.Contains(f.Err.Error(), want) {
			t.Errorf("got error %v, want one with %q", f.Err, want)
		}
	}
	for _, f := range []Figure{Biplot(plane), Reconstruction(plane)} {
		if svg := f.SVG(); f.Err != nil || strings.Contains(svg, "<script") {
			t.Errorf("error %v, or a label became markup", f.Err)
		}
	}
}

func TestAxesThatThePenaltyRemovedSaySo(t *testing.T) {
	set := must(datasets.SyntheticBinary{Rows: 50, Columns: 8}.Generate(t.Context()))
	m := must(recsys.LogisticPCA{Rank: 2, Penalty: 1000}.Fit(t.Context(), set.Binary))
	for name, f := range map[string]Figure{"biplot": Biplot(m), "arrows": Biplot(m, "1", "2"), "scree": Scree(m)} {
		if shown := strings.Join(layOut(t, name, f).texts, " "); !strings.Contains(shown, "in use") {
			t.Errorf("%s shows %q", name, shown)
		}
	}
	layOut(t, "reconstruction", Reconstruction(m))
}
