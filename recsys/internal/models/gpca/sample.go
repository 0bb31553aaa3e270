package gpca

import (
	"context"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/cells"
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/numerics/dense"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// A binary line's loss is Σ log(1 + e^θ) over all its known cells, less Σ θ over its ones. Only the first
// sum is long, and in a sparse table a weighted sample of the other side estimates it well.

// SampleZeros makes every later Fit of a large, sparse, binary table approximate, and several times
// quicker. Its objective is then an estimate, and may fall. That is close enough to compare penalties.
func (s *Solver) SampleZeros() {
	if s.family == Bernoulli {
		s.rows.sample = newSample(s.rows, s.columns)
		s.columns.sample = newSample(s.columns, s.rows)
	}
}

// sample is what a side sees of the other.
type sample struct {
	lines []int32                // of the other side
	zeros cells.Table            // this side against those lines, with its missing cells but not its ones
	ones  sparse.Matrix[float32] // this side's ones, each weighted as its line of the other side is
	basis basis
}

const (
	leastSample = 1500 // lines
	linesPerOne = 20   // then sampling adds little to the noise that the ones themselves have
)

// newSample draws lines in proportion to their ones, by systematic sampling. It is nil if that saves too little.
func newSample(own, other *side) *sample {
	size := max(leastSample, linesPerOne*own.cells.Values.Len()/len(own.weight))
	if 2*size > len(other.weight) {
		return nil
	}
	importance := func(c int) float64 { return float64(other.cells.Values.Count(c) + 1) }
	perImportance := float64(size) / other.total(importance)

	s := new(sample)
	var weights []float32
	position := slices.Repeat([]int32{-1}, len(other.weight))
	credit := 0.5
	for c, w := range other.weight {
		chance := min(perImportance*float64(w)*importance(c), 1)
		credit += chance
		if credit >= 1 {
			credit--
			position[c] = int32(len(s.lines))
			s.lines = append(s.lines, int32(c))
			weights = append(weights, w/float32(chance))
		}
	}
	none := sparse.Blank(len(own.weight), len(other.weight))
	s.zeros = cells.Table{Values: sparse.Matrix[float64]{Pattern: none}, Missing: own.cells.Missing}.Align(position, len(s.lines), 0)
	s.ones = sparse.Zeros[float32](own.cells.Values.Pattern)
	for k, c := range s.ones.Col {
		s.ones.Val[k] = float32(own.cells.Values.Val[k]) * other.weight[c]
	}
	s.basis = newBasis(weights, own.rank+1, own.rank+1)
	s.basis.onesSums = factor.NewTable(len(own.weight), own.rank+1)
	return s
}

// asBasis lays out the sampled lines as they are now.
func (s *sample) asBasis(ctx context.Context, other *side) (basis, error) {
	for k, c := range s.lines {
		s.basis.set(k, other.vector(int(c)))
	}
	return s.basis, dense.MulSparse(ctx, s.basis.onesSums.Matrix(), s.ones, other.vectors.Matrix())
}
