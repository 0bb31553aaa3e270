package recsys

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/prefbook/prefbook/internal/nearest"
	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/models/axes"
	"github.com/prefbook/prefbook/recsys/internal/models/gpca"
	"github.com/prefbook/prefbook/recsys/internal/numerics/memory"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// Factors returns the model as matrices: its scores are coordinates × loadingsᵀ, plus a bias for each
// column. The axes are orthogonal and in order of importance, and the largest loading on each is
// positive. In a PCA the coordinates are centred and each axis's loadings have unit length; in a
// factor analysis the coordinates have a prior of N(0, I). For MultinomialPCA, see there.
func (m *ComponentModel) Factors() (coordinates, loadings *mat.Dense, bias []float64) {
	coordinates = axes.Leading(m.factors.Users, m.rank)
	loadings = axes.Leading(m.factors.Items, m.rank)
	bias = axes.Biases(m.factors.Items, m.rank)
	coordinates.Apply(func(_, l int, u float64) float64 { return u * m.scale[l] }, coordinates)
	loadings.Apply(func(_, l int, v float64) float64 { return v / m.scale[l] }, loadings)
	return coordinates, loadings, bias
}

// Coordinates places each row, in the columns "user", "axis 1", "axis 2" and so on.
func (m *ComponentModel) Coordinates() dataframe.DataFrame {
	coordinates, _, _ := m.Factors()
	return dataframe.New(axisColumns("user", m.users, coordinates)...)
}

// Loadings describes each column, in "item", "axis 1", "axis 2" and so on, and "bias". A NormalFA
// adds the variance of its "noise".
func (m *ComponentModel) Loadings() dataframe.DataFrame {
	_, loadings, bias := m.Factors()
	columns := axisColumns("item", m.items, loadings)
	if !m.mixture {
		columns = append(columns, floatColumn("bias", bias))
	}
	if m.hasNoise {
		columns = append(columns, floatColumn("noise", m.noise))
	}
	return dataframe.New(columns...)
}

// Uncertainty is the posterior standard deviation of each of the Coordinates of a LogitFA or a NormalFA.
func (m *ComponentModel) Uncertainty() dataframe.DataFrame {
	if !m.hasPosterior {
		return failedFrame("Uncertainty: %s has none; fit a LogitFA or a NormalFA", m.title)
	}
	return dataframe.New(axisColumns("user", m.users, axes.Leading(m.deviations, m.rank))...)
}

func axisColumns(name string, labels *ids.Index, values *mat.Dense) []series.Series {
	columns := []series.Series{textColumn(name, labels.Names())}
	for l := range values.RawMatrix().Cols {
		columns = append(columns, floatColumn(fmt.Sprintf("axis %d", l+1), mat.Col(nil, l, values)))
	}
	return columns
}

// Axes has a row for each "axis": its "size", which is the variance of the scores along it, and its
// "share" of all the axes' sizes. In a MultinomialPCA the size is the number of counts that it explains.
// An axis that the fit switched off has a size of 0.
func (m *ComponentModel) Axes() dataframe.DataFrame {
	sizes := m.axisSizes()
	shares := make([]float64, m.rank)
	if total := floats.Sum(sizes); total > 0 {
		floats.ScaleTo(shares, 1/total, sizes)
	}
	return dataframe.New(intColumn("axis", countFrom(1, m.rank)), floatColumn("size", sizes), floatColumn("share", shares))
}

func (m *ComponentModel) axisSizes() []float64 {
	if !m.mixture {
		sizes := axes.Squares(m.factors.Users, m.rank)
		floats.Mul(sizes, axes.Squares(m.factors.Items, m.rank))
		floats.Scale(1/float64(max(m.users.Len()-1, 1)), sizes)
		return sizes
	}
	sizes := make([]float64, m.rank)
	for r := range m.users.Len() {
		_, counts := m.data.Values.Row(r)
		total := floats.Sum(counts)
		for l, share := range m.factors.Users.Row(r)[:m.rank] {
			sizes[l] += total * float64(share)
		}
	}
	return sizes
}

// LogLikelihood is that of the known cells of the model's rows, without any penalty. For cells that are
// not binary it is minus half the deviance: the log-likelihood less that of a perfect fit.
func (m *ComponentModel) LogLikelihood() float64 { return -m.deviance / 2 }

// DevianceExplained is the share by which the model lowers the deviance of its rows, beside the training
// table's column means. For Gaussian cells, it is the share of the variance explained.
func (m *ComponentModel) DevianceExplained() float64 { return m.explained(m.deviance) }

func (m *ComponentModel) explained(deviance float64) float64 {
	if m.nullDeviance <= 0 {
		return 0
	}
	return 1 - deviance/m.nullDeviance
}

// DevianceByAxes has the share of the deviance "explained" by the first 1, 2, … "axes". Its last row is
// DevianceExplained. A logistic or Poisson PCA that is merely cut short fits badly, so for fewer axes
// their loadings and biases are fitted again, under the model's own penalty.
func (m *ComponentModel) DevianceByAxes(ctx context.Context) dataframe.DataFrame {
	if m.mixture {
		return failedFrame("DevianceByAxes: the components of a MultinomialPCA are not nested; see Axes")
	}
	deviances, err := m.nestedDeviances(ctx)
	if err != nil {
		return failedFrame("DevianceByAxes: %w", err)
	}
	var shares []float64
	for _, deviance := range append(deviances, m.deviance) {
		shares = append(shares, m.explained(deviance))
	}
	return dataframe.New(intColumn("axes", countFrom(1, m.rank)), floatColumn("explained", shares))
}

