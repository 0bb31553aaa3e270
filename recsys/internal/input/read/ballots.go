package read

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/prefbook/prefbook/recsys/internal/input/build"
	"github.com/prefbook/prefbook/recsys/internal/input/table"
)

var (
	ordinals = words("first second third fourth fifth sixth seventh eighth ninth tenth")
	// A rank may be written as "2nd", "2nd choice", "#2", or if it is shared "T2" or "=2".
	spelledRank = regexp.MustCompile(`^(?:[t=#]|rank |choice )?(\d+|` + strings.Join(ordinals, "|") + `)(?:st|nd|rd|th|=|\.)?(?: choice| place| preference)?$`)
	brackets    = strings.NewReplacer("[", " ", "(", " ", ":", " ")
)

func parseRank(cell string) (float64, bool) {
	if x, err := (table.Numbers{}).Parse(cell); err == nil {
		return x, true
	}
	match := spelledRank.FindStringSubmatch(strings.ToLower(cell))
	if match == nil {
		return 0, false
	}
	return float64(ordinal(match[1])), true
}

// ordinal reads "2" or "second", and is 0 for any other word.
func ordinal(word string) int {
	if n, err := strconv.Atoi(word); err == nil {
		return n
	}
	return slices.Index(ordinals, word) + 1
}

// choiceOf reads a name such as "Mayor, 2nd choice": which choice it is, and the words that its series shares.
func choiceOf(name string) (series string, place int) {
	parts := slices.DeleteFunc(table.Words(brackets.Replace(name)), func(word string) bool { return slices.Contains(words("st nd rd th"), word) })
	for k, word := range slices.Backward(parts) {
		beside := parts[max(k-1, 0):min(k+2, len(parts))]
		if ordinal(word) > 0 && (len(parts) == 1 && !isNumber(name) || overlap(beside, choiceWords)) {
			return strings.Join(slices.Delete(parts, k, k+1), " "), ordinal(word)
		}
	}
	return "", 0
}

// choiceSeries lists the runs of names in a row that count the choices from the first, each in that order.
func choiceSeries(names []string) (all [][]string) {
	type choice struct {
		series string
		place  int
	}
	named := map[choice]string{}
	var firsts []string
	for _, name := range names {
		series, place := choiceOf(name)
		named[choice{series, place}] = name
		if place == 1 {
			firsts = append(firsts, series)
		}
	}
	for _, series := range firsts {
		var run []string
		for named[choice{series, len(run) + 1}] != "" {
			run = append(run, named[choice{series, len(run) + 1}])
		}
		if len(run) > 1 {
			all = append(all, run)
		}
	}
	return all
}

// findChoices gives the names of the columns for each choice, if the header has them.
func findChoices(t *table.Table) ([]string, error) {
	candidates := t.HeaderCandidates()
	names := candidates[max(0, slices.IndexFunc(candidates, func(row []string) bool { return len(setOf(row)) > 2 || len(row) == 2 && row[1] != "" }))] // below any title
	all := choiceSeries(names)
	if all == nil {
		return nil, nil
	}
	var ways []table.Way
	for _, run := range all {
		ways = append(ways, table.If(fmt.Sprintf("%.60q holds the item that comes first", run[0]), table.Settings{"RankColumns.Choices": run}))
	}
	if len(all) > 1 {
		return nil, table.Refuse(fmt.Errorf("%s has %d series of columns for choices", t.Name, len(all)), ways...)
	}
	if len(t.Head) == 1 && t.Header == nil { // it is only a header
		return all[0], nil
	}
	for _, name := range all[0] {
		for _, cell := range t.Sample(slices.Index(names, name)) {
			if x, ok := parseRank(cell); cell != name && (!ok || x > float64(len(all[0]))) {
				return all[0], nil
			}
		}
	}
	return nil, table.Refuse(fmt.Errorf("%s: the numbers under %.60q could be items or ranks", t.Name, all[0]),
		ways[0], table.If("it holds the rank of the first item", table.Settings{"RankColumns.Items": all[0]}))
}

// offerItemColumns replaces the ways of an error about columns, if several hold ranks up to their own number.
func offerItemColumns(t *table.Table, err error) error {
	if t.Header == nil && len(t.Head) > 1 {
		t.SetHeader(0)
	}
	columns := t.Unread(nil)
	for before := 0; before != len(columns); {
		before = len(columns)
		columns = slices.DeleteFunc(columns, func(c int) bool {
			sample := t.Sample(c)
			ranks, largest := 0, 0.0
			for _, cell := range sample {
				if x, ok := parseRank(cell); ok {
					ranks++
					largest = max(largest, x)
				}
			}
			return 2*ranks <= len(sample) || largest > float64(before) || rowLabelNames.Has(t.Heading(c))
		})
	}
	if len(columns) < 2 || t.Header == nil {
		return err
	}
	var names []string
	for _, c := range columns {
		names = append(names, t.Given(c))
	}
	return table.Refuse(errors.New(err.Error()), table.If("each row is a ranking, with a column for each item's rank", table.Settings{"RankColumns.Items": names}))
}

// ballotReader turns each row into one ranking.
type ballotReader struct {
	*table.Table
	voters   idColumn
	people   int // the column of counts
	columns  []int
	ranks    []valueParser // for each column; nil if they hold items
	codes    *codes
	counts   map[string]float64
	ratings  *serialRatings
	notItems []string // the marks for no choice that Source.Missing lacks

	rows, anonymous, blank, repeats int
}

