package plpa

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/prefbook/prefbook/recsys/internal/data/prefs"
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// randomRatings has the given number of levels. User 0 rates every item.
func randomRatings(random *rand.Rand, users, items, levels int) sparse.Matrix[float64] {
	r := sparse.Matrix[float64]{Pattern: sparse.Pattern{Cols: items, Start: []int{0}}}
	for u := range users {
		var (
			rated  []int32
			values []float64
		)
		for i := range int32(items) {
			if u == 0 || i < 2 || random.IntN(items) < 12 {
				rated, values = append(rated, i), append(values, float64(random.IntN(levels)))
			}
		}
		values[0], values[1] = -1, 0 // everyone has a pair
		r.Append(rated, values)
	}
	return r
}

// everyPair is the set Q of section 4.2.
func everyPair(r sparse.Matrix[float64]) sparse.Pairs {
	q := sparse.Pairs{Items: r.Cols, Start: []int{0}}
	for u := range r.Rows() {
		items, values := r.Row(u)
		for a, i := range items {
			for b, j := range items {
				if values[a] > values[b] {
					q.Winner, q.Loser, q.Count = append(q.Winner, i), append(q.Loser, j), append(q.Count, 1)
				}
			}
		}
		q.Start = append(q.Start, len(q.Winner))
	}
	return q
}

func widen(t factor.Table, columns int) (rows [][]float64) {
	for r := range t.Rows() {
		rows = append(rows, make([]float64, columns))
		for c := range columns {
			rows[r][c] = float64(t.Row(r)[c])
		}
	}
	return rows
}

// Step itself is held to a known answer by TestOneClassIsBradleyTerry in recsys, and to EM's guarantee below.
func TestAllPairsEqualsStep(t *testing.T) {
	const users, steps = 12, 3
	// The second case spans two tiles, and has hardly any ties.
	for _, c := range []struct{ items, levels, classes int }{{25, 5, 3}, {250, 1000, 2}, {20, 2, 17}} {
		ratings := randomRatings(rand.New(rand.NewPCG(1, 2)), users, c.items, c.levels)
		orders, _ := prefs.NewOrders(t.Context(), ratings)
		plain := RandomStart(users, c.items, c.classes, 1)
		var want []float64
		for range steps {
			want = append(want, Step(plain, everyPair(ratings)))
		}
		same := func(got, want factor.Table) bool {
			return floats.EqualApprox(slices.Concat(widen(got, c.classes)...), slices.Concat(widen(want, c.classes)...), 1e-4)
		}
		simd.EachPath(func(path string) {
			m := RandomStart(users, c.items, c.classes, 1)
			history, err := EM(t.Context(), loop.Plan{Steps: steps}, m, AllPairs(orders), false)
			if err != nil || !floats.EqualApprox(history.Objective, want, 1e-5) {
				t.Errorf("%s, %+v: log-likelihoods %v, want %v (%v)", path, c, history.Objective, want, err)
			}
			if !same(m.Gamma, plain.Gamma) || !same(m.Mix, plain.Mix) {
				t.Errorf("%s, %+v: the parameters differ", path, c)
			}
		})
	}
}

func TestEMNeverLowersTheLikelihood(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 3))
		ratings := randomRatings(random, 2+random.IntN(20), 3+random.IntN(30), 2+random.IntN(6))
		orders, _ := prefs.NewOrders(t.Context(), ratings)
		history, err := EM(t.Context(), loop.Plan{Steps: 100}, RandomStart(ratings.Rows(), ratings.Cols, 1+random.IntN(6), seed), AllPairs(orders), false)
		if err != nil {
			t.Fatal(err)
		}
		for step, after := range history.Objective[1:] {
			if rounding := 1e-6 * -history.Objective[0]; !(after >= history.Objective[step]-rounding) {
				t.Fatalf("seed %d: step %d goes from %v to %v", seed, step+1, history.Objective[step], after)
			}
		}
	}
}

// The mean of many sampled gradients must be the finite difference of the weighted likelihood of all pairs.
func TestSampledGradientIsUnbiased(t *testing.T) {
	const items, classes, draws = 9, 3, 4000
	ratings := randomRatings(rand.New(rand.NewPCG(4, 4)), 1, items, 3)
	orders, _ := prefs.NewOrders(t.Context(), ratings)
	m, q := RandomStart(1, items, classes, 1), everyPair(ratings)
	logs := slices.Concat(widen(m.Gamma, classes)...)
	for k := range logs {
		logs[k] = math.Log(logs[k])
	}
	want := fd.Gradient(nil, func(logs []float64) (sum float64) {
		for k := range q.Winner {
			p := 0.0
			for z := range classes {
				p += float64(m.Mix.Row(0)[z]) / (1 + math.Exp(logs[int(q.Loser[k])*classes+z]-logs[int(q.Winner[k])*classes+z]))
			}
			sum += prefs.RatingWeight * math.Log(p) / (items - 1)
		}
		return sum
	}, logs, nil)

	var list prefs.List
	gradient, random := factor.NewTable(items, classes), rand.NewPCG(5, 5)
	for range draws {
		prefs.Sampled{Orders: orders, PerRating: 2, Weight: prefs.RatingWeight}.Draw(0, random, &list)
		list.Expect(m.Gamma.Data, m.Mix.Row(0), gradient.Data, simd.Make(simd.Line))
	}
	got := slices.Concat(widen(gradient, classes)...)
	floats.Scale(1.0/draws, got)
	if !(floats.Distance(got, want, 2) <= 0.02*floats.Norm(want, 2)) {
		t.Errorf("got %.3f, want %.3f", got, want)
	}
}

func TestRankingsAgainstEveryPermutation(t *testing.T) {
	const n = 6
	m := RandomStart(1, n, 3, 7)
	value := func(order []int) float64 { // e^V of eq. 27
		product := 1.0
		for a, i := range order {
			for _, j := range order[a+1:] {
				product *= Prefers(m.Mix.Row(0), m.Gamma.Row(i), m.Gamma.Row(j))
			}
		}
		return product
	}
	chances := make(Chances, n)
	for i := range n {
		for j := range n {
			chances[i] = append(chances[i], value([]int{i, j}))
		}
	}
	var values []float64
	orders := combin.Permutations(n, n)
	for _, order := range orders {
		values = append(values, value(order))
	}
	if got, want := chances.Probability(), value([]int{0, 1, 2, 3, 4, 5})/floats.Sum(values); !(math.Abs(got/want-1) <= 1e-9) {
		t.Errorf("eq. 25 gives %v, want %v", got, want)
	}
	if got, want := chances.Improve(orders[floats.MinIdx(values)]), orders[floats.MaxIdx(values)]; !slices.Equal(got, want) {
		t.Errorf("from the worst order, the search finds %v, and the best is %v", got, want)
	}
}

func TestCalibrateRecoversAPlantedSlope(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 8))
	for _, want := range []float64{0.6, 1, 2} {
		var chances []float64
		for range 20_000 {
			logOdds := 1.5 * random.NormFloat64()
			if random.Float64() > 1/(1+math.Exp(-want*logOdds)) {
				logOdds = -logOdds // the other item won
			}
			chances = append(chances, 1/(1+math.Exp(-logOdds)))
		}
		if got := Calibrate(chances); !(math.Abs(got/want-1) < 0.05) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	if got := Sharpen(0.75, 2); !(math.Abs(got-0.9) < 1e-12) {
		t.Errorf("odds of 3, squared, give a chance of %v", got)
	}
}
