package build

import (
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// On renumbers the values by other ids, and leaves out those whose user or item is not among them.
// A row or a column of the result may be empty.
func (r Ratings) On(users, items *ids.Index) Ratings { return gather(users, items, r) }

// Concat has the values of both, in the order of SortRepeats. Either both have times, or neither.
func Concat(a, b Ratings) Ratings {
	all := gather(ids.Union(a.Users, b.Users), ids.Union(a.Items, b.Items), a, b)
	if all.sortRows() {
		all.SortRepeats()
	}
	return all
}

// gather lays out each user's values from all the parts, one part after another.
func gather(users, items *ids.Index, parts ...Ratings) Ratings {
	all := Ratings{Users: users, Items: items, ByUser: sparse.Empty[float64](items.Len())}
	var rows, columns [][]int32
	size := 0
	for _, part := range parts {
		rows = append(rows, part.Users.FindAll(users.Names()))
		columns = append(columns, items.FindAll(part.Items.Names()))
		size += part.ByUser.Len()
		all.Steps = all.Steps || part.Steps
	}
	m := &all.ByUser
	m.Col = slices.Grow(m.Col, size)
	m.Val = slices.Grow(m.Val, size)
	for u := range users.Len() {
		for p, part := range parts {
			if rows[p][u] != ids.Unknown {
				all.appendRow(part, int(rows[p][u]), columns[p])
			}
		}
		m.Start = append(m.Start, len(m.Col))
	}
	return all
}

func (r *Ratings) appendRow(from Ratings, row int, columns []int32) {
	for k := from.ByUser.Start[row]; k < from.ByUser.Start[row+1]; k++ {
		item := columns[from.ByUser.Col[k]]
		if item == ids.Unknown {
			continue
		}
		r.ByUser.Col = append(r.ByUser.Col, item)
		r.ByUser.Val = append(r.ByUser.Val, from.ByUser.Val[k])
		if from.Times != nil {
			r.Times = append(r.Times, from.Times[k])
		}
	}
}
