package recsys

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys/internal/ids"
	"github.com/prefbook/prefbook/recsys/internal/memory"
	"github.com/prefbook/prefbook/recsys/internal/table"
)

// PairColumns is [Columns] for comparisons. Count is optional. A table with no column of users, or with
// User "-", belongs to one user, "all".
type PairColumns struct{ User, Winner, Loser, Count string }

// ReadPairs reads a file with one comparison a row.
func ReadPairs(path string, c PairColumns) (*Pairs, error) { return Source{Path: path}.Pairs(c) }

// PairsFromDataFrame reads a frame with one comparison a row.
func PairsFromDataFrame(df dataframe.DataFrame, c PairColumns) (*Pairs, error) {
	return Source{Frame: df}.Pairs(c)
}

// Pairs reads one comparison a row. Repeats add up.
func (s Source) Pairs(c PairColumns) (*Pairs, error) {
	t, err := s.open(3)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	roles := []table.Role{
		{Setting: "PairColumns.User", Given: c.User, Usual: userNames, Optional: c.User == table.Ignore},
		{Setting: "PairColumns.Winner", Given: c.Winner, Usual: withIDs("winner", "preferred", "chosen", "better", "positive", "winneritem", "win", "won")},
		{Setting: "PairColumns.Loser", Given: c.Loser, Usual: withIDs("loser", "rejected", "worse", "negative", "loseritem", "lose", "lost")},
		{Setting: "PairColumns.Count", Given: c.Count, Usual: countNames, Optional: true, Value: true},
		{Usual: timeNames, Optional: true, Value: true}, // not read, but never to be taken for the users
	}
	at, err := t.Locate(roles, s.NoHeader)
	if errors.Is(err, table.ErrTooFewColumns) {
		roles[0].Optional = true
		at, err = t.Locate(roles, s.NoHeader)
	}
	if err != nil {
		return nil, err
	}
	if t.Header == nil && c.Count == "" && len(t.Sample(3)) > 0 && !t.HoldsTimes(3) {
		return nil, fmt.Errorf(`%s has no header, and a fourth column: set PairColumns.Count to "4" if it holds counts, else to "-"`, t.Name)
	}
	numbers, err := t.Numbers(at[3], s.Decimal)
	if err != nil {
		return nil, err
	}
	builder := newPairsBuilder(t.Name)
	err = t.Each(func(cells []string, line int) (err error) {
		user, count := "all", 1.0
		if at[0] != table.None {
			user = cells[at[0]]
		}
		if at[3] != table.None {
			if count, err = numbers.Parse(cells[at[3]]); err != nil {
				return t.CellError(line, at[3], err)
			} else if count == 0 {
				return nil
			}
		}
		if err := builder.add(user, cells[at[1]], cells[at[2]], count); err != nil {
			if k := slices.IndexFunc(at[:3], func(c int) bool { return c != table.None && checkID(cells[c]) != nil }); k >= 0 {
				return t.CellError(line, at[k], err)
			}
			return t.RowError(line, err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	p, err := builder.build()
	if err != nil {
		return nil, err
	}
	p.columns = describeColumns(t, at, "users", "winners", "losers", "counts")
	return p, nil
}

var countNames = []string{"count", "weight", "wins", "n", "frequency", "freq", "multiplicity"}

// ClickColumns is [Columns] for a log with one row for each item that was shown. Session tells one of a
// user's lists from another, and Position gives the order in it. Without the first each user has one
// list, and without the second the rows are in the order shown.
type ClickColumns struct{ User, Session, Item, Position, Clicked string }

// ReadClicks reads a click log from a file, as [Source.Clicks] does.
func ReadClicks(path string, c ClickColumns) (*Pairs, error) { return Source{Path: path}.Clicks(c) }

// impression is one item shown in one list.
type impression struct {
	user, session, item int32
	clicked             bool
	position            float64
	line                int
}

// Clicks turns a click log into comparisons: a clicked item beats each item that was shown above it and
// skipped (Joachims 2002). Items below a click tell nothing, as they may not have been seen.
func (s Source) Clicks(c ClickColumns) (*Pairs, error) {
	t, err := s.open(3)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	at, err := t.Locate([]table.Role{
		{Setting: "ClickColumns.User", Given: c.User, Usual: userNames},
		{Setting: "ClickColumns.Item", Given: c.Item, Usual: itemNames},
		{Setting: "ClickColumns.Clicked", Given: c.Clicked, Usual: clickNames, Value: true},
		{Setting: "ClickColumns.Session", Given: c.Session, Usual: append(withIDs("impression", "list", "request", "search", "query"), "sessionid", "session"), Optional: true},
		{Setting: "ClickColumns.Position", Given: c.Position, Usual: rankNames, Optional: true, Value: true},
	}, s.NoHeader)
	if err != nil {
		return nil, err
	}
	if t.Header == nil && c == (ClickColumns{}) && len(t.Sample(3)) > 0 {
		return nil, fmt.Errorf("%s has no header, and more than three columns: give their positions in ClickColumns", t.Name)
	}
	var names ids.Interner
	shown, err := readImpressions(t, at, &names)
	if err != nil {
		return nil, err
	}
	builder := newPairsBuilder(t.Name)
	if err := addSkipsAbove(builder, t, shown, &names); err != nil {
		return nil, err
	}
	if len(builder.pairs) == 0 {
		return nil, fmt.Errorf("%s: %w: no click has a skipped item above it", t.Name, errNoPairs)
	}
	p, err := builder.build()
	if err != nil {
		return nil, err
	}
	p.columns = describeColumns(t, at, "users", "items", "clicks", "lists", "positions")
	return p, nil
}

var rankNames = []string{"rank", "position", "pos", "place", "slot", "order", "ranking"}

// readImpressions returns the rows by list and position. at is as in Clicks.
func readImpressions(t *table.Table, at []int, names *ids.Interner) (shown []impression, err error) {
	room := growth{job: "reading " + t.Name}
	err = t.Each(func(cells []string, line int) (err error) {
		row, bytes := impression{position: float64(line), line: line}, 32
		for role, number := range []*int32{0: &row.user, 1: &row.item, 3: &row.session} {
			if known := names.Len(); number != nil && at[role] != table.None {
				if *number, err = addID(names, cells[at[role]]); err != nil {
					return t.CellError(line, at[role], err)
				}
				bytes += (names.Len() - known) * (idBytes + len(cells[at[role]]))
			}
		}
		if row.clicked, err = parseEvent(cells[at[2]]); err != nil {
			return t.CellError(line, at[2], err)
		}
		if at[4] != table.None {
			if row.position, err = (table.Numbers{}).Parse(cells[at[4]]); err != nil {
				return t.CellError(line, at[4], err)
			}
		}
		shown = append(shown, row)
		return room.add(bytes)
	})
	slices.SortFunc(shown, func(x, y impression) int {
		return cmp.Or(int(x.user-y.user), int(x.session-y.session), cmp.Compare(x.position, y.position), x.line-y.line)
	})
	return shown, err
}

// addSkipsAbove counts the comparisons before it makes them: a long list gives very many.
func addSkipsAbove(builder *pairsBuilder, t *table.Table, shown []impression, names *ids.Interner) error {
	eachClick := func(visit func(click impression, skipped []int32) error) error {
		var skipped []int32
		for k, row := range shown {
			if above := shown[max(k-1, 0)]; k == 0 || above.user != row.user || above.session != row.session {
				skipped = skipped[:0]
			} else if above.position == row.position {
				return t.RowError(row.line, fmt.Errorf("position %v of this list is also in %s %d: name the column that tells lists apart in ClickColumns.Session", row.position, t.Unit(), above.line))
			}
			if !row.clicked {
				skipped = append(skipped, row.item)
			} else if err := visit(row, skipped); err != nil {
				return err
			}
		}
		return nil
	}
	total := 0.0
	if err := eachClick(func(_ impression, skipped []int32) error { total += float64(len(skipped)); return nil }); err != nil {
		return err
	}
	if err := memory.Check(fmt.Sprintf("the %.0f comparisons in %s", total, t.Name), 60*total); err != nil {
		return err
	}
	return eachClick(func(click impression, skipped []int32) error {
		for _, item := range skipped {
			if item == click.item { // it was shown twice
				continue
			}
			if err := builder.add(names.Name(click.user), names.Name(click.item), names.Name(item), 1); err != nil {
				return err
			}
		}
		return nil
	})
}
