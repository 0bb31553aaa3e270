package read

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/prefbook/prefbook/recsys/internal/input/table"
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

// locateRows completes the role of the values, adds the others, and finds their columns.
func (s Source) locateRows(t *table.Table, c Columns, value table.Role, hint string) (table.Layout, []int, error) {
	user, err := s.userRole("Columns.User", c.User)
	if err != nil {
		return table.Layout{}, nil, err
	}
	user.Otherwise = func(t *table.Table) []table.Way { return ownerWays(t, c.Item) }
	item := s.itemRole("Columns.Item", c.Item)
	value.Setting = "Columns.Rating"
	value.Given = c.Rating
	value.Optional = true
	if value.Position > 0 {
		value.Position = item.Position + 1
	}
	time := table.Role{Setting: "Columns.Time", Given: c.Time, Holds: "times", Names: timeNames, Optional: true}
	step := table.Role{Setting: "Columns.Step", Given: c.Step, Holds: "steps", Names: stepNames, Optional: true}
	l := table.Layout{Roles: []table.Role{user, item, value, time, step}, Call: "recsys.Columns", Hint: hint}
	at, err := t.Locate(l, s.NoHeader)
	if err != nil {
		return l, nil, err
	}
	return l, at, cmp.Or(checkDatesAsIDs(t, l, at), s.findOrder(t, c, at))
}

// checkDatesAsIDs refuses users or items that were taken by their position, and are dates.
func checkDatesAsIDs(t *table.Table, l table.Layout, at []int) error {
	for _, role := range []int{atUser, atItem} {
		dates := at[role]
		if t.Header != nil || l.Roles[role].Given != "" || !t.HoldsTimes(dates) || allNumbers(t.Sample(dates)) {
			continue
		}
		moved := slices.Clone(at)
		moved[atTime] = dates
		rest := append(t.Unread([]int{dates}), table.None, table.None, table.None)
		for _, k := range []int{atUser, atItem, atValue} {
			if l.Roles[k].Given == "" {
				moved[k], rest = rest[0], rest[1:]
			}
		}
		problem := t.ColumnsError("%s holds dates, and not %s: give the columns' positions in Columns", t.ColumnName(dates), l.Roles[role].Holds)
		if moved[atItem] == table.None {
			return problem
		}
		return table.Refuse(problem, table.If("the others are in the usual order", t.Naming(l, moved, atUser, atItem, atValue, atTime)))
	}
	return nil
}

// ownerWays offers to read a table as one person's, unless it has no items even then, or is a shop's.
func ownerWays(t *table.Table, item string) []table.Way {
	isShops := func(name string) bool { return overlap(table.Words(name), shopWords) }
	if slices.ContainsFunc(t.Header, isShops) || item == "" && !slices.ContainsFunc(t.Header, ownItemNames.Has) {
		return nil
	}
	return []table.Way{table.If("the whole file is one person's, whom Source.Owner names", table.Settings{"Source.Owner": "me"})}
}

// findOrder leaves at most one column that gives the order: the one that was named, or else times before steps.
func (s Source) findOrder(t *table.Table, c Columns, at []int) error {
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
	if t.Header == nil && c.Rating == "" && t.HoldsTimes(at[atValue]) {
		if unread := t.Unread(at); unread != nil {
			problem := t.ColumnsError("%s holds times, and more columns follow: give their positions in Columns.Rating and Columns.Time", t.ColumnName(at[atValue]))
			return table.Refuse(problem, table.If("the next holds the values", table.Settings{"Columns.Rating": t.Given(unread[0]), "Columns.Time": t.Given(at[atValue])}))
		}
		at[atValue] = table.None
	}
	if c.Time == "" && at[atTime] == table.None && at[atStep] == table.None {
		at[atTime] = s.findTimes(t, at)
	}
	return nil
}

// parseStep reads a place in a user's order of events.
func parseStep(cell string) (int64, error) {
	step, err := strconv.ParseInt(strings.TrimSuffix(cell, ".0"), 10, 64)
	if err != nil {
		return 0, table.Refuse(fmt.Errorf("%.60q is not a whole number", cell), table.If("the steps are not needed", table.Settings{"Columns.Step": table.Ignore}))
	}
	return step, nil
}

func notStep(cell string) bool {
	_, err := parseStep(cell)
	return err != nil
}

var eachRowCounts = table.If("each row is one event", table.Settings{"Columns.Rating": table.Ignore})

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
			problem := t.ColumnsError(`%s may say what happened in each row: set Columns.Rating to "%d" if it does, else to "-"`, t.ColumnName(c), c+1)
			return table.Refuse(problem, table.If("it does", table.Settings{"Columns.Rating": t.Given(c)}), eachRowCounts)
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

// checkedRowReader is newRowReader, for items that may have namesakes.
func (s Source) checkedRowReader(t *table.Table, l table.Layout, at []int, kind valueKind, repeats bool) (*rowReader, error) {
	check, err := tellItemsApart(t, l, at, repeats)
	if err := cmp.Or(err, checkUserNames(t, l, at)); err != nil {
		return nil, err
	}
	rows, err := s.newRowReader(t, at, kind)
	if err != nil {
		return nil, err
	}
	rows.inspect = check
	for _, c := range t.Unread(at) { // many products have a name and no code
		if role := l.Roles[atItem]; role.Given == "" && role.Names.Has(t.Heading(c)) && len(t.Sample(c)) == len(t.Head) {
			rows.items.missing = table.Refuse(rows.items.missing, t.Choices(role, c)...)
		}
	}
	return rows, nil
}
