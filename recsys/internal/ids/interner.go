package ids

import (
	"slices"
	"strings"
)

// Interner numbers ids in order of first appearance. Its zero value is ready to use.
type Interner struct {
	names   []string
	numbers map[string]int32
}

// Add returns name's number.
func (t *Interner) Add(name string) int32 {
	n, ok := t.numbers[name]
	if !ok {
		if t.numbers == nil {
			t.numbers = map[string]int32{}
		}
		n, name = int32(len(t.names)), strings.Clone(name) // name may be part of a large buffer
		t.numbers[name] = n
		t.names = append(t.names, name)
	}
	return n
}

// Sorted indexes the ids in the order of Compare, so that nothing depends on the order in which they
// came, and turns the numbers that Add gave into positions in that index, in place.
func (t *Interner) Sorted(numbers ...[]int32) *Index {
	names := slices.Clone(t.names)
	slices.SortFunc(names, Compare)
	index := New(names)
	position := index.FindAll(t.names)
	for _, list := range numbers {
		for k, n := range list {
			list[k] = position[n]
		}
	}
	return index
}
