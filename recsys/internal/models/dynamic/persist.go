package dynamic

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/recsys/internal/data/games"
	"github.com/prefbook/prefbook/recsys/internal/numerics/memory"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// Persist saves or loads a model of so many items, features and contexts. Loading learns the games again.
func Persist(a *store.Archive, m *Model, o Options, items, features int, contexts []string) *Model {
	saved := Model{options: o}
	if !a.Loading() {
		saved = *m
	}
	a.Require(o.Form == 0 || o.FormDays > 0, "the form does not last")
	a.Float64s("feature scales", &saved.scales, features)
	a.Require(features == 0 || floats.Min(saved.scales) > 0, "a feature's scale is not positive")
	count := len(saved.batches)
	a.Int("batches", &count, 1, math.MaxInt32)
	known, latest := 0, int64(math.MinInt64)
	for k := range count {
		if a.Loading() {
			saved.batches = append(saved.batches, &batch{Games: games.Games{ContextNames: contexts}})
		}
		b := *saved.batches[k]
		b.Persist(a, features, len(contexts))
		a.Require(known <= b.Items && b.Items <= items && latest <= b.Time[0] && slices.IsSorted(b.Time), "the games are out of order")
		a.Float64("ties", &b.nu)
		known, latest = b.Items, b.Time[b.Len()-1]
		if a.Loading() {
			saved.batches[k] = &b
		}
	}
	a.Require(known == items, "some items have no games")
	saved.ladder.Persist(a, saved.batches[0].Items)
	if !a.Loading() {
		return m
	}
	a.Must(memory.Check(job, offsetBytes(items, len(contexts))))
	loaded := saved.blank()
	saved.replay(loaded, math.MaxInt64, nil)
	return loaded
}
