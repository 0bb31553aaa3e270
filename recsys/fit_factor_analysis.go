package recsys

import (
	"cmp"
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/prefbook/prefbook/recsys/internal/data/cells"
	"github.com/prefbook/prefbook/recsys/internal/models/axes"
	"github.com/prefbook/prefbook/recsys/internal/models/components"
	"github.com/prefbook/prefbook/recsys/internal/models/gpca"
	"github.com/prefbook/prefbook/recsys/internal/models/normalfa"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
)

// LogitFA is logit-normal factor analysis: logistic PCA in which each row's coordinates are drawn from
// N(0, I), fitted by variational EM (Tipping 1999). Its coordinates are posterior means, and come
// with their [ComponentModel.Uncertainty]. It chooses its penalty as [LogisticPCA] does.
type LogitFA struct {
	Rank      int     `max:"64"` // the number of factors; default 8, or the table's shorter side
	Penalty   float64 // λ of λ/2·|V|²; chosen by default
	Steps     int     // the most iterations; default 300
	Tolerance float64 `max:"1"` // stop once an iteration gains less than this share; default 0.00001
	Seed      int64
}

// Fit raises a lower bound on the marginal likelihood. The model's Score is the expected log-odds.
func (s LogitFA) Fit(ctx context.Context, data *Binary) (*ComponentModel, error) {
	m, err := newComponentModel(s, "Logit-normal factor analysis", data)
	if err != nil {
		return nil, err
	}
	s.Rank = m.core.Rank
	s.Steps = cmp.Or(s.Steps, 300)
	s.Tolerance = cmp.Or(s.Tolerance, 1e-5)
	plan := loop.Plan{Task: m.title, Steps: s.Steps, Tolerance: s.Tolerance}
	bytes := gpca.LogitNormalBytes(m.core.Data, s.Rank)
	if s.Penalty == 0 {
		grid := m.core.LogitGrid(plan, uint64(s.Seed))
		choice, err := m.choose(ctx, grid, s.Seed, bytes)
		if err != nil {
			return nil, err
		}
		if m.core.Baseline != nil {
			return m.finishAsBaseline(ctx, s)
		}
		s.Penalty = grid.Value(choice.Interpolated)
	}
	m.setMethod(s)
	if err := m.core.CheckMemory(m.title, bytes); err != nil {
		return nil, err
	}
	solver, err := gpca.NewSolver(ctx, m.core.Data, gpca.Bernoulli, s.Rank, uint64(s.Seed))
	if err != nil {
		return nil, err
	}
	fit, err := solver.FitLogitNormal(ctx, s.Penalty, plan)
	if err != nil {
		return nil, err
	}
	m.history = fit.History
	return m.finished(m.title, m.core.FinishFromColumns(ctx, axes.Orthogonal(fit.Columns, s.Rank)))
}

// FitModel fits who has what, for the Fitter interface.
func (s LogitFA) FitModel(ctx context.Context, train *Ratings) (Model, error) {
	return asModel(s.Fit(ctx, whoHasWhat(train)))
}

func (s LogitFA) traits() components.Traits {
	return components.Traits{Rank: s.Rank, Family: gpca.Bernoulli, HasPosterior: true}
}

func (s LogitFA) place(ctx context.Context, m *components.Model, t cells.Table) (axes.Placement, error) {
	return gpca.InferLogitNormal(ctx, t, m.Factors.Items, s.Rank)
}

// NormalFA is normal linear factor analysis, fitted by EM: PCA in which each row's coordinates are
// drawn from N(0, I), and each column has its own noise. Missing cells are masked.
type NormalFA struct {
	// Rank is the number of factors. By default the model has 8 axes, or as many as the table's shorter
	// side, and chooses on held-out cells how many to use. The rest are zero.
	Rank int `max:"128"`

	Steps     int     // the most iterations; default 500
	Tolerance float64 `max:"1"` // stop once an iteration adds less than this share of what the factors have; default 0.00001
}

// Fit takes a *Binary, a *Matrix, or any gonum matrix. The model's Score is the expected cell.
func (s NormalFA) Fit(ctx context.Context, data mat.Matrix) (*ComponentModel, error) {
	m, err := newComponentModel(s, "Normal factor analysis", data)
	if err != nil {
		return nil, err
	}
	factors := s.Rank
	s.Rank = m.core.Rank
	s.Steps = cmp.Or(s.Steps, 500)
	s.Tolerance = cmp.Or(s.Tolerance, 1e-5)
	plan := loop.Plan{Task: m.title, Steps: s.Steps, Tolerance: s.Tolerance}
	bytes := normalfa.Bytes(m.core.Data, s.Rank)
	if factors == 0 {
		grid := m.core.FactorGrid(plan)
		choice, err := m.choose(ctx, grid, 0, bytes)
		if err != nil {
			return nil, err
		}
		if m.core.Baseline != nil {
			return m.finishAsBaseline(ctx, s)
		}
		factors = int(grid.Value(float64(choice.Level)))
		m.rebuiltBy(m.fitter)
	}
	m.setMethod(s)
	if err := m.core.CheckMemory(m.title, bytes); err != nil {
		return nil, err
	}
	fit, history, err := normalfa.Fit(ctx, m.core.Data, factors, plan)
	if err != nil {
		return nil, err
	}
	m.history = history
	m.core.Noise = fit.Noise
	return m.finished(m.title, m.core.FinishFromColumns(ctx, axes.Resize(axes.Orthogonal(fit.Columns, factors), factors, s.Rank)))
}

// FitModel fits who has what, for the Fitter interface.
func (s NormalFA) FitModel(ctx context.Context, train *Ratings) (Model, error) {
	return asModel(s.Fit(ctx, whoHasWhat(train)))
}

func (s NormalFA) traits() components.Traits {
	return components.Traits{Rank: s.Rank, Family: gpca.Gaussian, HasPosterior: true, HasNoise: true}
}

func (s NormalFA) place(ctx context.Context, m *components.Model, t cells.Table) (axes.Placement, error) {
	return normalfa.Parameters{Columns: m.Factors.Items, Noise: m.Noise}.Infer(ctx, t, s.Rank)
}
