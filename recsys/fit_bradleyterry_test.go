package recsys

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

func leagueRandom(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 14)) }

func pairLines(text string) *Pairs {
	return sure(typed(strings.ReplaceAll(text, " ", "\n") + "\n").Pairs(PairColumns{}))
}

func dataPairs(t testing.TB, path string) *Pairs { return dataPairsWith(t, path, PairColumns{}) }

func dataPairsWith(t testing.TB, path string, columns PairColumns) *Pairs {
	t.Helper()
	if os.Getenv("PREFBOOK_DATA") == "" {
		t.Skip("PREFBOOK_DATA is not set")
	}
	return sure(ReadPairs(filepath.Join(os.Getenv("PREFBOOK_DATA"), path), columns))
}

func wantNear(t testing.TB, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.6g, want %.6g ± %g", what, got, want, tolerance)
	}
}

func TestBradleyTerryKnownAnswer(t *testing.T) {
	wins := pairLines("winner,loser,count a,b,3 b,a,1 a,c,2 c,a,2 b,c,4 c,b,1 c,d,3 d,c,1 d,a,1 b,d,2")
	m := sure(BradleyTerry{MaximumLikelihood: true}.Fit(t.Context(), wins))
	got := m.Score("anyone", []string{"a", "b", "c", "d"})
	if want := []float64{.344740, .526307, -.087388, -.783659}; !floats.EqualApprox(got, want, 1e-6) { // from choix
		t.Errorf("got %v, want %v", got, want)
	}
	if order := m.Leaderboard().Col("item").Records(); !slices.Equal(order, []string{"b", "a", "c", "d"}) {
		t.Errorf("the order is %v", order)
	}
}

func TestBradleyTerryOfTwoItemsHasAClosedForm(t *testing.T) {
	m := sure(BradleyTerry{MaximumLikelihood: true}.Fit(t.Context(), pairLines("model_a,model_b,winner,neutral,count a,b,a,yes,60 a,b,b,yes,15 a,b,tie,yes,25")))
	c := sure(m.Chances(Game{First: "a", Second: "b"}))
	wantNear(t, "the chance of a win", c.Win, 0.6, 1e-6)
	wantNear(t, "the chance of a tie", c.Tie, 0.25, 1e-6)
	wantNear(t, "ν", byName(m.Effects(), "effect", "estimate")["ties"], 25/math.Sqrt(60*15), 1e-6)
	standardError := math.Sqrt(1.0/60+1.0/15) / 2
	wantNear(t, "the interval's top", byName(m.Leaderboard(), "item", "high")["a"], math.Log(4)/2+1.959964*standardError, 1e-5)
	wantNear(t, "the Elo rating", byName(m.Elo(), "item", "rating")["a"], 1000+200*math.Log10(4), 1e-3)
	wantNear(t, "the table's cell", byName(m.WinChances(), "item", "a")["b"], 0.15, 1e-6)
}

func TestBradleyTerryOnLLMFAO(t *testing.T) {
	votes := dataPairs(t, "llmfao/crowd-comparisons.csv")
	found := sure(ArenaBradleyTerry().Fit(t.Context(), votes)).StandardErrors()
	for item, want := range map[string][]float64{ // from statsmodels
		"GPT 4":                     {.9909, .1931, .1604, .2023},
		"Platypus-2 Instruct (70B)": {.6473, .1743, .1365, .1905},
		"command":                   {.6342, .1209, .0993, .1160},
		"Dolly v2 (3B)":             {-.8885, .1363, .0915, .1115},
	} {
		for k, column := range []string{"strength", "model", "sandwich", "clustered"} {
			wantNear(t, item+": "+column, byName(found, "item", column)[item], want[k], 1e-4)
		}
	}
	davidson := sure(BradleyTerry{MaximumLikelihood: true}.Fit(t.Context(), votes)) // from SciPy
	effects := byName(davidson.Effects(), "effect", "estimate")
	wantNear(t, "the log-likelihood", slices.Max(davidson.history.Objective), -8981.58, 0.005)
	wantNear(t, "ν", effects["ties"], 1.4843, 1e-4)
	wantNear(t, "the left side's advantage", effects["advantage"], .1597, 1e-4)
	wantNear(t, "GPT 4", davidson.Score("", []string{"GPT 4"})[0], 1.7088, 2e-4)
}

