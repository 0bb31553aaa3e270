package recsys

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestMetricsKnownAnswers(t *testing.T) {
	type list = []float64
	tests := []struct {
		name   string
		metric interface {
			Of(ratings, scores []float64) (float64, error)
		}
		ratings, scores list
		want            float64
	}{
		{"scikit-learn, with ties", NDCG{K: 3}, list{5, 3, 4, 1, 2}, list{.9, .8, .3, .3, .1}, .896564},
		{"scikit-learn, all tied", NDCG{K: 3}, list{5, 3, 4, 1, 2}, list{1, 1, 1, 1, 1}, .552557},
		{"a constant scorer", NDCG{}, list{1, 0}, list{7, 7}, .815465},
		{"worst first", NDCG{}, list{1, 3}, list{2, 1}, .709810},
		{"worst first, linear", NDCG{LinearGain: true}, list{1, 3}, list{2, 1}, .796708},
		{"2^r would overflow", NDCG{}, list{1, 1, 6000}, list{3, 2, 1}, .5},
		{"negative ratings count from the lowest", NDCG{}, list{-10, 10}, list{2, 1}, 1 / math.Log2(3)},
		{"tiny ratings gain linearly", NDCG{}, list{1e-20, 3e-20}, list{2, 1}, .796708},
		{"SciPy's documented example", KendallTau{}, list{12, 2, 1, 12, 2}, list{1, 4, 7, 1, 0}, -.471405},
		{"τ of a constant scorer", KendallTau{}, list{1, 2}, list{1, 1}, 0},
		{"two right and a tie", PairAccuracy{}, list{1, 2, 3}, list{1, 5, 5}, 2.5 / 3},
		{"the paper's method A", MAE{}, list{3, 4}, list{2, 5}, 1},
		{"errors of 3 and 4", RMSE{}, list{0, 0}, list{3, -4}, math.Sqrt(12.5)},
	}
	for _, test := range tests {
		if got, err := test.metric.Of(test.ratings, test.scores); err != nil || !(math.Abs(got-test.want) < 1e-6) {
			t.Errorf("%s: got %v, %v; want %v", test.name, got, err, test.want)
		}
	}
	if got, _ := (NDCG{K: 2}).Of(list{5, 4, 1}, list{3, 2, 1}); got != 1 {
		t.Errorf("a perfect list gets %v, want exactly 1", got)
	}
}

// alphabetical ranks item "a" first.
var alphabetical = ScoreFunc(func(_, item string) float64 { return -float64(item[0]) })

