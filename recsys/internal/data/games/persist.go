package games

import (
	"math"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// Persist saves or loads games that have times, with so many features and contexts. It leaves out the voters and all names.
func (g *Games) Persist(a *store.Archive, features, contexts int) {
	a.Int("players", &g.Items, 2, math.MaxInt32)
	a.Float64s("counts", &g.Weight, store.Any)
	count := len(g.Weight)
	a.Require(count > 0 && slices.Min(g.Weight) > 0, "a game's count is not positive")
	a.Int64s("times", &g.Time, count)
	if a.Optional("teams", g.Teams != nil) {
		g.persistTeams(a)
	}
	a.Indices("first sides", &g.A, count, g.sideCount())
	a.Indices("second sides", &g.B, count, g.sideCount())
	persistCodes(a, "results", &g.Result, count, BWins, AWins)
	persistFlags(a, "advantages", &g.Advantage, count)
	if a.Optional("contexts", g.Context != nil) {
		persistCodes(a, "contexts", &g.Context, count, ids.Unknown, int32(contexts-1))
	}
	if a.Loading() {
		g.Features = make([][]float64, features)
	}
	for f := range g.Features {
		a.Float64s("feature", &g.Features[f], count)
	}
}

func (g *Games) persistTeams(a *store.Archive) {
	teams := sparse.Pattern{Cols: g.Items}
	if !a.Loading() {
		teams = *g.Teams
	}
	rows := teams.Rows()
	a.Int("teams", &rows, 2, math.MaxInt32)
	a.Indices("team players", &teams.Col, a.Starts("team starts", &teams.Start, rows), g.Items)
	for team := range rows {
		a.Require(teams.Count(team) > 0, "a team is empty")
	}
	g.Teams = &teams
}

// persistCodes saves or loads whole numbers from low to high.
func persistCodes[T ~int8 | ~int32](a *store.Archive, name string, codes *[]T, length int, low, high T) {
	places := make([]int32, len(*codes))
	for k, code := range *codes {
		places[k] = int32(code - low)
	}
	a.Indices(name, &places, length, int(high-low)+1)
	if a.Loading() {
		*codes = make([]T, length)
		for k, place := range places {
			(*codes)[k] = low + T(place)
		}
	}
}

// Persist saves or loads rankings of so many items.
func (r *Rankings) Persist(a *store.Archive, items int) {
	a.Float64s("people", &r.Counts, store.Any)
	a.Require(r.Len() > 0 && slices.Min(r.Counts) > 0, "a ranking's count is not positive")
	r.Orders.Cols = items
	length := a.Starts("ranking starts", &r.Orders.Start, r.Len())
	a.Indices("ranked items", &r.Orders.Col, length, items)
	if a.Optional("ranking ties", r.Tied != nil) {
		persistFlags(a, "ranking ties", &r.Tied, length)
	}
	for v := range r.Len() {
		ranking, tied := r.Of(v)
		a.Require(len(ranking) > 0 && (tied == nil || !tied[0]), "a ranking is empty, or starts with a tie")
	}
}

func persistFlags(a *store.Archive, name string, flags *[]bool, length int) {
	var set []int32
	for k, flag := range *flags {
		if flag {
			set = append(set, int32(k))
		}
	}
	a.Indices(name, &set, store.Any, length)
	if a.Loading() {
		*flags = make([]bool, length)
		for _, k := range set {
			(*flags)[k] = true
		}
	}
}
