package read

import (
	"cmp"
	"fmt"
	"math"

	"github.com/prefbook/prefbook/recsys/internal/input/build"
	"github.com/prefbook/prefbook/recsys/internal/input/table"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// rowReader turns a table's rows into values by user and item. Each thread has its own copy.
type rowReader struct {
	table        *table.Table
	users, items idColumn
	value        int // without a column of values, each is 1
	time, step   int // at most one is there
	values       valueParser
	clock        table.Clock
	keepMissing  bool                      // a missing value is gathered, as NaN
	inspect      func([]string, int) error // if set, it sees each row that has a user, in order

	anonymous, itemless, missing int // rows left out
}

func (s Source) newRowReader(t *table.Table, at []int, kind valueKind) (*rowReader, error) {
	codes, err := s.codes()
	if err != nil {
		return nil, err
	}
	values, valuesErr := s.valueParser(t, at[atValue], kind, codes)
	clock, clockErr := s.clock(t, at[atTime])
	return &rowReader{
		table:  t,
		users:  s.users(t, at[atUser], codes),
		items:  idColumn{column: at[atItem], more: t.Joined(at[atItem]), skip: s.SkipNoItem, missing: errNoItem, codes: codes},
		value:  at[atValue],
		time:   at[atTime],
		step:   at[atStep],
		values: values,
		clock:  clock,
	}, cmp.Or(valuesErr, clockErr)
}

// scan reads every row into a builder, and adds to notes what it left out.
func (r *rowReader) scan(notes *Notes) (*build.RatingsBuilder, error) {
	t := r.table
	builder := &build.RatingsBuilder{Name: t.Name, Where: t.Place, Timed: r.time != table.None || r.step != table.None}
	var copies []*rowReader
	newWorker := func() table.Worker {
		own := *r
		copies = append(copies, &own)
		part := builder.NewPart()
		return func(b table.Block) error { return own.addBlock(part, b) }
	}
	var err error
	if r.inspect != nil {
		err = t.InOrder(newWorker())
	} else {
		err = t.Scan(newWorker)
	}
	for _, own := range copies {
		r.anonymous += own.anonymous
		r.itemless += own.itemless
		r.missing += own.missing
	}
	if r.users.column == table.None {
		*notes = append(*notes, show.Fact{Label: "every row belongs to", Value: r.users.owner})
	}
	notes.Count(anonymousNote, r.anonymous)
	notes.Count("rows with no item, left out", r.itemless)
	notes.Count("rows with no value, left out", r.missing)
	return builder, err
}

// gather is scan, and sorts the result.
func (r *rowReader) gather(notes *Notes) (*build.RatingsBuilder, build.Ratings, error) {
	builder, err := r.scan(notes)
	if err != nil {
		return nil, build.Ratings{}, err
	}
	gathered, err := builder.Gather()
	gathered.Steps = r.step != table.None
	if err != nil && gathered.Users.Len() == 0 && r.missing > 0 {
		err = fmt.Errorf("%w: every cell for one is empty (gota also empties a column made from []int64 or []float32)", err)
	}
	return builder, gathered, err
}

func (r *rowReader) addBlock(part *build.Part, b table.Block) error {
	if _, err := part.NewBatch(b.Index, b.Rows); err != nil {
		return err
	}
	err := b.Each(func(cells []string, line int) error {
		err := r.add(part, cells, line)
		if err == nil {
			return nil
		}
		if name := (table.Row{Cells: cells}).Cell(r.users.column); isTotal(name) { // such a row seldom has an item or a time
			return r.table.RowError(line, totalRow(name, "Source.SkipAnonymous"))
		}
		return err
	})
	switch bad := part.Number(); { // it stands before any row that failed
	case bad == nil:
		return err
	case bad.IsItem:
		return r.table.CellError(bad.Line, r.items.column, bad.Err)
	default:
		return r.table.CellError(bad.Line, max(r.users.column, 0), bad.Err)
	}
}

// add is the hot path.
func (r *rowReader) add(part *build.Part, cells []string, line int) error {
	name, err := r.users.of(cells)
	if err != nil {
		return r.table.CellError(line, r.users.column, err)
	}
	if name == "" {
		r.anonymous++
		return nil
	}
	itemName, err := r.items.of(cells)
	if err != nil {
		return r.table.CellError(line, r.items.column, err)
	}
	if itemName == "" {
		r.itemless++
		return nil
	}
	if r.inspect != nil {
		if err := r.inspect(cells, line); err != nil {
			return err
		}
	}
	value := 1.0
	if r.value != table.None {
		value, err = r.values.parse(cells[r.value])
		if err != nil {
			return r.table.CellError(line, r.value, err)
		}
		if math.IsNaN(value) && !r.keepMissing {
			r.missing++
			return nil
		}
	}
	var time int64
	if r.time != table.None {
		time, err = r.clock.Parse(cells[r.time])
		if err != nil {
			return r.table.CellError(line, r.time, badTime(err, "Columns.Time"))
		}
	}
	if r.step != table.None {
		time, err = parseStep(cells[r.step])
		if err != nil {
			return r.table.CellError(line, r.step, err)
		}
	}
	part.Add(name, itemName, value, time, line)
	return nil
}
