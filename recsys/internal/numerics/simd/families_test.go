package simd

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestFamilyKernelsAgree(t *testing.T) {
	agree(t, 2e-5, func(rng *rand.Rand) []float32 {
		n := Line * (1 + rng.IntN(20))
		theta, x, w, curvature := uniform(rng, n, -4, 2), Make(n), uniform(rng, n, 0, 2), Make(n)
		for i := range x {
			x[i] = []float32{0, 0, 0.25, 3, 1e9}[rng.IntN(5)]
		}
		slopes := slices.Clone(theta)
		losses := []float32{GaussianSweep(slopes, x, w), PoissonSweep(theta, curvature, x, w)}
		return slices.Concat(losses, slopes, theta, curvature)
	})
}