func TestBradleyTerryOnFootball(t *testing.T) {
	year := func(y int) ByTime { return ByTime{At: time.Date(y, 1, 1, 0, 0, 0, 0, time.UTC)} }
	split := sure(year(2024).SplitPairs(sure(year(2026).SplitPairs(dataPairs(t, "football/results.csv"))).Train))
	if split.Train.Len() != 46864 || split.Test.Len() != 2233 {
		t.Fatalf("the split is %v", split)
	}
	tuned := Search{Model: BradleyTerry{}, Grid: Grid{"HalfLife": {365, 730, 1461, 2922, 5844}}}
	c := finished(Compare{Seeds: 1, Models: []Fitter{BradleyTerry{NoAdvantage: true}, BradleyTerry{}, tuned}}.RunPairs(t.Context(), split))
	t.Log(c)
	wantNear(t, "without home advantage", c.Mean(c.Models()[0], LogLoss{}), .905, .002) // from SciPy
	wantNear(t, "with it", c.Mean(c.Models()[1], LogLoss{}), .892, .002)
	if loss := c.Mean(c.Models()[2], LogLoss{}); !(loss <= .866) {
		t.Errorf("with a half-life chosen on earlier years, the log-loss is %.4f", loss)
	}
}

func TestBradleyTerryOfRatingsIsNoWorseThanTheItemMean(t *testing.T) {
	r := dataRatings(t, "ml-100k/u.data")
	for _, rule := range []splitter{Holdout{}, GivenN{N: 10}, RandomSplit{Fraction: 0.97}} {
		checkNoLoss(t, []Fitter{ItemMean{}, BradleyTerry{}}, splitBy(t, rule, r), NDCG{})
	}
}

func TestBradleyTerryRecoversPlantedEffects(t *testing.T) {
	l := league{classes: [][]float64{evenly(8, 0.3)}, voters: 1, games: 20_000, nu: 0.7, advantage: 0.4, effect: 0.002}
	const leagues = 200
	small := l
	small.games = 400
	planted := map[string]float64{"ties": l.nu, "advantage": l.advantage, "length": l.effect}
	held := map[string]float64{}
	for trial := range leagues {
		effects := sure(BradleyTerry{}.Fit(t.Context(), small.play(leagueRandom(trial)))).Effects()
		low, high := byName(effects, "effect", "low"), byName(effects, "effect", "high")
		for name, want := range planted {
			if low[name] < want && want < high[name] {
				held[name] += 1.0 / leagues
			}
		}
	}
	for name := range planted {
		wantNear(t, "the coverage of "+name, held[name], 0.95, 0.04)
	}
	m := sure(BradleyTerry{}.Fit(t.Context(), l.play(leagueRandom(1))))
	game := Game{First: "5", Second: "1", Advantage: true, Features: map[string]float64{"length": 500}}
	got, want := sure(m.Chances(game)), plantedChances(-1.2+0.4+1, l.nu)
	wantNear(t, "the chance of a win", got.Win, want.Win, 0.02)
	wantNear(t, "the chance of a tie", got.Tie, want.Tie, 0.02)
	if loaded := throughAFile(t, m).(*BradleyTerryModel); sure(loaded.Chances(game)) != got {
		t.Error("the chances differ after loading")
	}
	game.Features = map[string]float64{"lenght": 1} //nolint:misspell // on purpose
	wantErrorWith(t, errorOf(m.Chances(game)), `"length"`)
	wantErrorWith(t, errorOf(m.Chances(Game{First: "5", Second: "55"})), `"55"`)
}

func TestHalfLifeIsAWeight(t *testing.T) {
	dated := pairLines("date,winner,loser 2020-01-01,a,b 2020-01-11,a,b 2020-01-21,b,a")
	m := sure(BradleyTerry{HalfLife: 10, MaximumLikelihood: true}.Fit(t.Context(), dated))
	wantNear(t, "a's chance", sure(m.Chances(Game{First: "a", Second: "b"})).Win, 0.75/1.75, 1e-6)
	wantErrorWith(t, errorOf(BradleyTerry{HalfLife: 10}.Fit(t.Context(), pairLines("winner,loser a,b"))), "times", "PairColumns.Time")
}

