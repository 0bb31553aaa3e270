package metrics

import (
	"math"
	"slices"
)

// Index holds the distinct scores of the positives, rising. They are enough for an exact ROC curve: the
// negatives, which may be most of a huge table, stream past and are counted between and on them.
type Index struct {
	thresholds []float64
	positives  []int   // on each threshold
	first      []int32 // the first threshold in each bucket or above it
}

const bucketBits = 18

// bucket keeps the order of scores, and is finest where floats are.
func bucket(score float64) uint32 {
	bits := math.Float32bits(float32(score) + 0) // adding 0 turns −0 into 0
	return (bits ^ (uint32(int32(bits)>>31) | 1<<31)) >> (32 - bucketBits)
}

// NewIndex sorts the scores in place.
func NewIndex(positives []float64) *Index {
	slices.Sort(positives)
	x := &Index{first: make([]int32, 1<<bucketBits+1)}
	for k, score := range positives {
		if k == 0 || score != positives[k-1] {
			x.thresholds = append(x.thresholds, score)
			x.positives = append(x.positives, 0)
			x.first[bucket(score)+1]++
		}
		x.positives[len(x.thresholds)-1]++
	}
	for b := range 1 << bucketBits {
		x.first[b+1] += x.first[b]
	}
	return x
}

// Tally counts negatives: those just below threshold k at 2k, and those on it at 2k+1.
type Tally []int

// NewTally returns a tally of no negatives.
func (x *Index) NewTally() Tally { return make(Tally, 2*len(x.thresholds)+1) }

// Count adds a negative to a tally.
func (x *Index) Count(t Tally, score float64) {
	b := bucket(score)
	k, end := int(x.first[b]), int(x.first[b+1])
	for hi := end; k < hi; {
		if middle := (k + hi) / 2; x.thresholds[middle] < score {
			k = middle + 1
		} else {
			hi = middle
		}
	}
	if k < end && x.thresholds[k] == score {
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
func (x *Index) Curve(tallies ...Tally) Curve {
	at := Point{Threshold: math.Inf(1)}
	curve := Curve{at}
	for slot := 2 * len(x.thresholds); slot >= 0; slot-- {
		for _, t := range tallies {
			at.False += t[slot]
		}
		if slot%2 == 1 {
			at.True += x.positives[slot/2]
			at.Threshold = x.thresholds[slot/2]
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

// CurveOf is the curve of cases that are all at hand: case k has labels[k] and scores[k].
func CurveOf(labels []bool, scores []float64) Curve {
	var positives []float64
	for k, score := range scores {
		if labels[k] {
			positives = append(positives, score)
		}
	}
	index := NewIndex(positives)
	tally := index.NewTally()
	for k, score := range scores {
		if !labels[k] {
			index.Count(tally, score)
		}
	}
	return index.Curve(tally)
}
