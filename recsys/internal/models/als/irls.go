package als

import (
	"context"
	"math"

	"github.com/prefbook/prefbook/recsys/internal/data/prefs"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
)

// largestGroup is the most ratings that are compared with each other. A heavier user's go in turn, in
// order of rating, to several groups, so that cost is linear in ratings.
const largestGroup = 96

// mostCurvature bounds the second derivative of one pair's log-likelihood.
const mostCurvature = 0.25

// reweighter turns one user's pairs into a weighted least-squares problem, as in iteratively reweighted
// least squares. A pair in a group of n weighs 1/(n − 1).
type reweighter struct {
	tiles  *prefs.Tiles
	beaten []int32
	gamma  []float32
}

func groupsFor(ratings int) int { return (ratings + largestGroup - 1) / largestGroup }

// group is the order of the items at positions g, g + groups, g + 2·groups and so on.
func (r *reweighter) group(beaten []int32, g, groups int) []int32 {
	r.beaten = r.beaten[:0]
	for a := g; a < len(beaten); a += groups {
		r.beaten = append(r.beaten, (beaten[a]-int32(g)+int32(groups)-1)/int32(groups))
	}
	return r.beaten
}

// setScales sets each rating's scale: the root of the most that its pairs' log-likelihood can curve.
func (r *reweighter) setScales(beaten []int32, scales []float32) {
	groups := groupsFor(len(beaten))
	for g := range groups {
		order := r.group(beaten, g, groups)
		for lo, hi := range prefs.Ties(order) {
			pairs := len(order) - (hi - lo)
			scale := float32(math.Sqrt(float64(pairs) / float64(max(len(order)-1, 1)) * mostCurvature))
			for a := lo; a < hi; a++ {
				scales[g+a*groups] = scale
			}
		}
	}
}

// setTargets sets the working targets, score + gradient/curvature, and returns the pairs' log-likelihood.
func (r *reweighter) setTargets(ctx context.Context, beaten []int32, scores, scales, targets []float32) (logLikelihood float64) {
	if r.tiles == nil {
		r.tiles = prefs.NewTiles(1)
	}
	r.gamma = append(r.gamma[:0], scores...)
	for a, score := range scores {
		r.gamma[a] = prefs.Bounded(score)
	}
	simd.Exp(r.gamma, r.gamma)
	groups := groupsFor(len(beaten))
	for g := range groups {
		order := r.group(beaten, g, groups)
		r.tiles.Resize(len(order))
		for a := range order {
			r.tiles.Set(a, []float32{r.gamma[g+a*groups], 1}, []float32{1, 0})
		}
		weight := 1 / float32(max(len(order)-1, 1))
		logLikelihood += float64(weight) * r.tiles.Expect(ctx, order) // pLPA's pass, with one class
		for a := range order {
			k := g + a*groups
			wins, denom := r.tiles.Totals(a, 0)
			targets[k] = scores[k]
			if scales[k] > 0 {
				targets[k] += weight * (wins - r.gamma[k]*denom) / (scales[k] * scales[k])
			}
		}
	}
	return logLikelihood
}
