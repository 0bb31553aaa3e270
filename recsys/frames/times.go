package frames

import (
	"fmt"
	"strings"
	"time"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	files "github.com/prefbook/prefbook/recsys/internal/input/table"
)

const (
	monthLayout   = "2006-01"
	secondsPerDay = 24 * 60 * 60
)

// Times reads a column of times, in UTC: Unix seconds, milliseconds, microseconds or nanoseconds, or
// dates such as 2024-01-31, 2024-01-31T18:30:00+01:00 and 2024-01. A missing or empty one is the zero Time.
func Times(df dataframe.DataFrame, name string) ([]time.Time, error) {
	t, err := open(df)
	if err != nil {
		return nil, failed("Times", err).Err
	}
	times, err := t.times(name)
	if err != nil {
		return nil, failed("Times", err).Err
	}
	return times, nil
}

func (t table) times(name string) ([]time.Time, error) {
	column, err := t.column(name)
	if err != nil {
		return nil, err
	}
	var clock files.Clock
	times := make([]time.Time, t.rows)
	numbers, plausible := 0, false
	for row := range times {
		text := strings.TrimSpace(textOf(column.Elem(row)))
		if text == "" {
			continue
		}
		if len(text) == len(monthLayout) && text[4] == '-' {
			text += "-01"
		}
		seconds, err := clock.Parse(text)
		if err != nil {
			return nil, fmt.Errorf("column %q, row %d: %.80q is neither a Unix time nor a date with a clear order, such as 2024-01-31", name, row+1, text)
		}
		times[row] = time.Unix(seconds, 0).UTC()
		if column.Type() != series.String || strings.Trim(text, "0123456789.") == "" {
			numbers++
			plausible = plausible || max(seconds, -seconds) >= earliestUnixTime
		}
	}
	if numbers > 0 && !plausible {
		return nil, fmt.Errorf("column %q holds numbers too small for Unix times: write dates as text, such as 2024-01-31", name)
	}
	return times, nil
}

// earliestUnixTime is in 1973. A column of smaller numbers holds years, counts of days, or dates such as 20240131.
const earliestUnixTime = 1e8

// Day adds the column "day", such as 2024-01-31, from a column that [Times] can read.
func Day(df dataframe.DataFrame, times string) dataframe.DataFrame {
	return addPeriod("Day", df, times, func(t time.Time) string { return t.Format(time.DateOnly) })
}

// Week adds the column "week": the date of the Monday on which each time's week begins.
func Week(df dataframe.DataFrame, times string) dataframe.DataFrame {
	return addPeriod("Week", df, times, func(t time.Time) string {
		sinceMonday := (int(t.Weekday()) + 6) % 7
		return t.AddDate(0, 0, -sinceMonday).Format(time.DateOnly)
	})
}

// Month adds the column "month", such as 2024-01.
func Month(df dataframe.DataFrame, times string) dataframe.DataFrame {
	return addPeriod("Month", df, times, func(t time.Time) string { return t.Format(monthLayout) })
}

func addPeriod(verb string, df dataframe.DataFrame, name string, period func(time.Time) string) dataframe.DataFrame {
	return transform(verb, df, func(t table) (dataframe.DataFrame, error) {
		times, err := t.times(name)
		if err != nil {
			return df, err
		}
		periods := make([]string, t.rows)
		byDay := map[time.Time]string{{}: "NaN"} // which gota takes for a missing value
		for row, moment := range times {
			day := moment.Truncate(secondsPerDay * time.Second)
			if _, known := byDay[day]; !known {
				byDay[day] = period(day)
			}
			periods[row] = byDay[day]
		}
		return t.with(textColumn(strings.ToLower(verb), periods))
	})
}
