package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/internal/localdask"
	"github.com/prefbook/prefbook/recsys"
	"github.com/prefbook/prefbook/recsys/cluster"
	"github.com/prefbook/prefbook/recsys/datasets"
)

// experiments times DropEarly and Dask against a plain run. Each case runs once. Run it through .ci/cluster, which supplies Dask.
func (s suite) experiments() {
	stars := must(datasets.LoadOrSynthetic(s.ctx, "ml-1m")).Ratings
	plays := must(datasets.LoadOrSynthetic(s.ctx, "lastfm-2k")).Ratings
	header("Search", "Seeds", "Full grid", "DropEarly", "Share of the time", "Best score", "Loss")
	s.dropEarly(stars, recsys.MF{}, recsys.Grid{"Rank": {8, 16, 32, 64}, "Lambda": {3, 6, 12, 18, 25, 50}})
	s.dropEarly(plays, recsys.ImplicitALS{Rank: 64}, recsys.Grid{"Penalty": {3, 10, 30, 100, 300}, "Confidence": {1, 4, 16, 64}})
	if s.wanted.MatchString("Dask") {
		s.onDask(stars)
	}
}

func timed[T any](job func() (T, error)) (result T, seconds float64) {
	began := time.Now()
	result = must(job())
	return result, time.Since(began).Seconds()
}

func (s suite) dropEarly(ratings *recsys.Ratings, model recsys.Fitter, grid recsys.Grid) {
	name := strings.TrimSpace(nameOf(model) + " " + ratings.Label())
	if !s.wanted.MatchString(name) {
		return
	}
	for _, seeds := range []int{3, 1} {
		search := recsys.Search{Model: model, Grid: grid, Seeds: seeds}
		run := func() (*recsys.SearchResult, error) { return search.Run(s.ctx, ratings) }
		full, fullSeconds := timed(run)
		search.DropEarly = true
		early, earlySeconds := timed(run)
		check(errors.Join(full.Err(), early.Err()))
		best := bestScore(full)
		row(name, fmt.Sprint(seeds), duration(fullSeconds), duration(earlySeconds),
			fmt.Sprintf("%.2f", earlySeconds/fullSeconds), fmt.Sprintf("%.4f", best), fmt.Sprintf("%.4f", best-bestScore(early)))
	}
}

// bestScore is the winner's. A finalist is measured just as it is in the full grid.
func bestScore(result *recsys.SearchResult) float64 {
	rows := result.DataFrame()
	scores := rows.Col(rows.Names()[rows.Ncol()-3]).Float()
	return slices.Max(slices.DeleteFunc(scores, math.IsNaN))
}

func (s suite) onDask(ratings *recsys.Ratings) {
	if localdask.Python() == "" {
		fmt.Println("\nThere is no Dask to time: run .ci/cluster go run ./bench experiments")
		return
	}
	dask := must(localdask.Start(s.dir))
	defer dask.Stop()
	check(dask.Grow(1))
	split := must(recsys.Holdout{}.Split(ratings))
	// run gives the time that the jobs took in all, and the time that they spent on fitting and predicting.
	run := func(jobs int, model recsys.MF) (seconds, work float64) {
		compare := recsys.Compare{Models: []recsys.Fitter{model}, Seeds: jobs, Cluster: cluster.Dask(dask.Address)}
		c, seconds := timed(func() (*recsys.Comparison, error) { return compare.Run(s.ctx, split) })
		check(c.Err())
		runs := c.Runs()
		return seconds, floats.Sum(runs.Col("fit seconds").Float()) + floats.Sum(runs.Col("predict seconds").Float())
	}

	const jobs = 12
	quick := recsys.MF{Rank: 1, Lambda: 10, Sweeps: 1}
	run(1, quick) // the worker fetches its files
	single, singleWork := run(1, quick)
	many, manyWork := run(1+jobs, quick)
	perJob := ((many - manyWork) - (single - singleWork)) / jobs

	slow := recsys.MF{Rank: 64, Lambda: 15, Sweeps: 16}
	one, work := run(jobs, slow)
	check(dask.Grow(2))
	two, _ := run(jobs, slow)

	header("Dask, on "+fmt.Sprint(ratings.Len())+" ratings", "")
	row("overhead of a batch", duration(single-singleWork-perJob))
	row("overhead of each job", duration(perJob))
	row(fmt.Sprintf("%d jobs of %s, on one worker", jobs, duration(work/jobs)), duration(one))
	row("on two workers", fmt.Sprintf("%s, %.2f times sooner", duration(two), one/two))
}
