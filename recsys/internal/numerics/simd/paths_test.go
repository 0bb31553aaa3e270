package simd

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestPaths(t *testing.T) {
	var paths []string
	EachPath(func(path string) { paths = append(paths, path) })
	t.Log(paths)
	if paths[0] != "Go" || paths[len(paths)-1] != Path() {
		t.Errorf("tested %v, but %s is in use", paths, Path())
	}
}

// The versions of a kernel round differently, which shows which of them ran.
func TestKernelFallsBackAlone(t *testing.T) {
	if active == plainGo {
		t.Skip("no vector kernels here")
	}
	t.Cleanup(useBest)
	rng := rand.New(rand.NewPCG(1, 1))
	x, y := uniform(rng, 20*Line, -1, 1), uniform(rng, 20*Line, -1, 1)
	run := func() (powers, sums []float32) {
		powers, sums = Make(len(x)), Make(len(x)/Line)
		Exp(powers, x)
		for k := range sums {
			sums[k] = Dot(x[k*Line:], y[k*Line:])
		}
		return powers, sums
	}
	use(active)
	vectorPowers, vectorSums := run()
	use(plainGo)
	plainPowers, plainSums := run()
	if slices.Equal(plainPowers, vectorPowers) || slices.Equal(plainSums, vectorSums) {
		t.Fatal("these numbers do not tell the versions apart")
	}

	t.Setenv("PREFBOOK_PLAIN_GO", "mulAdd,exp")
	useBest()
	powers, sums := run()
	if !slices.Equal(powers, plainPowers) {
		t.Error("exp did not fall back")
	}
	if !slices.Equal(sums, vectorSums) {
		t.Error("dot fell back too")
	}
}
