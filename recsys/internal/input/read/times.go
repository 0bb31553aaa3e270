package read

import (
	"fmt"
	"slices"
	"strings"

	"github.com/prefbook/prefbook/recsys/internal/input/table"
)

// findTimes looks among the unread columns for the times, where no name plainly gives them. With no header it
// is the next column, if that looks the part. Under one it is the first with a word for time in its name, and
// none for another event, whose first rows are all times.
func (s Source) findTimes(t *table.Table, at []int) int {
	for k, c := range t.Unread(at) {
		if t.Header == nil && k == 0 && t.HoldsTimes(c) || namesSomeTime(t.Heading(c)) && t.AllTimes(c, s.DateOrder) {
			t.Use(c)
			return c
		}
	}
	return table.None
}

func namesSomeTime(name string) bool {
	plain := table.Plain(name)
	has := func(word string) bool { return strings.Contains(plain, word) }
	parts := table.Words(name)
	endsInAt := len(parts) > 1 && (parts[len(parts)-1] == "at" || parts[len(parts)-1] == "on")
	return (endsInAt || has("date") || has("time")) && !slices.ContainsFunc(otherEvents, has)
}

func (s Source) clock(t *table.Table, column int) (table.Clock, error) {
	clock, err := t.Clock(column, s.DateOrder)
	if err != nil {
		return clock, err
	}
	err = clock.SetUnit(s.TimeUnit)
	return clock, err
}

// badTime adds the way of reading no times, by the setting of their column.
func badTime(err error, setting string) error {
	return table.Refuse(err, table.If(fmt.Sprintf("the times (%s) are not needed", setting), table.Settings{setting: table.Ignore}))
}
