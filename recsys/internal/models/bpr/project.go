package bpr

import (
	"math/rand/v2"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/models/events"
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// One user's problem is convex, and settles in this many passes over their events, or this many triples.
const (
	projectPasses  = 15
	projectTriples = 1000
)

// Project implements events.Projector, by LearnBPR with the items held fixed.
func (p Problem) Project(out []float32, items factor.Table, had []int32, weights []float32) {
	p.learnUser(out, items, had, weights, func(int, float32, float32, []float32) {})
}

// Influences implements events.Projector. A user's factors are the sum of their steps, each of which
// belongs to one event.
func (p Problem) Influences(item int, items factor.Table, had []int32, weights []float32) []float64 {
	type step struct {
		event      int
		part, keep float64
	}
	var steps []step
	p.learnUser(simd.Make(items.Width), items, had, weights, func(event int, move, keep float32, difference []float32) {
		steps = append(steps, step{event, float64(move * simd.Dot(difference, items.Row(item))), float64(keep)})
	})
	parts := make([]float64, len(had))
	left := 1.0 // of a step, after the penalties of those that follow it
	for _, s := range slices.Backward(steps) {
		parts[s.event] += left * s.part
		left *= s.keep
	}
	return parts
}

// learnUser tells stepped of each step, which sets user to keep·user + move·difference.
func (p Problem) learnUser(user []float32, items factor.Table, had []int32, weights []float32, stepped func(event int, move, keep float32, difference []float32)) {
	if len(had) == 0 {
		return
	}
	random := rand.New(rand.NewPCG(p.Seed, uint64(had[0])))
	difference := simd.Make(items.Width)
	passes := max(projectPasses, projectTriples/len(had))
	catalogue := items.Rows()
	for pass := range passes {
		rate := rateAt(p.Rate, pass, passes)
		keep := 1 - rate*float32(p.Penalty)
		for k, i := range had {
			j := random.IntN(catalogue)
			weight := lead(had, weights, k, int32(j))
			if weight <= 0 {
				continue
			}
			better, worse := items.Row(int(i)), items.Row(j)
			move := rate * weight * float32(slopeOf(user, better, worse))
			copy(difference, better)
			simd.Axpy(-1, worse, difference)
			simd.Axpby(move, difference, keep, user)
			stepped(k, move, keep, difference)
		}
	}
}

// lead is the weight of a triple: how much more a user's k-th event weighs than any that they have with item j.
func lead(had []int32, weights []float32, k int, j int32) float32 {
	if place, found := slices.BinarySearch(had, j); found {
		return weights[k] - weights[place]
	}
	return weights[k]
}

// Persist saves or loads a model that p fitted.
func (p Problem) Persist(a *store.Archive, m *events.Model) {
	m.PersistFactors(a)
	m.Projector = p
}
