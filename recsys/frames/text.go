package frames

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/go-gota/gota/series"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	files "github.com/prefbook/prefbook/recsys/internal/input/table"
)

// spellings numbers a column's exact texts in the order of ids, and lists them. An empty one is missing.
func spellings(column series.Series) (codes, []string) {
	of := make([]int32, column.Len())
	size := share(len(of))
	interners := make([]*ids.Interner, len(of)/size+1)
	for k := range interners {
		interners[k] = new(ids.Interner)
	}
	inBlocks(len(of), size, func(lo, hi int) {
		interner := interners[lo/size]
		for row := lo; row < hi; row++ {
			e := column.Elem(row)
			text := e.String()
			if text == "" || text == "NaN" && e.IsNA() { // the comparison spares nearly every call
				of[row] = unset
				continue
			}
			of[row] = interner.Add(text)
		}
	})
	index, positions := ids.Merge(interners...)
	return renumber(of, size, positions, index.Len()), index.Names()
}

// reading is a column of text and what it holds. Each distinct text is parsed once.
type reading struct {
	files.Meaning // of the distinct texts

	name  string
	texts codes
}

func readText(column series.Series) reading {
	texts, distinct := spellings(column)
	return reading{files.MeaningOf(distinct, "", ""), column.Name, texts}
}

// doubt is the error of a column whose numbers or dates can be read in two ways.
func (r reading) doubt() error {
	if r.Doubt == nil {
		return nil
	}
	return fmt.Errorf("column %q: %w", r.name, r.Doubt)
}

// codes numbers numbers and dates by value, and takes a word such as NA among them for a missing one.
// Two spellings of one value, such as 7 and 007, keep codes of their own. It uses up the reading.
func (r reading) codes() codes {
	if r.Values == nil || !slices.ContainsFunc(r.Values, math.IsNaN) && slices.IsSorted(r.Values) {
		return r.texts
	}
	order := slices.DeleteFunc(everyRow(len(r.Values)), func(k int) bool { return math.IsNaN(r.Values[k]) })
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(r.Values[a], r.Values[b]), a-b) })
	positions := slices.Repeat([]int32{int32(len(order))}, r.texts.size())
	for position, k := range order {
		positions[k] = int32(position)
	}
	ids.Renumber(r.texts.of, positions)
	return codes{r.texts.of, len(order)}
}

// numbers gives each row's number.
func (r reading) numbers() ([]float64, error) {
	switch {
	case r.Kind == files.KindDates:
		return nil, fmt.Errorf("column %q holds dates, not numbers", r.name)
	case r.Why != nil:
		return nil, fmt.Errorf("column %q holds text: %w", r.name, r.Why)
	case r.Doubt != nil:
		return nil, r.doubt()
	}
	return spread(r.texts, r.Values, math.NaN()), nil
}

// spread gives each row the value of its code. The codes past the end of values get missing.
func spread[T any](c codes, values []T, missing T) []T {
	rows := make([]T, len(c.of))
	for row, code := range c.of {
		rows[row] = missing
		if int(code) < len(values) {
			rows[row] = values[code]
		}
	}
	return rows
}
