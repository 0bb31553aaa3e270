package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// Each test here holds every path, plain Go included, to a kernel's definition, written naively in float64.

// matchesNaive calls compute on each path, with several seeds.
func matchesNaive(t *testing.T, tolerance float64, compute func(rng *rand.Rand) (got []float32, want []float64)) {
	t.Helper()
	EachPath(func(path string) {
		for seed := range uint64(20) {
			got, want := compute(rand.New(rand.NewPCG(seed, 2)))
			if len(got) != len(want) {
				t.Fatalf("%d results, and %d expected", len(got), len(want))
			}
			for i := range want {
				if off := math.Abs(float64(got[i]) - want[i]); !(off <= tolerance*(1+math.Abs(want[i]))) {
					t.Errorf("%s, seed %d: element %d is %v, want %v", path, seed, i, got[i], want[i])
					return
				}
			}
		}
	})
}

func widen(x []float32) []float64 {
	wide := make([]float64, len(x))
	for i, v := range x {
		wide[i] = float64(v)
	}
	return wide
}

func TestVectorsMatchNaive(t *testing.T) {
	matchesNaive(t, 1e-5, func(rng *rand.Rand) ([]float32, []float64) {
		n := rng.IntN(100)
		x, y := uniform(rng, n, -1, 1), uniform(rng, n, -1, 1)
		dot := 0.0
		var want []float64
		for i, v := range widen(y) {
			dot += float64(x[i]) * v
			want = append(want, 0.7*float64(x[i])-0.2*(v+0.3*float64(x[i])))
		}
		got := Dot(x, y)
		Axpy(0.3, x, y)
		Axpby(0.7, x, -0.2, y)
		return append(y, got), append(want, dot)
	})
}

func TestExpMatchesNaiveRelatively(t *testing.T) {
	matchesNaive(t, 3e-7, func(rng *rand.Rand) ([]float32, []float64) {
		x := uniform(rng, 200, -100, 100)
		x[0], x[1], x[2] = 0, float32(math.Inf(1)), float32(math.Inf(-1))
		ratios := Make(len(x))
		Exp(ratios, x)
		for i, v := range widen(x) {
			ratios[i] = float32(float64(ratios[i]) / math.Exp(min(max(v, -80), 80)))
		}
		return ratios, slices.Repeat([]float64{1}, len(x))
	})
}

func TestGathersMatchNaive(t *testing.T) {
	matchesNaive(t, 1e-5, func(rng *rand.Rand) ([]float32, []float64) {
		width := Line * (1 + rng.IntN(12))
		table, x := uniform(rng, 9*width, -1, 1), uniform(rng, width, -1, 1)
		rows := indices(rng, rng.IntN(20), 9)
		targets, weights := uniform(rng, len(rows), 1, 5), uniform(rng, len(rows), -1, 1)
		column := rng.IntN(width)
		sums := uniform(rng, width-rng.IntN(Line), -1, 1)

		wantSums, wantDots := widen(sums), make([]float64, len(rows))
		var wantPacked []float64
		for k, row := range rows {
			for j, v := range widen(table[int(row)*width:][:width]) {
				wantDots[k] += float64(x[j]) * v
				if j < len(sums) {
					wantSums[j] += float64(weights[k]) * v
				}
				if j == column {
					v = float64(targets[k]) - v
				}
				wantPacked = append(wantPacked, float64(weights[k])*v)
			}
		}

		dots, packed := Make(len(rows)), Make(len(rows)*width)
		AddRows(sums, table, width, rows, weights)
		Dots(dots, x, table, rows)
		Pack(packed, table, width, rows, column, targets, weights)
		return slices.Concat(sums, dots, packed), slices.Concat(wantSums, wantDots, wantPacked)
	})
}

func TestMulAddMatchesNaive(t *testing.T) {
	matchesNaive(t, 1e-5, func(rng *rand.Rand) ([]float32, []float64) {
		depth, columns := 1+rng.IntN(40), Line*(1+rng.IntN(5))
		cStride, bStride := columns+3, columns+5
		a := View{Data: uniform(rng, Band*depth, -1, 1), Down: depth, Across: 1}
		if rng.IntN(2) == 0 {
			a.Down, a.Across = 1, Band
		}
		b, c := uniform(rng, depth*bStride, -1, 1), uniform(rng, Band*cStride, -1, 1)
		want := widen(c)
		for i := range Band {
			for j := range columns {
				for k := range depth {
					want[i*cStride+j] += float64(a.Data[i*a.Down+k*a.Across]) * float64(b[k*bStride+j])
				}
			}
		}
		MulAdd(c, cStride, a, b, bStride, depth, columns)
		return c, want
	})
}

