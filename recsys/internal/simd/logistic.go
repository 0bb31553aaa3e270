package simd

import "math"

// The kernels of a sweep over binary cells. Cell i has the value x[i], the log-odds theta[i] and the
// weight w[i]. The length of theta is whole lines.

// certain is the log-odds beyond which a cell's slope and curvature shrink no further.
const certain = 40

// LogisticLoss is the weighted negative log-likelihood, Σ w·(log(1 + e^θ) − x·θ).
func LogisticLoss(theta, x, w []float32) float32 {
	n := Pad(len(theta))
	return logisticLoss(theta[:n:len(theta)], x[:n], w[:n])
}

func logisticLossGo(theta, x, w []float32) (loss float32) {
	for i, t := range theta {
		cell, _, _ := logisticCell(t, x[i])
		loss += w[i] * cell
	}
	return loss
}

// LogisticSweep is LogisticLoss that also writes each cell's slope w·(x − σ(θ)) over theta, and its
// curvature w·σ(θ)·σ(−θ).
func LogisticSweep(theta, curvature, x, w []float32) float32 {
	n := Pad(len(theta))
	return logisticSweep(theta[:n:len(theta)], curvature[:n], x[:n], w[:n])
}

func logisticSweepGo(theta, curvature, x, w []float32) (loss float32) {
	for i, t := range theta {
		cell, slope, bend := logisticCell(t, x[i])
		loss, theta[i], curvature[i] = loss+w[i]*cell, w[i]*slope, w[i]*bend
	}
	return loss
}

func logisticCell(theta, x float32) (loss, slope, curvature float32) {
	t := float64(theta)
	odds := math.Exp(-min(math.Abs(t), certain)) // of the less likely value
	miss, unlikely := float64(x)-0.5-math.Copysign(0.5, t), odds/(1+odds)
	return float32(math.Log1p(odds) - miss*t), float32(miss + math.Copysign(unlikely, t)), float32(unlikely * (1 - unlikely))
}

// flat is the log-odds within which tanh(θ/2)/θ is taken as constant, to avoid 0/0.
const flat = 0.01

// BoundCurvature writes the curvature of the Jaakkola–Jordan bound, w·tanh(θ/2)/(2θ).
func BoundCurvature(curvature, theta, w []float32) {
	n := Pad(len(theta))
	boundCurvature(curvature[:n], theta[:n:len(theta)], w[:n])
}

func boundCurvatureGo(curvature, theta, w []float32) {
	for i, t := range theta {
		size := max(math.Abs(float64(t)), flat)
		curvature[i] = w[i] * float32(math.Tanh(size/2)/(2*size))
	}
}
