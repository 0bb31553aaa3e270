package recsys

import (
	"fmt"
	"math"

	"github.com/prefbook/prefbook/recsys/internal/ids"
	"github.com/prefbook/prefbook/recsys/internal/sparse"
)

// NewRatings makes Ratings from three lists of one length: users[k] gave items[k] ratings[k].
func NewRatings(users, items []string, ratings []float64) (*Ratings, error) {
	if len(users) != len(ratings) || len(items) != len(ratings) {
		return nil, fmt.Errorf("got %d users, %d items and %d ratings: the lists must have one length", len(users), len(items), len(ratings))
	}
	if len(ratings) == 0 {
		return nil, errNoRatings
	}
	var userIDs, itemIDs ids.Interner
	rows, columns := make([]int32, len(users)), make([]int32, len(users))
	for k, rating := range ratings {
		if math.IsNaN(rating) || math.IsInf(rating, 0) {
			return nil, fmt.Errorf("rating %d is %v", k+1, rating)
		}
		rows[k], columns[k] = userIDs.Add(users[k]), itemIDs.Add(items[k])
	}
	r := &Ratings{users: userIDs.Sorted(rows), items: itemIDs.Sorted(columns)}
	byItem := sparse.Matrix[float64]{Pattern: sparse.Pattern{Cols: r.items.Len(), Start: countFrom(0, len(rows)+1), Col: columns}, Val: ratings}.Transpose()
	byItem.Cols = r.users.Len()
	for k, row := range byItem.Col {
		byItem.Col[k] = rows[row]
	}
	r.byUser = byItem.Transpose()
	for u := range r.users.Len() {
		rated := r.byUser.Columns(u)
		for k := 1; k < len(rated); k++ {
			if rated[k] == rated[k-1] {
				return nil, fmt.Errorf("user %q rates item %q twice", r.users.Name(u), r.items.Name(int(rated[k])))
			}
		}
	}
	return r, nil
}
