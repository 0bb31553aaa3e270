package gpca

import (
	"math"

	"github.com/prefbook/prefbook/recsys/internal/data/cells"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
)

// Family is the distribution of a cell, given its natural parameter θ.
type Family int

// The families. θ is the mean, the log-odds, and the log of the mean.
const (
	Gaussian Family = iota
	Bernoulli
	Poisson
)

// Mean is a cell's expected value.
func (f Family) Mean(theta float64) float64 {
	switch f {
	case Bernoulli:
		return 1 / (1 + math.Exp(-theta))
	case Poisson:
		return math.Exp(min(theta, largestLogMean))
	}
	return theta
}

// largestLogMean keeps a Poisson mean within float32.
const largestLogMean = 80

// Theta is the inverse of Mean.
func (f Family) Theta(mean float64) float64 {
	switch f {
	case Bernoulli:
		return math.Log(mean / (1 - mean))
	case Poisson:
		return math.Log(mean)
	}
	return mean
}

// Loss is half the deviance of one cell.
func (f Family) Loss(x, theta float64) float64 {
	switch {
	case f == Bernoulli:
		return max(theta, 0) + math.Log1p(math.Exp(-math.Abs(theta))) - x*theta
	case f == Poisson && x == 0:
		return f.Mean(theta)
	case f == Poisson:
		return x*(math.Log(x)-theta-1) + f.Mean(theta)
	}
	return (x - theta) * (x - theta) / 2
}

// Biases is the model of a table that has no axes.
func (f Family) Biases(t cells.Table) []float64 {
	biases := make([]float64, t.Values.Cols)
	for c, m := range t.ColumnMoments() {
		biases[c] = f.Bias(m)
	}
	return biases
}

// NullDeviance is the deviance of a table's known cells under the biases alone.
func (f Family) NullDeviance(t cells.Table, biases []float64) (deviance float64) {
	stored := t.Values.ColumnCounts()
	for c, missing := range t.Missing.ColumnCounts() {
		zeros := t.Values.Rows() - missing - stored[c]
		deviance += 2 * float64(zeros) * f.Loss(0, biases[c])
	}
	for k, c := range t.Values.Col {
		deviance += 2 * f.Loss(t.Values.Val[k], biases[c])
	}
	return deviance
}

// Bias is a column's θ in the model without components. A column of one value, whose θ would be
// infinite, gets half an imaginary cell of another.
func (f Family) Bias(m cells.Moments) float64 {
	sum := m.Mean * m.Known
	switch {
	case f == Bernoulli && m.Constant:
		return math.Log((sum + 0.5) / (m.Known - sum + 0.5))
	case f == Poisson && sum == 0:
		return math.Log(0.5 / (m.Known + 1))
	}
	return f.Theta(m.Mean)
}

// A link returns the weighted loss of a run of cells: half their deviance. Unless curvature is nil,
// it also writes the log-likelihood's slope over theta, and the curvature of a quadratic model of it.
// Either way, theta is spoilt.
type link func(theta, curvature, x, w []float32) float64

// newton is the link with the likelihood's own curvature.
func (f Family) newton() link {
	return [...]link{Gaussian: gaussian, Bernoulli: bernoulli, Poisson: poisson}[f]
}

func gaussian(theta, curvature, x, w []float32) float64 {
	copy(curvature, w)
	return float64(simd.GaussianSweep(theta, x, w))
}

func bernoulli(theta, curvature, x, w []float32) float64 {
	if curvature == nil {
		return float64(simd.LogisticLoss(theta, x, w))
	}
	return float64(simd.LogisticSweep(theta, curvature, x, w))
}

// bound is the Bernoulli link with the curvature T/2 of the Jaakkola–Jordan bound, T = tanh(Θ/2)/Θ.
// As X − σ(Θ) = (S − TΘ)/2, a full step with it solves the paper's least-squares problem.
func bound(theta, curvature, x, w []float32) float64 {
	var unused [span]float32
	simd.BoundCurvature(curvature, theta, w)
	return bernoulli(theta, unused[:], x, w)
}

func poisson(theta, curvature, x, w []float32) (loss float64) {
	// The terms of a positive count are large and nearly cancel, so they are taken in float64.
	x = x[:len(theta)]
	for i := simd.FirstAtLeast(x, simd.LeastCount); i < len(x); i += 1 + simd.FirstAtLeast(x[i+1:], simd.LeastCount) {
		loss += float64(w[i]) * Poisson.Loss(float64(x[i]), float64(min(theta[i], largestLogMean)))
	}
	if curvature == nil {
		var unused [span]float32
		return loss + float64(simd.PoissonSweep(theta, unused[:], x, w))
	}
	return loss + float64(simd.PoissonSweep(theta, curvature, x, w))
}
