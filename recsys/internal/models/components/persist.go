package components

import (
	"math"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/crossval"
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// Persist saves or loads all but the model's traits, its labels, and which cells are not zero.
func (m *Model) Persist(a *store.Archive) {
	m.persistCells(a)
	m.persistParameters(a)
	a.Float64("deviance", &m.Deviance)
	a.Float64("null deviance", &m.NullDeviance)
	if !a.Has("null biases") { // the first release ends here
		m.NullBiases = m.Family.Biases(m.Data)
		m.Events = m.Data.Missing.Len() == 0
		return
	}
	a.Float64s("null biases", &m.NullBiases, m.Columns.Len())
	a.Bool("events", &m.Events)
	persistOptional(a, "thresholded", &m.Above, func(above *float64) {
		*above = min(max(*above, -math.MaxFloat64), math.MaxFloat64)
		a.Float64("threshold", above)
	})
	a.String("chosen", &m.Chosen)
	persistOptional(a, "baseline", &m.Baseline, func(b *crossval.Baseline) {
		b.Mixture = m.Mixture
		a.Bool("by row", &b.ByRow)
		a.Float64("prior cells", &b.PriorCells)
		a.Require(!b.ByRow || b.PriorCells > 0, "the rows' means have no prior")
	})
	a.Bool("projected", &m.projected)
	a.String("ignored columns", &m.ignoredColumns)
}

// persistOptional persists whether a pointer is set, and then a copy of what it points to.
func persistOptional[T any](a *store.Archive, name string, pointer **T, persist func(*T)) {
	present := *pointer != nil
	a.Bool(name, &present)
	if !present {
		return
	}
	value := new(store.Copy(a, *pointer))
	persist(value)
	*pointer = value
}

func (m *Model) persistCells(a *store.Archive) {
	a.Bool("binary", &m.Binary)
	if m.Binary {
		m.Data.Values.Val = slices.Repeat([]float64{1}, m.Data.Values.Len())
	} else {
		a.Float64s("values", &m.Data.Values.Val, m.Data.Values.Len())
	}
	a.Pattern("missing", &m.Data.Missing, m.Rows.Len(), m.Columns.Len())
	a.Must(m.Check(m.Family))
}

func (m *Model) persistParameters(a *store.Archive) {
	m.Factors = factor.Persist(a, m.Factors, m.Rows.Len(), m.Columns.Len())
	a.Require(m.Factors.Users.Width == simd.Pad(m.Rank+1), "the factors do not have the rank of the settings")
	a.Float64s("axis scales", &m.Scale, m.Rank)
	a.Require(slices.Min(m.Scale) > 0, "an axis has no length")
	if m.HasPosterior {
		m.Deviations.Width = simd.Pad(m.Rank)
		a.Float32s("deviations", &m.Deviations.Data, m.Rows.Len()*m.Deviations.Width)
	}
	if m.HasNoise {
		a.Float64s("noise", &m.Noise, m.Columns.Len())
		a.Require(slices.Min(m.Noise) > 0, "a column has no noise")
	}
}
