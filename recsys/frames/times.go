package frames

import (
	"fmt"
	"math"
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
// dates such as 2024-01-31, 2024-01-31T18:30:00+01:00 and 2024-01. Dates such as 02/03/2024 need another
// in the column to show their order, or else Source.DateOrder. A missing one is the zero Time.
func Times(df dataframe.DataFrame, name string) ([]time.Time, error) {
	column, err := columnOf(df, name)
	if err != nil {
		return nil, failed("Times", err).Err
	}
	times, err := timesOf(column)
	if err != nil {
		return nil, failed("Times", err).Err
	}
	return times, nil
}

func timesOf(column series.Series) ([]time.Time, error) {
	rows := encode(column)
	cells := make([]string, rows.distinct)
	for code, row := range rows.firstRows()[:rows.distinct] {
		cells[code] = strings.TrimSpace(textOf(column.Elem(row)))
		if len(cells[code]) == len(monthLayout) && cells[code][4] == '-' {
			cells[code] += "-01"
		}
	}
	seconds, err := files.TimesOf(cells)
	if err != nil {
		return nil, fmt.Errorf("column %q: %w", column.Name, err)
	}
	times := make([]time.Time, len(cells))
	numbers, plausible := false, false
	for code, x := range seconds {
		if math.IsNaN(x) {
			continue
		}
		times[code] = time.Unix(int64(x), 0).UTC()
		if files.IsNumber(cells[code]) {
			numbers = true
			plausible = plausible || math.Abs(x) >= earliestUnixTime
		}
	}
	if numbers && !plausible {
		return nil, fmt.Errorf("column %q holds numbers too small for Unix times: write dates as text, such as 2024-01-31", column.Name)
	}
	return spread(rows, times, time.Time{}), nil
}

// earliestUnixTime is in 1973. A column of smaller numbers holds years or counts of days.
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
		column, err := t.column(name)
		if err != nil {
			return df, err
		}
		times, err := timesOf(column)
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