func TestUnconnectedGroupsAreNotRankedAgainstEachOther(t *testing.T) {
	m := sure(BradleyTerry{}.Fit(t.Context(), pairLines("winner,loser,count a,b,90 b,a,10 x,y,6 y,x,5 y,z,6 z,y,5")))
	board := m.Leaderboard().Select([]string{"group", "rank", "item", "best rank", "worst rank"})
	if got, want := fmt.Sprint(board.Records()[1:]), "[[1 1 x 1 3] [1 2 y 1 3] [1 3 z 1 3] [2 1 a 1 1] [2 2 b 2 2]]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	wantErrorWith(t, errorOf(m.Chances(Game{First: "a", Second: "x"})), "no chain of games")
	wantErrorWith(t, m.WinChances("a", "x").Err, "no chain of games")
	if !strings.Contains(m.String(), "groups: 2") {
		t.Errorf("the summary is %v", m)
	}
}

func TestBradleyTerryOnAwkwardGames(t *testing.T) {
	for name, text := range map[string]string{
		"one game":           "winner,loser a,b",
		"only ties":          "home,away,result a,b,D b,c,D",
		"home always wins":   "home,away,result a,b,H b,a,H a,b,H",
		"a huge count":       "winner,loser,count a,b,1e9 b,c,1e9 c,a,1",
		"a voter of an item": "user,winner,loser u,a,b u,a,b u,b,a v,b,c v,c,b",
	} {
		for _, s := range []BradleyTerry{{}, {HalfWins: true}} {
			m := sure(s.Fit(t.Context(), pairLines(text)))
			board := m.Leaderboard()
			width := floats.SubTo(make([]float64, board.Nrow()), board.Col("high").Float(), board.Col("low").Float())
			c := sure(m.Chances(Game{First: "a", Second: "b", Advantage: true}))
			if !finite(slices.Concat(width, m.Effects().Col("high").Float())) || floats.Min(width) < 0.5 || !m.history.Converged || min(c.Win, c.Tie, c.Loss) < 0 {
				t.Errorf("%s: %v\n%v", name, m, c)
			}
			throughAFile(t, m)
		}
	}
	unbeaten := pairLines("winner,loser a,b b,a c,a")
	wantErrorWith(t, errorOf(ArenaBradleyTerry().Fit(t.Context(), unbeaten)), `from "a" to "c"`, "MaximumLikelihood")
	wantErrorWith(t, errorOf(BradleyTerry{}.Fit(t.Context(), nil)), "BradleyTerry")
}

func TestLargeLeaderboardsIgnoreTheNumberOfThreads(t *testing.T) {
	votes := league{classes: normalStrengths(leagueRandom(1), 1, 1100, 1), voters: 200, games: 60, nu: 0.5}.play(leagueRandom(2))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	want := sure(BradleyTerry{}.Fit(t.Context(), votes))
	runtime.GOMAXPROCS(8)
	if got := sure(BradleyTerry{}.Fit(t.Context(), votes)); !slices.Equal(got.fit.Margins, want.fit.Margins) {
		t.Error("the intervals differ")
	}
	throughAFile(t, want)
}

// coverage is how often the intervals hold the truth, and how often all of a league's ranges of ranks do.
func coverage(t *testing.T, s BradleyTerry, l league, leagues int) (intervals, ranks float64) {
	// Where voters have tastes, the truth is the leaderboard of the whole population.
	population := sure(BradleyTerry{HalfWins: s.HalfWins, MaximumLikelihood: true}.Fit(t.Context(), l.expected()))
	truth := byName(population.Leaderboard(), "item", "strength")
	if l.taste == 0 && !s.HalfWins {
		wantNear(t, "the best item's strength", truth["0"], l.classes[0][0], 1e-4)
	}
	var held, ranked []float64
	share := map[bool]float64{true: 1}
	for trial := range leagues {
		board := sure(s.Fit(t.Context(), l.play(leagueRandom(trial)))).Leaderboard()
		low, high := board.Col("low").Float(), board.Col("high").Float()
		best, worst := board.Col("best rank").Float(), board.Col("worst rank").Float()
		all := true
		for row, item := range board.Col("item").Records() {
			rank := float64(1 + sure(strconv.Atoi(item)))
			held = append(held, share[low[row] <= truth[item] && truth[item] <= high[row]])
			all = all && best[row] <= rank && rank <= worst[row]
		}
		ranked = append(ranked, share[all])
	}
	return stat.Mean(held, nil), stat.Mean(ranked, nil)
}

