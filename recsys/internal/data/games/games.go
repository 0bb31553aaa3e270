// Package games holds games and votes between two sides, and rankings, on integer indices.
package games

import (
	"cmp"
	"maps"
	"slices"
	"sort"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// Day is the length of one, in the unit of the games' times.
const Day = 24 * 60 * 60

// Result is how a game ended.
type Result int8

// The results. Negating one gives the same game from B's side.
const (
	BWins Result = -1
	Tie   Result = 0
	AWins Result = 1
)

// Games has one entry in each slice for each game. Repeats are not merged. Where the data gave only
// winners and losers, A is the winner and never has the advantage.
type Games struct {
	Items        int
	A, B         []int32         // items, or with teams, rows of Teams
	Teams        *sparse.Pattern // teams × items, each row ascending; nil if every side is one item
	Result       []Result
	Advantage    []bool      // A is first or at home, on ground that is not neutral
	Voter        []int32     // all 0 if the data has no voters
	Weight       []float64   // how many such games this one stands for; positive
	Time         []int64     // Unix seconds; nil if the data has none
	Features     [][]float64 // features × games, as seen from A's side
	FeatureNames []string
	Context      []int32 // such as the surface, as a place in ContextNames, or ids.Unknown; nil if the data has none
	ContextNames []string
}

// Len is the number of games.
func (g *Games) Len() int { return len(g.A) }

// HasTies reports whether any game is a tie.
func (g *Games) HasTies() bool { return slices.Contains(g.Result, Tie) }

// HasAdvantage reports whether A has the advantage in any game.
func (g *Games) HasAdvantage() bool { return slices.Contains(g.Advantage, true) }

// Pick copies the games at the given positions, in that order.
func (g *Games) Pick(positions []int32) Games {
	picked := Games{
		Items:        g.Items,
		A:            pick(g.A, positions),
		B:            pick(g.B, positions),
		Result:       pick(g.Result, positions),
		Advantage:    pick(g.Advantage, positions),
		Voter:        pick(g.Voter, positions),
		Weight:       pick(g.Weight, positions),
		Time:         pick(g.Time, positions),
		FeatureNames: g.FeatureNames,
		Context:      pick(g.Context, positions),
		ContextNames: g.ContextNames,
	}
	if g.Teams != nil {
		picked.keepTeams(g.Teams)
	}
	for _, feature := range g.Features {
		picked.Features = append(picked.Features, pick(feature, positions))
	}
	return picked
}

func pick[T any](values []T, positions []int32) []T {
	if values == nil {
		return nil
	}
	picked := make([]T, len(positions))
	for n, k := range positions {
		picked[n] = values[k]
	}
	return picked
}

// winnerAndLoser is A and B, for a tie.
func (g *Games) winnerAndLoser(k int) (winner, loser int32) {
	if g.Result[k] == BWins {
		return g.B[k], g.A[k]
	}
	return g.A[k], g.B[k]
}

// Sorted orders the games by voter, winner and loser, and then by all else that they hold, so that
// nothing depends on the order in which they came.
func (g *Games) Sorted(voters int) Games {
	order := make([]int32, g.Len())
	winners := make([]int32, g.Len())
	losers := make([]int32, g.Len())
	for k := range order {
		order[k] = int32(k)
		winners[k], losers[k] = g.winnerAndLoser(k)
	}
	spare := make([]int32, g.Len())
	countingSort(spare, order, losers, g.sideCount())
	countingSort(order, spare, winners, g.sideCount())
	countingSort(spare, order, g.Voter, voters)
	order = spare

	samePairing := func(j, k int32) bool {
		return losers[j] == losers[k] && winners[j] == winners[k] && g.Voter[j] == g.Voter[k]
	}
	for lo := 0; lo < len(order); {
		hi := lo + 1
		for hi < len(order) && samePairing(order[lo], order[hi]) {
			hi++
		}
		if hi-lo > 1 {
			slices.SortFunc(order[lo:hi], g.compareDetails)
		}
		lo = hi
	}
	return g.Pick(order)
}

// countingSort orders positions stably by their keys, which are below limit.
func countingSort(to, positions, keys []int32, limit int) {
	next := sparse.Starts(sparse.Pattern{Cols: limit, Col: keys}.ColumnCounts())
	for _, k := range positions {
		to[next[keys[k]]] = k
		next[keys[k]]++
	}
}

func (g *Games) compareDetails(j, k int32) int {
	switch {
	case g.Time != nil && g.Time[j] != g.Time[k]:
		return cmp.Compare(g.Time[j], g.Time[k])
	case g.Result[j] != g.Result[k]:
		return cmp.Compare(g.Result[j], g.Result[k])
	case g.Context != nil && g.Context[j] != g.Context[k]:
		return cmp.Compare(g.Context[j], g.Context[k])
	case g.Advantage[j] && !g.Advantage[k]:
		return 1
	case g.Advantage[k] && !g.Advantage[j]:
		return -1
	}
	for _, feature := range g.Features {
		if feature[j] != feature[k] {
			return cmp.Compare(feature[j], feature[k])
		}
	}
	return cmp.Compare(g.Weight[j], g.Weight[k])
}

// Decisive adds up each voter's wins of one item over another, and leaves out the ties. The games
// must be in the order that Sorted gives. With teams, the winners and losers are teams.
func (g *Games) Decisive(voters int) sparse.Pairs {
	pairs := sparse.Pairs{
		Items:  g.sideCount(),
		Winner: make([]int32, 0, g.Len()),
		Loser:  make([]int32, 0, g.Len()),
		Count:  make([]float32, 0, g.Len()),
	}
	lengths := make([]int, voters)
	total := 0.0 // of the last pair, as float32 would stop counting at 2²⁴
	for k, voter := range g.Voter {
		if g.Result[k] == Tie {
			continue
		}
		winner, loser := g.winnerAndLoser(k)
		last := len(pairs.Winner) - 1
		if lengths[voter] > 0 && pairs.Winner[last] == winner && pairs.Loser[last] == loser {
			total += g.Weight[k]
			pairs.Count[last] = float32(total)
			continue
		}
		total = g.Weight[k]
		pairs.Winner = append(pairs.Winner, winner)
		pairs.Loser = append(pairs.Loser, loser)
		pairs.Count = append(pairs.Count, float32(total))
		lengths[voter]++
	}
	pairs.Start = sparse.Starts(lengths)
	return pairs
}

// Compared lists the items in each voter's games, which must be in the order that Sorted gives.
func (g *Games) Compared(voters int) sparse.Pattern {
	seen := sparse.Pattern{Cols: g.Items, Start: make([]int, 1, voters+1)}
	lastSeenBy := slices.Repeat([]int32{-1}, g.Items)
	see := func(voter int32, items []int32) {
		for _, i := range items {
			if lastSeenBy[i] != voter {
				lastSeenBy[i] = voter
				seen.Col = append(seen.Col, i)
			}
		}
	}
	k := 0
	for voter := range int32(voters) {
		start := len(seen.Col)
		for ; k < g.Len() && g.Voter[k] == voter; k++ {
			if len(seen.Col)-start == g.Items { // the voter's other games can add nothing
				k, _ = slices.BinarySearch(g.Voter, voter+1)
				break
			}
			a, b := g.Sides(k)
			see(voter, a)
			see(voter, b)
		}
		seen.Start = append(seen.Start, len(seen.Col))
	}
	return seen.Transpose().Transpose()
}

// VoterStarts says where each voter's games start, in the order that Sorted gives.
func (g *Games) VoterStarts(voters int) []int {
	return sparse.Starts(sparse.Pattern{Cols: voters, Col: g.Voter}.ColumnCounts())
}

// Until gives the sides of the games up to a time, which must be in order of time.
func (g *Games) Until(time int64) *Games {
	count := sort.Search(g.Len(), func(k int) bool { return g.Time[k] > time })
	return &Games{Items: g.Items, Teams: g.Teams, A: g.A[:count], B: g.B[:count]}
}

// RenumberContexts replaces each context c by positions[c], which may be ids.Unknown.
func (g *Games) RenumberContexts(positions []int32) {
	for k, c := range g.Context {
		if c != ids.Unknown {
			g.Context[k] = positions[c]
		}
	}
}

// Days lists the positions of each day's games, day after day. Days start at midnight UTC.
func (g *Games) Days() [][]int32 {
	days := map[int64][]int32{}
	for k, time := range g.Time {
		day := time - (time%Day+Day)%Day
		days[day] = append(days[day], int32(k))
	}
	lists := make([][]int32, 0, len(days))
	for _, day := range slices.Sorted(maps.Keys(days)) {
		lists = append(lists, days[day])
	}
	return lists
}
