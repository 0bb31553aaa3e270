package scoring

import (
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// Merged is a model's data with users added, before their parameters are known.
type Merged struct {
	All     Data
	Former  []int32                // each user's index in the old data, or ids.Unknown for a newcomer
	Changed []int32                // the users whose parameters must be found
	Rows    sparse.Matrix[float64] // one row for each of those: all that is known of them
}

// Merge adds extra's users to old, which must know all of extra's items. Where a user already has
// a value for an item, combine gives the new one. Old data without values counts each cell as a 1.
func Merge(old, extra Data, combine func(old, extra float64) float64) Merged {
	users := ids.Union(old.Users, extra.Users)
	m := Merged{
		All:    Data{Users: users, Items: old.Items, Matrix: sparse.Empty[float64](old.Items.Len())},
		Former: old.Users.FindAll(users.Names()),
		Rows:   sparse.Empty[float64](old.Items.Len()),
	}
	m.All.Col = make([]int32, 0, old.Len()+extra.Len())
	m.All.Val = make([]float64, 0, old.Len()+extra.Len())
	known := old.Items.FindAll(extra.Items.Names())
	for u, e := range extra.Users.FindAll(users.Names()) {
		items, values := row(old, int(m.Former[u]))
		if e != ids.Unknown {
			items = slices.Clone(items)
			values = slices.Clone(values)
			newItems, newValues := extra.Row(int(e))
			for n, i := range newItems {
				k, found := slices.BinarySearch(items, known[i])
				if found {
					values[k] = combine(values[k], newValues[n])
					continue
				}
				items = slices.Insert(items, k, known[i])
				values = slices.Insert(values, k, newValues[n])
			}
			m.Changed = append(m.Changed, int32(u))
			m.Rows.Append(items, values)
		}
		m.All.Append(items, values)
	}
	return m
}

func row(d Data, u int) ([]int32, []float64) {
	switch {
	case u == ids.Unknown:
		return nil, nil
	case d.Val == nil:
		return d.Columns(u), slices.Repeat([]float64{1}, d.Count(u))
	}
	return d.Row(u)
}

// MergeRows lays out a row of the given width for each user: from fresh for those who changed, and from
// the old model's table for the rest.
func MergeRows[T any](m Merged, old, fresh []T, width int) []T {
	merged := make([]T, len(m.Former)*width)
	for u, was := range m.Former {
		if was != ids.Unknown {
			copy(merged[u*width:], old[int(was)*width:][:width])
		}
	}
	for k, u := range m.Changed {
		copy(merged[int(u)*width:], fresh[k*width:][:width])
	}
	return merged
}
