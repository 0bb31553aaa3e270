// Package show lays out facts and tables as HTML, plain text, Markdown and LaTeX.
package show

import (
	"fmt"
	"html"
	"strings"
	"text/tabwriter"
)

// Card is how a value shows itself: a title, a few facts, and tables.
type Card struct {
	Title  string
	Facts  []Fact
	Tables []Table
}

// Add adds a fact, unless its value is empty.
func (c *Card) Add(label, value string) {
	if value != "" {
		c.Facts = append(c.Facts, Fact{label, value})
	}
}

// CardOf returns the card of one of package recsys's values. That package sets it, and so keeps its cards
// out of its public API.
var CardOf func(value any) (Card, bool)

// Fact is a labelled value.
type Fact struct{ Label, Value string }

// Table is a grid of text.
type Table struct {
	Caption string
	Columns []Column
	Footer  string
	Gap     int          // if not 0, the row that stands for those left out
	Whole   func() Table // set if the table is cut short for a screen: it gives all of it, for an export
}

// Column is one column of a Table.
type Column struct {
	Name    string
	Cells   []string
	Numeric bool      // aligned right
	Bars    []float64 // optional: a bar beside each cell, from 0 to 1
}

func (t Table) rows() int {
	if len(t.Columns) == 0 {
		return 0
	}
	return len(t.Columns[0].Cells)
}

// HTML renders the card in the page's own colours, so that it suits any theme. All text is escaped.
func (c Card) HTML() string {
	var b strings.Builder
	// The two classes stop MathJax from reading users' dollar signs as mathematics.
	b.WriteString(`<div class="tex2jax_ignore mathjax_ignore">`)
	if c.Title != "" {
		fmt.Fprintf(&b, `<div style="font-weight:600;margin:.3em 0">%s</div>`, html.EscapeString(c.Title))
	}
	for _, f := range c.Facts {
		fmt.Fprintf(&b, `<div><span style="opacity:.7">%s:</span> %s</div>`, html.EscapeString(f.Label), html.EscapeString(f.Value))
	}
	for _, t := range c.Tables {
		t.writeHTML(&b)
	}
	return b.String() + "</div>"
}

// fewestSorted is the number of rows from which a table is worth sorting.
const fewestSorted = 3

func (t Table) writeHTML(b *strings.Builder) {
	note := func(text string) {
		if text != "" {
			fmt.Fprintf(b, `<div style="opacity:.7;margin:.4em 0">%s</div>`, html.EscapeString(text))
		}
	}
	cell := func(tag string, c Column, content string) {
		style := ` style="text-align:left"`
		if c.Numeric {
			style = "" // Jupyter aligns cells right
		}
		fmt.Fprintf(b, "<%s%s>%s</%[1]s>", tag, style, content)
	}
	note(t.Caption)
	class := ""
	if t.rows() >= fewestSorted {
		class = ` class="prefbook-table"` // by which the kernel's script finds it
	}
	fmt.Fprintf(b, `<table%s style="margin:.3em 0"><thead><tr>`, class)
	for _, c := range t.Columns {
		cell("th", c, html.EscapeString(c.Name))
	}
	b.WriteString("</tr></thead><tbody>")
	for r := range t.rows() {
		if r > 0 && r == t.Gap {
			b.WriteString(`<tr class="prefbook-gap">`)
		} else {
			b.WriteString("<tr>")
		}
		for _, c := range t.Columns {
			content := html.EscapeString(c.Cells[r])
			if c.Bars != nil {
				content = fmt.Sprintf(`<span style="display:inline-block;height:.8em;width:%.2fem;background:#3d8fc9"></span> %s`, 12*c.Bars[r], content)
			}
			cell("td", c, content)
		}
		b.WriteString("</tr>")
	}
	b.WriteString("</tbody></table>")
	note(t.Footer)
}

// String renders the card as plain text.
func (c Card) String() string {
	var b strings.Builder
	line := func(text string) {
		if text != "" {
			b.WriteString(text + "\n")
		}
	}
	line(c.Title)
	for _, f := range c.Facts {
		line("  " + f.Label + ": " + f.Value)
	}
	for _, t := range c.Tables {
		line(t.Caption)
		t.writeText(&b)
		line(t.Footer)
	}
	return strings.TrimSuffix(b.String(), "\n")
}

var oneLine = strings.NewReplacer("\t", " ", "\n", " ", "\r", " ")

func (t Table) writeText(b *strings.Builder) {
	w := tabwriter.NewWriter(b, 0, 0, 2, ' ', 0)
	cells := make([]string, len(t.Columns))
	for r := -1; r < t.rows(); r++ {
		for k, c := range t.Columns {
			if cells[k] = c.Name; r >= 0 {
				cells[k] = c.Cells[r]
			}
			cells[k] = oneLine.Replace(cells[k])
		}
		_, _ = fmt.Fprintln(w, strings.Join(cells, "\t")) // a Builder never fails
	}
	_ = w.Flush()
}
