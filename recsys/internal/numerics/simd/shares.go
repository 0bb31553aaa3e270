package simd

// Shares returns Σ weights[k]·log mixed[k], and replaces each mixed[k], which is positive, with
// weights[k]/mixed[k]. mixed has room for whole lines.
func Shares(mixed, weights []float32) (sum float64) {
	for lo := 0; lo < len(weights); lo += pairBatch {
		sum += takeShares(mixed[lo:], weights[lo:min(lo+pairBatch, len(weights))])
	}
	return sum
}
