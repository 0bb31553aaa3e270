package neighbours

import (
	"context"
	"math"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// Items corrects the baseline for an item by the user's residuals at the items most like it.
type Items struct {
	Settings
	baseline  baseline
	biases    []float32              // the baseline's, of the items
	residuals sparse.Matrix[float32] // items × users
	cosines   *cosines
	lists     sparse.Matrix[float32] // row i has i's neighbours, and their weights
	informs   sparse.Matrix[float32] // row i has i's weight for each item that counts it as a neighbour
	votes     tallies
}

// NewItems finds and keeps each item's neighbours. An item with one rating gets none: it would be
// like everything that its one rater liked.
func NewItems(ctx context.Context, pool Ratings, s Settings) (*Items, error) {
	m := &Items{Settings: s, baseline: newBaseline(pool)}
	for _, bias := range m.baseline.item {
		m.biases = append(m.biases, float32(bias))
	}
	byUser := m.baseline.allResiduals(pool)
	m.residuals = byUser.Transpose()
	m.cosines = newCosines(m.residuals, byUser)

	const perStage = 512 // items
	m.lists = sparse.Empty[float32](pool.Cols)
	items, weights := make([][]int32, perStage), make([][]float32, perStage)
	err := loop.Stages(ctx, "ItemKNN", parallel.Even(pool.Cols, 1), perStage, func(stage parallel.Blocks) error {
		err := parallel.Each(ctx, stage, func(item, _ int) {
			k := item - stage[0]
			items[k], weights[k] = nil, nil
			if m.residuals.Count(item) > 1 {
				items[k], weights[k] = m.nearest(item, s.Neighbours)
				weigh(weights[k], s.Power)
			}
		})
		for k := range len(stage) - 1 {
			m.lists.Append(items[k], weights[k])
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	m.informs = m.lists.Transpose()
	return m, nil
}

func (m *Items) nearest(item, k int) ([]int32, []float32) {
	users, residuals := m.residuals.Row(item)
	return m.cosines.nearest(users, residuals, int32(item), k)
}

// Similarities writes the item's positive similarities to out, which must be clear.
func (m *Items) Similarities(item int, out []float64) {
	items, similarities := m.nearest(item, len(out))
	for n, i := range items {
		out[i] = float64(similarities[n])
	}
}

// Score predicts ratings. It starts from the items asked about or from the user's own, whichever meet
// fewer neighbours. Both add the same terms in the same order.
func (m *Items) Score(u User, items []int32, out []float64) {
	m.baseline.score(u, items, out)
	residuals := m.baseline.residuals(nil, u.Items, u.Ratings)
	informed := 0
	for _, i := range u.Items {
		informed += m.informs.Count(int(i))
	}
	if len(items)*min(m.Neighbours, m.lists.Cols) < informed {
		m.adjustEach(u.Items, residuals, items, out)
		return
	}
	m.votes.adjust(m.baseline, m.Damping, items, out, func(votes []tally) { m.cast(votes, u.Items, residuals) })
}

// addAll adds scale times every item's score to out, but for the user's level.
func (m *Items) addAll(u User, scale float32, out []float32) {
	votes := m.votes.borrow(m.lists.Cols)
	m.cast(*votes, u.Items, m.baseline.residuals(nil, u.Items, u.Ratings))
	simd.Axpy(scale, m.biases, out)
	perVote := scale * float32(m.baseline.spread)
	damping := max(float32(m.Damping), math.SmallestNonzeroFloat32)
	out = out[:len(*votes)]
	for i, t := range *votes {
		out[i] += perVote * t[0] / (t[1] + damping)
	}
	clear(*votes)
	m.votes.Put(votes)
}

// cast lets each of a user's residuals vote for the items that it informs.
func (m *Items) cast(votes []tally, rated []int32, residuals []float32) {
	for n, residual := range residuals {
		others, weights := m.informs.Row(int(rated[n]))
		simd.ScatterPairs(votes, others, weights, tally{residual, 1}, tally{})
	}
}

// adjustEach goes through the neighbours of each item asked about.
func (m *Items) adjustEach(rated []int32, residuals []float32, items []int32, out []float64) {
	borrowed := m.votes.borrow(m.lists.Cols)
	defer m.votes.Put(borrowed)
	own := *borrowed
	for n, i := range rated {
		own[i] = tally{residuals[n], 1}
	}
	for k, i := range items {
		if i == ids.Unknown {
			continue
		}
		neighbours, weights := m.lists.Row(int(i))
		t := gather(own, neighbours, weights)
		out[k] += m.baseline.spread * dampedMean(t, m.Damping)
	}
	for _, i := range rated {
		own[i] = tally{}
	}
}

// gather adds up some tallies with weights. Inlined, its loop would run out of registers.
//
//go:noinline
func gather(tallies []tally, places []int32, weights []float32) tally {
	weights = weights[:len(places)]
	var total, weight float32
	for n, place := range places {
		total += float32(weights[n] * tallies[place][0]) // rounded, as in cast
		weight += weights[n] * tallies[place][1]
	}
	return tally{total, weight}
}

// Explain has a part for each of the item's neighbours that the user rated.
func (m *Items) Explain(u User, item int32) (start float64, parts []Part) {
	total := m.Damping
	for n, residual := range m.baseline.residuals(nil, u.Items, u.Ratings) {
		if k, found := m.informs.Find(int(u.Items[n]), item); found {
			parts = append(parts, Part{u.Items[n], u.Ratings[n], float64(m.informs.Val[k] * residual)})
			total += float64(m.informs.Val[k])
		}
	}
	return m.baseline.of(u, item), share(parts, m.baseline.spread/total)
}
