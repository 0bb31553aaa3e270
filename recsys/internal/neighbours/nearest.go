package neighbours

import (
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/sparse"
)

// shortlist is candidates, each with a positive weight, in the order in which they were offered.
type shortlist struct {
	ids            []int32
	weights        []float64
	n              int
	higher, lesser []float64 // scratch for keep
}

// reset empties the list, and makes room for the given number of offers.
func (s *shortlist) reset(room int) {
	if s.n = 0; len(s.ids) < room {
		room += room / 4
		s.ids, s.weights = make([]int32, room), make([]float64, room)
		s.higher, s.lesser = make([]float64, room), make([]float64, room)
	}
}

func (s *shortlist) offer(id int32, weight float64) {
	s.ids[s.n], s.weights[s.n] = id, weight
	s.n += count(weight > 0)
}

// keep returns the k heaviest candidates, still in order. Ties go to the earliest.
func (s *shortlist) keep(k int) ([]int32, []float64) {
	if s.n <= k {
		return s.ids[:s.n], s.weights[:s.n]
	}
	floor, ties := s.kth(k)
	n := 0
	for c, w := range s.weights[:s.n] {
		tied := count(w == floor) & count(ties > 0)
		s.ids[n], s.weights[n] = s.ids[c], w
		n, ties = n+count(w > floor)+tied, ties-tied
	}
	return s.ids[:k], s.weights[:k]
}

// take is keep, with results that outlive the list.
func (s *shortlist) take(k int) ([]int32, []float32) {
	ids, weights := s.keep(k)
	copied := make([]float32, len(weights))
	for n, w := range weights {
		copied[n] = float32(w)
	}
	return slices.Clone(ids), copied
}

// kth finds the kth largest weight, and how many of the k largest equal it. It is quickselect with no
// branch on the data, which is several times faster than a heap when k is a good part of the list.
func (s *shortlist) kth(k int) (weight float64, ties int) {
	for rest := s.weights[:s.n]; ; {
		a, b, c := rest[0], rest[len(rest)/2], rest[len(rest)-1]
		pivot := max(min(a, b), min(max(a, b), c))
		higher, lesser, above, below := s.higher, s.lesser, 0, 0
		for _, w := range rest {
			higher[above], lesser[below] = w, w
			above, below = above+count(w > pivot), below+count(w < pivot)
		}
		switch reached := len(rest) - below; {
		case k <= above:
			rest = higher[:above]
		case k <= reached:
			return pivot, k - above
		default:
			rest, k = lesser[:below], k-reached
		}
	}
}

// reachable lists, in order, the rows that share one of the given columns, and perhaps others. It
// keeps the cost of a search in step with the ratings that it meets, however many rows there are.
func reachable(byColumn sparse.Pattern, columns, all []int32) []int32 {
	met := 0
	for _, c := range columns {
		met += byColumn.Count(int(c))
	}
	if 16*met > len(all) {
		return all
	}
	rows := make([]int32, 0, met)
	for _, c := range columns {
		rows = append(rows, byColumn.Columns(int(c))...)
	}
	slices.Sort(rows)
	return slices.Compact(rows)
}

func upTo(n int) []int32 {
	all := make([]int32, n)
	for i := range all {
		all[i] = int32(i)
	}
	return all
}
