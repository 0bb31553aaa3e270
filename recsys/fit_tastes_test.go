package recsys

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestPLPAOfPairsIsCalibrated(t *testing.T) {
	strengths := evenly(10, 0.25)
	for _, voters := range []int{1, 300} {
		// Chance alone moves an estimate from 10,000 games by up to .03, so those test only the widest gap.
		for games, gaps := range map[int][]int{10_000: {9}, 100_000: {1, 2, 3, 4, 5, 6, 7, 8, 9}} {
			m := sure(PLPA{}.FitPairs(t.Context(), league{classes: [][]float64{strengths}, voters: voters, games: games / voters}.play(leagueRandom(1))))
			if m.classes != 1 {
				t.Errorf("%d voters alike are put in %d classes", voters, m.classes)
			}
			worst := 0.0
			for _, gap := range gaps {
				for a := 0; a+gap < len(strengths); a++ {
					got := m.Prefers(m.Users()[0], strconv.Itoa(a), strconv.Itoa(a+gap))
					worst = max(worst, math.Abs(got-logistic(0.25*float64(gap))))
				}
			}
			t.Logf("%d games of %d voters: the worst chance is off by %.4f", games, voters, worst)
			wantNear(t, "the worst error", worst, 0, 0.02)
		}
	}
}

func TestTastesFindThePlantedNumberOfClasses(t *testing.T) {
	trials, allowed := 2, 0
	if *allFolds {
		trials, allowed = 20, 2
	}
	for _, classes := range []int{1, 3} {
		found := map[string][]int{}
		for trial := range trials {
			random := leagueRandom(trial)
			strengths := normalStrengths(random, classes, 12, 1)
			votes := league{classes: strengths, voters: 150, games: 30, nu: 0.3}.play(random)
			found["votes"] = append(found["votes"], sure(PLPA{}.Tastes(t.Context(), votes)).Classes)
			rankings := plantedRankings(random, strengths, 600, 6)
			found["rankings"] = append(found["rankings"], sure(PlackettLuce{}.Tastes(t.Context(), rankings)).Classes)
		}
		for kind, numbers := range found {
			t.Logf("%d planted in %s: found %v", classes, kind, numbers)
			if wrong := slices.DeleteFunc(numbers, func(n int) bool { return n == classes }); len(wrong) > allowed {
				t.Errorf("%d of %d trials are wrong", len(wrong), trials)
			}
		}
	}
}

func TestTastesDescribeTheClasses(t *testing.T) {
	// Two voters in three like item 0 best and item 5 least. The rest swap those two.
	most := evenly(6, 0.5)
	rest := slices.Clone(most)
	rest[0], rest[5] = rest[5], rest[0]
	classes := [][]float64{most, most, rest}
	votes := league{classes: classes, voters: 150, games: 60}.play(leagueRandom(1))
	ofVotes := sure(PLPA{}.Tastes(t.Context(), votes))
	for _, tastes := range []*Tastes{ofVotes, sure(PlackettLuce{}.Tastes(t.Context(), plantedRankings(leagueRandom(1), classes, 1500, 6)))} {
		if tastes.Classes != 2 || !tastes.Disagree || !strings.Contains(tastes.HTML(), "The voters disagree") {
			t.Fatalf("got %v", tastes)
		}
		wantNear(t, "the first class's share", tastes.Shares().Col("share").Float()[0], 2.0/3, 0.04)
		wantNear(t, "item 5 in class 2", byName(tastes.Leaderboard(2), "item", "strength")["5"], 1.25, 0.2)
		if top := tastes.Disagreements(1).Records()[1]; top[0] != "0" || top[1] != "5" {
			t.Errorf("the classes differ most on %v", top)
		}
		wantErrorWith(t, tastes.Leaderboard(3).Err, "from 1 to 2")
		throughAFile(t, tastes.Model)
	}
	m := ofVotes.Model.(*PLPAModel)
	wantNear(t, "a voter of class 2", m.Prefers("2", "5", "0"), logistic(2.5), 0.02)
	wantNear(t, "a stranger", m.Prefers("stranger", "5", "0"), (logistic(2.5)+2*logistic(-2.5))/3, 0.02)
	folded := sure(m.FoldIn(t.Context(), ratingLines(t, "new 5 5, new 1 4, new 2 3, new 4 2, new 0 1")))
	if folded.Prefers("new", "5", "0") < 0.5 {
		t.Error("a new user of the second class is not placed in it")
	}
}

