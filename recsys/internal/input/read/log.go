package read

import (
	"math"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/input/build"
	"github.com/prefbook/prefbook/recsys/internal/input/table"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// Log reads one event a row, and keeps repeats.
func (s Source) Log(c Columns) (build.Ratings, Notes, error) {
	t, err := s.open(3)
	if err != nil {
		return build.Ratings{}, nil, err
	}
	defer t.Close()
	l, at, err := s.locateEvents(t, c, table.Role{Holds: "amounts", Names: amountNames, Position: 3})
	if err != nil {
		return build.Ratings{}, nil, err
	}
	kind := numbersOrFlags
	if name := valueName(t, at); flagNames.Has(name) && !s.Counts {
		kind = flagsOnly
	}
	rows, err := s.newRowReader(t, at, kind)
	if err != nil {
		return build.Ratings{}, nil, err
	}
	notes := columnNotes(t, l, at)
	_, events, err := rows.gather(&notes)
	if err != nil {
		return build.Ratings{}, nil, err
	}
	events.SortRepeats()
	return events, notes, nil
}

func (s Source) locateEvents(t *table.Table, c Columns, value table.Role) (table.Layout, []int, error) {
	l, err := s.layout(c, value, "")
	if err != nil {
		return l, nil, err
	}
	at, err := t.Locate(l, s.NoHeader)
	if err != nil {
		return l, nil, err
	}
	if err := findTimes(t, c, at); err != nil {
		return l, nil, err
	}
	return l, at, checkUnread(t, l, at)
}

// Events reads one event a row, and has a one where a user's values for an item add up to more than 0.
func (s Source) Events(c Columns) (build.Binary, Notes, error) {
	t, err := s.open(2)
	if err != nil {
		return build.Binary{}, nil, err
	}
	defer t.Close()
	l, at, err := s.locateEvents(t, c, table.Role{Holds: "values", Names: eventNames})
	if err != nil {
		return build.Binary{}, nil, err
	}
	at[atTime] = table.None
	at[atStep] = table.None
	// In a column of any other name, a 6 may be the code for no.
	kind := flagsOnly
	if name := valueName(t, at); s.Counts || countNames.Has(name) || ratingNames.Has(name) {
		kind = numbersOrFlags
	}
	rows, err := s.newRowReader(t, at, kind)
	if err != nil {
		return build.Binary{}, nil, err
	}
	rows.keepMissing = true
	notes := columnNotes(t, l, at)
	builder, events, err := rows.gather(&notes)
	if err != nil {
		return build.Binary{}, nil, err
	}
	if err := builder.Merge(&events, sumOfKnown); err != nil {
		return build.Binary{}, nil, err
	}
	totals := events.ByUser
	if at[atValue] == table.None {
		none := sparse.Blank(totals.Rows(), totals.Cols)
		return build.Binary{Rows: events.Users, Columns: events.Items, Ones: totals.Pattern, Missing: none}, notes, nil
	}
	b := build.Binary{
		Rows:    events.Users,
		Columns: events.Items,
		Ones:    totals.Filter(func(_, k int) bool { return totals.Val[k] > 0 }),
		Missing: totals.Filter(func(_, k int) bool { return math.IsNaN(totals.Val[k]) }),
	}
	notes.Count("cells that no row lists, read as 0", totals.Rows()*totals.Cols-totals.Len())
	return b, notes, nil
}

// sumOfKnown is NaN only if every value is.
func sumOfKnown(values []float64) float64 {
	known := slices.DeleteFunc(values, math.IsNaN)
	if len(known) == 0 {
		return math.NaN()
	}
	return build.Sum(known)
}
