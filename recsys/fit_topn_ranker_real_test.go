package recsys_test

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/prefbook/prefbook/recsys"
	"github.com/prefbook/prefbook/recsys/datasets"
)

func slowRealData(t *testing.T) string {
	if os.Getenv("PREFBOOK_DATA") == "" || flag.Lookup("folds").Value.String() != "true" {
		t.Skip("it needs PREFBOOK_DATA and -folds")
	}
	return os.Getenv("PREFBOOK_DATA")
}

func TestTopNOnARealShop(t *testing.T) {
	slowRealData(t)
	month := lastMonth(orExit(datasets.OnlineRetail(t.Context())).Ratings)
	m, again := orExit(recsys.TopN{}.Fit(t.Context(), month.Train)), orExit(recsys.BuyAgain{}.Fit(t.Context(), month.Train))
	for least, split := range map[float64]recsys.Split{1.25: month, 1.05: month.WithRepeats()} {
		got, trivial := ndcgOn(t, m, split), ndcgOn(t, again, split)
		t.Logf("NDCG@10 %.4f, and BuyAgain's %.4f", got, trivial)
		if got < least*trivial {
			t.Errorf("want %v times BuyAgain's", least)
		}
	}
	var items []string
	for k, item := range bestsellers(t, m, month.Test, 300) {
		if k%30 == 0 {
			items = append(items, item)
		}
	}
	told, active := audienceHits(t, m, month, items, 100)
	t.Logf("of %d items' audiences %d bought, and of the most active users %d", len(items), told, active)
	if told <= active {
		t.Error("want more")
	}
}

func TestTopNOnAmazonBeauty(t *testing.T) {
	folder := filepath.Join(slowRealData(t), "beauty")
	items := orExit(recsys.ReadCatalogue(filepath.Join(folder, "items.tsv"), recsys.CatalogueColumns{}))
	split := orExit(orExit(recsys.ReadLog(filepath.Join(folder, "log.tsv"), recsys.Columns{})).WithCatalogue(items).LeaveLastOut())
	if got := ndcgOn(t, orExit(recsys.TopN{}.Fit(t.Context(), split.Train)), split); got < 0.078 {
		t.Errorf("NDCG@10 is %.4f", got)
	}
}

func TestTopNBeatsTheTrivialListsOnMovieLensByTime(t *testing.T) {
	slowRealData(t)
	split := orExit(recsys.ByTime{Fraction: 0.2}.Split(orExit(datasets.MovieLens100K(t.Context())).Ratings))
	got := ndcgOn(t, orExit(recsys.TopN{}.Fit(t.Context(), split.Train)), split)
	for _, trivial := range []recsys.Fitter{recsys.Popularity{}, recsys.Trending{}} {
		if its := ndcgOn(t, orExit(trivial.FitModel(t.Context(), split.Train)), split); got < its {
			t.Errorf("NDCG@10 is %.4f, and %.4f for %T", got, its, trivial)
		}
	}
}
