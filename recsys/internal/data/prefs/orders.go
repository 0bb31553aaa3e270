// Package prefs turns ratings, comparisons and counts into the pairs that Bradley–Terry models learn from.
// Numbers are those of Liu, Zhao & Yang 2009.
//
//	section 4.2  the set Q of pairs, with none stored    Orders
//	eq. 19       the E-step over all of a user's pairs   Tiles.Expect
//	eq. 24       its totals, W and Σ N/(γᵢ + γⱼ)         Tiles.Totals
//
// A [Source] samples pairs instead, at a cost that is linear in the ratings.
package prefs

import (
	"context"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// Orders lists each user's items from worst to best. An item's value is how many it beats, and
// those are the first so many of the row: the pairs of section 4.2, with none stored.
type Orders struct{ sparse.Matrix[int32] }

// NewOrders sorts each user's ratings.
func NewOrders(ctx context.Context, ratings sparse.Matrix[float64]) (Orders, error) {
	const ratingsPerBlock = 1 << 14
	var o Orders
	o.Pattern = sparse.Pattern{Cols: ratings.Cols, Start: ratings.Start, Col: make([]int32, ratings.Len())}
	o.Val = make([]int32, ratings.Len())
	type scratch struct {
		sorted []float64
		placed []int32 // for each run of ties, at its first position: how many of its items are in place
	}
	blocks := parallel.ByCost(ratings.Rows(), ratingsPerBlock, ratings.Count)
	return o, parallel.For(ctx, blocks, func() *scratch { return new(scratch) }, func(s *scratch, lo, hi int) {
		for u := lo; u < hi; u++ {
			items, values := ratings.Row(u)
			s.sorted = append(s.sorted[:0], values...)
			slices.Sort(s.sorted)
			s.placed = append(s.placed[:0], make([]int32, len(values))...)
			order, beaten := o.Row(u)
			for k, value := range values {
				below, _ := slices.BinarySearch(s.sorted, value)
				place := int32(below) + s.placed[below]
				order[place] = items[k]
				beaten[place] = int32(below)
				s.placed[below]++
			}
		}
	})
}

// Pairs is the number of pairs in user u's order.
func (o Orders) Pairs(u int) (n int) {
	_, beaten := o.Row(u)
	for _, b := range beaten {
		n += int(b)
	}
	return n
}

// Ties yields the runs of equally rated items in an order, as positions lo:hi. Each item of a run
// beats the first lo items.
func Ties(beaten []int32) func(yield func(lo, hi int) bool) {
	return func(yield func(lo, hi int) bool) {
		for lo, hi := 0, 0; lo < len(beaten); lo = hi {
			for hi < len(beaten) && beaten[hi] == beaten[lo] {
				hi++
			}
			if !yield(lo, hi) {
				return
			}
		}
	}
}

// Indifferent reports whether user u has no pairs.
func (o Orders) Indifferent(u int) bool { return o.Count(u) == 0 || o.Val[o.Start[u+1]-1] == 0 }
