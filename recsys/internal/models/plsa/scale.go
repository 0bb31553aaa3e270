package plsa

import (
	"math"

	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// Scale standardises ratings, first as a whole and then, as Hofmann does, for each user.
type Scale struct {
	factor.Standard
	Shared bool // every user has the same scale, as in the pLPA paper
}

// Own is a user's mean and spread among the standardised ratings, smoothed by pseudo-ratings.
func (s Scale) Own(ratings []float64) factor.Standard {
	if s.Shared {
		return factor.Standard{Spread: 1}
	}
	const pseudoRatings = 5.0 // of mean 0 and variance 1
	n := pseudoRatings + float64(len(ratings))
	sum, squares := 0.0, pseudoRatings
	for _, rating := range ratings {
		z := float64(s.Of(rating))
		sum += z
		squares += z * z
	}
	return factor.Standard{Mean: sum / n, Spread: math.Sqrt(squares/n - sum*sum/n/n)}
}

// Targets puts each user's ratings on their own scale.
func (s Scale) Targets(ratings sparse.Matrix[float64]) sparse.Matrix[float32] {
	targets := s.All(ratings)
	for u := range targets.Rows() {
		_, values := ratings.Row(u)
		_, row := targets.Row(u)
		own := s.Own(values)
		for k, z := range row {
			row[k] = own.Of(float64(z))
		}
	}
	return targets
}

// Predictor is eq. 7, put back on each user's own scale. An unknown user has the population's mix.
func (s Scale) Predictor(m Mixture, population []float32, ratings sparse.Matrix[float64]) *factor.Model {
	users := factor.NewTable(ratings.Rows(), m.Classes+1)
	items := factor.NewTable(ratings.Cols, m.Classes+1)
	for u := range users.Rows() {
		_, values := ratings.Row(u)
		own := s.Own(values)
		simd.Axpy(float32(own.Spread), m.Mix.Row(u)[:m.Classes], users.Row(u))
		users.Row(u)[m.Classes] = float32(own.Mean)
	}
	for i := range items.Rows() {
		copy(items.Row(i), m.Means.Row(i)[:m.Classes])
		items.Row(i)[m.Classes] = 1
	}
	anyUser := simd.Make(users.Width)
	copy(anyUser, population[:m.Classes])
	return &factor.Model{Users: users, Items: items, AnyUser: anyUser, AnyItem: items.Mean(), Shift: s.Mean, Scale: s.Spread}
}
