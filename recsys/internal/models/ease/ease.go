// Package ease fits EASE (Steck 2019, "Embarrassingly shallow autoencoders for sparse data"): a ridge
// regression of each item on all the others. For the users × items matrix X,
//
//	G = XᵀX               gram
//	P = (G + Λ)⁻¹         dense.Invert
//	Bⱼᵢ = −Pⱼᵢ / Pᵢᵢ        fitByItems, with Bᵢᵢ = 0
//	scores = X·B          Table.Add
//
// The paper has Λ = λI. Where users are far fewer than items, users.go gets the same B from a users² inverse.
package ease

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/prefbook/prefbook/recsys/internal/models/events"
	"github.com/prefbook/prefbook/recsys/internal/numerics/dense"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// Problem is the paper's when only Penalty is set.
type Problem struct {
	Penalty      float64 // λ
	Dropout      float64 // Λᵢ = λ + Dropout·Gᵢᵢ, as dropping inputs at random would give (Steck 2020)
	UserDiscount float64 // a user's weight in G is their degree, over the mean, to minus this power
	ItemDiscount float64 // an item's scores are multiplied likewise
}

// byUsers reports whether the users' side is enough shorter to repay its slower scoring.
func byUsers(users, items int) bool { return 2*users < items }

// Side is the size of the matrix that Fit inverts.
func Side(users, items int) int {
	if byUsers(users, items) {
		return users
	}
	return items
}

// Bytes estimates what Fit needs: the square matrix, and three copies of the events.
func (Problem) Bytes(x sparse.Pattern) float64 {
	n := Side(x.Rows(), x.Cols)
	return dense.Bytes(n, n) + dense.InvertBytes(n) + 3*events.Bytes(x.Len(), x.Rows()+x.Cols)
}

// Fit solves for B.
func (p Problem) Fit(ctx context.Context, x events.Matrix) (*events.Model, error) {
	fit := fitByItems
	if byUsers(x.Rows(), x.Cols) {
		fit = fitByUsers
	}
	m := events.New(x)
	var err error
	m.Links, err = fit(ctx, p.weigh(x))
	return m, err
}

// weighted is a Problem's terms, for given events.
type weighted struct {
	x         events.Matrix // each row times the root of its user's weight
	penalties []float32     // Λ
	discounts []float32     // of each item's scores
}

func (p Problem) weigh(x events.Matrix) weighted {
	users, items := events.Degrees(x)
	w := weighted{
		x:         events.Scaled(x, events.Powers(users, stat.Mean(users, nil), -p.UserDiscount/2), nil),
		penalties: slices.Repeat([]float32{float32(p.Penalty)}, x.Cols),
		discounts: events.Powers(items, stat.Mean(items, nil), -p.ItemDiscount),
	}
	for k, i := range w.x.Col {
		w.penalties[i] += float32(p.Dropout) * w.x.Val[k] * w.x.Val[k]
	}
	return w
}

// gram returns the upper triangle of xᵀx.
func gram(ctx context.Context, x events.Matrix) (dense.Matrix, error) {
	g := dense.New(x.Cols, x.Cols)
	byColumn := x.Transpose()
	// Each block takes its columns in order, and so can follow where they lie in each row.
	blocks := parallel.ForTotals(x.Cols, x.Len()/16, byColumn.Count)
	newCursors := func() []int { return make([]int, x.Rows()) }
	return g, parallel.For(ctx, blocks, newCursors, func(cursors []int, lo, hi int) {
		copy(cursors, x.Start)
		for i := lo; i < hi && ctx.Err() == nil; i++ {
			sums := g.Row(i)
			rows, weights := byColumn.Row(i)
			for k, r := range rows {
				for x.Col[cursors[r]] < int32(i) {
					cursors[r]++
				}
				weight := weights[k]
				columns := x.Col[cursors[r]:x.Start[r+1]]
				values := x.Val[cursors[r]:][:len(columns)]
				for n, j := range columns {
					sums[j] += weight * values[n]
				}
			}
		}
	})
}

// inverseGram returns (xᵀx + diag(penalties))⁻¹.
func inverseGram(ctx context.Context, x events.Matrix, penalties []float32) (dense.Matrix, error) {
	progress := loop.Progress{Task: "EASE", Total: x.Cols}
	loop.Report(ctx, progress)
	defer progress.Finish(ctx)
	g, err := gram(ctx, x)
	if err != nil {
		return g, err
	}
	for i, penalty := range penalties {
		g.Row(i)[i] += penalty
	}
	return g, dense.Invert(ctx, g, func(rows int) { progress.Reach(ctx, rows) })
}

// Table is B, in full.
type Table struct{ dense.Matrix }

func fitByItems(ctx context.Context, w weighted) (events.Links, error) {
	p, err := inverseGram(ctx, w.x, w.penalties)
	if err != nil {
		return nil, err
	}
	scales := make([]float32, p.Cols)
	for i := range scales {
		scales[i] = -w.discounts[i] / p.Row(i)[i]
	}
	return Table{p}, parallel.Each(ctx, parallel.Even(p.Rows, 64), func(lo, hi int) {
		for j := lo; j < hi; j++ {
			row := p.Row(j)
			for i, scale := range scales {
				row[i] *= scale
			}
			row[j] = 0
		}
	})
}

// Add implements events.Links.
func (t Table) Add(out []float32, had []int32, weights []float32) {
	// The processor fetches ahead along only so many rows at once.
	const rows = 8
	for lo := 0; lo < len(had); lo += rows {
		hi := min(lo+rows, len(had))
		simd.AddRows(out, t.Data, t.Stride, had[lo:hi], weights[lo:hi])
	}
}
