package cells

import (
	"math"
	"math/rand/v2"

	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// AppendSample appends each known cell of row r with the given probability, in time that grows with
// the number drawn.
func (t Table) AppendSample(columns []int32, r int, probability float64, random *rand.Rand) []int32 {
	rate := -math.Log1p(-probability)
	gap := func() float64 { return math.Floor(random.ExpFloat64() / rate) } // geometric
	for c := gap(); c < float64(t.Values.Cols); c += 1 + gap() {
		if _, missing := t.Missing.Find(r, int32(c)); !missing {
			columns = append(columns, int32(c))
		}
	}
	return columns
}

// HideBytes is the memory that it takes to sample and hide so many cells.
func HideBytes(cells float64) float64 {
	const perCell = 4 + 8 + 4 // its column, its value, and its place among the missing cells
	const growth = 1.5        // of lists that are built by appending
	return growth * perCell * cells
}

// Hide overwrites some known cells with 0 or NaN. It also returns what they held, zeros included.
func (t Table) Hide(hidden sparse.Pattern, with float64) (rest Table, held sparse.Matrix[float64]) {
	rest = New(t.Values.Cols)
	held = sparse.Zeros[float64](hidden)
	for r := range hidden.Rows() {
		columns, values := t.Values.Row(r)
		missing := t.Missing.Columns(r)
		heldColumns, heldValues := held.Row(r)
		for k, c := range heldColumns {
			for len(columns) > 0 && columns[0] <= c {
				if columns[0] == c {
					heldValues[k] = values[0]
				} else {
					rest.add(columns[0], values[0])
				}
				columns, values = columns[1:], values[1:]
			}
			for len(missing) > 0 && missing[0] < c {
				rest.add(missing[0], math.NaN())
				missing = missing[1:]
			}
			rest.add(c, with)
		}
		rest.Append(columns, values, missing)
	}
	return rest, held
}
