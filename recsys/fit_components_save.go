package recsys

import (
	"math"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/crossval"
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

func persistComponents[F componentMethod](m *ComponentModel, a *store.Archive, method F) scoring.Engine {
	m.setMethod(method)
	a.Require(m.rank > 0 && m.family.known(), "the settings have no rank or no family")
	m.persistCells(a)
	m.persistParameters(a)
	a.Float64("deviance", &m.deviance)
	a.Float64("null deviance", &m.nullDeviance)
	if !a.Has("null biases") { // the first release ends here
		m.nullBiases = m.family.solver().Biases(m.data)
		m.events = m.data.Missing.Len() == 0
		return m.factors
	}
	a.Float64s("null biases", &m.nullBiases, m.items.Len())
	a.Bool("events", &m.events)
	persistOptional(a, "thresholded", &m.above, func(above *float64) {
		*above = min(max(*above, -math.MaxFloat64), math.MaxFloat64)
		a.Float64("threshold", above)
	})
	a.String("chosen", &m.chosen)
	persistOptional(a, "baseline", &m.baseline, func(b *crossval.Baseline) {
		b.Mixture = m.mixture
		a.Bool("by row", &b.ByRow)
		a.Float64("prior cells", &b.PriorCells)
		a.Require(!b.ByRow || b.PriorCells > 0, "the rows' means have no prior")
	})
	a.Bool("projected", &m.projected)
	a.String("ignored columns", &m.ignoredColumns)
	return m.factors
}

// persistOptional persists whether a pointer is set, and then a copy of what it points to.
func persistOptional[T any](a *store.Archive, name string, pointer **T, persist func(*T)) {
	present := *pointer != nil
	a.Bool(name, &present)
	if !present {
		return
	}
	value := new(T)
	if !a.Loading() {
		*value = **pointer
	}
	persist(value)
	*pointer = value
}

func (m *ComponentModel) persistCells(a *store.Archive) {
	m.data.Values.Pattern = m.seen
	a.Bool("binary", &m.binary)
	if m.binary {
		m.data.Values.Val = slices.Repeat([]float64{1}, m.seen.Len())
	} else {
		a.Float64s("values", &m.data.Values.Val, m.seen.Len())
	}
	a.Pattern("missing", &m.data.Missing, m.users.Len(), m.items.Len())
	a.Must(m.Data().check(m.family))
}

func (m *ComponentModel) persistParameters(a *store.Archive) {
	m.factors = factor.Persist(a, m.factors, m.users.Len(), m.items.Len())
	a.Require(m.factors.Users.Width == simd.Pad(m.rank+1), "the factors do not have the rank of the settings")
	a.Float64s("axis scales", &m.scale, m.rank)
	a.Require(slices.Min(m.scale) > 0, "an axis has no length")
	if m.hasPosterior {
		m.deviations.Width = simd.Pad(m.rank)
		a.Float32s("deviations", &m.deviations.Data, m.users.Len()*m.deviations.Width)
	}
	if m.hasNoise {
		a.Float64s("noise", &m.noise, m.items.Len())
		a.Require(slices.Min(m.noise) > 0, "a column has no noise")
	}
}
