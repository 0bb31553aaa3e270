package components

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/prefbook/prefbook/internal/nearest"
	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/models/axes"
	"github.com/prefbook/prefbook/recsys/internal/models/gpca"
	"github.com/prefbook/prefbook/recsys/internal/numerics/memory"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// Matrices returns the model as it is shown: its scores are coordinates × loadingsᵀ, plus a bias for each column.
func (m *Model) Matrices() (coordinates, loadings *mat.Dense, bias []float64) {
	coordinates = m.Factors.Users.Dense(m.Rank)
	loadings = m.Factors.Items.Dense(m.Rank)
	bias = m.Factors.Items.Column(m.Rank)
	coordinates.Apply(func(_, l int, u float64) float64 { return u * m.Scale[l] }, coordinates)
	loadings.Apply(func(_, l int, v float64) float64 { return v / m.Scale[l] }, loadings)
	return coordinates, loadings, bias
}

// Sizes is the variance of the scores along each axis or, in a mixture, the counts that each explains.
func (m *Model) Sizes() []float64 {
	if !m.Mixture {
		sizes := axes.Squares(m.Factors.Users, m.Rank)
		floats.Mul(sizes, axes.Squares(m.Factors.Items, m.Rank))
		floats.Scale(1/float64(max(m.Rows.Len()-1, 1)), sizes)
		return sizes
	}
	sizes := make([]float64, m.Rank)
	for r := range m.Rows.Len() {
		_, counts := m.Data.Values.Row(r)
		total := floats.Sum(counts)
		for l, share := range m.Factors.Users.Row(r)[:m.Rank] {
			sizes[l] += total * float64(share)
		}
	}
	return sizes
}

// Explained is the share by which a deviance is below that of the model with no axes.
func (m *Model) Explained(deviance float64) float64 {
	if m.NullDeviance <= 0 {
		return 0
	}
	return 1 - deviance/m.NullDeviance
}

// ExplainedByAxes has that share for the first 1, 2, … axes.
func (m *Model) ExplainedByAxes(ctx context.Context, task string) (shares []float64, err error) {
	if m.Mixture {
		return nil, errors.New("the components of a MultinomialPCA are not nested; see Axes")
	}
	deviances, err := m.nestedDeviances(ctx, task)
	for _, deviance := range append(deviances, m.Deviance) {
		shares = append(shares, m.Explained(deviance))
	}
	return shares, err
}

// nestedDeviances has that of the first 1, 2, … rank − 1 axes.
func (m *Model) nestedDeviances(ctx context.Context, task string) ([]float64, error) {
	if m.Family == gpca.Gaussian {
		return m.Axes().SquaredErrors(m.Data, m.Rank)[1:m.Rank], nil
	}
	if err := m.CheckMemory(task, gpca.Bytes(m.Data, m.Rank)); err != nil {
		return nil, err
	}
	if m.RefitPenalty == 0 || m.projected || m.Baseline != nil {
		return gpca.TruncatedDeviances(ctx, m.Data, m.Axes(), m.Family, m.Rank)
	}
	deviances, err := gpca.NestedDeviances(ctx, m.Data, m.Factors.Users, m.Family, m.Rank, m.RefitPenalty)
	for l := range deviances {
		deviances[l] = max(deviances[l], m.Deviance) // what a refit gains by converging further is not the axes' doing
	}
	return deviances, err
}

// expect writes the expected values of some of a row's cells.
func (m *Model) expect(row int, columns []int32, out []float64) {
	m.Factors.Score(row, columns, out)
	if m.Mixture {
		_, counts := m.Data.Values.Row(row)
		floats.Scale(floats.Sum(counts), out)
		return
	}
	for k, theta := range out {
		out[k] = m.Family.Mean(theta)
	}
}

// Reconstruct gives the expected value of every cell of the given rows, or else of all.
func (m *Model) Reconstruct(rows []string) (*mat.Dense, error) {
	if len(rows) == 0 {
		rows = m.Rows.Names()
	}
	if err := memory.Check("Reconstruct", 8*float64(len(rows))*float64(m.Columns.Len())); err != nil {
		return nil, err
	}
	expected := mat.NewDense(len(rows), m.Columns.Len(), nil)
	all := ids.Every(m.Columns.Len())
	for k, r := range m.Rows.FindAll(rows) {
		if r == ids.Unknown {
			return nil, fmt.Errorf("Reconstruct: the model does not know row %q%s", rows[k], cmp.Or(nearest.Hint(rows[k], m.Rows.Names()), "; add new rows with Project"))
		}
		m.expect(int(r), all, expected.RawRowView(k))
	}
	return expected, nil
}

// Impute gives the expected value of each missing cell.
func (m *Model) Impute() []float64 {
	missing := m.Data.Missing
	expected := make([]float64, missing.Len())
	for r := range missing.Rows() {
		m.expect(r, missing.Columns(r), expected[missing.Start[r]:missing.Start[r+1]])
	}
	return expected
}

// faintAxis is the share of the first axis's size below which another counts as switched off.
const faintAxis = 1e-4

// Describe adds to the model's summary.
func (m *Model) Describe(card show.Card) show.Card {
	card.Add("chosen", m.Chosen)
	if lengths := axes.Squares(m.Factors.Items, m.Rank); !m.Mixture && m.Chosen != "" && m.Baseline == nil {
		used := floats.Count(func(squares float64) bool { return squares > faintAxis*lengths[0] }, lengths)
		card.Add("axes in use", fmt.Sprintf("%d of %d", used, m.Rank))
	}
	if m.projected {
		card.Add("rows", fmt.Sprintf("projected on the fitted axes, with %s cells missing", show.Count(m.Data.Missing.Len())))
	}
	card.Add("columns ignored, as the model lacks them", m.ignoredColumns)
	if m.Family == gpca.Bernoulli {
		card.Add("log-likelihood", formatLikelihood(-m.Deviance/2))
	}
	card.Add("deviance explained", fmt.Sprintf("%.1f%%", 100*m.Explained(m.Deviance)))
	return card
}

func formatLikelihood(x float64) string {
	if x > -100 {
		return fmt.Sprintf("%.3g", x)
	}
	return show.Count(int(math.Round(x)))
}
