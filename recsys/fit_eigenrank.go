package recsys

import (
	"cmp"
	"context"
	"errors"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys/internal/models/neighbours"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// EigenRank (Liu & Yang 2008) ranks by the pairwise preferences of similar users. Ψ(i, j) is the
// neighbours' weighted mean of r(i) − r(j). A random walk steps from j to i in proportion to exp Ψ(i, j),
// and items are ranked by the time that it spends on each. Its scores are not ratings.
//
// By default the neighbours are those of UserKNN, and Ψ leans towards the items' biases where few of
// them rated both.
type EigenRank struct {
	Neighbours int     `max:"10000"` // default 200, or 100 if Published
	Teleport   float64 `max:"0.99"`  // the chance that a step jumps to an item that the user rated well; default 0.2
	Greedy     bool    // instead of walking, repeatedly take the item most preferred to the rest

	// Core bounds the work for each user. This many items, those that the neighbours rated most, are
	// ranked against each other, and any other against those. Default 128, or 2,000 if Published.
	Core int `max:"8192"`

	Power   float64 `max:"8"` // as in UserKNN; default 2
	Damping float64 // as in UserKNN; default 1

	Published bool // see PublishedEigenRank
	MinCommon int  // if Published, the fewest items that a neighbour must share with the user; default 2
}

// PublishedEigenRank is the pLPA paper's ER: the walk, with Kendall's rank correlation as the similarity.
func PublishedEigenRank(neighbours int) EigenRank {
	return EigenRank{Neighbours: neighbours, Published: true}
}

// EigenRankModel is a fitted EigenRank.
type EigenRankModel struct{ neighbourhood }

// Fit indexes the ratings. The work is done when a user is scored, so score all of a user's items in one call.
func (s EigenRank) Fit(ctx context.Context, train *Ratings) (*EigenRankModel, error) {
	return fitNeighbourhood[EigenRankModel](ctx, s, "EigenRank", train, !s.Published && s.Damping == 0)
}

// build fills in the defaults, and makes the method.
func (s *EigenRank) build(_ context.Context, pool *Ratings) (neighbours.Method, error) {
	if err := checkPublished(s, s.Published, s.Power, s.Damping); err != nil {
		return nil, err
	}
	switch {
	case s.Published:
		s.Neighbours = cmp.Or(s.Neighbours, 100)
		s.Core = cmp.Or(s.Core, 2000)
		s.MinCommon = cmp.Or(s.MinCommon, 2)
	case s.MinCommon > 0:
		return nil, errors.New("EigenRank: only the published method has MinCommon")
	default:
		s.Neighbours = cmp.Or(s.Neighbours, 200)
		s.Core = cmp.Or(s.Core, 128)
		s.Power = cmp.Or(s.Power, 2)
		s.Damping = cmp.Or(s.Damping, 1)
	}
	if !s.Greedy {
		s.Teleport = cmp.Or(s.Teleport, 0.2)
	}
	method := neighbours.RankSettings{
		Settings: neighbours.Settings{Neighbours: s.Neighbours, Power: s.Power, Damping: s.Damping},
		Core:     s.Core, Teleport: s.Teleport, Greedy: s.Greedy, Published: s.Published, MinCommon: s.MinCommon,
	}
	if err := checkMemory(s, method.Bytes(pool.data.ByUser)); err != nil {
		return nil, err
	}
	return neighbours.NewEigenRank(pool.data.ByUser, method), nil
}

// FitModel is Fit for the Fitter interface.
func (s EigenRank) FitModel(ctx context.Context, train *Ratings) (Model, error) {
	return asModel(s.Fit(ctx, train))
}

// FoldIn returns a model that also knows the users in extra. They get neighbours, but do not become any.
func (m *EigenRankModel) FoldIn(ctx context.Context, extra *Ratings) (*EigenRankModel, error) {
	return asNeighbourhood[EigenRankModel](m.foldIn(ctx, extra))
}

// Explain splits the walk's time on an item by the item that it came from.
func (m *EigenRankModel) Explain(user, item string) dataframe.DataFrame {
	return m.explain(user, item, func(u, i int) []reason {
		reasons := m.reasons(u, i, "the walk teleports to it", func(p neighbours.Part) (string, string) {
			return "the walk steps to it from this item", m.items.Name(int(p.Row))
		})
		switch {
		case len(reasons) == 1:
			reasons[0].text = "its place in the order of the neighbours, or of everyone if there are none"
		case reasons[0].contribution == 0:
			reasons = reasons[1:]
		}
		return reasons
	})
}

func (m *EigenRankModel) persist(a *store.Archive, s EigenRank) scoring.Engine {
	return m.persistPool(a, s.build)
}
