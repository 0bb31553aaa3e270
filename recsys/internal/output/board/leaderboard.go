package board

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/prefbook/prefbook/recsys/internal/output/gota"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/prefbook/prefbook/recsys/internal/data/games"
	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/models/bt"
	"github.com/prefbook/prefbook/recsys/internal/models/dynamic"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// Scale is how a strength is shown: as Centre + Unit × it, in the column Name.
type Scale struct {
	Name         string
	Centre, Unit float64
}

// The scales.
var (
	LogOdds = Scale{Name: "strength", Unit: 1}
	Elo     = Scale{Name: "rating", Centre: 1000, Unit: dynamic.EloUnit}
)

// Leaderboard has a row for each ranked item, and a column for each thing that the standings hold.
func Leaderboard(s games.Standings, items *ids.Index, scale Scale) dataframe.DataFrame {
	var rows []int32
	ranks, groups := make([]int, items.Len()), make([]int, items.Len())
	for group, ranked := range s.Ranked() {
		rows = append(rows, ranked...)
		for place, i := range ranked {
			ranks[i], groups[i] = place+1, group+1
		}
	}
	columns := []series.Series{
		gota.Of("rank", rows, func(i int32) int { return ranks[i] }),
		gota.Text("item", items.NamesAt(rows)),
		gota.Of(scale.Name, rows, func(i int32) float64 { return scale.Centre + scale.Unit*s.Strengths[i] }),
	}
	if s.Margins != nil {
		columns = append(columns,
			gota.Of("low", rows, func(i int32) float64 { return scale.Centre + scale.Unit*(s.Strengths[i]-s.Margins[i]) }),
			gota.Of("high", rows, func(i int32) float64 { return scale.Centre + scale.Unit*(s.Strengths[i]+s.Margins[i]) }),
			gota.Of("best rank", rows, func(i int32) int { return int(s.Best[i]) + 1 }),
			gota.Of("worst rank", rows, func(i int32) int { return int(s.Worst[i]) + 1 }))
	}
	if s.Games != nil {
		columns = append(columns, gota.Of("games", rows, func(i int32) float64 { return s.Games[i] }))
	}
	columns = append(columns, gota.Of("group", rows, func(i int32) int { return groups[i] }))
	if s.Last != nil {
		columns = append(columns,
			gota.Of("last game", rows, func(i int32) string { return Date(s.Last[i]) }),
			gota.Of("active", rows, func(i int32) bool { return !s.Stopped[i] }))
	}
	if s.Inseparable != nil {
		columns = append(columns, gota.Of("always with", rows, partnersOf(s.Inseparable, items)))
	}
	return dataframe.New(columns...)
}

// partnersOf names the others of an item's inseparable set.
func partnersOf(firsts []int32, items *ids.Index) func(i int32) string {
	sets := map[int32][]int32{}
	for i, first := range firsts {
		sets[first] = append(sets[first], int32(i))
	}
	return func(i int32) string {
		others := slices.DeleteFunc(slices.Clone(sets[firsts[i]]), func(j int32) bool { return j == i })
		return strings.Join(items.NamesAt(others), ", ")
	}
}

// Caveats are what a summary must say of the standings.
func Caveats(s games.Standings) (facts []show.Fact) {
	if sizes := s.Groups.Sizes(); len(sizes) > 1 {
		text := fmt.Sprintf("%s that no games link, each ranked by itself; the largest has %s items", show.Count(len(sizes)), show.Count(sizes[0]))
		facts = append(facts, show.Fact{Label: "groups", Value: text})
	}
	if s.Inseparable != nil {
		facts = append(facts, show.Fact{Label: "always with", Value: "some players never part, so the games tell only the sum of their strengths"})
	}
	return facts
}

// StandardErrors lists each ranked item's strength, and those of its errors that were computed.
func StandardErrors(m *bt.Model, items *ids.Index) dataframe.DataFrame {
	rows := slices.Concat(m.Standings().Ranked()...)
	columns := []series.Series{gota.Text("item", items.NamesAt(rows))}
	add := func(name string, values []float64) {
		if values != nil {
			columns = append(columns, gota.Of(name, rows, func(i int32) float64 { return values[i] }))
		}
	}
	add("strength", m.Estimates)
	add("model", m.Errors.Model)
	add("sandwich", m.Errors.Sandwich)
	add("clustered", m.Errors.Clustered)
	return dataframe.New(columns...)
}

// Date writes the day of a time in Unix seconds.
func Date(seconds int64) string { return time.Unix(seconds, 0).UTC().Format(time.DateOnly) }
