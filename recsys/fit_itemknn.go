package recsys

import (
	"cmp"
	"context"
	"fmt"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys/internal/models/neighbours"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// ItemKNN predicts a rating from the user's own ratings of similar items. By default it works on what
// user and item biases leave unexplained, as UserKNN does, and keeps a list of each item's neighbours.
type ItemKNN struct {
	Neighbours int     // default 200, or 40 if Published
	Power      float64 `max:"8"` // a neighbour's weight is its similarity to this power; default 3
	Damping    float64 // the weight of a pseudo-neighbour with residuals of 0, where the nearest has 1; default 0.5
	Published  bool    // see PublishedItemKNN
}

// PublishedItemKNN is the pLPA paper's IVS (Sarwar et al. 2001), and Surprise's item-based KNNBasic with
// cosine similarity. Each prediction uses the most similar items among those that the user rated.
func PublishedItemKNN(neighbours int) ItemKNN {
	return ItemKNN{Neighbours: neighbours, Published: true}
}

// ItemKNNModel is a fitted ItemKNN.
type ItemKNNModel struct{ neighbourhood }

// Fit finds each item's neighbours. The published method only indexes the ratings, and finds them as it scores.
func (s ItemKNN) Fit(ctx context.Context, train *Ratings) (*ItemKNNModel, error) {
	return fitNeighbourhood[ItemKNNModel](ctx, s, "Item kNN", train, !s.Published && s.Damping == 0)
}

// build fills in the defaults, and makes the method.
func (s *ItemKNN) build(ctx context.Context, pool *Ratings) (neighbours.Method, error) {
	if err := checkPublished(s, s.Published, s.Power, s.Damping); err != nil {
		return nil, err
	}
	if s.Published {
		s.Neighbours = cmp.Or(s.Neighbours, 40)
		if err := checkMemory(s, neighbours.IndexBytes(pool.data.ByUser)); err != nil {
			return nil, err
		}
		return neighbours.NewClassicItems(pool.data.ByUser, s.Neighbours), nil
	}
	s.Neighbours = cmp.Or(s.Neighbours, 200)
	s.Power = cmp.Or(s.Power, 3)
	s.Damping = cmp.Or(s.Damping, 0.5)
	if err := checkMemory(s, neighbours.ItemsBytes(pool.data.ByUser, s.Neighbours)); err != nil {
		return nil, err
	}
	return neighbours.NewItems(ctx, pool.data.ByUser, neighbours.Settings{Neighbours: s.Neighbours, Power: s.Power, Damping: s.Damping})
}

// FitModel is Fit for the Fitter interface.
func (s ItemKNN) FitModel(ctx context.Context, train *Ratings) (Model, error) {
	return asModel(s.Fit(ctx, train))
}

// RatingScale is the range of the training ratings.
func (m *ItemKNNModel) RatingScale() (low, high float64) { return m.train.Scale() }

// FoldIn returns a model that also knows the users in extra. The items' similarities stay as they are.
func (m *ItemKNNModel) FoldIn(ctx context.Context, extra *Ratings) (*ItemKNNModel, error) {
	return asNeighbourhood[ItemKNNModel](m.foldIn(ctx, extra))
}

// Explain splits a score into a starting point, and what the user's rating of each similar item adds.
func (m *ItemKNNModel) Explain(user, item string) dataframe.DataFrame {
	return m.explain(user, item, func(u, i int) []reason {
		return m.reasons(u, i, "expected before looking at similar items", func(p neighbours.Part) (string, string) {
			return fmt.Sprintf("the user rated this similar item %g", p.Rating), m.items.Name(int(p.Row))
		})
	})
}

func (m *ItemKNNModel) persist(a *store.Archive, s ItemKNN) scoring.Engine {
	return m.persistPool(a, s.build)
}