func reportOn(t testing.TB, m Model, s Split, metrics ...Metric) *Report {
	t.Helper()
	report, err := Evaluate(t.Context(), m, s, metrics...)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestCatalogueMetricsByHand(t *testing.T) {
	// u has seen a, and so is offered b, c, d; newcomer w is offered a, b, c. Nobody can be offered z.
	split := Split{ratingLines(t, "u a 5, v b 1, v c 1, v d 1, v e 1"), ratingLines(t, "u c 4, u d 2, u z 5, u e 1, w e 3")}
	report := reportOn(t, alphabetical, split, CatalogueMetrics(3)...)
	second := 1 / math.Log2(3)
	for metric, want := range map[Metric]float64{
		CatalogueNDCG{3}: (second + 0.5) / (1 + second + 0.5) / 2,
		Precision{3}:     2.0 / 3 / 2,
		Recall{3}:        2.0 / 4 / 2,
		MAP{3}:           (1.0/2 + 2.0/3) / 3 / 2,
		MRR{3}:           1.0 / 2 / 2,
		Coverage{3}:      4.0 / 5,
	} {
		if got := report.Mean(metric); !(math.Abs(got-want) < 1e-12) {
			t.Errorf("%v = %v, want %v", metric, got, want)
		}
	}
	if report.UnknownUsers != 1 || report.UnknownItems != 1 || !strings.Contains(report.String(), "all training items that the user may be offered") {
		t.Errorf("got\n%v", report)
	}
	if got := reportOn(t, alphabetical, split.Liked(4), Recall{3}).Mean(Recall{3}); got != 0.5 {
		t.Errorf("recall of liked items = %v, want 0.5", got)
	}
}

func TestErrorsArePooledAndClipped(t *testing.T) {
	split := Split{Test: ratingLines(t, "u a 5, u b 4, v a 1")}
	nine := ScoreFunc(func(_, _ string) float64 { return 9 })
	report := reportOn(t, PredictsRatings(nine, 1, 5), split, MAE{}, RMSE{})
	if got := report.Mean(MAE{}); !(math.Abs(got-5.0/3) <= 1e-12) {
		t.Errorf("MAE = %v", got)
	}
	if got := report.Mean(RMSE{}); !(math.Abs(got-math.Sqrt(17.0/3)) <= 1e-12) {
		t.Errorf("RMSE = %v", got)
	}
	if got := report.PerUser().Col("MAE").Float(); !slices.Equal(got, []float64{0.5, 4}) {
		t.Errorf("each user's MAE = %v", got)
	}
	_, err := Evaluate(t.Context(), nine, split, MAE{})
	wantErrorWith(t, err, "only rank")
}

func TestUsersWithoutGainAreLeftOutAndCounted(t *testing.T) {
	report := reportOn(t, alphabetical, Split{Test: ratingLines(t, "u a 1, u b 3, v a 0, v b 0")})
	if !(math.Abs(report.Mean(NDCG{})-.709810) <= 1e-6) || report.LeftOut(NDCG{}) != 1 || !strings.Contains(report.String(), "left out") {
		t.Errorf("got\n%v", report)
	}
	_, err := Evaluate(t.Context(), alphabetical, Split{Test: ratingLines(t, "v a 0")})
	wantErrorWith(t, err, "no user")
}

func TestEvaluateRefusesLeaks(t *testing.T) {
	all := ratingLines(t, "u a 1, u b 3, v a 2")
	_, err := Evaluate(t.Context(), alphabetical, Split{Train: all})
	wantErrorWith(t, err, "test set is empty")
	_, err = Evaluate(t.Context(), alphabetical, Split{all, ratingLines(t, "u b 3")})
	wantErrorWith(t, err, `item "b" by user "u"`, "both")
	model, err := ItemMean{}.Fit(t.Context(), all)
	if err != nil {
		t.Fatal(err)
	}
	_, err = Evaluate(t.Context(), model, splitBy(t, Holdout{}, all))
	wantErrorWith(t, err, "the model has seen it")
}

type listScorer func(items []string) []float64

func (f listScorer) Score(_ string, items []string) []float64 { return f(items) }

func TestFaultyModelsGetErrorsThatNameTheUser(t *testing.T) {
	split := Split{ratingLines(t, "v a 1, v b 2"), ratingLines(t, "ann a 1, ann b 3")}
	for want, model := range map[string]listScorer{
		"NaN":                  func([]string) []float64 { return []float64{1, math.NaN()} },
		"1 scores for 2 items": func([]string) []float64 { return []float64{1} },
		"out of range":         func(items []string) []float64 { return []float64{float64(len(items[2]))} },
		"changed the list":     func(items []string) []float64 { slices.Reverse(items); return []float64{1, 2} },
	} {
		for _, metric := range []Metric{NDCG{}, Recall{}} {
			_, err := Evaluate(t.Context(), model, split, metric)
			wantErrorWith(t, err, want, `"ann"`)
		}
	}
	_, err := Evaluate(t.Context(), (*ItemMeanModel)(nil), split)
	wantErrorWith(t, err, "nil")
}

func TestBuiltInPathEqualsScore(t *testing.T) {
	split := splitBy(t, RandomSplit{Fraction: 0.5}, twoCamps(t, 80, 60, 0.06))
	model, err := ItemMean{}.Fit(t.Context(), split.Train)
	if err != nil {
		t.Fatal(err)
	}
	metrics := append(CatalogueMetrics(5), NDCG{}, KendallTau{}, RMSE{})
	direct, wrapped := reportOn(t, model, split, metrics...), reportOn(t, struct{ RatingPredictor }{model}, split, metrics...)
	if direct.UnknownUsers == 0 || direct.UnknownItems == 0 || direct.String() != wrapped.String() {
		t.Errorf("got\n%v\nand\n%v", direct, wrapped)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Evaluate(ctx, model, split); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling, got %v", err)
	}
}

func TestDefaultMetricFollowsTheData(t *testing.T) {
	stars := twoCamps(t, 30, 30, 0.6)
	percent := stars.subset(func(int, int) bool { return true })
	floats.Scale(20, percent.data.ByUser.Val)
	for _, c := range []struct {
		rule splitter
		data *Ratings
		want Metric
	}{
		{Holdout{}, stars, NDCG{}},
		{Holdout{}, percent, NDCG{LinearGain: true}},
		{Holdout{}, stars.AsCounts(), CatalogueNDCG{}},
		{Holdout{}, stars.Binary().Ratings(), CatalogueNDCG{}},
		{Holdout{Count: 1}, stars, CatalogueNDCG{}},
	} {
		split := splitBy(t, c.rule, c.data)
		compared := sure(Compare{Models: []Fitter{Popularity{}}}.Run(t.Context(), split))
		searched := sure(Search{Candidates: []Fitter{Popularity{}}}.RunOn(t.Context(), split))
		evaluated := reportOn(t, mustFit(t, Popularity{}, split.Train), split).Mean(c.want)
		if !(evaluated < 1) || compared.Mean("Popularity", c.want) != evaluated || searched.DataFrame().Col(c.want.String()).Float()[0] != evaluated {
			t.Errorf("want %v, got\n%v", c.want, compared)
		}
	}
}

func TestAMetricThatCannotFailIsAnError(t *testing.T) {
	split := splitBy(t, Holdout{}, twoCamps(t, 30, 30, 0.6).Binary().Ratings())
	for _, metric := range []Metric{NDCG{}, KendallTau{}, RMSE{}} {
		_, err := Evaluate(t.Context(), PredictsRatings(alphabetical, 0, 1), split, metric)
		wantErrorWith(t, err, metric.String(), "CatalogueNDCG")
	}
}

func TestMetricsOfListsByHand(t *testing.T) {
	// The audiences are a {u, v, w}, b {v, w}, c {w} and d {x}. u is offered b and c, and x is offered a and b.
	split := Split{ratingLines(t, "u a 1, v a 1, w a 1, v b 1, w b 1, w c 1, x d 1"), ratingLines(t, "u c 1, x c 1")}
	mine := TopNMetric{Name: "letters", K: 2, Of: func(user string, recommended, heldOut []string) float64 {
		return map[string]float64{"u bc c": 1, "x ab c": 2}[user+" "+strings.Join(recommended, "")+" "+heldOut[0]]
	}}
	cases := []struct {
		Metric
		want float64
	}{
		{HitRate{2}, 0.5},
		{MeanPopularity{2}, (2 + 1 + 3 + 2) / 4.0 / 4},
		{Novelty{2}, (1 + 2 + math.Log2(4.0/3) + 1) / 4},
		{Diversity{2}, 1 - (1/math.Sqrt2+2/math.Sqrt(6))/2},
		{Gini{2}, 12.0 / 32}, // the exposures 1, 2, 1 and 0 differ by 12 over all ordered pairs
		{mine, 1.5},
	}
	for _, c := range cases {
		if got := reportOn(t, alphabetical, split, c.Metric).Mean(c.Metric); !(math.Abs(got-c.want) < 1e-12) {
			t.Errorf("%v = %v, want %v", c.Metric, got, c.want)
		}
	}
	groups := reportOn(t, alphabetical, split, Recall{2}).ByPopularity()
	if got := fmt.Sprint(groups.Col("audience").Records(), groups.Col("recall").Float(), groups.Col("share of the lists").Float()); got != "[3 2 1] [0 0 0.5] [0.25 0.5 0.25]" {
		t.Errorf("by popularity: %s", got)
	}
}

func TestByActivity(t *testing.T) {
	split := Split{ratingLines(t, "u x 1, v x 1, w x 1, w y 1, w z 1"), ratingLines(t, "u a 2, u b 1, v a 1, v b 2, w a 2, w b 1")}
	groups := reportOn(t, alphabetical, split, PairAccuracy{}).ByActivity()
	if got := fmt.Sprint(groups.Col("activity").Records(), groups.Col("users").Records(), groups.Col("mean").Float()); got != "[1 2–3] [2 1] [0.5 1]" {
		t.Errorf("by activity: %s", got)
	}
}

func TestAHeldOutMetricOfOnesOwn(t *testing.T) {
	split := Split{Test: ratingLines(t, "u a 1, u b 3, v a 4, v b 2, w a 5")}
	best := HeldOutMetric{Name: "best's rating", Of: func(ratings, scores []float64) float64 {
		if len(ratings) < 2 {
			return math.NaN()
		}
		return ratings[floats.MaxIdx(scores)]
	}}
	if report := reportOn(t, alphabetical, split, best); report.Mean(best) != 2.5 || report.LeftOut(best) != 1 {
		t.Errorf("got\n%v", report)
	}
	_, err := Evaluate(t.Context(), alphabetical, split, HeldOutMetric{Name: "faulty", Of: func(ratings, _ []float64) float64 { return ratings[1] }})
	wantErrorWith(t, err, "a metric failed", "out of range")
	_, err = Evaluate(t.Context(), alphabetical, split, HeldOutMetric{Name: "empty"})
	wantErrorWith(t, err, "needs a Name and an Of")
}
