package factor

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/models/topn"
	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// Sum is a weighted sum of models, plus a rest. They number users and items alike.
type Sum struct {
	Models []*Model
	Weight func(k, user int) float64     // of the k-th model; not negative
	Rest   func(user int, out []float32) // as Bonus.Own
	Exact  Scorer                        // the whole sum
}

// Top sets the models side by side, so that one matrix product scores them all. A sampled model joins in with
// its bound, unless the first few users show that too many items must then be scored exactly.
func (s Sum) Top(ctx context.Context, q topn.Query) ([][]topn.Entry, error) {
	j, err := s.join(ctx)
	if err != nil {
		return nil, err
	}
	if !j.bounded() {
		return j.top(ctx, q, q.Users)
	}
	first := q.Users[:min(simd.Band, len(q.Users))]
	trial := j
	trial.exactly = new(atomic.Int64)
	lists, err := trial.top(ctx, q, first)
	if err != nil {
		return nil, err
	}
	q.Users = q.Users[len(first):]
	const exactCost = 12 // of scoring an item alone, against that in the product
	var more [][]topn.Entry
	if exactCost*int(trial.exactly.Load()) > len(first)*len(q.Candidates) {
		more, err = s.unbounded().Top(ctx, q)
	} else {
		more, err = j.top(ctx, q, q.Users)
	}
	return append(lists, more...), err
}

func (s Sum) bounded() bool { return slices.ContainsFunc(s.Models, (*Model).sampled) }

func (s Sum) unbounded() Sum {
	s.Models = slices.Clone(s.Models)
	for k, m := range s.Models {
		whole := *m
		whole.Samples = 0
		s.Models[k] = &whole
	}
	return s
}

func (s Sum) scale(k, user int) float32 { return float32(s.Weight(k, user) * s.Models[k].Scale) }

// joined is a sum whose k-th model has its part of a row from column starts[k] on.
type joined struct {
	Sum
	starts  []int
	items   Table
	exactly *atomic.Int64 // if not nil, counts the items that are scored exactly
}

func (s Sum) join(ctx context.Context) (j joined, err error) {
	j = joined{Sum: s, starts: []int{0}, items: s.Models[0].Items}
	for k, m := range s.Models {
		j.starts = append(j.starts, j.starts[k]+m.boundWidth())
	}
	if len(s.Models) > 1 || s.bounded() {
		j.items, err = j.table(ctx, j.items.Rows(), func(i, k int) ([]float32, float32) { return s.Models[k].Item(i), 1 })
	}
	return j, err
}

// table joins n rows, given each model's and a scale for it.
func (j *joined) table(ctx context.Context, n int, row func(r, k int) ([]float32, float32)) (Table, error) {
	t := NewTable(n, j.starts[len(j.Models)])
	return t, parallel.Each(ctx, parallel.Even(n, 256), func(lo, hi int) {
		for r := lo; r < hi; r++ {
			for k, m := range j.Models {
				own, scale := row(r, k)
				m.bound(j.part(t.Row(r), k), own, scale)
			}
		}
	})
}

func (j *joined) part(row []float32, k int) []float32 { return row[j.starts[k]:j.starts[k+1]] }

// top answers the query for the given users.
func (j *joined) top(ctx context.Context, q topn.Query, all []int32) (lists [][]topn.Entry, err error) {
	const mostJoined = 1 << 13 // users; a joined row is long, so this bounds the memory
	for users := range slices.Chunk(all, mostJoined) {
		rows, err := j.table(ctx, len(users), func(r, k int) ([]float32, float32) {
			return j.Models[k].User(int(users[r])), j.scale(k, int(users[r]))
		})
		if err != nil {
			return nil, err
		}
		var bonus Bonus
		if j.Rest != nil {
			bonus.Own = func(r int, out []float32) { j.Rest(int(users[r]), out) }
		}
		if j.bounded() {
			bonus.Excess = func(r, item int) float32 { return j.excess(int(users[r]), item, rows.Row(r)) }
		}
		exact := func(r int, items []int32, out []float64) { j.Exact(int(users[r]), items, out) }
		model := Model{Users: rows, Items: j.items, AnyUser: rows.Mean()}
		more, err := model.Shortlist(ctx, byPlace(q, users), bonus, exact)
		if err != nil {
			return nil, err
		}
		lists = append(lists, more...)
	}
	return lists, nil
}

// excess is how far the product of a user's joined row with an item's is above that of the models' own rows.
func (j *joined) excess(user, item int, row []float32) (excess float32) {
	if j.exactly != nil {
		j.exactly.Add(1)
	}
	for k, m := range j.Models {
		if m.sampled() {
			excess += simd.Dot(j.part(row, k), j.part(j.items.Row(item), k))
			excess -= j.scale(k, user) * simd.Dot(m.User(user), m.Item(item))
		}
	}
	return excess
}

// byPlace is the query for some users, who are numbered by their place in that list.
func byPlace(q topn.Query, users []int32) topn.Query {
	q.Users = users
	total := 0
	for k := range users {
		total += len(q.SeenBy(k))
	}
	seen := sparse.Empty[struct{}](q.Seen.Cols)
	seen.Col = make([]int32, 0, total)
	for k := range users {
		seen.Append(q.SeenBy(k), nil)
	}
	q.Users = ids.Every(len(users))
	q.Seen = seen.Pattern
	return q
}
