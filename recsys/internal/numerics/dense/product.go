package dense

import (
	"context"
	"fmt"
	"runtime"
	"sync"

	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
)

// A product is cut as in Goto & van de Geijn 2008: a band of a stays in the first-level cache, and
// meets each panel of a packed block of b, which stays in the second. Only blockDepth decides the
// order of additions.
const (
	panelWidth = 2 * simd.Line
	blockDepth = 256
	blockWidth = 512
	blockRows  = 1024
	groupRows  = 8 * simd.Band // rows of a transposed a that are packed at once
)

// Mul sets c to a·b. c shares no memory with them.
func Mul(ctx context.Context, c Matrix, a, b Operand) error {
	return product{c: c, scale: 1, a: a.view(), b: b.view(), overwrite: true}.run(ctx)
}

// MulAdd adds scale·a·b to c.
func MulAdd(ctx context.Context, c Matrix, scale float32, a, b Operand) error {
	return product{c: c, scale: scale, a: a.view(), b: b.view()}.run(ctx)
}

// triangleStep is the number of columns of a triangular matrix that are multiplied at once.
const triangleStep = 128

// MulUpper is Mul for an upper triangular r, most of whose zeros it skips.
func MulUpper(ctx context.Context, c, a, r Matrix) error {
	for lo := 0; lo < c.Cols; lo += triangleStep {
		hi := min(lo+triangleStep, c.Cols)
		if err := Mul(ctx, c.Columns(lo, hi), a.Columns(0, hi), r.Slice(0, hi, lo, hi)); err != nil {
			return err
		}
	}
	return nil
}

// MulUpperT is MulUpper by the transpose of r.
func MulUpperT(ctx context.Context, c, a, r Matrix) error {
	for lo := 0; lo < c.Cols; lo += triangleStep {
		hi := min(lo+triangleStep, c.Cols)
		if err := Mul(ctx, c.Columns(lo, hi), a.Columns(lo, a.Cols), r.Slice(lo, hi, lo, r.Cols).T()); err != nil {
			return err
		}
	}
	return nil
}

// Gram returns aᵀa.
func Gram(ctx context.Context, a Matrix) (Matrix, error) {
	c := New(a.Cols, a.Cols)
	if err := (product{c: c, scale: 1, a: a.T().view(), b: a.view(), upper: true}).run(ctx); err != nil {
		return Matrix{}, err
	}
	return c, mirror(ctx, c)
}

// mirror copies a square matrix's upper triangle to its lower one.
func mirror(ctx context.Context, a Matrix) error {
	return parallel.Each(ctx, parallel.Even(a.Rows, groupRows), func(lo, hi int) {
		a.Slice(lo, hi, 0, lo).Copy(a.Slice(0, lo, lo, hi).T())
		for i := lo; i < hi; i++ {
			for j := lo; j < i; j++ {
				a.Row(i)[j] = a.Row(j)[i]
			}
		}
	})
}

type product struct {
	c         Matrix
	scale     float32
	a, b      view
	overwrite bool
	upper     bool // only c's upper triangle is wanted; the rest is left undefined
}

// packing is one thread's scratch space.
type packing struct{ columns, panels, edge []float32 }

var packings = sync.Pool{New: func() any {
	return &packing{simd.Make((groupRows + simd.Line) * blockDepth), simd.Make(blockDepth * blockWidth), simd.Make(simd.Band * panelWidth)}
}}

