package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Component is what one source of chance adds to the variance of a mean, as estimated on so many
// degrees of freedom. The zero value adds nothing.
type Component struct{ Variance, Freedom float64 }

// Seeds is the component of a weighted mean over folds that is due to seeds. runs[f] has fold f's value
// under each of its seeds. Every fold has as many, and no seed is used twice.
func Seeds(runs [][]float64, weights []float64) Component {
	seeds := float64(len(runs[0]))
	if seeds < 2 {
		return Component{}
	}
	total := floats.Sum(weights)
	var variance, squares, fourths float64
	for f, values := range runs {
		if weights[f] == 0 {
			continue
		}
		share := weights[f] / total
		square := share * share
		squares += square
		fourths += square * square
		if slices.Min(values) < slices.Max(values) { // rounding would give equal values a variance
			variance += square * stat.Variance(values, nil) / seeds
		}
	}
	// Satterthwaite's formula, on the known weights. Equal folds give folds × (seeds − 1).
	return Component{Variance: variance, Freedom: (seeds - 1) * squares * squares / fourths}
}

// components are added up by Banerjee's rule (1960), which keeps its level whatever their true sizes.
// Satterthwaite's does not: a variance of three seeds that is small by luck also claims more freedom.
type components []Component

// margin is half the width of the interval that misses with probability alpha: √Σ t²·variance.
func (cs components) margin(alpha float64) float64 {
	sum := 0.0
	for _, c := range cs {
		t := distuv.StudentsT{Sigma: 1, Nu: c.Freedom}.Quantile(alpha / 2)
		sum += t * t * c.Variance
	}
	return math.Sqrt(sum)
}

// test gives the statistic, and the alpha at which the interval around mean just reaches zero.
func (cs components) test(mean float64) (t, p float64) {
	const smallest, bisections = 1e-100, 40
	variance := 0.0
	for _, c := range cs {
		variance += c.Variance
	}
	t = mean / math.Sqrt(variance)

	// The answer lies between Student's at the most and at the fewest degrees of freedom.
	low, high := 1.0, 0.0
	for _, c := range cs {
		student := 2 * distuv.StudentsT{Sigma: 1, Nu: c.Freedom}.Survival(math.Abs(t))
		low = min(low, student)
		high = max(high, student)
	}
	low = max(low, smallest)
	for step := 0; step < bisections && low < high; step++ {
		middle := math.Sqrt(low * high)
		if cs.margin(middle) > math.Abs(mean) {
			low = middle
		} else {
			high = middle
		}
	}
	return t, high
}
