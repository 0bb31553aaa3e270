package read

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/games"
	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/input/build"
	"github.com/prefbook/prefbook/recsys/internal/input/table"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// gameReader turns a table's rows into games.
type gameReader struct {
	*table.Table
	at       []int
	sided    bool
	codes    *codes
	voters   idColumn
	results  *resultParser            // of two sides
	ties     *tieReader               // of a winner and a loser
	numbers  [gameRoles]table.Numbers // for the scores and the counts
	clock    table.Clock
	features []feature
	teams    *teamReader // nil if each side is one item
	game     build.Game  // the current row's
	builder  *build.PairsBuilder

	anonymous, unplayed, uncounted, alone int // rows left out
}

// Pairs reads one game a row: a winner and a loser, or two sides with a result or with their scores.
// Or it reads a row for each player of each game.
func (s Source) Pairs(c PairColumns) (_ build.Pairs, _ Notes, err error) {
	defer s.advise(&err, "Pairs", c)
	t, err := s.open(3)
	if err != nil {
		return build.Pairs{}, nil, err
	}
	defer t.Close()
	if !s.NoHeader && !isNamed(c.Winner, c.Loser, c.First, c.Second, c.Game, c.Player) {
		c = withTeamColumns(t.HeaderCandidates()[0], c)
	}
	if l, ok := lineupLayout(t, c); ok {
		pairs, notes, err := s.readLineups(t, l, c)
		dropFalseAdvantage(&pairs, &notes)
		return pairs, notes, err
	}
	l, at, err := s.locateGames(t, c)
	if err != nil {
		return build.Pairs{}, nil, err
	}
	r := &gameReader{Table: t, at: at, sided: hasSides(l)}
	if err := r.prepare(s, l, c); err != nil {
		return build.Pairs{}, nil, err
	}
	if err := t.Each(r.add); err != nil {
		return build.Pairs{}, nil, err
	}
	for _, f := range r.features {
		for _, column := range f.columns {
			l.Roles = append(l.Roles, table.Role{Holds: "a feature"})
			at = append(at, column)
		}
	}
	notes := columnNotes(t, l, at)
	r.teams.note(&notes)
	notes.Count(anonymousNote, r.anonymous)
	notes.Count("games with no result, left out", r.unplayed)
	notes.Count("rows with a count of 0, left out", r.uncounted)
	notes.Count("games of an item against itself, left out", r.alone)
	if r.alone > 0 && r.builder.Len() == 0 {
		return build.Pairs{}, nil, t.ColumnsError("every game has one item on both sides, so %s and %s are not the two sides", t.ColumnName(at[atFirst]), t.ColumnName(at[atSecond]))
	}
	// An arena's log has a few such games. With no header, even one may be the only sign of a table of ratings.
	many := r.alone >= enoughRows/2 && 10*r.alone > r.builder.Len()
	if (many || r.alone > 0 && t.Header == nil) && !isNamed(c.Winner, c.First) {
		problem := t.ColumnsError("some rows have one item in both %s and %s, which may not be the two sides", t.ColumnName(at[atFirst]), t.ColumnName(at[atSecond]))
		return build.Pairs{}, nil, table.Refuse(problem, table.If("they are", t.Naming(l, at, atVoter, atFirst, atSecond)))
	}
	pairs, err := r.builder.Build()
	if !isNamed(c.Neutral) {
		dropFalseAdvantage(&pairs, &notes)
	}
	return pairs, notes, err
}

func dropFalseAdvantage(pairs *build.Pairs, notes *Notes) {
	if pairs.Games.HasAdvantage() && listsWinnersFirst(&pairs.Games) {
		clear(pairs.Games.Advantage)
		pairs.Games = pairs.Games.Sorted(pairs.Voters.Len())
		*notes = append(*notes, show.Fact{Label: "sides", Value: "in the order of the result, so neither has an advantage"})
	}
}

func (r *gameReader) prepare(s Source, l table.Layout, c PairColumns) (err error) {
	r.codes, err = s.codes()
	if err != nil {
		return err
	}
	r.voters = s.users(r.Table, r.at[atVoter], r.codes)
	r.voters.owner = cmp.Or(s.Owner, build.Everyone)
	for _, role := range []int{atFirstScore, atSecondScore, atCount} {
		r.numbers[role], err = r.Numbers(r.at[role], s.Decimal)
		if err != nil {
			return err
		}
	}
	r.clock, err = s.clock(r.Table, r.at[atGameTime])
	if err != nil {
		return err
	}
	r.features, err = s.locateFeatures(r.Table, c.Features)
	if err != nil {
		return err
	}
	r.game = build.Game{Result: games.AWins, Advantage: r.sided, Weight: 1, Features: make([]float64, len(r.features))}
	r.builder = build.NewPairsBuilder(r.Name, r.at[atGameTime] != table.None, slices.Clone(c.Features))
	r.teams = newTeamReader(r.Table, r.at, c.Separator)
	r.builder.Teams, r.builder.Contexts = r.teams != nil, r.at[atContext] != table.None
	switch {
	case !r.sided && max(r.at[atResult], r.at[atFirstScore], r.at[atSecondScore]) != table.None:
		r.ties = newTieReader(r.Table, l, r.at, c)
	case r.at[atResult] != table.None:
		r.results, err = newResultParser(r.Table, r.at, c)
	}
	return err
}

