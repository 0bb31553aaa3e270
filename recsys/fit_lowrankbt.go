package recsys

import (
	"cmp"
	"context"
	"math"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys/internal/data/prefs"
	"github.com/prefbook/prefbook/recsys/internal/models/als"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// LowRankBT is a low-rank Bradley–Terry model, or logistic PCA of pairwise preferences:
// P(i ≻ j | u) = σ(u·(vᵢ − vⱼ) + bᵢ − bⱼ). It sees only the order of each user's ratings, and its
// score is a log-strength.
type LowRankBT struct {
	Rank   int     `max:"1022"` // default 30
	Lambda float64 // the penalty of a typical user or item; by default it follows the data's size
	Sweeps int     // default 16
	Seed   int64
}

// The default's penalties, chosen on validation users.
const lowRankPenalty = 0.135 // times als.NoiseEdge

var (
	lowRankUsers = als.Penalty{Growth: 0.5, Bias: 0.1}
	lowRankItems = als.Penalty{Growth: 0.7, Bias: 2}
)

// LowRankBTModel is a fitted LowRankBT.
type LowRankBTModel struct{ alternated }

// Fit learns from the pairs of items that a user rated differently.
func (s LowRankBT) Fit(ctx context.Context, train *Ratings) (*LowRankBTModel, error) {
	if err := checkRatings(s, train); err != nil {
		return nil, err
	}
	return fitShrunk(ctx, s, train, s.Lambda == 0, s.fit)
}

func (s LowRankBT) fit(ctx context.Context, train *Ratings) (*LowRankBTModel, error) {
	s.Rank = cmp.Or(s.Rank, defaultRank)
	s.Lambda = cmp.Or(s.Lambda, rounded(lowRankPenalty*als.NoiseEdge(train.data.ByUser.Pattern)))
	s.Sweeps = cmp.Or(s.Sweeps, 16)
	problem := als.Growing(train.data.ByUser.Pattern, s.Rank, s.Lambda, lowRankUsers, lowRankItems)
	if err := checkMemory(s, als.BradleyTerry(problem).Bytes(train.data.ByUser.Pattern)); err != nil {
		return nil, err
	}
	plan := loop.Plan{Task: "LowRankBT", Steps: s.Sweeps}
	announce(ctx, plan)
	orders, err := prefs.NewOrders(ctx, train.data.ByUser)
	if err != nil {
		return nil, err
	}
	factors, history, err := als.BradleyTerry(problem).Fit(ctx, plan, orders, uint64(s.Seed))
	if err != nil {
		return nil, err
	}
	factors.Users.Fill(factors.AnyUser, orders.Indifferent)
	return &LowRankBTModel{alternated{factored{fittedOn(train, "Low-rank Bradley–Terry", s, factors, history), factors}, problem}}, nil
}

// FitModel is Fit for the Fitter interface.
func (s LowRankBT) FitModel(ctx context.Context, train *Ratings) (Model, error) {
	return asModel(s.Fit(ctx, train))
}

// Prefers is the probability that the user prefers item a to item b. It panics if either item is unknown.
func (m *LowRankBTModel) Prefers(user, a, b string) float64 {
	m.mustKnow("Prefers", a, b)
	scores := m.Score(user, []string{a, b})
	return 1 / (1 + math.Exp(scores[1]-scores[0]))
}

// FoldIn returns a model that also knows the users in extra. The items stay as they are.
func (m *LowRankBTModel) FoldIn(ctx context.Context, extra *Ratings) (*LowRankBTModel, error) {
	f, orders, err := m.foldOrders(ctx, extra)
	if err != nil {
		return nil, err
	}
	rows, err := als.BradleyTerry(m.problem).FoldIn(ctx, orders, m.factors.Items)
	if err != nil {
		return nil, err
	}
	rows.Fill(m.factors.AnyUser, orders.Indifferent)
	return &LowRankBTModel{alternated{m.withUsers(f, rows), m.problem}}, nil
}

// foldOrders is fold for a model of pairs.
func (m *fitted) foldOrders(ctx context.Context, extra *Ratings) (folding, prefs.Orders, error) {
	f, err := m.fold(extra)
	if err != nil {
		return f, prefs.Orders{}, err
	}
	orders, err := prefs.NewOrders(ctx, f.Rows)
	return f, orders, err
}

// Explain splits a score into the item's usual strength and what each of the user's ratings adds to it.
func (m *LowRankBTModel) Explain(user, item string) dataframe.DataFrame {
	return m.explainByRatings(user, item, "the usual strength of", func(row sparse.Matrix[float64], u, i int) ([]int32, []float64) {
		order, _ := prefs.NewOrders(context.Background(), row) // only cancelling can fail it
		return order.Col, als.BradleyTerry(m.problem).Influences(order, m.factors.Items, m.factors.Users.Row(u), i)
	})
}

func (m *LowRankBTModel) persist(a *store.Archive, _ LowRankBT) scoring.Engine {
	return m.persistFactors(a)
}
