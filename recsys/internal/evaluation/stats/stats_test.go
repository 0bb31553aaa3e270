package stats

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestHolm(t *testing.T) {
	// In order: 4 × .005, 3 × .01, 2 × .03, and 1 × .04 raised to the one before.
	if got, want := Holm([]float64{.01, .04, .03, .005}), []float64{.03, .06, .06, .02}; !floats.EqualApprox(got, want, 1e-12) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestNoDifferenceProvesNothing(t *testing.T) {
	if e := Paired([]float64{1, 2, 3}, []float64{1, 2, 3}); e != (Test{P: 1}) {
		t.Errorf("got %+v", e)
	}
}

// Users have few or many ratings, and errors of their own size; the true RMSE is 1.
func TestIntervalOfPooledRMSECoversTheTruth(t *testing.T) {
	const trials, users = 1000, 300
	random, covered := rand.New(rand.NewPCG(3, 3)), 0
	totals, weights := make([]float64, users), make([]float64, users)
	for range trials {
		for u := range totals {
			weights[u] = float64(1 + random.IntN(30))
			totals[u] = weights[u] * 2 * random.Float64()
		}
		e := Of(Shares(totals, weights, true))
		if want := math.Sqrt(floats.Sum(totals) / floats.Sum(weights)); math.Abs(e.Mean-want) > 1e-12 {
			t.Fatalf("mean %v, want %v", e.Mean, want)
		}
		if e.Low < 1 && 1 < e.High {
			covered++
		}
	}
	if covered < 930 || covered > 970 {
		t.Errorf("%d of %d intervals cover the truth, want about 950", covered, trials)
	}
}
