package bt

import (
	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/recsys/internal/data/games"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// tally is the weight of each result, from A's side.
type tally [3]float64

// The places in a tally. A result's is 1 + its value.
const lost, tied, won = 0, 1, 2

func (t *tally) games() float64 { return t[lost] + t[tied] + t[won] }

// pairings is the games, with those that differ only in their result added up where that saves work.
type pairings struct {
	items      int
	teams      *sparse.Pattern // nil if each side is one item
	a, b       []int32
	results    []tally     // nil for the pairs of a race
	covariates [][]float64 // effects × pairings
}

// sides lists the items on each side of pairing k.
func (p *pairings) sides(k int) (a, b []int32) {
	return games.Players(p.teams, p.a, k), games.Players(p.teams, p.b, k)
}

// difference is the sum of x over the first side of pairing k, less that over the second.
func (p *pairings) difference(k int, x []float64) float64 {
	if p.teams == nil {
		return x[p.a[k]] - x[p.b[k]]
	}
	a, b := p.sides(k)
	return sumOver(a, x) - sumOver(b, x)
}

// credit adds one value to out for each item of pairing k's first side, and another for those of the second.
func (p *pairings) credit(k int, first, second float64, out []float64) {
	if p.teams == nil {
		out[p.a[k]] += first
		out[p.b[k]] += second
		return
	}
	a, b := p.sides(k)
	addOver(a, first, out)
	addOver(b, second, out)
}

// lead is eq. 1.
func (p *pairings) lead(k int, theta []float64) float64 {
	lead := p.difference(k, theta)
	for effect, values := range p.covariates {
		lead += theta[p.items+effect] * values[k]
	}
	return lead
}

// spread adds x times the slope of pairing k's lead to out.
func (p *pairings) spread(k int, x float64, out []float64) {
	p.credit(k, x, -x, out)
	for effect, values := range p.covariates {
		out[p.items+effect] += x * values[k]
	}
}

// spreadAll is spread for a run of pairings from the given one, each with its own x.
func (p *pairings) spreadAll(first int, xs, out []float64) {
	if p.teams != nil {
		for k, x := range xs {
			p.spread(first+k, x, out)
		}
		return
	}
	as, bs := p.a[first:][:len(xs)], p.b[first:][:len(xs)]
	for k, x := range xs {
		out[as[k]] += x
		out[bs[k]] -= x
	}
	for effect, values := range p.covariates {
		out[p.items+effect] += floats.Dot(xs, values[first:][:len(xs)])
	}
}

func sumOver(items []int32, x []float64) (sum float64) {
	for _, i := range items {
		sum += x[i]
	}
	return sum
}

func addOver(items []int32, value float64, out []float64) {
	for _, i := range items {
		out[i] += value
	}
}
