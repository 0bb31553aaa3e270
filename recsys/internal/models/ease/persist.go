package ease

import (
	"github.com/prefbook/prefbook/recsys/internal/models/events"
	"github.com/prefbook/prefbook/recsys/internal/numerics/dense"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// Persist saves or loads B, in either of its forms.
func Persist(a *store.Archive, m *events.Model) {
	items := m.Events.Cols
	f, byUsers := m.Links.(factored)
	a.Bool("by users", &byUsers)
	if !byUsers {
		table, _ := m.Links.(Table)
		persistSquare(a, &table.Matrix, items)
		m.Links = table
		return
	}
	users := f.inverse.Rows // those of the fit: more may have been folded in
	a.Int("fitted users", &users, 1, m.Events.Rows())
	events.PersistMatrix(a, "z", &f.z, users, items)
	if a.Loading() {
		f.byItem = f.z.Transpose()
	}
	persistSquare(a, &f.inverse, users)
	a.Float32s("in", &f.in, items)
	a.Float32s("out", &f.out, items)
	a.Float32s("diagonal", &f.diagonal, items)
	m.Links = f
}

func persistSquare(a *store.Archive, m *dense.Matrix, n int) {
	*m = dense.Matrix{Rows: n, Cols: n, Stride: simd.Pad(n), Data: m.Data}
	a.Float32s("table", &m.Data, n*m.Stride)
}
