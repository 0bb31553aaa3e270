package plpa

import (
	"math"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
)

// Sharpen multiplies the log-odds of a chance by a slope. The order of chances stays, as does
// P(i ≻ j) + P(j ≻ i) = 1.
func Sharpen(chance, slope float64) float64 {
	chance = min(chance, 1) // a mix may add up to a rounding error more
	return 1 / (1 + math.Pow((1-chance)/chance, slope))
}

// MostSlope bounds a slope, and its inverse.
const MostSlope = 8

// Calibrate finds the slope for Sharpen that best predicts held-out pairs: temperature scaling (Guo et
// al. 2017). chances are those that the model gave to their winners. A prior holds the slope near 1.
func Calibrate(chances []float64) (slope float64) {
	const (
		precision  = 4 // of the prior
		bisections = 16
	)
	logOdds := make([]float64, len(chances))
	for k, chance := range chances {
		chance = min(max(chance, leastShare), 1-leastShare)
		logOdds[k] = math.Log(chance / (1 - chance))
	}
	low, high := 1.0/MostSlope, float64(MostSlope)
	for range bisections {
		slope = (low + high) / 2
		gradient := precision * (1 - slope)
		for _, x := range logOdds {
			gradient += x / (1 + math.Exp(slope*x))
		}
		if gradient > 0 {
			low = slope
		} else {
			high = slope
		}
	}
	return slope
}

// HeldOutChances lists the chances that prefers gives to the winners of pairs of held-out ratings, of items
// that the model knows. Each rating is paired with a few others, so that heavy users do not swamp the rest.
func HeldOutChances(heldOut scoring.Data, known *ids.Index, prefers func(user string, i, j int32) float64) (chances []float64) {
	const partners, mostPairs = 4, 100_000
	numbers := known.FindAll(heldOut.Items.Names())
	pairable := heldOut.Where(ids.Every(heldOut.Rows()), func(k int) bool { return numbers[heldOut.Col[k]] != ids.Unknown })
	ids.Renumber(pairable.Col, numbers)
	for u := 0; u < pairable.Rows() && len(chances) < mostPairs; u++ {
		user := heldOut.Users.Name(u)
		items, ratings := pairable.Row(u)
		stride := len(items)/(2*partners) + 1 // partners lie far apart, since items with near ids may be alike
		for a := range items {
			for b := a + stride; b < len(items); b += stride {
				switch {
				case ratings[a] > ratings[b]:
					chances = append(chances, prefers(user, items[a], items[b]))
				case ratings[a] < ratings[b]:
					chances = append(chances, prefers(user, items[b], items[a]))
				}
			}
		}
	}
	return chances
}
