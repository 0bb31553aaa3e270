package recsys

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-gota/gota/dataframe"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/prefbook/prefbook/recsys/internal/data/games"
)

func logLoss(t *testing.T, f PairFitter, split PairSplit) float64 {
	t.Helper()
	return sure(Evaluate(t.Context(), sure(f.FitPairsModel(t.Context(), split.Train)), split)).Mean(LogLoss{})
}

func lastFifth(p *Pairs) PairSplit { return sure(ByTime{Fraction: 0.2}.SplitPairs(p)) }

func TestEloIsElosRule(t *testing.T) {
	m := sure(Elo{K: 32, NoAdvantage: true}.Fit(t.Context(), pairLines("date,home,away,result 2020-01-01,a,b,H 2020-01-02,a,c,D 2020-01-03,b,a,H")))
	expected := func(own, other float64) float64 { return 1 / (1 + math.Pow(10, (other-own)/400)) }
	a, b, c := 1016.0, 984.0, 1000.0
	change := 32 * (0.5 - expected(a, c))
	a, c = a+change, c-change
	change = 32 * (1 - expected(b, a))
	for item, want := range map[string]float64{"a": a - change, "b": b + change, "c": c} {
		wantNear(t, item, byName(m.Elo(), "item", "rating")[item], want, 1e-9)
	}
	if slices.Contains(slices.Concat(m.Leaderboard().Names(), m.Paths().Names()), "low") {
		t.Error("Elo has intervals")
	}
}

func TestDynamicIntervalsCover(t *testing.T) {
	for name, c := range map[string]club{
		"drift":           {players: 60, games: 6000, spread: 1, days: 1800, drift: 0.4},
		"drift, and ties": {players: 20, games: 2000, spread: 0.6, days: 1800, drift: 0.25, nu: 0.7, advantage: 0.4},
		"few games each":  {players: 200, games: 2000, spread: 1, days: 700, drift: 0.5},
		"no drift":        {players: 60, games: 3000, spread: 1, days: 1800},
		"doubles":         {players: 60, games: 4000, spread: 1, days: 1000, drift: 0.4, sides: [2]int{2, 2}},
		"a ladder":        {players: 100, games: 6000, spread: 1.2, days: 700, drift: 0.3, reach: 8},
	} {
		checkCoverage(t, name, float64(48*c.players), func(random *rand.Rand) (dataframe.DataFrame, []float64) {
			played, strengths := c.play(random)
			return sure(DynamicBradleyTerry{}.Fit(t.Context(), played)).Leaderboard(), strengths
		})
	}
}

func TestWithoutDriftTheDynamicModelIsAsGoodAsTheStatic(t *testing.T) {
	leagues := 3
	if *allFolds {
		leagues = 20
	}
	for name, c := range map[string]club{
		"a league":       {players: 50, games: 5000, spread: 1, days: 1000, nu: 0.7, advantage: 0.4},
		"few games each": {players: 300, games: 3000, spread: 1, days: 1000},
		"a ladder":       {players: 100, games: 5000, spread: 1.2, days: 1000, reach: 12},
	} {
		excess := 0.0
		for trial := range leagues {
			played, _ := c.play(leagueRandom(trial))
			split := lastFifth(played)
			excess += (logLoss(t, DynamicBradleyTerry{}, split) - logLoss(t, BradleyTerry{}, split)) / float64(leagues)
		}
		t.Logf("%s: its log-loss is higher by %.4f", name, excess)
		if !(excess < 0.002) {
			t.Errorf("%s: that is not as promised", name)
		}
	}
}

// rollingFrom tests on so many years, day by day.
func rollingFrom(p *Pairs, year, years int) PairSplit {
	return PairSplit{between(p, newYear(1800), newYear(year)), between(p, newYear(year), newYear(year+years))}.Rolling()
}

func TestDynamicOnFootball(t *testing.T) {
	split := rollingFrom(dataPairs(t, "football/results.csv"), 2024, 2)
	ours, elo := logLoss(t, DynamicBradleyTerry{}, split), logLoss(t, Elo{}, split)
	t.Logf("the log-loss is %.4f, and Elo's %.4f", ours, elo)
	if !(ours < min(elo, .8645)) { // the second is the half-life's
		t.Error("that is not as promised")
	}
}

