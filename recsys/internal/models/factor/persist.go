package factor

import (
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// Persist saves m, or loads a model of so many users and items.
func Persist(a *store.Archive, m *Model, users, items int) *Model {
	f := store.Copy(a, m)
	a.Int("width", &f.Users.Width, 1, 1<<16)
	width := f.Users.Width
	a.Require(width == simd.Pad(width), "the factors are not padded")
	f.Items.Width = width
	a.Float32s("users", &f.Users.Data, users*width)
	a.Float32s("items", &f.Items.Data, items*width)
	a.Float32s("any user", &f.AnyUser, width)
	a.Float32s("any item", &f.AnyItem, width)
	a.Float64("shift", &f.Shift)
	a.Float64("scale", &f.Scale)
	return &f
}
