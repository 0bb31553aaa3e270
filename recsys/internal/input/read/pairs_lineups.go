package read

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/prefbook/prefbook/recsys/internal/data/games"
	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/input/build"
	"github.com/prefbook/prefbook/recsys/internal/input/table"
)

// Games that have a row for each player.

// The order of the roles in their layout.
const (
	atLineupGame = iota
	atLineupPlayer
	atLineupTeam
	atLineupResult
	atLineupScore
	atLineupTime
	atLineupContext
)

var (
	gameNames     = table.Names{Tiers: [][]string{words("game match gameid matchid")}, Strict: true, IDs: true}
	lineupNames   = table.Names{Tiers: [][]string{words("player playerid"), words("user account name")}, Strict: true, IDs: true}
	teamNames     = table.Names{Tiers: [][]string{words("side team teamid")}, Strict: true, IDs: true}
	outcomeNames  = table.Names{Tiers: [][]string{words("result outcome won win winner")}, With: words("is team game match"), Strict: true}
	ownScoreNames = table.Names{Tiers: [][]string{words("score goals points")}, With: words("team"), Strict: true}
	wins          = words("win won w winner victory")
)

// lineupLayout reports whether the caller named this layout, or the header does and has no two sides.
func lineupLayout(t *table.Table, c PairColumns) (l table.Layout, ok bool) {
	l = table.Layout{Call: "recsys.PairColumns", Roles: []table.Role{
		atLineupGame:    {Setting: "PairColumns.Game", Given: c.Game, Holds: "games", Names: gameNames, Joins: true},
		atLineupPlayer:  {Setting: "PairColumns.Player", Given: c.Player, Holds: "players", Names: lineupNames},
		atLineupTeam:    {Setting: "PairColumns.Team", Given: c.Team, Holds: "teams", Names: teamNames, Optional: true},
		atLineupResult:  {Setting: "PairColumns.Result", Given: c.Result, Holds: "results", Names: outcomeNames, Optional: true},
		atLineupScore:   {Setting: "PairColumns.Score", Given: c.Score, Holds: "scores", Names: ownScoreNames, Optional: true},
		atLineupTime:    {Setting: "PairColumns.Time", Given: c.Time, Holds: "times", Names: timeNames, Optional: true},
		atLineupContext: contextRole(c),
	}}
	if isNamed(c.Score) {
		l.Roles[atLineupResult].Given = table.Ignore
	}
	if isNamed(c.Game, c.Player, c.Team, c.Score) {
		return l, true
	}
	header := t.HeaderCandidates()[0]
	twoSides := namesSides(header) || slices.ContainsFunc(header, loserNames.Has) || isNamed(c.Winner, c.Loser, c.First, c.Second)
	return l, !twoSides && t.Fits(l)
}

// lineup is one game, as its rows are gathered.
type lineup struct {
	build.Game
	labels [2]string
	scores [2]float64 // a result counts 1, ½ or 0
	line   int
}

type lineupReader struct {
	*table.Table
	at      []int
	codes   *codes
	numbers table.Numbers
	clock   table.Clock
	ids     ids.Interner // of the games
	texts   ids.Interner // keeps one copy of every other cell
	lineups []lineup
	room    build.Growth
}

func (s Source) readLineups(t *table.Table, l table.Layout, c PairColumns) (build.Pairs, Notes, error) {
	if isNamed(c.Winner, c.Loser, c.First, c.Second, c.FirstScore, c.SecondScore, c.Neutral, c.User, c.Count) || c.Features != nil {
		return build.Pairs{}, nil, errors.New("with a row for each player, PairColumns takes only Game, Player, Team, Result or Score, Time and Context")
	}
	at, err := t.Locate(l, s.NoHeader)
	if err != nil {
		return build.Pairs{}, nil, err
	}
	if at[atLineupResult] != table.None {
		at[atLineupScore] = table.None
	} else if at[atLineupScore] == table.None {
		return build.Pairs{}, nil, t.ColumnsError("no column is known to say who won: name it in PairColumns.Result or Score")
	}
	if c.Time == "" && at[atLineupTime] == table.None {
		at[atLineupTime] = s.findTimes(t, at)
	}
	r := &lineupReader{Table: t, at: at, room: build.Growth{Job: "gathering the players of " + t.Name}}
	var errs [3]error
	r.codes, errs[0] = s.codes()
	r.numbers, errs[1] = t.Numbers(at[atLineupScore], s.Decimal)
	r.clock, errs[2] = s.clock(t, at[atLineupTime])
	if err := cmp.Or(errs[:]...); err != nil {
		return build.Pairs{}, nil, err
	}
	if err := t.Each(r.add); err != nil {
		return build.Pairs{}, nil, err
	}
	pairs, err := r.build(cmp.Or(s.Owner, build.Everyone))
	return pairs, columnNotes(t, l, at), err
}

func (r *lineupReader) keep(cell string) string { return r.texts.Name(r.texts.Add(cell)) }

