package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// command runs a command line in this process.
func command(t *testing.T, args ...string) error {
	t.Helper()
	root := rootCommand()
	root.SetArgs(args)
	root.SetOut(t.Output())
	root.SetErr(t.Output())
	return root.ExecuteContext(t.Context())
}

// saveNotebook writes a notebook of code cells, the first of them tagged "parameters".
func saveNotebook(t *testing.T, path string, sources ...string) {
	t.Helper()
	var cells []any
	for i, source := range sources {
		metadata := map[string]any{}
		if i == 0 {
			metadata["tags"] = []string{"parameters"}
		}
		cells = append(cells, map[string]any{
			"cell_type": "code", "id": fmt.Sprint("cell", i), "metadata": metadata,
			"source": strings.SplitAfter(source, "\n"), "outputs": []any{}, "execution_count": nil,
		})
	}
	content, err := json.Marshal(map[string]any{"nbformat": 4, "nbformat_minor": 5, "metadata": map[string]any{}, "cells": cells})
	if err != nil {
		t.Fatal(err)
	}
	saveText(t, path, string(content))
}

func saveText(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func readText(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func wantParts(t *testing.T, got any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if text := fmt.Sprint(got); !strings.Contains(text, part) {
			t.Errorf("missing %q in: %.2000s", part, text)
		}
	}
}

func TestRunSetsParametersAndSavesStably(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("PREFBOOK_DATA", "data")
	saveText(t, "data/word", "found")
	saveNotebook(t, "sub/a b.ipynb", "n := 1\nname := \"x\"", `import ("fmt"; "os")
word, _ := os.ReadFile(os.Getenv("PREFBOOK_DATA") + "/word")
fmt.Println(6*n, name, string(word))`)

	if err := command(t, "run", "--inplace", "--html", "pages", "-p", "n=7", "-p", "name=café", "sub/a b.ipynb"); err != nil {
		t.Fatal(err)
	}
	first := readText(t, "sub/a b.ipynb")
	wantParts(t, first, "42 café found")
	wantParts(t, readText(t, "pages/a b.html"), "42 café found")

	if err := command(t, "run", "--inplace", "sub/a b.ipynb"); err != nil {
		t.Fatal(err)
	}
	if second := readText(t, "sub/a b.ipynb"); second != first {
		t.Errorf("a second run changed the notebook from\n%s\nto\n%s", first, second)
	}
}

func TestRunNamesEachFailingCell(t *testing.T) {
	t.Chdir(t.TempDir())
	saveNotebook(t, "panics.ipynb", "n := 1", `panic("out of " + "tea")`, "n")
	saveNotebook(t, "loops.ipynb", "for {}")
	saveNotebook(t, "dies.ipynb", `import "os"`, "p, _ := os.FindProcess(os.Getpid())", "p.Kill()")
	saveText(t, "cut.ipynb", `{"cells": [`)
	before := readText(t, "panics.ipynb")

	err := command(t, "run", "--inplace", "-o", "out", "panics.ipynb", "cut.ipynb", "dies.ipynb")
	wantParts(t, err, "panics.ipynb: cell 2 failed", "out of tea", "cut.ipynb: not a valid notebook", "dies.ipynb: cell 3 failed: the kernel died")
	wantParts(t, readText(t, "out/panics.ipynb"), "out of tea")
	if readText(t, "panics.ipynb") != before {
		t.Error("a failed run replaced its notebook")
	}
	wantParts(t, command(t, "run", "--timeout", "1s", "loops.ipynb"), "cell 1 failed: still running after 1 s")
}

func TestRunRefusesMistakesBeforeRunning(t *testing.T) {
	t.Chdir(t.TempDir())
	saveNotebook(t, "a.ipynb", "size := 1")
	saveNotebook(t, "sub/a.ipynb", "size := 1")
	for args, want := range map[string]string{
		"-p sise=2 a.ipynb":              `unknown parameter "sise"`,
		"-p size a.ipynb":                "NAME=VALUE",
		"-p size= a.ipynb":               "not a Go value",
		"a.ipynb absent.ipynb":           "absent.ipynb",
		"--html out a.ipynb sub/a.ipynb": "under one name",
		"-o . a.ipynb":                   "would overwrite",
	} {
		wantParts(t, command(t, strings.Fields("run "+args)...), want)
	}
}

func TestRunMakesAPageThatStandsAlone(t *testing.T) {
	t.Chdir(t.TempDir())
	saveNotebook(t, "in/a.ipynb", `import ("context"; "time")
import "github.com/prefbook/prefbook/recsys"
import "github.com/prefbook/prefbook/recsys/datasets"
import "github.com/prefbook/prefbook/recsys/plots"`,
		"display.Markdown(`# Tea & cake\n\n$x^2$, $\\text{<script>}$, $\\frac{1}{$, H<sub>2</sub>O, \\$5 or \\\\$6, [next](b.ipynb#top), [notes](notes.md) ![logo](logo.svg)`)",
		"display.Math(`\\begin{aligned} a &= b \\end{aligned}`)",
		`plots.LineXY([]float64{1, 2}, []float64{3, 4}).XLabel("\"cups\"")`,
		`data, err := datasets.Synthetic{Users: 30, Items: 20, Ratings: 300}.Generate(ctx)
split, err := recsys.Holdout{}.Split(data.Ratings)
type slow struct{}
func (slow) FitModel(ctx context.Context, r *recsys.Ratings) (recsys.Model, error) { time.Sleep(400 * time.Millisecond); return recsys.ItemMean{}.Fit(ctx, r) }
_, err = recsys.Compare{Models: []recsys.Fitter{recsys.Named("slow", slow{})}}.Run(ctx, split)`)
	saveNotebook(t, "in/b.ipynb", `import ("slices"; "github.com/go-gota/gota/series")`,
		`prices := series.Strings(slices.Repeat([]string{"$5 or $6"}, 50)); prices`, "prices")
	saveText(t, "in/logo.svg", `<svg xmlns="http://www.w3.org/2000/svg"/>`)
	if err := command(t, "run", "--html", "out", "in/a.ipynb", "in/b.ipynb"); err != nil {
		t.Fatal(err)
	}
	head, body, _ := strings.Cut(readText(t, "out/a.html"), "<body")
	wantParts(t, head, "<title>Tea &amp; cake</title>")
	wantParts(t, body, "$x^2$", `$\text{&lt;script&gt;}$`, `\begin{aligned} a &amp;= b`, `<script id="MathJax-script">(function`, `alt='line chart of "cups"'`,
		`H<sub>2</sub>O, <span class="mathjax_ignore">$</span>5 or <span class="mathjax_ignore">$</span>6`,
		`href="b.html#top"`, `href="../in/notes.md"`, `alt="logo" src="data:image/svg+xml`)
	for _, unwanted := range []string{"<script", "<progress", `src="http`, "@import"} {
		if content, _, _ := strings.Cut(body, "</main>"); strings.Contains(head+content, unwanted) {
			t.Errorf("the page has %s", unwanted)
		}
	}
	plain := readText(t, "out/b.html")
	wantParts(t, plain, "<title>b</title>", "10 of 50 rows")
	if scripts := strings.Count(plain, "<script"); scripts != 1 {
		t.Errorf("a page with two tables and no formula has %d scripts, want the one that sorts them", scripts)
	}
}
