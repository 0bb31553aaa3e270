package bt

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/prefbook/prefbook/recsys/internal/data/games"
)

// design is the games as the options see them. Its effects are any advantage, the features, and any extra player.
type design struct {
	Options
	games   *games.Games
	ties    bool      // ν is a parameter
	unequal bool      // an extra player has an effect
	scales  []float64 // of the features, so that the prior ignores their units
	centres []float64 // of the features; nil but for style control
	balance []float64 // of each game; nil but for style control
	latest  int64
}

func newDesign(g *games.Games, o Options) *design {
	d := &design{Options: o, games: g, ties: !o.HalfWins && g.HasTies(), unequal: g.HasUnequalSides()}
	if o.HalfLife > 0 {
		d.latest = slices.Max(g.Time)
	}
	if !o.Features || len(g.Features) == 0 {
		return d
	}
	if o.StyleControl {
		d.controlStyle()
		return d
	}
	for _, feature := range g.Features {
		scale := TypicalSize(feature)
		if o.Penalty > 0 && o.Opponents == 0 {
			scale = cmp.Or(floats.Norm(feature, 2)/math.Sqrt(float64(len(feature))), 1)
		}
		d.scales = append(d.scales, scale)
	}
	return d
}

// TypicalSize is the median size of the values that are not 0, which a few huge ones do not move. It is 1 if there are none.
func TypicalSize(values []float64) float64 {
	const sample = 10_000
	var sizes []float64
	for _, value := range values {
		if value != 0 {
			sizes = append(sizes, math.Abs(value))
		}
	}
	if len(sizes) == 0 {
		return 1
	}
	spaced := sizes[:0]
	for k := 0; k < len(sizes); k += 1 + len(sizes)/sample {
		spaced = append(spaced, sizes[k])
	}
	slices.Sort(spaced)
	return spaced[len(spaced)/2]
}

// controlStyle standardises the features, and weighs each game by 1/max(n, 50) for the n games of its two
// sides, scaled to a mean of 1.
func (d *design) controlStyle() {
	const fewest = 50
	g := d.games
	for _, feature := range g.Features {
		mean, deviation := stat.PopMeanStdDev(feature, g.Weight)
		if slices.Min(feature) == slices.Max(feature) {
			deviation = 1
		}
		d.centres = append(d.centres, mean)
		d.scales = append(d.scales, deviation)
	}
	pair := func(k int) [2]int32 { return [2]int32{min(g.A[k], g.B[k]), max(g.A[k], g.B[k])} }
	counts := map[[2]int32]float64{}
	for k, weight := range g.Weight {
		counts[pair(k)] += weight
	}
	d.balance = make([]float64, g.Len())
	for k := range d.balance {
		d.balance[k] = 1 / max(counts[pair(k)], fewest)
	}
	floats.Scale(1/stat.Mean(d.balance, g.Weight), d.balance)
}

// firstFeature is the place of the first feature among the effects.
func (d *design) firstFeature() int { return count(d.Advantage) }

// effects is the number of covariates.
func (d *design) effects() int { return d.firstFeature() + len(d.scales) + count(d.unequal) }

func count(present bool) int {
	if present {
		return 1
	}
	return 0
}

// weight is how many games game k counts as.
func (d *design) weight(k int) float64 {
	const mostHalvings = 300 // so that the oldest game still links its items
	weight := d.games.Weight[k]
	if d.balance != nil {
		weight *= d.balance[k]
	}
	if d.HalfLife > 0 {
		weight *= math.Exp2(-min(float64(d.latest-d.games.Time[k])/d.HalfLife, mostHalvings))
	}
	return weight
}

// reweighted reports whether any game counts as more or fewer than it stands for.
func (d *design) reweighted() bool { return d.HalfLife > 0 || d.balance != nil }

// weights is weight for every game.
func (d *design) weights() []float64 {
	if !d.reweighted() {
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
	switch f := effect - d.firstFeature(); {
	case f < 0:
		return float64(count(d.games.Advantage[k]))
	case f == len(d.scales):
		return float64(d.games.ExtraPlayers(k))
	case d.centres != nil:
		return (d.games.Features[f][k] - d.centres[f]) / d.scales[f]
	default:
		return d.games.Features[f][k] / d.scales[f]
	}
}

// paired gives the games as pairings.
func (d *design) paired() *pairings {
	g := d.games
	if len(d.scales) == 0 && g.Teams == nil && g.Items*g.Items <= g.Len() {
		return d.merged()
	}
	p := &pairings{items: g.Items, teams: g.Teams, a: g.A, b: g.B, results: make([]tally, g.Len())}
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