func (p product) run(ctx context.Context) error {
	if p.a.rows != p.c.Rows || p.a.cols != p.b.rows || p.b.cols != p.c.Cols {
		panic(fmt.Sprintf("dense: %d×%d times %d×%d is not %d×%d", p.a.rows, p.a.cols, p.b.rows, p.b.cols, p.c.Rows, p.c.Cols))
	}
	across := ceilDiv(p.c.Cols, blockWidth)
	if across == 0 || p.c.Rows == 0 {
		return ctx.Err()
	}
	// A small c is cut finer, to give every thread a block.
	height := ceilDiv(p.c.Rows, ceilDiv(runtime.GOMAXPROCS(0), across))
	height = min(ceilDiv(height, simd.Line)*simd.Line, blockRows)
	blocks := across * ceilDiv(p.c.Rows, height)
	return parallel.Each(ctx, parallel.Even(blocks, 1), func(block, _ int) {
		top := block / across * height
		left := block % across * blockWidth
		p.block(top, min(top+height, p.c.Rows), left, min(left+blockWidth, p.c.Cols))
	})
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func (p product) block(top, bottom, left, right int) {
	if p.upper {
		bottom = min(bottom, right)
	}
	if top >= bottom {
		return
	}
	if p.overwrite {
		p.c.Slice(top, bottom, left, right).Clear()
	}
	s := packings.Get().(*packing)
	defer packings.Put(s)
	for near := 0; near < p.a.cols; near += blockDepth {
		far := min(near+blockDepth, p.a.cols)
		s.packPanels(p.b.slice(near, far, left, right), p.scale)
		for group := top; group < bottom; group += groupRows {
			a := s.group(p.a.slice(group, min(group+groupRows, bottom), near, far))
			for i := 0; i < a.rows; i += simd.Band {
				band := a.slice(i, a.rows, 0, a.cols).View
				row := group + i
				first := 0
				if p.upper {
					first = max(row-left, 0) / panelWidth * panelWidth
				}
				a.prefetchBand(i + simd.Band)
				s.addBand(p.c.Slice(row, min(row+simd.Band, bottom), left, right), band, a.cols, first)
			}
		}
	}
}

// prefetchBand asks for the band from the given row on, if its rows are contiguous. They lie far apart.
func (v view) prefetchBand(top int) {
	for i := top; i < min(top+simd.Band, v.rows) && v.Across == 1; i++ {
		simd.Prefetch(v.Data[i*v.Down:][:v.cols])
	}
}

// addBand adds a band times the packed panels to c, from column first on.
func (s *packing) addBand(c Matrix, band simd.View, depth, first int) {
	for j := first; j < c.Cols; j += panelWidth {
		panel := s.panels[j*depth:]
		width := min(panelWidth, c.Cols-j)
		if c.Rows == simd.Band && width%simd.Line == 0 {
			simd.MulAdd(c.Data[j:], c.Stride, band, panel, panelWidth, depth, width)
			continue
		}
		clear(s.edge)
		simd.MulAdd(s.edge, panelWidth, band, panel, panelWidth, depth, simd.Pad(width))
		for i := range c.Rows {
			simd.Axpy(1, s.edge[i*panelWidth:][:width], c.Row(i)[j:])
		}
	}
}

// packPanels lays out scale·b as panels of panelWidth columns, each stored by rows.
func (s *packing) packPanels(b view, scale float32) {
	size := b.rows * panelWidth
	packed := s.panels[:ceilDiv(b.cols, panelWidth)*size]
	if b.cols%panelWidth != 0 {
		clear(packed[len(packed)-size:])
	}
	for j := 0; j < b.cols; j += panelWidth {
		panel := Matrix{b.rows, min(panelWidth, b.cols-j), panelWidth, packed[j*b.rows:]}
		panel.Copy(b.slice(0, b.rows, j, j+panel.Cols))
	}
	if scale != 1 {
		simd.Scale(scale, packed)
	}
}

// group returns a in whole bands whose elements are close together, packing it if need be.
func (s *packing) group(a view) view {
	if a.Across == 1 && a.rows%simd.Band == 0 {
		return a
	}
	// The odd number of lines in a row spreads the rows over the cache's sets.
	packed := Matrix{a.cols, a.rows, groupRows + simd.Line, s.columns}
	if a.rows%simd.Band != 0 {
		clear(s.columns[:a.cols*packed.Stride])
	}
	packed.Copy(view{simd.View{Data: a.Data, Down: a.Across, Across: a.Down}, a.cols, a.rows})
	return packed.T().view()
}
