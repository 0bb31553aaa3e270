package build

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/numerics/memory"
	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// ErrNoRatings is the error for data without a rating.
var ErrNoRatings = errors.New("there are no ratings")

// Ratings are values by user and item. Until they are merged, a row may hold an item several times.
type Ratings struct {
	Users, Items *ids.Index             // in the order of ids.Compare; each has a value
	ByUser       sparse.Matrix[float64] // each row ascending
	Times        []int64                // Unix seconds beside ByUser.Val, or nil
	Steps        bool                   // the times are steps, which compare only within a user
}

// Subset copies the values for which keep is true, and the users and items that still have one.
// keep gets the user and the position in ByUser, in order.
func (r Ratings) Subset(keep func(user, position int) bool) Ratings {
	var users []int32
	kept := make([]bool, r.ByUser.Len())
	start := []int{0}
	size := 0
	for u := range r.Users.Len() {
		for k := r.ByUser.Start[u]; k < r.ByUser.Start[u+1]; k++ {
			if keep(u, k) {
				kept[k] = true
				size++
			}
		}
		if size > start[len(users)] {
			users = append(users, int32(u))
			start = append(start, size)
		}
	}
	columns := Where(r.ByUser.Col, kept, size)
	items := r.Items.Used(columns)
	pattern := sparse.Pattern{Cols: items.Len(), Start: start, Col: columns}
	return Ratings{
		Users:  ids.New(r.Users.NamesAt(users)),
		Items:  items,
		ByUser: sparse.Matrix[float64]{Pattern: pattern, Val: Where(r.ByUser.Val, kept, size)},
		Times:  Where(r.Times, kept, size),
		Steps:  r.Steps,
	}
}

// OrderName is the name under which Times are written, and read back.
func (r Ratings) OrderName() string {
	if r.Steps {
		return "step"
	}
	return "timestamp"
}

// Describe names the value at a position, as in `user "ann" gives item "Up" 4`.
func (r Ratings) Describe(position int) string {
	item := r.Items.Name(int(r.ByUser.Col[position]))
	return fmt.Sprintf("user %.80q gives item %.80q %v", r.Users.Name(r.userAt(position)), item, r.ByUser.Val[position])
}

func (r Ratings) userAt(position int) int {
	after, _ := slices.BinarySearch(r.ByUser.Start, position+1)
	return after - 1
}

// Fill writes one user's items, as positions in a list of them, and the ratings.
type Fill = func(user int, items []int32, ratings []float64)

// ByUser makes Ratings in place, calling fill for each user on several threads.
func ByUser(users, items []string, counts []int, fill Fill) (Ratings, error) {
	if len(users) == 0 || len(counts) != len(users) || slices.Min(counts) < 1 {
		return Ratings{}, errors.New("it needs some users, and a count of at least 1 for each")
	}
	total := 0.0
	for u, user := range users {
		if ids.Check(user) != nil || u > 0 && ids.Compare(users[u-1], user) >= 0 {
			return Ratings{}, fmt.Errorf("user %q is empty, repeated or out of order", user)
		}
		total += float64(counts[u])
	}
	var itemIDs ids.Interner
	numbers := make([]int32, len(items))
	for k, item := range items {
		number, err := itemIDs.AddChecked(item)
		if err != nil {
			return Ratings{}, fmt.Errorf("item %d: %w", k, err)
		}
		numbers[k] = number
	}
	if err := memory.Check("holding the ratings", (IndexBytes+ValueBytes)*total); err != nil {
		return Ratings{}, err
	}
	r := Ratings{Users: ids.New(slices.Clone(users)), Items: itemIDs.Sorted(numbers)}
	m := &r.ByUser
	m.Pattern = sparse.Pattern{Cols: r.Items.Len(), Start: sparse.Starts(counts), Col: make([]int32, int(total))}
	m.Val = make([]float64, int(total))
	const usersPerBlock = 64
	_ = parallel.Each(context.Background(), parallel.Even(len(users), usersPerBlock), func(lo, hi int) { // only a context makes it fail
		for u := lo; u < hi; u++ {
			columns, values := m.Row(u)
			fill(u, slices.Clip(columns), slices.Clip(values))
		}
	})
	if slices.Min(m.Col) < 0 || int(slices.Max(m.Col)) >= len(items) {
		return Ratings{}, fmt.Errorf("fill gave a position outside the %d items", len(items))
	}
	ids.Renumber(m.Col, numbers)
	if r.sortRows() {
		if c := r.merge(nil); c != nil {
			return Ratings{}, fmt.Errorf("user %q rates item %q twice", users[c.user], r.Items.Name(int(c.item)))
		}
	}
	r.Items = r.Items.Used(m.Col)
	m.Cols = r.Items.Len()
	return r, CheckSizes(m.Val)
}
