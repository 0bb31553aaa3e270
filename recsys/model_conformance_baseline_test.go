package recsys

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

// negligible is a loss that the luck of the training sample can cause, which a test across users does not cover.
const negligible = 0.005

// checkNoLoss fails each fitter that loses to the first by more than chance: by more than is negligible,
// and significantly after Holm's correction.
func checkNoLoss(t *testing.T, fitters []Fitter, split Split, metrics ...Metric) {
	t.Helper()
	baseline := fitterName(fitters[0])
	c := finished(Compare{Models: fitters, Metrics: metrics, Baseline: baseline, Seeds: 1}.Run(t.Context(), split))
	for _, metric := range metrics {
		worst, loser := math.Inf(1), ""
		for _, model := range c.Ranking(metric) {
			if model == baseline {
				continue
			}
			test := sure(c.Test(model, baseline, metric))
			gain := test.Difference
			if metric.measure().LowerIsBetter {
				gain = -gain
			}
			if !(gain > -negligible || test.Holm > 0.05) {
				t.Errorf("%s less %s in %v is %v", model, baseline, metric, test)
			}
			if gain < worst {
				worst, loser = gain, model
			}
		}
		t.Logf("%v: %s %.3f; the least gain is %+.4f, by %s", metric, baseline, c.Mean(baseline, metric), worst, loser)
	}
}

// defaultsThatFollow lists a baseline, and then every default that learns from the signal.
func defaultsThatFollow(s signal, baseline Fitter) []Fitter {
	fitters := []Fitter{baseline}
	for _, k := range kinds() {
		if k.follows == s {
			fitters = append(fitters, k.zero)
		}
	}
	return fitters
}

// someTestUsers keeps about 50,000 test ratings, of evenly spaced users.
func someTestUsers(s Split) Split {
	every := s.Test.Len()/50_000 + 1
	s.Test = s.Test.subset(func(u, _ int) bool { return u%every == 0 })
	return s
}

// thinSplits names rules that leave only a few thousand of r's ratings for training.
func thinSplits(r *Ratings) map[string]splitter {
	rules := map[string]splitter{}
	for _, n := range []int{1000, 3000, 10_000} {
		rules[fmt.Sprint(n, " in all")] = RandomSplit{Fraction: 1 - float64(n)/float64(r.Len())}
	}
	return rules
}

func TestConformanceNoDefaultLosesOnThinRatings(t *testing.T) {
	needFolds(t)
	for _, path := range []string{"ml-100k/u.data", "ml-latest-small/ratings.csv", "ml-1m/ratings.dat"} {
		r := dataRatings(t, path)
		rules := thinSplits(r)
		if r.Len() < 1e6 { // for time
			for _, n := range []int{3, 10, 20} {
				rules[fmt.Sprint(n, " a user")] = GivenN{N: n}
			}
		}
		for name, rule := range rules {
			t.Run(path+", "+name, func(t *testing.T) {
				checkNoLoss(t, defaultsThatFollow(values, ItemMean{}), someTestUsers(splitBy(t, rule, r)), NDCG{}, RMSE{})
			})
		}
	}
}

func TestConformanceNoDefaultLosesWhereThereIsNoTaste(t *testing.T) {
	// Synthetic: a rating is its item's quality plus noise.
	random := rand.New(rand.NewPCG(1, 2))
	var users, items []string
	var ratings []float64
	for u := range 200 {
		for _, i := range random.Perm(100)[:40] {
			users = append(users, strconv.Itoa(u))
			items = append(items, strconv.Itoa(i))
			ratings = append(ratings, min(max(math.Round(2.5+float64(i)/100+random.NormFloat64()), 1), 5))
		}
	}
	r := sure(NewRatings(users, items, ratings))
	checkNoLoss(t, defaultsThatFollow(values, ItemMean{}), splitBy(t, GivenN{N: 8}, r), NDCG{}, RMSE{})
}
