package jupyter

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"io"
	"path/filepath"
	"slices"
)

//go:embed page.py
var pageScript string

// mathJaxPlace is the script element that page.py leaves empty in a page with formulas.
const mathJaxPlace = `<script id="MathJax-script">`

// Page is a notebook to be rendered as a web page.
type Page struct {
	Notebook []byte            // an .ipynb file's content
	Name     string            // the title, if the notebook has no heading
	Dir      string            // the notebook's folder, where its images are
	Back     string            // the path from the page's folder to the notebook's, for its links
	Siblings map[string]string // the pages of other notebooks, by the link that leads to each notebook
}

// Render makes a page that needs no network: its images and styles are inside it, and so is MathJax if it
// has formulas. The first such page installs MathJax, and reports that to log.
func (e Env) Render(ctx context.Context, page Page, log io.Writer) ([]byte, error) {
	if page.Siblings == nil {
		page.Siblings = map[string]string{}
	}
	content, err := e.runScript(ctx, pageScript, nil, map[string]any{
		"notebook": string(page.Notebook),
		"name":     page.Name,
		"dir":      page.Dir,
		"back":     filepath.ToSlash(cmp.Or(page.Back, ".")),
		"siblings": page.Siblings,
	})
	before, after, hasFormulas := bytes.Cut(content, []byte(mathJaxPlace))
	if !hasFormulas {
		return content, err
	}
	script, err := e.mathJax(ctx, log)
	if err != nil {
		return nil, err
	}
	return slices.Concat(before, []byte(mathJaxPlace), script, after), nil
}
