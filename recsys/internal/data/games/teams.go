package games

import (
	"math/rand/v2"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// Players lists the items of sides[k]. Without teams, a side is an item.
func Players(teams *sparse.Pattern, sides []int32, k int) []int32 {
	if teams == nil {
		return sides[k : k+1]
	}
	return teams.Columns(int(sides[k]))
}

// Sides lists the items on each side of game k.
func (g *Games) Sides(k int) (a, b []int32) {
	return Players(g.Teams, g.A, k), Players(g.Teams, g.B, k)
}

// Winners lists the items that won game k. A tie has none.
func (g *Games) Winners(k int) []int32 {
	switch a, b := g.Sides(k); g.Result[k] {
	case AWins:
		return a
	case BWins:
		return b
	}
	return nil
}

// sideCount bounds the numbers in A and B.
func (g *Games) sideCount() int {
	if g.Teams == nil {
		return g.Items
	}
	return g.Teams.Rows()
}

// ExtraPlayers is how many more players A has than B in game k.
func (g *Games) ExtraPlayers(k int) int {
	a, b := g.Sides(k)
	return len(a) - len(b)
}

// HasUnequalSides reports whether one side has more players than the other in any game.
func (g *Games) HasUnequalSides() bool {
	for k := 0; g.Teams != nil && k < g.Len(); k++ {
		if g.ExtraPlayers(k) != 0 {
			return true
		}
	}
	return false
}

// Appearances adds up the games of all the players.
func (g *Games) Appearances() (total float64) {
	for k, weight := range g.Weight {
		a, b := g.Sides(k)
		total += weight * float64(len(a)+len(b))
	}
	return total
}

// ItemLists gives the slices that hold the items' numbers, for renumbering them in place.
func (g *Games) ItemLists() [][]int32 {
	if g.Teams == nil {
		return [][]int32{g.A, g.B}
	}
	return [][]int32{g.Teams.Col}
}

// SetItems says how many items there are, once they are renumbered.
func (g *Games) SetItems(items int) {
	g.Items = items
	if g.Teams != nil {
		g.Teams.Cols = items
	}
}

// keepTeams gives the games their own copy of those teams that play in them.
func (g *Games) keepTeams(teams *sparse.Pattern) {
	playing := slices.Concat(g.A, g.B)
	slices.Sort(playing)
	playing = slices.Compact(playing)
	for _, sides := range [][]int32{g.A, g.B} {
		for k, side := range sides {
			place, _ := slices.BinarySearch(playing, side)
			sides[k] = int32(place)
		}
	}
	g.Teams = new(teams.Pick(playing))
}

// Inseparable gives each item the first of the items that play in just the same teams, which is most often itself.
// No result can tell such players apart. It is nil if there are none.
func Inseparable(items int, batches ...*Games) []int32 {
	if !slices.ContainsFunc(batches, func(g *Games) bool { return g.Teams != nil }) {
		return nil
	}
	// Two sums of random marks are equal only if they are of the same sides, but for a chance of 2⁻⁶⁴.
	random := rand.NewPCG(1, 1)
	sums := make([]uint64, items)
	mark := func(side []int32) {
		x := random.Uint64()
		for _, i := range side {
			sums[i] += x
		}
	}
	for _, g := range batches {
		for k := range g.Len() {
			a, b := g.Sides(k)
			mark(a)
			mark(b)
		}
	}
	firsts := make([]int32, items)
	firstWith := map[uint64]int32{}
	for i, sum := range sums {
		if _, seen := firstWith[sum]; !seen || sum == 0 { // an item with no games has no partners
			firstWith[sum] = int32(i)
		}
		firsts[i] = firstWith[sum]
	}
	if slices.Equal(firsts, ids.Every(items)) {
		return nil
	}
	return firsts
}
