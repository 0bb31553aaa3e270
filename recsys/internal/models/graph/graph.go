// Package graph fits the graph filter GF-CF (Shen et al. 2021, "How powerful is graph convolution for
// recommendation?"). For the users × items matrix X, with degrees Dᵤ and Dᵢ,
//
//	R = Dᵤ^−½·X·Dᵢ^−½
//	linear filter    RᵀR                      Problem.linear
//	low-pass filter  Dᵢ^−½·V·Vᵀ·Dᵢ^½           Problem.lowPass, for R's leading right singular vectors V
//	scores = X·(linear + LowPass·low-pass)
//
// The linear filter's diagonal, which only scores what a user already has, is left out.
package graph

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/models/events"
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/models/topn"
	"github.com/prefbook/prefbook/recsys/internal/numerics/dense"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// Powers are the exponents of the degrees, which in the paper are all ½.
type Powers struct {
	User     float64 // in R
	Item     float64 // in the low-pass filter, and in its R
	From, To float64 // of the two items in the linear filter
}

// Problem says which filters to make.
type Problem struct {
	Powers
	Neighbours int     // the links that the linear filter keeps from each item
	Rank       int     // of the low-pass filter, at most X's shorter side; 0 leaves it out
	LowPass    float64 // its weight
	Exact      bool    // converge V, and link all of a long history; a rough filter is far quicker, and ranks as well
	Seed       uint64
}

func (p Problem) svd() dense.SVD {
	svd := dense.SVD{Rank: p.Rank, Seed: p.Seed, Task: "GraphFilter"}
	if p.Exact {
		svd.Tolerance = 1e-4
	} else {
		svd.Basis = 2*p.Rank + 128
	}
	return svd
}

// Bytes estimates what Fit needs: the links, scaled copies of the events, the SVD and the users' factors.
func (p Problem) Bytes(x sparse.Pattern) float64 {
	bytes := events.Bytes(mostLinks(x, p.Neighbours), x.Cols) + 4*events.Bytes(x.Len(), x.Cols)
	if p.Rank > 0 {
		bytes += p.svd().Bytes(x.Rows(), x.Cols) + dense.Bytes(x.Rows(), p.Rank)
	}
	return bytes
}

// Fit makes the filters.
func (p Problem) Fit(ctx context.Context, x events.Matrix) (*events.Model, error) {
	users, items := events.Degrees(x)
	// A user of the mean degree is scaled as in the paper, so LowPass means the same for any powers.
	usual := max(stat.Mean(users, nil), 1)
	userScales := events.Powers(users, usual, -p.User)
	simd.Scale(float32(1/math.Sqrt(usual)), userScales)
	m := events.New(x)
	var err error
	if m.Links, err = p.linear(ctx, x, userScales, items); err != nil || p.Rank == 0 {
		return m, err
	}
	return m, p.lowPass(ctx, m, userScales, items)
}

func (p Problem) linear(ctx context.Context, x events.Matrix, userScales []float32, degrees []float64) (links, error) {
	if !p.Exact {
		x = trimmed(x, degrees)
	}
	from := events.Scaled(x, userScales, events.Powers(degrees, 1, -p.From))
	to := events.Scaled(x, userScales, events.Powers(degrees, 1, -p.To))
	return strongest(ctx, from, to, p.Neighbours)
}

// longestLinked bounds the items of one user that are linked, as their pairs grow with its square.
const longestLinked = 2500

// trimmed keeps, of a longer history, the items with the highest degrees.
func trimmed(x events.Matrix, degrees []float64) events.Matrix {
	kept := slices.Repeat([]bool{true}, x.Len())
	for u := range x.Rows() {
		if x.Count(u) <= longestLinked {
			continue
		}
		row := kept[x.Start[u]:x.Start[u+1]]
		clear(row)
		best := topn.New(longestLinked)
		for k, i := range x.Columns(u) {
			best.Offer(int32(k), degrees[i])
		}
		for _, e := range best.Take() {
			row[e.Item] = true
		}
	}
	if !slices.Contains(kept, false) {
		return x
	}
	return x.Where(ids.Every(x.Rows()), func(k int) bool { return kept[k] })
}

// lowPass gives the items the factors Dᵢ^½·V. A user's are then LowPass·x·Dᵢ⁻¹ times those.
func (p Problem) lowPass(ctx context.Context, m *events.Model, userScales []float32, degrees []float64) error {
	r := events.Scaled(m.Events, userScales, events.Powers(degrees, 1, -p.Item))
	svd, err := p.svd().Of(ctx, dense.Sparse(r, nil, nil))
	if err != nil {
		return err
	}
	for k, value := range svd.Values {
		if value == 0 { // R's rank is lower, and the vector arbitrary
			svd.V.Columns(k, k+1).Clear()
		}
	}
	for i, scale := range events.Powers(degrees, 1, p.Item) {
		simd.Scale(scale, svd.V.Row(i))
	}
	scales := events.Powers(degrees, 1, -2*p.Item)
	simd.Scale(float32(p.LowPass), scales)
	return m.SetFactors(ctx, factor.TableOf(svd.V), projector(scales))
}

// projector holds, for each item, the scale that turns its factors into its part of a user's.
type projector []float32

func (p projector) scale(had []int32, weights []float32) []float32 {
	scaled := make([]float32, len(had))
	for k, j := range had {
		scaled[k] = weights[k] * p[j]
	}
	return scaled
}

// Project implements events.Projector.
func (p projector) Project(out []float32, items factor.Table, had []int32, weights []float32) {
	simd.AddRows(out, items.Data, items.Width, had, p.scale(had, weights))
}

// Influences implements events.Projector.
func (p projector) Influences(item int, items factor.Table, had []int32, weights []float32) []float64 {
	parts := make([]float64, len(had))
	for k, weight := range p.scale(had, weights) {
		parts[k] = float64(weight * simd.Dot(items.Row(item), items.Row(int(had[k]))))
	}
	return parts
}

// Persist saves or loads the filters.
func Persist(a *store.Archive, m *events.Model) {
	items := m.Events.Cols
	table, _ := m.Links.(links)
	events.PersistMatrix(a, "links", &table.Matrix, items, items)
	m.Links = table
	lowPass := m.Factors != nil
	a.Bool("low-pass", &lowPass)
	if !lowPass {
		return
	}
	m.PersistFactors(a)
	scales, _ := m.Projector.(projector)
	a.Float32s("scales", (*[]float32)(&scales), items)
	m.Projector = scales
}
