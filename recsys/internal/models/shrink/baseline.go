package shrink

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// ItemPrior is the usual number of imaginary ratings that each item has at the overall mean.
const ItemPrior = 10

// ItemMeans is each item's mean rating, counting so many imaginary ones at the overall mean.
func ItemMeans(ratings sparse.Matrix[float64], prior float64) (means []float64, overall float64) {
	means = make([]float64, ratings.Cols)
	for k, i := range ratings.Col {
		means[i] += ratings.Val[k]
		overall += ratings.Val[k]
	}
	overall /= float64(ratings.Len())
	for i, n := range ratings.ColumnCounts() {
		means[i] = (means[i] + prior*overall) / (float64(n) + prior)
	}
	return means, overall
}

// Baseline predicts a standardised rating as a user's level plus an item's effect. It orders items
// exactly as their means do: effects that allow for users' levels, or for popularity, rank no better.
type Baseline struct {
	Mean, Spread float64
	Effects      []float64
	UserPrior    float64 // imaginary ratings that hold each user's level near zero
}

// NewBaseline fits the effects.
func NewBaseline(ratings sparse.Matrix[float64]) Baseline {
	b := Baseline{Spread: cmp.Or(stat.PopStdDev(ratings.Val, nil), 1)}
	b.Effects, b.Mean = ItemMeans(ratings, ItemPrior)
	for i, mean := range b.Effects {
		b.Effects[i] = b.standard(mean)
	}
	b.UserPrior = b.userPrior(ratings)
	return b
}

// popularity is the baseline of counts: an item's effect is the centred logarithm of its audience.
func popularity(seen sparse.Pattern) Baseline {
	b := Baseline{Spread: 1, UserPrior: 1}
	for _, audience := range seen.ColumnCounts() {
		b.Effects = append(b.Effects, math.Log(float64(max(audience, 1))))
	}
	floats.AddConst(-stat.Mean(b.Effects, nil), b.Effects)
	return b
}

// userPrior is the variance of a rating over that of the users' levels, by the method of moments:
// the latter is the covariance of two residuals of one user, here less its standard error.
func (b Baseline) userPrior(ratings sparse.Matrix[float64]) float64 {
	const weakest, strongest = 1, 1e6
	var squares, products, pairs float64
	for u := range ratings.Rows() {
		items, values := ratings.Row(u)
		sum := 0.0
		for k, i := range items {
			residual := b.standard(values[k]) - b.Effects[i]
			squares += residual * residual
			products += residual * sum
			pairs += float64(k)
			sum += residual
		}
	}
	total := squares / float64(ratings.Len())
	between := products/pairs - total/math.Sqrt(pairs)
	if !(between > total/strongest) { // NaN if nobody has two ratings
		return strongest
	}
	return max((total-between)/between, weakest)
}

func (b Baseline) standard(rating float64) float64 { return (rating - b.Mean) / b.Spread }

// level is a user's expected standardised rating of an item without any effect.
func (b Baseline) level(items []int32, ratings []float64) float64 {
	total := 0.0
	for k, i := range items {
		total += b.standard(ratings[k]) - b.Effects[i]
	}
	return total / (float64(len(items)) + b.UserPrior)
}

// Effect is an item's effect, in standard deviations of the ratings. The item may be ids.Unknown.
func (b Baseline) Effect(item int) float64 {
	if item == ids.Unknown {
		return 0
	}
	return b.Effects[item]
}

// Ranker scores each item by its effect, for so many users.
func (b Baseline) Ranker(users int) *factor.Model {
	m := &factor.Model{Users: factor.NewTable(users, 2), Items: factor.NewTable(len(b.Effects), 2), Scale: 1}
	for u := range users {
		m.Users.Row(u)[0] = 1
	}
	for i, effect := range b.Effects {
		copy(m.Items.Row(i), []float32{float32(effect), 1})
	}
	m.AnyUser = m.Users.Mean()
	m.AnyItem = m.Items.Mean()
	m.AnyItem[0] = 0
	return m
}

// Predictor predicts the ratings of the given users, who need not be those that it was fitted on.
func (b Baseline) Predictor(ratings sparse.Matrix[float64]) *factor.Model {
	m := b.Ranker(ratings.Rows())
	for u := range ratings.Rows() {
		m.Users.Row(u)[1] = float32(b.level(ratings.Row(u)))
	}
	m.Shift = b.Mean
	m.Scale = b.Spread
	return m
}

// Persist saves or loads a baseline of so many items.
func (b *Baseline) Persist(a *store.Archive, items int) {
	a.Float64("baseline mean", &b.Mean)
	a.Float64("baseline spread", &b.Spread)
	a.Require(b.Spread > 0, "the baseline's spread is not positive")
	a.Float64("baseline user prior", &b.UserPrior)
	a.Require(b.UserPrior > 0, "the baseline's prior is not positive")
	a.Float64s("baseline effects", &b.Effects, items)
}
