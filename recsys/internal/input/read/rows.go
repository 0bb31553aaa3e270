package read

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/prefbook/prefbook/recsys/internal/input/build"
	"github.com/prefbook/prefbook/recsys/internal/input/table"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// Columns names the columns of ratings, logs and events.
type Columns struct{ User, Item, Rating, Time, Step string }

// The order of the roles in a layout with a user and an item a row.
const (
	atUser = iota
	atItem
	atValue
	atTime
	atStep
)

// layout completes the role of the values, and adds the others.
func (s Source) layout(c Columns, value table.Role, hint string) (table.Layout, error) {
	user, err := s.userRole("Columns.User", c.User)
	item := s.itemRole("Columns.Item", c.Item)
	value.Setting = "Columns.Rating"
	value.Given = c.Rating
	value.Optional = true
	if value.Position > 0 {
		value.Position = item.Position + 1
	}
	time := table.Role{Setting: "Columns.Time", Given: c.Time, Holds: "times", Names: timeNames, Optional: true}
	step := table.Role{Setting: "Columns.Step", Given: c.Step, Holds: "steps", Names: stepNames, Optional: true}
	if s.Owner == "" {
		hint += ownerHint
	}
	return table.Layout{Roles: []table.Role{user, item, value, time, step}, Call: "recsys.Columns", Hint: hint}, err
}

// findTimes leaves at most one column that gives the order: the one that was named, or else times before
// steps. In a table with no header it takes the next column for times, if it looks the part.
func findTimes(t *table.Table, c Columns, at []int) error {
	switch {
	case at[atStep] == table.None:
	case c.Step != "" && c.Time != "" && c.Time != table.Ignore:
		return errors.New("set Columns.Time or Columns.Step, not both")
	case c.Step != "":
		at[atTime] = table.None
		return nil
	case at[atTime] != table.None || slices.ContainsFunc(t.Sample(at[atStep]), notStep):
		at[atStep] = table.None
	}
	if t.Header != nil {
		return nil
	}
	if c.Rating == "" && t.HoldsTimes(at[atValue]) {
		if len(t.Unread(at)) > 0 {
			return t.ColumnsError("%s holds times, and more columns follow: give their positions in Columns.Rating and Columns.Time", t.ColumnName(at[atValue]))
		}
		at[atValue] = table.None
	}
	if unread := t.Unread(at); c.Time == "" && unread != nil && t.HoldsTimes(unread[0]) {
		at[atTime] = unread[0]
		t.Use(unread[0])
	}
	return nil
}

// parseStep reads a place in a user's order of events.
func parseStep(cell string) (int64, error) {
	step, err := strconv.ParseInt(strings.TrimSuffix(cell, ".0"), 10, 64)
	if err != nil {
		return 0, fmt.Errorf(`%.60q is not a whole number (to ignore the steps, set Columns.Step to "-")`, cell)
	}
	return step, nil
}

func notStep(cell string) bool {
	_, err := parseStep(cell)
	return err != nil
}

// valueName is the name of the column of values, if it has one.
func valueName(t *table.Table, at []int) string {
	if t.Header == nil || at[atValue] == table.None {
		return ""
	}
	return t.Header[at[atValue]]
}

// rowReader turns a table's rows into values by user and item. Each thread has its own copy.
type rowReader struct {
	table       *table.Table
	users       userColumn
	item, value int // without a column of values, each is 1
	time, step  int // at most one is there
	values      valueParser
	clock       table.Clock
	keepMissing bool                      // a missing value is gathered, as NaN
	inspect     func([]string, int) error // if set, it sees each row that has a user, in order

	anonymous, missing int // rows left out
}

func (s Source) newRowReader(t *table.Table, at []int, kind valueKind) (*rowReader, error) {
	codes, err := s.codes()
	if err != nil {
		return nil, err
	}
	values, valuesErr := s.valueParser(t, at[atValue], kind, codes)
	clock, clockErr := t.Clock(at[atTime], s.DateOrder)
	return &rowReader{
		table:  t,
		users:  userColumn{column: at[atUser], owner: s.Owner, skipAnonymous: s.SkipAnonymous, codes: codes},
		item:   at[atItem],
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
		r.missing += own.missing
	}
	if r.users.column == table.None {
		*notes = append(*notes, show.Fact{Label: "every row belongs to", Value: r.users.owner})
	}
	notes.Count(anonymousNote, r.anonymous)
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
	err := b.Each(func(cells []string, line int) error { return r.add(part, cells, line) })
	switch bad := part.Number(); { // it stands before any row that failed
	case bad == nil:
		return err
	case bad.IsItem:
		return r.table.CellError(bad.Line, r.item, bad.Err)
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
		if math.IsNaN(value) && !r.keepMissing && cells[r.item] != "" {
			r.missing++
			return nil
		}
	}
	var time int64
	if r.time != table.None {
		time, err = r.clock.Parse(cells[r.time])
		if err != nil {
			return r.table.CellError(line, r.time, fmt.Errorf(`%w (to ignore the times, set Columns.Time to "-")`, err))
		}
	}
	if r.step != table.None {
		time, err = parseStep(cells[r.step])
		if err != nil {
			return r.table.CellError(line, r.step, err)
		}
	}
	part.Add(name, cells[r.item], value, time, line)
	return nil
}

// checkUnread asks about a column that is not read, and might say that some rows did not happen.
func checkUnread(t *table.Table, l table.Layout, at []int) error {
	if at[atValue] != table.None || l.Roles[atValue].Given != "" {
		return nil
	}
	for _, c := range t.Unread(at) {
		named := t.Header != nil
		if named && (ratingNames.Has(t.Header[c]) || timeNames.Has(t.Header[c])) {
			continue
		}
		if hasNo, hasCodes := outcomes(t.Sample(c)); hasNo || hasCodes && named {
			return t.ColumnsError(`%s may say what happened in each row: set Columns.Rating to "%d" if it does, else to "-"`, t.ColumnName(c), c+1)
		}
	}
	return nil
}

// outcomes reports whether a column of numbers or flags has a no in it, and whether it holds several
// codes of one digit. A running number has neither.
func outcomes(sample []string) (hasNo, hasCodes bool) {
	levels := len(slices.Compact(slices.Sorted(slices.Values(sample))))
	const digits = 10
	if levels > 2 && levels == len(sample) && (levels > digits || slices.IsSorted(sample)) {
		return false, false
	}
	parser := valueParser{kind: numbersOrFlags, codes: new(codes), sample: func() []string { return nil }}
	hasCodes = levels > 1
	for _, cell := range sample {
		x, err := parser.parse(cell)
		if err != nil {
			return false, false
		}
		hasNo = hasNo || x == 0
		hasCodes = hasCodes && len(cell) == 1
	}
	return hasNo, hasCodes
}
