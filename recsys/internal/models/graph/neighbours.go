package graph

import (
	"context"
	"math"
	"runtime"

	"github.com/prefbook/prefbook/recsys/internal/models/events"
	"github.com/prefbook/prefbook/recsys/internal/models/topn"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// links is a sparse table of items × items.
type links struct{ events.Matrix }

// Add implements events.Links.
func (l links) Add(out []float32, had []int32, weights []float32) {
	events.AddRows(out, l.Matrix, had, weights)
}

// mostLinks bounds the size of a product of x's pattern with itself that keeps so many cells in a row.
func mostLinks(x sparse.Pattern, most int) (total int) {
	reached := make([]int, x.Cols)
	for u := range x.Rows() {
		for _, i := range x.Columns(u) {
			reached[i] += x.Count(u)
		}
	}
	for _, count := range reached {
		total += min(count, most, x.Cols)
	}
	return total
}

// strongest returns leftᵀ·right, with only the most largest cells of each row and none on the
// diagonal. The two have one pattern, and positive values.
func strongest(ctx context.Context, left, right events.Matrix, most int) (links, error) {
	byItem := left.Transpose()
	table := sparse.Empty[float32](left.Cols)
	table.Col = make([]int32, 0, mostLinks(left.Pattern, most))
	table.Val = make([]float32, 0, cap(table.Col))
	newRow := func() *row {
		return &row{sums: make([]float32, left.Cols), touched: make([]int32, left.Cols+1), done: sparse.Empty[float32](left.Cols)}
	}
	work := func(r *row, lo, hi int) {
		for j := lo; j < hi && ctx.Err() == nil; j++ {
			users, weights := byItem.Row(j)
			touched := r.sum(right, users, weights)
			r.sums[j] = 0
			for _, i := range r.pruner.Largest(r.sums, touched, most) {
				r.done.Col = append(r.done.Col, i)
				r.done.Val = append(r.done.Val, r.sums[i])
			}
			r.done.Append(nil, nil)
			for _, i := range touched {
				r.sums[i] = 0
			}
		}
	}
	merge := func(r *row) {
		for k := range r.done.Rows() {
			table.Append(r.done.Row(k))
		}
		r.done.Start, r.done.Col, r.done.Val = r.done.Start[:1], r.done.Col[:0], r.done.Val[:0]
	}
	blocks := parallel.ByCost(left.Cols, 1<<14, func(j int) int { return byItem.Count(j) + 16 })
	rows := parallel.Recycled(newRow)
	err := loop.Stages(ctx, "GraphFilter", blocks, 16*runtime.GOMAXPROCS(0), func(stage parallel.Blocks) error {
		return parallel.Reduce(ctx, stage, rows(), work, merge)
	})
	return links{table}, err
}

// row is one thread's scratch space.
type row struct {
	sums    []float32
	touched []int32
	pruner  topn.Pruner
	done    events.Matrix // the rows of its block so far
}

// sum adds up the given rows of x in r.sums, and lists the columns that they reach.
func (r *row) sum(x events.Matrix, rows []int32, weights []float32) []int32 {
	// Any trace counts as a visit, even one whose product rounds to zero.
	const trace = 1e-30
	sums, touched := r.sums, r.touched
	count := 0
	for k, u := range rows {
		weight := weights[k]
		columns, values := x.Row(int(u))
		values = values[:len(columns)]
		for n, i := range columns {
			sum := sums[i]
			// Without a branch, which would often be mispredicted: only zero's bits wrap around.
			touched[count] = i
			count += int((math.Float32bits(sum) - 1) >> 31)
			sums[i] = sum + (weight*values[n] + trace)
		}
	}
	return touched[:count]
}
