package table

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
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
		"Jan 2, 2006", "January 2, 2006", "Jan 2 2006", "January 2 2006", "Mon, 2 Jan 2006", "Mon 2 Jan 2006", "Mon Jan 2 2006", "Mon, Jan 2, 2006", "Monday, January 2, 2006", "Monday, 2 January 2006")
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

// compactLayouts are the dates that are written in digits alone, by their length.
var compactLayouts = map[int]string{8: "20060102", 10: "2006010215", 12: "200601021504", 14: "20060102150405"}

// timeUnits are the values of Source.TimeUnit. Each is a thousandth of the one before.
var timeUnits = []string{"s", "ms", "us", "ns"}

const (
	latestTime = 1e11 // seconds; a number past the year 5000 counts something smaller
	// A number that is from 1980 to 2040 in a larger unit falls in three weeks of January 1970, or less.
	usualFrom, usualTo = 3.15e8, 2.21e9
)

// Clock reads a column of times as Unix seconds. Each thread needs its own copy.
type Clock struct {
	order   string    // of day and month; empty where the first rows do not show it
	epoch   time.Time // set for a workbook, whose dates count days
	serial  bool      // they do so in text too
	compact string    // the layout of dates such as 20240131, if the column has those
	unit    int       // of the column's numbers, in timeUnits
	early   bool      // times in January 1970 are to be expected
	last    [3]string // the layouts that last fitted: plain, day first, month first
	iso     isoClock
}

