package ids

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
)

// slots is a hash table of ids, with linear probing. Unlike a map, it holds a short id in place, so that
// a search reads memory once, and it can fetch the places of many ids at a time.
type slots []slot

// slot is an id's key and its number plus one, or all zeros.
type slot struct {
	head   uint64
	tail   uint32
	number int32
}

// A key holds all of an id of up to inlineBytes, with its length in the top byte of the tail. Of a longer
// one it holds a hash.
const (
	inlineBytes = 11
	hashedTail  = 0xff << 24
)

// The seeds decide only where an id lies, and never its number.
var (
	textSeed           = maphash.MakeSeed()
	headSeed, tailSeed = rand.Uint64(), rand.Uint64()
)

// keyOf reads an id by loads that may overlap. Each compiles to one instruction.
func keyOf(name string) (head uint64, tail uint32) {
	n := len(name)
	length := uint32(n) << 24
	switch {
	case n > inlineBytes:
		return maphash.String(textSeed, name), hashedTail
	case n >= 8:
		return binary.LittleEndian.Uint64([]byte(name[:8])), length | binary.LittleEndian.Uint32([]byte(name[n-4:]))>>8
	case n >= 4:
		return uint64(binary.LittleEndian.Uint32([]byte(name[:4]))) | uint64(binary.LittleEndian.Uint32([]byte(name[n-4:])))<<32, length
	case n > 0:
		return uint64(name[0]) | uint64(name[n/2])<<8 | uint64(name[n-1])<<16, length
	}
	return 0, 0
}

// home is where the search for a key starts. The table's length is a power of 2.
func (s slots) home(head uint64, tail uint32) int {
	const golden = 0x9e3779b97f4a7c15
	high, low := bits.Mul64(head^headSeed, uint64(tail)^tailSeed)
	at, _ := bits.Mul64((high^low)*golden, uint64(len(s)))
	return int(at)
}

// find is the slot that holds an id, or else the empty one where it belongs. names are those numbered so far.
func (s slots) find(name string, head uint64, tail uint32, names []string) *slot {
	for at := s.home(head, tail); ; at = (at + 1) & (len(s) - 1) {
		e := &s[at]
		if e.number == 0 || e.head == head && e.tail == tail && (tail != hashedTail || names[e.number-1] == name) {
			return e
		}
	}
}

// doubled has the same ids, and twice the room.
func (s slots) doubled() slots {
	const fewest = 16
	larger := make(slots, max(2*len(s), fewest))
	for _, e := range s {
		if e.number == 0 {
			continue
		}
		at := larger.home(e.head, e.tail)
		for larger[at].number != 0 {
			at = (at + 1) & (len(larger) - 1)
		}
		larger[at] = e
	}
	return larger
}
