package recsys

import (
	"math"
	"os"
	"path/filepath"
	"testing"
)

// dataRatings reads a file under PREFBOOK_DATA, or skips the test.
func dataRatings(t testing.TB, path string) *Ratings {
	t.Helper()
	if os.Getenv("PREFBOOK_DATA") == "" {
		t.Skip("PREFBOOK_DATA is not set")
	}
	r, err := ReadRatings(filepath.Join(os.Getenv("PREFBOOK_DATA"), path), Columns{})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// The expected figures come from an independent prototype, on one fold of its own drawing.
func TestRankingProtocolOnRealRatings(t *testing.T) {
	for path, want := range map[string]float64{"eachmovie-subset/ratings.tsv": .656, "ml-1m/ratings.dat": .748} {
		e, err := RankingProtocol{}.Split(dataRatings(t, path))
		if err != nil {
			t.Fatal(err)
		}
		c, err := Compare{Models: []Fitter{ItemMean{}}}.Run(t.Context(), e.Folds...)
		if err != nil || !(math.Abs(c.Mean("ItemMean", NDCG{})-want) < 0.006) {
			t.Errorf("%s: want about %v, got %v, %v", path, want, c, err)
		}
	}
}

// The sums are of Surprise 1.1.4's unclipped predictions, with every fifth rating by user and item held
// out. Items with no training rating are left out: for those Surprise ignores the user.
func TestPublishedKNNAgreesWithSurprise(t *testing.T) {
	r := dataRatings(t, "ml-100k/u.data")
	split := Split{r.subset(func(_, k int) bool { return k%5 != 0 }), r.subset(func(_, k int) bool { return k%5 == 0 })}
	known := split.Train.items.FindAll(split.Test.items.Names())
	for fitter, want := range map[Fitter]float64{PublishedUserKNN(40): 70846.03450294836, PublishedItemKNN(40): 71405.77911387137} {
		m, err := fitter.FitModel(t.Context(), split.Train)
		if err != nil {
			t.Fatal(err)
		}
		scores, err := baseOf(m).scorer().Cells(t.Context(), cellsOf(split.Test))
		total := 0.0
		for k, score := range scores {
			if known[split.Test.data.ByUser.Col[k]] >= 0 {
				total += score
			}
		}
		if err != nil || !(math.Abs(total-want) <= 1e-6) {
			t.Errorf("%+v: the predictions add up to %v, want %v (%v)", fitter, total, want, err)
		}
	}
}

func TestDefaultNeighbourhoodsBeatTheItemMean(t *testing.T) {
	check := func(r *Ratings) {
		c, err := Compare{Models: []Fitter{ItemMean{}, UserKNN{}, ItemKNN{}, EigenRank{}, EigenRank{Greedy: true}}}.Run(t.Context(), splitBy(t, Holdout{}, r))
		if err != nil || c.Ranking(NDCG{})[4] != "ItemMean" {
			t.Errorf("got %v, %v", c, err)
		}
		t.Log(c)
	}
	check(twoCamps(t, 80, 80, 0.5))
	check(dataRatings(t, "ml-100k/u.data"))
	check(dataRatings(t, "ml-latest-small/ratings.csv"))
}

// This makes the table in docs/methods/accuracy.md.
func TestModelsSuitDifferentTasks(t *testing.T) {
	needFolds(t)
	models := []Fitter{
		Popularity{}, ItemMean{}, UserKNN{}, ItemKNN{}, EigenRank{}, PLSA{}, PLPA{}, MF{}, LowRankBT{}, BayesMF{}, Blend{},
		PLPA{Counts: true}, PCA{Rank: 16}, LogisticPCA{Rank: 16}, TopN{},
	}
	split := splitBy(t, Holdout{}, dataRatings(t, "ml-100k/u.data"))
	c := runComparison(t, Compare{Models: models, Metrics: []Metric{NDCG{}, RMSE{}, CatalogueNDCG{}, Recall{}, Coverage{}}}, split)
	lead := func(m Metric) float64 { return c.Mean("Blend", m) - c.Mean("LogisticPCA{Rank: 16}", m) }
	if !(lead(NDCG{}) > 0 && lead(CatalogueNDCG{}) < 0) {
		t.Error("want Blend ahead on held-out items, and LogisticPCA on the catalogue")
	}
}
