package show

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// LaTeX renders each table as a tabular with the rules of booktabs, and all else as comments. All text is escaped.
func (c Card) LaTeX() string {
	var b strings.Builder
	comment := func(text string) {
		if text != "" {
			// TeX reads ^^M as a line end, which would close the comment.
			b.WriteString("% " + strings.ReplaceAll(printable(text), "^^", "^ ^ ") + "\n")
		}
	}
	comment(c.Title)
	for _, f := range c.Facts {
		comment(f.Label + ": " + f.Value)
	}
	for k, t := range c.Tables {
		if k > 0 {
			b.WriteString("\n")
		}
		t = t.whole()
		comment(t.Caption)
		t.writeLaTeX(&b)
		comment(t.Footer)
	}
	return b.String()
}

// narrowestLine is the number of letters that a column of a two-column page holds.
const narrowestLine = 45

// shrinkToLine opens a box that shrinks if it is wider than the line. Without graphicx it does nothing.
const shrinkToLine = `\providecommand{\resizebox}[2]{}% load graphicx to fit this table to the line
\noindent\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%
`

// letters is about the table's width in print.
func (t Table) letters() (width int) {
	const padding = 3
	for _, c := range t.Columns {
		widest := utf8.RuneCountInString(c.Name)
		for _, cell := range c.Cells {
			widest = max(widest, utf8.RuneCountInString(cell))
		}
		width += widest + padding
	}
	return width
}

func (t Table) writeLaTeX(b *strings.Builder) {
	end := "\n"
	if t.letters() > narrowestLine {
		b.WriteString(shrinkToLine)
		end = "}\n"
	}
	b.WriteString(`\begin{tabular}{`)
	for _, c := range t.Columns {
		if c.Numeric {
			b.WriteString("r")
		} else {
			b.WriteString("l")
		}
	}
	b.WriteString("}\n\\toprule\n")
	for r, row := range t.escaped(latexCell) {
		b.WriteString(strings.Join(row, " & ") + " \\\\\n")
		if r == 0 {
			b.WriteString("\\midrule\n")
		}
	}
	b.WriteString("\\bottomrule\n\\end{tabular}" + end)
}

// latexEscapes covers TeX's own characters, those that the end of the row above would take as its argument,
// and the symbols of our reports that pdfLaTeX lacks.
var latexEscapes = map[rune]string{
	'\\': `\textbackslash{}`, '{': `\{`, '}': `\}`, '$': `\$`, '&': `\&`, '#': `\#`, '_': `\_`, '%': `\%`,
	'^': `\textasciicircum{}`, '~': `\textasciitilde{}`, '<': `\textless{}`, '>': `\textgreater{}`, '|': `\textbar{}`,
	'`': `\textasciigrave{}`, '[': `{[}`, ']': `{]}`, '*': `{*}`,
	'–': `--`, '−': `$-$`, '±': `$\pm$`, '×': `$\times$`, '≤': `$\le$`, '≥': `$\ge$`,
	'≈': `$\approx$`, '≠': `$\ne$`, '∞': `$\infty$`, '√': `$\surd$`, '‖': `$\|$`, '′': `$'$`, '≻': `$\succ$`, '★': `$\star$`,
}

var greekSymbols = map[rune]string{
	'α': "alpha", 'β': "beta", 'γ': "gamma", 'δ': "delta", 'ε': "epsilon", 'ζ': "zeta", 'η': "eta", 'θ': "theta",
	'ι': "iota", 'κ': "kappa", 'λ': "lambda", 'μ': "mu", 'ν': "nu", 'ξ': "xi", 'π': "pi", 'ρ': "rho", 'σ': "sigma",
	'τ': "tau", 'υ': "upsilon", 'φ': "phi", 'χ': "chi", 'ψ': "psi", 'ω': "omega", 'Γ': "Gamma", 'Δ': "Delta",
	'Θ': "Theta", 'Λ': "Lambda", 'Ξ': "Xi", 'Π': "Pi", 'Σ': "Sigma", 'Φ': "Phi", 'Ψ': "Psi", 'Ω': "Omega",
}

// Unicode's lowered and raised characters, whose plain forms NFKC gives.
const (
	subscripts   = "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ"
	superscripts = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁱᵏⁿᵗᵀ"
)

var minusSign = regexp.MustCompile(`(^| )-(\d)`)

func latexCell(cell string, numeric bool) string {
	if numeric {
		cell = minusSign.ReplaceAllString(cell, "$1−$2")
	}
	letters := []rune(printable(cell))
	isGreek := func(k int) bool { return 0 <= k && k < len(letters) && unicode.Is(unicode.Greek, letters[k]) }
	var b strings.Builder
	for k, letter := range letters {
		switch {
		case latexEscapes[letter] != "":
			b.WriteString(latexEscapes[letter])
		case greekSymbols[letter] != "" && !isGreek(k-1) && !isGreek(k+1): // a symbol, not part of a word
			b.WriteString(`$\` + greekSymbols[letter] + `$`)
		case strings.ContainsRune(subscripts, letter):
			b.WriteString(`\textsubscript{` + latexCell(norm.NFKC.String(string(letter)), false) + "}")
		case strings.ContainsRune(superscripts, letter):
			b.WriteString(`\textsuperscript{` + latexCell(norm.NFKC.String(string(letter)), false) + "}")
		case letter == '-' && k > 0 && letters[k-1] == '-': // two would join into a dash
			b.WriteString("{}-")
		default:
			b.WriteRune(letter)
		}
	}
	return b.String()
}
