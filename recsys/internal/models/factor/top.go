package factor

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/models/topn"
	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
)

// Scorer writes a user's score for each item to out.
type Scorer func(user int, items []int32, out []float64)

// Bonus is what scores have beyond the factors' product. Any part may be nil.
type Bonus struct {
	Shared []float32                     // for each item, whoever the user is
	Own    func(user int, out []float32) // adds to out, which has a place for every item
	Excess func(user, item int) float32  // comes off the score. It is costly, and never negative.
}

// Top answers a query.
func (m *Model) Top(ctx context.Context, q topn.Query) ([][]topn.Entry, error) {
	if len(q.Users) >= simd.Band && m.sampled() {
		return Sum{Models: []*Model{m}, Weight: func(_, _ int) float64 { return 1 }, Exact: m.Score}.Top(ctx, q)
	}
	if len(q.Users) >= simd.Band {
		return m.Shortlist(ctx, q, Bonus{}, m.Score)
	}
	lists := make([][]topn.Entry, len(q.Users))
	scores := make([]float64, len(q.Candidates))
	for k, u := range q.Users {
		m.Score(int(u), q.Candidates, scores)
		lists[k] = topn.Among(q.N, q.Candidates, scores, q.SeenBy(k))
	}
	return lists, ctx.Err()
}

const (
	panelWidth = 2 * simd.Line
	tileWidth  = 16 * panelWidth // places that are scored at a time
)

// Shortlist is Top by a matrix product, plus a bonus. The lists get exact's scores.
func (m *Model) Shortlist(ctx context.Context, q topn.Query, bonus Bonus, exact Scorer) ([][]topn.Entry, error) {
	lists := make([][]topn.Entry, len(q.Users))
	catalogue, err := m.pack(ctx, q.Candidates, bonus.Shared)
	if err != nil {
		return nil, err
	}
	size := 16 * simd.Band // users who share one pass over the catalogue
	if bonus.Own != nil {
		// Each of them then needs a row as long as the catalogue.
		const mostBonuses = 4 << 20
		size = min(size, simd.Pad(max(mostBonuses/m.Items.Rows(), 4*simd.Band)))
	}
	size = min(size, simd.Pad(len(q.Users)))
	newGroup := func() *group { return m.newGroup(size, q.N, bonus.Own != nil) }
	return lists, parallel.For(ctx, parallel.Even(len(q.Users), size), newGroup, func(g *group, lo, hi int) {
		for k, u := range q.Users[lo:hi] {
			g.join(k, m.User(int(u)), q.SeenBy(lo+k))
			if bonus.Excess != nil {
				g.best[k].SetExcess(func(item int32) float32 { return bonus.Excess(int(u), int(item)) })
			}
			if bonus.Own != nil {
				clear(g.byItem)
				bonus.Own(int(u), g.byItem)
				for _, i := range q.SeenBy(lo + k) {
					g.byItem[i] = topn.Never
				}
				g.seen[k] = nil
				byPlace := g.bonuses.Row(k)
				for p, i := range catalogue.order {
					byPlace[p] = g.byItem[i]
				}
			}
		}
		g.search(catalogue)
		for k, u := range q.Users[lo:hi] {
			lists[lo+k] = topn.Rescore(g.best[k].Take(), func(items []int32, out []float64) { exact(int(u), items, out) })
		}
	})
}

// packed is the candidates laid out for a matrix product. The items that most users like come first,
// so that a list fills with good ones early and few later ones disturb it.
type packed struct {
	order   []int32   // the item at each place
	longest []float32 // the length of the longest factors at each place or after it
	shared  []float32 // the shared bonus at each place
	highest []float32 // the highest at each place or after it, if positive
	panels  []float32 // for each panel of places, their factors: width × panelWidth
}

func length(x []float32) float32 { return float32(math.Sqrt(float64(simd.Dot(x, x)))) }

