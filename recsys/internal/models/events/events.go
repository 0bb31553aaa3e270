// Package events is the engine of every model of implicit feedback. A user is a row of events x, each
// with a positive weight, and their score for item i is the sum of up to three parts:
//
//	Σⱼ xⱼ·links(j, i)  +  factors(x)·(i's factors)  +  Prior·(the share of users who have i)
//
// A user is nothing but their events, so a new user or a basket needs no refitting.
package events

import (
	"context"
	"math"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// Matrix is users × items, with each row ascending. A column may be empty.
type Matrix = sparse.Matrix[float32]

// Links is a linear map from the items that someone has to every item's score.
type Links interface {
	// Add adds weights[k]·links(had[k], i) to out[i], for every k and i.
	Add(out []float32, had []int32, weights []float32)
}

// Projector finds a user's factors from their events.
type Projector interface {
	// Project writes the factors to out, which is clear.
	Project(out []float32, items factor.Table, had []int32, weights []float32)
	// Influences is what each event adds to the product of those factors with an item's.
	Influences(item int, items factor.Table, had []int32, weights []float32) []float64
}

// Model is a fitted model. It may lack Links, or Factors and Projector.
type Model struct {
	Weighing   Weighing // how values became Events
	Events     Matrix
	Links      Links
	Factors    *factor.Model
	Projector  Projector
	Popularity []float32 // each item's share of the users; all that someone without events is scored by
	Prior      float32
}

// New starts a model of x, which scores nothing yet.
func New(x Matrix) *Model { return &Model{Events: x, Popularity: Popularity(x.Pattern)} }

// Popular is the model that ranks by the given popularity alone. It has no users: see For.
func Popular(popularity []float32) *Model { return &Model{Popularity: popularity, Prior: 1} }

// Popularity is the share of users who have each item.
func Popularity(seen sparse.Pattern) []float32 {
	shares := make([]float32, seen.Cols)
	for i, count := range seen.ColumnCounts() {
		shares[i] = float32(count) / float32(seen.Rows())
	}
	return shares
}

// SetFactors gives the model its items' factors, and finds every user's.
func (m *Model) SetFactors(ctx context.Context, items factor.Table, p Projector) error {
	none := simd.Make(items.Width)
	m.Factors = &factor.Model{Items: items, AnyUser: none, AnyItem: none, Scale: 1}
	m.Projector = p
	var err error
	m.Factors.Users, err = m.project(ctx, m.Events, ids.Every(m.Events.Rows()))
	return err
}

func (m *Model) project(ctx context.Context, x Matrix, users []int32) (factor.Table, error) {
	rows := factor.NewTable(len(users), m.Factors.Items.Width)
	blocks := parallel.ByCost(len(users), 1<<12, func(k int) int { return x.Count(int(users[k])) + 1 })
	return rows, parallel.Each(ctx, blocks, func(lo, hi int) {
		for k := lo; k < hi; k++ {
			had, weights := x.Row(int(users[k]))
			m.Projector.Project(rows.Row(k), m.Factors.Items, had, weights)
		}
	})
}

// FoldIn returns the model of the merged users.
func (m *Model) FoldIn(ctx context.Context, merged scoring.Merged) (*Model, error) {
	folded := *m
	folded.Events = m.Weighing.Events(merged.All.Matrix)
	if m.Factors == nil {
		return &folded, ctx.Err()
	}
	rows, err := m.project(ctx, folded.Events, merged.Changed)
	factors := *m.Factors
	factors.Users.Data = scoring.MergeRows(merged, factors.Users.Data, rows.Data, rows.Width)
	folded.Factors = &factors
	return &folded, err
}

// For returns the model of other users altogether.
func (m *Model) For(ctx context.Context, values Values) (*Model, error) {
	merged := scoring.Merged{Former: slices.Repeat([]int32{ids.Unknown}, values.Rows()), Changed: ids.Every(values.Rows())}
	merged.All.Matrix = values
	return m.FoldIn(ctx, merged)
}

// row is the events of a user, who may be ids.Unknown.
func (m *Model) row(user int) (had []int32, weights []float32) {
	if user == ids.Unknown {
		return nil, nil
	}
	return m.Events.Row(user)
}

// priorFor is the weight of popularity for someone with so many events.
func (m *Model) priorFor(events int) float32 {
	if events == 0 {
		return 1
	}
	return m.Prior
}

// Influences splits a user's score for an item among their events and the item's popularity.
func (m *Model) Influences(user, item int) (parts []float64, popularity float64) {
	had, weights := m.row(user)
	parts = make([]float64, len(had))
	if m.Factors != nil {
		parts = m.Projector.Influences(item, m.Factors.Items, had, weights)
	}
	if m.Links != nil {
		scores := simd.Make(m.Events.Cols)
		for k := range had {
			scores[item] = 0
			m.Links.Add(scores, had[k:k+1], weights[k:k+1])
			parts[k] += float64(scores[item])
		}
	}
	return parts, float64(m.priorFor(len(had)) * m.Popularity[item])
}

// Similarities implements scoring.ItemComparer: the cosine of the items' factors, or else the links
// from the item as a share of its strongest.
func (m *Model) Similarities(item int, out []float64) {
	if m.Factors != nil {
		own := m.Factors.Items.Row(item)
		size := float64(simd.Dot(own, own))
		for j := range out {
			other := m.Factors.Items.Row(j)
			if lengths := math.Sqrt(size * float64(simd.Dot(other, other))); lengths > 0 {
				out[j] = min(float64(simd.Dot(own, other))/lengths, 1)
			}
		}
		return
	}
	links := simd.Make(len(out))
	m.Links.Add(links, []int32{int32(item)}, []float32{1})
	strongest := max(slices.Max(links), -slices.Min(links), math.SmallestNonzeroFloat32)
	for j, link := range links {
		out[j] = float64(link) / float64(strongest)
	}
}