func TestLeaderboardIntervalsCover(t *testing.T) {
	leagues, slack := 60, 0.02
	if *allFolds {
		leagues, slack = 1000, 0
	}
	spread := [][]float64{evenly(12, 0.15)}
	tastes := league{classes: spread, voters: 40, games: 60, taste: 1.5, nu: 0.6}
	for name, c := range map[string]struct {
		BradleyTerry
		league
	}{
		"a season":                 {league: league{classes: [][]float64{evenly(20, 0.1)}, voters: 1, games: 380, nu: 0.7, advantage: 0.4}},
		"near equals":              {league: league{classes: [][]float64{evenly(12, 0.001)}, voters: 1, games: 600}},
		"voters alike":             {league: league{classes: spread, voters: 40, games: 40, nu: 0.6}},
		"voters with tastes":       {league: tastes},
		"ten voters with tastes":   {league: league{classes: spread, voters: 10, games: 150, taste: 0.8}},
		"300 voters with tastes":   {league: league{classes: spread, voters: 300, games: 8, taste: 1.5}},
		"half wins":                {BradleyTerry{HalfWins: true}, league{classes: spread, voters: 1, games: 1000, nu: 1}},
		"half wins, with tastes":   {BradleyTerry{HalfWins: true}, tastes},
		"near equals, with tastes": {league: league{classes: [][]float64{evenly(12, 0.001)}, voters: 40, games: 40, taste: 0.8}},
	} {
		intervals, ranks := coverage(t, c.BradleyTerry, c.league, leagues)
		t.Logf("%s: the intervals cover %.3f, and the ranges of ranks %.3f", name, intervals, ranks)
		if intervals < 0.93-slack || intervals > 0.97+slack || ranks < 0.94-slack {
			t.Errorf("%s: that is not as promised", name)
		}
	}
	unclustered, _ := coverage(t, BradleyTerry{Independent: true}, tastes, leagues/4)
	t.Logf("without clustering, the intervals cover %.3f", unclustered)
	if unclustered > 0.9 {
		t.Error("the tastes are too weak to test anything")
	}
}

// between keeps the games from one time up to another.
func between(p *Pairs, from, to time.Time) *Pairs {
	return p.subset(func(k int) bool { return from.Unix() <= p.games.Time[k] && p.games.Time[k] < to.Unix() })
}

func newYear(year int) time.Time { return time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC) }

func TestBradleyTerryOnTennis(t *testing.T) {
	matches := dataPairs(t, "atp/matches.csv")
	split := PairSplit{between(matches, newYear(2023), newYear(2024)), between(matches, newYear(2024), newYear(2024).AddDate(0, 6, 0))}
	m := sure(BradleyTerry{}.Fit(t.Context(), split.Train))
	fewest := floats.Min(m.Leaderboard().Col("games").Float()[:20])
	loss := sure(Evaluate(t.Context(), m, split)).Mean(LogLoss{})
	t.Logf("each of the top twenty has at least %v matches, and the log-loss is %.4f", fewest, loss)
	if fewest < 5 || !(loss <= .640) {
		t.Error("that is not as promised")
	}
}

func TestAFewHugeFeaturesDoNotShrinkTheEffect(t *testing.T) {
	played := league{classes: [][]float64{evenly(8, 0.3)}, voters: 1, games: 2000, effect: 1.0 / 300}.play(leagueRandom(1))
	for _, k := range []int{5, 500, 1500} {
		played.games.Features[0][k] = 300 * 10_000 * float64(played.games.Result[k])
	}
	effects := sure(BradleyTerry{}.Fit(t.Context(), played)).Effects()
	wantNear(t, "the effect of one deviation", 300*byName(effects, "effect", "estimate")["length"], 1, 0.15)
}
