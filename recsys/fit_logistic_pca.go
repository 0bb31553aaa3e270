package recsys

import (
	"cmp"
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/prefbook/prefbook/recsys/internal/data/cells"
	"github.com/prefbook/prefbook/recsys/internal/models/axes"
	"github.com/prefbook/prefbook/recsys/internal/models/components"
	"github.com/prefbook/prefbook/recsys/internal/models/gpca"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
)

// LogisticPCA models the log-odds of binary cells as Θ = UV + Δ, of low rank and with a bias for each
// column (Schein, Saul & Ungar 2003). Missing cells are masked.
//
// By default it chooses its penalty on cells that it hides: for recommending if the table is a complete
// list of events, and otherwise for predicting missing cells. The penalty switches off the axes that do
// not help. To describe a table as closely as the paper does, give a Penalty of 0.1.
type LogisticPCA struct {
	Rank      int     `max:"128"` // the number of axes; default 8, or the table's shorter side
	Penalty   float64 // λ in log-likelihood − λ/2·(|U|² + |V|²); chosen by default
	Steps     int     // the most iterations; default 100
	Tolerance float64 `max:"1"` // stop once an iteration gains less than this share; default 0.0001
	Published bool    // the paper's method: 300 plain iterations on the bound, with no penalty
	Seed      int64
}

// PublishedLogisticPCA is the paper's exact method. The paper states no start; this one is linear PCA.
func PublishedLogisticPCA(rank int) LogisticPCA { return LogisticPCA{Rank: rank, Published: true} }

const (
	alternatingSteps     = 100
	alternatingTolerance = 1e-4
	publishedSteps       = 300

	// slightPenalty keeps separable rows and columns finite, at almost no cost in likelihood.
	slightPenalty = 0.1
)

// Fit alternates between the rows and the columns. The model's Score is the log-odds.
func (s LogisticPCA) Fit(ctx context.Context, data *Binary) (*ComponentModel, error) {
	m, err := newComponentModel(s, "Logistic PCA", data)
	if err != nil {
		return nil, err
	}
	s.Rank = m.core.Rank
	if s.Published {
		return s.fitPublished(ctx, m)
	}
	s.Steps = cmp.Or(s.Steps, alternatingSteps)
	s.Tolerance = cmp.Or(s.Tolerance, alternatingTolerance)
	general := GeneralizedPCA{Bernoulli, s.Rank, s.Penalty, s.Steps, s.Tolerance, s.Seed}
	return general.fit(ctx, m, func(penalty float64) componentMethod {
		s.Penalty = penalty
		return s
	})
}

func (s LogisticPCA) fitPublished(ctx context.Context, m *ComponentModel) (*ComponentModel, error) {
	if s.Penalty > 0 {
		return nil, errors.New("LogisticPCA: the published method has no Penalty")
	}
	s.Steps = cmp.Or(s.Steps, publishedSteps)
	m.setMethod(s)
	return m.alternate(ctx, s.Seed, func(solver *gpca.Solver) (gpca.Result, error) {
		return solver.FitPublished(ctx, loop.Plan{Task: m.title, Steps: s.Steps, Tolerance: s.Tolerance})
	})
}

// FitModel fits who has what, for the Fitter interface.
func (s LogisticPCA) FitModel(ctx context.Context, train *Ratings) (Model, error) {
	return asModel(s.Fit(ctx, whoHasWhat(train)))
}

func (s LogisticPCA) traits() components.Traits {
	return components.Traits{Rank: s.Rank, Family: gpca.Bernoulli, RefitPenalty: cmp.Or(s.Penalty, slightPenalty)}
}

func (s LogisticPCA) place(ctx context.Context, m *components.Model, t cells.Table) (p axes.Placement, err error) {
	if s.Published {
		p.Means, err = gpca.ProjectPublished(ctx, t, m.Factors.Items, s.Rank, s.Steps)
	} else {
		p.Means, err = gpca.Project(ctx, t, m.Factors.Items, gpca.Bernoulli, s.Rank, s.Penalty)
	}
	return p, err
}

// Family is the distribution of a cell in [GeneralizedPCA].
type Family string

// The families. Θ is the mean of a Gaussian cell, the log-odds of a Bernoulli one, and the log of a
// Poisson one's mean.
const (
	Gaussian  Family = "Gaussian"
	Bernoulli Family = "Bernoulli"
	Poisson   Family = "Poisson"
)

var solverFamilies = map[Family]gpca.Family{Gaussian: gpca.Gaussian, Bernoulli: gpca.Bernoulli, Poisson: gpca.Poisson}

func (f Family) solver() gpca.Family { return solverFamilies[f] }

func (f Family) known() bool {
	_, ok := solverFamilies[f]
	return ok
}

