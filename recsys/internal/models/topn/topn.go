// Package topn keeps the best few of many scored items.
package topn

import (
	"cmp"
	"math"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
)

// Entry is a scored item.
type Entry struct {
	Item  int32
	Score float64
}

// BestFirst orders entries by falling score, and ties by rising item.
func BestFirst(a, b Entry) int {
	if a.Score > b.Score {
		return -1
	}
	if a.Score < b.Score {
		return 1
	}
	return cmp.Compare(a.Item, b.Item)
}

// List holds the best n entries offered so far, as a heap with the worst on top.
type List struct {
	n    int
	heap []Entry

	excess func(item int32) float32
	likely *List // scratch space, if there is an excess
}

// Never is a score that OfferAll passes over.
var Never = float32(math.NaN())

// New returns an empty list of at most n entries. n must be positive.
func New(n int) *List { return &List{n: n} }

// Floor is the score that an entry must reach to get in.
func (l *List) Floor() float64 {
	if len(l.heap) < l.n {
		return math.Inf(-1)
	}
	return l.heap[0].Score
}

// Offer adds an item if it is among the best.
func (l *List) Offer(item int32, score float64) {
	if score >= l.Floor() {
		l.insert(Entry{item, score})
	}
}

// SetExcess makes the scores of OfferAll upper bounds. excess says how far too high one is, and is asked as seldom as may be.
func (l *List) SetExcess(excess func(item int32) float32) {
	l.excess = excess
	if l.likely == nil {
		l.likely = New(l.n)
	}
}

// OfferAll offers the items that are not in skip, which is ascending. scores lies beside items, and may be spoilt.
func (l *List) OfferAll(items []int32, scores []float32, skip []int32) {
	if l.excess != nil && len(l.heap) < l.n {
		// Those with the highest bounds go first, to raise the floor.
		l.likely.eachAbove(items, scores, skip, func(k int) { l.likely.insert(Entry{int32(k), float64(scores[k])}) })
		for _, e := range l.likely.heap {
			l.insert(Entry{items[e.Item], float64(scores[e.Item] - l.excess(items[e.Item]))})
			scores[e.Item] = Never
		}
		l.likely.heap = l.likely.heap[:0]
	}
	l.eachAbove(items, scores, skip, func(k int) {
		score := scores[k]
		if l.excess != nil {
			score -= l.excess(items[k])
		}
		l.insert(Entry{items[k], float64(score)})
	})
}

// eachAbove visits the places whose scores reach the floor, which may rise meanwhile.
func (l *List) eachAbove(items []int32, scores []float32, skip []int32, visit func(k int)) {
	for k := 0; ; k++ {
		k += simd.FirstAtLeast(scores[k:], float32(l.Floor()))
		if k == len(scores) {
			return
		}
		if !contains(skip, items[k]) {
			visit(k)
		}
	}
}

// contains is a binary search with no branch to mispredict.
func contains(ascending []int32, item int32) bool {
	at := 0
	for n := len(ascending); n > 1; n -= n / 2 {
		tooHigh := (int(item) - int(ascending[at+n/2])) >> 63 // all ones, or 0
		at += n / 2 &^ tooHigh
	}
	return len(ascending) > 0 && ascending[at] == item
}

func (l *List) insert(e Entry) {
	if len(l.heap) < l.n {
		l.heap = append(l.heap, e)
		i := len(l.heap) - 1
		for ; i > 0 && BestFirst(e, l.heap[(i-1)/2]) > 0; i = (i - 1) / 2 {
			l.heap[i] = l.heap[(i-1)/2]
		}
		l.heap[i] = e
		return
	}
	if BestFirst(e, l.heap[0]) > 0 {
		return
	}
	i := 0
	for child := 1; child < l.n; child = 2*i + 1 {
		if child+1 < l.n && BestFirst(l.heap[child+1], l.heap[child]) > 0 {
			child++
		}
		if BestFirst(e, l.heap[child]) > 0 {
			break
		}
		l.heap[i], i = l.heap[child], child
	}
	l.heap[i] = e
}

// Take returns the entries, best first, and empties the list.
func (l *List) Take() []Entry {
	best := slices.Clone(l.heap)
	slices.SortFunc(best, BestFirst)
	l.heap = l.heap[:0]
	return best
}

// Of returns the n best positions of scores, leaving out those in skip, which is ascending.
func Of(n int, scores []float64, skip []int32) []Entry {
	l := New(n)
	for i, score := range scores {
		if len(skip) > 0 && int(skip[0]) == i {
			skip = skip[1:]
			continue
		}
		l.Offer(int32(i), score)
	}
	return l.Take()
}

// Rescore gives a list, in place, the very scores that score does, after a faster way that rounds differently picked it.
func Rescore(list []Entry, score func(items []int32, out []float64)) []Entry {
	items, scores := make([]int32, len(list)), make([]float64, len(list))
	for k, e := range list {
		items[k] = e.Item
	}
	score(items, scores)
	for k := range list {
		list[k].Score = scores[k]
	}
	slices.SortFunc(list, BestFirst)
	return list
}
