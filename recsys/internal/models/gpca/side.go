package gpca

import (
	"context"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/cells"
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/numerics/dense"
	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
)

// side is the distinct rows of a table, or its distinct columns. A row's vector is (u, 1) and a
// column's is (v, Δ), so that θ is their dot product. A line is a row or a column.
type side struct {
	cells   cells.Table
	weight  []float32 // how many equal lines each stands for
	moving  []int     // the lines to update, ascending
	vectors factor.Table
	rank    int
	loss    []float64 // of each line, when it was last visited
	basis   basis     // the vectors as the other side last saw them
	sample  *sample   // of the other side, or nil to see all of it
	sketch  *sketch   // nil if steps are exact
}

func newSide(t cells.Table, weight []float32, rank int) *side {
	s := &side{cells: t, weight: weight, vectors: factor.NewTable(len(weight), rank+1), rank: rank, loss: make([]float64, len(weight))}
	s.moving = s.lines()
	for r := range weight {
		s.vector(r)[rank] = 1
	}
	return s
}

func (s *side) vector(r int) []float32 { return s.vectors.Row(r)[:s.rank+1] }

// asBasis lays the side out for the other side's sweep.
func (s *side) asBasis(ctx context.Context) (basis, error) {
	if s.basis.weight == nil {
		s.basis = newBasis(s.weight, s.rank+1, s.rank+1)
	}
	return s.basis, parallel.Each(ctx, parallel.Even(len(s.weight), 512), func(lo, hi int) {
		for r := lo; r < hi; r++ {
			s.basis.set(r, s.vector(r))
		}
	})
}

// against returns the cells and the basis for a sweep of this side.
func (s *side) against(ctx context.Context, other *side) (cells.Table, basis, error) {
	if s.sample != nil {
		b, err := s.sample.asBasis(ctx, other)
		return s.sample.zeros, b, err
	}
	b, err := other.asBasis(ctx)
	return s.cells, b, err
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
	return s.measureLines(ctx, s.lines(), other, f)
}

// measureFixed does so for the lines that no step visits.
func (s *side) measureFixed(ctx context.Context, other *side, f Family) error {
	fixed := slices.DeleteFunc(s.lines(), func(r int) bool {
		_, moves := slices.BinarySearch(s.moving, r)
		return moves
	})
	return s.measureLines(ctx, fixed, other, f)
}

func (s *side) measureLines(ctx context.Context, lines []int, other *side, f Family) error {
	t, b, err := s.against(ctx, other)
	if err != nil {
		return err
	}
	return parallel.For(ctx, batches(len(lines)), func() *sweeper { return newSweeper(b) }, func(w *sweeper, lo, hi int) {
		for k, r := range lines[lo:hi] {
			copy(w.at.Row(k), s.vector(r))
		}
		w.sweep(t, lines[lo:hi], b, f.newton(), 0)
		for k, r := range lines[lo:hi] {
			s.loss[r] = w.loss[k]
		}
	})
}

func (s *side) lines() []int {
	all := make([]int, len(s.weight))
	for r := range all {
		all[r] = r
	}
	return all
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
	return s.total(func(r int) float64 { return dense.Squares(s.vector(r)[:s.rank]) })
}

// load sets the first n parameters of each line from those of the first line of its group.
func (s *side) load(all factor.Table, groups cells.Groups, n int) {
	for g, first := range groups.First {
		copy(s.vector(g), all.Row(int(first))[:n])
	}
}
