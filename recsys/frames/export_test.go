package frames

import (
	"bytes"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"github.com/prefbook/prefbook/recsys"
	"github.com/prefbook/prefbook/recsys/datasets"
)

var awkwardTexts = []any{
	"a|b", `a\|b\`, "*M*A*S*H*", "[x](y)", "<script>x</script>", "$5 & 10% #1", "a_b_c", "`q`", "~~x~~", "&amp;", `\input{x}`, "{^}", "a--b",
}

func TestMarkdownReadsBackAsTheSameText(t *testing.T) {
	var page bytes.Buffer
	source := must(Markdown(oneColumn("a|b", append(slices.Clone(awkwardTexts), "two\nlines")...)))
	if err := goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(source), &page); err != nil {
		t.Fatal(err)
	}
	var got []any
	for _, cell := range regexp.MustCompile(`<t[hd] [^>]*>([^<]*)</t[hd]>`).FindAllStringSubmatch(page.String(), -1) {
		got = append(got, html.UnescapeString(cell[1]))
	}
	if want := slices.Concat([]any{"a|b"}, awkwardTexts, []any{"two lines"}); !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestLaTeX(t *testing.T) {
	df := FromRows([]string{"Kendall's τ", "n"}, []any{`[a] $5 & 10% \x_{^}`, -1.5}, []any{nil, nil}, []any{"α₀", 0})
	want := `\begin{tabular}{lr} \toprule Kendall's $\tau$ & n \\ \midrule ` +
		`{[}a{]} \$5 \& 10\% \textbackslash{}x\_\{\textasciicircum{}\} & $-$1.5 \\ -- & -- \\ $\alpha$\textsubscript{0} & 0.0 \\ \bottomrule \end{tabular}`
	if got := strings.Join(strings.Fields(must(LaTeX(df))), " "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func comparison(t *testing.T) *recsys.Comparison {
	data := must(datasets.Synthetic{Users: 60, Items: 40, Ratings: 1200, Seed: 1}.Generate(t.Context()))
	compare := recsys.Compare{
		Models:  []recsys.Fitter{recsys.Named("mean_of_item", recsys.ItemMean{}), recsys.Popularity{}},
		Metrics: []recsys.Metric{recsys.NDCG{K: 10}, recsys.KendallTau{}},
	}
	return must(compare.Run(t.Context(), must(recsys.Holdout{}.Split(data.Ratings))))
}

func TestExportsAreWhole(t *testing.T) {
	long := strings.Repeat("x", 300)
	for _, export := range []func(any) (string, error){Markdown, LaTeX} {
		if got := must(export(oneColumn("a", slices.Repeat([]any{long}, 100)...))); strings.Count(got, long) != 100 {
			t.Errorf("the export has %d of the 100 cells", strings.Count(got, long))
		}
		if got := must(export(comparison(t))); !strings.Contains(got, `mean\_of\_item`) || !strings.Contains(got, "p (Holm)") {
			t.Errorf("the report became\n%s", got)
		}
		for _, wrong := range []any{nil, (*recsys.Comparison)(nil), 3, Sort(oneColumn("a", 1), "b")} {
			if _, err := export(wrong); err == nil {
				t.Errorf("exported %#v", wrong)
			}
		}
	}
}

func TestTotalsKeepTheirCents(t *testing.T) {
	if got := must(Markdown(oneColumn("total", 1234.56, 7.0))); !strings.Contains(got, " 1234.56 ") || !strings.Contains(got, " 7.00 ") {
		t.Errorf("got\n%s", got)
	}
}

func TestLaTeXCompilesAndFitsThePage(t *testing.T) {
	if _, err := exec.LookPath("pdflatex"); err != nil {
		t.Skip("pdflatex is not installed")
	}
	symbols := oneColumn("title", "α₀ and xᵢⱼ", "10⁻³ χ² Uᵀ", "η ω Ω ≈ ≠ ∞ √ ‖ ′ ≻ ★ → · ½ … ÷")
	tables := []string{must(LaTeX(oneColumn("title", awkwardTexts...))), must(LaTeX(symbols)), must(LaTeX(comparison(t)))}
	// Without graphicx the wide tables still compile, and show that they need it.
	for packages, fits := range map[string]bool{"booktabs": false, "booktabs,graphicx": true} {
		dir := t.TempDir()
		document := `\documentclass[twocolumn]{article}\usepackage{` + packages + `}\begin{document}` + "\n" + strings.Join(tables, "\n") + `\end{document}`
		if err := os.WriteFile(filepath.Join(dir, "paper.tex"), []byte(document), 0o600); err != nil {
			t.Fatal(err)
		}
		latex := exec.CommandContext(t.Context(), "pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex")
		latex.Dir = dir
		if out, err := latex.CombinedOutput(); err != nil || bytes.Contains(out, []byte(`Overfull \hbox`)) == fits {
			t.Errorf("with %s: %v\n%s\n%s", packages, err, out, document)
		}
	}
}
