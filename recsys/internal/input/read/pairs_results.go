package read

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/prefbook/prefbook/recsys/internal/data/games"
	"github.com/prefbook/prefbook/recsys/internal/input/table"
)

// The spellings of results, as resultKey gives them. "a" is the first side or the away side.
var (
	firstWins  = words("first left home h white 1-0 homewin")
	secondWins = words("second right away black 0-1 awaywin")
	plainTies  = words("tie tied draw drawn 1/2-1/2 ½-½") // these mean nothing else, in any column
	ties       = append(words("d t x equal bothbad tiebothbad 0.5"), plainTies...)
	plainWins  = words("win won w 1 true")
	losses     = words("loss lose lost")
)

// resultKey drops a result's case, spaces and note: "Model A" is "model_a", and "tie (bothbad)" a tie.
func resultKey(cell string) string {
	cell = strings.ReplaceAll(cell, " ", "")
	if strings.Trim(cell, "0123456789-/.:½") == "" {
		return strings.TrimSuffix(cell, ".0")
	}
	return table.Plain(cell)
}

func allResultWords(cells []string) bool {
	known := slices.Concat(firstWins, secondWins, ties, words("a b modela modelb"))
	return !slices.ContainsFunc(cells, func(cell string) bool { return !slices.Contains(known, resultKey(cell)) })
}

// resultParser reads the cell that says how a game ended.
type resultParser struct {
	spellings map[string]games.Result // by resultKey
	seen      map[string]games.Result // by the cells themselves, of which there are few
	sample    map[string]bool         // the first rows' results, by resultKey
	byItem    bool                    // a result is the winner's id, even one such as "A" or "1"
}

func newResultParser(t *table.Table, at []int, c PairColumns) (*resultParser, error) {
	p := &resultParser{spellings: map[string]games.Result{}, seen: map[string]games.Result{}, sample: map[string]bool{}}
	for cell := range setOf(t.Sample(at[atResult])) {
		p.sample[resultKey(cell)] = true
	}
	own := map[games.Result][]string{games.AWins: c.FirstWon, games.BWins: c.SecondWon, games.Tie: c.Tied}
	p.learn(games.Tie, ties...)
	if len(c.FirstWon)+len(c.SecondWon) == 0 {
		p.learnSides(t, at)
	}
	given := map[string]games.Result{}
	for result, codes := range own {
		for _, code := range codes {
			if former, ok := given[resultKey(code)]; ok && former != result {
				return nil, fmt.Errorf("the result %q is in two of PairColumns.FirstWon, SecondWon and Tied", code)
			}
			given[resultKey(code)] = result
		}
		p.learn(result, codes...)
	}
	p.byItem = len(c.FirstWon)+len(c.SecondWon) == 0 && !slices.ContainsFunc(t.Head, func(row table.Row) bool {
		if max(at[atFirst], at[atSecond], at[atResult]) >= len(row.Cells) {
			return false
		}
		cell := row.Cells[at[atResult]]
		result, known := p.spellings[resultKey(cell)]
		return cell != row.Cells[at[atFirst]] && cell != row.Cells[at[atSecond]] && (!known || result != games.Tie)
	})
	if p.byItem {
		for key, result := range p.spellings {
			if result != games.Tie {
				delete(p.spellings, key)
			}
		}
	}
	return p, nil
}

func (p *resultParser) learn(result games.Result, spellings ...string) {
	for _, spelling := range spellings {
		p.spellings[resultKey(spelling)] = result
	}
}

// learnSides adds the usual words for a side, and the names of the sides' columns.
func (p *resultParser) learnSides(t *table.Table, at []int) {
	first, second := sideWords(t, at[atFirst], 0), sideWords(t, at[atSecond], 1)
	home := games.AWins
	if overlap(firstWins, second) { // the caller put the home side second
		home = games.BWins
	}
	p.learn(home, firstWins...)
	p.learn(-home, secondWins...)
	p.learn(games.AWins, "first")
	p.learn(games.BWins, "second")

	switch columns := strings.Join(slices.Concat(first, second), " "); {
	case p.sample["b"] && !p.sample["h"]:
		delete(p.spellings, "h")
		p.learn(games.AWins, "a")
		p.learn(games.BWins, "b")
	case p.sample["h"] || strings.Contains(columns, "home"):
		p.learn(-home, "a")
		p.learnColumns(first, second, "a")
		return
	}
	p.learnColumns(first, second, "")
}

// learnColumns adds each side's column by its name, and by any word but one that the other lacks.
func (p *resultParser) learnColumns(first, second []string, but string) {
	for result, names := range map[games.Result][2][]string{games.AWins: {first, second}, games.BWins: {second, first}} {
		own, other := names[0], names[1]
		for _, spelling := range append(slices.Clone(own), strings.Join(own, "")) {
			if spelling != but && spelling != "" && !slices.Contains(other, spelling) && !slices.Equal(own, other) {
				p.learn(result, spelling)
			}
		}
	}
}

func (p *resultParser) parse(cell, first, second string) (games.Result, error) {
	const mostSeen = 64
	if result, ok := p.seen[cell]; ok && (!p.byItem || cell != first && cell != second) {
		return result, nil
	}
	if cell != first && cell != second || !p.byItem {
		if result, ok := p.spellings[resultKey(cell)]; ok {
			if len(p.seen) < mostSeen {
				p.seen[strings.Clone(cell)] = result
			}
			return result, nil
		}
	}
	switch cell {
	case first:
		return games.AWins, nil
	case second:
		return games.BWins, nil
	}
	if scores := scoreline.FindStringSubmatch(cell); scores != nil {
		return games.Result(cmp.Compare(ordinal(scores[1]), ordinal(scores[2]))), nil
	}
	problem := fmt.Errorf("the result %.80q is neither side (%.80q and %.80q) nor a tie: list the codes in PairColumns.FirstWon, SecondWon and Tied, or those of games to leave out in Source.Missing", cell, first, second)
	return 0, table.Refuse(problem, p.ways(cell)...)
}

// The codes that say how the first side did, or in the last pair which side won.
var codedResults = [][2]string{{"1", "0"}, {"true", "false"}, {"win", "loss"}, {"w", "l"}, {"won", "lost"}, {"1", "-1"}, {"1", "2"}}

// ways offers both readings of a pair of codes that the first rows use, or else to leave out the games with a code.
func (p *resultParser) ways(cell string) []table.Way {
	for _, pair := range codedResults {
		if p.sample[pair[0]] && p.sample[pair[1]] && slices.Contains(pair[:], resultKey(cell)) {
			reading := func(first, second string) table.Way {
				return table.If(fmt.Sprintf("%q says that the first side won", first), table.Settings{"PairColumns.FirstWon": []string{first}, "PairColumns.SecondWon": []string{second}})
			}
			return []table.Way{reading(pair[0], pair[1]), reading(pair[1], pair[0])}
		}
	}
	return unknownResultWays(cell)
}

func unknownResultWays(cell string) []table.Way {
	return []table.Way{
		table.If("such a game was not played", table.Settings{"Source.Missing": []string{cell}}),
		table.If("it was a tie", table.Settings{"PairColumns.Tied": []string{cell}}),
	}
}
