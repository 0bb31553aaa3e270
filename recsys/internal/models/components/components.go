// Package components is what PCA and its relatives share: the settings that they try, their deviance,
// the views of their axes, the placing of new rows, and their saved form.
package components

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/recsys/internal/data/cells"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/crossval"
	"github.com/prefbook/prefbook/recsys/internal/models/axes"
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/models/gpca"
	"github.com/prefbook/prefbook/recsys/internal/models/mpca"
	"github.com/prefbook/prefbook/recsys/internal/numerics/memory"
)

// Traits is all that the shared code needs to know of a method.
type Traits struct {
	Rank   int
	Family gpca.Family

	Mixture      bool // a row's coordinates are shares, and a score is a chance
	HasPosterior bool // each coordinate has a standard deviation
	HasNoise     bool // each column has a variance

	// RefitPenalty is set where the first axes are no model by themselves until their loadings are fitted again.
	RefitPenalty float64
}

// Model is a fitted PCA or relative, with the rows that it holds.
type Model struct {
	Traits
	Table
	Placer   func(ctx context.Context, m *Model, t cells.Table) (axes.Placement, error) // the method's way with new rows
	Baseline *crossval.Baseline                                                         // set if the method could not beat it, and so the model is that instead
	Chosen   string                                                                     // says what held-out cells decided

	Binary bool     // it was fitted on a table of zeros and ones
	Above  *float64 // the threshold that made those of ratings, if one did

	Factors    *factor.Model // (u, 1) for each row and (v, bias) for each column
	Deviations factor.Table  // of each u, in a factor analysis
	Noise      []float64     // each column's variance, in a normal factor analysis
	Scale      []float64     // for each axis: a coordinate is u × scale, and a loading v ÷ scale

	NullBiases             []float64 // the model of the training table that has no axes
	Deviance, NullDeviance float64   // of the rows that the model holds

	projected      bool   // its rows came from Project
	ignoredColumns string // those that Project was given and the model lacks
}

// DefaultRank is the number of axes of a model whose fitter names none.
const DefaultRank = 8

// sparseShare is the share of stored cells below which a complete table is read as a list of events.
const sparseShare = 0.1

// New starts a model of the rank of the traits or the default one. Its errors name the fitter.
func New(fitter string, traits Traits, t Table) (Model, error) {
	if err := t.Check(traits.Family); err != nil {
		return Model{}, fmt.Errorf("%s: %w", fitter, err)
	}
	rows, columns := t.Data.Dims()
	room := min(rows, columns)
	if traits.Rank > room {
		return Model{}, fmt.Errorf("%s.Rank is %d, but a table of %d × %d has room for %d", fitter, traits.Rank, rows, columns, room)
	}
	traits.Rank = cmp.Or(traits.Rank, min(DefaultRank, room))
	t.Events = t.Events || t.Data.Missing.Len() == 0 && float64(t.Data.Values.Len()) < sparseShare*t.Data.Known()
	return Model{Traits: traits, Table: t, NullBiases: traits.Family.Biases(t.Data)}, nil
}

// CheckMemory refuses a task on the model that cannot fit.
func (m *Model) CheckMemory(task string, bytes float64) error {
	return memory.Check(fmt.Sprintf("%s of rank %d on %d × %d cells", task, m.Rank, m.Rows.Len(), m.Columns.Len()), bytes)
}

// Axes is the model's parameters.
func (m *Model) Axes() axes.Model { return axes.Model{Rows: m.Factors.Users, Columns: m.Factors.Items} }

// SetFactors gives the model its parameters. But for a factor analysis or a mixture, the axes are
// orthogonal, and are shown with loadings of unit length.
func (m *Model) SetFactors(rows axes.Placement, columns factor.Table) {
	m.Scale = slices.Repeat([]float64{1}, m.Rank)
	if !m.HasPosterior && !m.Mixture {
		signs := axes.Signs(columns, m.Rank)
		axes.Scale(columns, signs)
		axes.Scale(rows.Means, signs)
		for l, squares := range axes.Squares(columns, m.Rank) {
			m.Scale[l] = cmp.Or(math.Sqrt(squares), 1)
		}
	}
	m.Factors = factor.New(rows.Means, columns)
	if m.HasPosterior {
		m.Deviations = rows.Deviations
	}
}

// Finish completes a model whose rows and columns are both known.
func (m *Model) Finish(ctx context.Context, rows axes.Placement, columns factor.Table) (err error) {
	m.SetFactors(rows, columns)
	m.Deviance, m.NullDeviance, err = m.deviances(ctx, m.Data, rows.Means)
	return err
}

// FinishFromColumns places the training rows as it would new ones.
func (m *Model) FinishFromColumns(ctx context.Context, columns factor.Table) error {
	m.Factors = &factor.Model{Items: columns}
	rows, err := m.place(ctx, m.Data)
	if err != nil {
		return err
	}
	return m.Finish(ctx, rows, columns)
}

// place finds where some rows lie on the model's axes.
func (m *Model) place(ctx context.Context, t cells.Table) (axes.Placement, error) {
	if m.Baseline != nil {
		return m.Baseline.Place(t, m.Factors.Items, m.Family, m.Rank), ctx.Err()
	}
	return m.Placer(ctx, m, t)
}

// deviances measures the model, and the one without axes, on some rows at the given coordinates.
func (m *Model) deviances(ctx context.Context, t cells.Table, rows factor.Table) (deviance, null float64, err error) {
	model := axes.Model{Rows: rows, Columns: m.Factors.Items}
	switch {
	case m.Mixture:
		logTotal := floats.LogSumExp(m.NullBiases)
		share := func(_, column int) float64 { return math.Exp(m.NullBiases[column] - logTotal) }
		return mpca.Deviance(t.Values, model.Theta), mpca.Deviance(t.Values, share), nil
	case m.Family == gpca.Gaussian:
		deviance = model.SquaredErrors(t, m.Rank)[m.Rank]
	default:
		deviance, err = gpca.Deviance(ctx, t, model, m.Family, m.Rank)
	}
	return deviance, m.Family.NullDeviance(t, m.NullBiases), err
}

// LogOdds reads the model's scores as those of binary cells. It is nil for a model of counts.
func (m *Model) LogOdds() func(score float64) float64 {
	switch m.Family {
	case gpca.Bernoulli:
		return func(score float64) float64 { return score }
	case gpca.Gaussian:
		return crossval.LinearLogOdds
	}
	return nil
}
