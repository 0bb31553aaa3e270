package recsys

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/prefbook/prefbook/recsys/internal/models/ease"
	"github.com/prefbook/prefbook/recsys/internal/models/events"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/numerics/dense"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/numerics/memory"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// EASE ranks the whole catalogue by a regression of each item on all the others (Steck 2019). It holds
// a table of items × items, or of users × users where they are far fewer, so it suits up to about 20,000.
//
// The default counts heavy users for less, penalises popular items more, and discounts their scores.
type EASE struct {
	Penalty      float64 // default 200
	NoPopularity bool    // never mix in popularity, even where the data is too thin to beat it
	Published    bool    // the paper's method: every value is a 1, with one Penalty and no popularity
	Seed         int64   // picks the events that are checked against popularity
}

// PublishedEASE is the paper's method.
func PublishedEASE(penalty float64) EASE { return EASE{Penalty: literal(penalty), Published: true} }

// EASEModel is a fitted EASE.
type EASEModel struct{ eventModel }

// Fit solves the regressions. It takes counts, or ratings.
func (s EASE) Fit(ctx context.Context, train *Ratings) (*EASEModel, error) {
	if err := checkFit(s, train); err != nil {
		return nil, err
	}
	m, err := s.method(train).fit(ctx, train)
	switch {
	case errors.Is(err, memory.ErrTooLarge):
		return nil, fmt.Errorf("%w; GraphFilter, ImplicitALS and TopN need no table of items × items", err)
	case errors.Is(err, dense.ErrSingular):
		return nil, fmt.Errorf("EASE: %w: use a larger Penalty", err)
	case err != nil:
		return nil, err
	}
	return &EASEModel{m}, nil
}

func (s EASE) method(train *Ratings) eventMethod {
	s.Penalty = cmp.Or(s.Penalty, 200)
	problem := ease.Problem{Penalty: s.Penalty, Dropout: 3, UserDiscount: 0.5, ItemDiscount: 0.15}
	weighing := weighingOf(train, events.Once)
	if s.Published {
		problem = ease.Problem{Penalty: s.Penalty}
		weighing = events.Once.On(nil)
	}
	return eventMethod{
		title: "EASE", settings: s, weighing: weighing, bytes: problem.Bytes(train.data.ByUser.Pattern),
		checked: !s.NoPopularity && !s.Published, seed: s.Seed,
		solve: func(ctx context.Context, x events.Matrix) (*events.Model, loop.History, error) {
			model, err := problem.Fit(ctx, x)
			return model, loop.History{}, err
		},
	}
}

// FitModel is Fit for the Fitter interface.
func (s EASE) FitModel(ctx context.Context, train *Ratings) (Model, error) {
	return asModel(s.Fit(ctx, train))
}

// FoldIn returns a model that also knows the users in extra. The items stay as they are.
func (m *EASEModel) FoldIn(ctx context.Context, extra *Ratings) (*EASEModel, error) {
	return asEventModel[EASEModel](m.foldIn(ctx, extra))
}

func (m *EASEModel) persist(a *store.Archive, _ EASE) scoring.Engine {
	return m.persistEvents(a, ease.Persist)
}
