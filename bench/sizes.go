package main

import (
	"flag"
	"fmt"
	"log"
	"path/filepath"
	"strings"

	"github.com/prefbook/prefbook/recsys"
	"github.com/prefbook/prefbook/recsys/datasets"
)

// Each size has ten times the users and ratings of the one before, and twice the items.
var sizes = []datasets.Synthetic{
	{Users: 600, Items: 1850, Ratings: 1e5},
	{Users: 6000, Items: 3700, Ratings: 1e6},
	{Users: 60000, Items: 7400, Ratings: 1e7},
}

var patience = flag.Float64("patience", 3, "a job that takes more `seconds` than this is not tried at the next size")

// sizes times every job at each size, on synthetic ratings.
func (s suite) sizes() {
	all := jobs()
	costs := make([][]cost, len(all))
	for size, settings := range sizes {
		ratings := must(settings.Generate(s.ctx)).Ratings
		in := input{s.ctx, ratings, must(recsys.Holdout{}.Split(ratings)), filepath.Join(s.dir, "data")}
		for k, j := range all {
			if s.wanted.MatchString(j.name) && len(costs[k]) == size && (size == 0 || costs[k][size-1].seconds < *patience) {
				if run := j.prepare(in); run != nil {
					costs[k] = append(costs[k], measure(run))
					log.Printf("%d ratings, %s: %v", settings.Ratings, j.name, costs[k][size])
				}
			}
		}
	}
	header("Job, on synthetic ratings", "100,000", "1 million", "10 million")
	for k, j := range all {
		cells := []string{j.name, "–", "–", "–"}
		for size, c := range costs[k] {
			cells[size+1] = c.String()
		}
		if len(costs[k]) > 0 {
			row(cells...)
		}
	}
}

// netflix fits synthetic data of the Netflix Prize's size, and holds the fits against what was planted.
func (s suite) netflix() {
	data := must(datasets.NetflixSized().Generate(s.ctx))
	split := must(recsys.Holdout{Count: 10}.Split(data.Ratings))
	data.Ratings = nil
	header(fmt.Sprintf("Model, on %d synthetic ratings", split.Train.Len()), "Fit", "Heap with the data", "NDCG@10", "Users in their planted class")
	ndcg := func(m recsys.Model) string {
		return fmt.Sprintf("%.3f", must(recsys.Evaluate(s.ctx, m, split)).Mean(recsys.NDCG{}))
	}
	row("the planted truth", "", "", ndcg(data.Truth), "")
	for _, f := range []recsys.Fitter{recsys.ItemMean{}, recsys.MF{}, recsys.PLPA{}} {
		var m recsys.Model
		if s.wanted.MatchString(nameOf(f)) {
			c := measure(func() { m = must(f.FitModel(s.ctx, split.Train)) })
			row(nameOf(f), duration(c.seconds), fmt.Sprintf("%.1f GB", (c.bytes+liveBytes())/1e9), ndcg(m), purity(m, data.Truth))
		}
	}
}

// purity is the share of users whose planted class is the commonest among those with their main fitted class.
func purity(m recsys.Model, truth *datasets.Truth) string {
	mixture, ok := m.(*recsys.PLPAModel)
	if !ok {
		return ""
	}
	frame, tally, commonest := mixture.Memberships(), map[[2]int]int{}, map[int]int{}
	for u, user := range frame.Col("user").Records() {
		main := 1
		for z := 2; z < frame.Ncol(); z++ {
			if frame.Elem(u, z).Float() > frame.Elem(u, main).Float() {
				main = z
			}
		}
		key := [2]int{main, truth.Class(user)}
		tally[key]++
		commonest[main] = max(commonest[main], tally[key])
	}
	right := 0
	for _, n := range commonest {
		right += n
	}
	return fmt.Sprintf("%.0f%%", 100*float64(right)/float64(frame.Nrow()))
}

func nameOf(f recsys.Fitter) string {
	if named, ok := f.(fmt.Stringer); ok {
		return "`" + named.String() + "`"
	}
	return "`" + strings.TrimPrefix(fmt.Sprintf("%T{}`", f), "recsys.")
}
