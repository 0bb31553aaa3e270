package board

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/output/gota"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/prefbook/prefbook/recsys/internal/data/games"
	"github.com/prefbook/prefbook/recsys/internal/data/ids"
)

// Classes are the strengths of items in the eyes of each class of voters.
type Classes struct {
	Items     *ids.Index
	Groups    games.Groups
	Strengths [][]float64 // classes × items
	Voters    []int       // of each item
}

// Standings are those of class z, from 0.
func (c Classes) Standings(z int) games.Standings {
	strengths := slices.Clone(c.Strengths[z])
	c.Groups.Centre(strengths)
	return games.Standings{Groups: c.Groups, Strengths: strengths}
}

// contrast is a pair of items, and the range of the classes' chances that the first wins.
type contrast struct {
	item, against int32
	gap           float64
}

// Disagreements lists the n pairs on which the classes' chances differ most.
func (c Classes) Disagreements(n int) dataframe.DataFrame {
	pairs := c.contrasts()
	pairs = pairs[:min(n, len(pairs))]
	columns := []series.Series{
		gota.Of("item", pairs, func(p contrast) string { return c.Items.Name(int(p.item)) }),
		gota.Of("against", pairs, func(p contrast) string { return c.Items.Name(int(p.against)) }),
	}
	for z := range c.Strengths {
		columns = append(columns, gota.Of(fmt.Sprintf("class %d", z+1), pairs, func(p contrast) float64 { return c.chance(z, p.item, p.against) }))
	}
	return dataframe.New(append(columns, gota.Of("gap", pairs, func(p contrast) float64 { return p.gap }))...)
}

func (c Classes) chance(z int, i, j int32) float64 {
	return 1 / (1 + math.Exp(c.Strengths[z][j]-c.Strengths[z][i]))
}

// contrasts puts the widest gap first, and in each pair the item that the first class prefers.
func (c Classes) contrasts() (pairs []contrast) {
	const mostItems = 300
	if len(c.Strengths) == 1 {
		return nil
	}
	items := ids.Every(len(c.Voters))
	slices.SortStableFunc(items, func(i, j int32) int { return cmp.Compare(c.Voters[j], c.Voters[i]) })
	items = items[:min(len(items), mostItems)]
	chances := make([]float64, len(c.Strengths))
	for place, i := range items {
		for _, j := range items[:place] {
			if c.Groups[i] != c.Groups[j] {
				continue
			}
			for z := range chances {
				chances[z] = c.chance(z, i, j)
			}
			pair := contrast{i, j, slices.Max(chances) - slices.Min(chances)}
			if chances[0] < 0.5 {
				pair.item, pair.against = j, i
			}
			pairs = append(pairs, pair)
		}
	}
	slices.SortStableFunc(pairs, func(a, b contrast) int { return cmp.Compare(b.gap, a.gap) })
	return pairs
}