// Clock prepares to read a column. order is DayFirst or MonthFirst, or empty to infer it.
func (t *Table) Clock(column int, order string) (Clock, error) {
	c := Clock{order: order, epoch: t.epoch}
	sample := t.Sample(column)
	if order != "" && order != DayFirst && order != MonthFirst {
		return c, fmt.Errorf("Source.DateOrder is %q: it must be %q or %q", order, DayFirst, MonthFirst)
	}
	c.compact = compactLayout(sample)
	c.inferUnit(sample)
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

// compactLayout is the layout in digits alone that every cell fits, or "".
func compactLayout(cells []string) string {
	if len(cells) == 0 {
		return ""
	}
	layout := compactLayouts[len(cells[0])]
	earliest := 1900
	if len(layout) == len("1706725800") {
		earliest = 1990 // as seconds, these lie beyond 2033
	}
	for _, cell := range cells {
		if date, err := time.Parse(layout, cell); err != nil || date.Year() < earliest || date.Year() > 2100 {
			return ""
		}
	}
	return layout
}

// inferUnit takes the unit of the largest number, for the whole column.
func (c *Clock) inferUnit(cells []string) {
	var numbers []float64
	for _, cell := range cells {
		x, err := strconv.ParseFloat(cell, 64)
		if err != nil {
			break
		}
		numbers = append(numbers, x)
		c.unit = max(c.unit, unitOf(x))
	}
	c.early = slices.ContainsFunc(numbers, func(x float64) bool { return x != 0 && unitOf(x) < c.unit && !isUsual(x) })
}

// unitOf is the largest unit in which a number is a time.
func unitOf(x float64) (unit int) {
	for unit < len(timeUnits)-1 && math.Abs(inSeconds(x, unit)) >= latestTime {
		unit++
	}
	return unit
}

func inSeconds(x float64, unit int) float64 { return x / math.Pow10(3*unit) }

func isUsual(x float64) bool {
	seconds := inSeconds(x, unitOf(x))
	return seconds >= usualFrom && seconds <= usualTo
}

// SetUnit declares what the column's numbers count, unless name is empty.
func (c *Clock) SetUnit(name string) error {
	if name == "" {
		return nil
	}
	unit := slices.Index(timeUnits, name)
	if unit < 0 {
		return fmt.Errorf("Source.TimeUnit is %q: it must be one of %q", name, timeUnits)
	}
	*c = Clock{order: c.order, unit: unit, early: true}
	return nil
}

// Parse reads a time. One without a zone is in UTC.
func (c *Clock) Parse(cell string) (int64, error) {
	if seconds, ok := c.iso.parse(cell); ok {
		return seconds, nil
	}
	number := int64(0)
	for i := 0; i < len(cell); i++ {
		d := cell[i] - '0'
		if d > 9 {
			return c.parseAny(cell)
		}
		number = number*10 + int64(d)
	}
	switch {
	case len(cell) == 0 || c.compact != "" || !c.epoch.IsZero():
	case len(cell) <= 11 && c.unit == 0:
		return number, nil
	case len(cell) == 13 && c.unit == 1:
		return number / 1000, nil
	}
	return c.parseAny(cell)
}

var errNoTime = errors.New("the time is missing")

func (c *Clock) parseAny(cell string) (int64, error) {
	cell = strings.TrimSpace(cell)
	if cell == "" {
		return 0, errNoTime
	}
	if c.compact != "" && isWhole(cell) {
		date, err := time.Parse(c.compact, cell)
		if err != nil {
			return 0, fmt.Errorf("%.80q is not a date such as %s, as the first rows are", cell, time.Date(2024, 1, 31, 18, 30, 0, 0, time.UTC).Format(c.compact))
		}
		return date.Unix(), nil
	}
	if date, err := time.Parse(c.last[0], cell); err == nil {
		return date.Unix(), nil
	}
	if !strings.ContainsAny(cell[1:], "/:-") {
		if x, err := (Numbers{}).Parse(cell); err == nil && c.serial && (x <= 0 || x >= 1e5) {
			return 0, fmt.Errorf("%q is not a spreadsheet's count of days, as the first rows are", cell)
		} else if err == nil && math.Abs(x) < 1e20 {
			return c.fromNumber(cell, x)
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

func (c *Clock) fromNumber(cell string, x float64) (int64, error) {
	if !c.epoch.IsZero() && x > 0 && x < 1e5 {
		return c.epoch.Unix() + int64(math.Round(x*24*60*60)), nil
	}
	own := unitOf(x)
	if own > c.unit || own < c.unit && !c.early && isUsual(x) {
		return 0, Refuse(fmt.Errorf("%.80q seems to count %s, where other rows count %s, and a column of times has one unit", cell, timeUnits[own], timeUnits[c.unit]),
			If("all count the smaller unit, and some are close to 1970", Settings{"Source.TimeUnit": timeUnits[max(own, c.unit)]}))
	}
	return int64(math.Floor(inSeconds(x, c.unit))), nil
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
		return 0, false, Refuse(fmt.Errorf("the date %q is ambiguous, as its day or its month could come first: set Source.DateOrder to %q or %q", cell, DayFirst, MonthFirst),
			If("the day comes first", Settings{"Source.DateOrder": DayFirst}),
			If("the month comes first", Settings{"Source.DateOrder": MonthFirst}))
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
		if seconds, err := c.Parse(sample[0]); err == nil && c.isPlausible(sample[0], seconds) {
			return true
		}
	}
	return false
}

// AllTimes reports whether each of the first rows has a time in a column, by the same test.
func (t *Table) AllTimes(column int, order string) bool {
	c, err := t.Clock(column, order)
	sample := t.Sample(column)
	return err == nil && len(sample) == len(t.Head) && !slices.ContainsFunc(sample, func(cell string) bool {
		seconds, err := c.Parse(cell)
		return err != nil || !c.isPlausible(cell, seconds)
	})
}

// isPlausible is false for a number so small that it is more likely an amount, an id or a duration.
func (c *Clock) isPlausible(cell string, seconds int64) bool {
	_, err := Numbers{}.Parse(cell)
	return !c.serial && (seconds >= 1e8 || err != nil || c.compact != "")
}

func isWhole(cell string) bool { return strings.Trim(cell, "0123456789") == "" }
