package als

import (
	"context"
	"math/rand/v2"

	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// ClassProfiles is a start for a mixture model: an items × classes table of how some extreme users
// would rate, by a quick factorisation of standardised ratings. They come in opposite pairs.
func ClassProfiles(ctx context.Context, ratings sparse.Matrix[float32], classes, sweeps int, seed uint64) (factor.Table, error) {
	const (
		rank        = 14
		summed      = 32  // an extreme user is a sum of this many real ones,
		coefficient = 0.4 // with normal coefficients of this size
	)
	penalty := Penalty{Factors: 1.2, Growth: 0.5, Bias: 4}
	rough := MF{Shape{rank, true}, penalty, penalty}
	factors, _, err := rough.Fit(loop.WithListener(ctx, nil), loop.Plan{Task: "start", Steps: sweeps}, ratings, seed)
	table := factor.NewTable(ratings.Cols, classes)
	random := rand.New(rand.NewPCG(seed, 1))
	taste := simd.Make(rough.Width())
	for z := range classes {
		if z%2 == 0 {
			clear(taste)
			for range summed {
				weight := float32(coefficient * random.NormFloat64())
				user := factors.Users.Row(random.IntN(ratings.Rows()))
				simd.Axpy(weight, user[:rough.Unknowns()], taste)
			}
		}
		sign := float32(1 - 2*(z%2))
		for i := range ratings.Cols {
			item := factors.Items.Row(i)
			bias := item[rough.Unknowns()]
			table.Row(i)[z] = bias + sign*simd.Dot(taste, item)
		}
	}
	return table, err
}
