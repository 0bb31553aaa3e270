package read

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/prefbook/prefbook/recsys/internal/input/table"
)

// PairColumns names the columns of games.
type PairColumns struct {
	User, Winner, Loser, Count string
	First, Second              string
	Result                     string
	FirstScore, SecondScore    string
	Neutral, Time              string
	Features                   []string
	FirstWon, SecondWon, Tied  []string
	Context, Separator         string
	Game, Player, Team, Score  string
}

// The order of the roles in each layout of games. A layout ignores those that it lacks.
const (
	atFirst = iota // or the winner
	atSecond
	atResult
	atFirstScore
	atSecondScore
	atVoter
	atCount
	atGameTime
	atNeutral
	atContext
	gameRoles
)

const gamesHint = ". For two sides, name First and Second instead, with Result or with FirstScore and SecondScore"

// gameLayouts lists the layouts that have every column that the caller named, the likeliest first.
func (s Source) gameLayouts(c PairColumns) ([]table.Layout, error) {
	voter, err := s.userRole("PairColumns.User", c.User)
	if err != nil {
		return nil, err
	}
	voter = table.Role{Setting: voter.Setting, Given: voter.Given, Holds: "voters", Names: voterNames, Optional: true}
	shared := slices.Repeat([]table.Role{{Given: table.Ignore, Optional: true}}, gameRoles)
	shared[atVoter] = voter
	shared[atCount] = table.Role{Setting: "PairColumns.Count", Given: c.Count, Holds: "counts", Names: multipleNames, Optional: true}
	shared[atGameTime] = table.Role{Setting: "PairColumns.Time", Given: c.Time, Holds: "times", Names: timeNames, Optional: true}
	shared[atContext] = contextRole(c)

	winners := slices.Clone(shared)
	winners[atFirst] = table.Role{Setting: "PairColumns.Winner", Given: c.Winner, Holds: "winners", Names: winnerNames, Position: 1, Joins: true}
	winners[atSecond] = table.Role{Setting: "PairColumns.Loser", Given: c.Loser, Holds: "losers", Names: loserNames, Position: 2, Joins: true}
	winners[atResult] = table.Role{Setting: "PairColumns.Result", Given: c.Result, Holds: "any ties", Optional: true}
	winners[atFirstScore] = table.Role{Setting: "PairColumns.FirstScore", Given: c.FirstScore, Holds: "winners' scores", Names: winnerScoreNames, Optional: true}
	winners[atSecondScore] = table.Role{Setting: "PairColumns.SecondScore", Given: c.SecondScore, Holds: "losers' scores", Names: loserScoreNames, Optional: true}

	shared[atFirst] = table.Role{Setting: "PairColumns.First", Given: c.First, Holds: "first sides", Names: firstNames, Joins: true}
	shared[atSecond] = table.Role{Setting: "PairColumns.Second", Given: c.Second, Holds: "second sides", Names: secondNames, Joins: true}
	shared[atNeutral] = table.Role{Setting: "PairColumns.Neutral", Given: c.Neutral, Holds: "neutral ground", Names: neutralNames, Optional: true}
	results := slices.Clone(shared)
	results[atResult] = table.Role{Setting: "PairColumns.Result", Given: c.Result, Holds: "results", Names: resultNames}
	scores := slices.Clone(shared)
	scores[atFirstScore] = table.Role{Setting: "PairColumns.FirstScore", Given: c.FirstScore, Holds: "first scores", Names: firstScoreNames}
	scores[atSecondScore] = table.Role{Setting: "PairColumns.SecondScore", Given: c.SecondScore, Holds: "second scores", Names: secondScoreNames}

	namesWinners := isNamed(c.Winner, c.Loser)
	namesResults := isNamed(c.Result) || len(c.FirstWon)+len(c.SecondWon)+len(c.Tied) > 0
	namesScores := isNamed(c.FirstScore, c.SecondScore)
	sided := isNamed(c.First, c.Second, c.Neutral) || len(c.FirstWon)+len(c.SecondWon) > 0 || !namesWinners && (isNamed(c.Result) || namesScores)
	var layouts []table.Layout
	if !namesWinners && !namesScores && c.Result != table.Ignore {
		layouts = append(layouts, table.Layout{Roles: results, Call: "recsys.PairColumns", Hint: ". For scores, name FirstScore and SecondScore in place of Result"})
	}
	if !namesWinners && !namesResults {
		layouts = append(layouts, table.Layout{Roles: scores, Call: "recsys.PairColumns"})
	}
	if !namesWinners && !namesScores && c.Result == "" {
		scorelines := layouts[0]
		scorelines.Roles = slices.Clone(results)
		scorelines.Roles[atResult].Names = scorelineNames
		layouts = append(layouts, scorelines)
	}
	if !sided {
		layouts = append(layouts, table.Layout{Roles: winners, Call: "recsys.PairColumns", Hint: gamesHint})
	}
	if layouts == nil {
		return nil, errors.New("PairColumns takes Winner and Loser; or First, Second and Result; or First, Second, FirstScore and SecondScore")
	}
	return layouts, nil
}

