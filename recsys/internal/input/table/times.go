package table

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// The values of Source.DateOrder.
const (
	DayFirst   = "dmy"
	MonthFirst = "mdy"
)

var (
	plainLayouts = withClocks("2006-1-2", "2006/1/2", "2006.1.2", "2 Jan 2006", "2-Jan-2006", "2-Jan-06", "2 January 2006",
		"Jan 2, 2006", "January 2, 2006", "Jan 2 2006", "January 2 2006", "Mon, 2 Jan 2006", "Monday, January 2, 2006", "Monday, 2 January 2006")
	orderedLayouts = map[string][]string{
		DayFirst:   withClocks("2/1/2006", "2.1.2006", "2-1-2006", "2/1/06", "2.1.06"),
		MonthFirst: withClocks("1/2/2006", "1.2.2006", "1-2-2006", "1/2/06", "1.2.06"),
	}
)

// withClocks adds each way to write a time of day. Zone names other than UTC are left out: Go reads
// one that it does not know as UTC.
func withClocks(dates ...string) (layouts []string) {
	for _, clock := range []string{"", " 15:04:05", "T15:04:05Z07:00", "T15:04:05", " 15:04", "T15:04", "T15:04Z07:00", " 15:04:05Z07:00", " 15:04:05Z07", "T15:04:05Z0700",
		" 15:04:05 Z0700", " 15:04:05 Z07:00", " 15:04:05 UTC", " 15:04:05 GMT", " 15:04:05 -0700 MST", " 3:04:05 PM", " 3:04 PM", " 3:04 pm", ", 15:04:05", ", 15:04", ", 3:04:05 PM", ", 3:04 PM"} {
		for _, date := range dates {
			layouts = append(layouts, date+clock)
		}
	}
	return layouts
}

var excelEpoch = time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)

// Clock reads a column of times as Unix seconds. Each thread needs its own copy.
type Clock struct {
	order   string    // of day and month; empty where the first rows do not show it
	epoch   time.Time // set for a workbook, whose dates count days
	compact bool      // 20240131 is a date
	serial  bool      // they do so in text too
	last    [3]string // the layouts that last fitted: plain, day first, month first
}

// Clock prepares to read a column. order is DayFirst or MonthFirst, or empty to infer it.
func (t *Table) Clock(column int, order string) (Clock, error) {
	c := Clock{order: order, epoch: t.epoch}
	sample := t.Sample(column)
	if order != "" && order != DayFirst && order != MonthFirst {
		return c, fmt.Errorf("Source.DateOrder is %q: it must be %q or %q", order, DayFirst, MonthFirst)
	}
	c.compact = !slices.ContainsFunc(sample, func(cell string) bool {
		date, err := time.Parse("20060102", cell)
		return err != nil || date.Year() < 1900 || date.Year() > 2100
	})
	// A spreadsheet's dates lose their format in CSV. As seconds, these would all fall on 1 January 1970.
	c.serial = c.epoch.IsZero() && len(sample) > 0 && !slices.ContainsFunc(sample, func(cell string) bool {
		days, err := Numbers{}.Parse(cell)
		return err != nil || days < 30_000 || days > 60_000
	})
	if c.serial {
		c.epoch = excelEpoch
	}
	for _, cell := range sample {
		if c.order != "" {
			break
		}
		if end := strings.IndexAny(cell, "/.-"); end != 1 && end != 2 {
			continue
		}
		_, day := fit(cell, &c.last[1], orderedLayouts[DayFirst])
		_, month := fit(cell, &c.last[2], orderedLayouts[MonthFirst])
		switch {
		case day && !month:
			c.order = DayFirst
		case month && !day:
			c.order = MonthFirst
		case !day:
			return c, nil // not such a date at all
		}
	}
	return c, nil
}

