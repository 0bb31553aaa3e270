package ids

import (
	"slices"
	"unsafe"
)

// smallIDs bounds the whole-number ids that are looked up in a slice, which is faster than hashing.
const smallIDs = 1 << 22

// Interner numbers ids in order of first appearance. Its zero value is ready to use.
type Interner struct {
	names  []string
	text   []byte  // holds the latest names, which saves allocating each
	small  []int32 // at the value of a small whole-number id: its number plus one
	slots  slots   // of the other ids
	hashed int     // how many those are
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
		return t.addSmall(name, value)
	}
	head, tail := keyOf(name)
	return t.addKeyed(name, head, tail)
}

func (t *Interner) addSmall(name string, value int) int32 {
	if value >= len(t.small) {
		t.small = append(t.small, make([]int32, value+1-len(t.small))...)
	}
	if t.small[value] == 0 {
		t.small[value] = t.insert(name) + 1
	}
	return t.small[value] - 1
}

func (t *Interner) addKeyed(name string, head uint64, tail uint32) int32 {
	if 2*t.hashed >= len(t.slots) {
		t.slots = t.slots.doubled()
	}
	e := t.slots.find(name, head, tail, t.names)
	if e.number == 0 {
		*e = slot{head, tail, t.insert(name) + 1}
		t.hashed++
	}
	return e.number - 1
}

// insert copies name, which may be part of a large buffer.
func (t *Interner) insert(name string) int32 {
	const mostText = 16 << 10
	if len(name) > cap(t.text)-len(t.text) {
		t.text = make([]byte, 0, len(name)+min(2*cap(t.text), mostText))
	}
	start := len(t.text)
	t.text = append(t.text, name...)
	if len(t.names) == cap(t.names) {
		t.names = slices.Grow(t.names, len(t.names)) // append would grow a long list by only a quarter
	}
	t.names = append(t.names, unsafe.String(unsafe.SliceData(t.text[start:]), len(name))) // those bytes are never written again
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
		var list List
		list.Begin(all, make([]int32, interners[k].Len()))
		for _, name := range interners[k].names {
			list.Add(name)
		}
		positions[k] = list.Numbers()
	}
	names := make([]string, all.Len())
	positions[0] = make([]int32, all.Len())
	for position, number := range all.sortedNumbers() {
		names[position] = all.names[number]
		positions[0][number] = int32(position)
	}
	for _, list := range positions[1:] {
		Renumber(list, positions[0])
	}
	return New(names), positions
}

// sortedNumbers need not compare ids that are all small numbers, and not too sparse: their slice is in order.
func (t *Interner) sortedNumbers() []int32 {
	const slotsPerID = 256 // about as quick to pass over as one id is to sort
	if t.hashed > 0 || len(t.small) > slotsPerID*len(t.names) {
		return order(t.names)
	}
	numbers := make([]int32, 0, len(t.names))
	for _, number := range t.small {
		if number > 0 {
			numbers = append(numbers, number-1)
		}
	}
	return numbers
}

// Renumber replaces each n in list by positions[n].
func Renumber(list, positions []int32) {
	for k, n := range list {
		list[k] = positions[n]
	}
}