// errUnplayed marks a row that has no result.
var errUnplayed = errors.New("the game has no result")

func (r *gameReader) add(cells []string, line int) (err error) {
	g := &r.game
	g.Voter, err = r.voters.of(cells)
	if err != nil {
		return r.CellError(line, r.at[atVoter], err)
	}
	if g.Voter == "" {
		r.anonymous++
		return nil
	}
	g.A = cells[r.at[atFirst]]
	g.B = cells[r.at[atSecond]]
	if r.teams != nil {
		r.teams.read(cells, &g.Teams)
	} else if g.A == g.B && g.A != "" {
		r.alone++
		return nil
	}
	column, err := r.readResult(cells)
	if err == nil {
		column, err = r.readDetails(cells)
	}
	switch {
	case err != nil && errors.Is(err, errUnplayed):
		r.unplayed++
		return nil
	case err != nil:
		return r.CellError(line, column, err)
	case g.Weight == 0:
		r.uncounted++
		return nil
	}
	err = r.builder.Add(g)
	if err == nil {
		return nil
	}
	for _, c := range []int{r.at[atVoter], r.at[atFirst], r.at[atSecond]} {
		if c != table.None && r.teams == nil && ids.Check(cells[c]) != nil {
			return r.CellError(line, c, err)
		}
	}
	return r.RowError(line, err)
}

// readResult returns the column of any error.
func (r *gameReader) readResult(cells []string) (column int, err error) {
	g := &r.game
	column = r.at[atResult]
	switch row := (table.Row{Cells: cells}); {
	case column != table.None && r.codes.isMissing(cells[column]):
		return column, errUnplayed
	case r.results != nil:
		g.Result, err = r.results.parse(cells[column], g.A, g.B)
		return column, err
	case r.ties != nil:
		g.Result, err = r.ties.result(row.Cell(column), row.Cell(r.at[atFirstScore]), row.Cell(r.at[atSecondScore]))
		return max(column, r.at[atFirstScore]), err
	case !r.sided:
		return table.None, nil
	}
	var scores [2]float64
	missing := 0
	for side, role := range []int{atFirstScore, atSecondScore} {
		cell := cells[r.at[role]]
		score, scoreErr := r.numbers[role].Parse(cell)
		scores[side] = score
		if scoreErr != nil {
			column, err = r.at[role], scoreErr
		}
		if table.IsMissing(cell) || r.codes.isMissing(cell) {
			missing++
			column, err = r.at[role], fmt.Errorf("the score is missing (%.80q), and the other side has one", cell)
		}
	}
	if missing == len(scores) {
		return column, errUnplayed
	}
	g.Result = games.Result(cmp.Compare(scores[0], scores[1]))
	return column, err
}

// readDetails reads the optional columns, and returns the column of any error.
func (r *gameReader) readDetails(cells []string) (column int, err error) {
	g := &r.game
	if c := r.at[atContext]; c != table.None {
		g.Context = contextIn(table.Row{Cells: cells}, c)
	}
	if c := r.at[atCount]; c != table.None {
		g.Weight, err = r.numbers[atCount].Parse(cells[c])
		if err != nil {
			return c, err
		}
	}
	if c := r.at[atGameTime]; c != table.None {
		g.Time, err = r.clock.Parse(cells[c])
		if err != nil {
			return c, badTime(err, "PairColumns.Time")
		}
	}
	if c := r.at[atNeutral]; c != table.None {
		neutral, ok := r.codes.flag(cells[c])
		if !ok || math.IsNaN(neutral) {
			return c, notAFlag(cells[c])
		}
		g.Advantage = neutral == 0
	}
	for f, feature := range r.features {
		var terms [2]float64
		for k, c := range feature.columns {
			terms[k], err = feature.numbers[k].Parse(cells[c])
			if err := cmp.Or(err, build.CheckValue(terms[k])); err != nil {
				return c, err
			}
		}
		g.Features[f] = terms[0] - terms[1]
	}
	return table.None, nil
}
