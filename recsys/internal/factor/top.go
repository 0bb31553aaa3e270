package factor

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/ids"
	"github.com/prefbook/prefbook/recsys/internal/parallel"
	"github.com/prefbook/prefbook/recsys/internal/simd"
	"github.com/prefbook/prefbook/recsys/internal/sparse"
	"github.com/prefbook/prefbook/recsys/internal/topn"
)

// Top gives each user the n best items that are not in their row of seen, best first.
func (m *Model) Top(ctx context.Context, n int, users []int32, seen sparse.Pattern) ([][]topn.Entry, error) {
	if len(users) >= simd.Band { // enough to repay laying out the catalogue
		return m.Shortlist(ctx, n, users, seen, nil, m.Score)
	}
	lists, all, scores := make([][]topn.Entry, len(users)), ids.Every(m.Items.Rows()), make([]float64, m.Items.Rows())
	for k, u := range users {
		m.Score(int(u), all, scores)
		lists[k] = topn.Of(n, scores, seen.Columns(int(u)))
	}
	return lists, ctx.Err()
}

// Scorer writes a user's score for each item to out.
type Scorer func(user int, items []int32, out []float64)

// Shortlist is Top by a matrix product, plus any bonus that is not nil. The lists get exact's scores.
func (m *Model) Shortlist(ctx context.Context, n int, users []int32, seen sparse.Pattern, bonus, exact Scorer) ([][]topn.Entry, error) {
	lists, shelf := make([][]topn.Entry, len(users)), m.shelve()
	type scratch struct {
		rows   Table
		scores Table
		extra  []float64
		best   *topn.List
	}
	const group = 4 * simd.Band // users who share one pass over the catalogue
	newScratch := func() scratch {
		return scratch{NewTable(group, m.Users.Width), NewTable(group, len(shelf.order)), make([]float64, len(shelf.order)), topn.New(n)}
	}
	return lists, parallel.For(ctx, parallel.Even(len(users), group), newScratch, func(s scratch, lo, hi int) {
		for k, u := range users[lo:hi] {
			copy(s.rows.Row(k), m.Users.Row(int(u)))
		}
		shelf.score(s.rows, s.scores)
		for k, u := range users[lo:hi] {
			if scores := s.scores.Row(k); bonus != nil {
				bonus(int(u), shelf.order, s.extra)
				for p, extra := range s.extra {
					scores[p] += float32(extra)
				}
			}
			list := shelf.pick(s.scores.Row(k), seen.Columns(int(u)), s.best)
			lists[lo+k] = topn.Rescore(list, func(items []int32, out []float64) { exact(int(u), items, out) })
		}
	})
}

// shelf is the catalogue laid out for a matrix product. The items that most users like come first,
// so that a list fills with good ones early and few later ones disturb it.
type shelf struct {
	order, place []int32   // the item at each place, and each item's place
	panels       []float32 // for each line of places, their factors: width × simd.Line
}

func (m *Model) shelve() shelf {
	n, width := m.Items.Rows(), m.Items.Width
	s, usual := shelf{ids.Every(m.Items.Rows()), make([]int32, n), simd.Make(simd.Pad(n) * width)}, make([]float32, n)
	simd.Dots(usual, m.AnyUser, m.Items.Data, s.order)
	slices.SortFunc(s.order, func(a, b int32) int { return cmp.Compare(usual[b], usual[a]) })
	for p, i := range s.order {
		s.place[i] = int32(p)
		panel := s.panels[p/simd.Line*simd.Line*width:]
		for f, v := range m.Items.Row(int(i)) {
			panel[f*simd.Line+p%simd.Line] = v
		}
	}
	return s
}

func (s shelf) score(users, scores Table) {
	clear(scores.Data)
	for p := 0; p < scores.Width; p += simd.Line {
		for k := 0; k < users.Rows(); k += simd.Band {
			band := simd.View{Data: users.Data[k*users.Width:], Down: users.Width, Across: 1}
			simd.MulAdd(scores.Data[k*scores.Width+p:], scores.Width, band, s.panels[p*users.Width:], simd.Line, users.Width, simd.Line)
		}
	}
}

func (s shelf) pick(scores []float32, seen []int32, best *topn.List) []topn.Entry {
	scores = scores[:len(s.order)]
	for _, i := range seen {
		scores[s.place[i]] = float32(math.NaN()) // never at least anything
	}
	for p := 0; ; p++ {
		if p += simd.FirstAtLeast(scores[p:], float32(best.Floor())); p == len(scores) {
			return best.Take()
		}
		best.Offer(s.order[p], float64(scores[p]))
	}
}
