package neighbours

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// Pseudo-ratings that pull each bias towards zero.
const itemPrior, userPrior = 10, 5

// baseline predicts a rating as the mean, plus a bias of the user and one of the item.
type baseline struct {
	mean, spread float64
	item         []float64
}

func newBaseline(pool Ratings) baseline {
	mean, spread := stat.PopMeanStdDev(pool.Val, nil)
	b := baseline{mean, cmp.Or(spread, 1), make([]float64, pool.Cols)}
	counts := pool.ColumnCounts()
	const sweeps = 4
	for range sweeps {
		totals := make([]float64, pool.Cols)
		for u := range pool.Rows() {
			items, ratings := pool.Row(u)
			level := b.level(items, ratings)
			for k, i := range items {
				totals[i] += ratings[k] - level
			}
		}
		for i, total := range totals {
			b.item[i] = total / (float64(counts[i]) + itemPrior)
		}
	}
	return b
}

// level is a user's expected rating of an average item.
func (b baseline) level(items []int32, ratings []float64) float64 {
	total := 0.0
	for k, i := range items {
		total += ratings[k] - b.mean - b.item[i]
	}
	return b.mean + total/(float64(len(items))+userPrior)
}

// score gives the population's ranking, at the user's level.
func (b baseline) score(u User, items []int32, out []float64) {
	level := b.level(u.Items, u.Ratings)
	for k, i := range items {
		out[k] = level + lookUp(b.item, i)
	}
}

func (b baseline) of(u User, item int32) float64 { return b.level(u.Items, u.Ratings) + b.item[item] }

// residuals appends how far each rating is from the baseline, in units of the ratings' spread.
func (b baseline) residuals(out []float32, items []int32, ratings []float64) []float32 {
	level := b.level(items, ratings)
	scale := 1 / b.spread
	if indifferent(ratings) {
		scale = 0
	}
	for k, i := range items {
		out = append(out, float32((ratings[k]-level-b.item[i])*scale))
	}
	return out
}

func (b baseline) allResiduals(pool Ratings) sparse.Matrix[float32] {
	all := sparse.Matrix[float32]{Pattern: pool.Pattern, Val: make([]float32, 0, pool.Len())}
	for u := range pool.Rows() {
		items, ratings := pool.Row(u)
		all.Val = b.residuals(all.Val, items, ratings)
	}
	return all
}

// normPrior is added to each row's sum of squares, so that a row with few ratings is like no other.
const normPrior = 20.0

func inverseNorm(row []float32) float32 {
	squares := normPrior
	for _, x := range row {
		squares += float64(x * x)
	}
	return float32(1 / math.Sqrt(squares))
}
