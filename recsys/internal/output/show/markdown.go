package show

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Markdown renders the card with GitHub's pipe tables. All text is escaped.
func (c Card) Markdown() string {
	var blocks []string
	paragraph := func(text string) {
		if text != "" {
			blocks = append(blocks, markdownParagraph(text))
		}
	}
	paragraph(c.Title)
	var facts []string
	for _, f := range c.Facts {
		facts = append(facts, "- "+markdownParagraph(f.Label+": "+f.Value))
	}
	if facts != nil {
		blocks = append(blocks, strings.Join(facts, "\n"))
	}
	for _, t := range c.Tables {
		t = t.whole()
		paragraph(t.Caption)
		blocks = append(blocks, t.markdown())
		paragraph(t.Footer)
	}
	return strings.Join(blocks, "\n\n") + "\n"
}

func (t Table) whole() Table {
	if t.Whole != nil {
		return t.Whole()
	}
	return t
}

// escaped lists the header and then the rows, with each column padded to one width, up to a point.
func (t Table) escaped(escape func(cell string, numeric bool) string) [][]string {
	const widestPadding = 60
	rows := make([][]string, t.rows()+1)
	for _, c := range t.Columns {
		cells := []string{escape(c.Name, false)}
		for _, cell := range c.Cells {
			cells = append(cells, escape(cell, c.Numeric))
		}
		width := len("---")
		for _, cell := range cells {
			width = max(width, min(utf8.RuneCountInString(cell), widestPadding))
		}
		for r, cell := range cells {
			padding := strings.Repeat(" ", max(width-utf8.RuneCountInString(cell), 0))
			if c.Numeric {
				rows[r] = append(rows[r], padding+cell)
			} else {
				rows[r] = append(rows[r], cell+padding)
			}
		}
	}
	return rows
}

func (t Table) markdown() string {
	rows := t.escaped(func(cell string, _ bool) string { return markdownText(cell) })
	rules := make([]string, len(t.Columns))
	for k, c := range t.Columns {
		dashes := strings.Repeat("-", utf8.RuneCountInString(rows[0][k])-1)
		rules[k] = ":" + dashes
		if c.Numeric {
			rules[k] = dashes + ":"
		}
	}
	line := func(cells []string) string { return "| " + strings.Join(cells, " | ") + " |" }
	lines := []string{line(rows[0]), line(rules)}
	for _, row := range rows[1:] {
		lines = append(lines, line(row))
	}
	return strings.Join(lines, "\n")
}

// A dollar sign opens a formula on GitHub and in Jupyter. HTML's characters become entities, which
// every dialect of Markdown understands.
var markdownEscapes = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", `*`, `\*`, `_`, `\_`, `[`, `\[`, `]`, `\]`, `|`, `\|`, `~`, `\~`, `$`, `\$`,
	`&`, `&amp;`, `<`, `&lt;`, `>`, `&gt;`)

func markdownText(text string) string { return markdownEscapes.Replace(printable(text)) }

// markdownParagraph also keeps the start of the text from opening a heading or a list.
func markdownParagraph(text string) string {
	text = strings.TrimSpace(markdownText(text))
	if strings.IndexAny(text, "#-+=") == 0 {
		return `\` + text
	}
	rest := strings.TrimLeft(text, "0123456789")
	if rest != text && strings.IndexAny(rest, ".)") == 0 {
		return strings.TrimSuffix(text, rest) + `\` + rest
	}
	return text
}

// printable turns line ends and other control characters into spaces.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp) {
			return ' '
		}
		return r
	}, text)
}
