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

// threeRows is an item's rows of a table, which go with 1, r and r².
func threeRows(table []float32, item int32, width int) (constant, linear, square []float32) {
	rows := table[int(item)*3*width:]
	return rows[:width], rows[width:][:width], rows[2*width:][:width]
}

func gaussianJointsGo(joints, mixed, densities, mix []float32, items []int32, ratings []float32) {
	width := len(mix)
	for k, r := range ratings {
		constant, linear, square := threeRows(densities, items[k], width)
		row := joints[k*width:][:width]
		var sum float32
		for z := range mix {
			logDensity := constant[z] + r*(linear[z]+r*square[z])
			joint := mix[z] * float32(QuickExp(held(logDensity)))
			row[z] = joint
			sum += joint
		}
		mixed[k] = sum
	}
}

func gaussianCreditGo(sums, counts, joints, shares []float32, items []int32, ratings []float32) {
	width := len(counts)
	for k, r := range ratings {
		constant, linear, square := threeRows(sums, items[k], width)
		share := shares[k]
		for z, joint := range joints[k*width:][:width] {
			posterior := joint * share
			counts[z] += posterior
			constant[z] += posterior
			linear[z] += posterior * r
			square[z] += posterior * r * r
		}
	}
}
