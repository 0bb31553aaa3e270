package components

import (
	"context"
	"math"

	"github.com/prefbook/prefbook/recsys/internal/data/cells"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/crossval"
	"github.com/prefbook/prefbook/recsys/internal/models/axes"
	"github.com/prefbook/prefbook/recsys/internal/models/gpca"
	"github.com/prefbook/prefbook/recsys/internal/models/mpca"
	"github.com/prefbook/prefbook/recsys/internal/models/normalfa"
	"github.com/prefbook/prefbook/recsys/internal/models/pca"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/output/settings"
)

// trialPlan stops sooner than the fit itself, but not much: stopping early is a penalty of its own.
func trialPlan(full loop.Plan) loop.Plan {
	const looser = 10
	full.Tolerance *= looser
	return full
}

// geometric gives a grid the settings unit × base^level, to three digits.
func geometric(unit, base float64) func(level float64) float64 {
	return func(level float64) float64 { return settings.Round(unit*math.Pow(base, level), 3) }
}

// penalties are the table's noise level × 2^level.
func (m *Model) penalties(prepare func(ctx context.Context, train cells.Table) (crossval.Fitter, error)) crossval.Grid {
	return crossval.Grid{Setting: "penalty", Value: geometric(crossval.NoiseLevel(m.Data), 2), Lowest: -14, Highest: 4, Prepare: prepare}
}

// PCAGrid has the penalties of linear PCA. One fit serves them all.
func (m *Model) PCAGrid() crossval.Grid {
	return m.penalties(func(ctx context.Context, train cells.Table) (crossval.Fitter, error) {
		fit, err := pca.Fit(ctx, train, pca.Rough(m.Rank, 0))
		noise := crossval.NoiseLevel(train)
		return func(_ context.Context, level int) (axes.Model, error) {
			return fit.Shrunk(math.Ldexp(noise, level)), nil
		}, err
	})
}

// GeneralizedGrid has the penalties of PCA for the model's family.
func (m *Model) GeneralizedGrid(plan loop.Plan, seed uint64) crossval.Grid {
	return m.penalties(func(ctx context.Context, train cells.Table) (crossval.Fitter, error) {
		solver, err := gpca.NewSolver(ctx, train, m.Family, m.Rank, seed)
		if err != nil {
			return nil, err
		}
		solver.WarmStart = true
		solver.SampleZeros()
		noise := crossval.NoiseLevel(train)
		return func(ctx context.Context, level int) (axes.Model, error) {
			fit, err := solver.Fit(ctx, math.Ldexp(noise, level), trialPlan(plan))
			return fit.Model, err
		}, nil
	})
}

// LogitGrid has the penalties of logit-normal factor analysis. They change its fit slowly, so they are far apart.
func (m *Model) LogitGrid(plan loop.Plan, seed uint64) crossval.Grid {
	penalty := geometric(0.25, 4)
	if m.Task().Recommend { // rare columns would go on overfitting under a weak one, long after a trial has stopped
		penalty = geometric(2, 4)
	}
	prepare := func(ctx context.Context, train cells.Table) (crossval.Fitter, error) {
		solver, err := gpca.NewSolver(ctx, train, gpca.Bernoulli, m.Rank, seed)
		if err != nil {
			return nil, err
		}
		solver.WarmStart = true
		return func(ctx context.Context, level int) (axes.Model, error) {
			fit, err := solver.FitLogitNormal(ctx, penalty(float64(level)), trialPlan(plan))
			return fit.Model, err
		}, nil
	}
	return crossval.Grid{Setting: "penalty", Value: penalty, Highest: 6, Prepare: prepare}
}

// FactorGrid has the numbers of factors of normal factor analysis, falling from the model's rank.
func (m *Model) FactorGrid(plan loop.Plan) crossval.Grid {
	counts := []int{m.Rank}
	for _, count := range []int{5, 3, 2, 1} {
		if count < m.Rank {
			counts = append(counts, count)
		}
	}
	prepare := func(_ context.Context, train cells.Table) (crossval.Fitter, error) {
		return func(ctx context.Context, level int) (axes.Model, error) {
			fit, _, err := normalfa.Fit(ctx, train, counts[level], trialPlan(plan))
			if err != nil {
				return axes.Model{}, err
			}
			rows, err := fit.Infer(ctx, train, counts[level])
			return axes.Model{Rows: rows.Means, Columns: fit.Columns}, err
		}, nil
	}
	count := func(level float64) float64 { return float64(counts[int(level)]) }
	return crossval.Grid{Setting: "number of factors", Value: count, Highest: len(counts) - 1, Exhaustive: true, Prepare: prepare}
}

// ConcentrationGrid has the concentrations of multinomial PCA, about that of the settings.
func ConcentrationGrid(usual mpca.Settings) crossval.Grid {
	prepare := func(_ context.Context, train cells.Table) (crossval.Fitter, error) {
		return func(ctx context.Context, level int) (axes.Model, error) {
			trial := usual
			trial.Concentration = math.Ldexp(usual.Concentration, level)
			trial.Plan = trialPlan(usual.Plan)
			model, _, err := mpca.Fit(ctx, train.Values, trial)
			return model, err
		}, nil
	}
	return crossval.Grid{Setting: "concentration", Value: geometric(usual.Concentration, 2), Lowest: -3, Highest: 5, Prepare: prepare}
}
