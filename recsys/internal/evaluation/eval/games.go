package eval

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/internal/panics"
	"github.com/prefbook/prefbook/recsys/internal/data/games"
	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/split"
	"github.com/prefbook/prefbook/recsys/internal/input/build"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
)

// GameResults has the voters as its units, or the games if there are no two voters to test on.
func GameResults(train, test build.Pairs) *Results {
	g := &test.Games
	counts := Counts{Cases: split.Total(g.Weight)}
	voters := train.Voters.FindAll(test.Voters.Names())
	if train.Games.Len() > 0 {
		counts.UnknownUsers = len(slices.DeleteFunc(slices.Clone(voters), func(u int32) bool { return u != ids.Unknown }))
		counts.UnknownItems = withUnknown(train.Items, test.Items, g.Weight, func(k int) []int32 { return slices.Concat(g.Sides(k)) })
	}
	if len(voters) < 2 {
		return resultsByCase("games", g.Weight, counts)
	}
	results := resultsByVoter("comparisons", test.Voters, g.VoterStarts(len(voters)), g.Weight, counts)
	start := train.Games.VoterStarts(train.Voters.Len())
	results.activity = func(voter int) int {
		u := voters[voter]
		if u == ids.Unknown {
			return 0
		}
		return split.Total(train.Games.Weight[start[u]:start[u+1]])
	}
	return results
}

// withUnknown adds up the counts of the rows that have an item that training lacks.
func withUnknown(train, test *ids.Index, counts []float64, itemsOf func(row int) []int32) int {
	inTrain := train.FindAll(test.Names())
	total := 0.0
	for row, count := range counts {
		if slices.ContainsFunc(itemsOf(row), func(i int32) bool { return inTrain[i] == ids.Unknown }) {
			total += count
		}
	}
	return int(math.Round(total))
}

// Within reports whether every voter has seen both items of each of their games.
func Within(p build.Pairs, seen scoring.Data) bool {
	users := seen.Users.FindAll(p.Voters.Names())
	items := seen.Items.FindAll(p.Items.Names())
	if slices.Contains(users, ids.Unknown) {
		return false
	}
	for k, voter := range p.Games.Voter {
		_, first := seen.Find(int(users[voter]), items[p.Games.A[k]])
		_, second := seen.Find(int(users[voter]), items[p.Games.B[k]])
		if !first || !second {
			return false
		}
	}
	return true
}

// Forecaster is a model of the held-out games. It may be anyone's code, so it stays on the caller's goroutine.
type Forecaster struct {
	// Ask gives A's chances of a loss, a tie and a win in game k, or if swapped, B's.
	Ask func(k int, swapped bool) ([3]float64, error)
	// Learn, if it is set, is given each day's games once all of them have been asked about.
	Learn func(day []int32) error
}

// GameRows asks about each held-out game.
//
// A model that gives no tie any chance gets the share of ties in train, so that it can be compared with one that does.
func GameRows(ctx context.Context, train, test *games.Games, model Forecaster) (rows []Row, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = panics.Error(ctx, "the model panicked", cause)
		}
	}()
	forecasts, err := model.forecasts(ctx, test)
	if err != nil {
		return nil, err
	}
	knowsTies := slices.ContainsFunc(forecasts, func(f Forecast) bool { return f.Chances[Tie] > 0 })
	if !knowsTies && (train.HasTies() || test.HasTies()) {
		tie := shareOfTies(train)
		for k := range forecasts {
			floats.Scale(1-tie, forecasts[k].Chances[:])
			forecasts[k].Chances[Tie] = tie
		}
	}
	rows = make([]Row, len(forecasts))
	for k, f := range forecasts {
		rows[k] = Row{LogLoss: -math.Log(max(f.Chances[f.Happened], leastChance)), Pairs: forecasts[k : k+1]}
	}
	return rows, nil
}

func (f Forecaster) forecasts(ctx context.Context, test *games.Games) ([]Forecast, error) {
	// Where A is simply the winner, the order of the two must not tell the model so.
	winnerFirst := !test.HasAdvantage() && !slices.Contains(test.Result, games.BWins)
	days := [][]int32{ids.Every(test.Len())}
	if f.Learn != nil {
		days = test.Days()
	}
	forecasts := make([]Forecast, test.Len())
	for d, day := range days {
		for _, k := range day {
			result := test.Result[k]
			swapped := winnerFirst && test.A[k] > test.B[k]
			if swapped {
				result = -result
			}
			chances, err := f.Ask(int(k), swapped)
			if err = errors.Join(err, ctx.Err()); err != nil {
				return nil, err
			}
			if valid := floats.Min(chances[:]) >= 0 && math.Abs(floats.Sum(chances[:])-1) < 1e-4; !valid {
				return nil, fmt.Errorf("the model gave a win, a tie and a loss the chances %g, %g and %g, which must be from 0 to 1 and add up to 1", chances[Win], chances[Tie], chances[Loss])
			}
			forecasts[k] = Forecast{Chances: chances, Happened: Tie + int(result), Weight: 1}
		}
		if d+1 < len(days) {
			if err := f.Learn(day); err != nil {
				return nil, err
			}
		}
	}
	return forecasts, nil
}

// shareOfTies counts one imaginary game, of which a third is a tie.
func shareOfTies(g *games.Games) float64 {
	ties := 1.0 / 3
	for k, result := range g.Result {
		if result == games.Tie {
			ties += g.Weight[k]
		}
	}
	return ties / (1 + floats.Sum(g.Weight))
}
