package simd

import "math"

// Adam's memory of past gradients is short, since a fit takes only a hundred steps or so.
const (
	adamMomentum = 0.8
	adamMemory   = 0.95
	adamFloor    = 1e-12 // keeps the squares clear of zero and of slow subnormal numbers
)

// Adam moves x uphill by one step of Adam (Kingma & Ba 2015). moments, twice as long as x, is its
// memory and starts at zero. x is whole lines long.
func Adam(x, gradient, moments []float32, rate float32) {
	n := Pad(len(x))
	adam(x[:n:len(x)], gradient[:n], moments[:n], moments[n:2*n], rate)
}

// AdamRate corrects a rate for the moments' start at zero. Steps count from 0.
func AdamRate(rate float64, step int) float32 {
	t := float64(step + 1)
	return float32(rate * math.Sqrt(1-math.Pow(adamMemory, t)) / (1 - math.Pow(adamMomentum, t)))
}

func adamGo(x, gradient, means, squares []float32, rate float32) {
	for i, g := range gradient {
		means[i] += (1 - adamMomentum) * (g - means[i])
		squares[i] += (1 - adamMemory) * (g*g + adamFloor - squares[i])
		x[i] += rate * means[i] / float32(math.Sqrt(float64(squares[i])))
	}
}
