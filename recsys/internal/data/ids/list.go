package ids

import "slices"

// run is how many ids a List looks up together.
const run = 64

// List turns ids into their numbers in an Interner. On many ids it is several times as fast as Interner.Add,
// as it waits for the memory of a whole run of them at once. New ids may be numbered in another order.
type List struct {
	interner *Interner
	known    int // ids, before the list began
	numbers  []int32

	waiting int
	keys    [run]slot // each with its position in the list as its number
	names   [run]string
	sink    int32 // keeps the compiler from dropping the early reads
}

// Begin starts a list, whose numbers fill room.
func (l *List) Begin(t *Interner, room []int32) {
	l.interner = t
	l.known = t.Len()
	l.numbers = room[:0]
}

// Add appends an id, which must not change until Numbers is called.
func (l *List) Add(name string) {
	if value, ok := smallValue(name); ok {
		l.numbers = append(l.numbers, l.interner.addSmall(name, value))
		return
	}
	head, tail := keyOf(name)
	l.keys[l.waiting] = slot{head, tail, int32(len(l.numbers))}
	l.names[l.waiting] = name
	l.numbers = append(l.numbers, Unknown)
	l.waiting++
	if l.waiting == run {
		l.lookUp()
	}
}

// lookUp first reads where each search starts. No branch waits for those reads, so they all overlap.
func (l *List) lookUp() {
	t, keys := l.interner, l.keys[:l.waiting]
	if t.hashed > 0 {
		var sum int32
		for _, key := range keys {
			sum += t.slots[t.slots.home(key.head, key.tail)].number
		}
		l.sink = sum
	}
	for k, key := range keys {
		l.numbers[key.number] = t.addKeyed(l.names[k], key.head, key.tail)
	}
	l.waiting = 0
}

// Numbers lists the number of each id.
func (l *List) Numbers() []int32 {
	l.lookUp()
	return l.numbers
}

// Check checks the ids that the list brought to its Interner, and gives the position of the first that fails.
func (l *List) Check() (at int, err error) {
	numbers := l.Numbers()
	for number := int32(l.known); int(number) < l.interner.Len(); number++ {
		if err := Check(l.interner.Name(number)); err != nil {
			return slices.Index(numbers, number), err
		}
	}
	return 0, nil
}