// GeneralizedPCA is PCA for an exponential family (Collins, Dasgupta & Schapire 2001). With Bernoulli
// it is [LogisticPCA], and it chooses its penalty in the same way. With Gaussian it masks missing cells;
// given a Rank and a complete table of measurements, it is [PCA].
type GeneralizedPCA struct {
	Family    Family  // default Gaussian
	Rank      int     `max:"128"`  // the number of axes; default 8, or the table's shorter side
	Penalty   float64 `max:"1e20"` // λ in log-likelihood − λ/2·(|U|² + |V|²); chosen by default
	Steps     int     // the most iterations; default 100
	Tolerance float64 `max:"1"` // stop once an iteration gains less than this share; default 0.0001
	Seed      int64
}

// Fit takes a *Binary, a *Matrix, or any gonum matrix with NaN for its missing cells. The model's Score is Θ.
func (s GeneralizedPCA) Fit(ctx context.Context, data mat.Matrix) (*ComponentModel, error) {
	s.Family = cmp.Or(s.Family, Gaussian)
	if !s.Family.known() {
		return nil, errors.New("GeneralizedPCA.Family must be Gaussian, Bernoulli or Poisson")
	}
	m, err := newComponentModel(s, "Generalised PCA", data)
	if err != nil {
		return nil, err
	}
	if s.Family == Gaussian && s.Rank > 0 && m.core.Data.Missing.Len() == 0 && !m.core.Task().Recommend {
		const nextToNone = 1e-4 // of a cell's standard deviation: λ comes off each singular value
		s.Penalty = cmp.Or(s.Penalty, rounded(nextToNone*math.Sqrt(m.core.Data.Scatter()/m.core.Data.Known())))
	}
	s.Rank = m.core.Rank
	s.Steps = cmp.Or(s.Steps, alternatingSteps)
	s.Tolerance = cmp.Or(s.Tolerance, alternatingTolerance)
	return s.fit(ctx, m, func(penalty float64) componentMethod {
		s.Penalty = penalty
		return s
	})
}

// fit completes a model, whose own fitter withPenalty gives.
func (s GeneralizedPCA) fit(ctx context.Context, m *ComponentModel, withPenalty func(float64) componentMethod) (*ComponentModel, error) {
	plan := loop.Plan{Task: m.title, Steps: s.Steps, Tolerance: s.Tolerance}
	if s.Penalty == 0 {
		grid := m.core.GeneralizedGrid(plan, uint64(s.Seed))
		choice, err := m.choose(ctx, grid, s.Seed, gpca.Bytes(m.core.Data, s.Rank))
		if err != nil {
			return nil, err
		}
		if m.core.Baseline != nil {
			return m.finishAsBaseline(ctx, withPenalty(0))
		}
		s.Penalty = grid.Value(choice.Interpolated)
	}
	m.setMethod(withPenalty(s.Penalty))
	return m.alternate(ctx, s.Seed, func(solver *gpca.Solver) (gpca.Result, error) { return solver.Fit(ctx, s.Penalty, plan) })
}

// alternate completes a model by one of the alternating solver's methods.
func (m *ComponentModel) alternate(ctx context.Context, seed int64, method func(*gpca.Solver) (gpca.Result, error)) (*ComponentModel, error) {
	if err := m.core.CheckMemory(m.title, gpca.Bytes(m.core.Data, m.core.Rank)); err != nil {
		return nil, err
	}
	solver, err := gpca.NewSolver(ctx, m.core.Data, m.core.Family, m.core.Rank, uint64(seed))
	if err != nil {
		return nil, err
	}
	fit, err := method(solver)
	if err != nil {
		return nil, err
	}
	m.history = fit.History
	m.core.SetFactors(axes.Placement{Means: fit.Rows}, fit.Columns)
	m.core.Deviance = fit.Deviance
	m.core.NullDeviance = m.core.Family.NullDeviance(m.core.Data, m.core.NullBiases)
	return m.finished(m.title, nil)
}

// FitModel fits who has what, for the Fitter interface.
func (s GeneralizedPCA) FitModel(ctx context.Context, train *Ratings) (Model, error) {
	return asModel(s.Fit(ctx, whoHasWhat(train)))
}

func (s GeneralizedPCA) traits() components.Traits {
	traits := components.Traits{Rank: s.Rank, Family: s.Family.solver()}
	if s.Family != Gaussian {
		traits.RefitPenalty = s.Penalty
	}
	return traits
}

func (s GeneralizedPCA) place(ctx context.Context, m *components.Model, t cells.Table) (p axes.Placement, err error) {
	p.Means, err = gpca.Project(ctx, t, m.Factors.Items, s.Family.solver(), s.Rank, s.Penalty)
	return p, err
}
