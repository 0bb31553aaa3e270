package games

import (
	"cmp"
	"slices"
	"strings"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// Rankings has one ranking for each voter, or one order of finishing for each race.
type Rankings struct {
	Orders sparse.Pattern // voters × items; a row is best first, not ascending, and never empty
	Tied   []bool         // beside Orders.Col: the item ties with the one before it; nil if none does
	Counts []float64      // how many people each voter stands for
}

// RankingsOf sorts each user's items by their ratings, best first.
func RankingsOf(ratings sparse.Matrix[float64]) Rankings {
	r := Rankings{
		Orders: sparse.Pattern{Cols: ratings.Cols, Start: ratings.Start},
		Counts: slices.Repeat([]float64{1}, ratings.Rows()),
	}
	for u := range ratings.Rows() {
		items, values := ratings.Row(u)
		order := ids.Every(len(items))
		slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(values[b], values[a]) })
		for place, k := range order {
			r.Orders.Col = append(r.Orders.Col, items[k])
			r.Tied = append(r.Tied, place > 0 && values[k] == values[order[place-1]])
		}
	}
	return r
}

// Len is the number of voters.
func (r *Rankings) Len() int { return len(r.Counts) }

// Of is a voter's ranking, and its ties or nil.
func (r *Rankings) Of(voter int) (ranking []int32, tied []bool) {
	if r.Tied != nil {
		tied = r.Tied[r.Orders.Start[voter]:r.Orders.Start[voter+1]]
	}
	return r.Orders.Columns(voter), tied
}

// Ranks gives each entry of Orders.Col its rank, from 1. Tied items share the best of theirs.
func (r *Rankings) Ranks() []int {
	ranks := make([]int, r.Orders.Len())
	for v := range r.Len() {
		for place := range r.Orders.Count(v) {
			k := r.Orders.Start[v] + place
			ranks[k] = place + 1
			if r.Tied != nil && r.Tied[k] {
				ranks[k] = ranks[k-1]
			}
		}
	}
	return ranks
}

// Spell writes a voter's ranking as "c > a = b".
func (r *Rankings) Spell(voter int, items *ids.Index) string {
	var text strings.Builder
	ranking, tied := r.Of(voter)
	for k, item := range items.NamesAt(ranking) {
		switch {
		case tied != nil && tied[k]:
			text.WriteString(" = ")
		case k > 0:
			text.WriteString(" > ")
		}
		text.WriteString(item)
	}
	return text.String()
}

// Groups links the items of each ranking. With topK a ranking speaks of every item, and so links them all.
func (r *Rankings) Groups(topK bool) Groups {
	if topK {
		return make(Groups, r.Orders.Cols)
	}
	links := NewLinks(r.Orders.Cols)
	for v := range r.Len() {
		ranking := r.Orders.Columns(v)
		links.Join(ranking[0], ranking[1:]...)
	}
	return links.Groups()
}
