package ids

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strconv"
)

// order lists the positions of names in the order of Compare. Most comparisons are settled by a number
// that stands for each name, without reading its text.
func order(names []string) []int32 {
	type entry struct {
		rank     uint64
		position int32
	}
	shared := sharedPrefix(names)
	entries := make([]entry, len(names))
	for k, name := range names {
		entries[k] = entry{rankOf(name, shared), int32(k)}
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if a.rank != b.rank {
			return cmp.Compare(a.rank, b.rank)
		}
		return Compare(names[a.position], names[b.position])
	})
	positions := make([]int32, len(names))
	for k, e := range entries {
		positions[k] = e.position
	}
	return positions
}

// sharedPrefix counts the bytes with which all the names start that are not whole numbers.
func sharedPrefix(names []string) int {
	prefix, found := "", false
	for _, name := range names {
		if isDigits(name) {
			continue
		}
		if !found {
			prefix, found = name, true
		}
		for len(name) < len(prefix) || name[:len(prefix)] != prefix {
			prefix = prefix[:len(prefix)-1]
		}
	}
	return len(prefix)
}

// rankOf never falls as names rise. Whole numbers rank by their length and then their value, and other text
// above them, by its first bytes after the shared ones.
func rankOf(name string, shared int) uint64 {
	const text = 1 << 63
	const mostDigits, valueBits = 17, 57
	if !isDigits(name) {
		var first [8]byte
		copy(first[:], name[shared:])
		return text | binary.BigEndian.Uint64(first[:])>>1
	}
	if len(name) > mostDigits {
		return text - 1
	}
	value, _ := strconv.ParseUint(name, 10, 64) // it is digits, and short enough
	return uint64(len(name))<<valueBits | value
}
