package als

import (
	"context"
	"math/rand/v2"

	"github.com/prefbook/prefbook/recsys/internal/factor"
	"github.com/prefbook/prefbook/recsys/internal/loop"
	"github.com/prefbook/prefbook/recsys/internal/simd"
	"github.com/prefbook/prefbook/recsys/internal/sparse"
)

// Archetypes is a start for a mixture model: an items × count table of how some exaggerated users
// would rate, by a quick factorisation of standardised ratings. They come in opposite pairs.
func Archetypes(ctx context.Context, ratings sparse.Matrix[float32], count int, seed uint64) (factor.Table, error) {
	penalty := Penalty{Factors: 1.2, Growth: 0.5, Bias: 4}
	rough := MF{Shape{14, true}, penalty, penalty}
	factors, _, err := rough.Fit(loop.WithListener(ctx, nil), loop.Plan{Task: "start", Steps: 5}, ratings, seed)
	table := factor.NewTable(ratings.Cols, count)
	random, taste := rand.New(rand.NewPCG(seed, 1)), simd.Make(rough.Width())
	for z := range count {
		if z%2 == 0 { // a random sum of users is an exaggerated user
			clear(taste)
			for range 32 {
				simd.Axpy(float32(0.4*random.NormFloat64()), factors.Users.Row(random.IntN(ratings.Rows()))[:rough.Unknowns()], taste)
			}
		}
		for i := range ratings.Cols {
			item := factors.Items.Row(i)
			table.Row(i)[z] = item[rough.Unknowns()] + float32(1-2*(z%2))*simd.Dot(taste, item)
		}
	}
	return table, err
}
