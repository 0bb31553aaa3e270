package read

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/prefbook/prefbook/recsys/internal/input/table"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// Teams that have one row a game: a column for each player, or a list in one cell.

// sideMarks are the words that tell two sides' columns apart, the surest first. The first pairs are of winners and losers.
var sideMarks = [][2]string{
	{"winner", "loser"}, {"winning", "losing"}, {"w", "l"},
	{"home", "away"}, {"left", "right"}, {"white", "black"}, {"blue", "red"},
}

const winnerMarks = 3

var memberWords = words("team t side pair player p member partner name id")

// memberColumn is a column of one of a side's players, as "team1_player2" is.
type memberColumn struct {
	series  string // what its name shares with those of all the other players
	side    int
	winners bool // the first side won
}

func memberOf(name string) (m memberColumn, ok bool) {
	parts := table.Words(name)
	marks := slices.Clone(sideMarks)
	if k := slices.IndexFunc(parts, func(word string) bool { return slices.Contains(words("1 2 a b"), word) }); k >= 0 {
		marks = append(marks, map[bool][2]string{true: {"1", "2"}, false: {"a", "b"}}[parts[k] < "a"])
	}
	for kind, pair := range marks {
		k := slices.IndexFunc(parts, func(word string) bool { return word == pair[0] || word == pair[1] })
		if k < 0 {
			continue
		}
		m = memberColumn{side: slices.Index(pair[:], parts[k]), winners: kind < winnerMarks}
		rest := slices.DeleteFunc(slices.Delete(parts, k, k+1), func(word string) bool { return word == "partner" || isCounter(word) })
		m.series = pair[0] + " " + strings.Join(rest, " ")
		return m, !slices.ContainsFunc(rest, func(word string) bool { return !slices.Contains(memberWords, word) })
	}
	return m, false
}

// isCounter reports whether a word only numbers a column in a series.
func isCounter(word string) bool {
	_, err := strconv.Atoi(word)
	return err == nil || len(word) == 1 && !slices.Contains(memberWords, word)
}

// withTeamColumns names the sides' columns where a header has several players for a side, and no column for the side itself.
func withTeamColumns(header []string, c PairColumns) PairColumns {
	for _, name := range header {
		leader, ok := memberOf(name)
		if !ok {
			continue
		}
		var sides [2][]string
		var others []string
		for _, name := range header {
			if m, ok := memberOf(name); ok && m.series == leader.series {
				sides[m.side] = append(sides[m.side], name)
			} else {
				others = append(others, name)
			}
		}
		first, second := strings.Join(sides[0], table.Joiner), strings.Join(sides[1], table.Joiner)
		switch {
		case sides[0] == nil || sides[1] == nil || len(sides[0])+len(sides[1]) == 2:
		case leader.winners:
			c.Winner, c.Loser = first, second
			return c
		case !namesSides(others):
			c.First, c.Second = first, second
			return c
		}
	}
	return withHalves(header, c)
}

// withHalves takes the players 1 to 2n as two teams of n, in that order, if there are scores for just two sides.
func withHalves(header []string, c PairColumns) PairColumns {
	score := slices.IndexFunc(header, firstScoreNames.Has)
	var players []string
	scores := 0
	for _, name := range header {
		if parts := table.Words(name); len(parts) == 2 && (parts[0] == "p" || playerNames.Has(parts[0])) && parts[1] == strconv.Itoa(len(players)+1) {
			players = append(players, name)
		} else if score >= 0 && stem(name) == stem(header[score]) {
			scores++
		}
	}
	if half := len(players) / 2; scores == 2 && half > 1 && 2*half == len(players) {
		c.First, c.Second = strings.Join(players[:half], table.Joiner), strings.Join(players[half:], table.Joiner)
	}
	return c
}

// sideWords are those of the name of a side's column. For several columns, they are the words before the names part.
func sideWords(t *table.Table, column, side int) []string {
	parts := table.Words(t.Heading(column))
	joined := t.Joined(column)
	if joined == nil {
		return parts
	}
	next := table.Words(t.Heading(joined[0]))
	var shared []string
	for k, word := range parts[:min(len(parts), len(next))] {
		if word == next[k] && word != "p" && !playerNames.Has(word) {
			shared = append(shared, word)
		}
	}
	if shared == nil {
		return []string{"team", strconv.Itoa(side + 1)}
	}
	return shared
}

