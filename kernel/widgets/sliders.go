package widgets

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/prefbook/prefbook/kernel/internal/interact"
)

// IntSlider gives a whole number from low to high.
func IntSlider(label string, low, high, first int) Control {
	return Control{label, interact.IntRange{Low: low, High: high, First: first}, checkRange(low, high, first)}
}

// FloatSlider gives a real number from low to high, in at least 100 steps.
func FloatSlider(label string, low, high, first float64) Control {
	return Control{label, interact.FloatRange{Low: low, High: high, First: first}, checkRange(low, high, first)}
}

// LogSlider gives a real number from low to high on a log scale. It stops at round values, ten to a power of ten.
func LogSlider(label string, low, high, first float64) Control {
	return logSlider(label, low, high, first)
}

// IntLogSlider is LogSlider for whole numbers.
func IntLogSlider(label string, low, high, first int) Control {
	return logSlider(label, low, high, first)
}

// largestEnd keeps a slider's whole numbers exact in a browser, which has only float64.
const largestEnd = 1e15

func checkRange[T int | float64](low, high, first T) error {
	switch {
	case !(-largestEnd <= low && high <= largestEnd):
		return fmt.Errorf("its ends, %v and %v, must be within ±%g", low, high, largestEnd)
	case low >= high:
		return fmt.Errorf("its lowest value, %v, must be below its highest, %v", low, high)
	case first != min(max(first, low), high): // also if it is NaN
		return fmt.Errorf("its first value, %v, must be from %v to %v: the order is lowest, highest, first", first, low, high)
	}
	return nil
}

// roundValues are about evenly spaced on a log scale.
var roundValues = []float64{1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8}

func logSlider[T int | float64](label string, low, high, first T) Control {
	if err := checkRange(low, high, first); err != nil {
		return Control{label: label, err: err}
	} else if low <= 0 {
		return Control{label: label, err: fmt.Errorf("a log scale must start above 0, not at %v", low)}
	}
	values := []T{low, high, first}
	for power := math.Floor(math.Log10(float64(low))); power <= math.Log10(float64(high)); power++ {
		for _, round := range roundValues {
			// Parsing gives the float nearest to 0.3, as a product would not.
			value, _ := strconv.ParseFloat(fmt.Sprintf("%ge%g", round, power), 64)
			if low < T(value) && T(value) < high {
				values = append(values, T(value))
			}
		}
	}
	slices.Sort(values)
	values = slices.Compact(values)
	return Control{label: label, input: interact.Steps[T]{Values: values, First: slices.Index(values, first)}}
}
