package als

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// Featuriser describes a row by which cells it has, whatever their values: what people choose to rate
// says much about their taste. The features are 1, the logarithm of the count, and the row's place
// on the pattern's leading singular vectors.
type Featuriser struct {
	Axes         factor.Table // a row for each column of the pattern; the first two of its columns are unused
	Fewest, Most int          // the range of counts seen in training, outside which the model would only guess
}

// featureVariance sets the size of the singular vectors' features against the prior on their slopes.
const featureVariance = 10

// FeatureWidth is the number of features.
const FeatureWidth = 2 * simd.Line

// learnFeaturisers finds both sides' singular vectors by subspace iteration.
func learnFeaturisers(ctx context.Context, byUser, byItem sparse.Pattern, random *rand.Rand) (users, items Featuriser, err error) {
	users, items = newFeaturiser(byUser), newFeaturiser(byItem)
	for k := range users.Axes.Data {
		users.Axes.Data[k] = float32(random.NormFloat64())
	}
	const iterations = 3
	for range iterations {
		if err := propagate(ctx, byUser, users.Axes, items.Axes, true); err != nil {
			return users, items, err
		}
		if err := propagate(ctx, byItem, items.Axes, users.Axes, true); err != nil {
			return users, items, err
		}
	}
	return users, items, nil
}

func newFeaturiser(p sparse.Pattern) Featuriser {
	h := Featuriser{Axes: factor.NewTable(p.Cols, FeatureWidth), Fewest: math.MaxInt32}
	for r := range p.Rows() {
		h.Fewest = min(h.Fewest, max(p.Count(r), 1))
		h.Most = max(h.Most, p.Count(r))
	}
	return h
}

// propagate sets each row of to to the sum of from's rows in the pattern, over the root of their number.
// With whiten set, it then makes to's columns orthonormal, and divides by that root again for the way back.
func propagate(ctx context.Context, p sparse.Pattern, from, to factor.Table, whiten bool) error {
	root := func(r int) float32 { return float32(1 / math.Sqrt(float64(max(p.Count(r), 1)))) }
	const cellsPerBlock = 1 << 15
	err := parallel.Each(ctx, parallel.ByCost(p.Rows(), cellsPerBlock, p.Count), func(lo, hi int) {
		for r := lo; r < hi; r++ {
			row := to.Row(r)
			scale := root(r)
			clear(row)
			for _, c := range p.Columns(r) {
				simd.Axpy(scale, from.Row(int(c)), row)
			}
			row[0], row[1] = 0, 0
		}
	})
	if err != nil || !whiten {
		return err
	}
	var eigen mat.EigenSym
	var axes mat.Dense
	eigen.Factorize(mat.NewSymDense(FeatureWidth, crossProduct(to, to).RawMatrix().Data), true)
	eigen.VectorsTo(&axes)
	const negligible = 1e-6 // an eigenvalue, as a share of the largest
	sizes := eigen.Values(nil)
	rotation := factor.NewTable(FeatureWidth, FeatureWidth)
	for j, size := range sizes { // in rising order, so the two empty columns stay first
		for f := range FeatureWidth {
			if size > negligible*sizes[FeatureWidth-1] {
				rotation.Row(f)[j] = float32(axes.At(f, j) / math.Sqrt(size))
			}
		}
	}
	rotated := simd.Make(FeatureWidth)
	for r := range to.Rows() {
		times(rotated, to.Row(r), rotation)
		clear(to.Row(r))
		simd.Axpy(root(r), rotated, to.Row(r))
	}
	return nil
}

// features describes each row of p. The scale keeps each feature near unit size, whatever the catalogue's.
func (h Featuriser) features(ctx context.Context, p sparse.Pattern) (factor.Table, error) {
	t := factor.NewTable(p.Rows(), FeatureWidth)
	err := propagate(ctx, p, h.Axes, t, false)
	for r := range t.Rows() {
		count := float64(min(max(p.Count(r), h.Fewest), h.Most))
		row := t.Row(r)
		scale := float32(math.Sqrt(featureVariance * float64(h.Axes.Rows()) / count))
		for f := range row {
			row[f] *= scale
		}
		row[0] = 1
		row[1] = float32(math.Log(count / math.Sqrt(float64(h.Fewest)*float64(h.Most))))
	}
	return t, err
}

// times sets out to the row vector x times the matrix m.
func times(out, x []float32, m factor.Table) {
	clear(out)
	for f := range m.Rows() {
		simd.Axpy(x[f], m.Row(f), out)
	}
}

// crossProduct is aᵀb, summed in float64 across chunks of rows.
func crossProduct(a, b factor.Table) *mat.Dense {
	const chunk = 256
	total := make([]float64, a.Width*b.Width)
	part := simd.Make(a.Width * b.Width)
	for lo := 0; lo < a.Rows(); lo += chunk {
		for i := 0; i < a.Width; i += simd.Band {
			columns := simd.View{Data: a.Data[lo*a.Width+i:], Down: 1, Across: a.Width}
			simd.MulAdd(part[i*b.Width:], b.Width, columns, b.Data[lo*b.Width:], b.Width, min(chunk, a.Rows()-lo), b.Width)
		}
		for k, v := range part {
			total[k] += float64(v)
		}
		clear(part)
	}
	return mat.NewDense(a.Width, b.Width, total)
}

// discountRare shrinks the places of the rows that have few cells. An item with one rater lies wherever that rater does,
// often far outside the others, and a line fitted through the others would give it an extreme score.
func discountRare(features factor.Table, p sparse.Pattern) {
	const halfTrusted = 10 // cells; chosen on validation ratings
	for r := range features.Rows() {
		count := float32(p.Count(r))
		simd.Scale(count/(count+halfTrusted), features.Row(r)[2:])
	}
}
