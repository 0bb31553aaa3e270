package recsys

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// oddsmaker is a user's own model of games.
type oddsmaker func(g Game) Chances

func (oddsmaker) Score(_ string, items []string) []float64 { return make([]float64, len(items)) }

func (f oddsmaker) Chances(g Game) (Chances, error) { return f(g), nil }

func TestMeasuresOfGamesByHand(t *testing.T) {
	split := PairSplit{Train: pairLines("home,away,result,count a,b,H,6 a,b,D,2"), Test: pairLines("home,away,result,count a,b,H,2 b,a,D,1 a,c,A,1")}
	fixed := oddsmaker(func(Game) Chances { return Chances{Win: 0.55, Tie: 0.3, Loss: 0.15} })
	report := sure(Evaluate(t.Context(), fixed, split, LogLoss{}, Accuracy{}, CalibrationError{}))
	wantNear(t, "the log-loss", report.Mean(LogLoss{}), -math.Log(0.55*0.55*0.3*0.15)/4, 1e-12)
	wantNear(t, "the accuracy", report.Mean(Accuracy{}), 0.5, 1e-12)
	wantNear(t, "the calibration error", report.Mean(CalibrationError{}), (0.05+0.05+0.1)/3, 1e-12)
	if report.UnknownItems != 1 || report.PerUser().Nrow() != 4 || !strings.HasPrefix(report.String(), "4 held-out games") {
		t.Errorf("the report is %v", report)
	}
	curve := Calibration(t.Context(), fixed, split)
	if !floats.EqualApprox(curve.Col("observed").Float(), []float64{0.25, 0.25, 0.5}, 1e-12) {
		t.Errorf("the curve is %v", curve)
	}

	// Scores are log-odds, and ties get their share in training.
	equal := ScoreFunc(func(_, _ string) float64 { return 0 })
	tie := (2 + 1.0/3) / 9
	wantNear(t, "the log-loss of equal scores", sure(Evaluate(t.Context(), equal, split)).Mean(LogLoss{}), -(3*math.Log((1-tie)/2)+math.Log(tie))/4, 1e-12)

	wantErrorWith(t, errorOf(Evaluate(t.Context(), fixed, split, NDCG{})), "LogLoss{}")
	wantErrorWith(t, errorOf(Evaluate(t.Context(), fixed, PairSplit{})), "empty")
	wantErrorWith(t, errorOf(Evaluate(t.Context(), oddsmaker(func(Game) Chances { return Chances{Win: math.NaN()} }), split)), "add up to 1")
	wantErrorWith(t, errorOf(Evaluate(t.Context(), oddsmaker(func(Game) Chances { panic("oops") }), split)), "oops")
	ratings := splitBy(t, Holdout{}, twoCamps(t, 10, 10, 1))
	wantErrorWith(t, errorOf(Evaluate(t.Context(), equal, ratings, LogLoss{})), "needs a held-out game")
}

func TestTheOrderOfWinnerAndLoserGivesNothingAway(t *testing.T) {
	first := oddsmaker(func(Game) Chances { return Chances{Win: 0.99, Loss: 0.01} })
	report := sure(Evaluate(t.Context(), first, PairSplit{Test: pairLines("winner,loser a,b b,a")}, Accuracy{}))
	wantNear(t, "the accuracy of backing the first", report.Mean(Accuracy{}), 0.5, 0)
}

func TestSplitsOfComparisons(t *testing.T) {
	votes := league{classes: [][]float64{evenly(5, 0.5)}, voters: 20, games: 10}.play(leagueRandom(1))
	for _, rule := range []interface {
		SplitPairs(*Pairs) (PairSplit, error)
	}{RandomSplit{}, Holdout{}, ByVoter{}, GivenN{N: 8, MinTest: 1}} {
		s := sure(rule.SplitPairs(votes))
		if s.Train.Len() != 160 || s.Test.Len() != 40 || s.Test.Label() != "synthetic" {
			t.Errorf("%T gives %v", rule, s)
		}
		wantErrorWith(t, errorOf(rule.SplitPairs(nil)), "no ")
	}
	byVoter := sure(ByVoter{}.SplitPairs(votes))
	if report := sure(Evaluate(t.Context(), sure(BradleyTerry{}.Fit(t.Context(), byVoter.Train)), byVoter)); report.UnknownUsers != 4 || report.PerUser().Nrow() != 4 {
		t.Errorf("the report is %v", report)
	}
	for _, f := range []PairFitter{BradleyTerry{}, PLPA{Classes: 1}} {
		wantErrorWith(t, errorOf(Evaluate(t.Context(), sure(f.FitPairsModel(t.Context(), votes)), byVoter)), "has seen the test set")
	}
	wantErrorWith(t, errorOf(ByTime{}.SplitPairs(votes)), "no times")

	summed := pairLines("winner,loser,count a,b,750 b,a,250")
	wantErrorWith(t, errorOf(ByVoter{}.SplitPairs(summed)), "no voters")
	tested := make([]float64, 2)
	for _, fold := range sure(KFold{}.SplitPairs(summed)) {
		wantNear(t, "a fold's wins by a", fold.Test.games.Weight[0], 150, 20)
		floats.Add(tested, fold.Test.games.Weight)
	}
	if !floats.EqualApprox(tested, []float64{750, 250}, 1e-9) {
		t.Errorf("the folds test %v", tested)
	}

	dated := sure(ByTime{Fraction: 0.3}.SplitPairs(pairLines("date,winner,loser 2020-03-01,a,c 2020-01-01,a,b 2020-02-01,b,a")))
	if got := dated.Test.Items(); strings.Join(got, "") != "ac" {
		t.Errorf("the latest game is between %v", got)
	}
}

