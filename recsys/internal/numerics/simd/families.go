package simd

// LogisticSweep's counterparts for other kinds of cell.

// GaussianSweep writes each cell's slope w·(x − θ) over theta, and returns Σ w·(x − θ)²/2.
func GaussianSweep(theta, x, w []float32) float32 {
	n := Pad(len(theta))
	return gaussianSweep(theta[:n:len(theta)], x[:n], w[:n]) / 2
}

func gaussianSweepGo(theta, x, w []float32) (squares float32) {
	for i, t := range theta {
		theta[i] = w[i] * (x[i] - t)
		squares += theta[i] * (x[i] - t)
	}
	return squares
}

// LeastCount is the smallest count that PoissonSweep tells from zero.
const LeastCount = 0x1p-100

// PoissonSweep writes each cell's slope w·(x − e^θ) over theta, and its curvature w·e^θ. It returns
// the loss of the cells that are zero, Σ w·e^θ.
func PoissonSweep(theta, curvature, x, w []float32) float32 {
	n := Pad(len(theta))
	return poissonSweep(theta[:n:len(theta)], curvature[:n], x[:n], w[:n])
}

func poissonSweepGo(theta, curvature, x, w []float32) (loss float32) {
	for i, t := range theta {
		mean := float32(QuickExp(held(t)))
		theta[i], curvature[i] = w[i]*(x[i]-mean), w[i]*mean
		loss += curvature[i] * (1 - min(x[i]/LeastCount, 1))
	}
	return loss
}
