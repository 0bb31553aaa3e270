package show

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

// Missing stands for a value that is not known.
const Missing = "–"

// Count writes a whole number with commas between thousands.
func Count(n int) string { return humanize.Comma(int64(n)) }

// Part counts some things, and says how many of them are shown if not all are.
func Part(shown, all int) string {
	if shown < all {
		return Count(shown) + " of " + Count(all)
	}
	return Count(all)
}

// Numbers writes a column with one number of decimals: four significant digits of its largest value, but
// at least the two of an amount of money, less any zeros that all share. A value that this would round to
// nothing keeps two digits of its own.
func Numbers(xs []float64) []string {
	largest := 0.0
	for _, x := range xs {
		if !math.IsInf(x, 0) && math.Abs(x) > largest {
			largest = math.Abs(x)
		}
	}
	decimals := 0
	if largest > 0 {
		decimals = min(max(3-int(math.Floor(math.Log10(largest))), 2), 6)
	}
	cells := make([]string, len(xs))
	for ; ; decimals-- {
		spare := decimals > 0
		for i, x := range xs {
			switch size := math.Abs(x); {
			case math.IsNaN(x):
				cells[i] = Missing
			case size >= 1e15 || size > 0 && size < math.Pow10(-decimals)/2:
				cells[i] = strconv.FormatFloat(x, 'g', 2, 64)
			default:
				cells[i] = strconv.FormatFloat(x, 'f', decimals, 64)
				spare = spare && strings.HasSuffix(cells[i], "0")
			}
		}
		if !spare {
			return cells
		}
	}
}

// Some lists the first few names, and counts the rest. It is empty if there are none.
func Some(names []string) string {
	const mostNamed = 5
	switch {
	case len(names) == 0:
		return ""
	case len(names) <= mostNamed:
		return fmt.Sprintf("%q", names)
	}
	return fmt.Sprintf("%q and %s more", names[:mostNamed], Count(len(names)-mostNamed))
}
