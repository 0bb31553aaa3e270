package frames

import (
	"math"
	"runtime"
	"slices"

	"github.com/go-gota/gota/series"
)

// codes numbers the values of a column, or of several, in ascending order. Grouping, sorting and joining
// then work on small integers.
type codes struct {
	of       []int32 // for each row, from 0 to distinct; distinct itself stands for a missing value
	distinct int
}

// size counts the possible codes, that of a missing value included.
func (c codes) size() int { return c.distinct + 1 }

func (c codes) missing(row int) bool { return int(c.of[row]) == c.distinct }

// unset marks a missing value until the number of distinct values is known.
const unset = -1

// encode serves where only equality matters, so that an order in doubt does no harm.
func encode(column series.Series) codes {
	c, _ := encodeInOrder(column)
	return c
}

// encodeInOrder also reports numbers or dates whose order is in doubt. Their codes then follow the text.
func encodeInOrder(column series.Series) (codes, error) {
	switch column.Type() {
	case series.String:
		r := readText(column)
		return r.codes(), r.doubt()
	case series.Float:
		return encodeNumbers(column, floatKey), nil
	}
	return encodeNumbers(column, intKey), nil // a float would merge large whole numbers
}

// share is the number of rows that each thread numbers by itself, before their dictionaries are merged.
func share(rows int) int { return max(blockRows, rows/runtime.GOMAXPROCS(0)+1) }

// dictionary numbers keys in order of first appearance.
type dictionary struct {
	keys    []uint64
	numbers map[uint64]int32
	recent  [1 << recentBits]int32 // by hash: the number last found there, which spares most searches of the map
}

const recentBits = 14

func (d *dictionary) add(key uint64) int32 {
	const goldenRatio = 0x9e3779b97f4a7c15 // Fibonacci hashing
	recent := &d.recent[key*goldenRatio>>(64-recentBits)]
	if int(*recent) < len(d.keys) && d.keys[*recent] == key {
		return *recent
	}
	number, known := d.numbers[key]
	if !known {
		number = int32(len(d.keys))
		d.numbers[key] = number
		d.keys = append(d.keys, key)
	}
	*recent = number
	return number
}

const signBit = 1 << 63

// floatKey and intKey turn a number into a key that sorts as the number does. They report whether there is one.
func floatKey(e series.Element) (key uint64, known bool) {
	x := e.Float()
	if x < 0 {
		return ^math.Float64bits(x), true
	}
	return math.Float64bits(x) | signBit, !math.IsNaN(x) // so −0 is 0
}

func intKey(e series.Element) (key uint64, known bool) {
	if e.IsNA() {
		return 0, false
	}
	return uint64(intOf(e)) ^ signBit, true
}

func encodeNumbers(column series.Series, keyOf func(series.Element) (uint64, bool)) codes {
	of := make([]int32, column.Len())
	size := share(len(of))
	found := make([][]uint64, len(of)/size+1)
	inBlocks(len(of), size, func(lo, hi int) {
		numbers := dictionary{numbers: map[uint64]int32{}}
		for row := lo; row < hi; row++ {
			of[row] = unset
			if key, known := keyOf(column.Elem(row)); known {
				of[row] = numbers.add(key)
			}
		}
		found[lo/size] = numbers.keys
	})
	keys := slices.Concat(found...)
	slices.Sort(keys)
	keys = slices.Compact(keys)
	positions := make([][]int32, len(found))
	inBlocks(len(found), 1, func(k, _ int) {
		positions[k] = make([]int32, len(found[k]))
		for number, key := range found[k] {
			position, _ := slices.BinarySearch(keys, key)
			positions[k][number] = int32(position)
		}
	})
	return renumber(of, size, positions, len(keys))
}

// renumber turns each block's own numbers into positions in the merged dictionary.
func renumber(of []int32, size int, positions [][]int32, distinct int) codes {
	inBlocks(len(of), size, func(lo, hi int) {
		position := positions[lo/size]
		for row := lo; row < hi; row++ {
			if of[row] == unset {
				of[row] = int32(distinct)
			} else {
				of[row] = position[of[row]]
			}
		}
	})
	return codes{of, distinct}
}

// encodeAll numbers the combinations of several columns' values, in the order of the first column, then
// of the second, and so on.
func encodeAll(columns []series.Series) codes {
	all := encode(columns[0])
	for _, column := range columns[1:] {
		all = combine(all, encode(column))
	}
	return all
}

// combine numbers the pairs of codes that occur. A pair counts as a value even if a part of it is missing.
func combine(first, second codes) codes {
	order := first.sort(second.sort(nil))
	pairs := codes{of: make([]int32, len(order))}
	for k, row := range order {
		if k == 0 || first.of[row] != first.of[order[k-1]] || second.of[row] != second.of[order[k-1]] {
			pairs.distinct++
		}
		pairs.of[row] = int32(pairs.distinct - 1)
	}
	return pairs
}

// mostBuckets is how many codes one pass of a counting sort handles well.
const mostBuckets = 1 << 17

// absorb makes c a key that sorts by first and then by c, if the two are small enough for one pass.
// Not all of its codes occur.
func (c *codes) absorb(first codes) bool {
	if c.size()*first.size() > mostBuckets {
		return false
	}
	size := int32(c.size())
	for row, code := range first.of {
		c.of[row] += code * size
	}
	c.distinct = c.size()*first.size() - 1
	return true
}

// reverse makes the order descending. Missing values stay last.
func (c codes) reverse() {
	for row, code := range c.of {
		if !c.missing(row) {
			c.of[row] = int32(c.distinct) - 1 - code
		}
	}
}

// counts is the number of rows that have each code.
func (c codes) counts() []int {
	counts := make([]int, c.size())
	for _, code := range c.of {
		counts[code]++
	}
	return counts
}

// starts is where each code's rows begin in the result of sort. Its last entry is the number of rows.
func (c codes) starts() []int {
	starts := make([]int, c.size()+1)
	for code, count := range c.counts() {
		starts[code+1] = starts[code] + count
	}
	return starts
}

// sort is a stable counting sort of a permutation of the rows, or of the rows as they stand if that is nil.
func (c codes) sort(rows []int) []int {
	next := c.starts()
	sorted := make([]int, len(c.of))
	for row := range sorted {
		if rows != nil {
			row = rows[row]
		}
		code := c.of[row]
		sorted[next[code]] = row
		next[code]++
	}
	return sorted
}

// firstRows lists, in the order of the codes that occur, the first row that has each.
func (c codes) firstRows() []int {
	first := slices.Repeat([]int{unset}, c.size())
	for row, code := range slices.Backward(c.of) {
		first[code] = row
	}
	if first[c.distinct] == unset {
		return first[:c.distinct]
	}
	return first
}

func everyRow(n int) []int {
	rows := make([]int, n)
	for row := range rows {
		rows[row] = row
	}
	return rows
}
