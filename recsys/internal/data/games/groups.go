package games

import (
	"cmp"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// Groups gives each item's group: the items that a chain of games links it to. They are numbered from 0, largest first.
type Groups []int32

// Connect finds the groups, given that the side a[k] met b[k]. teams may be nil.
func Connect(items int, teams *sparse.Pattern, a, b []int32) Groups {
	links := NewLinks(items)
	links.JoinSides(teams, a, b)
	return links.Groups()
}

// Links is a disjoint-set forest of the items: each one's parent, which is itself for the first of a group.
type Links []int32

// NewLinks has each item in a group of its own.
func NewLinks(items int) Links { return ids.Every(items) }

// root finds the first of i's group, and shortens the way there.
func (l Links) root(i int32) int32 {
	for l[i] != i {
		l[i] = l[l[i]]
		i = l[i]
	}
	return i
}

// Join puts the items in one group with item i.
func (l Links) Join(i int32, items ...int32) {
	for _, j := range items {
		first, second := l.root(i), l.root(j)
		l[max(first, second)] = min(first, second)
	}
}

// JoinSides joins all the players of each game.
func (l Links) JoinSides(teams *sparse.Pattern, a, b []int32) {
	for k := range a {
		first := Players(teams, a, k)
		l.Join(first[0], first[1:]...)
		l.Join(first[0], Players(teams, b, k)...)
	}
}

// Groups numbers the groups.
func (l Links) Groups() Groups {
	items := len(l)
	groups := make(Groups, items)
	sizes := make([]int, items)
	for i := range groups {
		groups[i] = l.root(int32(i))
		sizes[groups[i]]++
	}
	order := ids.Descending[int32](sizes)
	number := make([]int32, items)
	for place, i := range order {
		number[i] = int32(place)
	}
	ids.Renumber(groups, number)
	return groups
}

// Sizes counts each group's items.
func (g Groups) Sizes() []int {
	sizes := make([]int, slices.Max(g)+1)
	for _, group := range g {
		sizes[group]++
	}
	return sizes
}

// Standings lists each group's items, strongest first.
func (g Groups) Standings(strengths []float64) [][]int32 {
	lists := make([][]int32, slices.Max(g)+1)
	for i, group := range g {
		lists[group] = append(lists[group], int32(i))
	}
	for _, list := range lists {
		slices.SortStableFunc(list, func(i, j int32) int { return cmp.Compare(strengths[j], strengths[i]) })
	}
	return lists
}

// Centre makes the items' values, which come first in x, add up to 0 in each group.
func (g Groups) Centre(x []float64) {
	sizes := g.Sizes()
	means := make([]float64, len(sizes))
	for i, group := range g {
		means[group] += x[i] / float64(sizes[group])
	}
	for i, group := range g {
		x[i] -= means[group]
	}
}

// Apart finds two items of the sides that are in different groups, if there are any. It ignores ids.Unknown.
func (g Groups) Apart(a, b []int32) (i, j int32, found bool) {
	i = ids.Unknown
	for _, side := range [2][]int32{a, b} {
		for _, j := range side {
			if i == ids.Unknown {
				i = j
			} else if j != ids.Unknown && g[i] != g[j] {
				return i, j, true
			}
		}
	}
	return 0, 0, false
}
