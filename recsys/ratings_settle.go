package recsys

import (
	"context"
	"fmt"
	"math/bits"
	"slices"
	"sync/atomic"

	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/recsys/internal/parallel"
)

// merger makes one rating of several, which are in the source's order. It may reorder them.
type merger func(values []float64) float64

func mergerFor(duplicates string) (merger, error) {
	// Sorting first keeps a sum from depending on the order of the rows.
	sum := func(values []float64) float64 { slices.Sort(values); return floats.Sum(values) }
	switch duplicates {
	case "":
		return nil, nil
	case "first":
		return func(values []float64) float64 { return values[0] }, nil
	case "last":
		return func(values []float64) float64 { return values[len(values)-1] }, nil
	case "mean":
		return func(values []float64) float64 { return sum(values) / float64(len(values)) }, nil
	case "sum":
		return sum, nil
	case "max":
		return slices.Max[[]float64], nil
	}
	return nil, fmt.Errorf(`Source.Duplicates is %q: it must be "first", "last", "mean", "sum" or "max"`, duplicates)
}

// clash is two ratings of one item by one user, with nothing to choose between them.
type clash struct {
	user   int
	item   int32
	time   int64
	values [2]float64
}

// settle puts each user's ratings in the order of the items, and merges those of one item. Without a
// merger the latest wins. A merged rating has the latest of the times.
func (r *Ratings) settle(merge merger) *clash {
	if !r.sortRows() {
		return nil
	}
	m, kept := &r.byUser, 0
	for u, lo := 0, 0; u < m.Rows(); u++ {
		for end := m.Start[u+1]; lo < end; kept++ {
			hi := lo + 1
			for hi < end && m.Col[hi] == m.Col[lo] {
				hi++
			}
			latest, rival := r.latest(lo, hi)
			value := m.Val[latest]
			if merge != nil {
				value = merge(m.Val[lo:hi])
			} else if rival >= 0 {
				c := &clash{user: u, item: m.Col[lo], values: [2]float64{value, m.Val[rival]}}
				if r.times != nil {
					c.time = r.times[latest]
				}
				return c
			}
			if m.Col[kept], m.Val[kept] = m.Col[lo], value; r.times != nil {
				r.times[kept] = r.times[latest]
			}
			lo = hi
		}
		m.Start[u+1] = kept
	}
	r.source.duplicates = m.Len() - kept
	if m.Col, m.Val = m.Col[:kept], m.Val[:kept]; r.times != nil {
		r.times = r.times[:kept]
	}
	return nil
}

// latest finds the latest of the ratings at lo:hi, and another of the same time that differs, or -1.
func (r *Ratings) latest(lo, hi int) (latest, rival int) {
	latest, rival = lo, -1
	for k := lo + 1; k < hi; k++ {
		switch {
		case r.times != nil && r.times[k] > r.times[latest]:
			latest, rival = k, -1
		case (r.times == nil || r.times[k] == r.times[latest]) && r.byUser.Val[k] != r.byUser.Val[latest] && rival < 0:
			rival = k
		}
	}
	return latest, rival
}

// sortRows sorts each row by item, stably, and reports whether any has an item twice.
func (r *Ratings) sortRows() bool {
	var repeats atomic.Bool
	m := r.byUser
	blocks := parallel.ByCost(m.Rows(), 1<<15, m.Count)
	_ = parallel.For(context.Background(), blocks, func() *rowSorter { return new(rowSorter) }, func(s *rowSorter, lo, hi int) { // only a context makes it fail
		for u := lo; u < hi; u++ {
			items, values := m.Row(u)
			if !slices.IsSorted(items) {
				s.sort(items, m.Cols)
				if s.values = permute(values, s.keys, s.values); r.times != nil {
					s.times = permute(r.times[m.Start[u]:m.Start[u+1]], s.keys, s.times)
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
	if len(items) < 32 {
		slices.Sort(s.keys)
	} else {
		s.radixSort(32 + bits.Len(uint(limit)))
	}
	for k, key := range s.keys {
		items[k] = int32(key >> 32)
	}
}

// radixSort has no branch to mispredict, which on a typical row makes it several times as fast as comparing.
func (s *rowSorter) radixSort(topBit int) {
	s.spare = slices.Grow(s.spare[:0], len(s.keys))[:len(s.keys)]
	for shift := 32; shift < topBit; shift += 8 {
		var next [256]int32
		for _, key := range s.keys {
			next[uint8(key>>shift)]++
		}
		total := int32(0)
		for digit, n := range &next {
			next[digit], total = total, total+n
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
