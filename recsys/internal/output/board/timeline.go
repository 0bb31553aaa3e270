package board

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/prefbook/prefbook/recsys/internal/output/gota"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/prefbook/prefbook/recsys/internal/data/games"
	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/models/dynamic"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// Timeline is the Board of strengths that change.
type Timeline struct {
	Board
	Model *dynamic.Model
}

// NewTimeline gives a model its ids. features and contexts may be empty.
func NewTimeline(m *dynamic.Model, items, features, contexts *ids.Index) Timeline {
	return Timeline{Model: m, Board: Board{League: m, Items: items, Features: features, Contexts: contexts, Groups: m.Groups(), Unequal: m.Unequal}}
}

// Update learns more games, which may have new items and contexts. It ignores the features that the model lacks.
func (t Timeline) Update(ctx context.Context, added Games) (Timeline, error) {
	g := *added.Games
	if g.Time == nil {
		return t, dynamic.ErrNoTimes
	}
	if first := slices.Min(g.Time); first < t.Model.Latest {
		return t, fmt.Errorf("a game of %s is earlier than the model's latest, of %s: give it only later games, or fit all afresh", moment(first), moment(t.Model.Latest))
	}
	g.Features = nil
	for _, name := range t.Features.Names() {
		f := slices.Index(g.FeatureNames, name)
		if f < 0 {
			return t, fmt.Errorf("the games lack the model's feature %q: name it in PairColumns.Features", name)
		}
		g.Features = append(g.Features, added.Features[f])
	}
	items, contexts := extended(t.Items, added.Names.Names()), extended(t.Contexts, g.ContextNames)
	m, err := t.Model.Update(ctx, g, items.FindAll(added.Names.Names()), contexts.FindAll(g.ContextNames), contexts.Names())
	if err != nil {
		return t, err
	}
	return NewTimeline(m, items, t.Features, contexts), nil
}

// extended puts the new names after the old, whose numbers stay.
func extended(old *ids.Index, names []string) *ids.Index {
	added := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return old.Find(name) != ids.Unknown })
	if len(added) == 0 {
		return old
	}
	return ids.New(slices.Concat(old.Names(), added))
}

// At gives the leaderboard at a time.
func (t Timeline) At(at time.Time) (dataframe.DataFrame, error) {
	if at.Unix() < t.Model.First() {
		return dataframe.DataFrame{}, fmt.Errorf("%s is before the first game, of %s", moment(at.Unix()), moment(t.Model.First()))
	}
	return Leaderboard(t.Model.StandingsAt(at.Unix()), t.Items, LogOdds), nil
}

// Paths lists the items' strengths in time.
func (t Timeline) Paths(items []string) (dataframe.DataFrame, error) {
	const usual, most = 4, 1000
	if len(items) > most {
		return dataframe.DataFrame{}, fmt.Errorf("it takes at most %d items, and got %d", most, len(items))
	}
	found, err := t.Find(t.Leaders(items, usual))
	if err != nil {
		return dataframe.DataFrame{}, err
	}
	points := t.Model.Paths(found)
	date := Date
	if slices.ContainsFunc(points, func(p dynamic.Point) bool { return p.Time%games.Day != 0 }) {
		date = clock
	}
	columns := []series.Series{
		gota.Of("item", points, func(p dynamic.Point) string { return t.Items.Name(int(p.Item)) }),
		gota.Of("date", points, func(p dynamic.Point) string { return date(p.Time) }),
		gota.Of("strength", points, func(p dynamic.Point) float64 { return p.Strength }),
	}
	if t.Model.HasIntervals() {
		columns = append(columns,
			gota.Of("low", points, func(p dynamic.Point) float64 { return p.Strength - p.Margin }),
			gota.Of("high", points, func(p dynamic.Point) float64 { return p.Strength + p.Margin }))
	}
	return dataframe.New(columns...), nil
}

// Facts are the model's lines of a summary.
func (t Timeline) Facts() []show.Fact {
	m := t.Model
	facts := []show.Fact{
		{Label: "games", Value: fmt.Sprintf("%s, from %s to %s", Amount(m.Played), Date(m.First()), Date(m.Latest))},
		{Label: "active", Value: fmt.Sprintf("with a game in the last %s days; all others rank below those", Amount(m.Absence()/games.Day))},
	}
	if m.IsLadder() {
		facts = append(facts, show.Fact{Label: "ladder", Value: "like meets like, so the first players start among their opponents"})
	}
	return facts
}

func clock(seconds int64) string { return time.Unix(seconds, 0).UTC().Format(time.DateTime) }

// moment leaves out a clock that says midnight.
func moment(seconds int64) string {
	if seconds%games.Day == 0 {
		return Date(seconds)
	}
	return clock(seconds)
}

// Persist saves a timeline, or loads one, and returns it.
func (t Timeline) Persist(a *store.Archive, o dynamic.Options, items *ids.Index) Timeline {
	persistNames(a, "features", &t.Features)
	persistNames(a, "contexts", &t.Contexts)
	m := dynamic.Persist(a, t.Model, o, items.Len(), t.Features.Len(), t.Contexts.Names())
	return NewTimeline(m, items, t.Features, t.Contexts)
}

// persistNames saves or loads ids, of which there may be none.
func persistNames(a *store.Archive, name string, index **ids.Index) {
	present := (*index).Len() > 0
	a.Bool(name, &present)
	if present {
		a.IDs(name, index)
	}
}
