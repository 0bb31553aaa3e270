package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestLogisticKernelsAgree(t *testing.T) {
	agree(t, 2e-5, func(rng *rand.Rand) []float32 {
		n, size := Line*(1+rng.IntN(20)), []float32{0.02, 3, 200}[rng.IntN(3)]
		theta, x, w := uniform(rng, n, -size, size), Make(n), uniform(rng, n, 0, 2)
		for i := range x {
			x[i] = float32(rng.IntN(3)) / 2
		}
		theta[0] = 0
		curvature, bound := Make(n), Make(n)
		BoundCurvature(bound, theta, w)
		losses := []float32{LogisticLoss(theta, x, w), LogisticSweep(theta, curvature, x, w)}
		return slices.Concat(losses, theta, curvature, bound)
	})
}

// The oracle is each quantity's textbook formula. Errors are relative, since a confident cell's are all tiny.
func TestLogisticKernelsKeepSmallValuesExact(t *testing.T) {
	EachPath(func(path string) {
		for _, logOdds := range []float64{-30, -9, -0.5, 0.25, 4, 20} {
			for _, value := range []float64{0, 1} {
				theta, x, w, curvature, bound := Make(Line), Make(Line), Make(Line), Make(Line), Make(Line)
				theta[3], x[3], w[3] = float32(logOdds), float32(value), 1
				BoundCurvature(bound, theta, w)
				got := []float32{LogisticSweep(theta, curvature, x, w), theta[3], curvature[3], bound[3]}
				s := 2*value - 1
				want := []float64{
					math.Log1p(math.Exp(-s * logOdds)), s / (1 + math.Exp(s*logOdds)),
					1 / (2 + 2*math.Cosh(logOdds)), math.Tanh(logOdds/2) / (2 * logOdds),
				}
				for k := range want {
					if !(math.Abs(float64(got[k])/want[k]-1) < 1e-5) {
						t.Errorf("%s, θ = %v, x = %v: got %v, want %v", path, logOdds, value, got, want)
					}
				}
			}
		}
	})
}

func TestRootAndCappedExpMatchNaive(t *testing.T) {
	EachPath(func(path string) {
		x := uniform(rand.New(rand.NewPCG(1, 1)), 3*Word, -50, 20)
		x[5], x[70] = 0, -math.MaxFloat32
		roots, powers, reached := slices.Clone(x), slices.Clone(x), []uint64{1, 2, 3}
		Root(roots)
		CappedExp(powers, reached)
		for i, v := range x {
			if want := float32(math.Sqrt(math.Abs(float64(v)))); roots[i] != want {
				t.Errorf("%s: the root of %v is %v", path, v, roots[i])
			}
			want := math.Exp(min(max(float64(v), -40), 0))
			if marked := reached[i/Word]>>(i%Word)&1 == 1; marked != (v >= 0) || !(math.Abs(float64(powers[i])/want-1) < 1e-5) {
				t.Errorf("%s: %v gives %v and %v", path, v, powers[i], marked)
			}
		}
	})
}
