package latent

import (
	"cmp"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
)

// Settle finds the population's mix, as the weighted mean of the users'. It gives that to the users of no weight, who
// show no preference. It orders the classes of mix and of the other tables by their share, largest first.
func Settle(mix factor.Table, classes int, weight func(user int) float64, tables ...factor.Table) []float32 {
	shares := make([]float64, classes)
	total := 0.0
	for u := range mix.Rows() {
		w := weight(u)
		for z := range shares {
			shares[z] += w * float64(mix.Row(u)[z])
		}
		total += w
	}
	population := simd.Make(mix.Width)
	for z, share := range shares {
		population[z] = 1 / float32(classes)
		if total > 0 {
			population[z] = float32(share / total)
		}
	}
	mix.Fill(population, func(u int) bool { return weight(u) == 0 })
	old := make([]float32, classes)
	order := ids.Every(classes)
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(shares[b], shares[a]) })
	for _, t := range append(tables, mix, factor.Table{Width: mix.Width, Data: population}) {
		for r := range t.Rows() {
			copy(old, t.Row(r))
			for z, was := range order {
				t.Row(r)[z] = old[was]
			}
		}
	}
	return population
}
