package recsys

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// driftingLog is synthetic. Users are of two camps for 100 days, and then everyone wants the same few items.
// With ratings, the camps like their own items in the first half and the other's in the second.
func driftingLog(rated bool) *Ratings {
	random := rand.New(rand.NewPCG(1, 1))
	lines := []string{"user,item,timestamp"}
	if rated {
		lines[0] += ",rating"
	}
	for u := range 300 {
		for range 40 {
			day := random.IntN(200)
			item := 2*random.IntN(50) + u%2
			if day >= 100 || rated {
				item = int(100 * math.Pow(random.Float64(), 2))
			}
			line := fmt.Sprintf("%d,%d,%d", u, item, firstDay+day*86400+random.IntN(86400))
			if rated {
				taste := float64(1-2*((u+item+day/100)%2)) * 1.2
				line += fmt.Sprint(",", min(max(math.Round(2+float64(item%7)/3+taste+random.NormFloat64()/2), 1), 5))
			}
			lines = append(lines, line)
		}
	}
	return sure(typed(strings.Join(lines, "\n")).Ratings(Columns{}))
}

func TestConformanceNoDefaultLosesOnDataSplitByTime(t *testing.T) {
	lists := append(defaultsThatFollow(choices, Popularity{}), PLPA{Counts: true})
	orders := defaultsThatFollow(values, ItemMean{})
	t.Run("synthetic events", func(t *testing.T) {
		checkNoLoss(t, lists, splitBy(t, ByTime{}, driftingLog(false)), CatalogueNDCG{})
	})
	t.Run("synthetic ratings", func(t *testing.T) {
		checkNoLoss(t, orders, splitBy(t, ByTime{Fraction: 0.3}, driftingLog(true)), NDCG{})
	})
	if !*allFolds {
		return
	}
	t.Run("ML-100K", func(t *testing.T) {
		split := splitBy(t, ByTime{}, dataRatings(t, "ml-100k/u.data"))
		checkNoLoss(t, lists, split, CatalogueNDCG{})
		checkNoLoss(t, orders, split, NDCG{})
	})
	t.Run("Online Retail", func(t *testing.T) {
		dataRatings(t, "ml-100k/u.data") // skips without the data
		log := sure(Source{Path: filepath.Join(os.Getenv("PREFBOOK_DATA"), "online-retail"), SkipAnonymous: true}.Log(Columns{}))
		split := sure(Windows{Count: 1}.Split(log.Ratings()))[0]
		checkNoLoss(t, lists, split, CatalogueNDCG{})
		checkNoLoss(t, lists, split.WithRepeats(), CatalogueNDCG{})
	})
}

// selfTuned lists the defaults that tune themselves on counts, or on thin ratings.
func selfTuned(counts bool) []Fitter {
	if counts {
		return append(defaultsThatFollow(choices, nil)[1:], PLPA{Counts: true})
	}
	return slices.DeleteFunc(defaultsThatFollow(values, nil)[1:], func(f Fitter) bool { return fitterName(f) == "Blend" })
}

// shuffledLog is synthetic, and has no tastes: everyone picks by popularity, and rates by quality and noise.
func shuffledLog(counts bool) *Ratings {
	random := rand.New(rand.NewPCG(1, 2))
	var lines []string
	for u := range 300 {
		for i := range 60 {
			if random.Float64() < 3/float64(i+4) {
				lines = append(lines, fmt.Sprint(u, ",", i, ",", min(max(math.Round(2+float64(i%3)+random.NormFloat64()), 1), 5)))
			}
		}
	}
	return sure(Source{Counts: counts}.with("user,item,rating\n" + strings.Join(lines, "\n")).Ratings(Columns{}))
}

// pasted reads the settings that a summary prints into a new fitter of the same type.
func pasted(t *testing.T, like Fitter, printed string) Fitter {
	t.Helper()
	fitter := reflect.New(reflect.TypeOf(like)).Elem()
	for setting := range strings.SplitSeq(printed, ", ") {
		name, text, found := strings.Cut(setting, ": ")
		if !found {
			continue
		}
		switch field := fitter.FieldByName(name); field.Kind() {
		case reflect.Bool:
			field.SetBool(text == "true")
		case reflect.Float64:
			field.SetFloat(sure(strconv.ParseFloat(text, 64)))
		case reflect.String:
			field.SetString(text)
		default:
			field.SetInt(sure(strconv.ParseInt(text, 10, 64)))
		}
	}
	return fitter.Interface().(Fitter)
}

func wantSameScores(t *testing.T, what string, a, b Model, r *Ratings) {
	t.Helper()
	for _, user := range r.Users()[:5] {
		if !slices.Equal(a.Score(user, r.Items()), b.Score(user, r.Items())) {
			t.Errorf("%s give another model", what)
			return
		}
	}
}

