package plpa

import "math"

// Sharpen multiplies the log-odds of a chance by a slope. The order of chances stays, as does
// P(i ≻ j) + P(j ≻ i) = 1.
func Sharpen(chance, slope float64) float64 {
	chance = min(chance, 1) // a mix may add up to a rounding error more
	return 1 / (1 + math.Pow((1-chance)/chance, slope))
}

// MostSlope bounds a slope, and its inverse.
const MostSlope = 8

// Calibrate finds the slope for Sharpen that best predicts held-out pairs: temperature scaling (Guo et
// al. 2017). chances are those that the model gave to their winners. A prior holds the slope near 1.
func Calibrate(chances []float64) (slope float64) {
	const (
		precision  = 4 // of the prior
		bisections = 16
	)
	logOdds := make([]float64, len(chances))
	for k, chance := range chances {
		chance = min(max(chance, leastShare), 1-leastShare)
		logOdds[k] = math.Log(chance / (1 - chance))
	}
	low, high := 1.0/MostSlope, float64(MostSlope)
	for range bisections {
		slope = (low + high) / 2
		gradient := precision * (1 - slope)
		for _, x := range logOdds {
			gradient += x / (1 + math.Exp(slope*x))
		}
		if gradient > 0 {
			low = slope
		} else {
			high = slope
		}
	}
	return slope
}
