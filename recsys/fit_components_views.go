package recsys

import (
	"context"
	"fmt"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/output/gota"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// Data is the table that the model describes.
func (m *ComponentModel) Data() *Matrix {
	return &Matrix{dataset: dataset{users: m.users, items: m.items, label: m.label}, cells: m.core.Data, events: m.core.Events}
}

// Factors returns the model as matrices: its scores are coordinates × loadingsᵀ, plus a bias for each
// column. The axes are orthogonal and in order of importance, and the largest loading on each is
// positive. In a PCA the coordinates are centred and each axis's loadings have unit length; in a
// factor analysis the coordinates have a prior of N(0, I). For MultinomialPCA, see there.
func (m *ComponentModel) Factors() (coordinates, loadings *mat.Dense, bias []float64) {
	return m.core.Matrices()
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
	if !m.core.Mixture {
		columns = append(columns, gota.Floats("bias", bias))
	}
	if m.core.HasNoise {
		columns = append(columns, gota.Floats("noise", m.core.Noise))
	}
	return dataframe.New(columns...)
}

// Uncertainty is the posterior standard deviation of each of the Coordinates of a LogitFA or a NormalFA.
func (m *ComponentModel) Uncertainty() dataframe.DataFrame {
	if !m.core.HasPosterior {
		return gota.Failed("Uncertainty: %s has none; fit a LogitFA or a NormalFA", m.title)
	}
	return dataframe.New(axisColumns("user", m.users, m.core.Deviations.Dense(m.core.Rank))...)
}

func axisColumns(name string, labels *ids.Index, values *mat.Dense) []series.Series {
	columns := []series.Series{gota.Text(name, labels.Names())}
	for l := range values.RawMatrix().Cols {
		columns = append(columns, gota.Floats(fmt.Sprintf("axis %d", l+1), mat.Col(nil, l, values)))
	}
	return columns
}

// Axes has a row for each "axis": its "size", which is the variance of the scores along it, and its
// "share" of all the axes' sizes. In a MultinomialPCA the size is the number of counts that it explains.
// An axis that the fit switched off has a size of 0.
func (m *ComponentModel) Axes() dataframe.DataFrame {
	sizes := m.core.Sizes()
	shares := make([]float64, m.core.Rank)
	if total := floats.Sum(sizes); total > 0 {
		floats.ScaleTo(shares, 1/total, sizes)
	}
	return dataframe.New(gota.Counting("axis", m.core.Rank), gota.Floats("size", sizes), gota.Floats("share", shares))
}

// LogLikelihood is that of the known cells of the model's rows, without any penalty. For cells that are
// not binary it is minus half the deviance: the log-likelihood less that of a perfect fit.
func (m *ComponentModel) LogLikelihood() float64 { return -m.core.Deviance / 2 }

// DevianceExplained is the share by which the model lowers the deviance of its rows, beside the training
// table's column means. For Gaussian cells, it is the share of the variance explained.
func (m *ComponentModel) DevianceExplained() float64 { return m.core.Explained(m.core.Deviance) }

// DevianceByAxes has the share of the deviance "explained" by the first 1, 2, … "axes". Its last row is
// DevianceExplained. A logistic or Poisson PCA that is merely cut short fits badly, so for fewer axes
// their loadings and biases are fitted again, under the model's own penalty.
func (m *ComponentModel) DevianceByAxes(ctx context.Context) dataframe.DataFrame {
	shares, err := m.core.ExplainedByAxes(ctx, m.title)
	if err != nil {
		return gota.Failed("DevianceByAxes: %w", err)
	}
	return dataframe.New(gota.Counting("axes", m.core.Rank), gota.Floats("explained", shares))
}

// Reconstruct gives the expected value of every cell of the given rows, or of all rows if none is
// given. For a logistic model these are probabilities.
func (m *ComponentModel) Reconstruct(rows ...string) (*mat.Dense, error) {
	return m.core.Reconstruct(rows)
}

// Impute lists the missing cells, in the columns "user", "item" and their "expected" value.
func (m *ComponentModel) Impute() dataframe.DataFrame {
	return dataframe.New(append(cellColumns(m.users, m.items, m.core.Data.Missing), gota.Floats("expected", m.core.Impute()))...)
}

// Explain splits a score into the item's bias and what each axis adds.
func (m *ComponentModel) Explain(user, item string) dataframe.DataFrame {
	return m.explain(user, item, func(u, i int) (reasons []reason) {
		row, column := m.core.Factors.User(u), m.core.Factors.Item(i)
		if !m.core.Mixture {
			reasons = append(reasons, reason{"this item's score for an average user", item, float64(column[m.core.Rank])})
		}
		for l, scale := range m.core.Scale {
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

func (m *ComponentModel) card() show.Card { return m.core.Describe(m.fitted.card()) }