// contextRole is read only if the caller names it.
func contextRole(c PairColumns) table.Role {
	return table.Role{Setting: "PairColumns.Context", Given: cmp.Or(c.Context, table.Ignore), Holds: "contexts", Optional: true}
}

// contextIn is empty for a game that has none.
func contextIn(row table.Row, column int) string {
	if cell := row.Cell(column); !table.IsMissing(cell) {
		return cell
	}
	return ""
}

func isNamed(settings ...string) bool {
	return slices.ContainsFunc(settings, func(setting string) bool { return setting != "" && setting != table.Ignore })
}

func hasSides(l table.Layout) bool { return l.Roles[atFirst].Setting == "PairColumns.First" }

// namesSides ignores a lone "a" or "b", which may be an id.
func namesSides(header []string) bool {
	header = slices.DeleteFunc(slices.Clone(header), func(name string) bool { return len(name) == 1 })
	return slices.ContainsFunc(header, firstNames.Has) && slices.ContainsFunc(header, secondNames.Has)
}

// locateGames takes the first layout whose columns the table names. Failing that it takes winners and
// losers, which alone can be read with no header, unless the caller or the header named the sides.
func (s Source) locateGames(t *table.Table, c PairColumns) (table.Layout, []int, error) {
	layouts, err := s.gameLayouts(c)
	if err != nil {
		return table.Layout{}, nil, err
	}
	l := layouts[len(layouts)-1]
	if hasSides(l) || !s.NoHeader && namesSides(t.HeaderCandidates()[0]) {
		l = layouts[0]
	}
	if k := slices.IndexFunc(layouts, t.Fits); k >= 0 && (t.Header != nil || !s.NoHeader) {
		l = layouts[k]
	}
	at, err := t.Locate(l, s.NoHeader)
	if err == nil && t.Header == nil && !isNamed(c.Winner, c.Loser, c.First, c.Second) {
		err = s.placeGames(t, c, at)
	}
	if err != nil {
		return l, nil, err
	}
	if !hasSides(l) && c.Result == "" {
		findTies(t, at)
	}
	if c.Time == "" && at[atGameTime] == table.None {
		at[atGameTime] = s.findTimes(t, at)
	}
	return l, at, checkPlayers(t, l, at)
}

// placeGames reads a table with no header as voter, winner, loser and time; or as winner and loser.
func (s Source) placeGames(t *table.Table, c PairColumns, at []int) error {
	unread := t.Unread(at)
	if unread != nil && c.User == "" && s.Owner == "" && !t.HoldsTimes(unread[0]) {
		voters, winners, losers := at[atFirst], at[atSecond], unread[0]
		if !overlap(t.Sample(winners), t.Sample(losers)) && (overlap(t.Sample(voters), t.Sample(winners)) || allResultWords(t.Sample(losers))) {
			return t.ColumnsError("%s may hold results or margins, and not losers: give the columns' positions in PairColumns", t.ColumnName(losers))
		}
		at[atVoter] = voters
		at[atFirst] = winners
		at[atSecond] = losers
		t.Use(losers)
		unread = unread[1:]
	}
	if len(unread) == 0 || t.HoldsTimes(unread[0]) || c.Count != "" {
		return nil
	}
	return table.Refuse(t.ColumnsError("%s may hold counts: name it in PairColumns.Count, or leave it out", t.ColumnName(unread[0])),
		table.If("it holds counts", table.Settings{"PairColumns.Count": t.Given(unread[0])}),
		table.If("it holds something else", table.Settings{"PairColumns.Count": table.Ignore}))
}

// feature is a column, less another if the caller asked for a difference.
type feature struct {
	columns []int
	numbers []table.Numbers
}

// locateFeatures finds each feature's column, or the two of one such as "length_a - length_b".
func (s Source) locateFeatures(t *table.Table, names []string) ([]feature, error) {
	features := make([]feature, len(names))
	for f, name := range names {
		parts := []string{name}
		if !slices.Contains(t.Header, name) {
			parts = strings.SplitN(name, " - ", 2)
		}
		for _, part := range parts {
			column, err := t.Column("PairColumns.Features", part)
			if err != nil {
				return nil, err
			}
			numbers, err := t.Numbers(column, s.Decimal)
			if err != nil {
				return nil, err
			}
			t.Use(column)
			features[f].columns = append(features[f].columns, column)
			features[f].numbers = append(features[f].numbers, numbers)
		}
	}
	return features, nil
}
