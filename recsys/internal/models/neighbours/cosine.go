package neighbours

import (
	"math"
	"sync"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// cosines finds the rows of a matrix that point the same way as a given one. Absent cells count as 0.
type cosines struct {
	byColumn sparse.Matrix[float32]
	scales   []float32 // each row's inverse norm
	all      []int32
	scratch  sync.Pool
}

type cosineScratch struct {
	dots []float32 // zero between searches
	shortlist
}

func newCosines(rows, byColumn sparse.Matrix[float32]) *cosines {
	c := &cosines{byColumn: byColumn, scales: make([]float32, rows.Rows()), all: ids.Every(rows.Rows())}
	for r := range c.scales {
		_, values := rows.Row(r)
		c.scales[r] = inverseNorm(values)
	}
	c.scratch.New = func() any { return &cosineScratch{dots: make([]float32, len(c.all))} }
	return c
}

// nearest lists the k rows, other than self, with the largest positive cosines, in the order of the rows.
func (c *cosines) nearest(columns []int32, values []float32, self int32, k int) ([]int32, []float32) {
	s := c.scratch.Get().(*cosineScratch)
	defer c.scratch.Put(s)
	for n, column := range columns {
		rows, others := c.byColumn.Row(int(column))
		scatter(s.dots, values[n], rows, others)
	}
	candidates := reachable(c.byColumn.Pattern, columns, c.all)
	scale := inverseNorm(values)
	s.reserve(len(candidates))
	if self != ids.Unknown {
		s.dots[self] = 0
	}
	n := 0
	dots, scales := s.dots, c.scales
	for _, r := range candidates {
		n = s.offer(n, r, float64(dots[r]*scales[r]*scale))
		dots[r] = 0
	}
	return s.take(n, k)
}

// scatter adds a·values[k] to totals[at[k]]. Inlined, its loop would run out of registers.
//
//go:noinline
func scatter(totals []float32, a float32, at []int32, values []float32) {
	values = values[:len(at)]
	for k, r := range at {
		totals[r] += a * values[k]
	}
}

// weigh turns similarities into weights, in place. The nearest neighbour gets 1.
func weigh(similarities []float32, power float64) {
	top := float32(math.SmallestNonzeroFloat32)
	for _, s := range similarities {
		top = max(top, s)
	}
	for n, s := range similarities {
		similarities[n] = float32(math.Pow(float64(s/top), power))
	}
}
