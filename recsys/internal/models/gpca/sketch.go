package gpca

import (
	"math"
	"math/bits"

	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
)

// In a sparse binary table nearly every θ is so low that log(1 + e^θ) and σ(θ) are both all but e^θ.
// A sketch sums e^θ·v over every cell of a line, which is cheap, and draws cells with the chance
// min(1, w·e^(θ − level)). The drawn cells estimate the little that e^θ misses, and the curvature.
//
// A cell is drawn if its key, θ − level + log(w/U), is not negative. U is fixed for each column, in (0, 1).
// As e^key gives w·e^θ as well, one pass does both jobs.

const (
	sketchBatch  = 8 * simd.Band // rows that share one pass
	fewestDraws  = 100           // that a line expects
	highestLevel = -3            // a cell above it is always drawn
)

// sketch is what one side's steps keep between them.
type sketch struct {
	doublings int       // of the draws, so far
	totals    []float64 // each line's Σ log(1 + e^θ), when it was last visited
	gains     []float64 // what each line's last step promised

	// For each line of the other side, padded to whole tiles.
	uniform    []float32    // U
	transposed factor.Table // (v, log(w/U), −1), whose product with (u, 1, level) is the key
	weighted   factor.Table // U·(v, 1)
}

// newSketch is nil unless it saves much time.
func newSketch(own, other *side) *sketch {
	const cellsPerDraw = 8
	n := len(other.weight)
	draws := max(fewestDraws, math.Exp(-highestLevel)*float64(own.cells.Values.Len())/float64(len(own.weight)))
	if own.sample != nil || own.cells.Missing.Len() > 0 || n < leastSample || float64(n) < cellsPerDraw*draws {
		return nil
	}
	size, padded := own.rank+1, (n+span-1)/span*span
	s := &sketch{
		gains:      make([]float64, len(own.weight)),
		transposed: factor.NewTable(size+2, padded),
		weighted:   factor.NewTable(padded, size+1),
	}
	for r := range own.weight {
		s.totals = append(s.totals, float64(own.cells.Values.Count(r)+1))
	}
	offsets := s.transposed.Row(size)
	for c := range offsets {
		offsets[c] = -math.MaxFloat32
	}
	for c, w := range other.weight {
		_, u := math.Modf(float64(c+1) * math.Phi) // more even than random numbers
		s.uniform = append(s.uniform, float32(u))
		offsets[c] = float32(math.Log(float64(w) / u))
		s.transposed.Row(size + 1)[c] = -1
	}
	return s
}

// refresh takes the other side as it is now.
func (s *sketch) refresh(b basis) {
	size := b.transposed.Rows()
	for l := range size {
		copy(s.transposed.Row(l), b.transposed.Row(l))
	}
	clear(s.weighted.Data)
	for c, u := range s.uniform {
		simd.Axpy(u, b.vectors.Row(c), s.weighted.Row(c))
		s.weighted.Row(c)[size] = u
	}
}

// level gives line r enough draws.
func (s *sketch) level(r int) float32 {
	const lowest = -40
	level := min(highestLevel, math.Log(max(s.totals[r], 0)/fewestDraws))
	return float32(max(level-float64(s.doublings)*math.Ln2, lowest))
}

// promised is what the side's last step was to gain, if it was sketched.
func (s *side) promised() float64 {
	if s.sketch == nil {
		return 0
	}
	return s.total(func(r int) float64 { return s.sketch.gains[r] })
}

// refine doubles the side's draws, and in the end makes its steps exact.
func (s *side) refine() {
	const mostDoublings = 3
	if s.sketch == nil || s.sketch.doublings == mostDoublings {
		s.sketch = nil
		return
	}
	s.sketch.doublings++
}

// drawer is one thread's space for the pass over a batch of rows.
type drawer struct {
	at    factor.Table // each row's (u, 1, level)
	sums  factor.Table // Σ U·e^min(key, 0)·(v, 1)
	drawn []tileBits   // for each row, and in it for each tile
	tile  []float32
}

// tileBits has a bit for each cell of one row of a tile.
type tileBits [span / simd.Word]uint64

func newDrawer(s *sketch) *drawer {
	return &drawer{
		at:    factor.NewTable(sketchBatch, s.transposed.Rows()),
		sums:  factor.NewTable(sketchBatch, s.weighted.Width),
		drawn: make([]tileBits, sketchBatch*s.transposed.Width/span),
		tile:  simd.Make(simd.Band * span),
	}
}

// draw visits every cell of the first n rows of d.at.
func (d *drawer) draw(s *sketch, n int) {
	clear(d.sums.Data)
	keys, weighted, tiles := s.transposed, s.weighted, s.transposed.Width/span
	var reached [simd.Band * len(tileBits{})]uint64
	for t := range tiles {
		for top := 0; top < n; top += simd.Band {
			clear(d.tile)
			simd.MulAdd(d.tile, span, view(d.at, top), keys.Data[t*span:], keys.Width, keys.Rows(), span)
			simd.CappedExp(d.tile, reached[:])
			powers := simd.View{Data: d.tile, Down: span, Across: 1}
			simd.MulAdd(d.sums.Data[top*d.sums.Width:], d.sums.Width, powers, weighted.Data[t*span*weighted.Width:], weighted.Width, span, weighted.Width)
			for k := range simd.Band {
				d.drawn[(top+k)*tiles+t] = tileBits(reached[k*len(tileBits{}):])
			}
		}
	}
}

// drawnColumns lists those of the k-th row. It needs two places to spare.
func (d *drawer) drawnColumns(k int, columns []int32) []int32 {
	tiles := len(d.drawn) / sketchBatch
	n, first := 0, int32(0)
	for t := range tiles {
		for _, word := range &d.drawn[k*tiles+t] {
			// Most words have two bits at most, and a branch for each would be mispredicted.
			count := bits.OnesCount64(word)
			columns[n] = first + int32(bits.TrailingZeros64(word))
			word &= word - 1
			columns[n+1] = first + int32(bits.TrailingZeros64(word))
			for more := 2; more < count; more++ {
				word &= word - 1
				columns[n+more] = first + int32(bits.TrailingZeros64(word))
			}
			n += count
			first += simd.Word
		}
	}
	return columns[:n]
}
