package split

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// Cohort lists so many of the heaviest users, as section 5.4 of Liu, Zhao & Yang (2009) picks them. Those with at least
// minRatings are eligible to be measured, and come first, by the falling variance of their ratings.
func Cohort(ratings sparse.Matrix[float64], users, minRatings int) (cohort []int32, eligible int, err error) {
	const fewest = 5
	count := func(u int32) int { return ratings.Count(int(u)) }
	cohort = ids.Every(ratings.Rows())
	slices.SortStableFunc(cohort, func(a, b int32) int { return count(b) - count(a) })
	cohort = cohort[:min(users, len(cohort))]
	variances := make([]float64, ratings.Rows())
	for ; eligible < len(cohort) && count(cohort[eligible]) >= minRatings; eligible++ {
		_, values := ratings.Row(int(cohort[eligible]))
		variances[cohort[eligible]] = stat.PopVariance(values, nil)
	}
	if eligible < fewest {
		return nil, 0, fmt.Errorf("the protocol needs %d users with at least %d ratings, and there are %d: lower MinRatings, or use KFold", fewest, minRatings, eligible)
	}
	slices.SortFunc(cohort[:eligible], func(a, b int32) int { return cmp.Or(cmp.Compare(variances[b], variances[a]), cmp.Compare(a, b)) })
	return cohort, eligible, nil
}
