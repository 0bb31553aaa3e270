package recsys

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// realCounts reads Steam's hours, Last.fm's plays and MS Web's visits.
func realCounts(t *testing.T) map[string]*Ratings {
	t.Helper()
	plays := dataRatings(t, "lastfm-2k/user_artists.dat").AsCounts()
	root := os.Getenv("PREFBOOK_DATA")
	hours := sure(ReadLog(filepath.Join(root, "steam/game_play.dat"), Columns{User: "User_ID", Item: "Game_ID", Rating: "Hours"}))
	return map[string]*Ratings{"Steam": hours.Ratings(), "Last.fm": plays, "MS Web": msWebVisits(t, root)}
}

func TestConformancePLPAOfCountsNeverLosesToPopularity(t *testing.T) {
	needFolds(t)
	fitters := []Fitter{Popularity{}, Named("counts", PLPA{Counts: true})}
	for name, counts := range realCounts(t) {
		t.Run(name, func(t *testing.T) {
			split := splitBy(t, Holdout{}, counts)
			c := runComparison(t, Compare{Models: fitters, Metrics: []Metric{CatalogueNDCG{}}, Seeds: 1}, split)
			if lead := sure(c.Test("counts", "Popularity", CatalogueNDCG{})); !(lead.Low > 0.01) {
				t.Errorf("it leads popularity by %v, and should by over .01", lead)
			}
			if name == "Last.fm" && !(c.Mean("counts", CatalogueNDCG{}) >= 1.3*c.Mean("Popularity", CatalogueNDCG{})) {
				t.Error("want 1.3 times popularity's NDCG")
			}
		})
		rules := thinSplits(counts)
		rules["3 a user"] = GivenN{N: 3}
		for rule, splitter := range rules {
			t.Run(fmt.Sprint(name, ", ", rule), func(t *testing.T) {
				split := splitBy(t, splitter, counts)
				every := split.Test.users.Len()/2000 + 1
				split.Test = split.Test.subset(func(u, _ int) bool { return u%every == 0 })
				checkNoLoss(t, fitters, split, CatalogueNDCG{})
			})
		}
	}
}

func TestConformancePLPAOfCountsWhereThereIsNoTaste(t *testing.T) {
	// Synthetic: everyone picks by popularity, and the rarer an item is, the longer it is played.
	random := rand.New(rand.NewPCG(1, 2))
	var lines []string
	for u := range 400 {
		for i := range 100 {
			if random.Float64() < 2/float64(i+3) {
				lines = append(lines, fmt.Sprint(u, i, 1+i+random.IntN(10)))
			}
		}
	}
	split := splitBy(t, Holdout{}, ratingLines(t, strings.Join(lines, ",")).AsCounts())
	checkNoLoss(t, []Fitter{Popularity{}, PLPA{}}, split, CatalogueNDCG{})
}

func TestMorePlaysBeatFewer(t *testing.T) {
	// Synthetic: in each of two camps, all items are as popular, but the first are played more.
	var lines []string
	for u := range 200 {
		for i := range 8 {
			if i != u/2%8 {
				lines = append(lines, fmt.Sprint(u, 100*(u%2)+i, 20-i))
			}
		}
	}
	m := mustFit(t, PLPA{Classes: 2, Counts: true}, ratingLines(t, strings.Join(lines, ",")))
	scores := m.Score("4", []string{"0", "7", "100"})
	if !(scores[0] > scores[1] && scores[1] > scores[2]) {
		t.Errorf("the most played, the least played and the other camp's item score %v", scores)
	}
	if text := m.String(); !strings.Contains(text, "popularity") {
		t.Errorf("the summary is %s", text)
	}
}
