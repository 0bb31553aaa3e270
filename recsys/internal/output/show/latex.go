package show

import (
	"regexp"
	"strings"
	"unicode"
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

func (t Table) writeLaTeX(b *strings.Builder) {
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
	b.WriteString("\\bottomrule\n\\end{tabular}\n")
}

// latexEscapes covers TeX's own characters, those that the end of the row above would take as its argument,
// and the symbols of our reports that pdfLaTeX lacks.
var latexEscapes = map[rune]string{
	'\\': `\textbackslash{}`, '{': `\{`, '}': `\}`, '$': `\$`, '&': `\&`, '#': `\#`, '_': `\_`, '%': `\%`,
	'^': `\textasciicircum{}`, '~': `\textasciitilde{}`, '<': `\textless{}`, '>': `\textgreater{}`, '|': `\textbar{}`,
	'`': `\textasciigrave{}`, '[': `{[}`, ']': `{]}`, '*': `{*}`,
	'–': `--`, '−': `$-$`, '±': `$\pm$`, '×': `$\times$`, '≤': `$\le$`, '≥': `$\ge$`,
}

var greekSymbols = map[rune]string{
	'α': "alpha", 'β': "beta", 'γ': "gamma", 'δ': "delta", 'ε': "epsilon", 'θ': "theta", 'λ': "lambda", 'μ': "mu",
	'ν': "nu", 'π': "pi", 'ρ': "rho", 'σ': "sigma", 'τ': "tau", 'χ': "chi", 'Δ': "Delta", 'Θ': "Theta", 'Σ': "Sigma",
}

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
		case letter == '-' && k > 0 && letters[k-1] == '-': // two would join into a dash
			b.WriteString("{}-")
		default:
			b.WriteRune(letter)
		}
	}
	return b.String()
}
