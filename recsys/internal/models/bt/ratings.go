package bt

import (
	"cmp"
	"math/rand/v2"

	"github.com/prefbook/prefbook/recsys/internal/data/games"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// opponentsOf is how many of a user's later items each rating meets, in an order that is random and
// wraps round: more for small data, where that costs nothing.
func opponentsOf(ratings int) int { return min(max(300_000/max(ratings, 1), 1), 16) }

// FromRatingsBytes estimates what FromRatings allocates.
func FromRatingsBytes(ratings int) float64 {
	const perGame = 2 * (3*4 + 2 + 8) // three ids, a result and a side, and a weight, in slices that grow
	return perGame * float64(ratings) * float64(opponentsOf(ratings))
}

// FromRatings makes a game of pairs of a user's items that are rated differently. A user with few
// ratings gives every pair, and one with many a sample. The games are weighted so that each rating counts as one at most.
func FromRatings(ratings sparse.Matrix[float64]) *games.Games {
	g := &games.Games{Items: ratings.Cols}
	opponents := opponentsOf(ratings.Len())
	random := rand.New(rand.NewPCG(1, 0))
	for u := range ratings.Rows() {
		items, values := ratings.Row(u)
		n := len(items)
		order := random.Perm(n)
		met := min(2*opponents, n-1)
		for place, a := range order {
			last := place + opponents
			if met == n-1 {
				last = n - 1
			}
			for next := place + 1; next <= last; next++ {
				b := order[next%n]
				if values[a] == values[b] {
					continue
				}
				g.A = append(g.A, items[a])
				g.B = append(g.B, items[b])
				g.Result = append(g.Result, games.Result(cmp.Compare(values[a], values[b])))
				g.Voter = append(g.Voter, int32(u))
				g.Weight = append(g.Weight, 1/float64(met))
			}
		}
	}
	g.Advantage = make([]bool, g.Len())
	return g
}
