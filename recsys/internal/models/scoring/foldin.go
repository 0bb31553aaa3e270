package scoring

import (
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// Merged is a model's data with users added, before their parameters are known.
type Merged struct {
	All      Data
	Former   []int32                // each user's index in the old data, or ids.Unknown for a newcomer
	Changed  []int32                // the users whose parameters must be found
	Rows     sparse.Matrix[float64] // one row for each of those: all that is known of them
	Returned Data                   // the counts that came to 0 or less, and so are not in All
}

// Merge adds extra's users to old, which must know all of extra's items. Where a user already has a value
// for an item, counts add up, and otherwise the new value replaces it. A user whose counts all come to
// nothing is left out. Old data without values counts each cell as a 1.
func Merge(old, extra Data, counts bool) Merged {
	users := ids.Union(old.Users, extra.Users)
	none := func() Data { return Data{Items: old.Items, Matrix: sparse.Empty[float64](old.Items.Len())} }
	m := Merged{All: none(), Rows: none().Matrix, Returned: none()}
	m.All.Col = make([]int32, 0, old.Len()+extra.Len())
	m.All.Val = make([]float64, 0, old.Len()+extra.Len())
	known := old.Items.FindAll(extra.Items.Names())
	var kept, returners []string
	for _, user := range users.Names() {
		former := old.Users.Find(user)
		items, values := row(old, former)
		if e := extra.Users.Find(user); e != ids.Unknown {
			newItems, newValues := extra.Row(e)
			items, values = slices.Clone(items), slices.Clone(values)
			for n, i := range newItems {
				items, values = withValue(items, values, known[i], newValues[n], counts)
			}
			if counts && slices.ContainsFunc(values, func(total float64) bool { return total <= 0 }) {
				items, values = m.setReturnsAside(items, values)
				returners = append(returners, user)
			}
			if len(items) == 0 {
				continue
			}
			m.Changed = append(m.Changed, int32(len(kept)))
			m.Rows.Append(items, values)
		}
		kept = append(kept, user)
		m.Former = append(m.Former, int32(former))
		m.All.Append(items, values)
	}
	m.All.Users = ids.New(kept)
	m.Returned.Users = ids.New(returners)
	return m
}

// withValue gives a row's item a value, or adds to the one that it has.
func withValue(items []int32, values []float64, item int32, value float64, add bool) ([]int32, []float64) {
	k, found := slices.BinarySearch(items, item)
	switch {
	case !found:
		return slices.Insert(items, k, item), slices.Insert(values, k, value)
	case add:
		values[k] += value
	default:
		values[k] = value
	}
	return items, values
}

// setReturnsAside moves a row's totals of 0 or less to a new row of Returned.
func (m *Merged) setReturnsAside(items []int32, totals []float64) (keptItems []int32, keptTotals []float64) {
	for k, total := range totals {
		if total > 0 {
			keptItems = append(keptItems, items[k])
			keptTotals = append(keptTotals, total)
			continue
		}
		m.Returned.Col = append(m.Returned.Col, items[k])
		m.Returned.Val = append(m.Returned.Val, total)
	}
	m.Returned.Append(nil, nil)
	return keptItems, keptTotals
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
