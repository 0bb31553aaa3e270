package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/prefbook/prefbook/recsys"
	"github.com/prefbook/prefbook/recsys/datasets"
)

const notebookSetUp = `import ("fmt"; "math"; "os"; "time"; "github.com/prefbook/prefbook/recsys"; "github.com/prefbook/prefbook/recsys/datasets")
data, err := datasets.LoadOrSynthetic(ctx, "ml-1m")
model, err := recsys.MF{}.Fit(ctx, data.Ratings)
report := ""`

// notebookTiming takes the best of as many runs as measure does.
const notebookTiming = `best, spent := math.Inf(1), 0.0
for run := 0; run < 5 && spent < 1; run++ {
	began := time.Now()
	%s
	took := time.Since(began).Seconds()
	best, spent = math.Min(best, took), spent+took
}
report += fmt.Sprintln(best)
err = os.WriteFile("seconds", []byte(report), 0600)`

// notebook times the same calls in a cell, on the real kernel, and in compiled Go.
func (s suite) notebook() {
	data := must(datasets.LoadOrSynthetic(s.ctx, "ml-1m"))
	model := must(recsys.MF{}.Fit(s.ctx, data.Ratings))
	calls := []struct {
		source string
		run    func()
	}{
		{"recsys.PLPA{}.Fit(ctx, data.Ratings)", func() { must(recsys.PLPA{}.Fit(s.ctx, data.Ratings)) }},
		{"recsys.MF{}.Fit(ctx, data.Ratings)", func() { must(recsys.MF{}.Fit(s.ctx, data.Ratings)) }},
		{"model.Recommend(10)", func() { check(model.Recommend(10).Err) }},
	}
	cell := func(source string) map[string]any {
		return map[string]any{"cell_type": "code", "source": source, "metadata": struct{}{}, "outputs": []any{}, "execution_count": nil}
	}
	cells := []any{cell(notebookSetUp)}
	for _, call := range calls {
		cells = append(cells, cell(fmt.Sprintf(notebookTiming, call.source)))
	}
	path := filepath.Join(s.dir, "timing.ipynb")
	check(os.WriteFile(path, must(json.Marshal(map[string]any{"cells": cells, "metadata": struct{}{}, "nbformat": 4, "nbformat_minor": 4})), 0o600))
	command := exec.CommandContext(s.ctx, "go", "tool", "prefbook", "run", path)
	command.Stdout, command.Stderr = os.Stderr, os.Stderr
	check(command.Run())

	times := strings.NewReader(string(must(os.ReadFile(filepath.Join(s.dir, "seconds")))))
	header("Call, on "+data.Ratings.Label(), "In a cell", "Compiled", "Ratio")
	for _, call := range calls {
		var inCell float64
		must(fmt.Fscan(times, &inCell))
		compiled := measure(call.run).seconds
		row("`"+call.source+"`", duration(inCell), duration(compiled), fmt.Sprintf("%.2f", inCell/compiled))
	}
}
