// Package luce is the likelihood of rankings under a mixture of Plackett–Luce models, and its step of EM.
// Package latent repeats the step, and chooses the number of classes.
//
// A ranking is a series of choices: each item in turn is picked from those left, with probability
// in proportion to its γ. A voter's whole ranking comes from one class. Voter.Classify is that likelihood;
// Voter.add and Rankings.maximise are the two halves of Hunter's (2004) MM step.
//
// Ties follow Efron (1977). For d tied items whose γ add up to S, with the rest after them adding up to R,
//
//	P = Πγ · Π (l / (R + S·l/d)),  for l = 1 … d,
//
// which is the chance that they come next in some order, exactly so if their γ are equal. A tie
// that ends a closed list is certain, and so is no choice.
package luce

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/recsys/internal/models/latent"
)

// Voter finds the classes of one ranking after another.
type Voter struct {
	Posterior []float64

	m       latent.Mixture
	topK    bool
	totals  []float64 // Σγ in each class
	scales  []float64 // for each class, the logarithm of what its product was divided by
	choices int       // in the last ranking
	pools   []float64 // classes × choices: the Σγ of the items left, which is R + S·l/d in a tie
}

// NewVoter makes scratch space for m as it is now. With topK, a ranking's items also beat all that it leaves out.
func NewVoter(m latent.Mixture, topK bool) *Voter {
	classes := len(m.Gamma)
	v := &Voter{m: m, topK: topK, totals: make([]float64, classes), scales: make([]float64, classes), Posterior: make([]float64, classes)}
	if topK {
		for z, gamma := range m.Gamma {
			v.totals[z] = floats.Sum(gamma)
		}
	}
	return v
}

// tieStart is the first position of the tie that position p is in, or p.
func tieStart(tied []bool, p int) int {
	for tied != nil && tied[p] {
		p--
	}
	return p
}

// Classify sets v.Posterior for a ranking, best first, and returns its log-likelihood. tied says
// of each item whether it ties with the one before, and may be nil.
func (v *Voter) Classify(ranking []int32, tied []bool) float64 {
	product, scale := v.classify(ranking, tied)
	return scale + math.Log(product)
}

// classify gives the likelihood as product·e^scale.
func (v *Voter) classify(ranking []int32, tied []bool) (product, scale float64) {
	v.choices = len(ranking)
	if !v.topK || len(ranking) == len(v.m.Gamma[0]) { // the last item or tie of a closed list is no choice
		v.choices = tieStart(tied, len(ranking)-1)
	}
	v.pools = slices.Grow(v.pools[:0], v.choices*len(v.Posterior))
	if tied == nil && v.choices < len(ranking) && v.choices <= shortRanking {
		v.shortJoints(ranking)
		return v.normalise(), 0
	}
	scaled := false
	for z := range v.Posterior {
		v.Posterior[z], v.scales[z] = v.joint(z, ranking, tied)
		scaled = scaled || v.scales[z] != 0
	}
	if !scaled { // then there is no need of a logarithm for each class
		return v.normalise(), 0
	}
	for z, product := range v.Posterior {
		v.Posterior[z] = v.scales[z] + math.Log(product)
	}
	return 1, latent.Normalise(v.Posterior)
}

// normalise turns joint probabilities into the posterior, and returns their sum.
func (v *Voter) normalise() (likelihood float64) {
	for _, joint := range v.Posterior {
		likelihood += joint
	}
	inverse := 1 / likelihood
	for z := range v.Posterior {
		v.Posterior[z] *= inverse
	}
	return likelihood
}

// shortJoints is joint for every class, in the usual case: a closed list with no ties, too short to underflow.
func (v *Voter) shortJoints(ranking []int32) {
	last, chosen := ranking[len(ranking)-1], ranking[:len(ranking)-1]
	for z, gamma := range v.m.Gamma {
		pools := v.poolsOf(z)[:len(chosen)]
		pool := gamma[last]
		above, below := v.m.Shares[z], 1.0
		for p := len(chosen) - 1; p >= 0; p-- {
			strength := gamma[chosen[p]]
			pool += strength
			pools[p] = pool
			above *= strength
			below *= pool
		}
		v.Posterior[z] = above / below
	}
}

func (v *Voter) poolsOf(z int) []float64 { return v.pools[z*v.choices : (z+1)*v.choices] }

// joint is P(class z, ranking), as product·e^scale. It works from the last choice to the first, and
// fills the class's pools.
func (v *Voter) joint(z int, ranking []int32, tied []bool) (product, scale float64) {
	gamma := v.m.Gamma[z]
	pools := v.poolsOf(z)
	pool := sumOf(gamma, ranking[v.choices:])
	if v.choices == len(ranking) {
		pool = max(v.totals[z]-sumOf(gamma, ranking), 0)
	}
	product = v.m.Shares[z]
	for end := v.choices; end > 0; {
		start := tieStart(tied, end-1)
		mean := sumOf(gamma, ranking[start:end]) / float64(end-start)
		for p := end - 1; p >= start; p-- {
			pool += mean
			pools[p] = pool
			product *= gamma[ranking[p]] * float64(end-p) / pool
			if product < nearUnderflow || product > 1/nearUnderflow {
				scale += math.Log(product)
				product = 1
			}
		}
		end = start
	}
	return product, scale
}

const nearUnderflow = 1e-200

// shortRanking is a number of choices whose product cannot underflow, as each has a chance above 1e-25.
const shortRanking = 11

func sumOf(gamma []float64, items []int32) (sum float64) {
	for _, i := range items {
		sum += gamma[i]
	}
	return sum
}

// add gives class z so much weight of the ranking that was last classified. An item's denominator is
// Σ (∂pool/∂γ)/pool over the choices.
func (v *Voter) add(t *latent.Totals, z int, ranking []int32, tied []bool, weight float64) {
	wins, denoms := t.Wins[z], t.Denoms[z]
	pools := v.poolsOf(z)
	faced := 0.0 // Σ weight/pool over the choices so far
	if tied == nil {
		denoms = denoms[:len(wins)]
		for p, i := range ranking[:len(pools)] {
			faced += weight / pools[p]
			wins[i] += weight
			denoms[i] += faced
		}
	}
	for start := 0; tied != nil && start < v.choices; {
		end := start + 1
		for end < v.choices && tied[end] {
			end++
		}
		before := faced
		within := 0.0 // Σ l·weight/pool
		for p := start; p < end; p++ {
			share := weight / pools[p]
			faced += share
			within += share * float64(end-p)
		}
		within /= float64(end - start)
		for _, i := range ranking[start:end] {
			wins[i] += weight
			denoms[i] += before + within
		}
		start = end
	}
	for _, i := range ranking[v.choices:] {
		denoms[i] += faced
	}
	t.Voters[z] += weight
	if v.choices == len(ranking) { // the items left out faced every choice
		t.Open[z] += faced
		for _, i := range ranking {
			denoms[i] -= faced
		}
	}
}
