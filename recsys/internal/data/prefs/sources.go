package prefs

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// Source lists weighted pairs, user by user. A sampled list is an unbiased stand-in for all of them.
type Source interface {
	Size() (users, items int)
	// Cost is roughly the number of pairs that Draw gives.
	Cost(user int) int
	// Indifferent reports whether the user has no pairs.
	Indifferent(user int) bool
	// Draw overwrites list with the user's pairs.
	Draw(user int, random *rand.PCG, list *List)
}

// List is one user's pairs, with scratch space for drawing them.
type List struct {
	simd.PairList
	absent []float32 // for each item: 1, or 0 while the user who has it is being drawn for
}

func resize(list *List, n int) {
	list.Winners = slices.Grow(list.Winners[:0], n)[:n]
	list.Losers = slices.Grow(list.Losers[:0], n)[:n]
	list.Weights = slices.Grow(list.Weights[:0], n)[:n]
}

// below is uniform on 0:n, from 32 random bits.
func below(bits uint64, n int) int { return int(uint64(uint32(bits)) * uint64(n) >> 32) }

// RatingWeight is the number of independent comparisons that one rating is worth. A user with n ratings has
// up to n(n − 1)/2 pairs, which say much the same thing; so each weighs RatingWeight/(n − 1), and heavy
// users do not swamp the rest.
const RatingWeight = 4.5

// Sampled draws, for each rating, a few pairs with the user's items that are rated differently.
// So a user costs time linear in their ratings.
type Sampled struct {
	Orders
	PerRating int     // pairs
	Weight    float32 // of a rating, such as RatingWeight
}

// Size implements Source.
func (s Sampled) Size() (users, items int) { return s.Rows(), s.Cols }

// Cost implements Source.
func (s Sampled) Cost(user int) int { return s.PerRating * s.Count(user) }

// Draw implements Source.
func (s Sampled) Draw(user int, random *rand.PCG, list *List) {
	items, beaten := s.Row(user)
	n := len(items)
	if s.Indifferent(user) {
		resize(list, 0)
		return
	}
	resize(list, s.PerRating*n)
	for lo, hi := range Ties(beaten) {
		others := n - (hi - lo)
		weight := s.Weight * float32(others) / float32(2*s.PerRating*(n-1)) // either item of a pair can draw the other
		// Rounds lie apart in the list, so that neighbouring pairs seldom wait on the same item's totals.
		for round := 0; round < len(list.Winners); round += n {
			drawPairs(list.Winners[round+lo:round+hi], list.Losers[round+lo:round+hi], items, lo, random)
			weights := list.Weights[round+lo : round+hi]
			for k := range weights {
				weights[k] = weight
			}
		}
	}
}

// drawPairs pairs each item of the run of ties that starts at lo with a random item outside the run.
func drawPairs(winners, losers, items []int32, lo int, random *rand.PCG) {
	tied := len(winners)
	others := len(items) - tied
	losers = losers[:tied]
	var bits uint64
	for k, own := range items[lo:][:tied] {
		bits >>= 32
		if k%2 == 0 {
			bits = random.Uint64()
		}
		// A branch on which item wins would be guessed wrong half the time, so masks choose.
		place := below(bits, others)
		above := (lo - 1 - place) >> 63
		other := items[place+tied&above]
		swap := (own ^ other) & int32(above)
		winners[k], losers[k] = own^swap, other^swap
	}
}

// Listed gives comparisons as they were recorded.
type Listed struct{ sparse.Pairs }

// Size implements Source.
func (l Listed) Size() (users, items int) { return len(l.Start) - 1, l.Items }

// Cost implements Source.
func (l Listed) Cost(user int) int { return l.Start[user+1] - l.Start[user] }

// Indifferent implements Source.
func (l Listed) Indifferent(user int) bool { return l.Cost(user) == 0 }

// Draw implements Source.
func (l Listed) Draw(user int, _ *rand.PCG, list *List) {
	lo, hi := l.Start[user], l.Start[user+1]
	list.Winners = l.Winner[lo:hi]
	list.Losers = l.Loser[lo:hi]
	list.Weights = l.Count[lo:hi]
}

// Played is Sampled for counts: any play beats none, and more plays beat fewer.
type Played struct {
	Sampled
	losers []int32 // the items, each repeated as often as it should be drawn
}

const (
	// An unplayed item loses in proportion to this power of its audience. Against items drawn evenly, nearly
	// all of them obscure, a class would learn little but what is popular.
	popularityPower = 0.75
	// Which of two played items has more plays says little of what a user will play next: some simply
	// take longer. Such pairs get this share of a rating's weight.
	playsShare = 0.1
	// leastRepeats is for an item with an audience of one, and bounds the rounding of the others' repeats.
	leastRepeats = 2
)

// NewPlayed takes each item's audience.
func NewPlayed(s Sampled, audience []int) Played {
	p := Played{Sampled: s}
	p.Weight *= playsShare
	for i, n := range audience {
		repeats := math.Round(leastRepeats * math.Pow(float64(n), popularityPower))
		p.losers = append(p.losers, slices.Repeat([]int32{int32(i)}, int(repeats))...)
	}
	return p
}

// Cost implements Source.
func (p Played) Cost(user int) int { return 2 * p.Sampled.Cost(user) }

// Indifferent implements Source.
func (p Played) Indifferent(user int) bool {
	return p.Sampled.Indifferent(user) && p.Count(user)%p.Cols == 0 // played nothing, or everything
}

// Draw implements Source. Each played item's wins over the unplayed add up to at most RatingWeight.
func (p Played) Draw(user int, random *rand.PCG, list *List) {
	p.Sampled.Draw(user, random, list)
	played := p.Columns(user)
	if len(played) == p.Cols {
		return
	}
	if list.absent == nil {
		list.absent = slices.Repeat([]float32{1}, p.Cols)
	}
	for _, item := range played {
		list.absent[item] = 0
	}
	weight := RatingWeight / float32(p.PerRating) // or nothing, against an item that the user played
	for range p.PerRating {
		for _, item := range played {
			loser := p.losers[below(random.Uint64(), len(p.losers))]
			list.Winners = append(list.Winners, item)
			list.Losers = append(list.Losers, loser)
			list.Weights = append(list.Weights, weight*list.absent[loser])
		}
	}
	for _, item := range played {
		list.absent[item] = 1
	}
}
