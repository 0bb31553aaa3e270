package main

import (
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"

	"github.com/prefbook/prefbook/recsys"
	"github.com/prefbook/prefbook/recsys/datasets"
)

// componentJob is one fit, and the jobs of peers/components.py that do the same.
type componentJob struct {
	name    string
	data    func() *recsys.Ratings
	fit     func(r *recsys.Ratings) (*recsys.ComponentModel, error)
	quality func(m *recsys.ComponentModel) string
	peers   []componentPeer
}

type componentPeer struct{ name, job string }

// components times PCA and its relatives beside scikit-learn and SciPy.
func (s suite) components() {
	s.dir = must(os.MkdirTemp(s.dir, "components"))
	check(os.CopyFS(s.dir, peerSources))
	header("Job", "prefbook", "Peer", "Its result", "Times faster")
	for _, job := range s.componentJobs() {
		if !s.wanted.MatchString(job.name) {
			continue
		}
		r := job.data()
		var m *recsys.ComponentModel
		c := measure(func() { m = must(job.fit(r)) })
		name := job.name + " on " + r.Label()
		ours := result{c.seconds, job.quality(m)}
		if job.peers == nil {
			row(name, ours.String(), "", "", "")
			continue
		}
		writeLines(filepath.Join(s.dir, "cells.csv"), "", r, ratingLine)
		for _, peer := range job.peers {
			theirs := s.peer("python3", "peers/components.py", peer.job)()
			ratio := ""
			if theirs.seconds > 0 {
				ratio = fmt.Sprintf("%.1f", theirs.seconds/ours.seconds)
			}
			row(name, ours.String(), peer.name, theirs.String(), ratio)
		}
	}
}

func (s suite) componentJobs() []componentJob {
	movies := func() *recsys.Ratings { return must(datasets.LoadOrSynthetic(s.ctx, "ml-100k")).Ratings }
	million := func() *recsys.Ratings {
		return must(sizes[1].Generate(s.ctx)).Ratings.Labelled("a million synthetic ratings")
	}
	return []componentJob{{
		name: "`PCA{Rank: 128}`",
		data: s.checkIns,
		fit: func(r *recsys.Ratings) (*recsys.ComponentModel, error) {
			return recsys.PCA{Rank: 128}.Fit(s.ctx, r.Binary())
		},
		quality: singularValues,
		peers: []componentPeer{
			{"scikit-learn's `PCA`, ARPACK", "arpack"},
			{"SciPy's `svds`, PROPACK", "propack"},
			{"scikit-learn's `TruncatedSVD`, randomised and not centred", "randomised"},
		},
	}, {
		name: "`NormalFA{Rank: 64}`",
		data: movies,
		fit: func(r *recsys.Ratings) (*recsys.ComponentModel, error) {
			return recsys.NormalFA{Rank: 64}.Fit(s.ctx, r.Binary())
		},
		quality: explained,
		peers:   []componentPeer{{"scikit-learn's `FactorAnalysis`", "factors"}},
	}, {
		name: "`MultinomialPCA{}`",
		data: movies,
		fit: func(r *recsys.Ratings) (*recsys.ComponentModel, error) {
			return recsys.MultinomialPCA{}.Fit(s.ctx, r.Matrix())
		},
		quality: explained,
		peers:   []componentPeer{{"scikit-learn's `LatentDirichletAllocation`, 10 iterations", "lda"}},
	}, {
		name: "`MultinomialPCA{}`",
		data: million,
		fit: func(r *recsys.Ratings) (*recsys.ComponentModel, error) {
			return recsys.MultinomialPCA{}.Fit(s.ctx, r.Matrix())
		},
		quality: explained,
	}, {
		name: "`LogitFA{}`",
		data: million,
		fit: func(r *recsys.Ratings) (*recsys.ComponentModel, error) {
			return recsys.LogitFA{}.Fit(s.ctx, r.Binary())
		},
		quality: explained,
	}, {
		name: "`LogisticPCA{}`",
		data: s.checkIns,
		fit: func(r *recsys.Ratings) (*recsys.ComponentModel, error) {
			return recsys.LogisticPCA{}.Fit(s.ctx, r.Binary())
		},
		quality: explained,
	}, {
		name: "`LogisticPCA{Penalty: 0.1}`",
		data: s.sparseTable,
		fit: func(r *recsys.Ratings) (*recsys.ComponentModel, error) {
			return recsys.LogisticPCA{Penalty: 0.1}.Fit(s.ctx, r.Binary())
		},
		quality: explained,
	}}
}

// checkIns is the training part of Gowalla's public split, or else synthetic data of its size.
func (s suite) checkIns() *recsys.Ratings {
	visits, err := recsys.ReadLog(filepath.Join(os.Getenv("PREFBOOK_DATA"), "gowalla", "train.tsv"), recsys.Columns{})
	if err == nil {
		return visits.Ratings().Labelled("Gowalla")
	}
	log.Printf("using synthetic check-ins: %v", err)
	standIn := must(datasets.Synthetic{Users: 30_000, Items: 41_000, Ratings: 810_000}.Generate(s.ctx))
	return standIn.Ratings.Binary().Ratings().Labelled("synthetic check-ins")
}

func (s suite) sparseTable() *recsys.Ratings {
	table := must(datasets.Synthetic{Users: 14_000, Items: 10_000, Ratings: 61_000}.Generate(s.ctx))
	return table.Ratings.Labelled("61,000 synthetic ones in 14,000 × 10,000")
}

func explained(m *recsys.ComponentModel) string {
	return fmt.Sprintf("%.1f%% explained", 100*m.DevianceExplained())
}

func singularValues(m *recsys.ComponentModel) string {
	variances := m.Axes().Col("size").Float()
	rows := float64(len(m.Users()))
	value := func(variance float64) float64 { return math.Sqrt(variance * (rows - 1)) }
	return fmt.Sprintf("σ from %.3f to %.3f", value(variances[0]), value(variances[len(variances)-1]))
}
