package ease

import (
	"context"
	"math"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/models/events"
	"github.com/prefbook/prefbook/recsys/internal/numerics/dense"
	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
)

// factored is B by Woodbury's identity, and is never multiplied out. With Z = X·Λ^−½ and
// C = Zᵀ(ZZᵀ + I)⁻¹Z, P is Λ^−½(I − C)Λ^−½, and so Bⱼᵢ = Λⱼ^−½·Cⱼᵢ·Λᵢ^½ / (1 − Cᵢᵢ).
type factored struct {
	z, byItem events.Matrix // Z and Zᵀ
	inverse   dense.Matrix  // (ZZᵀ + I)⁻¹
	in, out   []float32     // the scales of B's rows and of its columns
	diagonal  []float32     // Cᵢᵢ
}

func fitByUsers(ctx context.Context, w weighted) (events.Links, error) {
	items := w.x.Cols
	f := factored{in: make([]float32, items), out: make([]float32, items), diagonal: make([]float32, items)}
	for i, penalty := range w.penalties {
		f.in[i] = float32(1 / math.Sqrt(float64(penalty)))
	}
	f.z = events.Scaled(w.x, nil, f.in)
	f.byItem = f.z.Transpose()
	var err error
	f.inverse, err = inverseGram(ctx, f.byItem, slices.Repeat([]float32{1}, f.z.Rows()))
	if err != nil {
		return nil, err
	}
	err = parallel.Each(ctx, parallel.ByCost(items, 1<<10, f.byItem.Count), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			users, weights := f.byItem.Row(i)
			sum := 0.0
			for k, u := range users {
				sum += float64(weights[k] * sparseDot(f.inverse.Row(int(u)), users, weights))
			}
			f.diagonal[i] = float32(sum)
			f.out[i] = w.discounts[i] / f.in[i] / float32(1-sum)
		}
	})
	const rounding = 1e-5
	if err == nil && slices.Max(f.diagonal) > 1-rounding {
		return nil, dense.ErrSingular
	}
	return f, err
}

func sparseDot(x []float32, places []int32, values []float32) (sum float32) {
	for k, place := range places {
		sum += x[place] * values[k]
	}
	return sum
}

// Add implements events.Links.
func (f factored) Add(out []float32, had []int32, weights []float32) {
	users := f.z.Rows()
	scaled := make([]float32, len(had))
	for k, j := range had {
		scaled[k] = weights[k] * f.in[j]
	}
	overlaps := make([]float32, users)
	events.AddRows(overlaps, f.byItem, had, scaled)
	everyone := ids.Every(users)
	sharers := slices.DeleteFunc(slices.Clone(everyone), func(u int32) bool { return overlaps[u] == 0 })
	overlaps = slices.DeleteFunc(overlaps, func(overlap float32) bool { return overlap == 0 })
	solved := make([]float32, users)
	Table{f.inverse}.Add(solved, sharers, overlaps)

	sums, release := events.Borrow(len(out))
	defer release()
	events.AddRows(sums, f.z, everyone, solved)
	for k, j := range had {
		sums[j] -= scaled[k] * f.diagonal[j]
	}
	for i, sum := range sums {
		out[i] += f.out[i] * sum
	}
}
