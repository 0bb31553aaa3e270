package read

import (
	"math"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/input/build"
	"github.com/prefbook/prefbook/recsys/internal/input/table"
	"github.com/prefbook/prefbook/recsys/internal/numerics/memory"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// Log reads one event a row, and keeps repeats.
func (s Source) Log(c Columns) (_ build.Ratings, _ Notes, err error) {
	defer s.advise(&err, "Log", c)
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
	if name := t.Heading(at[atValue]); flagNames.Has(name) && !s.Counts {
		kind = flagsOnly
	}
	rows, err := s.checkedRowReader(t, l, at, kind, true)
	if err != nil {
		return build.Ratings{}, nil, err
	}
	notes := columnNotes(t, l, at)
	_, events, err := rows.gatherPeople(c.User != "", &notes)
	if err != nil {
		return build.Ratings{}, nil, err
	}
	events.SortRepeats()
	return events, notes, nil
}

func (s Source) locateEvents(t *table.Table, c Columns, value table.Role) (table.Layout, []int, error) {
	l, at, err := s.locateRows(t, c, value, "")
	if err != nil {
		return l, nil, err
	}
	return l, at, checkUnread(t, l, at)
}

// Events reads one event a row, and has a one where a user's values for an item add up to more than 0.
func (s Source) Events(c Columns) (_ build.Binary, _ Notes, err error) {
	defer s.advise(&err, "Events", c)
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
	if name := t.Heading(at[atValue]); s.Counts || countNames.Has(name) || ratingNames.Has(name) {
		kind = numbersOrFlags
	}
	rows, err := s.checkedRowReader(t, l, at, kind, true)
	if err != nil {
		return build.Binary{}, nil, err
	}
	rows.keepMissing = true
	notes := columnNotes(t, l, at)
	builder, events, err := rows.gatherPeople(c.User != "", &notes)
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
	unlisted := totals.Rows()*totals.Cols - totals.Len()
	// Where no is an answer that is written down, to have no row is to give no answer.
	answers := len(s.No) > 0 || answerNames.Has(t.Heading(at[atValue])) && slices.Contains(totals.Val, 0)
	if !answers {
		notes.Count("cells that no row lists, read as 0", unlisted)
		return b, notes, nil
	}
	notes.Count("cells that no row lists, read as missing", unlisted)
	b.Answers = true
	b.Missing, err = unanswered(t.Name, totals)
	return b, notes, err
}

// unanswered lists the cells that have no value.
func unanswered(name string, totals sparse.Matrix[float64]) (sparse.Pattern, error) {
	cells := totals.Rows()*totals.Cols - totals.Len()
	missing := sparse.Blank(totals.Rows(), totals.Cols)
	if err := memory.Check("listing the missing cells of "+name, build.IndexBytes*float64(cells)); err != nil {
		return missing, err
	}
	missing.Col = make([]int32, 0, cells)
	for row := range totals.Rows() {
		for column := range int32(totals.Cols) {
			if k, found := totals.Find(row, column); !found || math.IsNaN(totals.Val[k]) {
				missing.Col = append(missing.Col, column)
			}
		}
		missing.Start[row+1] = len(missing.Col)
	}
	return missing, nil
}

// sumOfKnown is NaN only if every value is.
func sumOfKnown(values []float64) float64 {
	known := slices.DeleteFunc(values, math.IsNaN)
	if len(known) == 0 {
		return math.NaN()
	}
	return build.Sum(known)
}
