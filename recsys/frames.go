package recsys

import (
	"fmt"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/prefbook/prefbook/recsys/internal/numerics/memory"
)

// Columns are built with their type stated: gota's detection would merge ids such as 007 and 7.

func textColumn(name string, values []string) series.Series {
	return series.New(values, series.String, name)
}

func intColumn(name string, values []int) series.Series {
	return series.New(values, series.Int, name)
}

func floatColumn(name string, values []float64) series.Series {
	return series.New(values, series.Float, name)
}

func failedFrame(format string, args ...any) dataframe.DataFrame {
	return dataframe.DataFrame{Err: fmt.Errorf(format, args...)}
}

// checkFrame refuses a frame that cannot fit. A cell is held as a list, as a series, and in gota's copy of that.
func checkFrame(job string, rows float64, columns int) error {
	return memory.Check(fmt.Sprintf("%s, of %.0f rows", job, rows), 64*rows*float64(columns))
}

// countFrom lists the n whole numbers from first.
func countFrom[T int | int32](first T, n int) []T {
	numbers := make([]T, n)
	for i := range numbers {
		numbers[i] = first + T(i)
	}
	return numbers
}

// each maps a list.
func each[From, To any](list []From, f func(From) To) []To {
	mapped := make([]To, len(list))
	for k, x := range list {
		mapped[k] = f(x)
	}
	return mapped
}
