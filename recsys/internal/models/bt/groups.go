package bt

import (
	"cmp"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
)

// Groups gives each item's group: the items that a chain of games links it to. They are numbered from 0, largest first.
type Groups []int32

// Connect finds the groups, given that a[k] met b[k].
func Connect(items int, a, b []int32) Groups {
	parent := ids.Every(items)
	root := func(i int32) int32 {
		for parent[i] != i {
			parent[i] = parent[parent[i]]
			i = parent[i]
		}
		return i
	}
	for k := range a {
		i, j := root(a[k]), root(b[k])
		parent[max(i, j)] = min(i, j)
	}
	groups := make(Groups, items)
	sizes := make([]int, items)
	for i := range groups {
		groups[i] = root(int32(i))
		sizes[groups[i]]++
	}
	order := ids.Every(items)
	slices.SortStableFunc(order, func(i, j int32) int { return cmp.Compare(sizes[j], sizes[i]) })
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
