package recsys

import (
	"cmp"
	"context"
	"fmt"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys/internal/models/als"
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// BayesMF is matrix factorisation by Gibbs sampling (Salakhutdinov & Mnih 2008). It learns its own
// regularisation, and is our most accurate predictor of ratings.
//
// Unlike the paper's, it has biases and a noise level for each user, and a user's or item's prior
// depends on who rated what.
type BayesMF struct {
	Rank    int  `max:"254"` // default 30
	Steps   int  // default 32 to 128, more for smaller data
	Samples int  `max:"256"` // how many steps are kept and averaged; default 16
	Gains   bool // fit NDCG's gains in place of the ratings: a better ranker, and a worse predictor
	Seed    int64
}

// BayesMFModel is a fitted BayesMF.
type BayesMFModel struct {
	factored
	posterior *als.Posterior
	targets   als.Targets
}

// Fit runs the sampler.
func (s BayesMF) Fit(ctx context.Context, train *Ratings) (*BayesMFModel, error) {
	if err := checkRatings(s, train); err != nil {
		return nil, err
	}
	return fitShrunk(ctx, s, train, true, s.fit)
}

func (s BayesMF) fit(ctx context.Context, train *Ratings) (*BayesMFModel, error) {
	s.Rank = cmp.Or(s.Rank, defaultRank)
	s.Steps = cmp.Or(s.Steps, als.AffordableSteps(train.data.ByUser.Pattern))
	s.Samples = cmp.Or(s.Samples, min(16, (s.Steps+1)/2))
	if s.Samples > s.Steps {
		return nil, fmt.Errorf("BayesMF.Samples is %d, which is more than its %d Steps", s.Samples, s.Steps)
	}
	if err := checkMemory(s, als.GibbsBytes(train.data.ByUser.Pattern, s.Rank, s.Samples)); err != nil {
		return nil, err
	}
	plan := loop.Plan{Task: "BayesMF", Steps: s.Steps}
	announce(ctx, plan)
	var low, high float64
	if s.Gains {
		low, high = train.Scale()
	}
	scale, targets := als.NewTargets(train.data.ByUser, low, high)
	posterior, history, err := als.Gibbs(ctx, plan, targets, s.Rank, s.Samples, uint64(s.Seed))
	if err != nil {
		return nil, err
	}
	ratings := factor.StandardOf(train.data.ByUser.Val)
	factors := factor.New(posterior.Users, posterior.Items)
	factors.Samples = s.Samples
	factors.Shift = ratings.Mean
	factors.Scale = ratings.Spread / float64(s.Samples)
	return &BayesMFModel{factored{fittedOn(train, "Bayesian matrix factorisation", s, factors, history), factors}, posterior, scale}, nil
}

// FitModel is Fit for the Fitter interface.
func (s BayesMF) FitModel(ctx context.Context, train *Ratings) (Model, error) {
	return asModel(s.Fit(ctx, train))
}

// RatingScale is the range of the training ratings.
func (m *BayesMFModel) RatingScale() (low, high float64) { return m.train.Scale() }

// FoldIn returns a model that also knows the users in extra. The items stay as they are.
func (m *BayesMFModel) FoldIn(ctx context.Context, extra *Ratings) (*BayesMFModel, error) {
	f, err := m.fold(extra)
	if err != nil {
		return nil, err
	}
	rows, err := m.posterior.FoldIn(ctx, m.targets.For(f.Rows))
	if err != nil {
		return nil, err
	}
	return &BayesMFModel{m.withUsers(f, rows), m.posterior, m.targets}, nil
}

// Explain splits a score into what people who rate the same items think, and what each of the user's ratings adds.
func (m *BayesMFModel) Explain(user, item string) dataframe.DataFrame {
	return m.explainByRatings(user, item, "what people who rate the same items think of", func(row sparse.Matrix[float64], _, i int) ([]int32, []float64) {
		return row.Col, m.posterior.Influences(i, row.Col, m.targets.For(row).Val)
	})
}

func (m *BayesMFModel) persist(a *store.Archive, s BayesMF) scoring.Engine {
	m.requireRatings(a)
	m.factors = factor.Persist(a, m.factors, m.users.Len(), m.items.Len())
	m.targets.Persist(a)
	shape := als.Shape{Rank: s.Rank, Biases: true}
	a.Require(s.Rank > 0 && s.Samples*shape.Width() == m.factors.Items.Width, "the factors do not match the rank and samples")
	if a.Loading() {
		m.factors.Samples = s.Samples
		m.posterior = &als.Posterior{Shape: shape, Items: m.factors.Items, Populations: make([]als.Population, s.Samples)}
	}
	m.posterior = m.posterior.Persist(a)
	return m.factors
}