func (r *lineupReader) add(cells []string, line int) error {
	row := table.Row{Cells: cells}
	id := cells[r.at[atLineupGame]]
	for _, column := range r.Joined(r.at[atLineupGame]) {
		id += table.Joiner + cells[column]
	}
	game, err := r.ids.AddChecked(id)
	if err != nil {
		return r.CellError(line, r.at[atLineupGame], err)
	}
	if int(game) == len(r.lineups) {
		added := lineup{line: line, Game: build.Game{Weight: 1, Context: r.keep(contextIn(row, r.at[atLineupContext]))}}
		if column := r.at[atLineupTime]; column != table.None {
			if added.Time, err = r.clock.Parse(cells[column]); err != nil {
				return r.CellError(line, column, badTime(err, "PairColumns.Time"))
			}
		}
		r.lineups = append(r.lineups, added)
	}
	column := max(r.at[atLineupResult], r.at[atLineupScore])
	score, err := r.score(cells[column])
	if err != nil {
		return r.CellError(line, column, err)
	}
	player := r.keep(cells[r.at[atLineupPlayer]])
	label := row.Cell(r.at[atLineupTeam])
	if r.at[atLineupTeam] == table.None { // then those who fared alike are a team, but for a tie of two
		label = fmt.Sprint(score)
	}
	if err := r.lineups[game].place(player, r.keep(label), score); err != nil {
		return r.RowError(line, fmt.Errorf("game %.80q %w", id, err))
	}
	return r.room.Add(build.IDBytes + len(id) + len(player))
}

func (r *lineupReader) score(cell string) (float64, error) {
	if r.at[atLineupScore] != table.None {
		return r.numbers.Parse(cell)
	}
	switch key := resultKey(cell); {
	case slices.Contains(wins, key):
		return 1, nil
	case key == "l" || key == "loser" || slices.Contains(losses, key):
		return 0, nil
	case key == "d" || key == "0.5" || slices.Contains(plainTies, key):
		return 0.5, nil
	}
	if won, ok := r.codes.flag(cell); ok && !math.IsNaN(won) {
		return won, nil
	}
	return 0, fmt.Errorf("the result %.80q is not a win, a loss or a tie of the row's player; for numbers of which the higher wins, use PairColumns.Score", cell)
}

// place puts a player on the side that has the label.
func (g *lineup) place(player, label string, score float64) error {
	for side, team := range g.Teams {
		if team == nil {
			g.labels[side], g.scores[side] = label, score
		}
		if g.labels[side] != label {
			continue
		}
		if g.scores[side] != score {
			return fmt.Errorf("gives two results to the team %.80q: a score must be the team's, and not the player's", label)
		}
		g.Teams[side] = append(team, player)
		return nil
	}
	return errors.New("has more than two sides: read races and games of many sides as Rankings")
}

// build gives the first side an advantage if all the games have the same two labels, as "home" and "away" are.
func (r *lineupReader) build(voter string) (build.Pairs, error) {
	builder := build.NewPairsBuilder(r.Name, r.at[atLineupTime] != table.None, nil)
	builder.Teams, builder.Contexts = true, r.at[atLineupContext] != table.None
	sided := r.at[atLineupTeam] != table.None
	for k := range r.lineups {
		g := &r.lineups[k]
		if both := g.Teams[0]; r.at[atLineupTeam] == table.None && g.Teams[1] == nil && len(both) == 2 {
			g.Teams, g.scores[1] = [2][]string{both[:1], both[1:]}, g.scores[0]
		}
		if g.Teams[1] == nil {
			return build.Pairs{}, r.RowError(g.line, fmt.Errorf("game %.80q has only one side: name the column of sides in PairColumns.Team", r.ids.Name(int32(k))))
		}
		if g.isReversed() {
			slices.Reverse(g.Teams[:])
			slices.Reverse(g.labels[:])
			slices.Reverse(g.scores[:])
		}
		sided = sided && g.labels == r.lineups[0].labels
	}
	for _, g := range r.lineups {
		g.Voter, g.Advantage, g.Result = voter, sided, games.Result(cmp.Compare(g.scores[0], g.scores[1]))
		if !sided && g.Result == games.BWins {
			g.Teams, g.Result = [2][]string{g.Teams[1], g.Teams[0]}, games.AWins
		}
		if err := builder.Add(&g.Game); err != nil {
			return build.Pairs{}, r.RowError(g.line, err)
		}
	}
	return builder.Build()
}

// isReversed puts the home side first, and otherwise an order that does not depend on that of the rows.
func (g *lineup) isReversed() bool {
	if atHome := slices.Contains(firstWins, resultKey(g.labels[1])); atHome != slices.Contains(firstWins, resultKey(g.labels[0])) {
		return atHome
	}
	return cmp.Or(strings.Compare(g.labels[0], g.labels[1]), strings.Compare(slices.Min(g.Teams[0]), slices.Min(g.Teams[1]))) > 0
}
