package ids

import (
	"slices"
	"strings"
)

// smallIDs bounds the whole-number ids that are looked up in a slice, which is faster than hashing.
const smallIDs = 1 << 22

// Interner numbers ids in order of first appearance. Its zero value is ready to use.
type Interner struct {
	names   []string
	numbers map[string]int32
	small   []int32 // at the value of a small whole-number id: its number plus one
}

// Len is the number of distinct ids.
func (t *Interner) Len() int { return len(t.names) }

// Name is the id that has the given number.
func (t *Interner) Name(number int32) string { return t.names[number] }

// Names lists the ids by their numbers. The caller must not change it.
func (t *Interner) Names() []string { return t.names }

// Add returns name's number.
func (t *Interner) Add(name string) int32 {
	if value, ok := smallValue(name); ok {
		if value >= len(t.small) {
			t.small = append(t.small, make([]int32, value+1-len(t.small))...)
		}
		if t.small[value] == 0 {
			t.small[value] = t.insert(name) + 1
		}
		return t.small[value] - 1
	}
	n, ok := t.numbers[name]
	if !ok {
		if t.numbers == nil {
			t.numbers = map[string]int32{}
		}
		n = t.insert(name)
		t.numbers[t.names[n]] = n
	}
	return n
}

func (t *Interner) insert(name string) int32 {
	t.names = append(t.names, strings.Clone(name)) // name may be part of a large buffer
	return int32(len(t.names) - 1)
}

// smallValue reads a number below smallIDs that has no leading zero: 007 is another id than 7.
func smallValue(name string) (value int, ok bool) {
	if len(name) == 0 || len(name) > 7 || name[0] == '0' && len(name) > 1 {
		return 0, false
	}
	for i := range len(name) {
		digit := name[i] - '0'
		if digit > 9 {
			return 0, false
		}
		value = value*10 + int(digit)
	}
	return value, value < smallIDs
}

// Sorted indexes the ids in the order of Compare, so that nothing depends on the order in which they
// came, and turns the numbers that Add gave into positions in that index, in place.
func (t *Interner) Sorted(numbers ...[]int32) *Index {
	index, positions := Merge(t)
	for _, list := range numbers {
		Renumber(list, positions[0])
	}
	return index
}

// Merge indexes the ids of all the interners in the order of Compare. positions[k][n] is the position
// of the id that interner k numbered n. The first interner takes in the others' ids.
func Merge(interners ...*Interner) (index *Index, positions [][]int32) {
	all := interners[0]
	positions = make([][]int32, len(interners))
	for k := 1; k < len(interners); k++ {
		positions[k] = make([]int32, interners[k].Len())
		for n, name := range interners[k].names {
			positions[k][n] = all.Add(name)
		}
	}
	names := all.sortedNames()
	positions[0] = make([]int32, len(names))
	for position, name := range names {
		positions[0][all.Add(name)] = int32(position)
	}
	for _, list := range positions[1:] {
		Renumber(list, positions[0])
	}
	return New(names), positions
}

// sortedNames need not compare ids that are all small numbers, and not too sparse: their slice is in order.
func (t *Interner) sortedNames() []string {
	const slotsPerID = 256 // about as quick to pass over as one id is to sort
	if len(t.numbers) > 0 || len(t.small) > slotsPerID*len(t.names) {
		names := slices.Clone(t.names)
		slices.SortFunc(names, Compare)
		return names
	}
	names := make([]string, 0, len(t.names))
	for _, number := range t.small {
		if number > 0 {
			names = append(names, t.names[number-1])
		}
	}
	return names
}

// Renumber replaces each n in list by positions[n].
func Renumber(list, positions []int32) {
	for k, n := range list {
		list[k] = positions[n]
	}
}