func TestTastesOfLittleData(t *testing.T) {
	tastes := sure(PLPA{}.Tastes(t.Context(), pairLines("user,winner,loser u,a,b v,b,a")))
	if tastes.Disagree || tastes.Disagreements(3).Nrow() != 0 || strings.Contains(tastes.String(), "NaN") {
		t.Errorf("got %v", tastes)
	}
	sure(tastes.Model.(*PLPAModel).FoldIn(t.Context(), ratingLines(t, "new a 5, new b 1")))
	if opposed := sure(PLPA{}.Tastes(t.Context(), pairLines("user,winner,loser,count u,a,b,90 u,b,a,10 v,a,b,10 v,b,a,90"))); opposed.Classes != 2 {
		t.Errorf("two opposed voters give %v", opposed)
	}
	if one := sure(PlackettLuce{}.Tastes(t.Context(), sure(NewRankings([][]string{{"a", "b"}}, nil)))); one.Disagree || strings.Contains(one.String(), "NaN") {
		t.Errorf("one ranking gives %v", one)
	}
	wantErrorWith(t, errorOf(PLPA{}.Tastes(t.Context(), pairLines("winner,loser a,b"))), "two voters", "PairColumns.User")
	wantErrorWith(t, errorOf(PLPA{}.Tastes(t.Context(), nil)), "PLPA")
	wantErrorWith(t, errorOf(PLPA{}.FitPairs(t.Context(), pairLines("home,away,result a,b,D"))), "tie", "BradleyTerry")
	if m := sure(PLPA{}.FitPairs(t.Context(), pairLines("home,away,result a,b,D b,c,H"))); !strings.Contains(m.String(), "ties left out") {
		t.Errorf("the summary is %v", m)
	}
}

func TestPLPAOfPairsMixesClassesWhereVotersDo(t *testing.T) {
	// Synthetic: each voter's strengths are their own blend of eight tastes, so no few classes describe them.
	random := leagueRandom(1)
	tastes := normalStrengths(random, 8, 40, 1)
	voters := make([][]float64, 300)
	for v := range voters {
		voters[v] = make([]float64, 40)
		for _, taste := range tastes {
			floats.AddScaled(voters[v], random.NormFloat64(), taste)
		}
	}
	split := sure(Holdout{}.SplitPairs(league{classes: voters, voters: len(voters), games: 80}.play(random)))
	loss := func(m Model) float64 { return sure(Evaluate(t.Context(), m, split)).Mean(LogLoss{}) }
	chosen := loss(sure(PLPA{}.FitPairs(t.Context(), split.Train)))
	if classes := loss(sure(PLPA{Classes: usualPairClasses}.Tastes(t.Context(), split.Train)).Model); !(chosen < classes-0.01) {
		t.Errorf("the log-loss is %.4f, and with one class a voter %.4f", chosen, classes)
	}
}

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

// races reads the races of 2022 and 2023, of which the ids start with the year.
func races(t *testing.T, nonFinishers Source) *Rankings {
	t.Helper()
	if os.Getenv("PREFBOOK_DATA") == "" {
		t.Skip("PREFBOOK_DATA is not set")
	}
	nonFinishers.Path = filepath.Join(os.Getenv("PREFBOOK_DATA"), "f1/results.csv")
	return sure(nonFinishers.Rankings(RankColumns{}))
}

func TestTastesOfRacesHaveNoEmptyClass(t *testing.T) {
	results := races(t, Source{Missing: []string{"DNF", "DNS", "DSQ"}})
	for seed := range int64(3) {
		tastes := sure(PlackettLuce{Seed: seed}.Tastes(t.Context(), results))
		if least := floats.Min(tastes.Shares().Col("share").Float()); least*float64(results.Len()) < 0.5 {
			t.Errorf("got %v", tastes)
		}
	}
}
