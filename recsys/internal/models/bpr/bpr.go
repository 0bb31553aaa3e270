// Package bpr fits Bayesian personalised ranking of a factor model (Rendle, Freudenthaler, Gantner &
// Schmidt-Thieme 2009). For a user u, an item i that they have and an item j that they lack,
//
//	x̂ᵤᵢⱼ = wᵤ·(hᵢ − hⱼ)                       slopeOf
//	BPR-Opt = Σ ln σ(x̂ᵤᵢⱼ) − λ‖Θ‖²            the objective
//	Θ ← Θ + α·(σ(−x̂ᵤᵢⱼ)·∂x̂ᵤᵢⱼ/∂Θ − λΘ)        LearnBPR: fit.learn
//
// Threads take disjoint blocks of users and items (Gemulla et al. 2011), so that no update is lost
// and the result does not depend on how many there are.
package bpr

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/models/events"
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/numerics/dense"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// Problem is a model's size and how it is learnt.
type Problem struct {
	Rank    int
	Penalty float64 // λ
	Rate    float64 // α at the first step; it falls in a straight line to zero
	Seed    uint64
}

// Bytes estimates what Fit needs: the items' factors, and the users' twice.
func (p Problem) Bytes(x sparse.Pattern) float64 { return dense.Bytes(2*x.Rows()+x.Cols, p.Rank) }

// Fit draws one triple for each event in each step. The history is their mean log-likelihood.
func (p Problem) Fit(ctx context.Context, plan loop.Plan, x events.Matrix) (*events.Model, loop.History, error) {
	const (
		startSize     = 0.05
		mostGroups    = 8
		smallestGroup = 128 // items, so that each has enough others to be compared with
	)
	random := rand.New(rand.NewPCG(p.Seed, 0))
	f := fit{
		x:       x,
		penalty: float32(p.Penalty),
		users:   factor.TableOf(dense.Random(x.Rows(), p.Rank, startSize, random)),
		items:   factor.TableOf(dense.Random(x.Cols, p.Rank, startSize, random)),
		groups:  min(max(x.Cols/smallestGroup, 1), mostGroups),
		groupOf: make([]uint8, x.Cols),
	}
	f.workers = parallel.Recycled(func() *worker {
		w := &worker{events: make([]int32, x.Cols), weightOf: make([]float32, x.Cols)}
		w.random = rand.New(&w.source)
		return w
	})
	history, err := loop.Run(ctx, plan, func(step int) (float64, error) {
		return f.step(ctx, rateAt(p.Rate, step, plan.Steps), random)
	})
	if err != nil {
		return nil, history, err
	}
	m := events.New(x)
	return m, history, m.SetFactors(ctx, f.items, p)
}

func rateAt(first float64, step, steps int) float32 {
	return float32(first * (1 - float64(step)/float64(steps)))
}

type fit struct {
	x            events.Matrix
	penalty      float32
	users, items factor.Table
	groups       int     // of users, and of items
	groupOf      []uint8 // each item's, drawn anew at each step
	workers      func() func() *worker
}

// worker is one thread's scratch space.
type worker struct {
	source   rand.PCG
	random   *rand.Rand
	events   []int32   // a user's that are in the group in hand, by their places
	weightOf []float32 // each item's, among those events; otherwise 0
}

// part is one of so many equal parts of a list.
func part(list []int32, k, parts int) []int32 {
	return list[k*len(list)/parts : (k+1)*len(list)/parts]
}

func shuffled(n int, random *rand.Rand) []int32 {
	list := ids.Every(n)
	random.Shuffle(n, func(a, b int) { list[a], list[b] = list[b], list[a] })
	return list
}

// step lets every group of users meet every group of items. j is drawn from i's group, which is
// random, and so from all items alike.
func (f fit) step(ctx context.Context, rate float32, random *rand.Rand) (logLikelihood float64, err error) {
	users, items := shuffled(f.x.Rows(), random), shuffled(f.x.Cols, random)
	for group := range f.groups {
		for _, i := range part(items, group, f.groups) {
			f.groupOf[i] = uint8(group)
		}
	}
	for round := range f.groups {
		seed := random.Uint64()
		sum, err := parallel.Sum(ctx, parallel.Even(f.groups, 1), f.workers(), func(w *worker, block, _ int) float64 {
			w.source.Seed(seed, uint64(block))
			group := (block + round) % f.groups
			return f.learn(w, part(users, block, f.groups), part(items, group, f.groups), uint8(group), rate)
		})
		if err != nil {
			return 0, err
		}
		logLikelihood += sum
	}
	return logLikelihood / float64(max(f.x.Len(), 1)), nil
}

// learn takes a step for each event of these users that is in one group of items.
func (f fit) learn(w *worker, users, items []int32, group uint8, rate float32) (logLikelihood float64) {
	const leastLikelihood = 1e-200
	keep := 1 - rate*f.penalty
	likelihood := 1.0 // of the latest triples: one logarithm serves for many
	for _, u := range users {
		user := f.users.Row(int(u))
		had, weights := f.x.Row(int(u))
		events := f.inGroup(w.events, had, group)
		for _, k := range events {
			w.weightOf[had[k]] = weights[k]
		}
		for _, k := range events {
			j := items[w.random.IntN(len(items))]
			weight := weights[k] - w.weightOf[j]
			if weight <= 0 {
				continue
			}
			better, worse := f.items.Row(int(had[k])), f.items.Row(int(j))
			slope := slopeOf(user, better, worse)
			simd.PairStep(user, better, worse, rate*weight*float32(slope), keep)
			likelihood *= 1 - slope
			if likelihood < leastLikelihood {
				logLikelihood += math.Log(likelihood)
				likelihood = 1
			}
		}
		for _, k := range events {
			w.weightOf[had[k]] = 0
		}
	}
	return logLikelihood + math.Log(likelihood)
}

// inGroup lists the places of the items that are in a group.
func (f fit) inGroup(places, items []int32, group uint8) []int32 {
	n := 0
	for k, i := range items {
		places[n] = int32(k)
		if f.groupOf[i] == group { // only this addition depends on it, so there is no branch
			n++
		}
	}
	return places[:n]
}

// slopeOf is σ(−x̂ᵤᵢⱼ), the derivative of ln σ.
func slopeOf(user, better, worse []float32) float64 {
	const surest = 30 // log-odds, so that the slope never rounds to 1
	lead := simd.Dot(user, better) - simd.Dot(user, worse)
	return 1 / (1 + simd.QuickExp(min(max(float64(lead), -surest), surest)))
}
