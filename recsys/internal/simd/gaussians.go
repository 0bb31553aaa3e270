package simd

// Gaussians is the E-step of a mixture of Gaussians, for one user's ratings, and returns their
// log-likelihood. For each item, densities has three rows as long as mix, which is whole lines: the
// coefficients of 1, r and r² in each class's log-density. sums has the same form, and gains each
// posterior times 1, r and r². counts gains the posteriors.
func Gaussians(sums, counts, densities, mix []float32, items []int32, ratings []float32, scratch *[]float32) (logLikelihood float64) {
	width := Pad(len(mix))
	if len(*scratch) < pairBatch*(width+1) {
		*scratch = Make(pairBatch * (width + 1))
	}
	shares, joints := (*scratch)[:pairBatch], (*scratch)[pairBatch:]
	for lo := 0; lo < len(items); lo += pairBatch {
		hi := min(lo+pairBatch, len(items))
		gaussianJoints(joints, shares, densities, mix[:width], items[lo:hi], ratings[lo:hi])
		logLikelihood += takeShares(shares, live[:hi-lo])
		gaussianCredit(sums, counts[:width], joints, shares, items[lo:hi], ratings[lo:hi])
	}
	return logLikelihood
}

func gaussianJointsGo(joints, mixed, densities, mix []float32, items []int32, ratings []float32) {
	width := len(mix)
	for k, r := range ratings {
		joint, density := joints[k*width:][:width], densities[int(items[k])*3*width:]
		for z := range joint {
			joint[z] = density[z] + r*(density[width+z]+r*density[2*width+z])
		}
		expGo(joint, joint)
		mixed[k] = 0
		for z := range joint {
			joint[z] *= mix[z]
			mixed[k] += joint[z]
		}
	}
}

func gaussianCreditGo(sums, counts, joints, shares []float32, items []int32, ratings []float32) {
	width := len(counts)
	for k, r := range ratings {
		sum := sums[int(items[k])*3*width:]
		for z, joint := range joints[k*width:][:width] {
			posterior := joint * shares[k]
			counts[z] += posterior
			sum[z] += posterior
			sum[width+z] += posterior * r
			sum[2*width+z] += posterior * r * r
		}
	}
}