// teamReader reads the players of the two sides.
type teamReader struct {
	columns   [2][]int
	separator string // between the players in a cell; empty if a cell is one player
	brackets  bool   // a cell is a list, as JSON, Python or PostgreSQL writes one
}

// newTeamReader returns nil if each side is one item.
func newTeamReader(t *table.Table, at []int, separator string) *teamReader {
	r := &teamReader{separator: separator}
	for side, column := range at[:atSecond+1] {
		r.columns[side] = append([]int{column}, t.Joined(column)...)
	}
	joined := len(r.columns[0])+len(r.columns[1]) > 2
	first, second := t.Sample(at[atFirst]), t.Sample(at[atSecond])
	switch {
	case separator == table.Ignore:
		r.separator = ""
	case allLists(slices.Concat(first, second)):
		r.separator, r.brackets = ",", true
	case separator == "" && !joined:
		separators := []string{";", "|", "+", "&", "/", ",", " and "}
		text := strings.Join(first, "\n") + "\n" + strings.Join(second, "\n")
		parts := func(s string) bool { return strings.Contains(text, s) && partsPlayers(t.Head, at, s) }
		if k := slices.IndexFunc(separators, parts); k >= 0 {
			r.separator = separators[k]
		}
	}
	if r.separator == "" && !joined {
		return nil
	}
	return r
}

func allLists(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return !isBracketed(cell) }) &&
		slices.ContainsFunc(cells, func(cell string) bool { return strings.ContainsAny(cell, `,"'`) })
}

func isBracketed(cell string) bool {
	return len(cell) >= 2 && slices.Contains([]string{"[]", "{}"}, cell[:1]+cell[len(cell)-1:])
}

// partsPlayers reports whether a separator cuts the sides into players who change partners. Many names then come both
// first and later in a list, and none twice in a game: which does not hold of "Smith, Ann" or of "maker/model".
func partsPlayers(rows []table.Row, at []int, separator string) bool {
	const first, later, share = 1, 2, 4
	places := map[string]int{}
	lists := 0
	for _, row := range rows {
		var players []string
		for _, column := range at[:atSecond+1] {
			team := splitPlayers(nil, row.Cell(column), separator)
			lists += min(max(len(team)-1, 0), 1)
			for place, player := range team {
				if slices.Contains(players, player) {
					return false
				}
				players = append(players, player)
				places[player] |= []int{first, later}[min(place, 1)]
			}
		}
	}
	both := 0
	for _, place := range places {
		if place == first|later {
			both++
		}
	}
	return both > 1 && share*both >= len(places) && share*lists >= 2*len(rows)
}

func splitPlayers(players []string, cell, separator string) []string {
	for player := range strings.SplitSeq(cell, separator) {
		if player = strings.TrimSpace(player); player != "" {
			players = append(players, player)
		}
	}
	return players
}

// read fills the teams from a row. An empty cell is no player, so teams may differ in size.
func (r *teamReader) read(cells []string, teams *[2][]string) {
	for side, columns := range r.columns {
		team := teams[side][:0]
		for _, column := range columns {
			switch cell := cells[column]; {
			case table.IsMissing(cell):
			case r.brackets && isBracketed(cell):
				team = append(team, listedPlayers(cell)...)
			case r.separator != "":
				team = splitPlayers(team, cell, r.separator)
			default:
				team = append(team, cell)
			}
		}
		teams[side] = team
	}
}

func listedPlayers(cell string) (players []string) {
	if json.Unmarshal([]byte(cell), &players) == nil {
		return players
	}
	players = splitPlayers(nil, cell[1:len(cell)-1], ",")
	for k, player := range players {
		players[k] = strings.Trim(player, `"'`)
	}
	return players
}

// note says how the cells were cut, if they were.
func (r *teamReader) note(notes *Notes) {
	if r != nil && r.separator != "" && !r.brackets {
		*notes = append(*notes, show.Fact{Label: "teams", Value: fmt.Sprintf(`cut at %q; set PairColumns.Separator to "-" if each cell is one item`, r.separator)})
	}
}