func TestCompareAndSearchOnComparisons(t *testing.T) {
	votes := league{classes: [][]float64{evenly(6, 0.5), evenly(6, -0.2)}, voters: 60, games: 50, nu: 0.3}.play(leagueRandom(1))
	coin := FitPairsFunc("coin", func(*Pairs) Model { return ScoreFunc(func(_, _ string) float64 { return 0 }) })
	tuned := Search{Model: PLPA{}, Grid: Grid{"Classes": {1, 2}}}
	compare := Compare{Seeds: 1, Models: []Fitter{coin, Named("pooled", BradleyTerry{}), tuned}, Metrics: []Metric{LogLoss{}, Accuracy{}, CalibrationError{}}}
	c := finished(compare.RunPairs(t.Context(), sure(KFold{K: 3}.SplitPairs(votes))...))
	if got := strings.Join(c.Ranking(LogLoss{}), ", "); got != "tuned PLPA, pooled, coin" || c.Mean("tuned PLPA", CalibrationError{}) > 0.04 {
		t.Errorf("got %v", c)
	}
	split := sure(Holdout{}.SplitPairs(votes))
	wantErrorWith(t, errorOf(Compare{Models: []Fitter{MF{}}}.RunPairs(t.Context(), split)), "MF", "does not learn from comparisons")
}

func TestMeasuresOfRankings(t *testing.T) {
	test := sure(NewRankings([][]string{{"a", "b", "c"}, {"c", "a"}}, []int{3, 1}))
	scores := ScoreFunc(func(_, item string) float64 { return math.Log(map[string]float64{"a": 3, "b": 2, "c": 1}[item]) })
	report := sure(Evaluate(t.Context(), scores, RankingSplit{Test: test}, LogLoss{}, Accuracy{}))
	wantNear(t, "the log-loss", report.Mean(LogLoss{}), -(3*math.Log(3.0/6*2/3)+math.Log(1.0/4))/4, 1e-12)
	wantNear(t, "the accuracy", report.Mean(Accuracy{}), 0.75, 1e-12)

	rankings := plantedRankings(leagueRandom(1), [][]float64{evenly(6, 0.6), evenly(6, -0.6)}, 600, 4)
	split := sure(ByVoter{}.SplitRankings(rankings))
	m := sure(PlackettLuce{Classes: 2}.Fit(t.Context(), split.Train))
	want := 0.0
	for _, voter := range split.Test.Voters() {
		ranking, _ := split.Test.Of(voter)
		want -= math.Log(sure(m.RankingProbability("a stranger", ranking))) / 120
	}
	wantNear(t, "a mixture's log-loss", sure(Evaluate(t.Context(), m, split)).Mean(LogLoss{}), want, 1e-9)
	wantErrorWith(t, errorOf(Evaluate(t.Context(), sure(PlackettLuce{Classes: 1}.Fit(t.Context(), rankings)), split)), "has seen the test set")

	tuned := Search{Model: PlackettLuce{}, Grid: Grid{"Classes": {1, 2}}}
	own := FitRankingsFunc("equal", func(*Rankings) Model { return ScoreFunc(func(_, _ string) float64 { return 0 }) })
	c := finished(Compare{Seeds: 1, Models: []Fitter{own, tuned}}.RunRankings(t.Context(), sure(KFold{K: 2}.SplitRankings(rankings))...))
	wantNear(t, "the log-loss of equal scores", c.Mean("equal", LogLoss{}), math.Log(24), 1e-9)
	if test := sure(c.Test("tuned PlackettLuce", "equal", LogLoss{})); test.High >= 0 {
		t.Errorf("the mixture gains %v", test)
	}

	election := sure(RandomSplit{}.SplitRankings(sure(NewRankings([][]string{{"a", "b"}, {"b", "a"}}, []int{700, 300}))))
	wantNear(t, "the held-out people who put a first", election.Test.lists.Counts[0], 140, 20)
}
