package gpca

import (
	"math"

	"github.com/prefbook/prefbook/recsys/internal/cells"
	"github.com/prefbook/prefbook/recsys/internal/simd"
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
		return math.Exp(min(theta, 80))
	}
	return theta
}

// bias is a column's θ in the model without components. A column of one value, whose θ would be
// infinite, gets half an imaginary cell of another.
func (f Family) bias(m cells.Moments) float64 {
	sum := m.Mean * m.Known
	switch {
	case f == Bernoulli && m.Constant:
		return math.Log((sum + 0.5) / (m.Known - sum + 0.5))
	case f == Bernoulli:
		return math.Log(m.Mean / (1 - m.Mean))
	case f == Poisson && sum == 0:
		return math.Log(0.5 / (m.Known + 1))
	case f == Poisson:
		return math.Log(m.Mean)
	}
	return m.Mean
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
		count, t := float64(x[i]), float64(theta[i])
		loss += float64(w[i]) * (count*(math.Log(count)-t-1) + math.Exp(min(t, 600)))
	}
	if curvature == nil {
		var unused [span]float32
		return loss + float64(simd.PoissonSweep(theta, unused[:], x, w))
	}
	return loss + float64(simd.PoissonSweep(theta, curvature, x, w))
}
