package topn

import (
	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// Query asks for each user's N best candidates, less those in the user's row of Seen, best first.
type Query struct {
	N          int
	Users      []int32 // a user may be ids.Unknown
	Seen       sparse.Pattern
	Candidates []int32 // ascending
	Repeats    bool    // what a user has seen may be offered again
}

// SeenBy lists the items that the query's k-th user has seen, and may not be offered.
func (q Query) SeenBy(k int) []int32 {
	if q.Repeats || q.Users[k] == ids.Unknown {
		return nil
	}
	return q.Seen.Columns(int(q.Users[k]))
}

// Among returns the n best of the candidates, leaving out those in skip. Both lists are ascending,
// and scores lies beside candidates.
func Among(n int, candidates []int32, scores []float64, skip []int32) []Entry {
	l := New(n)
	for k, score := range scores {
		item := candidates[k]
		for len(skip) > 0 && skip[0] < item {
			skip = skip[1:]
		}
		if len(skip) == 0 || skip[0] != item {
			l.Offer(item, score)
		}
	}
	return l.Take()
}