func TestDynamicOnTennis(t *testing.T) {
	needFolds(t)
	split := rollingFrom(dataPairsWith(t, "atp/matches.csv", PairColumns{Context: "surface"}), 2022, 3)
	m := sure(DynamicBradleyTerry{}.Fit(t.Context(), split.Train))
	loss := sure(Evaluate(t.Context(), m, split)).Mean(LogLoss{})
	t.Logf("on %d matches the log-loss is %.4f, and Elo's %.4f\n%v", split.Test.Len(), loss, logLoss(t, Elo{}, split), Show(m.Trials()))
	if !(loss <= .620) {
		t.Error("that is not as promised")
	}
	if best := sure(m.Update(t.Context(), split.Test)).Leaderboard().Col("item").Records()[:100]; slices.Contains(best, "Roger Federer") {
		t.Errorf("the best of 2024 are %q", best)
	}
}

// A model that saw a day's results before it predicted them, or the order of winner and loser, would get under ln 2.
func TestNoModelPredictsCoinTosses(t *testing.T) {
	played, _ := club{players: 10, games: 4000, days: 20}.play(leagueRandom(1))
	var lines strings.Builder
	for k := range played.Len() {
		sides := []int32{played.games.A[k], played.games.B[k]}
		if played.games.Result[k] == games.BWins {
			slices.Reverse(sides)
		}
		fmt.Fprintf(&lines, " %d,%d,%d", played.games.Time[k], sides[0], sides[1])
	}
	split := sure(ByTime{Fraction: 0.5}.SplitPairs(pairLines("time,winner,loser" + lines.String()))).Rolling()
	for _, f := range []PairFitter{DynamicBradleyTerry{}, DynamicBradleyTerry{Spread: 1, Drift: 3, Fixed: true}, Elo{}, Elo{K: 8}} {
		if loss := logLoss(t, f, split); !(loss > math.Ln2-0.001) {
			t.Errorf("%s has the log-loss %.4f", fitterName(f), loss)
		}
	}
}

func TestRollingSplits(t *testing.T) {
	played, _ := club{players: 20, games: 4000, spread: 1, days: 400, drift: 2}.play(leagueRandom(1))
	split := lastFifth(played)
	if once, rolling := logLoss(t, Elo{}, split), logLoss(t, Elo{}, split.Rolling()); !(rolling < once-0.01) {
		t.Errorf("day by day the log-loss is %.3f, and otherwise %.3f", rolling, once)
	}
	tuned := Search{Model: Elo{}, Grid: Grid{"K": {1, 30}}}
	c := sure(Compare{Models: []Fitter{DynamicBradleyTerry{}, tuned, BradleyTerry{}}, Folder: t.TempDir()}.RunPairs(t.Context(), split.Rolling()))
	wantErrorWith(t, c.Err(), "BradleyTerry", "can update")
	if got := c.Ranking(LogLoss{}); !slices.Equal(got, []string{"DynamicBradleyTerry", "tuned Elo"}) {
		t.Errorf("the ranking is %q", got)
	}
	shuffled := sure(RandomSplit{}.SplitPairs(played)).Rolling()
	wantErrorWith(t, errorOf(Evaluate(t.Context(), sure(Elo{}.Fit(t.Context(), shuffled.Train)), shuffled)), "ByTime")
	wantErrorWith(t, errorOf(Evaluate(t.Context(), sure(Elo{}.Fit(t.Context(), played)), split)), "has seen the test set")
}

