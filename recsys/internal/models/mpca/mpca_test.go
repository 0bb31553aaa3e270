package mpca

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mathext"

	"github.com/prefbook/prefbook/recsys/internal/numerics/dense"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

func logGamma(x float64) float64 {
	y, _ := math.Lgamma(x)
	return y
}

// The oracle is the textbook's formula, with gonum's digamma and the standard library's log-gamma.
func TestWeighEqualsTheDirichletsFormulas(t *testing.T) {
	const alpha = 0.3
	for _, gamma := range [][]float32{{0.3, 0.5, 2}, {1, 1, 1}, {0.31, 40, 9000}} {
		counts := sparse.Empty[float64](1)
		counts.Append([]int32{0}, []float64{7})
		p := newPosterior(counts, Settings{Rank: 3, Concentration: alpha})
		copy(p.gamma.Row(0), gamma)
		got := p.weigh(0, make([]stirling, 3))

		total := dense.Sum(gamma)
		expectedLog := func(l int) float64 { return mathext.Digamma(float64(gamma[l])) - mathext.Digamma(total) }
		want := 7*expectedLog(2) - logGamma(total)
		for l, g := range gamma {
			want -= (float64(g)-alpha)*expectedLog(l) - logGamma(float64(g))
			if weight := math.Exp(expectedLog(l) - expectedLog(2)); !(math.Abs(float64(p.weights.Row(0)[l])/weight-1) < 1e-5) {
				t.Errorf("%v: weight %d is %v, want %v", gamma, l, p.weights.Row(0)[l], weight)
			}
		}
		if !(math.Abs(got-want) < 1e-5) {
			t.Errorf("%v: the bound's part is %v, want %v", gamma, got, want)
		}
	}
}
