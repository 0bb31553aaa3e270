// Package scoring asks any model for scores and lists. A built-in model is asked by integer index, on
// every thread. Any other is asked by id, on the caller's goroutine, and its faults become errors.
package scoring

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/prefbook/prefbook/internal/panics"
	"github.com/prefbook/prefbook/recsys/internal/data/catalogue"
	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/models/topn"
	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// Engine is a fitted model on integer indices. It is safe for concurrent use.
type Engine interface {
	// Score writes the user's score for each item to out. The user or an item may be ids.Unknown,
	// and then gets the population's score.
	Score(user int, items []int32, out []float64)
}

// BatchScorer is an Engine that scores many users' items faster than one user at a time.
type BatchScorer interface {
	// ScoreAll writes the scores of users[r] for the items in row r of asked to out, beside asked.Col.
	ScoreAll(ctx context.Context, users []int32, asked sparse.Pattern, out []float64) error
}

// Ranker is an Engine that finds many users' best items faster than by scoring each in turn.
type Ranker interface {
	Top(ctx context.Context, q topn.Query) ([][]topn.Entry, error)
}

// ItemComparer is an Engine with its own notion of how alike two items are.
type ItemComparer interface {
	// Similarities writes the item's similarity to every item to out, which is clear.
	Similarities(item int, out []float64)
}

// BasketScorer is an Engine that can score for someone of whom only a few items are known.
type BasketScorer interface {
	// ScoreBasket writes every item's score to out. The basket is ascending.
	ScoreBasket(basket []int32, out []float64)
}

// Follower is an Engine to which the order of a basket matters.
type Follower interface {
	// After is the engine for users who have just picked the basket's items, oldest first.
	After(basket []int32) Engine
}

// Forecaster is an Engine whose scores can be made to compare between users.
type Forecaster interface {
	// Expect gives the number of times that each of the users is expected to pick the item.
	Expect(ctx context.Context, users []int32, item int32) ([]float64, error)
}

// Model is how the evaluators and recommenders see a model.
type Model struct {
	Data            // what it was fitted on; empty if it does not say
	Returned Data   // what users sent back, under ids of its own
	Engine   Engine // nil if it can only be asked by id
	ByID     func(user string, items []string) []float64
	Inner    *Model // the model that it wraps, if any

	Catalogue *catalogue.Catalogue // may be nil
	Wider     *Model               // if it can score the catalogue's unsold items: itself, with those after its own
}

// Widest is the model on all the items that it can score.
func (m Model) Widest() Model {
	if m.Wider != nil {
		return *m.Wider
	}
	return m
}

// Knows reports whether the model has met a user. One who returned all that they had gets the population's scores.
func (m Model) Knows(user string) bool {
	return m.Users.Find(user) != ids.Unknown || m.Returned.Users.Find(user) != ids.Unknown
}

// Everyone lists the users whom the model Knows.
func (m Model) Everyone() []string {
	if m.Returned.Len() == 0 {
		return m.Users.Names()
	}
	return ids.Union(m.Users, m.Returned.Users).Names()
}

// On is the same model, as if it had been fitted on other data.
func (m Model) On(d Data) Model {
	if !m.SameCells(d) {
		m.Engine = nil
	}
	m.Data = d
	return m
}

// Ask calls a Score that may be anyone's.
func (m Model) Ask(ctx context.Context, user string, items []string) (scores []float64, err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = panics.Error(ctx, fmt.Sprintf("the model panicked while scoring user %q", user), cause)
		}
	}()
	given := slices.Clone(items)
	scores = m.ByID(user, given)
	if len(scores) != len(items) {
		return nil, fmt.Errorf("the model gave user %q %d scores for %d items", user, len(scores), len(items))
	}
	if k := slices.IndexFunc(scores, NotFinite); k >= 0 {
		return nil, fmt.Errorf("the model gave user %q a score of %v for item %q; scores must be finite", user, scores[k], items[k])
	}
	if !slices.Equal(given, items) {
		return nil, fmt.Errorf("the model changed the list of items while scoring user %q; it should sort a copy", user)
	}
	return scores, nil
}

// NotFinite reports whether x is NaN or infinite.
func NotFinite(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) }

// Cells scores each cell of asked, which may have other ids than the model. The scores lie beside asked.Col.
func (m Model) Cells(ctx context.Context, asked Data) ([]float64, error) {
	m = m.Widest()
	scores := make([]float64, asked.Len())
	if m.Engine == nil {
		for u, user := range asked.Users.Names() {
			row, err := m.Ask(ctx, user, asked.Items.NamesAt(asked.Columns(u)))
			if err != nil {
				return nil, err
			}
			copy(scores[asked.Start[u]:], row)
		}
		return scores, nil
	}
	known := m.Items.FindAll(asked.Items.Names())
	cells := sparse.Pattern{Cols: m.Items.Len(), Start: asked.Start, Col: make([]int32, asked.Len())}
	for k, i := range asked.Col {
		cells.Col[k] = known[i]
	}
	return scores, ScoreAll(ctx, m.Engine, m.Users.FindAll(asked.Users.Names()), cells, scores)
}

// ScoreAll is BatchScorer's method, for any engine.
func ScoreAll(ctx context.Context, e Engine, users []int32, asked sparse.Pattern, out []float64) error {
	if batch, ok := e.(BatchScorer); ok {
		return batch.ScoreAll(ctx, users, asked, out)
	}
	return parallel.Each(ctx, parallel.ByCost(len(users), 256, asked.Count), func(lo, hi int) {
		for r := lo; r < hi; r++ {
			e.Score(int(users[r]), asked.Columns(r), out[asked.Start[r]:asked.Start[r+1]])
		}
	})
}
