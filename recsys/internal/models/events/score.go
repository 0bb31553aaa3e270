package events

import (
	"context"
	"slices"
	"sync"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/models/topn"
	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
)

var scratch = sync.Pool{New: func() any { return new([]float32) }}

// Borrow lends n zeros until release is called. Scoring one user needs a row as long as the catalogue,
// which would otherwise be mostly the collector's work.
func Borrow(n int) (zeros []float32, release func()) {
	space := scratch.Get().(*[]float32)
	if len(*space) < n {
		*space = simd.Make(n)
	}
	clear((*space)[:n])
	return (*space)[:n], func() { scratch.Put(space) }
}

// Score implements scoring.Engine. An unknown item scores 0.
func (m *Model) Score(user int, items []int32, out []float64) {
	had, weights := m.row(user)
	var factors []float32
	if m.Factors != nil {
		factors = m.Factors.User(user)
	}
	m.score(had, weights, factors, items, out)
}

// ScoreBasket implements scoring.BasketScorer. Each item is an event of weight 1.
func (m *Model) ScoreBasket(basket []int32, out []float64) {
	weights := slices.Repeat([]float32{1}, len(basket))
	var factors []float32
	if m.Factors != nil {
		factors = simd.Make(m.Factors.Items.Width)
		m.Projector.Project(factors, m.Factors.Items, basket, weights)
	}
	m.score(basket, weights, factors, ids.Every(len(out)), out)
}

func (m *Model) score(had []int32, weights, factors []float32, items []int32, out []float64) {
	var linked []float32
	if m.Links != nil {
		var release func()
		linked, release = Borrow(m.Events.Cols)
		defer release()
		m.Links.Add(linked, had, weights)
	}
	prior := float64(m.priorFor(len(had)))
	for k, i := range items {
		out[k] = 0
		if i == ids.Unknown {
			continue
		}
		out[k] = prior * float64(m.Popularity[i])
		if linked != nil {
			out[k] += float64(linked[i])
		}
		if factors != nil {
			out[k] += float64(simd.Dot(factors, m.Factors.Items.Row(int(i))))
		}
	}
}

// FactorPart is the part of the scores that is a product of factors. It may be nil.
func (m *Model) FactorPart() *factor.Model { return m.Factors }

// AddRest adds scale times the rest of the user's scores to out.
func (m *Model) AddRest(user int, scale float32, out []float32) {
	had, weights := m.row(user)
	if prior := m.priorFor(len(had)); prior != 0 {
		simd.Axpy(scale*prior, m.Popularity, out)
	}
	if m.Links != nil {
		scaled := make([]float32, len(weights))
		simd.Axpy(scale, weights, scaled)
		m.Links.Add(out, had, scaled)
	}
}

// Top implements scoring.Ranker.
func (m *Model) Top(ctx context.Context, q topn.Query) ([][]topn.Entry, error) {
	if m.Factors == nil {
		return m.topByRest(ctx, q)
	}
	if len(q.Users) < simd.Band {
		return scoring.TopByScore(ctx, m, q)
	}
	var bonus factor.Bonus
	if m.Links != nil || slices.Contains(q.Users, ids.Unknown) {
		bonus.Own = func(user int, out []float32) { m.AddRest(user, 1, out) }
	} else {
		bonus.Shared = slices.Clone(m.Popularity)
		simd.Scale(m.Prior, bonus.Shared)
	}
	return m.Factors.Shortlist(ctx, q, bonus, m.Score)
}

func (m *Model) topByRest(ctx context.Context, q topn.Query) ([][]topn.Entry, error) {
	lists := make([][]topn.Entry, len(q.Users))
	newScores := func() []float32 { return simd.Make(m.Events.Cols) }
	return lists, parallel.For(ctx, parallel.Even(len(q.Users), 1), newScores, func(scores []float32, k, _ int) {
		clear(scores)
		m.AddRest(int(q.Users[k]), 1, scores)
		if len(q.Candidates) < len(scores) {
			for place, i := range q.Candidates { // ascending, so no score is overwritten before it is read
				scores[place] = scores[i]
			}
		}
		best := topn.New(q.N)
		best.OfferAll(q.Candidates, scores[:len(q.Candidates)], q.SeenBy(k))
		lists[k] = best.Take()
	})
}