// Each default must move with its data: towards the baseline where there is no taste, and away where there is.
// A model whose tuning is turned off does the same on both, and so fails one of the two.
func TestConformanceEveryDefaultTunesItself(t *testing.T) {
	for _, counts := range []bool{true, false} {
		tasteful, baseline := twoCamps(t, 120, 40, 0.5), Fitter(ItemMean{})
		if counts {
			tasteful, baseline = syntheticCounts(300, 60, 12, 0.9, 1), Popularity{}
		}
		for _, fitter := range selfTuned(counts) {
			t.Run(fitterName(fitter), func(t *testing.T) {
				var agreement []float64
				for _, r := range []*Ratings{shuffledLog(counts), tasteful} {
					m := mustFit(t, fitter, r)
					if m.Trials().Nrow() < 2 || !strings.Contains(m.String(), "of the training data") {
						t.Errorf("it shows no trials: %v", m)
					}
					_, printed, _ := strings.Cut(m.String(), "settings: ")
					printed, _, _ = strings.Cut(printed, "\n")
					wantSameScores(t, "the settings "+printed, m, mustFit(t, pasted(t, fitter, printed), r), r)
					agreement = append(agreement, agreementOf(m, mustFit(t, baseline, r), r))
				}
				if !(agreement[0] > 0.975 && agreement[1] < 0.8) {
					t.Errorf("it agrees with the baseline on %.2f of the pairs without tastes, and %.2f with", agreement[0], agreement[1])
				}
			})
		}
	}
}

// agreementOf is the mean share of pairs of a user's unseen items that two models put in the same order.
func agreementOf(m Fitted, baseline Model, r *Ratings) (mean float64) {
	const users = 20
	for _, user := range r.Users()[:users] {
		seen := m.Seen(user)
		unseen := slices.DeleteFunc(r.Items(), func(item string) bool { return slices.Contains(seen, item) })
		mean += sure(PairAccuracy{}.Of(baseline.Score(user, unseen), m.Score(user, unseen))) / users
	}
	return mean
}

func TestTopNTunesItsMembersAndNamesThemExactly(t *testing.T) {
	r := syntheticCounts(400, 200, 30, 0.8, 1)
	m := sure(TopN{}.Fit(t.Context(), r))
	tried := m.Trials().Col("model").Records()
	for kind, least := range map[string]int{"ImplicitALS": 4, "EASE": 2, "GraphFilter": 1} {
		if n := len(slices.DeleteFunc(slices.Clone(tried), func(name string) bool { return !strings.HasPrefix(name, kind) })); n < least {
			t.Errorf("it tried %d settings of %s", n, kind)
		}
	}
	first := map[string]string{}
	for _, name := range slices.Backward(tried) {
		kind, _, _ := strings.Cut(name, "{")
		first[kind] = name
	}
	moved := false
	for k, member := range m.Members() {
		kind, printed, _ := strings.Cut(strings.TrimSuffix(m.memberName(k), "}"), "{")
		wantSameScores(t, m.memberName(k), member, mustFit(t, pasted(t, baseOf(member).fitter, printed), r), r)
		moved = moved || first[kind] != m.memberName(k)
	}
	if !moved {
		t.Errorf("every member has the settings that it started from: %v", m.Trials())
	}
}

// recorder is a fitter that notes how its training data was split.
type recorder struct{ schemes *[]string }

func (f recorder) FitModel(ctx context.Context, train *Ratings) (Model, error) {
	*f.schemes = append(*f.schemes, train.data.Scheme.String())
	return Popularity{}.FitModel(ctx, train)
}

func TestASearchValidatesAsItsDataWasSplit(t *testing.T) {
	r := driftingLog(false)
	for want, train := range map[string]*Ratings{
		"each user's last visit":         r,
		"a random part":                  splitBy(t, Holdout{}, r).Train,
		"each user's latest events":      splitBy(t, Holdout{Latest: true}, r).Train,
		"the last 20 days, with repeats": sure(Windows{Days: 20, Count: 1}.Split(r)).WithRepeats()[0].Train,
	} {
		var schemes []string
		sure(Search{Candidates: []Fitter{recorder{&schemes}}}.Run(t.Context(), train))
		if !slices.Equal(schemes, []string{want}) {
			t.Errorf("the search hid %q, want %q", schemes, want)
		}
		expectSummary(t, sure(EASE{}.Fit(t.Context(), train)), want+" of the training data")
	}
}

func TestASearchTunesForTheMetricOfItsCompare(t *testing.T) {
	split := splitBy(t, Holdout{}, shuffledLog(false))
	search := Named("search", Search{Candidates: []Fitter{ItemMean{}, Popularity{}}})
	for best, metric := range map[string]Metric{"ItemMean": NDCG{}, "Popularity": Recall{}} {
		c := finished(Compare{Models: []Fitter{search, ItemMean{}, Popularity{}}, Metrics: []Metric{metric}, Seeds: 1}.Run(t.Context(), split))
		wantNear(t, metric.String(), c.Mean("search", metric), c.Mean(best, metric), 1e-12)
	}
	rankers := Search{Candidates: []Fitter{Popularity{}}}
	finished(Compare{Models: []Fitter{rankers}, Metrics: []Metric{RMSE{}, NDCG{}}, Seeds: 1}.Run(t.Context(), split))
}

func TestAPresetTakesZeroAsZero(t *testing.T) {
	r := twoCamps(t, 80, 12, 0.7)
	for zero, small := range map[Fitter]Fitter{
		PublishedEASE(0):              PublishedEASE(1e-4),
		PublishedMF(2, 0):             PublishedMF(2, 1e-5),
		PublishedBPR(2, 0):            PublishedBPR(2, 1e-9),
		PublishedImplicitALS(2, 0, 0): PublishedImplicitALS(2, 1e-5, 1e-6),
	} {
		got, want := mustFit(t, zero, r).Score("1", r.Items()), mustFit(t, small, r).Score("1", r.Items())
		if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 0.01 }) {
			t.Errorf("%s gives %v, and a small penalty %v", fitterName(zero), got, want)
		}
	}
}
