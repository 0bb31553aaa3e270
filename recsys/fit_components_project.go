package recsys

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/prefbook/prefbook/internal/nearest"
	"github.com/prefbook/prefbook/recsys/internal/data/cells"
	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/models/axes"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// Project returns a model of other rows, on the same axes. Its summary measures those rows.
//
// It matches the columns of a *Binary or a *Matrix by label, and those of any other matrix by position.
// A column that the data lacks is missing, or all zeros if the data is a list of events. One that the
// model lacks cannot count: the summary names it, and it is an error if it looks like a mistyped one.
func (m *ComponentModel) Project(ctx context.Context, data mat.Matrix) (*ComponentModel, error) {
	projected, err := m.project(ctx, data)
	if err != nil {
		return nil, fmt.Errorf("Project: %w", err)
	}
	return projected, nil
}

func (m *ComponentModel) project(ctx context.Context, data mat.Matrix) (*ComponentModel, error) {
	table, unknown, err := m.align(data)
	if err != nil {
		return nil, err
	}
	if err := table.check(m.family); err != nil {
		return nil, err
	}
	rows, err := m.place(ctx, table.cells)
	if err != nil {
		return nil, err
	}
	projected := m.withRows(table, rows)
	projected.projected = true
	projected.history = loop.History{}
	projected.ignoredColumns = describeNames(unknown)
	projected.deviance, projected.nullDeviance, err = m.deviances(ctx, table.cells, rows.Means)
	return projected, err
}

// align lays data out in the model's columns, and lists those of its own that the model lacks.
func (m *ComponentModel) align(data mat.Matrix) (aligned *Matrix, unknown []string, err error) {
	table, err := asMatrix(data)
	if err != nil {
		return nil, nil, err
	}
	aligned = &Matrix{dataset: table.derived(table.users, m.items), cells: table.cells}
	if _, labelled := data.(interface{ Columns() []string }); !labelled {
		if table.items.Len() != m.items.Len() {
			return nil, nil, fmt.Errorf("the matrix has %d columns, and the model %d", table.items.Len(), m.items.Len())
		}
		return aligned, nil, nil
	}
	unknown = namesNotIn(table.items, m.items)
	if len(unknown) == table.items.Len() {
		return nil, nil, fmt.Errorf("the model knows none of the columns, such as %q%s", unknown[0], nearest.Hint(unknown[0], m.items.Names()))
	}
	absent := 0.0
	if !table.events {
		absent = math.NaN()
		if err := checkSpelling(unknown, namesNotIn(m.items, table.items)); err != nil {
			return nil, nil, err
		}
	}
	aligned.cells = table.cells.Align(m.items.FindAll(table.items.Names()), m.items.Len(), absent)
	return aligned, unknown, nil
}

func namesNotIn(names, other *ids.Index) []string {
	return slices.DeleteFunc(slices.Clone(names.Names()), func(name string) bool { return other.Find(name) != ids.Unknown })
}

// checkSpelling refuses a column that the model lacks if it is much like one that the data lacks.
func checkSpelling(unknown, absent []string) error {
	const mostChecked = 100 // more are no slip of the finger, and each is compared with all
	for _, name := range unknown[:min(len(unknown), mostChecked)] {
		if hint := nearest.Hint(name, absent); hint != "" {
			return fmt.Errorf("the model does not know column %q%s; rename it, or take it out", name, hint)
		}
	}
	return nil
}

func describeNames(names []string) string {
	const mostNamed = 5
	switch {
	case len(names) == 0:
		return ""
	case len(names) <= mostNamed:
		return fmt.Sprintf("%q", names)
	}
	return fmt.Sprintf("%q and %s more", names[:mostNamed], show.Count(len(names)-mostNamed))
}

func (m *ComponentModel) matrixOf(users *ids.Index, t cells.Table) *Matrix {
	return &Matrix{dataset: dataset{users: users, items: m.items, label: m.label}, cells: t, events: m.events}
}

