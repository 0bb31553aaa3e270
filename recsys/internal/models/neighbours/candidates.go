package neighbours

import (
	"math"
	"math/bits"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
)

// candidates keeps the k heaviest of the users that are offered, in any order. Ties go to the lowest row.
type candidates struct {
	keys  []uint64 // a positive weight's bits above the row's complement, so that they order as integers
	floor float32  // an offer below this is in vain
}

// leastFloor keeps out the users who share nothing, and is not subnormal.
const leastFloor = 1e-30

// candidateRoom is how many are held before they are cut back to k.
func candidateRoom(k int) int { return k + k/2 + 1 }

// newCandidates makes n empty lists.
func newCandidates(n, k int) []candidates {
	room := candidateRoom(k)
	keys := make([]uint64, n*room)
	lists := make([]candidates, n)
	for i := range lists {
		lists[i] = candidates{keys[i*room:][:0:room], leastFloor}
	}
	return lists
}

func (c *candidates) offer(row int32, weight float32, k int, scratch *selection[uint64]) {
	c.add(uint64(math.Float32bits(weight))<<32|uint64(^uint32(row)), k, scratch)
}

func (c *candidates) add(key uint64, k int, scratch *selection[uint64]) {
	c.keys = append(c.keys, key)
	if len(c.keys) == cap(c.keys) {
		c.cut(k, scratch)
	}
}

// prefetch prepares for an offer. The lists of a join are far larger than any cache.
func (c *candidates) prefetch() { simd.Prefetch(c.keys[len(c.keys):][:1]) }

// takeOver moves another list's candidates to this one.
func (c *candidates) takeOver(other *candidates, k int, scratch *selection[uint64]) {
	for _, key := range other.keys {
		c.add(key, k, scratch)
	}
	other.keys = other.keys[:0]
}

func (c *candidates) cut(k int, scratch *selection[uint64]) {
	last, _ := scratch.kth(c.keys, k)
	kept := 0
	for _, key := range c.keys {
		c.keys[kept] = key
		kept += count(key >= last)
	}
	c.keys = c.keys[:kept]
	c.floor = math.Float32frombits(uint32(last >> 32))
}

// take returns the k heaviest in the order of their rows, once all have been offered.
func (c *candidates) take(k int, scratch *selection[uint64]) (rows []int32, weights []float32) {
	if len(c.keys) > k {
		c.cut(k, scratch)
	}
	for n, key := range c.keys {
		c.keys[n] = bits.RotateLeft64(key, 32)
	}
	slices.Sort(c.keys)
	rows = make([]int32, 0, len(c.keys))
	weights = make([]float32, 0, len(c.keys))
	for _, key := range slices.Backward(c.keys) {
		rows = append(rows, int32(^uint32(key>>32)))
		weights = append(weights, math.Float32frombits(uint32(key)))
	}
	return rows, weights
}