// upperRows lists the first n rows of a, each from its diagonal on.
func upperRows[T any](a []T, width, n int) (upper []T) {
	for i := range n {
		upper = append(upper, a[i*width+i:(i+1)*width]...)
	}
	return upper
}

func addGramNaive(gram []float64, x []float32, width int) {
	for row := range slices.Chunk(widen(x), width) {
		for i := range row {
			for j := range row {
				gram[i*width+j] += row[i] * row[j]
			}
		}
	}
}

func TestAddGramMatchesNaive(t *testing.T) {
	matchesNaive(t, 1e-5, func(rng *rand.Rand) ([]float32, []float64) {
		n, depth := 1+rng.IntN(50), rng.IntN(12)
		width := Pad(n)
		gram, x := uniform(rng, width*width, -1, 1), uniform(rng, depth*width, -1, 1)
		want := widen(gram)
		addGramNaive(want, x, width)
		AddGram(gram, x, width, n, depth)
		return upperRows(gram, width, n), upperRows(want, width, n)
	})
}

func TestCholeskyMatchesNaive(t *testing.T) {
	matchesNaive(t, 1e-4, func(rng *rand.Rand) ([]float32, []float64) {
		n := 1 + rng.IntN(40)
		width := Pad(n)
		x := uniform(rng, 2*width*width, -1, 1)
		for k := rng.IntN(n); k < len(x); k += width {
			x[k] = 0 // a dependent row
		}
		r := make([]float64, width*width)
		addGramNaive(r, x, width)
		a := Make(len(r))
		for i := range width {
			for j := range width {
				a[i*width+j] = float32(r[i*width+j])
				if j < i {
					a[i*width+j] = float32(math.NaN()) // must not reach the result
				}
			}
		}

		wantInverses := make([]float64, n)
		for i := range n {
			for j := i; j < width; j++ {
				for k := range i {
					r[i*width+j] -= r[k*width+i] * r[k*width+j]
				}
				if j == i && r[i*width+i] > 0 {
					wantInverses[i] = 1 / math.Sqrt(r[i*width+i])
				}
				r[i*width+j] *= wantInverses[i]
			}
		}

		inverses := Make(n)
		Cholesky(a, width, inverses)
		// The rows past n are compared too, as they must stay as they were.
		return append(upperRows(a, width, width), inverses...), append(upperRows(r, width, width), wantInverses...)
	})
}

func TestPairBlockMatchesNaive(t *testing.T) {
	matchesNaive(t, 2e-5, func(rng *rand.Rand) (got []float32, want []float64) {
		classes, losers := 2*(1+rng.IntN(4)), 1+rng.IntN(TileItems-1)
		winners := 1 + rng.IntN(min(TileItems-losers, 20))
		tile := uniform(rng, classes*TileClass, 0.1, 1)
		for z := 0; z < len(tile); z += TileClass {
			for j := range TileItems {
				tile[z+TileWeight+j] = tile[z+TileGamma+j] / float32(classes)
			}
		}

		naive, logLikelihood := widen(tile), 0.0
		for i := losers; i < losers+winners; i++ {
			for j := range losers {
				total := func(z int) float64 { return naive[z+TileGamma+i] + naive[z+TileGamma+j] }
				probability := 0.0
				for z := 0; z < len(tile); z += TileClass {
					probability += naive[z+TileWeight+i] / total(z)
				}
				logLikelihood += math.Log(probability)
				for z := 0; z < len(tile); z += TileClass {
					posterior := naive[z+TileWeight+i] / total(z) / probability
					naive[z+TileWins+i] += posterior
					naive[z+TileDenoms+i] += posterior / total(z)
					naive[z+TileDenoms+j] += posterior / total(z)
				}
			}
		}

		got = []float32{float32(PairBlock(tile[losers:], winners, tile, losers, classes))}
		want = []float64{logLikelihood}
		for z := 0; z < len(tile); z += TileClass {
			got = append(got, tile[z:z+tileInverse]...)
			want = append(want, naive[z:z+tileInverse]...)
		}
		return got, want
	})
}

