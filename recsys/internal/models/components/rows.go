package components

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/cells"
	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/models/axes"
	"github.com/prefbook/prefbook/recsys/internal/models/gpca"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// Project returns a model of other rows, on the same axes. It matches their columns by label, or else by position.
func (m *Model) Project(ctx context.Context, t Table, byLabel bool) (Model, error) {
	aligned, err := t.inColumns(m.Columns, byLabel)
	if err != nil {
		return Model{}, err
	}
	if err := aligned.Check(m.Family); err != nil {
		return Model{}, err
	}
	rows, err := m.place(ctx, aligned.Data)
	if err != nil {
		return Model{}, err
	}
	projected := m.withRows(t.Rows, aligned.Data, rows)
	projected.projected = true
	projected.ignoredColumns = ""
	if byLabel {
		projected.ignoredColumns = show.Some(t.Columns.NotIn(m.Columns))
	}
	projected.Deviance, projected.NullDeviance, err = m.deviances(ctx, aligned.Data, rows.Means)
	return projected, err
}

// withRows is a copy of the model that holds other rows. An unknown user's scores stay as they were.
func (m *Model) withRows(labels *ids.Index, data cells.Table, rows axes.Placement) Model {
	factors := *m.Factors
	factors.Users = rows.Means
	other := *m
	other.Rows, other.Data, other.Factors = labels, data, &factors
	if m.HasPosterior {
		other.Deviations = rows.Deviations
	}
	return other
}

// FoldIn returns a model that also holds the users of extra, whose values are counts or else ratings.
func (m *Model) FoldIn(ctx context.Context, f scoring.Merged, extra scoring.Data, counts bool) (Model, error) {
	users := f.All.Users
	absent := math.NaN()
	if m.Events || counts {
		absent = 0
	}
	all := cells.New(m.Columns.Len())
	var replaced []int32 // the model's own rows that change
	for u, e := range extra.Users.FindAll(users.Names()) {
		was := f.Former[u]
		if e == ids.Unknown {
			all.AppendFrom(m.Data, int(was))
			continue
		}
		columns, values := m.cellsOf(extra, int(e), counts)
		all.AppendEdited(m.Data, int(was), absent, columns, values)
		if was != ids.Unknown {
			replaced = append(replaced, was)
		}
	}
	changed := all.Pick(f.Changed)
	if err := (Table{Data: changed, Rows: ids.New(users.NamesAt(f.Changed)), Columns: m.Columns}).Check(m.Family); err != nil {
		return Model{}, err
	}
	fresh, err := m.place(ctx, changed)
	if err != nil {
		return Model{}, err
	}
	rows := fresh
	rows.Means.Data = scoring.MergeRows(f, m.Factors.Users.Data, fresh.Means.Data, fresh.Means.Width)
	if m.HasPosterior {
		rows.Deviations.Data = scoring.MergeRows(f, m.Deviations.Data, fresh.Deviations.Data, fresh.Deviations.Width)
	}
	folded := m.withRows(users, all, rows)

	gained, nullGained, err := m.deviances(ctx, changed, fresh.Means)
	folded.Deviance += gained
	folded.NullDeviance += nullGained
	if err == nil && len(replaced) > 0 {
		var lost, nullLost float64
		lost, nullLost, err = m.deviances(ctx, m.Data.Pick(replaced), axes.Pick(m.Factors.Users, replaced))
		folded.Deviance -= lost
		folded.NullDeviance -= nullLost
	}
	return folded, err
}

// cellsOf turns one user's ratings into cells of the model's columns, ascending.
func (m *Model) cellsOf(extra scoring.Data, user int, counts bool) (columns []int32, values []float64) {
	items, ratings := extra.Row(user)
	positions := m.Columns.FindAll(extra.Items.NamesAt(items))
	row := map[int32]float64{}
	for k, column := range positions {
		if column != ids.Unknown {
			row[column] = m.cellOf(ratings[k], counts)
		}
	}
	columns = slices.Sorted(maps.Keys(row))
	for _, column := range columns {
		values = append(values, row[column])
	}
	return columns, values
}

func (m *Model) cellOf(rating float64, isCount bool) float64 {
	threshold := 0.0 // for a count, or an answer
	switch {
	case !m.Binary && m.Family != gpca.Bernoulli:
		return rating
	case m.Above != nil:
		threshold = *m.Above
	case m.Events && !isCount:
		return 1 // who rated what
	}
	if rating > threshold {
		return 1
	}
	return 0
}
