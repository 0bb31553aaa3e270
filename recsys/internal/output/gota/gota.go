// Package gota builds gota frames. Every column has its type stated: gota's detection would merge ids such as 007 and 7.
package gota

import (
	"fmt"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/prefbook/prefbook/recsys/internal/numerics/memory"
)

// Text is a column of text.
func Text(name string, values []string) series.Series {
	return series.New(orNone(values), series.String, name)
}

// Ints is a column of whole numbers.
func Ints(name string, values []int) series.Series {
	return series.New(orNone(values), series.Int, name)
}

// Floats is a column of numbers.
func Floats(name string, values []float64) series.Series {
	return series.New(orNone(values), series.Float, name)
}

func orNone[T any](values []T) []T {
	if values == nil {
		return []T{}
	}
	return values
}

// Counting is a column of the numbers from 1 to n.
func Counting(name string, n int) series.Series {
	numbers := make([]int, n)
	for k := range numbers {
		numbers[k] = k + 1
	}
	return Ints(name, numbers)
}

// Of makes a column of one value from each of the rows.
func Of[Row any, Value string | int | float64 | bool](name string, rows []Row, value func(Row) Value) series.Series {
	values := make([]Value, len(rows))
	for k, row := range rows {
		values[k] = value(row)
	}
	var kind series.Type
	switch any(values).(type) {
	case []string:
		kind = series.String
	case []int:
		kind = series.Int
	case []float64:
		kind = series.Float
	default:
		kind = series.Bool
	}
	return series.New(values, kind, name)
}

// Failed is a frame that reports an error, as gota's own do.
func Failed(format string, args ...any) dataframe.DataFrame {
	return dataframe.DataFrame{Err: fmt.Errorf(format, args...)}
}

// Check refuses a frame that cannot fit. A cell is held as a list, as a series, and in gota's copy of that.
func Check(job string, rows float64, columns int) error {
	return memory.Check(fmt.Sprintf("%s, of %.0f rows", job, rows), 64*rows*float64(columns))
}
