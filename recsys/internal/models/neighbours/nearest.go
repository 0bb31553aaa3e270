package neighbours

import (
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// shortlist is candidates, each with a positive weight, in the order in which they were offered.
type shortlist struct {
	ids     []int32
	weights []float64
	selection[float64]
}

// reserve makes room for the given number of offers.
func (s *shortlist) reserve(room int) {
	if len(s.ids) < room {
		room += room / 4
		s.ids, s.weights = make([]int32, room), make([]float64, room)
	}
}

// offer adds a candidate to the first n if its weight is positive, and returns how many there are now.
// The caller holds the count so that it stays in a register.
func (s *shortlist) offer(n int, id int32, weight float64) int {
	s.ids[n], s.weights[n] = id, weight
	return n + count(weight > 0)
}

// keep returns the k heaviest of the n candidates, still in order. Ties go to the earliest.
func (s *shortlist) keep(n, k int) ([]int32, []float64) {
	ids, weights := s.ids[:n], s.weights[:n]
	if n <= k {
		return ids, weights
	}
	floor, ties := s.kth(weights, k)
	kept := 0
	for c, w := range weights {
		if w > floor || w == floor && ties > 0 {
			ids[kept], weights[kept] = ids[c], w
			kept++
			ties -= count(w == floor)
		}
	}
	return ids[:k], weights[:k]
}

// take is keep, with results that outlive the list.
func (s *shortlist) take(n, k int) ([]int32, []float32) {
	ids, weights := s.keep(n, k)
	copied := make([]float32, len(weights))
	for c, w := range weights {
		copied[c] = float32(w)
	}
	return slices.Clone(ids), copied
}

// selection is scratch space for kth.
type selection[T float64 | uint64] struct{ higher, lesser []T }

// kth finds the kth largest weight, and how many of the k largest equal it. It is quickselect with no
// branch on the data, which is several times faster than a heap when k is a good part of the list.
func (s *selection[T]) kth(rest []T, k int) (weight T, ties int) {
	s.higher = resized(s.higher, len(rest))
	s.lesser = resized(s.lesser, len(rest))
	for {
		a, b, c := rest[0], rest[len(rest)/2], rest[len(rest)-1]
		pivot := max(min(a, b), min(max(a, b), c))
		above, below := partition(rest, s.higher, s.lesser, pivot)
		switch reached := len(rest) - below; {
		case k <= above:
			rest = s.higher[:above]
		case k <= reached:
			return pivot, k - above
		default:
			rest = s.lesser[:below]
			k -= reached
		}
	}
}

// partition copies the values above and below pivot to two lists, either of which may be values itself.
//
//go:noinline
func partition[T float64 | uint64](values, higher, lesser []T, pivot T) (above, below int) {
	for _, v := range values {
		higher[above], lesser[below] = v, v
		above += count(v > pivot)
		below += count(v < pivot)
	}
	return above, below
}

// reachable lists, in order, the rows that share one of the given columns, and perhaps others. It
// keeps the cost of a search in step with the ratings that it meets, however many rows there are.
func reachable(byColumn sparse.Pattern, columns, all []int32) []int32 {
	met := 0
	for _, c := range columns {
		met += byColumn.Count(int(c))
	}
	const sortCost = 16 // for each row met, against passing over one row
	if sortCost*met > len(all) {
		return all
	}
	rows := make([]int32, 0, met)
	for _, c := range columns {
		rows = append(rows, byColumn.Columns(int(c))...)
	}
	slices.Sort(rows)
	return slices.Compact(rows)
}