// ballots reads one ranking a row, from a column for each choice or a column for each item.
func (s Source) ballots(t *table.Table, c RankColumns) (build.Rankings, Notes, error) {
	b, notes, err := s.locateBallots(t, c)
	if err != nil {
		return build.Rankings{}, nil, err
	}
	if err := t.Each(b.add); err != nil {
		return build.Rankings{}, nil, err
	}
	if b.notItems != nil {
		slices.Sort(b.notItems)
		return build.Rankings{}, nil, table.Refuse(fmt.Errorf("%s: the choices %q are no items: list them in Source.Missing", t.Name, b.notItems),
			table.If("the later choices move up", table.Settings{"Source.Missing": b.notItems}))
	}
	notes.Count(anonymousNote, b.anonymous)
	notes.Count("rows that rank nothing, left out", b.blank)
	notes.Count("later choices of an item already chosen, left out", b.repeats)
	if len(b.counts) == 0 {
		return build.Rankings{}, nil, fmt.Errorf("%s: %w", t.Name, build.ErrNoRankings)
	}
	ranks, err := b.ratings.builder.Gather()
	if err != nil {
		return build.Rankings{}, nil, err
	}
	if b.ranks != nil && slices.Contains(ranks.ByUser.Val, 0) {
		if err := checkZeroRanks(t, ranks); err != nil {
			return build.Rankings{}, nil, err
		}
	}
	return rankingsOf(ranks, b.counts, notes)
}

func (s Source) locateBallots(t *table.Table, c RankColumns) (*ballotReader, Notes, error) {
	if isNamed(c.Item, c.Rank) || len(c.Choices) > 0 && len(c.Items) > 0 {
		return nil, nil, errors.New("RankColumns takes Item and Rank; or Choices; or Items")
	}
	l := table.Layout{Call: "recsys.RankColumns", Roles: []table.Role{
		{Setting: "RankColumns.User", Given: c.User, Holds: "voters", Names: ballotNames, Optional: true},
		{Setting: "RankColumns.Count", Given: c.Count, Holds: "counts", Names: multipleNames, Optional: true},
	}}
	for _, name := range c.Choices {
		l.Roles = append(l.Roles, table.Role{Setting: "RankColumns.Choices", Given: name, Holds: "choices"})
	}
	for _, name := range c.Items {
		l.Roles = append(l.Roles, table.Role{Setting: "RankColumns.Items", Given: name, Holds: "ranks"})
	}
	at, err := t.Locate(l, s.NoHeader)
	if err != nil {
		return nil, nil, err
	}
	if c.User == "" && (len(t.Sample(at[0])) < len(t.Head) || !isDistinct(t.Sample(at[0]))) { // then it names no row
		at[0] = table.None
	}
	codes, err := s.codes()
	if err != nil {
		return nil, nil, err
	}
	b := &ballotReader{
		Table:   t,
		voters:  s.users(t, at[0], codes),
		people:  at[1],
		columns: at[2:],
		codes:   codes,
		counts:  map[string]float64{},
		ratings: newSerialRatings(t.Name, t.Place, false),
	}
	for _, column := range b.columns[len(c.Choices):] {
		parser, err := s.valueParser(t, column, ranksOnly, codes)
		if err != nil {
			return nil, nil, err
		}
		b.ranks = append(b.ranks, parser)
	}
	return b, columnNotes(t, l, at), nil
}

func (b *ballotReader) add(cells []string, line int) error {
	b.rows++
	b.voters.owner = strconv.Itoa(b.rows)
	voter, err := b.voters.of(cells)
	switch _, known := b.counts[voter]; {
	case err != nil:
		return b.CellError(line, b.voters.column, err)
	case voter == "":
		b.anonymous++
		return nil
	case known:
		return table.Refuse(b.CellError(line, b.voters.column, fmt.Errorf("voter %.80q has a row above", voter)),
			table.If("each row is a ranking of its own", table.Settings{"RankColumns.User": table.Ignore}))
	}
	chosen := map[string]bool{}
	for k, c := range b.columns {
		item, rank, err := b.entry(k, cells[c])
		switch {
		case err != nil:
		case math.IsNaN(rank):
		case chosen[item]:
			b.repeats++
		default:
			chosen[item] = true
			err = b.ratings.add(voter, item, rank, 0, line)
		}
		if err != nil {
			return b.CellError(line, c, err)
		}
	}
	if len(chosen) == 0 {
		b.blank++
		return nil
	}
	count := "1"
	if b.people != table.None {
		count = cells[b.people]
	}
	if err := noteCount(b.counts, voter, count); err != nil {
		return b.CellError(line, b.people, err)
	}
	return nil
}

// entry reads the cell of column k of a ranking. The rank is NaN if it ranks nothing.
func (b *ballotReader) entry(k int, cell string) (item string, rank float64, err error) {
	if b.ranks != nil {
		rank, err = b.ranks[k].parse(cell)
		return cmp.Or(b.Heading(b.columns[k]), strconv.Itoa(b.columns[k]+1)), rank, err
	}
	switch {
	case table.IsMissing(cell) || b.codes.isMissing(cell):
		return "", math.NaN(), nil
	case isAmong(cell, noChoices):
		if !slices.Contains(b.notItems, cell) {
			b.notItems = append(b.notItems, strings.Clone(cell))
		}
		return "", math.NaN(), nil
	}
	return cell, float64(k + 1), nil
}
