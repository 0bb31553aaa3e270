package build

import (
	"cmp"
	"context"
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
)

const ratingsPerBlock = 1 << 15

// sortRows sorts each row by item, stably, and reports whether any has an item twice.
func (r *Ratings) sortRows() bool {
	var repeats atomic.Bool
	m := r.ByUser
	blocks := parallel.ByCost(m.Rows(), ratingsPerBlock, m.Count)
	_ = parallel.For(context.Background(), blocks, func() *rowSorter { return new(rowSorter) }, func(s *rowSorter, lo, hi int) { // only a context makes it fail
		for u := lo; u < hi; u++ {
			items, values := m.Row(u)
			if !slices.IsSorted(items) {
				s.sort(items, m.Cols)
				s.values = permute(values, s.keys, s.values)
				if r.Times != nil {
					s.times = permute(r.Times[m.Start[u]:m.Start[u+1]], s.keys, s.times)
				}
			}
			for k := 1; k < len(items); k++ {
				if items[k] == items[k-1] {
					repeats.Store(true)
					break
				}
			}
		}
	})
	return repeats.Load()
}

// rowSorter is one thread's scratch space.
type rowSorter struct {
	keys, spare []uint64 // an item in the high half, and its former position in the low
	values      []float64
	times       []int64
}

// sort sorts items, all below limit, and leaves their former positions in keys.
func (s *rowSorter) sort(items []int32, limit int) {
	s.keys = s.keys[:0]
	for k, item := range items {
		s.keys = append(s.keys, uint64(item)<<32|uint64(k))
	}
	s.spare = slices.Grow(s.spare[:0], len(s.keys))[:len(s.keys)]
	if len(items) < 40 {
		s.rankSort()
	} else {
		s.radixSort(32 + bits.Len(uint(limit)))
	}
	for k, key := range s.keys {
		items[k] = int32(key >> 32)
	}
}

// rankSort puts each key after as many as are less. On a short row that beats any sort that branches.
func (s *rowSorter) rankSort() {
	for _, key := range s.keys {
		rank := uint64(0)
		for _, other := range s.keys {
			rank += (other - key) >> 63 // keys are below 1<<63
		}
		s.spare[rank] = key
	}
	s.keys, s.spare = s.spare, s.keys
}

// radixSort has no branch to mispredict, which on a typical row makes it several times as fast as comparing.
func (s *rowSorter) radixSort(topBit int) {
	for shift := 32; shift < topBit; shift += 8 {
		var next [256]int32
		for _, key := range s.keys {
			next[uint8(key>>shift)]++
		}
		total := int32(0)
		for digit, n := range &next {
			next[digit] = total
			total += n
		}
		for _, key := range s.keys {
			digit := uint8(key >> shift)
			s.spare[next[digit]] = key
			next[digit]++
		}
		s.keys, s.spare = s.spare, s.keys
	}
}

// permute reorders values as keys say, and returns its scratch space.
func permute[T any](values []T, keys []uint64, scratch []T) []T {
	scratch = append(scratch[:0], values...)
	for k, key := range keys {
		values[k] = scratch[uint32(key)]
	}
	return scratch
}

// SortRepeats orders a user's values for one item by time and then by size, and not as they came.
func (r Ratings) SortRepeats() {
	m := r.ByUser
	_ = parallel.Each(context.Background(), parallel.ByCost(m.Rows(), ratingsPerBlock, m.Count), func(first, end int) { // only a context makes it fail
		var events []event
		for u := first; u < end; u++ {
			for k := m.Start[u]; k+1 < m.Start[u+1]; k++ {
				if m.Col[k] == m.Col[k+1] {
					hi := r.endOfRepeats(u, k)
					events = r.sortEvents(k, hi, events[:0])
					k = hi - 1
				}
			}
		}
	})
}

type event struct {
	time  int64
	value float64
}

// sortEvents sorts the values at lo:hi, and returns its scratch space.
func (r *Ratings) sortEvents(lo, hi int, events []event) []event {
	for k := lo; k < hi; k++ {
		events = append(events, event{r.timeAt(k), r.ByUser.Val[k]})
	}
	slices.SortFunc(events, func(x, y event) int { return cmp.Or(cmp.Compare(x.time, y.time), cmp.Compare(x.value, y.value)) })
	for n, e := range events {
		r.ByUser.Val[lo+n] = e.value
		if r.Times != nil {
			r.Times[lo+n] = e.time
		}
	}
	return events
}
