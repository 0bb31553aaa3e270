package loop

import (
	"math"
	"slices"
	"testing"
)

// Gradient ascent on a quadratic whose curvatures differ a thousandfold.
func TestMomentumNeedsFarFewerIterationsAndNeverFalls(t *testing.T) {
	curvatures := []float64{1, 0.03, 0.001}
	iterations := func(accelerated bool) (count int) {
		x := []float64{1, 1, 1}
		iterate := func() (objective float64, err error) {
			count++
			for k, curvature := range curvatures {
				x[k] -= curvature * x[k]
				objective -= curvature * x[k] * x[k] / 2
			}
			return objective, nil
		}
		step := iterate
		if a := NewAccelerator(x); accelerated {
			step = func() (float64, error) { return a.Step(iterate) }
		}
		var history []float64
		for !(math.Abs(x[2]) < 1e-4) && count < 1e5 {
			objective, _ := step()
			history = append(history, objective)
		}
		if !slices.IsSorted(history) {
			t.Errorf("the objective falls")
		}
		return count
	}
	if plain, fast := iterations(false), iterations(true); 10*fast > plain {
		t.Errorf("%d iterations, and %d without momentum", fast, plain)
	}
}

func TestOnlyRoundingIsIgnored(t *testing.T) {
	if IgnoreRounding(-100, -100.0001) != -100 || IgnoreRounding(-100, -100.1) != -100.1 || !math.IsNaN(IgnoreRounding(-100, math.NaN())) {
		t.Error("a real fall is hidden, or rounding is not")
	}
}
