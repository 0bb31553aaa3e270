package events

import (
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// Persist saves or loads what every model of these values has. It returns a copy, since others may be
// using a model that is saved. The caller goes on with the links and the factors.
func Persist(a *store.Archive, saved *Model, values Values) *Model {
	m := store.Copy(a, saved)
	PersistWeighing(a, &m.Weighing)
	if a.Loading() {
		m.Events = m.Weighing.Events(values)
	}
	a.Float32s("popularity", &m.Popularity, values.Cols)
	prior := []float32{m.Prior}
	a.Float32s("prior", &prior, 1)
	m.Prior = prior[0]
	return &m
}

// PersistFactors saves or loads the factors, but not the Projector.
func (m *Model) PersistFactors(a *store.Archive) {
	m.Factors = factor.Persist(a, m.Factors, m.Events.Rows(), m.Events.Cols)
}

// PersistMatrix saves or loads a sparse matrix of the given shape.
func PersistMatrix(a *store.Archive, name string, x *Matrix, rows, columns int) {
	a.Pattern(name, &x.Pattern, rows, columns)
	a.Float32s(name+".values", &x.Val, x.Len())
}

// PersistWeighing saves or loads a weighing.
func PersistWeighing(a *store.Archive, w *Weighing) {
	rule := int(w.Rule)
	a.Int("weighing", &rule, 0, int(rules)-1)
	w.Rule = Rule(rule)
	a.Float64("centre", &w.Centre)
	a.Float64("spread", &w.Spread)
}
