package build

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/games"
	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// LargestTeam is the limit on the players of one side.
const LargestTeam = 1000

// teamInterner numbers sets of players in order of first appearance.
type teamInterner struct {
	keys    ids.Interner // each team's players' numbers, ascending, as bytes
	players []int32      // team after team
	sizes   []int
}

// addGame numbers a game's two teams, and their players.
func (t *teamInterner) addGame(items *ids.Interner, teams [2][]string) (a, b int32, err error) {
	var players [2][]int32
	for side, team := range teams {
		switch {
		case len(team) == 0:
			return 0, 0, errors.New("a side has no players")
		case len(team) > LargestTeam:
			return 0, 0, fmt.Errorf("a side has %d players, and may have at most %d", len(team), LargestTeam)
		}
		for _, name := range team {
			i, err := items.AddChecked(name)
			if err != nil {
				return 0, 0, err
			}
			if slices.Contains(players[1-side], i) {
				return 0, 0, fmt.Errorf("player %.80q is on both sides", name)
			}
			players[side] = append(players[side], i)
		}
	}
	return t.add(players[0]), t.add(players[1]), nil
}

func (t *teamInterner) add(players []int32) int32 {
	slices.Sort(players)
	players = slices.Compact(players) // one who plays alone may be listed in both places
	var key []byte
	for _, i := range players {
		key = binary.AppendUvarint(key, uint64(i))
	}
	team := t.keys.Add(string(key))
	if int(team) == len(t.sizes) {
		t.players = append(t.players, players...)
		t.sizes = append(t.sizes, len(players))
	}
	return team
}

func (t *teamInterner) pattern() *sparse.Pattern {
	return &sparse.Pattern{Start: sparse.Starts(t.sizes), Col: t.players}
}

// sortTeams numbers the teams in the order of their players, so that nothing depends on the order of the rows.
// If each has one player, they become those players.
func sortTeams(g *games.Games) {
	teams := g.Teams
	order := ids.Every(teams.Rows())
	for team := range order {
		slices.Sort(teams.Columns(team))
	}
	slices.SortFunc(order, func(a, b int32) int { return slices.Compare(teams.Columns(int(a)), teams.Columns(int(b))) })
	places := make([]int32, len(order))
	for place, team := range order {
		places[team] = int32(place)
	}
	ids.Renumber(g.A, places)
	ids.Renumber(g.B, places)
	g.Teams = nil
	if teams.Len() > teams.Rows() {
		g.Teams = new(teams.Pick(order))
	}
}
