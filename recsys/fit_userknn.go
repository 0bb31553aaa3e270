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

// UserKNN predicts a rating from those of similar users. By default it works on what user and item
// biases leave unexplained: users are alike if those residuals have a high cosine, and the neighbours'
// residuals at an item correct the biases' prediction.
type UserKNN struct {
	Neighbours int     // default 200, or 40 if Published
	Power      float64 `max:"8"` // a neighbour's weight is its similarity to this power; default 2
	Damping    float64 // the weight of a pseudo-neighbour with residuals of 0, where the nearest has 1; default 1
	Published  bool    // see PublishedUserKNN
}

// PublishedUserKNN is the pLPA paper's UPCC (Breese, Heckerman & Kadie 1998), and Surprise's KNNWithMeans
// with Pearson similarity. Each prediction uses the most similar users among those who rated the item.
func PublishedUserKNN(neighbours int) UserKNN {
	return UserKNN{Neighbours: neighbours, Published: true}
}

// UserKNNModel is a fitted UserKNN.
type UserKNNModel struct{ neighbourhood }

// Fit indexes the ratings. Neighbours are found when a user is scored.
func (s UserKNN) Fit(ctx context.Context, train *Ratings) (*UserKNNModel, error) {
	return fitNeighbourhood[UserKNNModel](ctx, s, "User kNN", train, !s.Published && s.Damping == 0)
}

// build fills in the defaults, and makes the method.
func (s *UserKNN) build(_ context.Context, pool *Ratings) (neighbours.Method, error) {
	if err := checkPublished(s, s.Published, s.Power, s.Damping); err != nil {
		return nil, err
	}
	if err := checkMemory(s, neighbours.IndexBytes(pool.data.ByUser)); err != nil {
		return nil, err
	}
	if s.Published {
		s.Neighbours = cmp.Or(s.Neighbours, 40)
		return neighbours.NewClassicUsers(pool.data.ByUser, s.Neighbours), nil
	}
	s.Neighbours = cmp.Or(s.Neighbours, 200)
	s.Power = cmp.Or(s.Power, 2)
	s.Damping = cmp.Or(s.Damping, 1)
	return neighbours.NewUsers(pool.data.ByUser, neighbours.Settings{Neighbours: s.Neighbours, Power: s.Power, Damping: s.Damping}), nil
}

// FitModel is Fit for the Fitter interface.
func (s UserKNN) FitModel(ctx context.Context, train *Ratings) (Model, error) {
	return asModel(s.Fit(ctx, train))
}

// RatingScale is the range of the training ratings.
func (m *UserKNNModel) RatingScale() (low, high float64) { return m.train.Scale() }

// FoldIn returns a model that also knows the users in extra. They get neighbours, but do not become any.
func (m *UserKNNModel) FoldIn(ctx context.Context, extra *Ratings) (*UserKNNModel, error) {
	return asNeighbourhood[UserKNNModel](m.foldIn(ctx, extra))
}

// Explain splits a score into a starting point, and what each neighbour's rating adds.
func (m *UserKNNModel) Explain(user, item string) dataframe.DataFrame {
	return m.explain(user, item, func(u, i int) []reason {
		return m.reasons(u, i, "expected before asking the neighbours", func(p neighbours.Part) (string, string) {
			return fmt.Sprintf("similar user %s rated it %g", m.pool.users.Name(int(p.Row)), p.Rating), item
		})
	})
}

func (m *UserKNNModel) persist(a *store.Archive, s UserKNN) scoring.Engine {
	return m.persistPool(a, s.build)
}
