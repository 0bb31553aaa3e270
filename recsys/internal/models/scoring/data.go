package scoring

import (
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// Data is who has seen what: users × items, with each row ascending. Val is nil where there are no values.
type Data struct {
	Users, Items *ids.Index
	sparse.Matrix[float64]
}

// Listed gathers the data of a model that gives it by id. Items that are seen but not listed are left out.
func Listed(users, items []string, seen func(user string) []string) Data {
	d := Data{Users: ids.Union(ids.New(users), nil), Items: ids.Union(ids.New(items), nil)}
	d.Matrix = sparse.Empty[float64](d.Items.Len())
	for _, user := range d.Users.Names() {
		row := d.Items.FindAll(seen(user))
		row = slices.DeleteFunc(row, func(i int32) bool { return i == ids.Unknown })
		slices.Sort(row)
		d.Append(slices.Compact(row), nil)
	}
	return d
}

// Pick returns the given users' rows, without values.
func (d Data) Pick(users []int32) Data {
	picked := Data{Users: ids.New(d.Users.NamesAt(users)), Items: d.Items}
	picked.Pattern = d.Pattern.Pick(users)
	return picked
}

// SameCells reports whether the two have the same ids and cells, whatever their values.
func (d Data) SameCells(other Data) bool {
	return slices.Equal(d.Users.Names(), other.Users.Names()) &&
		slices.Equal(d.Items.Names(), other.Items.Names()) &&
		slices.Equal(d.Start, other.Start) &&
		slices.Equal(d.Col, other.Col)
}

// In gives a test of whether other has the cell at a user and a position of d.
func (d Data) In(other Data) func(user, position int) bool {
	users := other.Users.FindAll(d.Users.Names())
	items := other.Items.FindAll(d.Items.Names())
	return func(u, k int) bool {
		if users[u] == ids.Unknown {
			return false
		}
		_, found := other.Find(int(users[u]), items[d.Col[k]])
		return found
	}
}

// Overlap finds a cell that is also in other.
func (d Data) Overlap(other Data) (user, item string, found bool) {
	shared := other.In(d)
	for u, user := range other.Users.Names() {
		for k := other.Start[u]; k < other.Start[u+1]; k++ {
			if shared(u, k) {
				return user, other.Items.Name(int(other.Col[k])), true
			}
		}
	}
	return "", "", false
}

// HasSeen finds one of the cells that the model, or a model inside it, was fitted on.
func (m Model) HasSeen(cells Data) (user, item string, found bool) {
	user, item, found = m.Overlap(cells)
	if !found && m.Inner != nil {
		return m.Inner.HasSeen(cells)
	}
	return user, item, found
}
