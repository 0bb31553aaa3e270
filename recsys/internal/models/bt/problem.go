package bt

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/recsys/internal/data/games"
)

// problem is the posterior of games.
type problem struct {
	*design
	*posterior
	played []float64 // each item's games, whatever their age
}

func newProblem(d *design) *problem {
	pairs := d.paired()
	groups := games.Connect(pairs.items, pairs.teams, pairs.a, pairs.b)
	met := func(k int) float64 { return pairs.results[k].games() }
	p := &problem{design: d, posterior: newPosterior(pairs, groups, d.ties, d.Prior, met)}
	p.likelihood = p.logLikelihood
	p.countPlayed()
	if p.teams == nil {
		p.start()
	}
	return p
}

// start gives each item the log-odds of its own record, which saves a step or two.
func (p *problem) start() {
	scored := slices.Repeat([]float64{1 + p.Penalty}, p.items)
	conceded := slices.Clone(scored)
	for k, results := range p.results {
		forA, forB := results[won]+results[tied]/2, results[lost]+results[tied]/2
		p.credit(k, forA, forB, scored)
		p.credit(k, forB, forA, conceded)
	}
	for i := range scored {
		p.theta[i] = math.Log(scored[i] / conceded[i])
	}
	p.groups.Centre(p.theta)
}

// countPlayed counts each item's games, old ones in full. Pairings are fewer, where they serve.
func (p *problem) countPlayed() {
	p.played = make([]float64, p.items)
	if !p.reweighted() {
		for k := range p.results {
			p.credit(k, p.results[k].games(), p.results[k].games(), p.played)
		}
		return
	}
	for k, weight := range p.games.Weight {
		a, b := p.games.Sides(k)
		addOver(a, weight, p.played)
		addOver(b, weight, p.played)
	}
}

// penaliseFeatures sets the precision of the prior on each feature's effect.
func (p *problem) penaliseFeatures(precision float64) {
	for f := range p.scales {
		p.hessian.prior.setPenalty(p.items+p.firstFeature()+f, precision)
	}
}

func (p *problem) nu() float64 {
	if !p.ties {
		return 0
	}
	return math.Exp(p.theta[len(p.theta)-1])
}

// logLikelihood is eq. 3, as posterior.likelihood.
func (p *problem) logLikelihood() (objective float64) {
	nu := p.nu()
	last := len(p.theta) - 1
	p.hessian.fill(func(k int) moments {
		results := &p.results[k]
		games := results.games()
		lead := p.lead(k, p.theta)
		c := Davidson(lead, nu)
		score := (results[won] - results[lost]) / 2
		objective += score*lead - games*(math.Abs(lead)/2+math.Log1p(c.rest))
		p.spread(k, score-games*c.mean(), p.gradient)
		if p.ties {
			objective += results[tied] * p.theta[last]
			p.gradient[last] += results[tied] - games*c.Tie
		}
		return moments{
			lead:  games * c.Variance(),
			cross: -games * c.mean() * c.Tie,
			tie:   games * c.Tie * (1 - c.Tie),
		}
	})
	return objective
}

// dispersion estimates Model.Dispersion, from Var(score) = p(1 − p) − P(tie)/4.
func (p *problem) dispersion() float64 {
	const least = 0.05
	ties := 0.0
	for k := range p.results {
		ties += p.results[k][tied]
	}
	if p.ties || ties == 0 {
		return 1
	}
	return max(1-ties/(4*floats.Sum(p.hessian.edges)), least, 1/(1+ties)) // a few ties do not show that every game is one
}
