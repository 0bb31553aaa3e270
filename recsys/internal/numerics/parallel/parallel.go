// Package parallel spreads blocks of work over threads. The blocks depend on the data alone, and
// their totals are merged in order, so results never depend on the number of threads.
package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// Blocks cuts a range into consecutive pieces: piece b is Blocks[b]:Blocks[b+1].
type Blocks []int

// Even cuts 0:n into blocks of the given size.
func Even(n, size int) Blocks {
	return ByCost(n, size, func(int) int { return 1 })
}

// ByCost cuts 0:n into blocks, closing each once its cost reaches target.
func ByCost(n, target int, cost func(i int) int) Blocks {
	blocks, total := Blocks{0}, 0
	for i := range n {
		if total += cost(i); total >= target || i == n-1 {
			blocks, total = append(blocks, i+1), 0
		}
	}
	return blocks
}

// ForTotals cuts 0:n into 2 to 64 blocks of equal cost for Reduce. Merging a block's totals takes time
// of its own, so there are only as many as leave each at least the given cost.
func ForTotals(n, least int, cost func(i int) int) Blocks {
	total := 0
	for i := range n {
		total += cost(i)
	}
	count := 2
	for count < 64 && total/(2*count) > least {
		count *= 2
	}
	return ByCost(n, total/count+1, cost)
}

// Each calls work for every block. It returns ctx's error if that ends it early, and passes a
// worker's panic on to the caller.
func Each(ctx context.Context, blocks Blocks, work func(lo, hi int)) error {
	return For(ctx, blocks, func() struct{} { return struct{}{} }, func(_ struct{}, lo, hi int) { work(lo, hi) })
}

// For is Each with scratch space, made once for each thread.
func For[S any](ctx context.Context, blocks Blocks, scratch func() S, work func(s S, lo, hi int)) error {
	return Reduce(ctx, blocks, scratch, work, nil)
}

// Reduce is For, with merge called after each block's work, one block at a time and in order.
// Merge should add s to the totals and clear it.
func Reduce[S any](ctx context.Context, blocks Blocks, scratch func() S, work func(s S, lo, hi int), merge func(s S)) error {
	var (
		count   = len(blocks) - 1
		taken   atomic.Int64
		turns   = newTurns()
		workers sync.WaitGroup
	)
	run := func() {
		defer func() {
			if cause := recover(); cause != nil {
				taken.Store(int64(count))
				turns.abandon(cause)
			}
		}()
		s := scratch()
		for ctx.Err() == nil {
			b := int(taken.Add(1)) - 1
			if b >= count {
				return
			}
			work(s, blocks[b], blocks[b+1])
			if merge != nil {
				turns.take(b, func() { merge(s) })
			}
		}
	}
	for range min(runtime.GOMAXPROCS(0), count) - 1 {
		workers.Go(run)
	}
	run()
	workers.Wait()
	if turns.failure != nil {
		panic(turns.failure)
	}
	return ctx.Err()
}

// Sum adds up what work returns for each block.
func Sum[S any](ctx context.Context, blocks Blocks, scratch func() S, work func(s S, lo, hi int) float64) (float64, error) {
	parts := make([]float64, len(blocks)-1)
	err := For(ctx, Even(len(parts), 1), scratch, func(s S, b, _ int) { parts[b] = work(s, blocks[b], blocks[b+1]) })
	total := 0.0
	for _, part := range parts {
		total += part
	}
	return total, err
}

// turns lets blocks merge in order.
type turns struct {
	changed *sync.Cond
	next    int
	failure any
}

func newTurns() *turns { return &turns{changed: sync.NewCond(new(sync.Mutex))} }

func (t *turns) take(block int, merge func()) {
	t.changed.L.Lock()
	defer t.changed.L.Unlock()
	for t.next != block && t.failure == nil {
		t.changed.Wait()
	}
	merge()
	t.next++
	t.changed.Broadcast()
}

func (t *turns) abandon(cause any) {
	t.changed.L.Lock()
	defer t.changed.L.Unlock()
	t.failure = cause
	t.changed.Broadcast()
}
