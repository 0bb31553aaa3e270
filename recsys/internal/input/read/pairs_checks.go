package read

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/prefbook/prefbook/recsys/internal/data/games"
	"github.com/prefbook/prefbook/recsys/internal/input/table"
)

// The checks of a reading of games: against the columns that it leaves out, and against the shape of games.

// checkPlayers refuses sides that were inferred, if a column that is not read holds further players.
func checkPlayers(t *table.Table, l table.Layout, at []int) error {
	first, second := l.Roles[atFirst], l.Roles[atSecond]
	others := otherPlayers(t, at)
	if others == nil || first.Given != "" && second.Given != "" {
		return nil
	}
	problem := t.ColumnsError("the sides would be %s and %s, but there are more players in %s",
		t.ColumnName(at[atFirst]), t.ColumnName(at[atSecond]), listColumns(t, others))
	if players := slices.Sorted(slices.Values(append(others, at[:atSecond+1]...))); len(players)%2 == 0 { // as two teams have
		names := make([]string, len(players))
		for k, column := range players {
			names[k] = t.Given(column)
		}
		half := len(names) / 2
		teams := table.Settings{first.Setting: strings.Join(names[:half], table.Joiner), second.Setting: strings.Join(names[half:], table.Joiner)}
		return table.Refuse(problem, table.If("they are two teams, in that order", teams))
	}
	return table.Refuse(problem, table.If("those take no part in the game", t.Naming(l, at, atFirst, atSecond)))
}

// otherPlayers lists the unread columns that are named as a side's is, but for a number or a letter, or that
// hold the sides' ids and never those of their own row.
func otherPlayers(t *table.Table, at []int) (others []int) {
	sides := at[:atSecond+1]
	players := setOf(slices.Concat(t.Sample(sides[0]), t.Sample(sides[1])))
	for _, c := range t.Unread(at) {
		known, playing := 0, 0
		for _, row := range t.Head {
			cell := row.Cell(c)
			if players[cell] {
				known++
			}
			if cell == row.Cell(sides[0]) || cell == row.Cell(sides[1]) {
				playing++
			}
		}
		sample := t.Sample(c)
		name := t.Heading(c)
		sibling := stem(name) != "" && (stem(name) == stem(t.Heading(sides[0])) || stem(name) == stem(t.Heading(sides[1])))
		// Scores and rounds are small numbers too, so numbers need a player's name above them.
		fromPool := 2*known > len(sample) && (playerNames.Has(stem(name)) || !allNumbers(sample))
		if (sibling || fromPool) && len(sample) > 0 && isRare(playing, len(sample)) {
			others = append(others, c)
		}
	}
	return others
}

// stem is a name without the numbers and single letters that tell the columns of a series apart.
func stem(name string) string {
	return strings.Join(slices.DeleteFunc(table.Words(name), func(word string) bool {
		return len(word) == 1 || !strings.ContainsFunc(word, unicode.IsLetter)
	}), " ")
}

// findTies gives a table of winners and losers the column that says which games nobody won, if it has one.
func findTies(t *table.Table, at []int) {
	var named []int
	for _, c := range t.Unread(at) {
		sample := t.Sample(c)
		if holdsTieFlags(t, c) || slices.ContainsFunc(sample, func(cell string) bool { return slices.Contains(plainTies, resultKey(cell)) }) {
			named = []int{c}
			break
		}
		if scorelineNames.Has(t.Heading(c)) || marginNames.Has(t.Heading(c)) {
			named = append(named, c)
		}
	}
	if named != nil {
		at[atResult] = named[0]
		t.Use(named[0])
	}
}

func holdsTieFlags(t *table.Table, column int) bool {
	return tieNames.Has(t.Heading(column)) && !slices.ContainsFunc(t.Sample(column), func(cell string) bool {
		_, ok := new(codes).flag(cell)
		return !ok && !strings.EqualFold(cell, "x")
	})
}

var scoreline = regexp.MustCompile(`^(\d{1,4}) ?[-–:] ?(\d{1,4})$`)

// tieReader reads the columns beside a winner and a loser, which may say that the game was a tie.
type tieReader struct {
	flags    bool     // the column of results is a yes for a tie
	words    []string // by resultKey
	explains bool     // the results are mostly words for a win, so any other word needs a meaning
	margins  bool     // they are the winner's lead
	named    bool     // the caller chose the columns, so a level score is a tie
	ways     []table.Way
}

func newTieReader(t *table.Table, l table.Layout, at []int, c PairColumns) *tieReader {
	r := &tieReader{flags: holdsTieFlags(t, at[atResult]), words: slices.Clone(plainTies), named: isNamed(c.Result, c.FirstScore, c.SecondScore)}
	if resultNames.Has(t.Heading(at[atResult])) || isNamed(c.Result) {
		r.words = slices.Clone(ties)
	}
	for _, code := range c.Tied {
		r.words = append(r.words, resultKey(code))
	}
	sample := t.Sample(at[atResult])
	others := slices.DeleteFunc(slices.Clone(sample), func(cell string) bool { return slices.Contains(plainWins, resultKey(cell)) })
	r.explains = resultNames.Has(t.Heading(at[atResult])) && 2*len(others) <= len(sample)
	r.margins = marginNames.Has(t.Heading(at[atResult]))
	ignored := table.Settings{}
	for _, role := range []int{atResult, atFirstScore, atSecondScore} {
		if at[role] != table.None {
			ignored[l.Roles[role].Setting] = table.Ignore
		}
	}
	r.ways = []table.Way{
		table.If("a level score is a tie", t.Naming(l, at, atFirst, atSecond, atResult, atFirstScore, atSecondScore)),
		table.If("the winner always won, as after a shoot-out", ignored),
	}
	return r
}

// result takes the cells of the result and of the two scores, which are empty where there is no such column.
func (r *tieReader) result(cell, won, lost string) (games.Result, error) {
	if r.margins {
		cell, won, lost = "", resultKey(cell), "0"
	}
	if scores := scoreline.FindStringSubmatch(cell); scores != nil {
		won, lost = scores[1], scores[2]
	}
	key := resultKey(cell)
	yes, _ := new(codes).flag(cell)
	level := won == lost && !table.IsMissing(won)
	switch {
	case r.flags && (yes == 1 || key == "x"), slices.Contains(r.words, key), level && r.named:
		return games.Tie, nil
	case level && (cell == "" || scoreline.MatchString(cell)):
		return 0, table.Refuse(errors.New("the game has a winner, but the scores are level"), r.ways...)
	case r.explains && cell != "" && !slices.Contains(plainWins, key) && !slices.Contains(losses, key):
		return 0, table.Refuse(fmt.Errorf("the result %.80q is neither a win nor a tie", cell), append(unknownResultWays(cell), r.ways[1])...)
	case slices.Contains(losses, key):
		return 0, errors.New("the result says that the winner lost: name the sides in PairColumns.First and Second, and list the codes in FirstWon, SecondWon and Tied")
	}
	return games.AWins, nil
}

// listsWinnersFirst reports whether one side all but never loses. The order of the sides then follows from
// the result, and is no cause of it.
func listsWinnersFirst(g *games.Games) bool {
	wins := map[games.Result]int{}
	for _, result := range g.Result {
		wins[result]++
	}
	decisive := wins[games.AWins] + wins[games.BWins]
	return decisive >= enoughRows && isRare(min(wins[games.AWins], wins[games.BWins]), decisive)
}
