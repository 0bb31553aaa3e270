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
	"github.com/prefbook/prefbook/recsys/internal/models/mpca"
	"github.com/prefbook/prefbook/recsys/internal/models/pca"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
)

// PCA is linear principal component analysis, with centred columns. A sparse table stays sparse.
//
// Given a Rank, it is the textbook method, and a missing cell counts as its column's mean. The zero
// value is the textbook method too on a complete table of answers or measurements. Where there is
// something to predict it does better: on events it chooses a Penalty for recommending, and on a table
// with missing cells it is [GeneralizedPCA], which masks them.
type PCA struct {
	Rank    int     `max:"1024"` // the number of axes; default 8, or the table's shorter side
	Penalty float64 `max:"1e20"` // comes off each singular value
}

// Fit takes a *Binary, a *Matrix, or any gonum matrix. The model's Score is the reconstructed cell.
func (s PCA) Fit(ctx context.Context, data mat.Matrix) (*ComponentModel, error) {
	m, err := newComponentModel(s, "Linear PCA", data)
	if err != nil {
		return nil, err
	}
	isDefault := s == PCA{}
	if isDefault && m.core.Data.Missing.Len() > 0 {
		return GeneralizedPCA{}.Fit(ctx, data)
	}
	s.Rank = m.core.Rank
	settings := pca.Exact(s.Rank)
	if isDefault && m.core.Task().Recommend {
		grid := m.core.PCAGrid()
		choice, err := m.choose(ctx, grid, 0, settings.Bytes(m.core.Data))
		if err != nil {
			return nil, err
		}
		if m.core.Baseline != nil {
			return m.finishAsBaseline(ctx, s)
		}
		s.Penalty = grid.Value(choice.Interpolated)
	}
	m.setMethod(s)
	if err := m.core.CheckMemory(m.title, settings.Bytes(m.core.Data)); err != nil {
		return nil, err
	}
	fit, err := pca.Fit(ctx, m.core.Data, settings)
	if err != nil {
		return nil, err
	}
	m.history = fit.History
	model := fit.Shrunk(s.Penalty)
	rows := axes.Placement{Means: model.Rows}
	if m.core.Data.Missing.Len() > 0 {
		return m.finished(m.title, m.core.Finish(ctx, rows, model.Columns))
	}
	m.core.SetFactors(rows, model.Columns)
	m.core.NullDeviance = m.core.Data.Scatter()
	m.core.Deviance = max(m.core.NullDeviance-fit.Explained(s.Penalty), 0)
	return m.finished(m.title, nil)
}

// FitModel fits who has what, for the Fitter interface.
func (s PCA) FitModel(ctx context.Context, train *Ratings) (Model, error) {
	return asModel(s.Fit(ctx, whoHasWhat(train)))
}

func (s PCA) traits() components.Traits {
	return components.Traits{Rank: s.Rank, Family: gpca.Gaussian}
}

func (s PCA) place(ctx context.Context, m *components.Model, t cells.Table) (p axes.Placement, err error) {
	p.Means, err = pca.Project(ctx, t, m.Factors.Items, s.Rank, s.Penalty)
	return p, err
}

// MultinomialPCA explains each row's counts as a mixture of a few distributions over the columns
// (Buntine & Perttu 2003). A row's coordinates are its mixture, and an axis's loadings are its
// distribution. It cannot mask a missing cell: it takes one for a count of zero, and only if it is given a Rank.
type MultinomialPCA struct {
	Rank int `max:"1024"` // the number of components; default 8, or the table's shorter side

	// Concentration is that of the Dirichlet prior on a mixture, and is at least 0.01. Lower makes rows
	// purer. The default is 0.5, but for binary events it is chosen, for recommending.
	Concentration float64

	Smoothing float64 // imaginary counts of each column in each component; default 0.01
	Steps     int     // the most iterations; default 300
	Tolerance float64 `max:"1"` // stop once an iteration gains less than this share; default 0.000001
	Seed      int64
}

const (
	usualConcentration = 0.5

	// Below these, the weight of a rare component or column would round to zero.
	leastConcentration = 0.01
	leastSmoothing     = 1e-12
)

// Fit takes a *Binary, a *Matrix, or any gonum matrix of counts. The model's Score is the chance
// that a row's next count falls in a column.
func (s MultinomialPCA) Fit(ctx context.Context, data mat.Matrix) (*ComponentModel, error) {
	m, err := newComponentModel(s, "Multinomial PCA", data)
	if err != nil {
		return nil, err
	}
	if s.Rank == 0 && m.core.Data.Missing.Len() > 0 {
		return nil, errors.New("MultinomialPCA cannot tell a missing cell from a count of zero: use LogisticPCA for zeros and ones, " +
			"or GeneralizedPCA{Family: Poisson} for counts; or give a Rank to take the missing cells for zeros")
	}
	s.Rank = m.core.Rank
	s.Smoothing = max(cmp.Or(s.Smoothing, 0.01), leastSmoothing)
	s.Steps = cmp.Or(s.Steps, 300)
	s.Tolerance = cmp.Or(s.Tolerance, 1e-6)
	bytes := mpca.Bytes(m.core.Data, s.Rank)
	if s.Concentration == 0 && m.core.Task().Recommend {
		usual := s.solver()
		usual.Concentration = usualConcentration
		choice, err := m.choose(ctx, components.ConcentrationGrid(usual), s.Seed, bytes)
		if err != nil {
			return nil, err
		}
		if m.core.Baseline != nil {
			return m.finishAsBaseline(ctx, s)
		}
		s.Concentration = math.Ldexp(usualConcentration, choice.Level) // the loss is too rough to interpolate
	}
	s.Concentration = max(cmp.Or(s.Concentration, usualConcentration), leastConcentration)
	m.setMethod(s)
	if err := m.core.CheckMemory(m.title, bytes); err != nil {
		return nil, err
	}
	model, history, err := mpca.Fit(ctx, m.core.Data.Values, s.solver())
	if err != nil {
		return nil, err
	}
	m.history = history
	return m.finished(m.title, m.core.Finish(ctx, axes.Placement{Means: model.Rows}, model.Columns))
}

// FitModel fits who has what, for the Fitter interface. A few large counts would take up every component.
func (s MultinomialPCA) FitModel(ctx context.Context, train *Ratings) (Model, error) {
	return asModel(s.Fit(ctx, whoHasWhat(train)))
}

// Its cells are checked as counts.
func (s MultinomialPCA) traits() components.Traits {
	return components.Traits{Rank: s.Rank, Family: gpca.Poisson, Mixture: true}
}

func (s MultinomialPCA) solver() mpca.Settings {
	return mpca.Settings{
		Rank: s.Rank, Concentration: s.Concentration, Smoothing: s.Smoothing, Seed: uint64(s.Seed),
		Plan: loop.Plan{Task: "Multinomial PCA", Steps: s.Steps, Tolerance: s.Tolerance},
	}
}

func (s MultinomialPCA) place(ctx context.Context, m *components.Model, t cells.Table) (p axes.Placement, err error) {
	p.Means, err = mpca.Project(ctx, t.Values, m.Factors.Items, s.solver())
	return p, err
}
