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
	"github.com/prefbook/prefbook/recsys/internal/numerics/memory"
)

// ClickColumns names the columns of a click log.
type ClickColumns struct{ User, Session, Item, Position, Clicked string }

// The roles of a click log that follow the user, the item and the click.
const (
	atSession = atValue + 1 + iota
	atPosition
)

// impression is one item shown in one list.
type impression struct {
	user, session, item int32
	clicked             bool
	position            float64
	line                int
}

const impressionBytes = 4*build.IndexBytes + 2*build.ValueBytes

// clickLog is the state of reading one.
type clickLog struct {
	*table.Table
	at        []int
	users     idColumn
	clicks    valueParser
	names     ids.Interner // of users, sessions and items alike
	shown     []impression
	room      build.Growth
	anonymous int
	unknown   int // rows that do not say whether there was a click
}

// Clicks makes a clicked item beat each item that was shown above it and skipped.
func (s Source) Clicks(c ClickColumns) (_ build.Pairs, _ Notes, err error) {
	defer s.advise(&err, "Clicks", c)
	t, err := s.open(3)
	if err != nil {
		return build.Pairs{}, nil, err
	}
	defer t.Close()
	log, notes, err := s.locateClicks(t, c)
	if err != nil {
		return build.Pairs{}, nil, err
	}
	if err := t.Each(log.add); err != nil {
		return build.Pairs{}, nil, err
	}
	notes.Count(anonymousNote, log.anonymous)
	notes.Count("empty cells, read as no click", log.unknown)
	notes = append(notes, Lookalikes("ids in the log", log.names.Names())...) // a mistyped one may be in no comparison
	slices.SortFunc(log.shown, func(x, y impression) int {
		return cmp.Or(int(x.user-y.user), int(x.session-y.session), cmp.Compare(x.position, y.position), x.line-y.line)
	})
	pairs, err := log.pairs()
	if errors.Is(err, build.ErrNoPairs) {
		err = fmt.Errorf("%w: no click has a skipped item above it", err)
	}
	return pairs, notes, err
}

func (s Source) locateClicks(t *table.Table, c ClickColumns) (*clickLog, Notes, error) {
	user, userErr := s.userRole("ClickColumns.User", c.User)
	codes, codesErr := s.codes()
	if err := cmp.Or(userErr, codesErr); err != nil {
		return nil, nil, err
	}
	item := s.itemRole("ClickColumns.Item", c.Item)
	item.Joins = false
	l := table.Layout{
		Roles: []table.Role{
			user,
			item,
			{Setting: "ClickColumns.Clicked", Given: c.Clicked, Holds: "clicks", Names: clickNames, Position: item.Position + 1},
			{Setting: "ClickColumns.Session", Given: c.Session, Holds: "lists", Names: sessionNames, Optional: true},
			{Setting: "ClickColumns.Position", Given: c.Position, Holds: "positions", Names: rankNames, Optional: true},
		},
		Call: "recsys.ClickColumns",
	}
	at, err := t.Locate(l, s.NoHeader)
	if err != nil {
		return nil, nil, err
	}
	if t.Header == nil && c == (ClickColumns{}) && t.Unread(at) != nil {
		return nil, nil, fmt.Errorf("%s has no header, and more than three columns: give their positions in ClickColumns", t.Name)
	}
	kind := flagsOnly
	if s.Counts || countNames.Has(t.Heading(at[atValue])) {
		kind = numbersOrFlags
	}
	clicks, err := s.valueParser(t, at[atValue], kind, codes)
	return &clickLog{
		Table:  t,
		at:     at,
		users:  s.users(t, at[atUser], codes),
		clicks: clicks,
		room:   build.Growth{Job: "reading " + t.Name},
	}, columnNotes(t, l, at), err
}

func (l *clickLog) add(cells []string, line int) error {
	user, err := l.users.of(cells)
	if err != nil {
		return l.CellError(line, l.at[atUser], err)
	}
	if user == "" {
		l.anonymous++
		return nil
	}
	row := impression{position: float64(line), line: line}
	bytes := impressionBytes
	for role, number := range []*int32{atUser: &row.user, atItem: &row.item, atSession: &row.session} {
		if number == nil || role == atSession && l.at[role] == table.None {
			continue
		}
		id := user
		if role != atUser {
			id = cells[l.at[role]]
		}
		known := l.names.Len()
		*number, err = l.names.AddChecked(id)
		if err != nil {
			return l.CellError(line, max(l.at[role], 0), err)
		}
		bytes += (l.names.Len() - known) * (build.IDBytes + len(id))
	}
	clicks, err := l.clicks.parse(cells[l.at[atValue]])
	if err != nil {
		return l.CellError(line, l.at[atValue], err)
	}
	if math.IsNaN(clicks) {
		l.unknown++
	}
	row.clicked = clicks > 0
	if c := l.at[atPosition]; c != table.None {
		row.position, err = table.Numbers{}.Parse(cells[c])
		if err != nil {
			return l.CellError(line, c, err)
		}
	}
	l.shown = append(l.shown, row)
	return l.room.Add(bytes)
}

// eachClick visits each click with the items that were skipped above it.
func (l *clickLog) eachClick(visit func(click impression, skipped []int32) error) error {
	var skipped []int32
	for k, row := range l.shown {
		above := l.shown[max(k-1, 0)]
		switch {
		case k == 0 || above.user != row.user || above.session != row.session:
			skipped = skipped[:0]
		case above.position == row.position:
			return l.RowError(row.line, fmt.Errorf("position %v of this list is also in %s: name the column that tells lists apart in ClickColumns.Session", row.position, l.Place(above.line)))
		}
		if !row.clicked {
			skipped = append(skipped, row.item)
		} else if err := visit(row, skipped); err != nil {
			return err
		}
	}
	return nil
}

// pairs counts the comparisons before it makes them: a long list gives very many.
func (l *clickLog) pairs() (build.Pairs, error) {
	total := 0.0
	err := l.eachClick(func(_ impression, skipped []int32) error {
		total += float64(len(skipped))
		return nil
	})
	if err != nil {
		return build.Pairs{}, err
	}
	const copies = 3 // as gathered, as sorted, and as summed
	if err := memory.Check(fmt.Sprintf("the %.0f comparisons in %s", total, l.Name), copies*build.GameBytes*total); err != nil {
		return build.Pairs{}, err
	}
	builder := build.NewPairsBuilder(l.Name, false, nil)
	err = l.eachClick(func(click impression, skipped []int32) error {
		game := build.Game{Voter: l.names.Name(click.user), A: l.names.Name(click.item), Result: games.AWins, Weight: 1}
		for _, item := range skipped {
			if item == click.item { // it was shown twice
				continue
			}
			game.B = l.names.Name(item)
			if err := builder.Add(&game); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return build.Pairs{}, err
	}
	return builder.Build()
}
