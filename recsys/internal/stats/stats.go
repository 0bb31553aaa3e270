// Package stats has the intervals and tests that compare models across users.
package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Estimate is a mean, its 95% interval, and Student's two-sided test that it is zero.
type Estimate struct{ Mean, Low, High, T, P float64 }

// Of estimates the mean of independent values. One value has no interval (NaN), and proves nothing.
func Of(values []float64) Estimate {
	if len(values) < 2 {
		return Estimate{Mean: stat.Mean(values, nil), Low: math.NaN(), High: math.NaN(), P: 1}
	}
	n := float64(len(values))
	mean, deviation := stat.MeanStdDev(values, nil)
	standardError := deviation / math.Sqrt(n)
	student := distuv.StudentsT{Sigma: 1, Nu: n - 1}
	margin := student.Quantile(0.975) * standardError
	e := Estimate{Mean: mean, Low: mean - margin, High: mean + margin, P: 1}
	if mean != 0 {
		e.T = mean / standardError
		e.P = 2 * student.Survival(math.Abs(e.T))
	}
	return e
}

// Paired estimates the mean of a − b.
func Paired(a, b []float64) Estimate { return Of(floats.SubTo(make([]float64, len(a)), a, b)) }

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
