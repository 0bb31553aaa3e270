package recsys

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/prefbook/prefbook/internal/nearest"
	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// Leaderboard lists the items, best first: "rank", "item", "strength" (centred log-odds), its 95% interval
// in "low" and "high", the "best rank" and "worst rank" that the data allows (95%, for all items at once),
// "games" and "group".
//
// Items that no chain of games links are in different groups. Each group is centred and ranked by itself,
// the largest first, and nothing can be said of one against another.
func (m *BradleyTerryModel) Leaderboard() dataframe.DataFrame { return m.board("strength", 0, 1) }

// Elo is the Leaderboard with a "rating" in place of the strength: 1,000 + 400/ln 10 times it.
func (m *BradleyTerryModel) Elo() dataframe.DataFrame { return m.board("rating", 1000, 400/math.Ln10) }

func (m *BradleyTerryModel) standings() standings { return standingsOf(m.fit.Groups, m.fit.Estimates) }

func (m *BradleyTerryModel) board(name string, centre, unit float64) dataframe.DataFrame {
	s := m.standings()
	scaled := func(name string, margins float64) series.Series {
		return columnOf(name, s.items, func(i int32) float64 { return centre + unit*(m.fit.Estimates[i]+margins*m.fit.Margins[i]) })
	}
	ranks := func(name string, fromZero []int32) series.Series {
		values := make([]int, len(s.items))
		for row, i := range s.items {
			values[row] = int(fromZero[i]) + 1
		}
		return intColumn(name, values)
	}
	return dataframe.New(
		intColumn("rank", s.ranks),
		textColumn("item", m.items.NamesAt(s.items)),
		scaled(name, 0), scaled("low", -1), scaled("high", 1),
		ranks("best rank", m.fit.Best), ranks("worst rank", m.fit.Worst),
		columnOf("games", s.items, func(i int32) float64 { return m.fit.Games[i] }),
		intColumn("group", s.groups))
}

// StandardErrors lists each "item", its "strength", and the standard errors that other programs print, with
// no correction for small samples: "model", "sandwich", and where there are voters, "clustered". For over
// 1,000 items it has only those that the intervals rest on.
func (m *BradleyTerryModel) StandardErrors() dataframe.DataFrame {
	items := m.standings().items
	columns := []series.Series{textColumn("item", m.items.NamesAt(items))}
	add := func(name string, values []float64) {
		if values != nil {
			columns = append(columns, columnOf(name, items, func(i int32) float64 { return values[i] }))
		}
	}
	add("strength", m.fit.Estimates)
	add("model", m.fit.Errors.Model)
	add("sandwich", m.fit.Errors.Sandwich)
	add("clustered", m.fit.Errors.Clustered)
	return dataframe.New(columns...)
}

// Effects lists what else was fitted: the "effect", its "estimate", and its 95% interval in "low" and "high".
// "advantage" is the first side's, in log-odds, and a feature's is in log-odds for each unit. "ties" is
// Davidson's ν: between equals, a tie is ν times as likely as one side's win.
func (m *BradleyTerryModel) Effects() dataframe.DataFrame {
	names := []string{}
	if m.fit.Advantage {
		names = append(names, "advantage")
	}
	names = append(names, m.features.Names()...)
	if m.fit.Ties {
		names = append(names, "ties")
	}
	column := func(name string, margins float64) series.Series {
		return columnOf(name, countFrom(m.fit.Items, len(names)), func(k int) float64 {
			value := m.fit.Estimates[k] + margins*m.fit.Margins[k]
			if m.fit.Ties && k == len(m.fit.Estimates)-1 {
				return math.Exp(value)
			}
			return value
		})
	}
	return dataframe.New(textColumn("effect", names), column("estimate", 0), column("low", -1), column("high", 1))
}

// Chances gives the first side's chances in a game. A feature that the game leaves out is 0. It is an
// error if an item is unknown, or if no chain of games links the two.
func (m *BradleyTerryModel) Chances(g Game) (Chances, error) {
	found, err := findItems(m.items, []string{g.First, g.Second})
	if err == nil {
		err = errors.Join(m.checkLinked(found[0], found[1]), m.checkFeatures(g.Features))
	}
	if err != nil {
		return Chances{}, fmt.Errorf("Chances: %w", err)
	}
	return m.forecast(g), nil
}

