// Package board puts names to games, and to the models of them: it makes their tables, and answers questions by id.
package board

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/prefbook/prefbook/recsys/internal/output/gota"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/prefbook/prefbook/internal/nearest"
	"github.com/prefbook/prefbook/recsys/internal/data/games"
	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/models/bt"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
)

// League is a fitted model of games, on integer indices.
type League interface {
	Standings() games.Standings
	Effects(features []string) []bt.Effect
	Chances(f bt.Fixture) bt.Chances
}

// Board is a League with its ids.
type Board struct {
	League
	Items, Features, Contexts *ids.Index
	Groups                    games.Groups
	Unequal                   bool // it has seen sides of different sizes
}

// Game is recsys.Game.
type Game struct {
	First, Second         string
	Advantage             bool
	Features              map[string]float64
	Voter                 string
	FirstTeam, SecondTeam []string
	Context               string
	Time                  time.Time
}

// Sides lists the players of each side.
func (g Game) Sides() (first, second []string) {
	side := func(item string, team []string) []string {
		if len(team) > 0 {
			return team
		}
		return []string{item}
	}
	return side(g.First, g.FirstTeam), side(g.Second, g.SecondTeam)
}

// Forecast gives the first side's chances in any game, as a held-out one needs: see bt.Fixture.
func (b Board) Forecast(g Game) bt.Chances {
	first, second := g.Sides()
	f := bt.Fixture{
		A: b.Items.FindAll(first), B: b.Items.FindAll(second), Advantage: g.Advantage,
		Context: int32(b.Contexts.Find(g.Context)), Time: g.Time.Unix(),
	}
	for _, name := range b.Features.Names() {
		f.Features = append(f.Features, g.Features[name])
	}
	return b.Chances(f)
}

// Check refuses a game of which the model can say nothing sound.
func (b Board) Check(g Game) error {
	first, second := g.Sides()
	switch {
	case g.First != "" && len(g.FirstTeam) > 0 || g.Second != "" && len(g.SecondTeam) > 0:
		return errors.New("a side is either an item or a team, and not both")
	case len(first) != len(second) && !b.Unequal:
		return fmt.Errorf("the sides have %d and %d players, and the model has seen only sides of one size, so it cannot tell what an extra player is worth", len(first), len(second))
	case g.Context != "" && b.Contexts.Len() > 0 && b.Contexts.Find(g.Context) == ids.Unknown:
		return fmt.Errorf("the model has no context %q%s", g.Context, nearest.Hint(g.Context, b.Contexts.Names()))
	}
	players := slices.Concat(first, second)
	if len(players) == 2 { // an item may meet itself, which shows what the advantage is worth
		players = slices.Compact(players)
	}
	return errors.Join(b.checkComparable(players), b.checkFeatures(g.Features))
}

// Find numbers items, which must be known and distinct.
func (b Board) Find(items []string) ([]int32, error) {
	found := b.Items.FindAll(items)
	for k, item := range items {
		if found[k] == ids.Unknown {
			return nil, scoring.UnknownItem(b.Items, item)
		}
		if slices.Index(found, found[k]) < k {
			return nil, fmt.Errorf("item %q is listed twice", item)
		}
	}
	return found, nil
}

func (b Board) checkComparable(items []string) error {
	found, err := b.Find(items)
	if i, j, apart := b.Groups.Apart(found, nil); apart {
		return fmt.Errorf("no chain of games links %q and %q, so their strengths cannot be compared", b.Items.Name(int(i)), b.Items.Name(int(j)))
	}
	return err
}

func (b Board) checkFeatures(features map[string]float64) error {
	for _, name := range slices.Sorted(maps.Keys(features)) {
		if b.Features.Find(name) == ids.Unknown {
			return fmt.Errorf("the model has no feature %q%s; it has %q", name, nearest.Hint(name, b.Features.Names()), b.Features.Names())
		}
		if value := features[name]; math.IsNaN(value) || math.IsInf(value, 0) {
			return fmt.Errorf("the feature %q is %v, and must be finite", name, value)
		}
	}
	return nil
}

// Leaders gives back the items, or if there are none, the n best of the largest group.
func (b Board) Leaders(items []string, n int) []string {
	if len(items) > 0 {
		return items
	}
	best := slices.Concat(b.Standings().Ranked()...)
	return b.Items.NamesAt(best[:min(n, len(best), b.Groups.Sizes()[0])])
}

// WinChances tabulates the chance that each item beats each other.
func (b Board) WinChances(items []string) (dataframe.DataFrame, error) {
	const usual, most = 10, 1000
	items = b.Leaders(items, usual)
	if len(items) > most {
		return dataframe.DataFrame{}, fmt.Errorf("it takes at most %d items, and got %d", most, len(items))
	}
	if err := b.checkComparable(items); err != nil {
		return dataframe.DataFrame{}, err
	}
	columns := []series.Series{gota.Text("item", items)}
	for _, second := range items {
		columns = append(columns, gota.Of(second, items, func(first string) float64 {
			return b.Forecast(Game{First: first, Second: second}).Win
		}))
	}
	return dataframe.New(columns...), nil
}

// EffectsFrame lists the effects, with their intervals.
func (b Board) EffectsFrame() dataframe.DataFrame {
	effects := b.Effects(b.Features.Names())
	return dataframe.New(
		gota.Of("effect", effects, func(e bt.Effect) string { return e.Name }),
		gota.Of("estimate", effects, func(e bt.Effect) float64 { return e.At(0) }),
		gota.Of("low", effects, func(e bt.Effect) float64 { return e.At(-1) }),
		gota.Of("high", effects, func(e bt.Effect) float64 { return e.At(1) }))
}

// Named puts the items' ids into the error of a fit that has no prior. It leaves any other error as it is.
func Named(fitter string, err error, items *ids.Index) error {
	const advice = "leave out MaximumLikelihood"
	if e, ok := errors.AsType[bt.InfiniteError](err); ok {
		return fmt.Errorf("%s: no chain of wins or ties leads from %q to %q, so without a prior the gap between them is infinite: %s",
			fitter, items.Name(e.Weaker), items.Name(e.Stronger), advice)
	}
	if e, ok := errors.AsType[bt.UndeterminedError](err); ok {
		return fmt.Errorf("%s: without a prior the results leave the strength of %q infinite or arbitrary: %s", fitter, items.Name(e.Item), advice)
	}
	return err
}
