// Package stats has the intervals and tests that compare models across users and seeds.
package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// Estimate is a mean and its 95% interval.
type Estimate struct{ Mean, Low, High float64 }

// Of estimates the mean of independent values, which seeds may have moved all together.
// One value has no interval (NaN).
func Of(values []float64, seeds ...Component) Estimate {
	mean := stat.Mean(values, nil)
	margin := math.NaN()
	if len(values) >= 2 {
		margin = componentsOf(values, seeds).margin(0.05)
	}
	return Estimate{mean, mean - margin, mean + margin}
}

func componentsOf(values []float64, seeds []Component) components {
	n := float64(len(values))
	all := components{{Variance: stat.Variance(values, nil) / n, Freedom: n - 1}}
	for _, c := range seeds {
		if c.Variance > 0 {
			all = append(all, c)
		}
	}
	return all
}

// Test is an estimate, and the two-sided test that it is zero.
type Test struct {
	Estimate
	T, P float64
}

// Paired tests the mean of a − b. With no seeds it is Student's test. One pair proves nothing.
func Paired(a, b []float64, seeds ...Component) Test {
	differences := floats.SubTo(make([]float64, len(a)), a, b)
	test := Test{Estimate: Of(differences, seeds...), P: 1}
	if len(differences) >= 2 && test.Mean != 0 {
		test.T, test.P = componentsOf(differences, seeds).test(test.Mean)
	}
	return test
}

// Holm adjusts p-values so that the chance of any false finding among them stays at the level used.
func Holm(p []float64) []float64 {
	sorted, order := slices.Clone(p), make([]int, len(p))
	floats.Argsort(sorted, order)
	adjusted, least := make([]float64, len(p)), 0.0
	for rank, k := range order {
		least = max(least, min(float64(len(p)-rank)*p[k], 1))
		adjusted[k] = least
	}
	return adjusted
}

// Shares turns the ratio Σ totals / Σ weights, or its square root, into one value for each user, such
// that their mean is the ratio and their spread gives its standard error (the delta method). With
// equal weights and no root, they are the users' own values.
func Shares(totals, weights []float64, root bool) []float64 {
	ratio, meanWeight := floats.Sum(totals)/floats.Sum(weights), stat.Mean(weights, nil)
	centre, slope := ratio, 1.0
	if root && ratio > 0 {
		centre = math.Sqrt(ratio)
		slope = 1 / (2 * centre)
	}
	shares := make([]float64, len(totals))
	for u, total := range totals {
		shares[u] = centre + slope*(total-ratio*weights[u])/meanWeight
	}
	return shares
}
