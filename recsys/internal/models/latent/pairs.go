package latent

import (
	"context"
	"math"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// Pairs is voters' comparisons. In class z, i beats j with probability γ[z][i] / (γ[z][i] + γ[z][j]).
// That is eq. 18 of Liu, Zhao & Yang 2009, and with a voter's posterior as P(z|u), eq. 17 predicts their next vote.
//
// The prior gives each strength imaginary wins, and as many losses, against an anchor. With one class the
// anchor is 1. With more it is the item's pooled strength, so that classes differ only where the votes say so.
type Pairs struct {
	rows   sparse.Pairs
	counts []float64
	prior  float64
	pooled []float64
	blocks parallel.Blocks
}

// classPrior is how much more firmly a class is held to the pool than the pool is to 1.
const classPrior = 2

// NewPairs prepares comparisons, with so many imaginary wins.
func NewPairs(ctx context.Context, rows sparse.Pairs, prior float64) (*Pairs, error) {
	counts := make([]float64, len(rows.Count))
	for k, count := range rows.Count {
		counts[k] = float64(count)
	}
	cost := func(u int) int { return 1 + rows.Start[u+1] - rows.Start[u] }
	p := Pairs{rows: rows, prior: prior, blocks: parallel.ForTotals(len(rows.Start)-1, 8*rows.Items+4096, cost)}
	if len(counts) < 4096 { // too little to be worth a second thread
		p.blocks = parallel.Blocks{0, len(rows.Start) - 1}
	}
	return p.counting(ctx, counts)
}

func (p Pairs) counting(ctx context.Context, counts []float64) (*Pairs, error) {
	p.counts = counts
	pooled, err := Pooled(ctx, &p)
	p.pooled = pooled.Gamma[0]
	return &p, err
}

// Size implements Problem.
func (p *Pairs) Size() (items, choices int) { return p.rows.Items, len(p.counts) }

// Voters implements Data.
func (p *Pairs) Voters() float64 { return float64(len(p.rows.Start) - 1) }

// Counts implements Data.
func (p *Pairs) Counts() []float64 { return p.counts }

// WithCounts implements Data.
func (p *Pairs) WithCounts(ctx context.Context, counts []float64) (Data, error) {
	return p.counting(ctx, counts)
}

// Classify sets the posterior of a voter's classes, and returns the log-likelihood of their votes.
func (p *Pairs) Classify(m Mixture, voter int, posterior []float64) float64 {
	const nearUnderflow = 1e-200
	lo, hi := p.rows.Start[voter], p.rows.Start[voter+1]
	winners, losers, counts := p.rows.Winner[lo:hi], p.rows.Loser[lo:hi], p.counts[lo:hi]
	for z, gamma := range m.Gamma {
		product := m.Shares[z]
		logarithm := 0.0
		for k, count := range counts {
			winner := gamma[winners[k]]
			chance := winner / (winner + gamma[losers[k]])
			if count == 1 {
				product *= chance
			} else if count > 0 {
				logarithm += count * math.Log(chance)
			}
			if product < nearUnderflow {
				logarithm += math.Log(product)
				product = 1
			}
		}
		posterior[z] = logarithm + math.Log(product)
	}
	return Normalise(posterior)
}

// Tables gives items × classes of the strengths, padded with 1, and voters × classes of the posteriors.
func (p *Pairs) Tables(m Mixture) (gamma, mix factor.Table) {
	gamma = factor.NewTable(p.rows.Items, len(m.Shares))
	for k := range gamma.Data {
		gamma.Data[k] = 1
	}
	for z, strengths := range m.Gamma {
		for i, strength := range strengths {
			gamma.Row(i)[z] = float32(strength)
		}
	}
	mix = factor.NewTable(len(p.rows.Start)-1, len(m.Shares))
	posterior := make([]float64, len(m.Shares))
	for voter := range mix.Rows() {
		p.Classify(m, voter, posterior)
		for z, share := range posterior {
			mix.Row(voter)[z] = float32(share)
		}
	}
	return gamma, mix
}

// Negligible is a posterior so small that the E-step leaves the voter out of that class's totals.
const Negligible = 1e-12

// Step implements Problem.
func (p *Pairs) Step(ctx context.Context, m Mixture) (float64, error) {
	totals, err := Expect(ctx, m, p.blocks, func(t *Totals, lo, hi int) {
		posterior := make([]float64, len(m.Gamma))
		for voter := lo; voter < hi; voter++ {
			t.LogLikelihood += p.Classify(m, voter, posterior)
			for z, share := range posterior {
				if share > Negligible {
					p.add(t, z, m.Gamma[z], voter, share)
				}
			}
		}
	})
	m.SetShares(totals.Voters)
	return totals.LogLikelihood + p.maximise(m, totals), err
}

// add gives a class its share of a voter: the sums of eq. 24.
func (p *Pairs) add(t *Totals, z int, gamma []float64, voter int, share float64) {
	lo, hi := p.rows.Start[voter], p.rows.Start[voter+1]
	winners, losers := p.rows.Winner[lo:hi], p.rows.Loser[lo:hi]
	wins, denoms := t.Wins[z], t.Denoms[z]
	for k, count := range p.counts[lo:hi] {
		i, j := winners[k], losers[k]
		term := share * count / (gamma[i] + gamma[j])
		wins[i] += share * count
		denoms[i] += term
		denoms[j] += term
	}
	t.Voters[z] += share
}

// maximise is eq. 24 with the imaginary games. It returns the log-prior from before.
func (p *Pairs) maximise(m Mixture, t *Totals) (logPrior float64) {
	anchors, prior := p.pooled, classPrior*p.prior
	if len(m.Gamma) == 1 {
		anchors = slices.Repeat([]float64{1}, p.rows.Items)
		prior = p.prior
	}
	for z, gamma := range m.Gamma {
		for i, old := range gamma {
			sum := old + anchors[i]
			logPrior += prior * math.Log(4*old*anchors[i]/(sum*sum))
			gamma[i] = Bounded((t.Wins[z][i] + prior) / (t.Denoms[z][i] + 2*prior/sum))
		}
	}
	return logPrior
}

// Losses implements Data. A held-out vote is predicted from the same voter's others.
func (p *Pairs) Losses(m Mixture, heldOut []float64) (losses []float64) {
	posterior := make([]float64, len(m.Gamma))
	for voter := range len(p.rows.Start) - 1 {
		p.Classify(m, voter, posterior)
		for k := p.rows.Start[voter]; k < p.rows.Start[voter+1]; k++ {
			if heldOut[k] == 0 {
				continue
			}
			chance := 0.0
			for z, gamma := range m.Gamma {
				winner := gamma[p.rows.Winner[k]]
				chance += posterior[z] * winner / (winner + gamma[p.rows.Loser[k]])
			}
			losses = append(losses, -math.Log(chance))
		}
	}
	return losses
}
