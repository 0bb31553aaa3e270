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
	"github.com/prefbook/prefbook/recsys/internal/models/latent"
	"github.com/prefbook/prefbook/recsys/internal/models/luce"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// GameRows asks about each held-out game. ask gives A's chances of a loss, a tie and a win, or if swapped, B's.
// It may be anyone's code, so it stays on this goroutine.
//
// A model that gives no tie any chance gets the share of ties in train, so that it can be compared with one that does.
func GameRows(ctx context.Context, train, test *games.Games, ask func(k int, swapped bool) ([3]float64, error)) (rows []Row, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = panics.Error(ctx, "the model panicked", cause)
		}
	}()
	// Where A is simply the winner, the order of the two must not tell the model so.
	winnerFirst := !test.HasAdvantage() && !slices.Contains(test.Result, games.BWins)
	forecasts := make([]Forecast, test.Len())
	knowsTies := false
	for k, result := range test.Result {
		swapped := winnerFirst && test.A[k] > test.B[k]
		if swapped {
			result = -result
		}
		chances, err := ask(k, swapped)
		if err = errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		if valid := floats.Min(chances[:]) >= 0 && math.Abs(floats.Sum(chances[:])-1) < 1e-4; !valid {
			return nil, fmt.Errorf("the model gave a win, a tie and a loss the chances %g, %g and %g, which must be from 0 to 1 and add up to 1", chances[Win], chances[Tie], chances[Loss])
		}
		forecasts[k] = Forecast{Chances: chances, Happened: Tie + int(result), Weight: 1}
		knowsTies = knowsTies || chances[Tie] > 0
	}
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

// mostOpponents is how many of a ranking's other items each is paired with, on each side in the order of their numbers.
const mostOpponents = 16

// RankingBytes estimates what the rows of some rankings take.
func RankingBytes(orders sparse.Pattern) (bytes float64) {
	const perRow, perPair = 32, 40
	for r := range orders.Rows() {
		n := float64(orders.Count(r))
		bytes += perRow + perPair*n*min((n-1)/2, mostOpponents)
	}
	return bytes
}

// RankingRow measures one ranking under a mixture, of which voter is the scratch space.
// Its pairs are chosen by the items' numbers, and so whatever their order.
func RankingRow(m latent.Mixture, voter *luce.Voter, ranking []int32, tied []bool) Row {
	row := Row{LogLoss: -voter.Classify(ranking, tied)}
	row.Pairs = make([]Forecast, 0, len(ranking)*min(len(ranking)-1, 2*mostOpponents)/2)
	type entry struct{ item, rank int32 }
	entries := make([]entry, len(ranking))
	for place, item := range ranking {
		entries[place] = entry{item, int32(place)}
		if tied != nil && tied[place] {
			entries[place].rank = entries[place-1].rank
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return int(a.item - b.item) })
	for k, a := range entries {
		for _, b := range entries[k+1 : min(k+1+mostOpponents, len(entries))] {
			if a.rank == b.rank {
				continue
			}
			pair := Forecast{Happened: Loss}
			if a.rank < b.rank {
				pair.Happened = Win
			}
			for z, gamma := range m.Gamma {
				share := m.Shares[z] / (gamma[a.item] + gamma[b.item])
				pair.Chances[Win] += share * gamma[a.item]
				pair.Chances[Loss] += share * gamma[b.item]
			}
			row.Pairs = append(row.Pairs, pair)
		}
	}
	for k := range row.Pairs {
		row.Pairs[k].Weight = 1 / float64(len(row.Pairs))
	}
	return row
}
