package recsys

import (
	"cmp"
	"context"
	"fmt"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/models/shrink"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// ItemMean predicts each item's mean rating, the same for everyone. It is the baseline that a
// ranker of rated items must beat.
type ItemMean struct {
	Shrinkage float64 // imaginary ratings at the overall mean that each item gets; default 10
}

// ItemMeanModel is a fitted ItemMean.
type ItemMeanModel struct {
	fitted
	scores itemScores
}

// Fit averages each item's ratings.
func (s ItemMean) Fit(ctx context.Context, train *Ratings) (*ItemMeanModel, error) {
	if err := cmp.Or(checkRatings(s, train), ctx.Err()); err != nil {
		return nil, err
	}
	s.Shrinkage = cmp.Or(s.Shrinkage, shrink.ItemPrior)
	var scores itemScores
	scores.of, scores.unknown = shrink.ItemMeans(train.data.ByUser, s.Shrinkage)
	return &ItemMeanModel{fittedOn(train, "Item mean", s, scores, loop.History{}), scores}, nil
}

// FitModel is Fit for the Fitter interface.
func (s ItemMean) FitModel(ctx context.Context, train *Ratings) (Model, error) {
	return asModel(s.Fit(ctx, train))
}

// RatingScale is the range of the training ratings.
func (m *ItemMeanModel) RatingScale() (low, high float64) { return m.train.Scale() }

// FoldIn returns a model that also knows the users in extra, and leaves out the items that they rated.
func (m *ItemMeanModel) FoldIn(_ context.Context, extra *Ratings) (*ItemMeanModel, error) {
	if err := m.train.data.CheckOnScale(extra.set()); err != nil {
		return nil, fmt.Errorf("FoldIn: %w", err)
	}
	return withSeen(m, extra)
}

// Explain splits a score into the overall mean and the item's distance from it.
func (m *ItemMeanModel) Explain(user, item string) dataframe.DataFrame {
	return m.explain(user, item, func(_, i int) []reason {
		return []reason{{"the mean of all ratings", "", m.scores.unknown}, {"how everyone rates this item", item, m.scores.of[i] - m.scores.unknown}}
	})
}

func (m *ItemMeanModel) persist(a *store.Archive, _ ItemMean) scoring.Engine {
	m.requireRatings(a)
	return m.scores.persist(a, m.items.Len())
}

// Popularity scores each item by how many users rated it. It is the baseline that a ranker of the
// whole catalogue must beat.
type Popularity struct{}

// PopularityModel is a fitted Popularity.
type PopularityModel struct {
	fitted
	scores itemScores
}

// Fit counts each item's ratings.
func (s Popularity) Fit(ctx context.Context, train *Ratings) (*PopularityModel, error) {
	if err := cmp.Or(checkFit(s, train), ctx.Err()); err != nil {
		return nil, err
	}
	scores := popularityOf(train.data.ByUser.Pattern)
	return &PopularityModel{fittedOn(train, "Popularity", s, scores, loop.History{}), scores}, nil
}

func popularityOf(seen sparse.Pattern) itemScores {
	return itemScores{of: each(seen.ColumnCounts(), func(audience int) float64 { return float64(audience) })}
}

// FitModel is Fit for the Fitter interface.
func (s Popularity) FitModel(ctx context.Context, train *Ratings) (Model, error) {
	return asModel(s.Fit(ctx, train))
}

// FoldIn returns a model that also knows the users in extra, and leaves out the items that they rated.
func (m *PopularityModel) FoldIn(_ context.Context, extra *Ratings) (*PopularityModel, error) {
	return withSeen(m, extra)
}

// Explain gives the score's one reason.
func (m *PopularityModel) Explain(user, item string) dataframe.DataFrame {
	return m.explain(user, item, func(_, i int) []reason { return []reason{{"users who rated this item", item, m.scores.of[i]}} })
}

func (m *PopularityModel) persist(a *store.Archive, _ Popularity) scoring.Engine {
	return m.scores.persist(a, m.items.Len())
}

// itemScores is an engine that ignores the user.
type itemScores struct {
	of      []float64
	unknown float64
}

func (s itemScores) Score(_ int, items []int32, out []float64) {
	for k, i := range items {
		out[k] = s.unknown
		if i != ids.Unknown {
			out[k] = s.of[i]
		}
	}
}

func (s *itemScores) persist(a *store.Archive, items int) scoring.Engine {
	a.Float64s("scores", &s.of, items)
	a.Float64("unknown", &s.unknown)
	return *s
}

// ScoreBasket implements scoring.BasketScorer.
func (s itemScores) ScoreBasket(_ []int32, out []float64) { copy(out, s.of) }

// FactorPart implements blend.Divisible.
func (itemScores) FactorPart() *factor.Model { return nil }

// AddRest implements blend.Divisible. It leaves out the common offset, which would use up float32's digits.
func (s itemScores) AddRest(_ int, scale float32, out []float32) {
	for i, score := range s.of {
		out[i] += scale * float32(score-s.unknown)
	}
}
