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

func logisticLossGo(theta, x, w []float32) float32 { return logisticSweepGo(theta, nil, x, w) }

// LogisticSweep is LogisticLoss that also writes each cell's slope w·(x − σ(θ)) over theta, and its
// curvature w·σ(θ)·σ(−θ).
func LogisticSweep(theta, curvature, x, w []float32) float32 {
	n := Pad(len(theta))
	return logisticSweep(theta[:n:len(theta)], curvature[:n], x[:n], w[:n])
}

// logisticSweepGo finds the loss alone if curvature is nil.
func logisticSweepGo(theta, curvature, x, w []float32) float32 {
	x, w = x[:len(theta)], w[:len(theta)]
	var loss float64
	for i := range theta {
		t := float64(theta[i])
		weight := float64(w[i])
		size := math.Abs(t)
		if size > certain {
			size = certain
		}
		odds := QuickExp(-size) // of the less likely value
		miss := float64(x[i]) - 0.5 - math.Copysign(0.5, t)
		loss += weight * (quickLog1p(odds) - miss*t)
		if curvature != nil {
			unlikely := odds / (1 + odds)
			theta[i] = float32(weight * (miss + math.Copysign(unlikely, t)))
			curvature[i] = float32(weight * unlikely * (1 - unlikely))
		}
	}
	return float32(loss)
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
		e := QuickExp(-min(size, expLimit))
		curvature[i] = w[i] * float32((1-e)/((1+e)*2*size)) // tanh(θ/2) is (1 − e)/(1 + e)
	}
}

// Root sets each x to the square root of its size.
func Root(x []float32) { root(x[:Pad(len(x)):len(x)]) }

func rootGo(x []float32) {
	for i, v := range x {
		x[i] = float32(math.Sqrt(math.Abs(float64(v))))
	}
}

// Word is the number of bits in each of CappedExp's.
const Word = 64

// CappedExp sets each x to e^x, to five digits, with x held between −40 and 0. It sets a bit for each x that
// reaches 0. The length of x is whole words.
func CappedExp(x []float32, reached []uint64) {
	words := (len(x) + Word - 1) / Word
	cappedExp(x[:words*Word:len(x)], reached[:words])
}

func cappedExpGo(x []float32, reached []uint64) {
	clear(reached)
	for i, v := range x {
		if v >= 0 {
			v = 0
			reached[i/Word] |= 1 << (i % Word)
		} else if v < -certain {
			v = -certain
		}
		x[i] = float32(QuickExp(float64(v)))
	}
}
