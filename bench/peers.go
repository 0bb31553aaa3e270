package main

import (
	"embed"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prefbook/prefbook/recsys"
	"github.com/prefbook/prefbook/recsys/datasets"
)

//go:embed peers/*.*
var peerSources embed.FS

// result is a job's time, and what it achieved.
type result struct {
	seconds float64
	quality string
}

func (r result) String() string {
	if r.seconds == 0 {
		return r.quality
	}
	return strings.TrimSuffix(duration(r.seconds)+", "+r.quality, ", ")
}

// peer runs a program that prints its seconds, and then what it achieved. It may not be installed.
func (s suite) peer(command ...string) func() result {
	return sync.OnceValue(func() (r result) {
		program := exec.CommandContext(s.ctx, command[0], command[1:]...)
		program.Dir = s.dir
		out, err := program.Output()
		if err == nil {
			seconds, quality, _ := strings.Cut(strings.TrimSpace(string(out)), " ")
			r.quality = quality
			_, err = fmt.Sscan(seconds, &r.seconds)
		}
		if err != nil {
			log.Printf("%s: %v", strings.Join(command, " "), err)
			return result{quality: "did not run"}
		}
		return r
	})
}

// peers times prefbook beside each peer that is installed, on the same files.
func (s suite) peers() {
	large, small := must(datasets.LoadOrSynthetic(s.ctx, "ml-1m")), must(datasets.LoadOrSynthetic(s.ctx, "ml-100k"))
	split := must(recsys.RandomSplit{}.Split(large.Ratings))
	check(os.CopyFS(s.dir, peerSources))
	for name, r := range map[string]*recsys.Ratings{"all": large.Ratings, "train": split.Train, "test": split.Test, "small": small.Ratings} {
		writeLines(filepath.Join(s.dir, name+".csv"), "", r, ratingLine)
	}
	python := func(job string) func() result { return s.peer("python3", "peers/peers.py", job) }
	sweep := s.peer("sh", "-c", "cc -O3 -march=native -ffast-math -fopenmp peers/sweep.c -o sweep && ./sweep all.csv")
	timed := func(job func()) result { return result{seconds: measure(job).seconds} }
	fit := func(f recsys.Fitter, on recsys.Split, metric recsys.Metric, predict bool) func() result {
		return func() result {
			var m recsys.Model
			evaluate := func() float64 { return must(recsys.Evaluate(s.ctx, m, on, metric)).Mean(metric) }
			c := measure(func() {
				if m = must(f.FitModel(s.ctx, on.Train)); predict {
					evaluate()
				}
			})
			return result{c.seconds, fmt.Sprintf("%s %.4f", metric, evaluate())}
		}
	}

	header(fmt.Sprintf("Job, on %s unless it says otherwise", large.Ratings.Label()), "prefbook", "Peer", "Its result", "Times faster")
	for _, race := range []struct {
		job, peer    string
		ours, theirs func() result
	}{
		{"One exact pLPA sweep, 8 classes", "C", func() result { return s.exactSweep(large.Ratings) }, sweep},
		{"Fit `PLPA{}`", "9 sweeps in C", func() result { return timed(func() { must(recsys.PLPA{}.Fit(s.ctx, large.Ratings)) }) },
			func() result { return result{9 * sweep().seconds, sweep().quality} }},
		{"Fit `LogisticPCA{Rank: 8, Penalty: 0.1}` on " + small.Ratings.Label(), "NumPy, 300 iterations", func() result {
			var m *recsys.ComponentModel
			c := measure(func() { m = must(recsys.LogisticPCA{Rank: 8, Penalty: 0.1}.Fit(s.ctx, small.Ratings.Binary())) })
			return result{c.seconds, fmt.Sprintf("log-likelihood %.0f", m.LogLikelihood())}
		}, python("lpca")},
		{"Fit `MF{}`, 80/20", "LIBMF", fit(recsys.MF{}, split, recsys.RMSE{}, false), s.peer("Rscript", "peers/libmf.R")},
		{"Fit `MF{}`, 80/20", "Surprise SVD", fit(recsys.MF{}, split, recsys.RMSE{}, false), python("svd")},
		{"`PublishedUserKNN(40)`, fit and predict", "Surprise", fit(recsys.PublishedUserKNN(40), split, recsys.RMSE{}, true), python("user-knn")},
		{"`PublishedItemKNN(40)`, fit and predict", "Surprise", fit(recsys.PublishedItemKNN(40), split, recsys.RMSE{}, true), python("item-knn")},
		{"Top 10 for every user, rank 30", "NumPy", func() result {
			m := must(recsys.MF{}.Fit(s.ctx, large.Ratings))
			return timed(func() { check(m.Recommend(10).Err) })
		}, python("top")},
		{"Read the ratings from CSV", "pandas", func() result {
			return timed(func() { must(recsys.ReadRatings(filepath.Join(s.dir, "all.csv"), recsys.Columns{})) })
		}, python("read")},
		{"Read them from a workbook", "pandas with calamine", func() result {
			path := writeWorkbook(input{ratings: large.Ratings, path: filepath.Join(s.dir, "all")})
			return timed(func() { must(recsys.ReadRatings(path, recsys.Columns{})) })
		}, python("workbook")},
		{"Fit `BayesMF{Gains: true, Steps: 32}`, 200 ratings a user", "", fit(recsys.BayesMF{Gains: true, Steps: 32}, must(recsys.GivenN{N: 200}.Split(large.Ratings)), recsys.NDCG{}, false), nil},
		{"`PublishedEigenRank(100)`, the paper's 500 test users", "", fit(recsys.PublishedEigenRank(100), must(recsys.PaperProtocol{}.Split(large.Ratings)).Folds[0], recsys.NDCG{}, true), nil},
	} {
		if !s.wanted.MatchString(race.job + " " + race.peer) {
			continue
		}
		ours, theirs, ratio := race.ours(), result{}, ""
		if race.theirs != nil {
			theirs = race.theirs()
		}
		if theirs.seconds > 0 {
			ratio = fmt.Sprintf("%.1f", theirs.seconds/ours.seconds)
		}
		row(race.job, ours.String(), race.peer, theirs.String(), ratio)
	}
}

// exactSweep is the quickest of five steps of the published fit, as the peer's figure is.
func (s suite) exactSweep(r *recsys.Ratings) result {
	var (
		last  time.Time
		steps []float64
	)
	ctx := recsys.WithProgress(s.ctx, func(p recsys.Progress) {
		if p.Done > 0 && !p.Finished {
			steps = append(steps, time.Since(last).Seconds())
		}
		last = time.Now()
	})
	must(recsys.PLPA{Classes: 8, Steps: 5, Published: true}.Fit(ctx, r))
	return result{seconds: slices.Min(steps)}
}
