package recsys

import (
	"fmt"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/input/build"
)

// Core keeps the largest part of the ratings in which every user has at least perUser ratings and every
// item at least perItem: the k-core. Dropping a user can take an item below its bar, and so on.
func (r *Ratings) Core(perUser, perItem int) (*Ratings, error) {
	if r.Len() == 0 {
		return nil, fmt.Errorf("Core: %w", errNoRatings)
	}
	users, items := build.Core(r.data.ByUser.Pattern, perUser, perItem)
	if !slices.Contains(users, true) {
		return nil, fmt.Errorf("Core: no ratings are left when each user needs %d and each item %d", perUser, perItem)
	}
	return r.subset(func(u, k int) bool { return users[u] && items[r.data.ByUser.Col[k]] }), nil
}

// TopItems keeps the ratings of the n most rated items. Ties go to the earlier id.
func (r *Ratings) TopItems(n int) (*Ratings, error) {
	if err := r.checkTop("TopItems", n); err != nil {
		return nil, err
	}
	kept := markLargest(n, r.data.ByUser.ColumnCounts())
	return r.subset(func(_, k int) bool { return kept[r.data.ByUser.Col[k]] }), nil
}

// TopUsers keeps the ratings of the n most active users. Ties go to the earlier id.
func (r *Ratings) TopUsers(n int) (*Ratings, error) {
	if err := r.checkTop("TopUsers", n); err != nil {
		return nil, err
	}
	kept := markLargest(n, r.userCounts())
	return r.subset(func(u, _ int) bool { return kept[u] }), nil
}

// Filter keeps the ratings for which keep is true.
func (r *Ratings) Filter(keep func(user, item string, rating float64) bool) (*Ratings, error) {
	if r.Len() > 0 {
		r = r.ratings(r.data.Filter(keep))
	}
	if r.Len() == 0 {
		return nil, fmt.Errorf("Filter: %w left", errNoRatings)
	}
	return r, nil
}

func (r *Ratings) checkTop(method string, n int) error {
	if r.Len() == 0 {
		return fmt.Errorf("%s: %w", method, errNoRatings)
	}
	if n < 1 {
		return fmt.Errorf("%s: n is %d, and must be at least 1", method, n)
	}
	return nil
}

func (r *Ratings) userCounts() []int {
	counts := make([]int, r.users.Len())
	for u := range counts {
		counts[u] = r.data.ByUser.Count(u)
	}
	return counts
}

// markLargest marks the n largest counts. Of equal ones, the earlier is marked.
func markLargest(n int, counts []int) []bool {
	order := ids.Descending[int32](counts)
	marks := make([]bool, len(counts))
	for _, k := range order[:min(n, len(order))] {
		marks[k] = true
	}
	return marks
}