// withRows is a copy of the model that holds other rows. An unknown user's scores stay as they were.
func (m *ComponentModel) withRows(table *Matrix, rows axes.Placement) *ComponentModel {
	factors := *m.factors
	factors.Users = rows.Means
	other := *m
	other.hold(table)
	other.factors = &factors
	other.engine = &factors
	if m.hasPosterior {
		other.deviations = rows.Deviations
	}
	return &other
}

// FoldIn returns a model that also knows the users in extra. The columns' parameters stay as they are.
//
// It reads extra as the training table was made: under the threshold of BinaryAbove, or as who has what.
// For a table of answers or measurements, each rating is a cell, and a new user's other cells are missing.
func (m *ComponentModel) FoldIn(ctx context.Context, extra *Ratings) (*ComponentModel, error) {
	f, err := m.fold(extra)
	if err != nil {
		return nil, err
	}
	folded, err := m.foldIn(ctx, f.Merged, extra)
	if err != nil {
		return nil, fmt.Errorf("FoldIn: %w", err)
	}
	return folded, nil
}

func (m *ComponentModel) foldIn(ctx context.Context, f scoring.Merged, extra *Ratings) (*ComponentModel, error) {
	users := f.All.Users
	absent := math.NaN()
	if m.events || extra.data.Counts {
		absent = 0
	}
	all := cells.New(m.items.Len())
	var replaced []int32 // the model's own rows that change
	for u, e := range extra.users.FindAll(users.Names()) {
		was := f.Former[u]
		if e == ids.Unknown {
			all.AppendFrom(m.data, int(was))
			continue
		}
		columns, values := m.cellsOf(extra, int(e))
		all.AppendEdited(m.data, int(was), absent, columns, values)
		if was != ids.Unknown {
			replaced = append(replaced, was)
		}
	}
	changed := all.Pick(f.Changed)
	if err := m.matrixOf(ids.New(users.NamesAt(f.Changed)), changed).check(m.family); err != nil {
		return nil, err
	}
	fresh, err := m.place(ctx, changed)
	if err != nil {
		return nil, err
	}
	rows := fresh
	rows.Means.Data = scoring.MergeRows(f, m.factors.Users.Data, fresh.Means.Data, fresh.Means.Width)
	if m.hasPosterior {
		rows.Deviations.Data = scoring.MergeRows(f, m.deviations.Data, fresh.Deviations.Data, fresh.Deviations.Width)
	}
	folded := m.withRows(m.matrixOf(users, all), rows)

	gained, nullGained, err := m.deviances(ctx, changed, fresh.Means)
	folded.deviance += gained
	folded.nullDeviance += nullGained
	if err == nil && len(replaced) > 0 {
		var lost, nullLost float64
		lost, nullLost, err = m.deviances(ctx, m.data.Pick(replaced), axes.Pick(m.factors.Users, replaced))
		folded.deviance -= lost
		folded.nullDeviance -= nullLost
	}
	return folded, err
}

// cellsOf turns one user's ratings into cells of the model's columns, ascending.
func (m *ComponentModel) cellsOf(extra *Ratings, user int) (columns []int32, values []float64) {
	items, ratings := extra.data.ByUser.Row(user)
	positions := m.items.FindAll(extra.items.NamesAt(items))
	order := countFrom(0, len(items))
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(positions[a], positions[b]) })
	for _, k := range order {
		if positions[k] != ids.Unknown {
			columns = append(columns, positions[k])
			values = append(values, m.cellOf(ratings[k], extra.data.Counts))
		}
	}
	return columns, values
}

func (m *ComponentModel) cellOf(rating float64, isCount bool) float64 {
	threshold := 0.0 // for a count, or an answer
	switch {
	case !m.binary && m.family != Bernoulli:
		return rating
	case m.above != nil:
		threshold = *m.above
	case m.events && !isCount:
		return 1 // who rated what
	}
	if rating > threshold {
		return 1
	}
	return 0
}
