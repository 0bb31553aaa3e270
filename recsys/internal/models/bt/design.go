package bt

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/recsys/internal/data/games"
)

// design is the games as the options see them.
type design struct {
	Options
	games  *games.Games
	ties   bool      // ν is a parameter
	scales []float64 // each feature's root mean square, so that the prior ignores its unit
	latest int64
}

func newDesign(g *games.Games, o Options) *design {
	d := &design{Options: o, games: g, ties: !o.HalfWins && g.HasTies()}
	if o.HalfLife > 0 {
		d.latest = slices.Max(g.Time)
	}
	if !o.Features {
		return d
	}
	for _, feature := range g.Features {
		scale := floats.Norm(feature, 2) / math.Sqrt(float64(len(feature)))
		if scale == 0 {
			scale = 1
		}
		d.scales = append(d.scales, scale)
	}
	return d
}

// effects is the number of covariates.
func (d *design) effects() int {
	if d.Advantage {
		return 1 + len(d.scales)
	}
	return len(d.scales)
}

// weight is how many games game k counts as.
func (d *design) weight(k int) float64 {
	if d.HalfLife == 0 {
		return d.games.Weight[k]
	}
	const mostHalvings = 300 // so that the oldest game still links its items
	return d.games.Weight[k] * math.Exp2(-min(float64(d.latest-d.games.Time[k])/d.HalfLife, mostHalvings))
}

// weights is weight for every game.
func (d *design) weights() []float64 {
	if d.HalfLife == 0 {
		return d.games.Weight
	}
	weights := make([]float64, d.games.Len())
	for k := range weights {
		weights[k] = d.weight(k)
	}
	return weights
}

// covariate is game k's value for one effect.
func (d *design) covariate(effect, k int) float64 {
	if d.Advantage {
		effect--
	}
	switch {
	case effect >= 0:
		return d.games.Features[effect][k] / d.scales[effect]
	case d.games.Advantage[k]:
		return 1
	}
	return 0
}

// tally is the weight of each result, from A's side.
type tally [3]float64

// The places in a tally. A result's is 1 + its value.
const lost, tied, won = 0, 1, 2

func (t *tally) games() float64 { return t[lost] + t[tied] + t[won] }

// pairings is the games, with those that differ only in their result added up where that saves work.
type pairings struct {
	items      int
	a, b       []int32
	results    []tally
	covariates [][]float64 // effects × pairings
}

// lead is eq. 1.
func (p *pairings) lead(k int, theta []float64) float64 {
	lead := theta[p.a[k]] - theta[p.b[k]]
	for effect, values := range p.covariates {
		lead += theta[p.items+effect] * values[k]
	}
	return lead
}

// spread adds x times the slope of pairing k's lead to out.
func (p *pairings) spread(k int, x float64, out []float64) {
	out[p.a[k]] += x
	out[p.b[k]] -= x
	for effect, values := range p.covariates {
		out[p.items+effect] += x * values[k]
	}
}

func (d *design) pairings() *pairings {
	g := d.games
	if len(d.scales) == 0 && g.Items*g.Items <= g.Len() {
		return d.merged()
	}
	p := &pairings{items: g.Items, a: g.A, b: g.B, results: make([]tally, g.Len())}
	for k, result := range g.Result {
		p.results[k][1+result] = d.weight(k)
	}
	for effect := range d.effects() {
		values := make([]float64, g.Len())
		for k := range values {
			values[k] = d.covariate(effect, k)
		}
		p.covariates = append(p.covariates, values)
	}
	return p
}

// merged adds the games up in a table that has fewer pairs of items than there are games.
func (d *design) merged() *pairings {
	g := d.games
	square := g.Items * g.Items
	table := make([]tally, square*(1+d.effects())) // neutral ground, and then A's
	weights := d.weights()
	for k, result := range g.Result {
		cell := int(g.A[k])*g.Items + int(g.B[k])
		if d.Advantage && g.Advantage[k] {
			cell += square
		}
		table[cell][1+result] += weights[k]
	}
	for a := range g.Items { // on neutral ground, B against A is the same pairing
		for b := range a {
			mirror, kept := &table[a*g.Items+b], &table[b*g.Items+a]
			slices.Reverse(mirror[:])
			floats.Add(kept[:], mirror[:])
			*mirror = tally{}
		}
	}
	p := &pairings{items: g.Items, results: table[:0]}
	var advantages []float64
	for cell, results := range table {
		if results != (tally{}) {
			p.a = append(p.a, int32(cell%square/g.Items))
			p.b = append(p.b, int32(cell%g.Items))
			p.results = append(p.results, results)
			advantages = append(advantages, float64(cell/square))
		}
	}
	if d.Advantage {
		p.covariates = [][]float64{advantages}
	}
	return p
}
