package recsys

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/prefbook/prefbook/recsys/internal/data/cells"
	"github.com/prefbook/prefbook/recsys/internal/data/interactions"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/crossval"
	"github.com/prefbook/prefbook/recsys/internal/models/axes"
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/models/gpca"
	"github.com/prefbook/prefbook/recsys/internal/models/mpca"
	"github.com/prefbook/prefbook/recsys/internal/numerics/memory"
	"github.com/prefbook/prefbook/recsys/internal/output/settings"
)

// ComponentModel is a fitted [LogisticPCA], [PCA], [GeneralizedPCA], [LogitFA], [NormalFA] or
// [MultinomialPCA]. Each scores a cell as its row's coordinates times its column's loadings, plus
// the column's bias. Rows are its users, and columns its items.
type ComponentModel struct {
	fitted
	componentTraits
	method   componentMethod
	baseline *crossval.Baseline // set if the method could not beat it, and so the model is that instead
	origin   *interactions.Set  // until it has chosen: the data that its table was made of, if any
	chosen   string             // says what held-out cells decided

	data   cells.Table // the rows that the model holds
	binary bool        // it was fitted on a Binary
	events bool        // a cell that a new row does not mention is 0, and not missing
	above  *float64    // the threshold of BinaryAbove, if that made the table

	factors    *factor.Model // (u, 1) for each row and (v, bias) for each column
	scale      []float64     // for each axis: a coordinate is u × scale, and a loading v ÷ scale
	deviations factor.Table  // of each u, in a factor analysis
	noise      []float64     // each column's variance, in a NormalFA

	nullBiases             []float64 // the model of the training table that has no axes
	deviance, nullDeviance float64   // of the rows that the model holds

	projected      bool   // its rows came from Project
	ignoredColumns string // those that Project was given and the model lacks
}

// componentMethod is a fitter that can place new rows on a model's axes.
type componentMethod interface {
	Fitter
	traits() componentTraits
	place(ctx context.Context, m *ComponentModel, t cells.Table) (axes.Placement, error)
}

// componentTraits is all that the shared code needs to know of a method.
type componentTraits struct {
	rank   int
	family Family

	mixture      bool // a row's coordinates are shares, and a score is a chance
	hasPosterior bool // each coordinate has a standard deviation
	hasNoise     bool // each column has a variance

	// refitPenalty is set where the first axes are no model by themselves until their loadings are fitted again.
	refitPenalty float64
}

const defaultAxes = 8

// sparseShare is the share of stored cells below which a complete table is read as a list of events.
const sparseShare = 0.1

// newComponentModel checks a fitter and its data, and starts a model of the fitter's rank or the default one.
func newComponentModel(method componentMethod, title string, data mat.Matrix) (*ComponentModel, error) {
	m := &ComponentModel{componentTraits: method.traits()}
	m.title = title
	m.fitter = method // as it was asked for, until setMethod
	name := settings.TypeName(method)
	table, err := asMatrix(data)
	if err == nil {
		err = table.check(m.family)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if err := settings.Check(method); err != nil {
		return nil, err
	}
	rows, columns := table.Dims()
	room := min(rows, columns)
	if m.rank > room {
		return nil, fmt.Errorf("%s.Rank is %d, but a table of %d × %d has room for %d", name, m.rank, rows, columns, room)
	}
	m.rank = cmp.Or(m.rank, min(defaultAxes, room))
	m.hold(table)
	m.nullBiases = m.family.solver().Biases(m.data)
	m.events = table.events || m.data.Missing.Len() == 0 && float64(m.data.Values.Len()) < sparseShare*m.data.Known()
	if binary, ok := data.(*Binary); ok {
		m.binary = true
		m.above = binary.above
		m.origin = binary.origin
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

// Data is the table that the model describes.
func (m *ComponentModel) Data() *Matrix { return m.matrixOf(m.users, m.data) }

func (m *ComponentModel) hold(table *Matrix) {
	m.users = table.users
	m.items = table.items
	m.label = table.label
	m.data = table.cells
	m.seen = table.cells.Values.Pattern
}

func (m *ComponentModel) checkMemory(task string, bytes float64) error {
	return memory.Check(fmt.Sprintf("%s of rank %d on %d × %d cells", task, m.rank, m.users.Len(), m.items.Len()), bytes)
}

// setMethod takes the fitter with its defaults filled in.
func (m *ComponentModel) setMethod(method componentMethod) {
	m.fitter = method
	m.method = method
	m.componentTraits = method.traits()
}

func (m *ComponentModel) axes() axes.Model {
	return axes.Model{Rows: m.factors.Users, Columns: m.factors.Items}
}

// setFactors gives the model its parameters. But for a factor analysis or a mixture, the axes are
// orthogonal, and are shown with loadings of unit length.
func (m *ComponentModel) setFactors(rows axes.Placement, columns factor.Table) {
	m.scale = slices.Repeat([]float64{1}, m.rank)
	if !m.hasPosterior && !m.mixture {
		signs := axes.Signs(columns, m.rank)
		axes.Scale(columns, signs)
		axes.Scale(rows.Means, signs)
		for l, squares := range axes.Squares(columns, m.rank) {
			m.scale[l] = cmp.Or(math.Sqrt(squares), 1)
		}
	}
	m.factors = factor.New(rows.Means, columns)
	m.engine = m.factors
	if m.hasPosterior {
		m.deviations = rows.Deviations
	}
}

// finish completes a model whose rows and columns are both known.
func (m *ComponentModel) finish(ctx context.Context, rows axes.Placement, columns factor.Table) (*ComponentModel, error) {
	m.setFactors(rows, columns)
	var err error
	if m.deviance, m.nullDeviance, err = m.deviances(ctx, m.data, rows.Means); err != nil {
		return nil, fmt.Errorf("%s: %w", m.title, err)
	}
	return m, nil
}

// finishFromColumns places the training rows as it would new ones.
func (m *ComponentModel) finishFromColumns(ctx context.Context, columns factor.Table) (*ComponentModel, error) {
	m.factors = &factor.Model{Items: columns}
	rows, err := m.place(ctx, m.data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", m.title, err)
	}
	return m.finish(ctx, rows, columns)
}

// place finds where some rows lie on the model's axes.
func (m *ComponentModel) place(ctx context.Context, t cells.Table) (axes.Placement, error) {
	if m.baseline != nil {
		return m.baseline.Place(t, m.factors.Items, m.family.solver(), m.rank), ctx.Err()
	}
	return m.method.place(ctx, m, t)
}

// deviances measures the model, and the one without axes, on some rows at the given coordinates.
func (m *ComponentModel) deviances(ctx context.Context, t cells.Table, rows factor.Table) (deviance, null float64, err error) {
	model := axes.Model{Rows: rows, Columns: m.factors.Items}
	family := m.family.solver()
	switch {
	case m.mixture:
		logTotal := floats.LogSumExp(m.nullBiases)
		share := func(_, column int) float64 { return math.Exp(m.nullBiases[column] - logTotal) }
		return mpca.Deviance(t.Values, model.Theta), mpca.Deviance(t.Values, share), nil
	case m.family == Gaussian:
		deviance = model.SquaredErrors(t, m.rank)[m.rank]
	default:
		deviance, err = gpca.Deviance(ctx, t, model, family, m.rank)
	}
	return deviance, family.NullDeviance(t, m.nullBiases), err
}