// nestedDeviances has that of the first 1, 2, … rank − 1 axes.
func (m *ComponentModel) nestedDeviances(ctx context.Context) ([]float64, error) {
	if m.family == Gaussian {
		return m.axes().SquaredErrors(m.data, m.rank)[1:m.rank], nil
	}
	if err := m.checkMemory(m.title, gpca.Bytes(m.data, m.rank)); err != nil {
		return nil, err
	}
	if m.refitPenalty == 0 || m.projected || m.baseline != nil {
		return gpca.TruncatedDeviances(ctx, m.data, m.axes(), m.family.solver(), m.rank)
	}
	deviances, err := gpca.NestedDeviances(ctx, m.data, m.factors.Users, m.family.solver(), m.rank, m.refitPenalty)
	for l := range deviances {
		deviances[l] = max(deviances[l], m.deviance) // what a refit gains by converging further is not the axes' doing
	}
	return deviances, err
}

// expect writes the expected values of some of a row's cells.
func (m *ComponentModel) expect(row int, columns []int32, out []float64) {
	m.engine.Score(row, columns, out)
	if m.mixture {
		_, counts := m.data.Values.Row(row)
		floats.Scale(floats.Sum(counts), out)
		return
	}
	family := m.family.solver()
	for k, theta := range out {
		out[k] = family.Mean(theta)
	}
}

// Reconstruct gives the expected value of every cell of the given rows, or of all rows if none is
// given. For a logistic model these are probabilities.
func (m *ComponentModel) Reconstruct(rows ...string) (*mat.Dense, error) {
	if len(rows) == 0 {
		rows = m.users.Names()
	}
	if err := memory.Check("Reconstruct", 8*float64(len(rows))*float64(m.items.Len())); err != nil {
		return nil, err
	}
	expected := mat.NewDense(len(rows), m.items.Len(), nil)
	all := countFrom[int32](0, m.items.Len())
	for k, r := range m.users.FindAll(rows) {
		if r == ids.Unknown {
			return nil, fmt.Errorf("Reconstruct: the model does not know row %q%s", rows[k], cmp.Or(nearest.Hint(rows[k], m.users.Names()), "; add new rows with Project"))
		}
		m.expect(int(r), all, expected.RawRowView(k))
	}
	return expected, nil
}

// Impute lists the missing cells, in the columns "user", "item" and their "expected" value.
func (m *ComponentModel) Impute() dataframe.DataFrame {
	missing := m.data.Missing
	expected := make([]float64, missing.Len())
	for r := range missing.Rows() {
		m.expect(r, missing.Columns(r), expected[missing.Start[r]:missing.Start[r+1]])
	}
	return dataframe.New(append(cellColumns(m.users, m.items, missing), floatColumn("expected", expected))...)
}

// Explain splits a score into the item's bias and what each axis adds.
func (m *ComponentModel) Explain(user, item string) dataframe.DataFrame {
	return m.explain(user, item, func(u, i int) (reasons []reason) {
		row, column := m.factors.User(u), m.factors.Item(i)
		if !m.mixture {
			reasons = append(reasons, reason{"this item's score for an average user", item, float64(column[m.rank])})
		}
		for l, scale := range m.scale {
			coordinate := float64(row[l]) * scale
			loading := float64(column[l]) / scale
			text := fmt.Sprintf("axis %d: the user's coordinate %.3g × the item's loading %.3g", l+1, coordinate, loading)
			reasons = append(reasons, reason{text, "", coordinate * loading})
		}
		return reasons
	})
}

// HTML describes the model.
func (m *ComponentModel) HTML() string { return m.card().HTML() }

// String describes the model in plain text.
func (m *ComponentModel) String() string { return m.card().String() }

// faintAxis is the share of the first axis's size below which another counts as switched off.
const faintAxis = 1e-4

func (m *ComponentModel) card() show.Card {
	card := m.fitted.card()
	add := func(label, value string) {
		if value != "" {
			card.Facts = append(card.Facts, show.Fact{Label: label, Value: value})
		}
	}
	add("chosen", m.chosen)
	if lengths := axes.Squares(m.factors.Items, m.rank); !m.mixture && m.chosen != "" && m.baseline == nil {
		used := floats.Count(func(squares float64) bool { return squares > faintAxis*lengths[0] }, lengths)
		add("axes in use", fmt.Sprintf("%d of %d", used, m.rank))
	}
	if m.projected {
		add("rows", fmt.Sprintf("projected on the fitted axes, with %s cells missing", show.Count(m.data.Missing.Len())))
	}
	add("columns ignored, as the model lacks them", m.ignoredColumns)
	if m.family == Bernoulli {
		add("log-likelihood", formatLikelihood(m.LogLikelihood()))
	}
	add("deviance explained", fmt.Sprintf("%.1f%%", 100*m.DevianceExplained()))
	return card
}

func formatLikelihood(x float64) string {
	if x > -100 {
		return fmt.Sprintf("%.3g", x)
	}
	return show.Count(int(math.Round(x)))
}