func TestSweepsMatchNaive(t *testing.T) {
	matchesNaive(t, 1e-5, func(rng *rand.Rand) ([]float32, []float64) {
		n := Line * (1 + rng.IntN(20))
		theta, w, x := uniform(rng, n, -8, 8), uniform(rng, n, 0, 2), Make(n)
		var loss, zerosLoss float64
		var want []float64
		for i, logOdds := range widen(theta) {
			x[i] = float32(rng.IntN(2))
			value, weight := float64(x[i]), float64(w[i])
			mean := math.Exp(logOdds)
			chance := mean / (1 + mean)
			loss += weight * (math.Log1p(mean) - value*logOdds)
			zerosLoss += weight * mean * (1 - value)
			want = append(want, weight*(value-chance), weight*chance*(1-chance), weight*math.Tanh(logOdds/2)/(2*logOdds), weight*(value-mean), weight*mean)
		}

		slopes, curvatures, bounds := slices.Clone(theta), Make(n), Make(n)
		countSlopes, countCurvatures := slices.Clone(theta), Make(n)
		BoundCurvature(bounds, theta, w)
		losses := []float32{LogisticLoss(theta, x, w), LogisticSweep(slopes, curvatures, x, w), PoissonSweep(countSlopes, countCurvatures, x, w)}
		var got []float32
		for i := range n {
			got = append(got, slopes[i], curvatures[i], bounds[i], countSlopes[i], countCurvatures[i])
		}
		return append(got, losses...), append(want, loss, loss, zerosLoss)
	})
}

func TestPairListMatchesNaive(t *testing.T) {
	matchesNaive(t, 2e-5, func(rng *rand.Rand) ([]float32, []float64) {
		const items = 30
		width, n := Line*(1+rng.IntN(3)), rng.IntN(300)
		list := PairList{Winners: indices(rng, n, items), Losers: indices(rng, n, items), Weights: uniform(rng, n, 0, 2)}
		gamma, mix := uniform(rng, items*width, 0.01, 3), uniform(rng, width, 0, 0.1)

		wantGradient, wantCounts := make([]float64, len(gamma)), make([]float64, width)
		want := 0.0
		for k, weight := range widen(list.Weights) {
			i, j := int(list.Winners[k])*width, int(list.Losers[k])*width
			chance := func(z int) float64 { return float64(gamma[i+z]) / float64(gamma[i+z]+gamma[j+z]) }
			probability := 0.0
			for z := range mix {
				probability += float64(mix[z]) * chance(z)
			}
			want += weight * math.Log(probability)
			for z := range mix {
				posterior := weight * float64(mix[z]) * chance(z) / probability
				wantCounts[z] += posterior
				wantGradient[i+z] += posterior * (1 - chance(z))
				wantGradient[j+z] -= posterior * (1 - chance(z))
			}
		}

		gradient, counts := Make(len(gamma)), Make(width)
		got := float32(list.Expect(gamma, mix, gradient, counts))
		return slices.Concat(gradient, counts, []float32{got}), slices.Concat(wantGradient, wantCounts, []float64{want})
	})
}

func TestGaussiansMatchNaive(t *testing.T) {
	matchesNaive(t, 2e-5, func(rng *rand.Rand) ([]float32, []float64) {
		width, n := Line*(1+rng.IntN(3)), rng.IntN(150)
		densities, mix := uniform(rng, 30*3*width, -1, 0), uniform(rng, width, 0, 0.1)
		items, ratings := indices(rng, n, 30), uniform(rng, n, -2, 2)

		wantSums, wantCounts := make([]float64, len(densities)), make([]float64, width)
		want := 0.0
		for k, r := range widen(ratings) {
			first := int(items[k]) * 3 * width
			density := widen(densities[first:][:3*width])
			joints, total := widen(mix), 0.0
			for z := range joints {
				joints[z] *= math.Exp(density[z] + r*density[width+z] + r*r*density[2*width+z])
				total += joints[z]
			}
			want += math.Log(total)
			for z, joint := range joints {
				wantCounts[z] += joint / total
				for power, moment := range []float64{1, r, r * r} {
					wantSums[first+power*width+z] += moment * joint / total
				}
			}
		}

		sums, counts := Make(len(densities)), Make(width)
		got := float32(Gaussians(sums, counts, densities, mix, items, ratings, new([]float32)))
		return slices.Concat(sums, counts, []float32{got}), slices.Concat(wantSums, wantCounts, []float64{want})
	})
}
