package factor

import (
	"math"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
)

// For S samples with means ū and v̄, Σ uₛ·vₛ = S ū·v̄ + Σ (uₛ − ū)·(vₛ − v̄), and Cauchy–Schwarz bounds the last sum.
// So rows that are one sample and one number long give an upper bound on each score.

func (m *Model) sampled() bool { return m.Samples > 1 }

func (m *Model) boundWidth() int {
	if !m.sampled() {
		return m.Items.Width
	}
	return m.Items.Width/m.Samples + 1
}

// bound writes scale times the short form of a row to out, which is clear. Unless the model is sampled, that is the row.
func (m *Model) bound(out, row []float32, scale float32) {
	if !m.sampled() {
		simd.Axpy(scale, row, out)
		return
	}
	samples := float32(m.Samples)
	mean, deviation := out[:len(out)-1], &out[len(out)-1]
	for sample := range slices.Chunk(row, len(mean)) {
		simd.Axpy(1/samples, sample, mean)
	}
	const rounding = 1.00001 // the two sums of squares may all but cancel
	squares := rounding*simd.Dot(row, row) - samples*simd.Dot(mean, mean)
	*deviation = scale * float32(math.Sqrt(float64(max(squares, 0))))
	simd.Scale(scale*float32(math.Sqrt(float64(samples))), mean)
}
