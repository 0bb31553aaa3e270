package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// agree runs compute on every path with the same random numbers, and holds each to the plain Go result.
func agree(t *testing.T, tolerance float64, compute func(rng *rand.Rand) []float32) {
	t.Helper()
	for seed := range uint64(20) {
		var want []float32
		EachPath(func(path string) {
			got := compute(rand.New(rand.NewPCG(seed, 1)))
			if path == "Go" {
				want = got
			}
			for i := range want {
				if off := math.Abs(float64(got[i] - want[i])); !(off <= tolerance*(1+math.Abs(float64(want[i])))) {
					t.Fatalf("%s, seed %d: element %d is %v, but %v in Go", path, seed, i, got[i], want[i])
				}
			}
		})
	}
}

func uniform(rng *rand.Rand, n int, low, high float32) []float32 {
	x := Make(n)
	for i := range x {
		x[i] = low + (high-low)*rng.Float32()
	}
	return x
}

func indices(rng *rand.Rand, n int, below int32) []int32 {
	x := make([]int32, n)
	for i := range x {
		x[i] = rng.Int32N(below)
	}
	return x
}

func TestVectors(t *testing.T) {
	agree(t, 1e-5, func(rng *rand.Rand) []float32 {
		n := rng.IntN(100)
		x, y, powers := uniform(rng, n, -1, 1), uniform(rng, n, -1, 1), uniform(rng, n, -100, 100)
		Axpy(0.3, x, y)
		Axpby(0.7, y, -0.2, x)
		Rotate(x, y, 0.6, 0.8)
		Exp(powers, powers)
		return slices.Concat(x, y, powers, []float32{Dot(x, y), float32(FirstAtLeast(x, 0.95))})
	})
}

func TestPairStep(t *testing.T) {
	agree(t, 1e-6, func(rng *rand.Rand) []float32 {
		n := Line * rng.IntN(4)
		x, better, worse := uniform(rng, n, -1, 1), uniform(rng, n, -1, 1), uniform(rng, n, -1, 1)
		PairStep(x, better, worse, 0.3, 0.9)
		return slices.Concat(x, better, worse)
	})
}

func TestDots(t *testing.T) {
	agree(t, 1e-5, func(rng *rand.Rand) []float32 {
		width, out := Line*(1+rng.IntN(3)), make([]float32, rng.IntN(20))
		Dots(out, uniform(rng, width, -1, 1), uniform(rng, 9*width, -1, 1), indices(rng, len(out), 9))
		return out
	})
}

func TestAddRows(t *testing.T) {
	agree(t, 1e-5, func(rng *rand.Rand) []float32 {
		out := uniform(rng, rng.IntN(400), -1, 1)
		stride := len(out) + rng.IntN(20)
		rows := indices(rng, rng.IntN(20), 9)
		AddRows(out, uniform(rng, 9*stride, -1, 1), stride, rows, uniform(rng, len(rows), -1, 1))
		return out
	})
}

func TestScatterPairs(t *testing.T) {
	EachPath(func(path string) {
		pairs := []Pair{{1, 1}, {2, 2}, {3, 3}}
		places := []int32{2, 0, 2}
		Prefetch(places)
		ScatterPairs(pairs, places, []float32{1, 2, 4}, Pair{10, 0.5}, Pair{0, 100})
		if want := []Pair{{21, 102}, {2, 2}, {53, 205.5}}; !slices.Equal(pairs, want) {
			t.Errorf("%s: got %v, want %v", path, pairs, want)
		}
	})
}

func TestFirstAtLeastPassesOverNaN(t *testing.T) {
	x := slices.Repeat([]float32{float32(math.NaN())}, Line+3)
	EachPath(func(path string) {
		if at := FirstAtLeast(x, float32(math.Inf(-1))); at != len(x) {
			t.Errorf("%s stops at %d", path, at)
		}
	})
}

