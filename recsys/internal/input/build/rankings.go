package build

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/games"
	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// ErrNoRankings is the error for data without a ranking.
var ErrNoRankings = errors.New("there are no rankings")

// Rankings has one ranking for each voter.
type Rankings struct {
	Voters, Items  *ids.Index
	games.Rankings // tied items are ascending
}

// Subset copies the rankings for which keep is true, and the items that are still in one.
func (r Rankings) Subset(keep func(voter int) bool) Rankings {
	var part Rankings
	var voters []int32
	for v, count := range r.Counts {
		if !keep(v) {
			continue
		}
		voters = append(voters, int32(v))
		part.Counts = append(part.Counts, count)
		if r.Tied != nil {
			part.Tied = append(part.Tied, r.Tied[r.Orders.Start[v]:r.Orders.Start[v+1]]...)
		}
	}
	part.Voters = ids.New(r.Voters.NamesAt(voters))
	part.Orders = r.Orders.Pick(voters)
	part.Items = r.Items.Used(part.Orders.Col)
	part.Orders.Cols = part.Items.Len()
	part.settleTies()
	return part
}

// settleTies puts each group of tied items in ascending order, and drops Tied if there is none.
func (r *Rankings) settleTies() {
	if !slices.Contains(r.Tied, true) {
		r.Tied = nil
	}
	for lo := 0; lo < len(r.Tied); {
		hi := lo + 1
		for hi < len(r.Tied) && r.Tied[hi] {
			hi++
		}
		slices.Sort(r.Orders.Col[lo:hi])
		lo = hi
	}
}

// FromRanks orders each user's items by their values, lowest first. A voter who is not in counts stands for one.
func FromRanks(ranks Ratings, counts map[string]float64) Rankings {
	m := ranks.ByUser
	r := Rankings{Voters: ranks.Users, Items: ranks.Items}
	r.Tied = make([]bool, 0, m.Len())
	r.Orders = sparse.Pattern{Cols: m.Cols, Start: m.Start, Col: make([]int32, 0, m.Len())}
	r.Counts = make([]float64, 0, m.Rows())
	var order []int32
	for v, voter := range ranks.Users.Names() {
		items, values := m.Row(v)
		order = order[:0]
		for k := range int32(len(items)) {
			order = append(order, k)
		}
		slices.SortFunc(order, func(a, b int32) int { return cmp.Compare(values[a], values[b]) })
		for n, k := range order {
			r.Orders.Col = append(r.Orders.Col, items[k])
			r.Tied = append(r.Tied, n > 0 && values[k] == values[order[n-1]])
		}
		r.Counts = append(r.Counts, cmp.Or(counts[voter], 1))
	}
	r.settleTies()
	return r
}

// RankingsBuilder gathers rankings whose voters are numbered as they come.
type RankingsBuilder struct {
	Items    ids.Interner
	ranked   []int32
	tied     []bool
	lengths  []int
	counts   []float64
	lastSeen []int // for each item, the last voter who ranked it, from 1
}

// CheckPeople refuses a count that cannot be a number of people.
func CheckPeople(count float64) error {
	if count < 1 || count > LargestCount || count != math.Trunc(count) {
		return fmt.Errorf("the count %v is not a whole number from 1 to %g", count, LargestCount)
	}
	return nil
}

// Add adds a ranking, best first, that count people gave. tied is as in Rankings, and may be nil.
func (b *RankingsBuilder) Add(list []string, tied []bool, count float64) error {
	if len(list) == 0 {
		return errors.New("it is empty")
	}
	b.lengths = append(b.lengths, len(list))
	b.counts = append(b.counts, count)
	voter := len(b.counts)
	for k, item := range list {
		i, err := b.Items.AddChecked(item)
		if err != nil {
			return err
		}
		for len(b.lastSeen) < b.Items.Len() {
			b.lastSeen = append(b.lastSeen, 0)
		}
		if b.lastSeen[i] == voter {
			return fmt.Errorf("it holds item %.80q twice", item)
		}
		b.lastSeen[i] = voter
		b.ranked = append(b.ranked, i)
		b.tied = append(b.tied, tied != nil && tied[k])
	}
	return CheckPeople(count)
}

// Build sorts the items' ids.
func (b *RankingsBuilder) Build() (Rankings, error) {
	if len(b.counts) == 0 {
		return Rankings{}, ErrNoRankings
	}
	items := b.Items.Sorted(b.ranked)
	orders := sparse.Pattern{Cols: items.Len(), Start: sparse.Starts(b.lengths), Col: b.ranked}
	r := Rankings{Voters: ids.New(ids.Numbered(len(b.counts))), Items: items, Rankings: games.Rankings{Orders: orders, Tied: b.tied, Counts: b.counts}}
	r.settleTies()
	return r, nil
}
