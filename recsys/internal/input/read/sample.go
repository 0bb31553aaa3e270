package read

import (
	"slices"
	"strings"

	"github.com/prefbook/prefbook/recsys/internal/input/table"
)

// enoughRows is the fewest from which a share is judged.
const enoughRows = 12

// isRare reports whether so few of all may be slips: at most 2%.
func isRare(some, all int) bool { return 50*some <= all }

func setOf(cells []string) map[string]bool {
	set := make(map[string]bool, len(cells))
	for _, cell := range cells {
		set[cell] = true
	}
	return set
}

func isDistinct(cells []string) bool { return len(setOf(cells)) == len(cells) }

func overlap(a, b []string) bool {
	set := setOf(a)
	return slices.ContainsFunc(b, func(cell string) bool { return set[cell] })
}

func isNumber(cell string) bool {
	_, err := table.Numbers{}.Parse(cell)
	return err == nil
}

// allNumbers reports whether every cell that has a value is a number.
func allNumbers(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return !isNumber(cell) && !table.IsMissing(cell) })
}

func sortedSet(cells []string) []string { return slices.Compact(slices.Sorted(slices.Values(cells))) }

// distinctRows counts the first rows that differ in some columns.
func distinctRows(t *table.Table, columns ...int) int {
	seen := map[string]bool{}
	for _, row := range t.Head {
		key := ""
		for _, c := range columns {
			key += row.Cell(c) + "\x00"
		}
		seen[key] = true
	}
	return len(seen)
}

// isAmong looks for a cell in any case.
func isAmong(cell string, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return len(name) == len(cell) && strings.EqualFold(name, cell) })
}
