package simd

import "math"

// PairList is a batch of one user's weighted pairs, for when they do not form runs.
type PairList struct {
	Winners, Losers []int32
	Weights         []float32
	chances, shares []float32
}

// pairBatch keeps a batch's chances in the first-level cache.
const pairBatch = 8 * Line

// Expect is pLPA's E-step (eq. 19) for the listed pairs, and returns their log-likelihood. It adds
// the expected pairs in each class to counts, and W − γD, the gradient in log γ, to gradient.
// mix and counts are whole lines long; gamma and gradient have a row of that length for each item.
func (p *PairList) Expect(gamma, mix, gradient, counts []float32) (logLikelihood float64) {
	width := Pad(len(mix))
	if len(p.chances) < pairBatch*width {
		p.chances, p.shares = Make(pairBatch*width), Make(pairBatch)
	}
	for lo := 0; lo < len(p.Winners); lo += pairBatch {
		hi := min(lo+pairBatch, len(p.Winners))
		winners, losers, weights, shares := p.Winners[lo:hi], p.Losers[lo:hi], p.Weights[lo:hi], p.shares[:hi-lo]
		pairChances(p.chances, shares, gamma, mix[:width], winners, losers)
		logLikelihood += takeShares(p.shares, weights)
		pairCredit(gradient, counts[:width], p.chances, shares, mix, winners, losers)
	}
	return logLikelihood
}

// takeShares returns the weighted sum of log mixed, and replaces mixed with weight/mixed. It takes up
// to a batch of weights, and mixed has room for whole lines.
func takeShares(mixed, weights []float32) float64 {
	var padded [pairBatch]float32 // a weight of zero cancels whatever lies past the end
	n := copy(padded[:], weights)
	for k := n; k < Pad(n); k++ {
		mixed[k] = 1
	}
	return float64(pairShares(mixed[:Pad(n)], padded[:]))
}

// pairChancesGo finds each class's chance of each pair (eq. 18), and their mixture (eq. 17).
func pairChancesGo(chances, mixed, gamma, mix []float32, winners, losers []int32) {
	width := len(mix)
	for k := range winners {
		winner := gamma[int(winners[k])*width:][:width]
		loser := gamma[int(losers[k])*width:][:width]
		row := chances[k*width:][:width]
		var sum float32
		for z := range mix {
			chance := winner[z] / (winner[z] + loser[z])
			row[z] = chance
			sum += mix[z] * chance
		}
		mixed[k] = sum
	}
}

// pairSharesGo returns the weighted sum of log mixed, and replaces mixed with weight/mixed.
func pairSharesGo(mixed, weights []float32) (sum float32) {
	for k, probability := range mixed {
		sum += weights[k] * float32(math.Log(float64(probability)))
		mixed[k] = weights[k] / probability
	}
	return sum
}

func pairCreditGo(gradient, counts, chances, shares, mix []float32, winners, losers []int32) {
	width := len(mix)
	counts = counts[:width]
	for k, share := range shares {
		up, down := gradient[int(winners[k])*width:][:width], gradient[int(losers[k])*width:][:width]
		for z, chance := range chances[k*width:][:width] {
			posterior := mix[z] * chance * share
			pull := posterior * (1 - chance)
			counts[z] += posterior
			up[z] += pull
			down[z] -= pull
		}
	}
}
