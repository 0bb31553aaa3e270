package recsys

import (
	"cmp"
	"context"
	"math"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys/internal/models/als"
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// MF is matrix factorisation by alternating least squares. It predicts ratings.
//
// The default adds user and item biases to eq. 3 of Liu, Zhao & Yang 2009, works on standardised
// ratings, and lets a row's penalty grow with the root of its number of ratings.
type MF struct {
	Rank      int     `max:"1022"` // default 30
	Lambda    float64 // the penalty of a typical user or item; by default it follows the data's size
	Sweeps    int     // default 9
	Published bool    // eq. 3 as printed: raw ratings, no biases, one Lambda for all, and 20 sweeps
	Seed      int64
}

// The default's penalties, chosen on validation users.
const mfPenalty = 0.53 // times als.NoiseEdge

var (
	mfUsers = als.Penalty{Growth: 0.5, Bias: 3}
	mfItems = als.Penalty{Growth: 0.55, Bias: 4}
)

// PublishedMF is eq. 3 as printed.
func PublishedMF(rank int, lambda float64) MF {
	return MF{Rank: rank, Lambda: literal(lambda), Published: true}
}

// MFModel is a fitted MF.
type MFModel struct{ alternated }

// Fit factorises the ratings.
func (s MF) Fit(ctx context.Context, train *Ratings) (*MFModel, error) {
	if err := checkRatings(s, train); err != nil {
		return nil, err
	}
	return fitShrunk(ctx, s, train, !s.Published && s.Lambda == 0, s.fit)
}

func (s MF) fit(ctx context.Context, train *Ratings) (*MFModel, error) {
	scale := factor.StandardOf(train.data.ByUser.Val)
	problem := als.MF{Shape: als.Shape{Rank: cmp.Or(s.Rank, defaultRank)}}
	if s.Published {
		// Dividing the ratings and λ by one number leaves the solution as it is, and float32 safe.
		s.Lambda = cmp.Or(s.Lambda, rounded(scale.Spread*als.NoiseEdge(train.data.ByUser.Pattern)/2))
		s.Sweeps = cmp.Or(s.Sweeps, 20)
		scale = factor.Standard{Spread: math.Hypot(scale.Mean, scale.Spread)}
		problem.Users.Factors = s.Lambda / scale.Spread
		problem.Items = problem.Users
	} else {
		s.Lambda = cmp.Or(s.Lambda, rounded(mfPenalty*als.NoiseEdge(train.data.ByUser.Pattern)))
		s.Sweeps = cmp.Or(s.Sweeps, 9)
		problem = als.Growing(train.data.ByUser.Pattern, problem.Rank, s.Lambda, mfUsers, mfItems)
	}
	s.Rank = problem.Rank
	if err := checkMemory(s, problem.Bytes(train.data.ByUser.Pattern)); err != nil {
		return nil, err
	}
	plan := loop.Plan{Task: "MF", Steps: s.Sweeps}
	announce(ctx, plan)
	factors, history, err := problem.Fit(ctx, plan, scale.All(train.data.ByUser), uint64(s.Seed))
	if err != nil {
		return nil, err
	}
	factors.Shift = scale.Mean
	factors.Scale = scale.Spread
	return &MFModel{alternated{factored{fittedOn(train, "Matrix factorisation", s, factors, history), factors}, problem}}, nil
}

// FitModel is Fit for the Fitter interface.
func (s MF) FitModel(ctx context.Context, train *Ratings) (Model, error) {
	return asModel(s.Fit(ctx, train))
}

// RatingScale is the range of the training ratings.
func (m *MFModel) RatingScale() (low, high float64) { return m.train.Scale() }

func (m *MFModel) scale() factor.Standard {
	return factor.Standard{Mean: m.factors.Shift, Spread: m.factors.Scale}
}

// FoldIn returns a model that also knows the users in extra. The items stay as they are.
func (m *MFModel) FoldIn(ctx context.Context, extra *Ratings) (*MFModel, error) {
	f, err := m.fold(extra)
	if err != nil {
		return nil, err
	}
	rows, err := m.problem.FoldIn(ctx, m.scale().All(f.Rows), m.factors.Items)
	if err != nil {
		return nil, err
	}
	return &MFModel{alternated{m.withUsers(f, rows), m.problem}}, nil
}

// Explain splits a score into the item's usual rating and what each of the user's ratings adds to it.
func (m *MFModel) Explain(user, item string) dataframe.DataFrame {
	return m.explainByRatings(user, item, "the usual rating of", func(row sparse.Matrix[float64], _, i int) ([]int32, []float64) {
		return row.Col, m.problem.Influences(m.factors.Items, i, row.Col, m.scale().All(row).Val)
	})
}

func (m *MFModel) persist(a *store.Archive, _ MF) scoring.Engine { return m.persistFactors(a) }
