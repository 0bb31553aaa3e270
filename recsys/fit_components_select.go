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
	binary := !slices.ContainsFunc(m.core.Data.Values.Val, func(x float64) bool { return x != 1 })
	return crossval.Task{
		Family:    m.core.Family,
		Binary:    binary,
		Recommend: binary && m.core.Events && m.core.Data.Missing.Len() == 0,
	}
}

// choose finds the level of a setting that was left at zero, given the memory of one fit. If it sets
// m.core.Baseline, no level is of use.
func (m *ComponentModel) choose(ctx context.Context, grid crossval.Grid, seed int64, fitBytes float64) (crossval.Choice, error) {
	task := m.task()
	if err := m.core.CheckMemory(m.title, crossval.Bytes(m.core.Data, task, fitBytes)); err != nil {
		return crossval.Choice{}, err
	}
	choice, err := crossval.Select(ctx, crossval.Data{Table: m.core.Data, Labels: m.users.Names(), Seed: uint64(seed), Events: m.origin}, task, grid)
	if err != nil {
		return choice, fmt.Errorf("%s: %w", m.title, err)
	}
	m.core.Baseline = choice.Baseline
	m.tuning = choice.Record
	m.origin = nil
	switch {
	case m.core.Baseline == nil && task.Recommend:
		m.core.Chosen = "the " + grid.Setting + ", for recommending held-out ones"
	case m.core.Baseline == nil:
		m.core.Chosen = "the " + grid.Setting + ", for predicting held-out cells"
	case task.Recommend:
		m.core.Chosen = "no axes: none recommends held-out ones better than popularity"
	case m.core.Baseline.ByRow:
		m.core.Chosen = "the rows' means: no other axes predict held-out cells better"
	default:
		m.core.Chosen = "no axes: none predicts held-out cells better than the columns' means"
	}
	if m.core.Baseline != nil {
		m.core.Chosen += "; give the " + grid.Setting + " to fit axes all the same"
	}
	return choice, nil
}

// finishAsBaseline completes a model for which choose found nothing better.
func (m *ComponentModel) finishAsBaseline(ctx context.Context, method componentMethod) (*ComponentModel, error) {
	m.rebuiltBy(m.fitter)
	m.setMethod(method)
	m.core.Baseline.Mixture = m.core.Mixture
	baseline, columns := m.core.Baseline.Fit(m.core.Data, m.task(), m.core.Rank)
	m.core.Baseline = &baseline
	if m.core.HasNoise {
		m.core.Noise = slices.Repeat([]float64{1}, m.items.Len())
		for c, column := range m.core.Data.ColumnMoments() {
			if !column.Constant && column.Scatter > 0 {
				m.core.Noise[c] = column.Scatter / column.Known
			}
		}
	}
	return m.finished(m.title, m.core.FinishFromColumns(ctx, columns))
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
