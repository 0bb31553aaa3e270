package luce

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/prefbook/prefbook/recsys/internal/data/games"
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/models/latent"
	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
)

// Rankings is the data of a fit. It implements latent.Data.
type Rankings struct {
	games.Rankings
	TopK  bool    // a ranking's items also beat all that it leaves out
	Prior float64 // each γ has the prior γ^Prior·e^(−Prior·γ); 0 is maximum likelihood

	blocks parallel.Blocks // of voters
}

// Prepared returns the rankings ready for Step.
func (r Rankings) Prepared() Rankings {
	r.blocks = parallel.Blocks{0, r.Len()}
	if least := 16*r.Orders.Cols + 4096; r.Orders.Len() > 4096 {
		r.blocks = parallel.ForTotals(r.Len(), least, r.Orders.Count)
	}
	return r
}

// Bytes estimates what a model of up to so many classes needs.
func (r Rankings) Bytes(classes int) float64 {
	const perItemRanked = 8 // the items that each voter has seen, and their transpose
	voters := r.Orders.Rows()
	return perItemRanked*float64(r.Orders.Len()) + latent.Bytes(voters, voters, r.Orders.Cols, classes)
}

// Size implements latent.Problem.
func (r Rankings) Size() (items, choices int) { return r.Orders.Cols, r.Orders.Len() }

// Voters implements latent.Data.
func (r Rankings) Voters() float64 { return floats.Sum(r.Rankings.Counts) }

// Counts implements latent.Data.
func (r Rankings) Counts() []float64 { return r.Rankings.Counts }

// WithCounts implements latent.Data.
func (r Rankings) WithCounts(_ context.Context, counts []float64) (latent.Data, error) {
	r.Rankings.Counts = counts
	return r, nil
}

// Losses implements latent.Data.
func (r Rankings) Losses(m latent.Mixture, heldOut []float64) (losses []float64) {
	voter := NewVoter(m, r.TopK)
	for v, count := range heldOut {
		if count > 0 {
			losses = append(losses, -voter.Classify(r.Of(v)))
		}
	}
	return losses
}

// Step implements latent.Problem.
func (r Rankings) Step(ctx context.Context, m latent.Mixture) (float64, error) {
	totals, err := latent.Expect(ctx, m, r.blocks, func(t *latent.Totals, lo, hi int) {
		voter := NewVoter(m, r.TopK)
		likelihood := 1.0 // of the latest single voters: one logarithm serves for many
		for v := lo; v < hi; v++ {
			count := r.Rankings.Counts[v]
			if count == 0 {
				continue
			}
			ranking, tied := r.Of(v)
			product, scale := voter.classify(ranking, tied)
			t.LogLikelihood += count * scale
			if count == 1 && likelihood*product > nearUnderflow {
				likelihood *= product
			} else {
				t.LogLikelihood += count*math.Log(product) + math.Log(likelihood)
				likelihood = 1
			}
			for z, posterior := range voter.Posterior {
				if posterior > latent.Negligible {
					voter.add(t, z, ranking, tied, count*posterior)
				}
			}
		}
		t.LogLikelihood += math.Log(likelihood)
	})
	m.SetShares(totals.Voters)
	return totals.LogLikelihood + r.maximise(m, totals), err
}

// maximise is the MM step, γ = wins/denominator. It returns the log-prior from before.
func (r Rankings) maximise(m latent.Mixture, t *latent.Totals) (logPrior float64) {
	for z, gamma := range m.Gamma {
		for i, old := range gamma {
			logPrior += r.Prior * (math.Log(old) - old + 1)
			if denominator := t.Denoms[z][i] + t.Open[z] + r.Prior; denominator > 0 {
				gamma[i] = latent.Bounded((t.Wins[z][i] + r.Prior) / denominator)
			}
		}
		if r.Prior > 0 { // the likelihood ignores the scale, and the prior likes a mean of 1 best
			floats.Scale(float64(len(gamma))/floats.Sum(gamma), gamma)
		}
	}
	return logPrior
}

// Mixes gives each voter's chance of being in each class.
func (v *Voter) Mixes(r games.Rankings) factor.Table {
	mix := factor.NewTable(r.Len(), len(v.Posterior))
	for voter := range r.Len() {
		v.Classify(r.Of(voter))
		for z, posterior := range v.Posterior {
			mix.Row(voter)[z] = float32(posterior)
		}
	}
	return mix
}

// Profiles gives items × classes: the logarithms of the strengths, centred in each class.
func Profiles(m latent.Mixture) factor.Table {
	profiles := factor.NewTable(len(m.Gamma[0]), len(m.Gamma))
	for z, gamma := range m.Gamma {
		centre := stat.GeometricMean(gamma, nil)
		for i, strength := range gamma {
			profiles.Row(i)[z] = float32(math.Log(strength / centre))
		}
	}
	return profiles
}

// FromProfiles undoes Profiles, and gives the classes so many shares.
func FromProfiles(profiles factor.Table, shares []float32) latent.Mixture {
	m := latent.Even(profiles.Rows(), len(shares))
	for z, gamma := range m.Gamma {
		m.Shares[z] = max(float64(shares[z]), latent.LeastShare)
		for i := range gamma {
			gamma[i] = math.Exp(float64(profiles.Row(i)[z]))
		}
	}
	return m
}
