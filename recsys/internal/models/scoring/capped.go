package scoring

import (
	"context"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/models/topn"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// Cap allows a list only so many items of each group. An item counts towards all of its groups.
type Cap struct {
	Groups sparse.Pattern // items × groups
	Most   int
}

// TopCapped is Top, passing over each item that has a group which the list has filled.
func (m Model) TopCapped(ctx context.Context, n int, users []string, candidates []int32, repeats bool, c Cap) ([][]topn.Entry, error) {
	const spare = 3 // times the length, which fills most lists at the first asking
	depth := spare * min(n, len(candidates))
	lists, err := m.Top(ctx, depth, users, candidates, repeats)
	if err != nil {
		return nil, err
	}
	for k, best := range lists {
		var list []topn.Entry
		counts := map[int32]int{}
		barred := func(item int32) bool {
			return slices.ContainsFunc(c.Groups.Columns(int(item)), func(group int32) bool { return counts[group] >= c.Most })
		}
		for {
			for _, e := range best {
				if len(list) < n && !barred(e.Item) {
					list = append(list, e)
					for _, group := range c.Groups.Columns(int(e.Item)) {
						counts[group]++
					}
				}
			}
			if len(list) == n || len(best) < depth {
				break
			}
			left := slices.DeleteFunc(slices.Clone(candidates), func(item int32) bool {
				return barred(item) || slices.ContainsFunc(list, func(e topn.Entry) bool { return e.Item == item })
			})
			if len(left) == 0 {
				break
			}
			more, err := m.Top(ctx, depth, users[k:k+1], left, repeats)
			if err != nil {
				return nil, err
			}
			best = more[0]
		}
		lists[k] = list
	}
	return lists, nil
}
