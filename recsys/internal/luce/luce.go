// Package luce fits a mixture of Plackett–Luce models to rankings, by EM with Hunter's MM step.
//
// A ranking is a series of choices: each item in turn is picked from those left, with probability
// in proportion to its γ. A voter's whole ranking comes from one class.
package luce

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/recsys/internal/loop"
	"github.com/prefbook/prefbook/recsys/internal/parallel"
	"github.com/prefbook/prefbook/recsys/internal/prefs"
	"github.com/prefbook/prefbook/recsys/internal/sparse"
)

// Mixture is the model.
type Mixture struct {
	Gamma  [][]float64 // classes × items
	Shares []float64   // of the classes
	TopK   bool        // a ranking's items also beat all that it leaves out
	Prior  float64     // each γ has the prior γ^Prior·e^(−Prior·γ); 0 is maximum likelihood
}

// RandomStart gives m its parameters, for EM to start from.
func (m *Mixture) RandomStart(items, classes int, seed uint64) {
	random := rand.New(rand.NewPCG(seed, 0))
	m.Gamma, m.Shares = make([][]float64, classes), make([]float64, classes)
	for z := range classes {
		m.Gamma[z], m.Shares[z] = make([]float64, items), 1/float64(classes)
		for i := range items {
			m.Gamma[z][i] = math.Exp(0.3 * random.NormFloat64())
		}
	}
}

// Voter finds the classes of one ranking after another.
type Voter struct {
	m         *Mixture
	totals    []float64   // Σγ in each class
	pools     [][]float64 // classes × choices: the Σγ of the items left
	Posterior []float64
}

// NewVoter makes scratch space for m as it is now.
func (m *Mixture) NewVoter() *Voter {
	v := &Voter{m, make([]float64, len(m.Gamma)), make([][]float64, len(m.Gamma)), make([]float64, len(m.Gamma))}
	for z, gamma := range m.Gamma {
		v.totals[z] = floats.Sum(gamma)
	}
	return v
}

// choices is the number of real choices in a ranking: the last item of a closed list is none.
func (m *Mixture) choices(ranking []int32) int {
	if m.TopK && len(ranking) < len(m.Gamma[0]) {
		return len(ranking)
	}
	return len(ranking) - 1
}

// Classify sets v.Posterior for a ranking, best first, and returns its log-likelihood.
func (v *Voter) Classify(ranking []int32) float64 {
	choices := v.m.choices(ranking)
	for z, gamma := range v.m.Gamma {
		pool := 0.0
		if choices == len(ranking) {
			pool = v.totals[z]
			for _, i := range ranking {
				pool -= gamma[i]
			}
			pool = max(pool, 0)
		}
		v.pools[z] = append(v.pools[z][:0], make([]float64, len(ranking))...)
		product, logarithm := v.m.Shares[z], 0.0
		for p := len(ranking) - 1; p >= 0; p-- {
			pool += gamma[ranking[p]]
			if v.pools[z][p], product = pool, product*gamma[ranking[p]]/pool; product < 1e-200 {
				product, logarithm = 1, logarithm+math.Log(product)
			}
		}
		v.Posterior[z] = logarithm + math.Log(product)
	}
	total := floats.LogSumExp(v.Posterior)
	for z, l := range v.Posterior {
		v.Posterior[z] = math.Exp(l - total)
	}
	return total
}

// tally is the E-step's totals for a block of voters.
type tally struct {
	wins, denoms  []float64 // classes × items
	open, counts  []float64 // for each class: what every item's denominator gains, and its voters
	logLikelihood float64
}

func (t *tally) add(v *Voter, ranking []int32, count float64) {
	t.logLikelihood += count * v.Classify(ranking)
	choices, items := v.m.choices(ranking), len(v.m.Gamma[0])
	for z, posterior := range v.Posterior {
		weight, faced := count*posterior, 0.0 // faced: Σ 1/pool over the choices so far
		wins, denoms := t.wins[z*items:], t.denoms[z*items:]
		for p, i := range ranking {
			if p < choices {
				wins[i], faced = wins[i]+weight, faced+weight/v.pools[z][p]
			}
			denoms[i] += faced
		}
		if t.counts[z] += weight; choices == len(ranking) { // the items left out faced every choice
			t.open[z] += faced
			for _, i := range ranking {
				denoms[i] -= faced
			}
		}
	}
}

// EM improves m in place. The history is the log-posterior before each step, up to a constant.
func (m *Mixture) EM(ctx context.Context, plan loop.Plan, rankings sparse.Pattern, counts []float64) (loop.History, error) {
	classes, items := len(m.Gamma), rankings.Cols
	newTally := func() *tally {
		return &tally{wins: make([]float64, classes*items), denoms: make([]float64, classes*items), open: make([]float64, classes), counts: make([]float64, classes)}
	}
	blocks, tallies := parallel.ForTotals(rankings.Rows(), 8*items+4096, rankings.Count), parallel.Recycled(newTally)
	return loop.Run(ctx, plan, func(int) (float64, error) {
		all := newTally()
		err := parallel.Reduce(ctx, blocks, tallies(), func(t *tally, lo, hi int) {
			voter := m.NewVoter()
			for r := lo; r < hi; r++ {
				t.add(voter, rankings.Columns(r), counts[r])
			}
		}, func(t *tally) {
			for _, part := range [][2][]float64{{all.wins, t.wins}, {all.denoms, t.denoms}, {all.open, t.open}, {all.counts, t.counts}} {
				floats.Add(part[0], part[1])
				clear(part[1])
			}
			all.logLikelihood, t.logLikelihood = all.logLikelihood+t.logLikelihood, 0
		})
		return all.logLikelihood + m.maximise(all), err
	})
}

// maximise is the MM step, γ = wins/denominator. It returns the log-prior from before.
func (m *Mixture) maximise(t *tally) (logPrior float64) {
	lowest, highest, voters := math.Exp(-prefs.LogLimit), math.Exp(prefs.LogLimit), floats.Sum(t.counts)
	for z, gamma := range m.Gamma {
		m.Shares[z] = max(t.counts[z]/voters, 1e-12)
		for i, old := range gamma {
			logPrior += m.Prior * (math.Log(old) - old + 1)
			if k := z*len(gamma) + i; t.denoms[k]+t.open[z]+m.Prior > 0 {
				gamma[i] = min(max((t.wins[k]+m.Prior)/(t.denoms[k]+t.open[z]+m.Prior), lowest), highest)
			}
		}
		if m.Prior > 0 { // the likelihood ignores the scale, and the prior likes a mean of 1 best
			floats.Scale(float64(len(gamma))/floats.Sum(gamma), gamma)
		}
	}
	return logPrior
}