func TestAdam(t *testing.T) {
	agree(t, 1e-5, func(rng *rand.Rand) []float32 {
		x, moments := uniform(rng, 3*Line, -1, 1), Make(6*Line)
		for step := range 3 {
			Adam(x, uniform(rng, len(x), -1, 1), moments, AdamRate(0.1, step))
		}
		return slices.Concat(x, moments)
	})
}

func TestMulAdd(t *testing.T) {
	agree(t, 1e-5, func(rng *rand.Rand) []float32 {
		depth, columns := 1+rng.IntN(40), Line*(1+rng.IntN(5))
		a := View{uniform(rng, Band*depth, -1, 1), depth, 1}
		if rng.IntN(2) == 0 {
			a.Down, a.Across = 1, Band
		}
		c := uniform(rng, Band*(columns+3), -1, 1)
		MulAdd(c, columns+3, a, uniform(rng, depth*(columns+5), -1, 1), columns+5, depth, columns)
		return c
	})
}

func TestPack(t *testing.T) {
	agree(t, 1e-6, func(rng *rand.Rand) []float32 {
		width, n := Line*(1+rng.IntN(3)), rng.IntN(20)
		out := Make(n * width)
		Pack(out, uniform(rng, 9*width, -1, 1), width, indices(rng, n, 9), rng.IntN(width), uniform(rng, n, 1, 5), uniform(rng, n, 0, 2))
		return out
	})
}

func TestCholesky(t *testing.T) {
	agree(t, 1e-4, func(rng *rand.Rand) (upper []float32) {
		n := 1 + rng.IntN(40)
		width := Pad(n)
		a, inverses := Make(width*width), make([]float32, n)
		for range 3 * width {
			x := uniform(rng, width, -1, 1)
			x[n/2] = 0 // a dependent row
			for i := range x {
				Axpy(x[i], x, a[i*width:])
			}
		}
		Cholesky(a, width, inverses)
		for j := range n {
			upper = append(upper, a[j*width+j:(j+1)*width]...)
		}
		return append(upper, inverses...)
	})
}

func TestPairBlock(t *testing.T) {
	agree(t, 2e-5, func(rng *rand.Rand) (totals []float32) {
		classes, losers := 2*(1+rng.IntN(4)), 1+rng.IntN(TileItems-1)
		tile := uniform(rng, classes*TileClass, 0.1, 1)
		for z := range classes {
			for j, gamma := range tile[z*TileClass:][:TileItems] {
				tile[z*TileClass+TileWeight+j] = gamma / float32(classes)
			}
		}
		logLikelihood := PairBlock(tile[losers:], 1+rng.IntN(TileItems-losers), tile, losers, classes)
		for z := range classes {
			totals = append(totals, tile[z*TileClass:][:tileInverse]...)
		}
		return append(totals, float32(logLikelihood))
	})
}

func TestPairList(t *testing.T) {
	agree(t, 2e-5, func(rng *rand.Rand) []float32 {
		width, n := Line*(1+rng.IntN(3)), rng.IntN(300)
		list := PairList{Winners: indices(rng, n, 30), Losers: indices(rng, n, 30), Weights: uniform(rng, n, 0, 2)}
		gradient, counts := Make(30*width), Make(width)
		logLikelihood := list.Expect(uniform(rng, 30*width, 0.01, 3), uniform(rng, width, 0, 0.1), gradient, counts)
		return slices.Concat(gradient, counts, []float32{float32(logLikelihood)})
	})
}

func TestGaussians(t *testing.T) {
	agree(t, 2e-5, func(rng *rand.Rand) []float32 {
		width, n := Line*(1+rng.IntN(3)), rng.IntN(300)
		sums, counts := Make(30*3*width), Make(width)
		logLikelihood := Gaussians(sums, counts, uniform(rng, len(sums), -1, 0), uniform(rng, width, 0, 0.1), indices(rng, n, 30), uniform(rng, n, -2, 2), new([]float32))
		return slices.Concat(sums, counts, []float32{float32(logLikelihood)})
	})
}
