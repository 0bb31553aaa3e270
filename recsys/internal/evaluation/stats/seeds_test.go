package stats

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestSeedsByHand(t *testing.T) {
	// The folds' variances are 2 and 8, and their shares 1/4 and 3/4.
	got := Seeds([][]float64{{1, 3}, {0, 4}, {0, 0}}, []float64{1, 3, 0})
	if math.Abs(got.Variance-(1.0/16+36.0/16)) > 1e-12 || math.Abs(got.Freedom-100.0/82) > 1e-12 {
		t.Errorf("got %+v", got)
	}
}

func TestPAgreesWithTheInterval(t *testing.T) {
	// From tables, t is 3.182446 on 3 degrees of freedom, and 4.302653 on 2. The values' own variance is 1/3.
	margin := math.Sqrt(3.182446*3.182446/3 + 4.302653*4.302653*0.5)
	values := []float64{margin - 1, margin - 1, margin + 1, margin + 1}
	got := Paired(values, make([]float64, 4), Component{Variance: 0.5, Freedom: 2}, Component{})
	if math.Abs(got.Low) > 1e-5 || math.Abs(got.P-0.05) > 1e-6 {
		t.Errorf("got %+v", got)
	}
}

// A seeded model meets one with no seed and the same true mean: the case with the least freedom.
func TestTheLevelHoldsWhateverSeedsMatter(t *testing.T) {
	const users, trials = 30, 3000
	random := rand.New(rand.NewPCG(1, 2))
	for _, design := range []struct{ folds, seeds int }{{1, 3}, {2, 2}, {5, 2}} {
		for _, luck := range []float64{0, 0.3, 1, 10} {
			missed := 0
			for range trials {
				runs, weights := make([][]float64, design.folds), make([]float64, design.folds)
				shift := 0.0
				for f := range runs {
					weights[f] = 1
					for range design.seeds {
						effect := luck * random.NormFloat64()
						runs[f] = append(runs[f], effect)
						shift += effect / float64(design.folds*design.seeds)
					}
				}
				differences := make([]float64, users)
				for u := range differences {
					differences[u] = shift + random.NormFloat64()
				}
				if e := Of(differences, Seeds(runs, weights)); e.Low > 0 || e.High < 0 {
					missed++
				}
			}
			rate := float64(missed) / trials
			t.Logf("%+v, luck %v: %.3f", design, luck, rate)
			if rate > 0.062 || rate < 0.005 { // three standard errors above .05
				t.Error("want a rate of at most .05, from a test that can still reject")
			}
		}
	}
}
