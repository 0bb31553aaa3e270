package recsys

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/crossval"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/output/settings"
)

// task is what the model will be asked. A complete table of events has no cell to impute, so its model
// is for recommending. Any other's is for the values of missing cells.
func (m *ComponentModel) task() crossval.Task {
	binary := !slices.ContainsFunc(m.data.Values.Val, func(x float64) bool { return x != 1 })
	return crossval.Task{
		Family:    m.family.solver(),
		Binary:    binary,
		Recommend: binary && m.events && m.data.Missing.Len() == 0,
	}
}

// choose finds the level of a setting that was left at zero, given the memory of one fit. If it sets
// m.baseline, no level is of use.
func (m *ComponentModel) choose(ctx context.Context, grid crossval.Grid, seed int64, fitBytes float64) (crossval.Choice, error) {
	task := m.task()
	if err := m.checkMemory(m.title, crossval.Bytes(m.data, task, fitBytes)); err != nil {
		return crossval.Choice{}, err
	}
	choice, err := crossval.Select(ctx, crossval.Data{Table: m.data, Labels: m.users.Names(), Seed: uint64(seed), Events: m.origin}, task, grid)
	if err != nil {
		return choice, fmt.Errorf("%s: %w", m.title, err)
	}
	m.baseline = choice.Baseline
	m.tuning = choice.Record
	m.origin = nil
	switch {
	case m.baseline == nil && task.Recommend:
		m.chosen = "the " + grid.Setting + ", for recommending held-out ones"
	case m.baseline == nil:
		m.chosen = "the " + grid.Setting + ", for predicting held-out cells"
	case task.Recommend:
		m.chosen = "no axes: none recommends held-out ones better than popularity"
	case m.baseline.ByRow:
		m.chosen = "the rows' means: no other axes predict held-out cells better"
	default:
		m.chosen = "no axes: none predicts held-out cells better than the columns' means"
	}
	if m.baseline != nil {
		m.chosen += "; give the " + grid.Setting + " to fit axes all the same"
	}
	return choice, nil
}

// finishAsBaseline completes a model for which choose found nothing better.
func (m *ComponentModel) finishAsBaseline(ctx context.Context, method componentMethod) (*ComponentModel, error) {
	m.rebuiltBy(m.fitter)
	m.setMethod(method)
	m.baseline.Mixture = m.mixture
	baseline, columns := m.baseline.Fit(m.data, m.task(), m.rank)
	m.baseline = &baseline
	if m.hasNoise {
		m.noise = slices.Repeat([]float64{1}, m.items.Len())
		for c, column := range m.data.ColumnMoments() {
			if !column.Constant && column.Scatter > 0 {
				m.noise[c] = column.Scatter / column.Known
			}
		}
	}
	return m.finishFromColumns(ctx, columns)
}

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
