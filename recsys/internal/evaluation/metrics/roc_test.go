package metrics

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func curveOf(positives, negatives []float64) Curve {
	index := NewIndex(slices.Clone(positives))
	tallies := []Tally{index.NewTally(), index.NewTally()}
	for k, score := range negatives {
		index.Count(tallies[k%2], score)
	}
	return index.Curve(tallies...)
}

func TestKnownCurves(t *testing.T) {
	for _, c := range []struct {
		name                              string
		positives, negatives              []float64
		minimum, threshold, balanced, auc float64
	}{
		{"perfect", []float64{2, 3}, []float64{0, 1, 1}, 0, 2, 0, 1},
		{"backwards", []float64{0}, []float64{1, 2, 3}, 0.25, math.Inf(1), 1, 0},
		{"constant", []float64{1}, []float64{1, 1, 1}, 0.25, math.Inf(1), 0.5, 0.5},
		{"zero has no sign", []float64{0}, []float64{math.Copysign(0, -1)}, 0.5, math.Inf(1), 0.5, 0.5},
		{"one swap", []float64{4, 6, 7, 8}, []float64{1, 2, 3, 5}, 0.125, 6, 0.25, 15.0 / 16},
		{"a tie at the crossing", []float64{1, 2}, []float64{0, 1}, 0.25, 2, 0.25, 0.875},
	} {
		curve := curveOf(c.positives, c.negatives)
		minimum, threshold := curve.MinimumError()
		got, want := []float64{minimum, threshold, curve.BalancedError(), curve.AUC()}, []float64{c.minimum, c.threshold, c.balanced, c.auc}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", c.name, got, want)
		}
	}
}

// The oracle tries every threshold and every pair.
func TestAgainstBruteForce(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		unit, offset := []float64{1, 1e-300, 1e300, 1e-12}[seed%4], []float64{0, 0, 0, 1}[seed%4]
		draw := func(n int, mean float64) (scores []float64) {
			for range n {
				scores = append(scores, offset+unit*math.Round(mean+4*random.NormFloat64()))
			}
			return scores
		}
		positives, negatives := draw(1+random.IntN(30), 3), draw(1+random.IntN(60), 0)
		atLeast := func(scores []float64, threshold float64) float64 {
			return float64(len(slices.DeleteFunc(slices.Clone(scores), func(s float64) bool { return s < threshold })))
		}
		p, n := float64(len(positives)), float64(len(negatives))
		fewest, wins, low, high := p, 0.0, 0.0, 1.0
		for _, threshold := range slices.Concat(positives, negatives) {
			alarms, misses := atLeast(negatives, threshold), p-atLeast(positives, threshold)
			fewest, low, high = min(fewest, alarms+misses), max(low, min(alarms/n, misses/p)), min(high, max(alarms/n, misses/p))
		}
		for _, score := range negatives {
			wins += (atLeast(positives, score) + atLeast(positives, math.Nextafter(score, math.Inf(1)))) / 2
		}
		curve := curveOf(positives, negatives)
		if minimum, _ := curve.MinimumError(); minimum != fewest/(p+n) || math.Abs(curve.AUC()-wins/p/n) > 1e-12 {
			t.Errorf("seed %d: minimum error %v and AUC %v, want %v and %v", seed, minimum, curve.AUC(), fewest/(p+n), wins/p/n)
		}
		if balanced := curve.BalancedError(); balanced < low-1e-12 || balanced > high+1e-12 {
			t.Errorf("seed %d: balanced error %v, want from %v to %v", seed, balanced, low, high)
		}
	}
}
