package plpa

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat"

	"github.com/prefbook/prefbook/recsys/internal/data/prefs"
	"github.com/prefbook/prefbook/recsys/internal/models/als"
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// posterior is an independent Gaussian for each log γ. Every step sees one draw from it, so a class cannot
// lean on a strength that few pairs support. This is variational Bayes, by reparameterisation.
type posterior struct {
	Mixture          // Gamma is the current draw
	priors           Priors
	meanRate         float32
	means, logSigmas parameters
	noise            factor.Table // the current draw less the mean
	gradient         factor.Table // of the likelihood, at the draw
	normals          []float32    // standard normal numbers; each draw is a stretch of these

	// Popular items tend to be better liked. So the prior's mean of an item's quality, its mean log γ,
	// follows a weighted regression on its popularity, the logarithm of its audience.
	popularity, quality, weight []float64
}

const (
	normalStretches = 1 << 14
	startLogSigma   = -1
	halfAudience    = 10 // an item with about this many users has half a weight in the regression
	slopePenalty    = 10 // holds the regression's slope near zero where there are few items
)

func newPosterior(m Mixture, audience []int, priors Priors, random *rand.Rand) *posterior {
	items := len(audience)
	p := &posterior{
		Mixture:    m,
		priors:     priors,
		meanRate:   coldMeanRate,
		means:      newParameters(items, m.Classes, func() float64 { return startNoise * random.NormFloat64() }),
		logSigmas:  newParameters(items, m.Classes, func() float64 { return startLogSigma }),
		noise:      factor.NewTable(items, m.Classes),
		gradient:   factor.NewTable(items, m.Classes),
		normals:    make([]float32, normalStretches+m.Classes),
		popularity: make([]float64, items),
		quality:    make([]float64, items),
		weight:     make([]float64, items),
	}
	for k := range p.normals {
		p.normals[k] = float32(random.NormFloat64())
	}
	for i, n := range audience {
		p.popularity[i] = math.Log1p(float64(n))
		p.weight[i] = float64(n+1) / float64(n+halfAudience)
	}
	return p
}

// startFrom adds to the random start a factorisation of the items' ranks in their users' orders. That
// leads to a better optimum, and needs gentler steps.
func (p *posterior) startFrom(ctx context.Context, orders prefs.Orders, seed uint64) error {
	const (
		sweeps    = 9   // with fewer, some seeds give a clearly worse fit
		rankScale = 3.7 // gives ranks from 0 to 1 a standard deviation of about 1
		logScale  = 4   // of log γ, for each such standard deviation
	)
	ranks := sparse.Zeros[float32](orders.Pattern)
	for u := range orders.Rows() {
		_, beaten := orders.Row(u)
		_, row := ranks.Row(u)
		for lo, hi := range prefs.Ties(beaten) {
			middle := float32(lo+hi) / float32(2*len(row))
			for a := lo; a < hi; a++ {
				row[a] = rankScale * (middle - 0.5)
			}
		}
	}
	profiles, err := als.ClassProfiles(ctx, ranks, p.Classes, sweeps, seed)
	simd.Axpy(logScale, profiles.Data, p.means.Data)
	p.meanRate = warmMeanRate
	return err
}

// useMeans sets log γ to its mean.
func (p *posterior) useMeans() {
	for i := range p.quality {
		p.draw(i, p.normals, 0)
	}
}

// trend is the regression of quality on popularity.
func (p *posterior) trend() (slope, centre float64) {
	centre = stat.Mean(p.popularity, p.weight)
	products := 0.0
	squares := float64(slopePenalty)
	for i, weight := range p.weight {
		x := p.popularity[i] - centre
		products += weight * x * p.quality[i]
		squares += weight * x * x
	}
	return products / squares, centre
}

// update takes one step for every item, draws the next γ, and returns minus the divergence from the prior.
func (p *posterior) update(ctx context.Context, step int, rate float32) (float64, error) {
	const itemsPerBlock = 256
	slope, centre := p.trend()
	scratch := func() []float32 { return simd.Make(p.Gamma.Width) }
	return parallel.Sum(ctx, parallel.Even(len(p.quality), itemsPerBlock), scratch, func(scratch []float32, lo, hi int) (sum float64) {
		// The draws are antithetic: two steps share each, with opposite signs, so that most of its noise cancels.
		random := rand.NewPCG(uint64(step/2), uint64(lo))
		sign := float32(1 - 2*(step%2))
		for i := lo; i < hi; i++ {
			expected := float32(slope * (p.popularity[i] - centre))
			sum += p.updateItem(i, expected, rate, scratch)
			p.draw(i, p.normals[random.Uint64()%normalStretches:], sign)
		}
		return sum
	})
}

// updateItem adds the prior's and the entropy's gradients to the likelihood's, and takes a step.
func (p *posterior) updateItem(i int, expected, rate float32, scratch []float32) float64 {
	means := p.means.Row(i)[:p.Classes]
	logSigmas := p.logSigmas.Row(i)
	noise := p.noise.Row(i)
	gradient := p.gradient.Row(i)

	var quality float32
	for _, mean := range means {
		quality += mean
	}
	quality /= float32(len(means))
	p.quality[i] = float64(quality)
	residual := quality - expected
	qualityGradient := p.priors.Quality * residual / float32(len(means))

	sigmas, sigmaGradient := scratch, scratch // each σ is read before its gradient is written
	simd.Exp(sigmas, logSigmas)
	clear(sigmas[p.Classes:])
	var bound float32
	for z, mean := range means {
		variance := sigmas[z] * sigmas[z]
		deviation := mean - quality
		sigmaGradient[z] = gradient[z]*noise[z] + 1 - p.priors.Spread*variance
		gradient[z] -= p.priors.Spread*deviation + qualityGradient
		bound += logSigmas[z] - p.priors.Spread*(deviation*deviation+variance)/2
	}
	p.logSigmas.ascend(i, sigmaGradient, logSigmaRate*rate)
	p.means.ascend(i, gradient, p.meanRate*rate)
	clear(gradient)
	return float64(bound - p.priors.Quality*residual*residual/2)
}

// draw sets an item's log γ to mean + sign·σ·normal.
func (p *posterior) draw(i int, normals []float32, sign float32) {
	gamma := p.Gamma.Row(i)
	noise := p.noise.Row(i)
	simd.Exp(noise, p.logSigmas.Row(i))
	clear(gamma[p.Classes:])
	for z, mean := range p.means.Row(i)[:p.Classes] {
		noise[z] *= sign * normals[z]
		gamma[z] = prefs.Bounded(mean + noise[z])
	}
	simd.Exp(gamma, gamma)
}
