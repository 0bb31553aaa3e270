package main

import (
	"cmp"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/prefbook/prefbook/recsys"
	"github.com/prefbook/prefbook/recsys/datasets"
)

// topN times the models of the whole catalogue beside each peer that is installed, on the public
// splits in PREFBOOK_DATA.
func (s suite) topN() {
	if os.Getenv("PREFBOOK_DATA") == "" {
		log.Fatal("topn needs PREFBOOK_DATA, with the folders ml-1m-likes, epinions and gowalla")
	}
	script := filepath.Join(s.dir, "topn.py")
	check(os.WriteFile(script, must(peerSources.ReadFile("peers/topn.py")), 0o644))
	folder := func(set string) string { return must(filepath.Abs(filepath.Join(os.Getenv("PREFBOOK_DATA"), set))) }
	python := func(job, set string) func() result { return s.peer("python3", script, job, folder(set)) }
	read := func(set, part string) *recsys.Ratings {
		return must(recsys.ReadRatings(filepath.Join(folder(set), part+".tsv"), recsys.Columns{}))
	}
	fit := func(f recsys.Fitter) func(train *recsys.Ratings) result {
		return func(train *recsys.Ratings) result {
			c := measure(func() { must(f.FitModel(s.ctx, train)) })
			return result{c.seconds, fmt.Sprintf("%.0f MB", c.bytes/1e6)}
		}
	}
	const likes = "ml-1m-likes"
	lapack := python("ease", likes)

	header("Job", "Data", "prefbook", "Peer", "Its result", "Our time over its")
	for _, race := range []struct {
		job, set string
		ours     func(train *recsys.Ratings) result
		peer     string
		theirs   func() result
	}{
		{"Fit `ImplicitALS{}`", likes, func(train *recsys.Ratings) result {
			split := recsys.Split{Train: train, Test: read(likes, "test")}
			report := must(recsys.Evaluate(s.ctx, must(recsys.ImplicitALS{}.Fit(s.ctx, train)), split, recsys.CatalogueNDCG{}))
			return result{fit(recsys.ImplicitALS{})(train).seconds, fmt.Sprintf("NDCG@10 %.4f", report.Mean(recsys.CatalogueNDCG{}))}
		}, "implicit's ALS, tuned", python("als", likes)},
		{"Everyone's top 20, rank 128", "gowalla", func(train *recsys.Ratings) result {
			m := must(recsys.ImplicitALS{}.Fit(s.ctx, train))
			return result{seconds: measure(func() { check(m.Recommend(20).Err) }).seconds}
		}, "implicit", python("top", "gowalla")},
		{"Fit `EASE{}`", likes, fit(recsys.EASE{}), "EASE on LAPACK", lapack},
		{"Fit `EASE{}`", "epinions", fit(recsys.EASE{}), "EASE on LAPACK", python("ease", "epinions")},
		{"Fit `TopN{}`", likes, fit(recsys.TopN{}), "EASE on LAPACK", lapack},
		{"Fit `TopN{}`", "gowalla", fit(recsys.TopN{}), "implicit's ALS, 15 sweeps", python("sweeps", "gowalla")},
		{"One basket's top 10 by `TopN{}`", likes, s.basket, "", func() result { return result{} }},
	} {
		if !s.wanted.MatchString(race.job + " " + race.set) {
			continue
		}
		ours := race.ours(read(race.set, "train"))
		theirs := race.theirs()
		ratio := ""
		if theirs.seconds > 0 {
			ratio = fmt.Sprintf("%.2f", ours.seconds/theirs.seconds)
		}
		row(race.job, race.set, ours.String(), race.peer, theirs.String(), ratio)
	}
}

// basket is the mean time over baskets of three items, each from another user.
func (s suite) basket(train *recsys.Ratings) result {
	m := must(recsys.TopN{}.Fit(s.ctx, train))
	var baskets [][]string
	for _, user := range train.Users()[:1000] {
		items, _ := train.Of(user)
		baskets = append(baskets, items[:min(3, len(items))])
	}
	c := measure(func() {
		for _, basket := range baskets {
			check(recsys.Recommend(s.ctx, m, recsys.Request{N: 10, Basket: basket}).Err)
		}
	})
	return result{seconds: c.seconds / float64(len(baskets))}
}

// topNGrowth times TopN on 2 million synthetic events, and on ten times the events, users and items: with dates and a catalogue, and with neither.
func (s suite) topNGrowth() {
	header("Synthetic events", "Users × items", "Fit `TopN{}`", "Times the first", "One request")
	for _, kind := range []struct {
		name     string
		generate func(scale int) *recsys.Ratings
	}{
		{"timed", func(scale int) *recsys.Ratings {
			return must(datasets.Shop{Customers: 30_000 * scale, Products: 20_000 * scale, Lines: 2_000_000 * scale}.Generate(s.ctx)).Ratings
		}},
		{"timeless", func(scale int) *recsys.Ratings {
			shape := datasets.Synthetic{Users: 30_000 * scale, Items: 20_000 * scale, Ratings: 2_000_000 * scale, Classes: 20}
			return must(shape.Generate(s.ctx)).Ratings.AsCounts()
		}},
	} {
		first := 0.0
		for _, scale := range []int{1, 10} {
			name := fmt.Sprintf("%d million %s events", 2*scale, kind.name)
			if !s.wanted.MatchString(name) {
				continue
			}
			events := kind.generate(scale)
			var m *recsys.TopNModel
			c := measure(func() { m = must(recsys.TopN{}.Fit(s.ctx, events)) })
			first = cmp.Or(first, c.seconds)
			users, items := events.Dims()
			row(name, fmt.Sprintf("%d × %d", users, items), c.String(), fmt.Sprintf("%.1f", c.seconds/first), s.request(m).String())
		}
	}
}

// request is the mean time of one user's top 10.
func (s suite) request(m recsys.Fitted) result {
	users := m.Users()[:500]
	c := measure(func() {
		for _, user := range users {
			check(m.Recommend(10, user).Err)
		}
	})
	return result{seconds: c.seconds / float64(len(users))}
}
