package recsys

import (
	"fmt"

	"github.com/go-gota/gota/dataframe"
	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/recsys/internal/output/board"
	"github.com/prefbook/prefbook/recsys/internal/output/gota"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// ranked is what the models of games embed.
type ranked struct {
	fitted
	board board.Board
}

// Leaderboard lists the items, best first: "rank", "item", "strength" (centred log-odds), its 95% interval
// in "low" and "high", the "best rank" and "worst rank" that the data allows (95%, for all items at once),
// "games" and "group". Where some players never part, so that no result tells them apart, "always with" names them.
//
// Items that no chain of games links are in different groups. Each group is centred and ranked by itself,
// the largest first, and nothing can be said of one against another.
func (m *ranked) Leaderboard() dataframe.DataFrame {
	return board.Leaderboard(m.board.Standings(), m.items, board.LogOdds)
}

// Elo is the Leaderboard with a "rating" in place of the strength: 1,000 + 400/ln 10 times it.
func (m *ranked) Elo() dataframe.DataFrame {
	return board.Leaderboard(m.board.Standings(), m.items, board.Elo)
}

// Effects lists what else was fitted: the "effect", its "estimate", and its 95% interval in "low" and "high".
// "advantage" is the first side's, in log-odds, and a feature's is in log-odds for each unit. "extra player" is
// what one more average player is worth to a side. "ties" is Davidson's ν: between equals, a tie is ν times as
// likely as one side's win.
func (m *ranked) Effects() dataframe.DataFrame { return m.board.EffectsFrame() }

// Chances gives the first side's chances in a game. A feature that the game leaves out is 0. It is an
// error if a player is unknown, or if no chain of games links two of them.
func (m *ranked) Chances(g Game) (Chances, error) {
	if err := m.board.Check(board.Game(g)); err != nil {
		return Chances{}, fmt.Errorf("Chances: %w", err)
	}
	return m.forecast(g), nil
}

// forecast is Chances for a held-out game, which must have an answer.
func (m *ranked) forecast(g Game) Chances {
	c := m.board.Forecast(board.Game(g))
	return Chances{Win: c.Win, Tie: c.Tie, Loss: c.Loss}
}

// WinChances tabulates the chance that each row's "item" beats each column's, on neutral ground and with
// every feature 0. What two opposite cells leave of 1 is the chance of a tie. With no items named, it
// takes the ten best of the largest group.
func (m *ranked) WinChances(items ...string) dataframe.DataFrame {
	table, err := m.board.WinChances(items)
	if err != nil {
		return gota.Failed("WinChances: %w", err)
	}
	return table
}

// Explain gives the item's strength, which is the same for any user.
func (m *ranked) Explain(user, item string) dataframe.DataFrame {
	return m.explain(user, item, func(_, i int) []reason {
		return []reason{{"its strength in everyone's comparisons", item, m.board.Standings().Strengths[i]}}
	})
}

// appearances adds up the games of all the players.
func (m *ranked) appearances() float64 { return floats.Sum(m.board.Standings().Games) }

// cardWith describes the model, with its effects and its leaderboard.
func (m *ranked) cardWith(facts ...show.Fact) show.Card {
	const wholeBoard = 20
	card := m.card()
	standings := m.board.Standings()
	card.Facts = append(append(card.Facts, facts...), board.Caveats(standings)...)
	table := board.Leaderboard(standings, m.items, board.LogOdds)
	if len(standings.Groups.Sizes()) == 1 {
		table = table.Drop("group")
	}
	if effects := m.Effects(); effects.Nrow() > 0 {
		card.Tables = append(card.Tables, Show(effects).grid(""))
	}
	card.Tables = append(card.Tables, Table{Frame: table, Rows: wholeBoard}.grid(""))
	return card
}
