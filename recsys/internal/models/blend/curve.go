package blend

import (
	"math"

	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// A history is short up to ShortLength items, and long from LongLength.
const (
	ShortLength = 3
	LongLength  = 12
)

// Curve is a weight that depends on the length of a user's history. It moves from Short to Long, and is
// divided by the size that the term's scores usually have at that length: Size·length^Growth.
type Curve struct{ Short, Long, Size, Growth float64 }

// At is the weight for a history of the given length.
func (c Curve) At(length int) float64 {
	n := float64(max(length, 1))
	long := min(max(math.Log(n/ShortLength)/math.Log(LongLength/ShortLength), 0), 1)
	return (c.Short + long*(c.Long-c.Short)) / (c.Size * math.Pow(n, c.Growth))
}

// Persist saves or loads the curve.
func (c *Curve) Persist(a *store.Archive) {
	a.Float64("short", &c.Short)
	a.Float64("long", &c.Long)
	a.Float64("size", &c.Size)
	a.Float64("growth", &c.Growth)
	a.Require(c.Size > 0 && c.Growth >= 0, "a member's scores have no size")
}
