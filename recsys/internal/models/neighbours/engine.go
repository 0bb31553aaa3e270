package neighbours

import (
	"context"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/models/topn"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// Known is a method with the users that it can score: those of its pool, and any that were folded in.
type Known struct {
	Method  Method
	Ratings Ratings
	Self    []int32 // each user's row in the pool
}

// User describes the user of a row, which may be ids.Unknown.
func (k Known) User(u int) User {
	if u == ids.Unknown {
		return User{Self: ids.Unknown}
	}
	items, ratings := k.Ratings.Row(u)
	return User{Items: items, Ratings: ratings, Self: k.Self[u]}
}

func (k Known) describe(users []int32) []User {
	described := make([]User, len(users))
	for n, u := range users {
		described[n] = k.User(int(u))
	}
	return described
}

// Score implements scoring.Engine.
func (k Known) Score(u int, items []int32, out []float64) { k.Method.Score(k.User(u), items, out) }

// Engine adds what the method can do beyond scoring.
func (k Known) Engine() scoring.Engine {
	switch method := k.Method.(type) {
	case *ClassicItems:
		return itemByItem{k, method}
	case *Users:
		return inBatches{k, method, method.score}
	case *EigenRank:
		if method.users != nil {
			return inBatches{k, method.users, method.score}
		}
	case *Items:
		return byVotes{k, method}
	}
	return k
}

// byVotes is the engine of Items.
type byVotes struct {
	Known
	items *Items
}

func (e byVotes) Similarities(item int, out []float64) { e.items.Similarities(item, out) }

// FactorPart implements blend.Divisible.
func (byVotes) FactorPart() *factor.Model { return nil }

// AddRest implements blend.Divisible.
func (e byVotes) AddRest(user int, scale float32, out []float32) {
	e.items.addAll(e.User(user), scale, out)
}

// itemByItem is the engine of ClassicItems, whose cost is in each item's similarities.
type itemByItem struct {
	Known
	items *ClassicItems
}

func (e itemByItem) Similarities(item int, out []float64) { e.items.Similarities(item, out) }

func (e itemByItem) ScoreAll(ctx context.Context, users []int32, asked sparse.Pattern, out []float64) error {
	return e.items.ScoreAll(ctx, e.describe(users), asked, out)
}

func (e itemByItem) Top(ctx context.Context, q topn.Query) ([][]topn.Entry, error) {
	const cells = 1 << 21 // scored at once
	width := len(q.Candidates)
	var lists [][]topn.Entry
	for batch := range slices.Chunk(q.Users, max(cells/width, 1)) {
		asked := sparse.Pattern{
			Start: sparse.Starts(slices.Repeat([]int{width}, len(batch))),
			Col:   slices.Repeat(q.Candidates, len(batch)),
		}
		scores := make([]float64, asked.Len())
		if err := e.ScoreAll(ctx, batch, asked, scores); err != nil {
			return nil, err
		}
		for row := range slices.Chunk(scores, width) {
			lists = append(lists, topn.Among(q.N, q.Candidates, row, q.SeenBy(len(lists))))
		}
	}
	return lists, nil
}
