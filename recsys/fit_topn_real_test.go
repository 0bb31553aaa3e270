package recsys

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// publicSplit reads one of the fixed splits that papers use.
func publicSplit(t *testing.T, name string) Split {
	return Split{Train: dataRatings(t, name+"/train.tsv"), Test: dataRatings(t, name+"/test.tsv")}
}

// target is the range that a figure must be in.
type target struct {
	metric    Metric
	low, high float64
}

func atLeast(metric Metric, low float64) target { return target{metric, low, 1} }

func knownAnswer(metric Metric, value float64) target {
	return target{metric, value - 0.0001, value + 0.0001}
}

func TestWholeCatalogueOnPublicSplits(t *testing.T) {
	needFolds(t)
	// implicit 0.7.3's defaults get .240 with ALS and .184 with BPR.
	const overALS, overBPR = 0.240 + 0.08, 0.184 + 0.08
	ndcg := CatalogueNDCG{K: 10}
	for _, c := range []struct {
		set     string
		fitter  Fitter
		targets []target
	}{
		{"ml-1m-likes", PublishedEASE(238.56), []target{knownAnswer(ndcg, 0.3362)}},
		{"ml-1m-likes", EASE{}, []target{atLeast(ndcg, overALS)}},
		{"ml-1m-likes", ImplicitALS{}, []target{atLeast(ndcg, 0.337)}},
		{"ml-1m-likes", GraphFilter{}, []target{atLeast(ndcg, overALS)}},
		{"ml-1m-likes", BPR{}, []target{atLeast(ndcg, overBPR)}},
		{"ml-1m-likes", TopN{}, []target{atLeast(ndcg, 0.348)}},
		{"epinions", PublishedEASE(238.56), []target{knownAnswer(ndcg, 0.1582)}},
		{"epinions", TopN{}, []target{atLeast(ndcg, 0.174)}},
		{"gowalla", TopN{}, []target{atLeast(Recall{K: 20}, 0.192), atLeast(CatalogueNDCG{K: 20}, 0.160)}},
	} {
		t.Run(c.set+"/"+fitterName(c.fitter), func(t *testing.T) {
			split := publicSplit(t, c.set)
			var metrics []Metric
			for _, want := range c.targets {
				metrics = append(metrics, want.metric)
			}
			m := mustFit(t, c.fitter, split.Train)
			report := sure(Evaluate(t.Context(), m, split, metrics...))
			t.Log(m)
			for _, want := range c.targets {
				got := report.Mean(want.metric)
				t.Logf("%v %.4f", want.metric, got)
				if !(want.low <= got && got <= want.high) {
					t.Errorf("want from %v to %v", want.low, want.high)
				}
			}
		})
	}
}

func TestTopNDoublesPopularityOnLikedFilms(t *testing.T) {
	folds := sure(KFold{}.Split(dataRatings(t, "ml-100k/u.data"))).Liked(4)
	metric := CatalogueNDCG{}
	c := runComparison(t, Compare{Models: []Fitter{Popularity{}, TopN{}}, Metrics: []Metric{metric}}, folds...)
	if c.Mean("TopN", metric) < 2*c.Mean("Popularity", metric) {
		t.Error("want twice popularity's NDCG")
	}
}

// A fifth of the users are left out of the fit. Three films that each liked are their basket, and the
// others that they liked are the hits.
func TestTopNAnswersBasketsOfThree(t *testing.T) {
	r := dataRatings(t, "ml-100k/u.data")
	train := r.subset(func(u, _ int) bool { return u%5 != 0 })
	liked := r.subset(func(u, k int) bool { return u%5 == 0 && r.data.ByUser.Val[k] >= 4 })
	ndcg := func(m Model) float64 {
		random := rand.New(rand.NewPCG(1, 1))
		var sum, count float64
		for _, user := range slices.Repeat(liked.Users(), 5) {
			films, _ := liked.Of(user)
			if len(films) <= 3 {
				continue
			}
			random.Shuffle(len(films), func(a, b int) { films[a], films[b] = films[b], films[a] })
			var gain, ideal float64
			for rank, film := range Recommend(t.Context(), m, Request{Basket: films[:3], AllowUnknown: true}).Col("item").Records() {
				discount := 1 / math.Log2(float64(rank+2))
				if slices.Contains(films[3:], film) {
					gain += discount
				}
				if rank < len(films)-3 {
					ideal += discount
				}
			}
			sum += gain / ideal
			count++
		}
		return sum / count
	}
	got, baseline := ndcg(mustFit(t, TopN{}, train)), ndcg(mustFit(t, Popularity{}, train))
	t.Logf("NDCG@10 %.4f, and popularity's %.4f", got, baseline)
	if !(got >= 1.2*baseline) {
		t.Error("want 1.2 times popularity's")
	}
}

func TestEventModelsNeverLoseOnALogSplitByTime(t *testing.T) {
	needFolds(t)
	log := sure(LogFromDataFrame(dataRatings(t, "ml-100k/u.data").DataFrame().Drop("rating"), Columns{}))
	fitters := append([]Fitter{Popularity{}}, eventDefaults(t)...)
	checkNoLoss(t, fitters, sure(log.SplitByTime(0.2)), CatalogueNDCG{})
	checkNoLoss(t, fitters, sure(log.LeaveLastOut()), CatalogueNDCG{})
}
