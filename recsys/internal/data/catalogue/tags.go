package catalogue

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// mostTags is how many of a cell's first tags are kept, which bounds the cost of an item.
const mostTags = 64

// NewColumn gives each of so many items its tags.
func NewColumn(name string, kind Kind, items int, tags func(item int) []string) Column {
	var known ids.Interner
	column := Column{Name: name, Kind: kind, Pattern: sparse.Pattern{Start: []int{0}}}
	for i := range items {
		start := column.Len()
		for _, tag := range tags(i) {
			if column.Len()-start == mostTags {
				break
			}
			if ids.Check(tag) != nil {
				continue
			}
			if number := known.Add(tag); !slices.Contains(column.Col[start:], number) {
				column.Col = append(column.Col, number)
			}
		}
		column.Start = append(column.Start, column.Len())
	}
	column.Tags = known.Sorted(column.Col)
	column.Cols = column.Tags.Len()
	for i := range items {
		slices.Sort(column.Columns(i))
	}
	return column
}

// ListMarks may stand between the names of a list. The last is a path's, as in "Home > Lamps".
const ListMarks = "|;,>"

// Names splits a list, which may be in brackets and quotes, as JSON has it.
func Names(cell string) []string {
	names := strings.FieldsFunc(cell, func(r rune) bool { return strings.ContainsRune(ListMarks, r) })
	for k, name := range names {
		names[k] = strings.Trim(name, ` []{}"'`)
	}
	return names
}

// Words splits text, in lower case. In scripts that have no spaces, each character is a word.
func Words(text string) []string {
	var spaced strings.Builder
	for _, r := range strings.ToLower(text) {
		switch {
		case unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana):
			fmt.Fprintf(&spaced, " %c ", r)
		case unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark):
			spaced.WriteRune(r)
		default:
			spaced.WriteByte(' ')
		}
	}
	return strings.Fields(spaced.String())
}

// Bands puts each number in one of 3 bands of equal counts, and one of 10, so that the nearer two are, the more
// tags they share. NaN has none.
func Bands(numbers []float64) func(item int) []string {
	sorted := slices.DeleteFunc(slices.Clone(numbers), math.IsNaN)
	slices.Sort(sorted)
	return func(item int) (tags []string) {
		if math.IsNaN(numbers[item]) {
			return nil
		}
		below := sort.SearchFloat64s(sorted, numbers[item])
		for _, bands := range []int{3, 10} {
			tags = append(tags, fmt.Sprintf("band %d of %d", 1+bands*below/len(sorted), bands))
		}
		return tags
	}
}