func (m *Model) pack(ctx context.Context, candidates []int32, shared []float32) (packed, error) {
	width := m.Items.Width
	c := packed{
		order:   slices.Clone(candidates),
		longest: make([]float32, len(candidates)+1),
		shared:  make([]float32, len(candidates)),
		highest: make([]float32, len(candidates)+1),
		panels:  simd.Make((len(candidates) + panelWidth) * width),
	}
	usual := make([]float32, m.Items.Rows())
	lengths := make([]float32, m.Items.Rows())
	for _, i := range candidates {
		usual[i] = simd.Dot(m.AnyUser, m.Items.Row(int(i)))
		lengths[i] = length(m.Items.Row(int(i)))
	}
	slices.SortFunc(c.order, func(a, b int32) int {
		return cmp.Or(cmp.Compare(usual[b], usual[a]), cmp.Compare(lengths[b], lengths[a]))
	})
	for p, i := range slices.Backward(c.order) {
		c.longest[p] = max(c.longest[p+1], lengths[i])
		if shared != nil {
			c.shared[p] = shared[i]
			c.highest[p] = max(c.highest[p+1], shared[i])
		}
	}
	return c, parallel.Each(ctx, parallel.Even(len(c.order), tileWidth), func(lo, hi int) {
		for p := lo; p < hi; p++ {
			panel := c.panels[p/panelWidth*panelWidth*width:]
			for f, v := range m.Items.Row(int(c.order[p])) {
				panel[f*panelWidth+p%panelWidth] = v
			}
		}
	})
}

// group is the users who share a pass over the catalogue.
type group struct {
	best    []*topn.List
	seen    [][]int32
	lengths []float32
	bonuses Table     // by place; empty if there are none
	byItem  []float32 // one user's

	searching []int // the users whose lists may still change
	rows      Table // their factors, in that order
	scores    Table // of a band of them, for a tile
}

func (m *Model) newGroup(size, n int, bonuses bool) *group {
	g := &group{
		seen: make([][]int32, size), lengths: make([]float32, size),
		rows: NewTable(size, m.Users.Width), scores: NewTable(simd.Band, tileWidth+simd.Line),
	}
	for range size {
		g.best = append(g.best, topn.New(n))
	}
	if bonuses {
		g.bonuses = NewTable(size, m.Items.Rows())
		g.byItem = simd.Make(m.Items.Rows())
	}
	return g
}

func (g *group) join(k int, factors []float32, seen []int32) {
	g.searching = append(g.searching[:k], k)
	g.seen[k] = seen
	g.lengths[k] = length(factors)
	copy(g.rows.Row(k), factors)
}

func (g *group) search(c packed) {
	width := g.rows.Width
	for lo := 0; lo < len(c.order) && len(g.searching) > 0; lo += tileWidth {
		hi := min(lo+tileWidth, len(c.order))
		for first := 0; first < len(g.searching); first += simd.Band {
			for r := range simd.Band {
				copy(g.scores.Row(r), c.shared[lo:hi])
			}
			band := simd.View{Data: g.rows.Data[first*width:], Down: width, Across: 1}
			for p := lo; p < hi; p += panelWidth {
				simd.MulAdd(g.scores.Data[p-lo:], g.scores.Width, band, c.panels[p*width:], panelWidth, width, panelWidth)
			}
			for r, k := range g.searching[first:min(first+simd.Band, len(g.searching))] {
				scores := g.scores.Row(r)[:hi-lo]
				if g.byItem != nil {
					simd.Axpy(1, g.bonuses.Row(k)[lo:hi], scores)
				}
				g.best[k].OfferAll(c.order[lo:hi], scores, g.seen[k])
			}
		}
		if g.byItem == nil {
			g.retire(c.longest[hi], c.highest[hi])
		}
	}
}

// retire drops the users whose lists no item with such factors and bonus can enter, by Cauchy–Schwarz.
func (g *group) retire(longest, bonus float32) {
	const rounding = 1.001
	for r := len(g.searching) - 1; r >= 0; r-- {
		k := g.searching[r]
		if float64(rounding*(g.lengths[k]*longest+bonus)) < g.best[k].Floor() {
			last := len(g.searching) - 1
			g.searching[r] = g.searching[last]
			copy(g.rows.Row(r), g.rows.Row(last))
			g.searching = g.searching[:last]
		}
	}
}