func TestUpdatesAreAsIfFittedAtOnce(t *testing.T) {
	played, _ := club{players: 600, games: 600, spread: 1, days: 100, sides: [2]int{1, 3}, advantage: 0.2}.play(leagueRandom(1))
	split := lastFifth(played)
	s := DynamicBradleyTerry{Spread: 1, Drift: 0.5, Form: 0.3, FormDays: 20, Experience: 0.1, Fixed: true}
	old, whole := sure(s.Fit(t.Context(), split.Train)), sure(s.Fit(t.Context(), played))
	before := dumpRows(old.Leaderboard())
	updated := throughAFile(t, sure(old.Update(t.Context(), split.Test))).(*DynamicModel)
	if len(old.Items()) == len(whole.Items()) || dumpRows(old.Leaderboard()) != before {
		t.Fatal("the update has no newcomers, or changed the old model")
	}
	then := time.Unix(slices.Max(split.Train.games.Time), 0)
	for name, pair := range map[string][2]dataframe.DataFrame{
		"now": {updated.Leaderboard(), whole.Leaderboard()}, "then": {whole.LeaderboardAt(then), old.Leaderboard()},
	} {
		if !floats.EqualApprox(pair[0].Col("low").Float(), pair[1].Col("low").Float(), 1e-9) {
			t.Errorf("%s: the table is\n%v, want\n%v", name, pair[0], pair[1])
		}
	}
	if folded := sure(FoldIn(t.Context(), updated, ratingLines(t, "u 0 1"))); !slices.Equal(folded.Score("u", whole.Items()), updated.Score("", whole.Items())) {
		t.Error("a fold-in changed the scores")
	}
	wantErrorWith(t, errorOf(whole.Update(t.Context(), split.Train)), "earlier than", "2000-01-01")
	wantErrorWith(t, whole.LeaderboardAt(newYear(1999)).Err, "before the first game")
	wantErrorWith(t, errorOf(s.Fit(t.Context(), pairLines("winner,loser a,b"))), "PairColumns.Time")
}

func TestDynamicTuning(t *testing.T) {
	played, _ := club{players: 60, games: 10_000, spread: 1, days: 1800, drift: 0.5, nu: 0.7, advantage: 0.4}.play(leagueRandom(1))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	m := sure(DynamicBradleyTerry{}.Fit(t.Context(), played))
	chosen := m.fitter.(DynamicBradleyTerry)
	wantNear(t, "the drift", chosen.Drift, 0.5, 0.1)
	wantNear(t, "the spread", chosen.Spread, 1, 0.25)
	effects := byName(m.Effects(), "effect", "estimate")
	wantNear(t, "the advantage", effects["advantage"], 0.4, 0.07)
	wantNear(t, "ν", effects["ties"], 0.7, 0.05)
	runtime.GOMAXPROCS(8)
	shuffled := sure(PairsFromDataFrame(played.DataFrame().Subset(leagueRandom(2).Perm(played.Len())), PairColumns{}))
	for _, s := range []DynamicBradleyTerry{{}, chosen} {
		if got := sure(s.Fit(t.Context(), shuffled)); !slices.Equal(got.Score("", m.Items()), m.Score("", m.Items())) {
			t.Errorf("%s gives other strengths", fitterName(s))
		}
	}
}

func TestContextsAndFeaturesAreLearnt(t *testing.T) {
	random := leagueRandom(1)
	text := "time,home,away,result,surface,rest\n"
	for k := range 3000 { // synthetic: even players are better on clay, and odd ones on grass
		a := random.IntN(10)
		b, surface, rest := (a+1+random.IntN(9))%10, random.IntN(2), 100*random.NormFloat64()
		result := "A"
		if random.Float64() < logistic(float64((b+surface)%2-(a+surface)%2)+rest/200) {
			result = "H"
		}
		text += fmt.Sprintf("%d,%d,%d,%s,%s,%.0f\n", clubStart.Unix()+int64(k)*3600, a, b, result, []string{"clay", "grass"}[surface], rest)
	}
	played := sure(typed(text).Pairs(PairColumns{Context: "surface", Features: []string{"rest"}}))
	m := throughAFile(t, sure(DynamicBradleyTerry{}.Fit(t.Context(), played))).(*DynamicModel)
	for surface, lead := range map[string]float64{"clay": 1, "grass": -1, "": 0} {
		wantNear(t, "the chance on "+surface, sure(m.Chances(Game{First: "0", Second: "1", Context: surface})).Win, logistic(lead), 0.1)
	}
	wantNear(t, "the effect of rest", 200*byName(m.Effects(), "effect", "estimate")["rest"], 1, 0.2)
	wantErrorWith(t, errorOf(m.Chances(Game{First: "0", Second: "1", Context: "Clay"})), `"clay"`)
	wantErrorWith(t, errorOf(m.Update(t.Context(), pairLines("date,winner,loser 2030-01-01,0,1"))), `"rest"`)
}

