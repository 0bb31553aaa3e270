package recsys

import (
	"cmp"
	"context"

	"github.com/prefbook/prefbook/recsys/internal/models/bpr"
	"github.com/prefbook/prefbook/recsys/internal/models/events"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// BPR ranks the whole catalogue by a factor model that learns to put each of a user's items above a
// random other (Bayesian personalised ranking, Rendle et al. 2009). It is the usual baseline of papers;
// ImplicitALS is quicker and more accurate.
type BPR struct {
	Rank      int     `max:"2048"` // default 64
	Penalty   float64 `max:"1"`    // default 0.012
	Rate      float64 `max:"1"`    // the first step's learning rate, which falls to zero; default 0.1
	Steps     int     // passes over the events; default 40
	Published bool    // the paper's method: every value is a 1, and popularity is never mixed in
	Seed      int64
}

// PublishedBPR is the paper's model and update. Its triples are not drawn with replacement, as the paper's are:
// each step visits every event once, with a rival from a random block of the items. That lets threads share the work.
func PublishedBPR(rank int, penalty float64) BPR {
	return BPR{Rank: rank, Penalty: literal(penalty), Published: true}
}

// BPRModel is a fitted BPR.
type BPRModel struct{ eventModel }

// Fit learns the factors by stochastic gradient ascent. It takes counts, or ratings.
func (s BPR) Fit(ctx context.Context, train *Ratings) (*BPRModel, error) {
	if err := checkFit(s, train); err != nil {
		return nil, err
	}
	s.Rank = cmp.Or(s.Rank, 64)
	s.Penalty = cmp.Or(s.Penalty, 0.012)
	s.Rate = cmp.Or(s.Rate, 0.1)
	s.Steps = cmp.Or(s.Steps, 40)
	method := eventMethod{
		title: "BPR", settings: s, weighing: weighingOf(train, events.Once), bytes: s.problem().Bytes(train.data.ByUser.Pattern),
		checked: !s.Published, seed: s.Seed,
		solve: func(ctx context.Context, x events.Matrix) (*events.Model, loop.History, error) {
			return s.problem().Fit(ctx, loop.Plan{Task: "BPR", Steps: s.Steps}, x)
		},
	}
	if s.Published {
		method.weighing = events.Once.On(nil)
	}
	return asEventModel[BPRModel](method.fit(ctx, train))
}

func (s BPR) problem() bpr.Problem {
	return bpr.Problem{Rank: s.Rank, Penalty: s.Penalty, Rate: s.Rate, Seed: uint64(s.Seed)}
}

// FitModel is Fit for the Fitter interface.
func (s BPR) FitModel(ctx context.Context, train *Ratings) (Model, error) {
	return asModel(s.Fit(ctx, train))
}

// FoldIn returns a model that also knows the users in extra. The items stay as they are.
func (m *BPRModel) FoldIn(ctx context.Context, extra *Ratings) (*BPRModel, error) {
	return asEventModel[BPRModel](m.foldIn(ctx, extra))
}

func (m *BPRModel) persist(a *store.Archive, s BPR) scoring.Engine {
	return m.persistEvents(a, s.problem().Persist)
}
