package recsys

import (
	"github.com/go-gota/gota/series"

	"github.com/prefbook/prefbook/recsys/internal/output/gota"
)

var (
	textColumn  = gota.Text
	intColumn   = gota.Ints
	floatColumn = gota.Floats
	failedFrame = gota.Failed
	checkFrame  = gota.Check
)

func columnOf[T any](name string, rows []T, number func(T) float64) series.Series {
	return gota.Of(name, rows, number)
}

// countFrom lists the n whole numbers from first.
func countFrom(first, n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = first + i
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