func TestWhoeverHasStoppedIsNotOnTop(t *testing.T) {
	played, strengths := club{players: 20, games: 4000, spread: 1, days: 300}.play(leagueRandom(1))
	best := strconv.Itoa(floats.MaxIdx(strengths))
	halfway := clubStart.AddDate(0, 0, 150)
	played = played.subset(func(k int) bool {
		return played.games.Time[k] < halfway.Unix() || !slices.Contains(played.items.NamesAt(slices.Concat(played.games.Sides(k))), best)
	})
	for _, f := range []PairFitter{DynamicBradleyTerry{}, Elo{}} {
		m := sure(f.FitPairsModel(t.Context(), played)).(*DynamicModel)
		if now, then := byName(m.Leaderboard(), "item", "rank")[best], byName(m.LeaderboardAt(halfway), "item", "rank")[best]; now != 20 || then > 3 {
			t.Errorf("%s ranks them %v now, and %v then", fitterName(f), now, then)
		}
	}
}

func TestPathsCoverThePast(t *testing.T) {
	var covered []float64
	for trial := range 10 {
		c := club{players: 40, games: 4000, spread: 1, days: 1000, drift: 0.6}
		played, _ := c.play(leagueRandom(trial))
		c.games, c.days = c.games/2, c.days/2
		_, halfway := c.play(leagueRandom(trial)) // the same games, as far as they go
		m := sure(DynamicBradleyTerry{Spread: 1, Drift: 0.6, Fixed: true}.Fit(t.Context(), played))
		paths := m.Paths(m.Items()...)
		items, dates := paths.Col("item").Records(), paths.Col("date").Records()
		low, high := paths.Col("low").Float(), paths.Col("high").Float()
		day := clubStart.AddDate(0, 0, c.days).Format(time.DateOnly)
		for row := 1; row < len(dates); row++ {
			if truth := halfway[sure(strconv.Atoi(items[row]))] - stat.Mean(halfway, nil); dates[row-1] < day && day <= dates[row] {
				covered = append(covered, map[bool]float64{true: 1}[low[row] <= truth && truth <= high[row]])
			}
		}
	}
	t.Logf("the bands cover %.3f", stat.Mean(covered, nil))
	wantNear(t, "the coverage", stat.Mean(covered, nil), 0.95, 0.03)
}

func TestDynamicModelsOnAwkwardGames(t *testing.T) {
	for name, text := range map[string]string{
		"one game":     "date,winner,loser 2020-01-01,a,b",
		"only ties":    "date,home,away,result 2020-01-01,a,b,D 2020-01-02,b,c,D",
		"huge counts":  "date,winner,loser,count 2020-01-01,a,b,1e9 2020-01-02,b,a,1e9 2020-01-03,a,b,1e-9 2020-01-03,c,a,1e9",
		"a long break": "date,winner,loser 1020-01-01,a,b 2020-01-01,a,b 2020-01-01,x,y",
		"one second":   "time,winner,loser 1600000000,a,b 1600000001,b,a 1600000001,a,b",
	} {
		for _, f := range []PairFitter{DynamicBradleyTerry{}, Elo{}} {
			m := sure(f.FitPairsModel(t.Context(), pairLines(text))).(*DynamicModel)
			c := sure(m.Chances(Game{First: "a", Second: "b", Advantage: true, Time: newYear(2500)}))
			if all := fmt.Sprint(m, Show(m.Paths()), Show(m.Trials()), c); strings.Contains(all, "NaN") || strings.Contains(all, "Inf") || min(c.Win, c.Tie, c.Loss) < 0 {
				t.Errorf("%s: %s", name, all)
			}
			throughAFile(t, m)
		}
	}
}
