package recsys

import (
	"flag"
	"math"
	"slices"
	"testing"

	"github.com/prefbook/prefbook/recsys/internal/data/prefs"
)

var allFolds = flag.Bool("folds", false, "run the long checks, and use all five folds of real data and not only the first")

func needFolds(t *testing.T) {
	t.Helper()
	if !*allFolds {
		t.Skip("needs -folds")
	}
}

func runComparison(t *testing.T, c Compare, folds ...Split) *Comparison {
	t.Helper()
	if !*allFolds {
		folds = folds[:1]
	}
	c.Seeds = 1
	result := finished(c.Run(t.Context(), folds...))
	t.Log(result)
	return result
}

func rankingFolds(t *testing.T, r *Ratings) Folds {
	t.Helper()
	e, err := RankingProtocol{}.Split(r)
	if err != nil {
		t.Fatal(err)
	}
	return e.Folds
}

func TestRankersOnRealRatings(t *testing.T) {
	needFolds(t)
	for _, set := range []struct {
		path     string
		pairs    int
		plpa, mf float64 // the least that each gains on the item mean
	}{{"eachmovie-subset/ratings.tsv", 88_756_974, .100, .120}, {"ml-1m/ratings.dat", 137_122_777, .050, .058}} {
		r, pairs := dataRatings(t, set.path), 0
		orders, _ := prefs.NewOrders(t.Context(), r.data.ByUser)
		for u := range orders.Rows() {
			pairs += orders.Pairs(u)
		}
		if pairs != set.pairs {
			t.Errorf("%s has %d pairs, want %d", set.path, pairs, set.pairs)
		}
		c := runComparison(t, Compare{Models: []Fitter{ItemMean{}, PLPA{}, MF{}, Blend{}}}, rankingFolds(t, r)...)
		for _, claim := range []struct {
			model, against string
			margin         float64
		}{{"PLPA", "ItemMean", set.plpa}, {"MF", "ItemMean", set.mf}, {"Blend", "MF", .008}} {
			test, err := c.Test(claim.model, claim.against, NDCG{})
			holds := test.Difference >= claim.margin && test.P < .01
			t.Logf("%s: %s − %s = %.4f, p = %.2g", set.path, claim.model, claim.against, test.Difference, test.P)
			if err != nil || !holds {
				t.Errorf("want at least %v (%v)", claim.margin, err)
			}
		}
	}
}

func TestMovieLensBenchmarks(t *testing.T) {
	r := dataRatings(t, "ml-1m/ratings.dat")
	c := runComparison(t, Compare{Models: []Fitter{MF{}, BayesMF{}}, Metrics: []Metric{RMSE{}}}, splitBy(t, RandomSplit{}, r))
	if !(c.Mean("MF", RMSE{}) <= .851 && c.Mean("BayesMF", RMSE{}) <= .845) {
		t.Error("want RMSE of at most .851 and .845")
	}
	c = runComparison(t, Compare{Models: []Fitter{ItemMean{}, Named("gains", BayesMF{Gains: true})}}, splitBy(t, GivenN{N: 200}, r))
	if !(c.Mean("gains", NDCG{}) >= .8) {
		t.Error("want NDCG of at least .800")
	}
}

func TestNoDefaultLosesToTheItemMean(t *testing.T) {
	needFolds(t)
	for _, path := range []string{"ml-100k/u.data", "ml-latest-small/ratings.csv"} {
		folds, err := KFold{}.Split(dataRatings(t, path))
		if err != nil {
			t.Fatal(err)
		}
		models := []Fitter{ItemMean{}, PLPA{}, PLSA{}, MF{}, LowRankBT{}, BayesMF{}, Blend{}}
		c := runComparison(t, Compare{Models: models, Baseline: "ItemMean"}, folds...)
		for _, model := range c.Models()[1:] {
			if test, err := c.Test(model, "ItemMean", NDCG{}); err != nil || !(test.Difference >= 0) {
				t.Errorf("%s: %s less the item mean is %v (%v)", path, model, test, err)
			}
		}
	}
}

// Each tenth of the users in turn is left out of the fit, and then folded in.
func TestFoldInIsAsGoodAsRefitting(t *testing.T) {
	needFolds(t)
	models := []Fitter{PLPA{}, MF{}, PLSA{}, LowRankBT{}, BayesMF{}, Blend{}, UserKNN{}, ItemKNN{}, EigenRank{}}
	split := splitBy(t, Holdout{}, dataRatings(t, "ml-100k/u.data"))
	for _, f := range models {
		folded := make([]Model, 10)
		for tenth := range folded {
			late := func(want bool) *Ratings {
				return split.Train.subset(func(u, _ int) bool { return (u%10 == tenth) == want })
			}
			early := mustFit(t, f, late(false))
			folded[tenth] = sure(FoldIn(t.Context(), early, sure(KnownTo(early, late(true)))))
		}
		gap := reportOn(t, byTenth{split.Train, folded}, split).Mean(NDCG{}) - reportOn(t, mustFit(t, f, split.Train), split).Mean(NDCG{})
		t.Logf("%T: %+.4f", f, gap)
		if !(math.Abs(gap) <= .005) {
			t.Error("want it within .005")
		}
	}
}

// byTenth scores each user with the model that folded them in.
type byTenth struct {
	train  *Ratings
	models []Model
}

func (m byTenth) Score(user string, items []string) []float64 {
	return m.models[m.train.users.Find(user)%10].Score(user, items)
}

// An item with one rater must not take that rater's oddities to everyone's list.
func TestBayesMFDoesNotLeadWithItemsOfOneRater(t *testing.T) {
	r := dataRatings(t, "ml-100k/u.data")
	audience := r.data.ByUser.ColumnCounts()
	listed := sure(BayesMF{}.Fit(t.Context(), r)).Recommend(5).Col("item").Records()
	rare := slices.DeleteFunc(r.items.FindAll(listed), func(i int32) bool { return audience[i] > 2 })
	if len(rare) > len(listed)/50 {
		t.Errorf("%d of %d listed items have one or two ratings", len(rare), len(listed))
	}
}