// Parse reads a time. One without a zone is in UTC.
func (c *Clock) Parse(cell string) (int64, error) {
	seconds := int64(0)
	for i := 0; i < len(cell); i++ {
		d := cell[i] - '0'
		if d > 9 {
			return c.parseAny(cell)
		}
		seconds = seconds*10 + int64(d)
	}
	if len(cell) == 0 || len(cell) > 11 || c.compact || !c.epoch.IsZero() {
		return c.parseAny(cell)
	}
	return seconds, nil
}

var errNoTime = errors.New("the time is missing")

func (c *Clock) parseAny(cell string) (int64, error) {
	cell = strings.TrimSpace(cell)
	if cell == "" {
		return 0, errNoTime
	}
	if c.compact {
		if seconds, ok := fit(cell, &c.last[0], []string{"20060102"}); ok {
			return seconds, nil
		}
	}
	if date, err := time.Parse(c.last[0], cell); err == nil {
		return date.Unix(), nil
	}
	if !strings.ContainsAny(cell[1:], "/:-") {
		if x, err := (Numbers{}).Parse(cell); err == nil && c.serial && (x <= 0 || x >= 1e5) {
			return 0, fmt.Errorf("%q is not a spreadsheet's count of days, as the first rows are", cell)
		} else if err == nil && math.Abs(x) < 1e20 {
			return c.fromNumber(x), nil
		}
	}
	if end := strings.IndexAny(cell, "/.-"); end == 1 || end == 2 {
		if seconds, ok, err := c.parseOrdered(cell); ok || err != nil {
			return seconds, err
		}
	}
	if seconds, ok := fit(cell, &c.last[0], plainLayouts); ok {
		return seconds, nil
	}
	return 0, fmt.Errorf("%.80q is neither Unix seconds nor a date such as 2024-01-31 or 2024-01-31 18:30:00", cell)
}

func (c *Clock) fromNumber(x float64) int64 {
	if !c.epoch.IsZero() && x > 0 && x < 1e5 {
		return c.epoch.Unix() + int64(math.Round(x*24*60*60))
	}
	for math.Abs(x) >= 1e11 { // as seconds this is past the year 5000: it counts milli-, micro- or nanoseconds
		x /= 1000
	}
	return int64(x)
}

// parseOrdered reads a date that starts with its day or its month.
func (c *Clock) parseOrdered(cell string) (seconds int64, ok bool, err error) {
	var asDay, asMonth int64
	var day, month bool
	if c.order != MonthFirst {
		asDay, day = fit(cell, &c.last[1], orderedLayouts[DayFirst])
	}
	if c.order != DayFirst {
		asMonth, month = fit(cell, &c.last[2], orderedLayouts[MonthFirst])
	}
	switch {
	case day && month && asDay != asMonth:
		return 0, false, fmt.Errorf("the date %q is ambiguous, as its day or its month could come first: set Source.DateOrder to %q or %q", cell, DayFirst, MonthFirst)
	case day:
		return asDay, true, nil
	case !month && c.order != "" && hasNumber(cell):
		return 0, false, fmt.Errorf("%.80q is not a date in the order %q, which the other rows or Source.DateOrder give", cell, c.order)
	}
	return asMonth, month, nil
}

// fit tries the layout that last fitted, and then all.
func fit(cell string, last *string, layouts []string) (seconds int64, ok bool) {
	if date, err := time.Parse(*last, cell); err == nil {
		return date.Unix(), true
	}
	for _, layout := range layouts {
		if date, err := time.Parse(layout, cell); err == nil {
			*last = layout
			return date.Unix(), true
		}
	}
	return 0, false
}

// HoldsTimes reports whether a column that has no name looks like times: dates, or Unix times since 1973.
func (t *Table) HoldsTimes(column int) bool {
	sample := t.Sample(column)
	if len(sample) == 0 {
		return false
	}
	for _, order := range []string{DayFirst, MonthFirst} {
		c, _ := t.Clock(column, order) // the order is a valid one
		if seconds, err := c.Parse(sample[0]); err == nil && seconds >= 1e8 && !c.serial {
			return true
		}
	}
	return false
}
