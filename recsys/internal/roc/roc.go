// Package roc finds an exact ROC curve while holding only the positives' scores. The negatives, which
// may be most of a huge table, stream past and are counted between and on those scores.
package roc

import (
	"math"
	"slices"
)

// Ladder holds the distinct scores of the positives, rising.
type Ladder struct {
	rungs     []float64
	positives []int   // on each rung
	first     []int32 // the first rung in each bucket or above it
}

const bucketBits = 18

// bucket keeps the order of scores, and is finest where floats are.
func bucket(score float64) uint32 {
	bits := math.Float32bits(float32(score) + 0) // adding 0 turns −0 into 0
	return (bits ^ (uint32(int32(bits)>>31) | 1<<31)) >> (32 - bucketBits)
}

// NewLadder sorts the scores in place.
func NewLadder(positives []float64) *Ladder {
	slices.Sort(positives)
	l := &Ladder{first: make([]int32, 1<<bucketBits+1)}
	for k, score := range positives {
		if k == 0 || score != positives[k-1] {
			l.rungs, l.positives = append(l.rungs, score), append(l.positives, 0)
			l.first[bucket(score)+1]++
		}
		l.positives[len(l.rungs)-1]++
	}
	for b := range 1 << bucketBits {
		l.first[b+1] += l.first[b]
	}
	return l
}

// Tally counts negatives: those just below rung k at 2k, and those on it at 2k+1.
type Tally []int

// NewTally returns a tally of no negatives.
func (l *Ladder) NewTally() Tally { return make(Tally, 2*len(l.rungs)+1) }

// Count adds a negative to a tally.
func (l *Ladder) Count(t Tally, score float64) {
	b := bucket(score)
	k, end := int(l.first[b]), int(l.first[b+1])
	for hi := end; k < hi; {
		if middle := (k + hi) / 2; l.rungs[middle] < score {
			k = middle + 1
		} else {
			hi = middle
		}
	}
	if k < end && l.rungs[k] == score {
		t[2*k+1]++
	} else {
		t[2*k]++
	}
}

// Point is a corner of the curve: how many negatives and positives are called positive.
type Point struct {
	False, True int
	Threshold   float64 // the lowest score of those positives; +Inf if there is none
}

// Curve runs from calling nothing positive to calling everything so. Tied scores make a slanted segment.
type Curve []Point

// Curve joins tallies that between them hold every negative.
func (l *Ladder) Curve(tallies ...Tally) Curve {
	at := Point{Threshold: math.Inf(1)}
	curve := Curve{at}
	for slot := 2 * len(l.rungs); slot >= 0; slot-- {
		for _, t := range tallies {
			at.False += t[slot]
		}
		if slot%2 == 1 {
			at.True, at.Threshold = at.True+l.positives[slot/2], l.rungs[slot/2]
		}
		if at != curve[len(curve)-1] {
			curve = append(curve, at)
		}
	}
	return curve
}

// Totals counts all negatives and all positives.
func (c Curve) Totals() (negatives, positives float64) {
	return float64(c[len(c)-1].False), float64(c[len(c)-1].True)
}

// MinimumError is the least share of mistakes that any threshold makes, and the highest such threshold.
func (c Curve) MinimumError() (rate, threshold float64) {
	best := slices.MinFunc(c, func(a, b Point) int { return (a.False - a.True) - (b.False - b.True) })
	negatives, positives := c.Totals()
	return (float64(best.False-best.True) + positives) / (negatives + positives), best.Threshold
}

// BalancedError is the rate at which the curve has as large a share of false positives as of false
// negatives. Ties at that threshold are split.
func (c Curve) BalancedError() float64 {
	negatives, positives := c.Totals()
	excess := func(p Point) float64 { return float64(p.False)/negatives + float64(p.True)/positives - 1 }
	k := slices.IndexFunc(c, func(p Point) bool { return excess(p) >= 0 })
	a, b := c[k-1], c[k]
	return (float64(a.False) + float64(b.False-a.False)*excess(a)/(excess(a)-excess(b))) / negatives
}

// AUC is the chance that a positive outscores a negative, with a tie counted as half.
func (c Curve) AUC() float64 {
	area := 0.0
	for k, p := range c[1:] {
		area += float64(p.False-c[k].False) * float64(p.True+c[k].True) / 2
	}
	negatives, positives := c.Totals()
	return area / negatives / positives
}
