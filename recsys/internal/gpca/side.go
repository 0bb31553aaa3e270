package gpca

import (
	"context"

	"github.com/prefbook/prefbook/recsys/internal/cells"
	"github.com/prefbook/prefbook/recsys/internal/factor"
	"github.com/prefbook/prefbook/recsys/internal/parallel"
	"github.com/prefbook/prefbook/recsys/internal/simd"
)

// side is the distinct rows of a table, or its distinct columns. A row's vector is (u, 1) and a
// column's is (v, Δ), so that θ is their dot product.
type side struct {
	cells   cells.Table
	weight  []float32 // how many equal lines each stands for
	moving  []int     // the lines to update
	vectors factor.Table
	rank    int
	loss    []float64 // of each line, when it was last visited
	basis   basis     // the vectors as the other side last saw them
}

func newSide(t cells.Table, weight []float32, rank int) *side {
	s := &side{cells: t, weight: weight, vectors: factor.NewTable(len(weight), rank+1), rank: rank, loss: make([]float64, len(weight))}
	for r := range weight {
		s.moving = append(s.moving, r)
		s.vector(r)[rank] = 1
	}
	return s
}

func (s *side) vector(r int) []float32 { return s.vectors.Row(r)[:s.rank+1] }

// fix returns the side as a basis.
func (s *side) fix(ctx context.Context) (basis, error) {
	if s.basis.weight == nil {
		s.basis = newBasis(s.weight, s.rank+1, s.rank+1)
	}
	return s.basis, parallel.Each(ctx, parallel.Even(len(s.weight), 512), func(lo, hi int) {
		for r := lo; r < hi; r++ {
			copy(s.basis.vectors.Row(r), s.vector(r))
			setOuter(s.basis.outer.Row(r), s.vector(r))
			s.basis.setPlanes(r, s.vector(r))
		}
	})
}

// batches cuts n lines into batches, or into single bands where that leaves threads idle.
func batches(n int) parallel.Blocks {
	if n < 8*batch {
		return parallel.Even(n, simd.Band)
	}
	return parallel.Even(n, batch)
}

// measure brings the loss of every line up to date.
func (s *side) measure(ctx context.Context, other *side, f Family) error {
	b, err := other.fix(ctx)
	if err != nil {
		return err
	}
	return parallel.For(ctx, batches(len(s.weight)), func() *sweeper { return newSweeper(b) }, func(w *sweeper, lo, hi int) {
		rows := make([]int, hi-lo)
		for k := range rows {
			rows[k] = lo + k
			copy(w.at.Row(k), s.vector(lo+k))
		}
		w.sweep(s.cells, rows, b, f.newton(), 0)
		copy(s.loss[lo:hi], w.loss)
	})
}

// total adds up a value over all lines, equal ones included.
func (s *side) total(value func(r int) float64) (sum float64) {
	for r, w := range s.weight {
		sum += float64(w) * value(r)
	}
	return sum
}

func (s *side) totalLoss() float64 { return s.total(func(r int) float64 { return s.loss[r] }) }

func (s *side) totalSquares() float64 {
	return s.total(func(r int) float64 { return squares(s.vector(r)[:s.rank]) })
}

func squares(v []float32) (sum float64) {
	for _, x := range v {
		sum += float64(x) * float64(x)
	}
	return sum
}

// expand gives each of the original lines the row of its group.
func expand(distinct factor.Table, groups cells.Groups) factor.Table {
	all := factor.NewTable(len(groups.Of), distinct.Width)
	for r, g := range groups.Of {
		copy(all.Row(r), distinct.Row(int(g)))
	}
	return all
}

// load is the reverse of expand, for the first n parameters.
func (s *side) load(all factor.Table, groups cells.Groups, n int) {
	for g, first := range groups.First {
		copy(s.vector(g), all.Row(int(first))[:n])
	}
}
