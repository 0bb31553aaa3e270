package neighbours

import (
	"sync"

	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// tally is a weighted sum of residuals, and the sum of its weights.
type tally = simd.Pair

// dampedMean is the mean of a tally's residuals, with a pseudo-neighbour at 0.
func dampedMean(t tally, damping float64) float64 { return float64(t[0]) / (float64(t[1]) + damping) }

// tallies lends out a cleared tally for each item.
type tallies struct{ sync.Pool }

// borrow gives tallies that must be cleared again before they are Put back.
func (p *tallies) borrow(items int) *[]tally {
	if votes, ok := p.Get().(*[]tally); ok {
		return votes
	}
	return new(make([]tally, items))
}

// adjust moves each item's score by the weighted mean of the votes that cast adds up.
func (p *tallies) adjust(b baseline, damping float64, items []int32, out []float64, cast func(votes []tally)) {
	votes := p.borrow(len(b.item))
	cast(*votes)
	for k, i := range items {
		out[k] += b.spread * dampedMean(lookUp(*votes, i), damping)
	}
	clear(*votes)
	p.Put(votes)
}

// share turns the parts' weighted votes into what each adds to the score.
func share(parts []Part, scale float64) []Part {
	for k := range parts {
		parts[k].Contribution *= scale
	}
	return parts
}

// Users corrects the baseline by the residuals of the users whose residuals are most like one's own.
type Users struct {
	Settings
	baseline  baseline
	pool      Ratings
	residuals sparse.Matrix[float32]
	cosines   *cosines
	votes     tallies
}

// NewUsers indexes the pool. Neighbours are found when a user is scored.
func NewUsers(pool Ratings, s Settings) *Users {
	m := &Users{Settings: s, baseline: newBaseline(pool), pool: pool}
	m.residuals = m.baseline.allResiduals(pool)
	m.cosines = newCosines(m.residuals, m.residuals.Transpose())
	return m
}

// nearby is one user's neighbours in the pool, ascending, and their weights.
type nearby struct {
	users   []int32
	weights []float32
}

func (m *Users) neighbours(u User) nearby {
	users, weights := m.cosines.nearest(u.Items, m.baseline.residuals(nil, u.Items, u.Ratings), u.Self, m.Neighbours)
	weigh(weights, m.Power)
	return nearby{users, weights}
}

// Score predicts ratings.
func (m *Users) Score(u User, items []int32, out []float64) { m.score(u, m.neighbours(u), items, out) }

func (m *Users) score(u User, near nearby, items []int32, out []float64) {
	m.baseline.score(u, items, out)
	m.votes.adjust(m.baseline, m.Damping, items, out, func(votes []tally) {
		for n, v := range near.users {
			prefetchNext(m.residuals.Start, m.residuals.Col, near.users, n)
			prefetchNext(m.residuals.Start, m.residuals.Val, near.users, n)
			rated, residuals := m.residuals.Row(int(v))
			weight := near.weights[n]
			simd.ScatterPairs(votes, rated, residuals, tally{weight, 0}, tally{0, weight})
		}
	})
}

// Explain has a part for each neighbour who rated the item.
func (m *Users) Explain(u User, item int32) (start float64, parts []Part) {
	near := m.neighbours(u)
	total := m.Damping
	for n, v := range near.users {
		if k, found := m.pool.Find(int(v), item); found {
			parts = append(parts, Part{v, m.pool.Val[k], float64(near.weights[n] * m.residuals.Val[k])})
			total += float64(near.weights[n])
		}
	}
	return m.baseline.of(u, item), share(parts, m.baseline.spread/total)
}
