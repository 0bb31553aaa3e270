package build

import (
	"fmt"
	"math"
	"slices"
	"sort"
)

// LargestValue keeps sums of squared ratings far inside float32, and its inverse keeps them from vanishing.
const LargestValue = 1e12

// CheckValue refuses NaN, and a number too large to compute with.
func CheckValue(value float64) error {
	if math.Abs(value) <= LargestValue {
		return nil
	}
	return outOfRange(value)
}

func outOfRange(value float64) error {
	return fmt.Errorf("the value %v is not a number between %g and %g", value, -LargestValue, LargestValue)
}

// CheckSizes refuses ratings that are all too small to compute with, or have grown too large by summing.
func CheckSizes(values []float64) error {
	largest := 0.0
	for _, v := range values {
		size := math.Abs(v)
		if size <= largest {
			continue
		}
		if err := CheckValue(v); err != nil {
			return err
		}
		largest = size
	}
	if largest > 0 && largest < 1/LargestValue {
		return fmt.Errorf("no rating is larger than %g, which is too small to compute with: multiply them by a constant", largest)
	}
	return nil
}

// Outside is the position of the first value that is not on the scale, or -1.
func Outside(values []float64, scale [2]float64) int {
	return slices.IndexFunc(values, func(v float64) bool { return v < scale[0] || v > scale[1] })
}

// What tells a scale with outliers from a long tail or a wide scale.
const (
	fewestOnScale = 10   // ratings; fewer show no scale
	gapInWidths   = 2    // an outlier lies beyond so many widths of the scale,
	gapInSteps    = 10   // and so many of its steps besides
	upperShare    = 0.1  // of a scale's ratings are in its upper half; a long tail thins out sooner
	fewUpper      = 20   // ratings might be there by chance,
	clearShare    = 0.35 // unless they are this share
	mostCodes     = 3    // distinct outliers, if they are common, as codes for "no answer" are
	rareShare     = 0.01 // of the ratings, if they are many and various, as slips of the finger are
	scaleSample   = 1024
)

// ScaleWithOutliers finds the scale that most values are on, if the rest lie far from it, as a 999 does
// among ratings of 1 to 5.
func ScaleWithOutliers(values []float64) (scale [2]float64, found bool) {
	if len(values) <= fewestOnScale {
		return scale, false
	}
	// A sample with both extremes clears nearly all data without sorting it.
	low, high := values[0], values[0]
	for _, v := range values {
		if v < low {
			low = v
		}
		if v > high {
			high = v
		}
	}
	sample := []float64{low, high}
	for k := 0; k < len(values); k += len(values)/scaleSample + 1 {
		sample = append(sample, values[k])
	}
	slices.Sort(sample)
	if lo, hi := centralCluster(sample); hi-lo == len(sample) {
		return scale, false
	}

	sorted := slices.Clone(values)
	slices.Sort(sorted)
	lo, hi := centralCluster(sorted)
	cluster := sorted[lo:hi]
	outliers := slices.Concat(sorted[:lo], sorted[hi:])
	scale = [2]float64{cluster[0], cluster[len(cluster)-1]}
	upper := len(cluster) - firstAbove(cluster, (scale[0]+scale[1])/2)
	share := float64(upper) / float64(len(cluster))
	bounded := len(cluster) >= fewestOnScale && (share >= clearShare || share >= upperShare && upper > fewUpper)
	rare := float64(len(outliers)) <= rareShare*float64(len(values))
	return scale, len(outliers) > 0 && bounded && (rare || len(slices.Compact(outliers)) <= mostCodes)
}

// centralCluster grows a range from the median, by the nearest value each time, until it holds most
// of the values and the nearest other one is far away.
func centralCluster(sorted []float64) (lo, hi int) {
	median := sorted[len(sorted)/2]
	lo, hi = sort.SearchFloat64s(sorted, median), firstAbove(sorted, median)
	for steps := 0; hi-lo < len(sorted); steps++ {
		below, above := math.Inf(1), math.Inf(1)
		if lo > 0 {
			below = sorted[lo] - sorted[lo-1]
		}
		if hi < len(sorted) {
			above = sorted[hi] - sorted[hi-1]
		}
		width := sorted[hi-1] - sorted[lo]
		if steps > 0 && 2*(hi-lo) > len(sorted) && min(below, above) > gapInWidths*width+gapInSteps*width/float64(steps) {
			break
		}
		if below < above {
			lo = sort.SearchFloat64s(sorted, sorted[lo-1])
		} else {
			hi = firstAbove(sorted, sorted[hi])
		}
	}
	return lo, hi
}

func firstAbove(sorted []float64, x float64) int {
	return sort.Search(len(sorted), func(k int) bool { return sorted[k] > x })
}
