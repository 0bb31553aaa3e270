package recsys

import (
	"cmp"
	"context"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys/internal/models/next"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// Trending scores each item by the visits in which it was picked, with older visits counting for less. It is the
// baseline for lists of new items from a log in time. In data with no order it is Popularity.
type Trending struct {
	// HalfLife is the age at which a visit counts for half: 7 days by default or, where the data has steps,
	// 1 of its own user's visits.
	HalfLife float64
}

// TrendingModel is a fitted Trending.
type TrendingModel struct {
	fitted
	scores itemScores
}

// Fit counts the visits.
func (s Trending) Fit(ctx context.Context, train *Ratings) (*TrendingModel, error) {
	if err := cmp.Or(checkFit(s, train), ctx.Err()); err != nil {
		return nil, err
	}
	log := next.LogOf(train.data, false)
	s.HalfLife = cmp.Or(s.HalfLife, log.HalfLife())
	scores := itemScores{of: log.Trend(s.HalfLife)}
	return &TrendingModel{fittedOn(train, "Trending", s, scores, loop.History{}), scores}, nil
}

// FitModel is Fit for the Fitter interface.
func (s Trending) FitModel(ctx context.Context, train *Ratings) (Model, error) {
	return asModel(s.Fit(ctx, train))
}

// FoldIn returns a model that also knows the users in extra. The scores stay as they are.
func (m *TrendingModel) FoldIn(_ context.Context, extra *Ratings) (*TrendingModel, error) {
	return withSeen(m, extra)
}

// Explain gives the score's one reason.
func (m *TrendingModel) Explain(user, item string) dataframe.DataFrame {
	return m.explain(user, item, func(_, i int) []reason { return []reason{{"recent sales of", item, m.scores.of[i]}} })
}

func (m *TrendingModel) persist(a *store.Archive, _ Trending) scoring.Engine {
	return m.scores.persist(a, m.items.Len())
}

// BuyAgain scores each item by the number of visits in which the user picked it, and breaks ties as Trending does.
// It is the baseline for lists with repeats: see Split.WithRepeats and Request.Repeats. Without those it is Trending.
type BuyAgain struct{}

// BuyAgainModel is a fitted BuyAgain.
type BuyAgainModel struct {
	fitted
	again next.Again
}

// Fit counts the visits.
func (s BuyAgain) Fit(ctx context.Context, train *Ratings) (*BuyAgainModel, error) {
	if err := cmp.Or(checkFit(s, train), ctx.Err()); err != nil {
		return nil, err
	}
	again := next.NewAgain(next.LogOf(train.data, false))
	m := &BuyAgainModel{fittedOn(train, "Buy again", s, again, loop.History{}), again}
	m.timed = true
	return m, nil
}

// FitModel is Fit for the Fitter interface.
func (s BuyAgain) FitModel(ctx context.Context, train *Ratings) (Model, error) {
	return asModel(s.Fit(ctx, train))
}

// FoldIn returns a model that also counts the visits in extra.
func (m *BuyAgainModel) FoldIn(_ context.Context, extra *Ratings) (*BuyAgainModel, error) {
	f, err := m.fold(extra)
	if err != nil {
		return nil, err
	}
	again := m.again.On(next.LogOf(f.train.data, false))
	f.engine = again
	return &BuyAgainModel{f.fitted, again}, nil
}

// Explain splits a score into the user's visits and the tie-breaker.
func (m *BuyAgainModel) Explain(user, item string) dataframe.DataFrame {
	return m.explain(user, item, func(u, i int) []reason {
		return []reason{{"the user's visits with", item, m.again.Visits(u, int32(i))}, {"recent sales of", item, m.again.Trend[i]}}
	})
}

func (m *BuyAgainModel) persist(a *store.Archive, _ BuyAgain) scoring.Engine {
	m.requireRatings(a)
	a.Float64s("trend", &m.again.Trend, m.items.Len())
	if a.Loading() {
		m.again = m.again.On(next.LogOf(m.train.data, false))
	}
	return m.again
}
