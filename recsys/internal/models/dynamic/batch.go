package dynamic

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/games"
)

// batch is the games of a fit, or of one update, in order of time. Its items and contexts have the model's
// numbers, and it counts all that the model knew by its end. It has no voters.
type batch struct {
	games.Games
	nu float64 // Davidson's ν if all players so far were equals; 0 if it has no ties
}

// inOrder copies games in order of time. Those of one time are shuffled, lest a player's wins all come together.
func inOrder(g games.Games) games.Games {
	type entry struct {
		time int64
		game int32
	}
	entries := make([]entry, g.Len())
	for k, time := range g.Time {
		entries[k] = entry{time, int32(k)}
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if a.time != b.time {
			return cmp.Compare(a.time, b.time)
		}
		return cmp.Compare(a.game, b.game)
	})
	order := make([]int32, len(entries))
	source := new(rand.PCG)
	random := rand.New(source)
	first := 0 // of this time
	for k, e := range entries {
		if k == 0 || e.time != entries[first].time {
			first = k
			source.Seed(uint64(e.time), 1)
		}
		other := first + random.IntN(k-first+1)
		order[k] = order[other]
		order[other] = e.game
	}
	g.Voter = nil
	return g.Pick(order)
}

// covariate is game k's value for one effect.
func (b *batch) covariate(effect, k int) float64 {
	switch {
	case effect >= firstFeature:
		return b.Features[effect-firstFeature][k]
	case effect == extraPlayer && b.Teams != nil:
		return float64(b.ExtraPlayers(k))
	case effect == advantage && b.Advantage[k]:
		return 1
	}
	return 0
}

// setNu gives ties their share of the batch and of so many earlier games, with an imaginary one that is no tie.
func (b *batch) setNu(earlier float64) {
	ties, others := 0.0, earlier+1
	for k, weight := range b.Weight {
		if b.Result[k] == games.Tie {
			ties += weight
		} else {
			others += weight
		}
	}
	b.nu = 2 * ties / others
}
