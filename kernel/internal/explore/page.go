package explore

import (
	"fmt"
	"html/template"
	"strings"
)

// Page is a row of lists.
type Page []column

type column struct {
	Heading, Note string
	Rows          []row
}

type row struct {
	Title   string
	Value   *float64 // a score or a rating, if there is one
	Reasons []string
}

// Number is the row's value as it is shown.
func (r row) Number() string {
	if r.Value == nil {
		return ""
	}
	return fmt.Sprintf("%.4g", *r.Value)
}

// The classes keep formula renderers from reading a title's dollar signs.
var pageTemplate = template.Must(template.New("").Parse(`<div class="tex2jax_ignore mathjax_ignore" style="display:flex;flex-wrap:wrap;gap:0.5em 2em;overflow-wrap:anywhere">
{{- range $k, $_ := .}}<div style="flex:{{if $k}}3 1 19em{{else}}1 1 13em{{end}};max-width:36em"><b>{{.Heading}}</b><ol style="margin:0.3em 0;padding:0 0 0 2em">
{{- range .Rows}}<li><span style="float:right;margin-left:1em">{{.Number}}</span>{{.Title}}
{{- range .Reasons}}<small style="display:block;opacity:0.7;line-height:1.3">{{.}}</small>{{end}}</li>{{end -}}
</ol><small>{{.Note}}</small></div>{{end}}</div>`))

// HTML sets the lists side by side, or one under another on a narrow screen.
func (p Page) HTML() string {
	var html strings.Builder
	_ = pageTemplate.Execute(&html, p) // it fits the type, and a Builder cannot fail
	return html.String()
}

// String sets the lists one under another.
func (p Page) String() string {
	var lines []string
	for _, c := range p {
		lines = append(lines, c.Heading)
		for k, r := range c.Rows {
			lines = append(lines, strings.TrimRight(fmt.Sprintf("%3d. %s  %s", k+1, r.Title, r.Number()), " "))
			for _, reason := range r.Reasons {
				lines = append(lines, "       "+reason)
			}
		}
		if c.Note != "" {
			lines = append(lines, c.Note)
		}
	}
	return strings.Join(lines, "\n")
}
