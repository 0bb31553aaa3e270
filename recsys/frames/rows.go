package frames

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"
)

// Row is one row of a frame, as [Filter], [Add] and [AddText] show it to a function. Asking for a column
// that is not there, or for a number in a column of words, makes that call fail.
type Row struct {
	cursor *cursor
	index  int
}

// cursor is what the rows of one pass share. A column is read whole, when it is first asked for.
type cursor struct {
	table   table
	numbers map[string][]float64
	times   map[string][]time.Time
	missing map[string][]bool
	err     error
}

func (r Row) fail(err error) {
	if r.cursor.err == nil {
		r.cursor.err = err
	}
}

// valueIn is the row's value in a column as read gives it, or the zero value after an error.
func valueIn[T any](r Row, name string, known map[string][]T, read func(series.Series) ([]T, error)) (value T) {
	values, ok := known[name]
	if !ok {
		column, err := r.cursor.table.column(name)
		if err == nil {
			values, err = read(column)
		}
		if err != nil {
			r.fail(err)
			return value
		}
		known[name] = values
	}
	return values[r.index]
}

// Index is the row's position, from 0.
func (r Row) Index() int { return r.index }

// Number is the value in a column of numbers. A missing one is NaN, which is neither less than, equal to
// nor greater than any number.
func (r Row) Number(name string) float64 { return valueIn(r, name, r.cursor.numbers, numbersOf) }

// Text is the value in any column, as text. A missing one is empty.
func (r Row) Text(name string) string {
	column, err := r.cursor.table.column(name)
	if err != nil {
		r.fail(err)
		return ""
	}
	return textOf(column.Elem(r.index))
}

// Time is the value in a column of times, as [Times] reads it.
func (r Row) Time(name string) time.Time { return valueIn(r, name, r.cursor.times, timesOf) }

// Missing reports whether the row has no value in a column.
func (r Row) Missing(name string) bool {
	return valueIn(r, name, r.cursor.missing, func(column series.Series) ([]bool, error) { return missingRows(column), nil })
}

// mapRows calls f for each row in turn, until one asks for what is not there.
func mapRows[T any](t table, f func(Row) T) ([]T, error) {
	if f == nil {
		return nil, errors.New("the function is nil")
	}
	shared := &cursor{table: t, numbers: map[string][]float64{}, times: map[string][]time.Time{}, missing: map[string][]bool{}}
	results := make([]T, t.rows)
	for row := range results {
		results[row] = f(Row{shared, row})
		if shared.err != nil {
			return nil, shared.err
		}
	}
	return results, nil
}

// Filter keeps the rows for which keep is true.
func Filter(df dataframe.DataFrame, keep func(Row) bool) dataframe.DataFrame {
	return transform("Filter", df, func(t table) (dataframe.DataFrame, error) {
		kept, err := mapRows(t, keep)
		if err != nil {
			return df, err
		}
		return df.Subset(slices.DeleteFunc(everyRow(t.rows), func(row int) bool { return !kept[row] })), nil
	})
}

// Where keeps the rows whose value in a column, as text, is one of those given.
func Where(df dataframe.DataFrame, name string, values ...string) dataframe.DataFrame {
	return transform("Where", df, func(t table) (dataframe.DataFrame, error) {
		column, err := t.column(name)
		if err != nil {
			return df, err
		}
		wanted := map[string]bool{}
		for _, value := range values {
			if column.Type() != series.String {
				value = asNumber(value)
			}
			wanted[value] = true
		}
		return df.Subset(slices.DeleteFunc(everyRow(t.rows), func(row int) bool {
			e := column.Elem(row)
			return e.IsNA() || !wanted[textOf(e)]
		})), nil
	})
}

// Add adds a column of numbers, or replaces the one of that name. NaN is a missing value.
func Add(df dataframe.DataFrame, name string, value func(Row) float64) dataframe.DataFrame {
	return transform("Add", df, func(t table) (dataframe.DataFrame, error) {
		values, err := mapRows(t, value)
		if err != nil {
			return df, err
		}
		return t.with(floatColumn(name, values))
	})
}

// AddText adds a column of text, or replaces the one of that name.
func AddText(df dataframe.DataFrame, name string, value func(Row) string) dataframe.DataFrame {
	return transform("AddText", df, func(t table) (dataframe.DataFrame, error) {
		values, err := mapRows(t, value)
		if err != nil {
			return df, err
		}
		return t.with(textColumn(name, values))
	})
}

// FromRows makes a frame from a header and rows of strings, ints, float64s or bools; nil is a missing
// value. Each column takes the type of its values, and ints among float64s become float64s.
func FromRows(header []string, rows ...[]any) dataframe.DataFrame {
	df, err := fromRows(header, rows)
	if err != nil {
		return failed("FromRows", err)
	}
	return df
}

func fromRows(header []string, rows [][]any) (dataframe.DataFrame, error) {
	if len(header) == 0 {
		return dataframe.DataFrame{}, errNoColumnNamed
	}
	for r, row := range rows {
		if len(row) != len(header) {
			return dataframe.DataFrame{}, fmt.Errorf("row %d has %d values, and the header has %d", r+1, len(row), len(header))
		}
	}
	columns := make([]series.Series, len(header))
	for c, name := range header {
		values := make([]any, len(rows))
		for r, row := range rows {
			values[r] = row[c]
			if x, ok := row[c].(float64); ok && math.IsNaN(x) {
				values[r] = nil
			}
		}
		kind, err := commonType(rows, c)
		if err != nil {
			return dataframe.DataFrame{}, fmt.Errorf("column %q: %w", name, err)
		}
		columns[c] = series.New(values, kind, name)
	}
	return assemble(columns)
}

// commonType is the type that holds every row's value in column c.
func commonType(rows [][]any, c int) (series.Type, error) {
	var common series.Type
	for r, row := range rows {
		var kind series.Type
		switch row[c].(type) {
		case nil:
			continue
		case string:
			kind = series.String
		case int:
			kind = series.Int
		case float64:
			kind = series.Float
		case bool:
			kind = series.Bool
		default:
			return "", fmt.Errorf("row %d holds a %T: use a string, int, float64 or bool", r+1, row[c])
		}
		switch {
		case common == "" || common == series.Int && kind == series.Float:
			common = kind
		case kind != common && (kind != series.Int || common != series.Float):
			return "", fmt.Errorf("row %d holds %s, and the rows above it %s", r+1, typeName[kind], typeName[common])
		}
	}
	if common == "" {
		return series.Float, nil
	}
	return common, nil
}
