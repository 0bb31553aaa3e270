package gpca

import (
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/cells"
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/numerics/dense"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
)

// A sweep visits every cell, zeros included, one small tile at a time. It reads the same for rows
// and for columns, so "row" here means a line of the side that is being updated.
const (
	batch = 4 * simd.Band // rows that share one pass over the other side
	span  = 256           // columns in a tile
)

// basis is the side that stays fixed, laid out for matrix products. All of it is padded to whole lines.
type basis struct {
	weight     []float32    // how many equal columns each stands for
	vectors    factor.Table // each column's parameters v
	outer      factor.Table // the lower triangle of each v vᵀ
	transposed factor.Table // the transpose of what a row is multiplied by to give θ

	onesSums factor.Table // if the columns are a sample: each row's Σ x·v, over all of them
}

// newBasis makes room for vectors of the given size, and a transpose of the given depth.
func newBasis(weight []float32, size, depth int) basis {
	n := simd.Pad(len(weight))
	b := basis{
		weight:     simd.Make(n),
		vectors:    factor.NewTable(n, size),
		outer:      factor.NewTable(n, dense.Triangle(size)),
		transposed: factor.NewTable(depth, n),
	}
	copy(b.weight, weight)
	return b
}

// set makes v column c's parameters.
func (b basis) set(c int, v []float32) {
	copy(b.vectors.Row(c), v)
	dense.SetOuter(b.outer.Row(c), v, 1)
	b.setTransposed(c, v)
}

// setTransposed makes v column c of the transpose.
func (b basis) setTransposed(c int, v []float32) {
	for i, x := range v {
		b.transposed.Data[i*b.transposed.Width+c] = x
	}
}

// sweeper is one thread's space for a batch of rows.
type sweeper struct {
	at                 factor.Table // the point at which to visit each row
	loss               []float64
	gradient, hessian  factor.Table // Σ slope·v, and the lower triangle of Σ curvature·v vᵀ
	theta, curvature   factor.Table // a tile
	x, w               []float32    // one row of a tile; x is kept zero between uses
	nextX, nextMissing []int        // how far each row's stored cells have been read
}

func newSweeper(b basis) *sweeper {
	return &sweeper{
		at:          factor.NewTable(batch, b.transposed.Rows()),
		loss:        make([]float64, batch),
		gradient:    factor.NewTable(batch, b.vectors.Width),
		hessian:     factor.NewTable(batch, b.outer.Width),
		theta:       factor.NewTable(simd.Band, span),
		curvature:   factor.NewTable(simd.Band, span),
		x:           simd.Make(span),
		w:           simd.Make(span),
		nextX:       make([]int, batch),
		nextMissing: make([]int, batch),
	}
}

// view is a table from the given row on.
func view(t factor.Table, row int) simd.View {
	return simd.View{Data: t.Data[row*t.Width:], Down: t.Width, Across: 1}
}

// sweep finds the loss of each of the given rows of t at s.at, and its derivatives in the first size
// parameters. A size of 0 finds the loss alone.
func (s *sweeper) sweep(t cells.Table, rows []int, b basis, f link, size int) {
	clear(s.loss)
	if size > 0 {
		clear(s.gradient.Data)
		clear(s.hessian.Data)
	}
	for k, r := range rows {
		s.nextX[k] = t.Values.Start[r]
		s.nextMissing[k] = t.Missing.Start[r]
	}
	for lo := 0; lo < len(b.weight); lo += span {
		n := min(span, len(b.weight)-lo)
		for top := 0; top < len(rows); top += simd.Band {
			clear(s.theta.Data)
			simd.MulAdd(s.theta.Data, span, view(s.at, top), b.transposed.Data[lo:], b.transposed.Width, b.transposed.Rows(), n)
			for k := top; k < min(top+simd.Band, len(rows)); k++ {
				var curvature []float32
				if size > 0 {
					curvature = s.curvature.Row(k - top)[:n]
				}
				w := s.mask(t, rows[k], k, lo, b.weight[lo:lo+n])
				s.loss[k] += f(s.theta.Row(k - top)[:n], curvature, s.values(t, rows[k], k, lo), w)
				clear(s.x)
			}
			if size > 0 {
				simd.MulAdd(s.gradient.Data[top*s.gradient.Width:], s.gradient.Width, view(s.theta, 0), b.vectors.Data[lo*b.vectors.Width:], b.vectors.Width, n, simd.Pad(size))
				simd.MulAdd(s.hessian.Data[top*s.hessian.Width:], s.hessian.Width, view(s.curvature, 0), b.outer.Data[lo*b.outer.Width:], b.outer.Width, n, simd.Pad(dense.Triangle(size)))
			}
		}
	}
	if b.onesSums.Data != nil {
		s.addOnes(rows, b.onesSums)
	}
}

// addOnes completes a sweep that saw only zeros.
func (s *sweeper) addOnes(rows []int, sums factor.Table) {
	for k, r := range rows {
		s.loss[k] -= float64(simd.Dot(sums.Row(r), s.at.Row(k)))
		simd.Axpy(1, sums.Row(r), s.gradient.Row(k))
	}
}

// values writes out row r, the batch's k-th, for the tile that starts at column lo.
func (s *sweeper) values(t cells.Table, r, k, lo int) []float32 {
	columns := t.Values.Col[:t.Values.Start[r+1]]
	next := s.nextX[k]
	for ; next < len(columns) && int(columns[next]) < lo+span; next++ {
		s.x[int(columns[next])-lo] = float32(t.Values.Val[next])
	}
	s.nextX[k] = next
	return s.x
}

// mask is the same tile's weights, with none on the row's missing cells.
func (s *sweeper) mask(t cells.Table, r, k, lo int, weight []float32) []float32 {
	missing := t.Missing.Col[s.nextMissing[k]:t.Missing.Start[r+1]]
	n, _ := slices.BinarySearch(missing, int32(lo+span))
	if n == 0 {
		return weight
	}
	copy(s.w, weight)
	for _, c := range missing[:n] {
		s.w[int(c)-lo] = 0
	}
	s.nextMissing[k] += n
	return s.w[:len(weight)]
}
