package build

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/numerics/memory"
	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
)

// Gather sorts the ratings by user and item. Repeats stay, in the source's order.
func (b *RatingsBuilder) Gather() (Ratings, error) {
	var r Ratings
	userAt, itemAt, err := b.index(&r)
	if err != nil {
		return r, err
	}
	if r.Users.Len() == 0 {
		return r, fmt.Errorf("%s: %w", b.Name, ErrNoRatings)
	}
	// This is a counting sort. Each thread takes a run of batches, and has its own place in each user's row.
	threads := min(runtime.GOMAXPROCS(0), b.rows/r.Users.Len())
	runs := slices.Collect(slices.Chunk(b.batches, (len(b.batches)-1)/threads+1))
	next := make([][]uint32, len(runs))
	eachOf(len(runs), func(k int) {
		next[k] = make([]uint32, r.Users.Len())
		for _, batch := range runs[k] {
			ids.Renumber(batch.users, userAt[batch.part])
			ids.Renumber(batch.items, itemAt[batch.part])
			batch.count(next[k])
		}
	})
	m := &r.ByUser
	m.Cols = r.Items.Len()
	m.Start = countsToPlaces(next)
	size := m.Start[r.Users.Len()]
	m.Col = make([]int32, size)
	m.Val = make([]float64, size)
	if b.Timed {
		r.Times = make([]int64, size)
	}
	eachOf(len(runs), func(k int) {
		for _, batch := range runs[k] {
			batch.layOut(&r, next[k])
		}
	})
	b.repeats = r.sortRows()
	return r, nil
}

func eachOf(n int, work func(k int)) {
	_ = parallel.Each(context.Background(), parallel.Even(n, 1), func(k, _ int) { work(k) }) // only a context makes it fail
}

// index gives r the ids of all parts, and puts all batches in order. It returns each part's positions in r.
func (b *RatingsBuilder) index(r *Ratings) (userAt, itemAt [][]int32, err error) {
	var users, items []*ids.Interner
	names := 0
	for _, p := range b.parts {
		users = append(users, &p.Users)
		items = append(items, &p.Items)
		b.batches = append(b.batches, p.batches...)
		names += p.Users.Len() + p.Items.Len()
	}
	if err := memory.Check("indexing the ids of "+b.Name, IDBytes*float64(names)+b.sortedBytes()*float64(b.rows)); err != nil {
		return nil, nil, err
	}
	var group sync.WaitGroup
	group.Go(func() { r.Users, userAt = ids.Merge(users...) })
	r.Items, itemAt = ids.Merge(items...)
	group.Wait()
	b.parts = nil // their tables are no longer needed
	slices.SortStableFunc(b.batches, func(x, y *Batch) int { return x.place - y.place })
	return userAt, itemAt, nil
}

func (b *Batch) count(byUser []uint32) {
	for _, u := range b.users {
		byUser[u]++
	}
}

// countsToPlaces replaces each run's count of a user's ratings by the place of the first, and returns
// where the users' rows start.
func countsToPlaces(runs [][]uint32) []int {
	start := make([]int, len(runs[0])+1)
	place := uint32(0)
	for u := range runs[0] {
		for _, run := range runs {
			run[u], place = place, place+run[u]
		}
		start[u+1] = int(place)
	}
	return start
}

// layOut copies the ratings to the next places of their users.
func (b *Batch) layOut(r *Ratings, next []uint32) {
	items, values, times := r.ByUser.Col, r.ByUser.Val, r.Times
	for k, u := range b.users {
		at := next[u]
		next[u]++
		items[at] = b.items[k]
		values[at] = b.values.at(k)
		if times != nil {
			times[at] = b.times.at(k)
		}
	}
}
