package plpa

import (
	"math"
	"math/bits"
	"slices"
)

// Chances is a square table: Chances[i][j] is the probability that a user prefers item i to item j.
type Chances [][]float64

// Probability is eq. 25 for the ranking 0, 1, 2, …. It takes time and memory of the order of 2ⁿ.
func (c Chances) Probability() float64 {
	// C(u) sums over all orders. total[S] is that sum for the items in S: one of them comes first,
	// and beats the rest.
	total := make([]float64, 1<<len(c))
	total[0] = 1
	for set := uint(1); set < uint(len(total)); set++ {
		for firsts := set; firsts != 0; firsts &= firsts - 1 {
			first := bits.TrailingZeros(firsts)
			rest := set &^ (1 << first)
			term := total[rest]
			for ; rest != 0; rest &= rest - 1 {
				term *= c[first][bits.TrailingZeros(rest)]
			}
			total[set] += term
		}
	}
	product := 1.0
	for i, row := range c {
		for _, chance := range row[i+1:] {
			product *= chance
		}
	}
	return product / total[len(total)-1]
}

// Improve raises the V of eq. 27 by moving one item of order at a time to its best place, until none gains.
func (c Chances) Improve(order []int) []int {
	const leastGain = 1e-9 // any less may be rounding, and the search would never end
	for moved := true; moved; {
		moved = false
		for _, item := range slices.Clone(order) {
			from := slices.Index(order, item)
			order = slices.Delete(order, from, from+1)
			// value[p] is V with the item at place p, less V with it first.
			value := make([]float64, len(order)+1)
			best := from
			for p, other := range order {
				value[p+1] = value[p] + math.Log(c[other][item]/c[item][other])
			}
			for p, v := range value {
				if v > value[best]+leastGain {
					best = p
					moved = true
				}
			}
			order = slices.Insert(order, best, item)
		}
	}
	return order
}
