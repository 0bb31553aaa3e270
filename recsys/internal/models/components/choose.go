package components

import (
	"context"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/interactions"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/crossval"
)

// Task is what the model will be asked. A complete table of events has no cell to impute, so its model
// is for recommending. Any other's is for the values of missing cells.
func (m *Model) Task() crossval.Task {
	binary := !slices.ContainsFunc(m.Data.Values.Val, func(x float64) bool { return x != 1 })
	return crossval.Task{Family: m.Family, Binary: binary, Recommend: binary && m.Events && m.Data.Missing.Len() == 0}
}

// Choose finds the best level of a setting, on held-out cells. If it sets Baseline, no level is of use.
// origin is the data that the table was made of, if any.
func (m *Model) Choose(ctx context.Context, grid crossval.Grid, seed uint64, origin *interactions.Set) (crossval.Choice, error) {
	task := m.Task()
	choice, err := crossval.Select(ctx, crossval.Data{Table: m.Data, Labels: m.Rows.Names(), Seed: seed, Events: origin}, task, grid)
	if err != nil {
		return choice, err
	}
	m.Baseline = choice.Baseline
	switch {
	case m.Baseline == nil && task.Recommend:
		m.Chosen = "the " + grid.Setting + ", for recommending held-out ones"
	case m.Baseline == nil:
		m.Chosen = "the " + grid.Setting + ", for predicting held-out cells"
	case task.Recommend:
		m.Chosen = "no axes: none recommends held-out ones better than popularity"
	case m.Baseline.ByRow:
		m.Chosen = "the rows' means: no other axes predict held-out cells better"
	default:
		m.Chosen = "no axes: none predicts held-out cells better than the columns' means"
	}
	if m.Baseline != nil {
		m.Chosen += "; give the " + grid.Setting + " to fit axes all the same"
	}
	return choice, nil
}

// FinishAsBaseline completes a model for which Choose found nothing better.
func (m *Model) FinishAsBaseline(ctx context.Context) error {
	m.Baseline.Mixture = m.Mixture
	baseline, columns := m.Baseline.Fit(m.Data, m.Task(), m.Rank)
	m.Baseline = &baseline
	if m.HasNoise {
		m.Noise = slices.Repeat([]float64{1}, m.Columns.Len())
		for c, column := range m.Data.ColumnMoments() {
			if !column.Constant && column.Scatter > 0 {
				m.Noise[c] = column.Scatter / column.Known
			}
		}
	}
	return m.FinishFromColumns(ctx, columns)
}
