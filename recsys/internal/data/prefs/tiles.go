package prefs

import (
	"context"
	"math"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
)

// LogLimit bounds |log γ|. Without a prior, an item that never loses would grow without end.
const LogLimit = 18

// Bounded holds a log γ within ±LogLimit.
func Bounded(logGamma float32) float32 {
	if logGamma*logGamma > LogLimit*LogLimit { // one branch, and seldom taken: min and max are slower
		return float32(math.Copysign(LogLimit, float64(logGamma)))
	}
	return logGamma
}

// Tiles runs pLPA's E-step over every pair of one order. It lays the items out class by class, so
// that the losers to an item are one run of memory, and vector instructions go along that run.
type Tiles struct {
	classes int // rounded up to even; a spare class has no weight
	data    []float32
}

// NewTiles makes scratch space for a mixture of the given size.
func NewTiles(classes int) *Tiles { return &Tiles{classes: classes + classes%2} }

// Resize makes room for an order of n items.
func (t *Tiles) Resize(n int) {
	if size := (n/simd.TileItems + 1) * t.classes * simd.TileClass; size > len(t.data) {
		t.data = simd.Make(size)
		copy(t.data, slices.Repeat([]float32{1}, size)) // the kernel reads past a run's end, and must find a valid γ
	}
}

// from is the data from order position a on.
func (t *Tiles) from(a int) []float32 {
	return t.data[a/simd.TileItems*t.classes*simd.TileClass+a%simd.TileItems:]
}

// Set gives the item at position a its γ in each class, and clears its totals. mix is P(z|u).
func (t *Tiles) Set(a int, gamma, mix []float32) {
	item := t.from(a)
	mix = mix[:t.classes]
	for z, strength := range gamma[:len(mix)] {
		class := item[z*simd.TileClass:][:simd.TileDenoms+1]
		class[simd.TileGamma] = strength
		class[simd.TileWeight] = strength * mix[z]
		class[simd.TileWins], class[simd.TileDenoms] = 0, 0
	}
}

// Totals is the W and the denominator of eq. 24 that the item at position a gathered in class z.
func (t *Tiles) Totals(a, z int) (wins, denom float32) {
	class := t.from(a)[z*simd.TileClass:]
	return class[simd.TileWins], class[simd.TileDenoms]
}

// AddTotals adds every class's Totals to wins and denoms, and its W to counts as well.
func (t *Tiles) AddTotals(a int, wins, denoms, counts []float64) {
	item := t.from(a)
	wins, denoms = wins[:len(counts)], denoms[:len(counts)]
	for z := range counts {
		denom := float64(item[z*simd.TileClass+simd.TileDenoms])
		won := float64(item[z*simd.TileClass+simd.TileWins])
		wins[z] += won
		denoms[z] += denom
		counts[z] += won
	}
}

// Expect visits every pair, and returns their log-likelihood. It gives up if ctx ends, since one
// user can have a billion pairs.
func (t *Tiles) Expect(ctx context.Context, beaten []int32) (logLikelihood float64) {
	for lo, hi := range Ties(beaten) {
		for a, end := lo, 0; a < hi; a = end {
			end = min(hi, (a/simd.TileItems+1)*simd.TileItems)
			if lo > simd.TileItems && ctx.Err() != nil {
				return logLikelihood
			}
			for j := 0; j < lo; j += simd.TileItems {
				logLikelihood += simd.PairBlock(t.from(a), end-a, t.from(j), min(lo-j, simd.TileItems), t.classes)
			}
		}
	}
	return logLikelihood
}
