package plpa

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/recsys/internal/data/prefs"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// Step is one step of EM as section 4.2 has it, with one MM step as its M-step. q is the set Q, in
// which each pair has a count. Step improves m in place, and returns the log-likelihood from before.
//
// It fits recorded comparisons, and is the oracle of the fast code for ratings in em.go.
func Step(m Mixture, q sparse.Pairs) (logLikelihood float64) {
	wins := newSums(m)   // W of eq. 24
	denoms := newSums(m) // Σⱼ Nᵢⱼ/(γᵢ + γⱼ) of eq. 24
	for u := range m.Mix.Rows() {
		mix := m.Mix.Row(u)[:m.Classes]
		counts := make([]float64, m.Classes)
		for k := q.Start[u]; k < q.Start[u+1]; k++ {
			i, j := int(q.Winner[k]), int(q.Loser[k])
			count := float64(q.Count[k])
			mixed := Prefers(mix, m.Gamma.Row(i), m.Gamma.Row(j)) // eq. 17
			logLikelihood += count * math.Log(mixed)
			for z, share := range mix {
				gammaI, gammaJ := float64(m.Gamma.Row(i)[z]), float64(m.Gamma.Row(j)[z])
				chance := gammaI / (gammaI + gammaJ)                 // eq. 18
				posterior := count * float64(share) * chance / mixed // eq. 19
				counts[z] += posterior
				wins[i][z] += posterior
				denoms[i][z] += posterior / (gammaI + gammaJ)
				denoms[j][z] += posterior / (gammaI + gammaJ)
			}
		}
		setMix(mix, counts) // eq. 21
	}
	setGamma(m, wins, denoms) // eq. 24
	return logLikelihood
}

// newSums is an items × classes table of zeros.
func newSums(m Mixture) [][]float64 {
	cells := make([]float64, m.Gamma.Rows()*m.Classes)
	return slices.Collect(slices.Chunk(cells, m.Classes))
}

// leastShare keeps products with P(z|u) clear of subnormal numbers.
const leastShare = 1e-9

// setMix is eq. 21. A user with no pairs is left with no mix at all.
func setMix(mix []float32, counts []float64) {
	total := floats.Sum(counts)
	if total == 0 {
		clear(mix)
		return
	}
	for z, count := range counts {
		mix[z] = float32(max(count/total, leastShare))
	}
}

// setGamma is eq. 24, with the inverse that the paper's print lacks: γ = W / Σ N/(γᵢ + γⱼ).
func setGamma(m Mixture, wins, denoms [][]float64) {
	lowest, highest := math.Exp(-prefs.LogLimit), math.Exp(prefs.LogLimit)
	for i := range wins {
		for z, denom := range denoms[i] {
			if denom > 0 {
				m.Gamma.Row(i)[z] = float32(min(max(wins[i][z]/denom, lowest), highest))
			}
		}
	}
}
