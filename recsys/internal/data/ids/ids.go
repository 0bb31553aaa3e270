// Package ids maps users' and items' text ids to dense integers.
package ids

import (
	"cmp"
	"slices"
	"strings"
	"sync"
)

// Unknown is the position of an id that an Index does not hold.
const Unknown = -1

// Every lists the positions of n ids: 0, 1, 2 and so on.
func Every(n int) []int32 {
	all := make([]int32, n)
	for i := range all {
		all[i] = int32(i)
	}
	return all
}

// Descending lists positions from that of the largest value to that of the smallest. Equal values keep their order.
func Descending[Position int | int32, T cmp.Ordered](values []T) []Position {
	order := make([]Position, len(values))
	for k := range order {
		order[k] = Position(k)
	}
	slices.SortStableFunc(order, func(a, b Position) int { return cmp.Compare(values[b], values[a]) })
	return order
}

// Index is an immutable list of distinct ids. A nil Index is empty.
type Index struct {
	names     []string
	positions func() map[string]int32
}

// New indexes names, which must be distinct, in the order given.
func New(names []string) *Index {
	// Most indices that a split makes are never searched, so the map waits for its first use.
	return &Index{names, sync.OnceValue(func() map[string]int32 {
		positions := make(map[string]int32, len(names))
		for i, name := range names {
			positions[name] = int32(i)
		}
		return positions
	})}
}

// Len is the number of ids.
func (x *Index) Len() int { return len(x.Names()) }

// Name is the id at position i.
func (x *Index) Name(i int) string { return x.names[i] }

// Names lists every id. The caller must not change it.
func (x *Index) Names() []string {
	if x == nil {
		return nil
	}
	return x.names
}

// List is a copy of Names. It is never nil, which a request would take for "all".
func (x *Index) List() []string { return append([]string{}, x.Names()...) }

// NamesAt lists the ids at the given positions.
func (x *Index) NamesAt(positions []int32) []string {
	names := make([]string, len(positions))
	for n, i := range positions {
		names[n] = x.names[i]
	}
	return names
}

// Find is the position of name, or Unknown.
func (x *Index) Find(name string) int {
	if x == nil {
		return Unknown
	}
	if i, ok := x.positions()[name]; ok {
		return int(i)
	}
	return Unknown
}

// FindAll is Find for each name.
func (x *Index) FindAll(names []string) []int32 {
	found := make([]int32, len(names))
	for n, name := range names {
		found[n] = int32(x.Find(name))
	}
	return found
}

// NotIn lists the names that another index lacks.
func (x *Index) NotIn(other *Index) []string {
	return slices.DeleteFunc(x.List(), func(name string) bool { return other.Find(name) != Unknown })
}

// Union indexes the ids of both a and b, in the order of Compare.
func Union(a, b *Index) *Index {
	names := slices.Concat(a.Names(), b.Names())
	slices.SortFunc(names, Compare)
	return New(slices.Compact(names))
}

// Compare orders ids as people expect: 2 before 10, and whole numbers before other text.
func Compare(a, b string) int {
	switch x, y := isDigits(a), isDigits(b); {
	case x && y:
		return cmp.Or(len(a)-len(b), strings.Compare(a, b))
	case x:
		return -1
	case y:
		return 1
	}
	return strings.Compare(a, b)
}

func isDigits(s string) bool {
	for i := range len(s) {
		if s[i]-'0' > 9 {
			return false
		}
	}
	return s != ""
}
