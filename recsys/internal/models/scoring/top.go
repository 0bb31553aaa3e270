package scoring

import (
	"context"
	"math"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/models/topn"
	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
)

// Top lists each user's n best candidates. Without repeats, those are none that they have seen or
// returned. An unknown user has seen nothing.
func (m Model) Top(ctx context.Context, n int, users []string, candidates []int32, repeats bool) ([][]topn.Entry, error) {
	lists, err := m.top(ctx, n, users, candidates, repeats)
	if err != nil || repeats || m.Returned.Len() == 0 {
		return lists, err
	}
	// Few lists hold a return, so those are asked for again, and no engine needs to know of returns.
	for k, r := range m.Returned.Users.FindAll(users) {
		if r == ids.Unknown {
			continue
		}
		returned := m.Items.FindAll(m.Returned.Items.NamesAt(m.Returned.Columns(int(r))))
		slices.Sort(returned)
		isReturned := func(item int32) bool {
			_, found := slices.BinarySearch(returned, item)
			return found
		}
		if !slices.ContainsFunc(lists[k], func(e topn.Entry) bool { return isReturned(e.Item) }) {
			continue
		}
		others := slices.DeleteFunc(slices.Clone(candidates), isReturned)
		lists[k] = nil
		if len(others) == 0 {
			continue
		}
		again, err := m.top(ctx, n, users[k:k+1], others, false)
		if err != nil {
			return nil, err
		}
		lists[k] = again[0]
	}
	return lists, nil
}

func (m Model) top(ctx context.Context, n int, users []string, candidates []int32, repeats bool) ([][]topn.Entry, error) {
	q := topn.Query{N: n, Users: m.Users.FindAll(users), Seen: m.Pattern, Candidates: candidates, Repeats: repeats}
	if m.Engine != nil {
		return Top(ctx, m.Engine, q)
	}
	names := m.Items.NamesAt(candidates)
	lists := make([][]topn.Entry, len(users))
	for k, user := range users {
		scores, err := m.Ask(ctx, user, names)
		if err != nil {
			return nil, err
		}
		lists[k] = topn.Among(n, candidates, scores, q.SeenBy(k))
	}
	return lists, nil
}

// Top is Ranker's method, for any engine.
func Top(ctx context.Context, e Engine, q topn.Query) ([][]topn.Entry, error) {
	if ranker, ok := e.(Ranker); ok {
		return ranker.Top(ctx, q)
	}
	return TopByScore(ctx, e, q)
}

// TopByScore scores every candidate for each user in turn.
func TopByScore(ctx context.Context, e Engine, q topn.Query) ([][]topn.Entry, error) {
	lists := make([][]topn.Entry, len(q.Users))
	newScores := func() []float64 { return make([]float64, len(q.Candidates)) }
	err := parallel.For(ctx, parallel.Even(len(q.Users), 1), newScores, func(scores []float64, k, _ int) {
		e.Score(int(q.Users[k]), q.Candidates, scores)
		lists[k] = topn.Among(q.N, q.Candidates, scores, q.SeenBy(k))
	})
	return lists, err
}

// Similarities writes an item's similarity to every item to out, which must be clear: the engine's
// own, or else the cosine of their audiences.
func (m Model) Similarities(item int, out []float64) {
	if comparer, ok := m.Engine.(ItemComparer); ok {
		comparer.Similarities(item, out)
		return
	}
	for u := range m.Rows() {
		if _, found := m.Find(u, int32(item)); found {
			for _, j := range m.Columns(u) {
				out[j]++
			}
		}
	}
	audience := m.ColumnCounts()
	for j := range out {
		out[j] /= math.Sqrt(max(float64(audience[item])*float64(audience[j]), 1))
	}
}
