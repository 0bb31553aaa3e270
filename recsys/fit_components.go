package recsys

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/prefbook/prefbook/recsys/internal/data/cells"
	"github.com/prefbook/prefbook/recsys/internal/data/interactions"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/crossval"
	"github.com/prefbook/prefbook/recsys/internal/models/axes"
	"github.com/prefbook/prefbook/recsys/internal/models/components"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/output/settings"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// ComponentModel is a fitted [LogisticPCA], [PCA], [GeneralizedPCA], [LogitFA], [NormalFA] or
// [MultinomialPCA]. Each scores a cell as its row's coordinates times its column's loadings, plus
// the column's bias. Rows are its users, and columns its items.
type ComponentModel struct {
	fitted
	core   components.Model
	origin *interactions.Set // until it has chosen: the data that its table was made of, if any
}

// componentMethod is a fitter that can place new rows on a model's axes.
type componentMethod interface {
	Fitter
	traits() components.Traits
	place(ctx context.Context, m *components.Model, t cells.Table) (axes.Placement, error)
}

// newComponentModel checks a fitter and its data, and starts a model of the fitter's rank or the default one.
func newComponentModel(method componentMethod, title string, data mat.Matrix) (*ComponentModel, error) {
	name := settings.TypeName(method)
	table, err := asMatrix(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if err := settings.Check(method); err != nil {
		return nil, err
	}
	core, err := components.New(name, method.traits(), table.table())
	if err != nil {
		return nil, err
	}
	m := &ComponentModel{fitted: fitted{title: title, label: table.label, users: table.users, items: table.items}, core: core}
	m.fitter = method // as it was asked for, until setMethod
	if binary, ok := data.(*Binary); ok {
		m.core.Binary, m.core.Above, m.origin = true, binary.above, binary.origin
	}
	return m, nil
}

// whoHasWhat is the table that every FitModel fits. It remembers the data, to be tuned as that was split.
func whoHasWhat(train *Ratings) *Binary {
	if train.Len() == 0 {
		return train.Binary()
	}
	table := train.Binary()
	if train.data.Counts {
		table = train.BinaryAbove(0)
	}
	table.origin = &train.data
	return table
}

// setMethod takes the fitter with its defaults filled in.
func (m *ComponentModel) setMethod(method componentMethod) {
	m.fitter = method
	m.core.Traits = method.traits()
	m.core.Placer = method.place
}

// choose finds the level of a setting that was left at zero, given the memory of one fit.
func (m *ComponentModel) choose(ctx context.Context, grid crossval.Grid, seed int64, fitBytes float64) (crossval.Choice, error) {
	if err := m.core.CheckMemory(m.title, crossval.Bytes(m.core.Data, m.core.Task(), fitBytes)); err != nil {
		return crossval.Choice{}, err
	}
	choice, err := m.core.Choose(ctx, grid, uint64(seed), m.origin)
	if err != nil {
		return choice, fmt.Errorf("%s: %w", m.title, err)
	}
	m.tuning = choice.Record
	m.origin = nil
	return choice, nil
}

// finishAsBaseline completes a model for which choose found nothing better than its core's Baseline.
func (m *ComponentModel) finishAsBaseline(ctx context.Context, method componentMethod) (*ComponentModel, error) {
	m.rebuiltBy(m.fitter)
	m.setMethod(method)
	return m.finished(m.title, m.core.FinishAsBaseline(ctx))
}

// finished returns the model once its core is complete, or else the error of the step that was named.
func (m *ComponentModel) finished(step string, err error) (*ComponentModel, error) {
	if err != nil {
		return nil, fmt.Errorf("%s: %w", step, err)
	}
	m.users, m.items, m.seen = m.core.Rows, m.core.Columns, m.core.Data.Values.Pattern
	m.engine = m.core.Factors
	return m, nil
}

func persistComponents[F componentMethod](m *ComponentModel, a *store.Archive, method F) scoring.Engine {
	general, hasFamily := any(method).(GeneralizedPCA)
	a.Require(method.traits().Rank > 0 && (!hasFamily || general.Family.known()), "the settings have no rank or no family")
	m.setMethod(method)
	m.core.Rows, m.core.Columns, m.core.Data.Values.Pattern = m.users, m.items, m.seen
	m.core.Persist(a)
	return m.core.Factors
}

// Project returns a model of other rows, on the same axes. Its summary measures those rows.
//
// It matches the columns of a *Binary or a *Matrix by label, and those of any other matrix by position.
// A column that the data lacks is missing, or all zeros if the data is a list of events. One that the
// model lacks cannot count: the summary names it, and it is an error if it looks like a mistyped one.
func (m *ComponentModel) Project(ctx context.Context, data mat.Matrix) (*ComponentModel, error) {
	table, err := asMatrix(data)
	if err != nil {
		return nil, fmt.Errorf("Project: %w", err)
	}
	_, labelled := data.(interface{ Columns() []string })
	projected := *m
	projected.label = table.label
	projected.history = loop.History{}
	projected.core, err = m.core.Project(ctx, table.table(), labelled)
	return projected.finished("Project", err)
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
	folded := *m
	folded.core, err = m.core.FoldIn(ctx, f.Merged, cellsOf(extra), extra.data.Counts)
	return folded.finished("FoldIn", err)
}
