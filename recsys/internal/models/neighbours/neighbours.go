// Package neighbours has the memory-based models: user and item nearest neighbours, and EigenRank.
// None holds a table of all pairs of users or of items.
//
//	r − (mean + user's bias + item's bias)        a residual              baseline.residuals
//	x·y / (|x| |y|), of residuals                 similarity              cosines.nearest
//	                                              the same, for many      join.compare
//	baseline + Σ w·residual / (Σ w + damping)     a prediction            Users.Score, Items.Score
//	Pearson's correlation; the raw cosine         the textbook methods    ClassicUsers, ClassicItems
//	1 − 4D / (c(c − 1))                           Kendall's similarity    kendall.nearest
//	Ψ(i, j), the mean of r(v, i) − r(v, j)        EigenRank's preference  preferences.row
//	π = (1 − ε)·Pᵀπ + ε·personalisation           its random walk         newWalk
//	the largest Σ Ψ(i, ·) first                   its greedy order        newGreedy
package neighbours

import (
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// Ratings has a row for each user.
type Ratings = sparse.Matrix[float64]

// User is someone to score items for, whether or not they are in the pool that a method was built on.
type User struct {
	Items   []int32 // ascending
	Ratings []float64
	Self    int32 // their row in the pool, or ids.Unknown; nobody is their own neighbour
}

// indifferent says whether the ratings show no preference. Such a user is like nobody.
func indifferent(ratings []float64) bool {
	return !slices.ContainsFunc(ratings, func(r float64) bool { return r != ratings[0] })
}

// Method is a neighbourhood model. It is safe for concurrent use.
type Method interface {
	// Score writes the user's score for each item to out. An item may be ids.Unknown.
	Score(u User, items []int32, out []float64)
	// Explain splits a score into a start, and a part for each user or item that moved it.
	Explain(u User, item int32) (start float64, parts []Part)
}

// Part is what one neighbour adds to a score.
type Part struct {
	Row          int32 // a user of the pool, or an item
	Rating       float64
	Contribution float64
}

// Settings are those of all the methods; each reads the ones that it has.
type Settings struct {
	Neighbours int
	Power      float64 // a neighbour's weight is its similarity to this power
	Damping    float64 // the weight of a pseudo-neighbour who agrees with the baseline
}

func lookUp[T any](table []T, i int32) (value T) {
	if i != ids.Unknown {
		value = table[i]
	}
	return value
}

// count is 1 if b, without a branch.
func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

// prefetchNext asks for the cells of the row after rows[n]. Waiting for each in turn would double the time.
func prefetchNext[T int32 | float32](starts []int, cells []T, rows []int32, n int) {
	if n+1 < len(rows) {
		next := rows[n+1]
		simd.Prefetch(cells[starts[next]:starts[next+1]])
	}
}
