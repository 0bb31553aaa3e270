package neighbours

import (
	"cmp"
	"slices"
	"sync"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// kendall finds the users whose rankings agree most with a given user's: 1 − 4D / (c(c − 1)), for c
// co-rated items and D pairs of them in strictly opposite order.
type kendall struct {
	runs      sparse.Pattern // a row for each run of one user's equal ratings, by rising rating
	firstRun  []int          // user v's runs are firstRun[v]:firstRun[v+1]
	byItem    sparse.Pattern
	all       []int32
	minCommon int
	scratch   sync.Pool
}

type kendallScratch struct {
	level           []int32 // each item's place among the user's distinct ratings, from 1; 0 if not rated
	found, distinct []int32
	counts, tree    []int
	shortlist
}

func newKendall(pool Ratings, minCommon int) *kendall {
	m := &kendall{
		runs: sparse.Pattern{Start: []int{0}, Col: make([]int32, 0, pool.Len())}, firstRun: []int{0},
		byItem: pool.Pattern.Transpose(), all: ids.Every(pool.Rows()), minCommon: max(minCommon, 2),
	}
	for v := range pool.Rows() {
		if items, ratings := pool.Row(v); !indifferent(ratings) {
			order := ids.Every(len(items))
			slices.SortFunc(order, func(a, b int32) int { return cmp.Compare(ratings[a], ratings[b]) })
			for n, k := range order {
				m.runs.Col = append(m.runs.Col, items[k])
				if n+1 == len(order) || ratings[order[n+1]] != ratings[k] {
					m.runs.Start = append(m.runs.Start, m.runs.Len())
				}
			}
		}
		m.firstRun = append(m.firstRun, m.runs.Rows())
	}
	m.scratch.New = func() any { return &kendallScratch{level: make([]int32, pool.Cols)} }
	return m
}

// nearest lists the k users, other than u, with the largest positive similarities.
func (m *kendall) nearest(u User, k int) ([]int32, []float32) {
	if indifferent(u.Ratings) {
		return nil, nil
	}
	s := m.scratch.Get().(*kendallScratch)
	defer m.scratch.Put(s)
	levels := slices.Compact(slices.Sorted(slices.Values(u.Ratings)))
	for n, i := range u.Items {
		level, _ := slices.BinarySearch(levels, u.Ratings[n])
		s.level[i] = int32(level + 1)
	}
	s.found = make([]int32, len(u.Items)+1)
	s.distinct = make([]int32, len(levels)+1)
	s.counts = make([]int, len(levels)+1)
	s.tree = make([]int, len(levels)+1)
	candidates := reachable(m.byItem, u.Items, m.all)
	s.reserve(len(candidates))
	n := 0
	for _, v := range candidates {
		if common, discordant := m.compare(s, v); common >= m.minCommon && v != u.Self {
			n = s.offer(n, v, 1-4*float64(discordant)/(float64(common)*float64(common-1)))
		}
	}
	for _, i := range u.Items {
		s.level[i] = 0
	}
	return s.take(n, k)
}

// compare goes up v's runs, with a Fenwick tree of the user's levels on the runs below.
func (m *kendall) compare(s *kendallScratch, v int32) (common, discordant int) {
	level, found, distinct, counts, tree := s.level, s.found, s.distinct, s.counts, s.tree
	clear(tree)
	for run := m.firstRun[v]; run < m.firstRun[v+1]; run++ {
		shared, kinds := 0, 0
		for _, i := range m.runs.Columns(run) {
			l := level[i]
			found[shared] = l
			shared += count(l > 0)
		}
		for _, l := range found[:shared] {
			distinct[kinds] = l
			kinds += count(counts[l] == 0)
			counts[l]++
		}
		for _, l := range distinct[:kinds] {
			higher := common
			for t := l; t > 0; t &= t - 1 {
				higher -= tree[t]
			}
			discordant += counts[l] * higher
		}
		for _, l := range distinct[:kinds] {
			for t := int(l); t < len(tree); t += t & -t {
				tree[t] += counts[l]
			}
			counts[l] = 0
		}
		common += shared
	}
	return common, discordant
}
