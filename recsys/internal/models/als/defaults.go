package als

import (
	"math"

	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// NoiseEdge is about the largest singular value that pure noise of unit size would have in these
// cells. A penalty of this order removes the factors that are only noise, whatever the data's size.
// Users with few ratings leave more unexplained, and so need a little more.
func NoiseEdge(seen sparse.Pattern) float64 {
	perUser, perItem := cellsPer(seen)
	return (math.Sqrt(perUser) + math.Sqrt(perItem)) * (1 + 6/(perUser+4))
}

func cellsPer(seen sparse.Pattern) (user, item float64) {
	return float64(seen.Len()) / float64(seen.Rows()), float64(seen.Len()) / float64(seen.Cols)
}

// Growing is a problem with biases, whose penalties are lambda for a user or an item with the usual number of ratings.
func Growing(seen sparse.Pattern, rank int, lambda float64, users, items Penalty) MF {
	perUser, perItem := cellsPer(seen)
	users.Factors = lambda / math.Pow(perUser, users.Growth)
	items.Factors = lambda / math.Pow(perItem, items.Growth)
	return MF{Shape: Shape{Rank: rank, Biases: true}, Users: users, Items: items}
}

// AffordableSteps lets Gibbs spend about the same time on data of any size, within 32 to 128 steps.
func AffordableSteps(seen sparse.Pattern) int {
	const (
		budget  = 5e7 // ratings visited
		rowCost = 60  // solving a user or an item costs as much as visiting this many ratings
	)
	step := seen.Len() + rowCost*(seen.Rows()+seen.Cols)
	return min(max(budget/step, 32), 128)
}