func (m *BradleyTerryModel) checkLinked(i, j int32) error {
	if m.fit.Groups[i] == m.fit.Groups[j] {
		return nil
	}
	return fmt.Errorf("no chain of games links %q and %q, so their strengths cannot be compared", m.items.Name(int(i)), m.items.Name(int(j)))
}

func (m *BradleyTerryModel) checkFeatures(features map[string]float64) error {
	for _, name := range slices.Sorted(maps.Keys(features)) {
		if m.features.Find(name) == ids.Unknown {
			return fmt.Errorf("the model has no feature %q%s; it has %q", name, nearest.Hint(name, m.features.Names()), m.features.Names())
		}
		if scoring.NotFinite(features[name]) {
			return fmt.Errorf("the feature %q is %v, and must be finite", name, features[name])
		}
	}
	return nil
}

// forecast is Chances for a held-out game, which must have an answer: an unknown item is an average one,
// and two that are not linked are equals.
func (m *BradleyTerryModel) forecast(g Game) (c Chances) {
	i, j := m.items.Find(g.First), m.items.Find(g.Second)
	var strengths [2]float64
	if i == ids.Unknown || j == ids.Unknown || m.fit.Groups[i] == m.fit.Groups[j] {
		m.strengths().Score(ids.Unknown, []int32{int32(i), int32(j)}, strengths[:])
	}
	features := make([]float64, m.features.Len())
	for f, name := range m.features.Names() {
		features[f] = g.Features[name]
	}
	c.Win, c.Tie, c.Loss = m.fit.Chances(strengths[0]-strengths[1], g.Advantage, features)
	return c
}

// The numbers of items in a table of chances.
const usualTabulated, mostTabulated = 10, 1000

// WinChances tabulates the chance that each row's "item" beats each column's, on neutral ground and with
// every feature 0. What two opposite cells leave of 1 is the chance of a tie. With no items named, it
// takes the ten best of the largest group.
func (m *BradleyTerryModel) WinChances(items ...string) dataframe.DataFrame {
	if len(items) == 0 {
		best := m.fit.Groups.Standings(m.fit.Estimates)[0]
		items = m.items.NamesAt(best[:min(len(best), usualTabulated)])
	}
	if len(items) > mostTabulated {
		return failedFrame("WinChances takes at most %d items, and got %d", mostTabulated, len(items))
	}
	found, err := findItems(m.items, items)
	if err != nil {
		return failedFrame("WinChances: %w", err)
	}
	columns := []series.Series{textColumn("item", items)}
	for k, second := range items {
		if slices.Index(items, second) < k {
			return failedFrame("WinChances: item %q is listed twice", second)
		}
		if err := m.checkLinked(found[0], found[k]); err != nil {
			return failedFrame("WinChances: %w", err)
		}
		columns = append(columns, columnOf(second, items, func(first string) float64 {
			return m.forecast(Game{First: first, Second: second}).Win
		}))
	}
	return dataframe.New(columns...)
}

// HTML describes the model, with its effects and its leaderboard.
func (m *BradleyTerryModel) HTML() string { return m.card().HTML() }

// String describes the same in plain text.
func (m *BradleyTerryModel) String() string { return m.card().String() }

func (m *BradleyTerryModel) card() show.Card {
	const wholeBoard = 20
	card := m.fitted.card()
	intervals := "95%, with each game independent"
	if m.fit.Errors.Clustered != nil {
		intervals = "95%, clustered by voter"
	}
	card.Facts = append(card.Facts, show.Fact{Label: "intervals", Value: intervals})
	if !m.history.Converged {
		card.Facts = append(card.Facts, show.Fact{Label: "not converged", Value: "allow more Steps"})
	}
	board := m.Leaderboard()
	if sizes := m.fit.Groups.Sizes(); len(sizes) > 1 {
		text := fmt.Sprintf("%s that no games link, each ranked by itself; the largest has %s items", show.Count(len(sizes)), show.Count(sizes[0]))
		card.Facts = append(card.Facts, show.Fact{Label: "groups", Value: text})
	} else {
		board = board.Drop("group")
	}
	if effects := m.Effects(); effects.Nrow() > 0 {
		card.Tables = append(card.Tables, Show(effects).grid(""))
	}
	card.Tables = append(card.Tables, Table{Frame: board, Rows: wholeBoard}.grid(""))
	return card
}
