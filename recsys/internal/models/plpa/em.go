package plpa

import (
	"context"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/recsys/internal/data/prefs"
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
)

// RandomStart draws a mixture for EM to start from. The paper names no start.
func RandomStart(users, items, classes int, seed uint64) Mixture {
	m := newMixture(users, items, classes)
	random := rand.New(rand.NewPCG(seed, 0))
	for i := range items {
		gamma := m.Gamma.Row(i)
		for z := range gamma {
			gamma[z] = 1
		}
		for z := range classes {
			gamma[z] = 0.5 + random.Float32()
		}
	}
	draws := make([]float64, classes)
	for u := range users {
		for z := range draws {
			draws[z] = random.ExpFloat64()
		}
		setMix(m.Mix.Row(u), draws)
	}
	return m
}

// Evidence is data on which EM can run, as a function that does what Step does.
type Evidence func(ctx context.Context, m Mixture) (logLikelihood float64, err error)

// EM improves m in place. If fixedItems is set, only the users' mixes move. The history is the
// log-likelihood before each step.
func EM(ctx context.Context, plan loop.Plan, m Mixture, step Evidence, fixedItems bool) (loop.History, error) {
	given := m.Gamma
	if fixedItems {
		m.Gamma = factor.NewTable(given.Rows(), m.Classes)
	}
	return loop.Run(ctx, plan, func(int) (float64, error) {
		if fixedItems {
			copy(m.Gamma.Data, given.Data)
		}
		return step(ctx, m)
	})
}

// ListedPairs is comparisons as they were recorded.
func ListedPairs(pairs prefs.Listed) Evidence {
	return func(_ context.Context, m Mixture) (float64, error) { return Step(m, pairs.Pairs), nil }
}

// AllPairs is every pair of differently rated items, each counted once and none stored.
func AllPairs(orders prefs.Orders) Evidence {
	const (
		pairsPerItem   = 1000 // merging an item's totals costs as much as this many pairs
		pairsPerRating = 30   // and laying out a rating as much as this many
	)
	cost := func(u int) int { return orders.Pairs(u) + pairsPerRating*orders.Count(u) }
	blocks := parallel.ForTotals(orders.Rows(), pairsPerItem*orders.Cols, cost)
	return func(ctx context.Context, m Mixture) (float64, error) {
		all := newTotals(m)
		newWorker := func() *emWorker {
			return &emWorker{newTotals(m), prefs.NewTiles(m.Classes), make([]float64, m.Classes)}
		}
		work := func(w *emWorker, lo, hi int) {
			for u := lo; u < hi && ctx.Err() == nil; u++ {
				w.expect(ctx, m, orders, u)
				setMix(m.Mix.Row(u), w.counts)
			}
		}
		err := parallel.Reduce(ctx, blocks, newWorker, work, func(w *emWorker) { all.take(&w.totals) })
		if err != nil {
			return 0, err
		}
		setGamma(m, all.wins, all.denoms)
		return all.logLikelihood, nil
	}
}

// totals is what the M-step needs from a block of users.
type totals struct {
	wins, denoms  [][]float64 // as in Step
	logLikelihood float64
}

func newTotals(m Mixture) totals { return totals{wins: newSums(m), denoms: newSums(m)} }

// take adds a block's totals, and clears them.
func (t *totals) take(block *totals) {
	for i := range t.wins {
		floats.Add(t.wins[i], block.wins[i])
		floats.Add(t.denoms[i], block.denoms[i])
		clear(block.wins[i])
		clear(block.denoms[i])
	}
	t.logLikelihood += block.logLikelihood
	block.logLikelihood = 0
}

// emWorker is one thread's share of an E-step.
type emWorker struct {
	totals
	tiles  *prefs.Tiles
	counts []float64 // the current user's expected pairs in each class
}

// expect is eq. 19 for all of one user's pairs.
func (w *emWorker) expect(ctx context.Context, m Mixture, orders prefs.Orders, u int) {
	items, beaten := orders.Row(u)
	w.tiles.Resize(len(items))
	for a, i := range items {
		w.tiles.Set(a, m.Gamma.Row(int(i)), m.Mix.Row(u))
	}
	w.logLikelihood += w.tiles.Expect(ctx, beaten)
	clear(w.counts)
	for a, i := range items {
		w.tiles.AddTotals(a, w.wins[i], w.denoms[i], w.counts)
	}
}
