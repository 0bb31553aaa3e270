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
	"github.com/prefbook/prefbook/recsys/frames"
)

const notebookSetUp = `import ("fmt"; "math"; "os"; "time")
import ("github.com/prefbook/prefbook/recsys"; "github.com/prefbook/prefbook/recsys/datasets"; "github.com/prefbook/prefbook/recsys/frames")
data, err := datasets.LoadOrSynthetic(ctx, "ml-1m")
lastFM, err := datasets.LoadOrSynthetic(ctx, "lastfm-2k")
football, err := datasets.LoadPairsOrSynthetic(ctx, "football")
ratings, plays, games := data.Ratings, lastFM.Ratings, football.Pairs
model, err := recsys.MF{}.Fit(ctx, ratings)
top, err := recsys.TopN{}.Fit(ctx, plays)
split, err := recsys.Holdout{}.Split(ratings)
basket, table := plays.Items()[:3], ratings.DataFrame()
means := frames.Rename(frames.Group(table, "item").Mean("rating"), "rating", "mean")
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

// call is the same work as a cell's text, and compiled.
type call struct {
	source string
	run    func()
}

// calls has the variables of notebookSetUp.
func (s suite) calls(path string) []call {
	ctx := s.ctx
	ratings := must(datasets.LoadOrSynthetic(ctx, "ml-1m")).Ratings
	plays := must(datasets.LoadOrSynthetic(ctx, "lastfm-2k")).Ratings
	games := must(datasets.LoadPairsOrSynthetic(ctx, "football")).Pairs
	model := must(recsys.MF{}.Fit(ctx, ratings))
	top := must(recsys.TopN{}.Fit(ctx, plays))
	split := must(recsys.Holdout{}.Split(ratings))
	basket, table := plays.Items()[:3], ratings.DataFrame()
	means := frames.Rename(frames.Group(table, "item").Mean("rating"), "rating", "mean")
	check(ratings.WriteCSV(path))
	return []call{
		{`recsys.ReadLog("log.csv", recsys.Columns{})`, func() { must(recsys.ReadLog(path, recsys.Columns{})) }},
		{"recsys.PLPA{}.Fit(ctx, ratings)", func() { must(recsys.PLPA{}.Fit(ctx, ratings)) }},
		{"recsys.MF{}.Fit(ctx, ratings)", func() { must(recsys.MF{}.Fit(ctx, ratings)) }},
		{"model.Recommend(10)", func() { check(model.Recommend(10).Err) }},
		{"recsys.TopN{}.Fit(ctx, plays)", func() { must(recsys.TopN{}.Fit(ctx, plays)) }},
		{"recsys.EASE{}.Fit(ctx, plays)", func() { must(recsys.EASE{}.Fit(ctx, plays)) }},
		{"recsys.ImplicitALS{}.Fit(ctx, plays)", func() { must(recsys.ImplicitALS{}.Fit(ctx, plays)) }},
		{"recsys.GraphFilter{}.Fit(ctx, plays)", func() { must(recsys.GraphFilter{}.Fit(ctx, plays)) }},
		{"recsys.BPR{}.Fit(ctx, plays)", func() { must(recsys.BPR{}.Fit(ctx, plays)) }},
		{"recsys.Recommend(ctx, top, recsys.Request{Basket: basket})", func() { check(recsys.Recommend(ctx, top, recsys.Request{Basket: basket}).Err) }},
		{"recsys.PCA{Rank: 64}.Fit(ctx, plays.Binary())", func() { must(recsys.PCA{Rank: 64}.Fit(ctx, plays.Binary())) }},
		{"recsys.BradleyTerry{}.Fit(ctx, games)", func() { must(recsys.BradleyTerry{}.Fit(ctx, games)) }},
		{`frames.Group(table, "item").Mean("rating")`, func() { check(frames.Group(table, "item").Mean("rating").Err) }},
		{`frames.Join(table, means, "item")`, func() { check(frames.Join(table, means, "item").Err) }},
		{`frames.Sort(table, "item", "rating")`, func() { check(frames.Sort(table, "item", "rating").Err) }},
		{"recsys.Compare{Models: []recsys.Fitter{recsys.MF{}, recsys.ItemMean{}}}.Run(ctx, split)", func() {
			must(recsys.Compare{Models: []recsys.Fitter{recsys.MF{}, recsys.ItemMean{}}}.Run(ctx, split))
		}},
	}
}

// notebook times the same calls in a cell, on the real kernel, and in compiled Go.
func (s suite) notebook() {
	calls := s.calls(filepath.Join(s.dir, "log.csv"))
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
	header("Call", "In a cell", "Compiled", "Ratio")
	for _, call := range calls {
		var inCell float64
		must(fmt.Fscan(times, &inCell))
		compiled := measure(call.run).seconds
		row("`"+call.source+"`", duration(inCell), duration(compiled), fmt.Sprintf("%.2f", inCell/compiled))
	}
}
