package neighbours

import (
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/ids"
	"github.com/prefbook/prefbook/recsys/internal/simd"
	"github.com/prefbook/prefbook/recsys/internal/sparse"
)

// preferences is what one user's neighbours think of any item, against each of a bounded core of items.
// Its memory is reused from user to user.
type preferences struct {
	core    []int32   // the items that the neighbours rated most, ascending
	prior   []float32 // each item's worth before the neighbours speak
	damping float32

	weights      []float32              // of the neighbours
	byUser       sparse.Matrix[float32] // neighbours × items
	byItem       sparse.Matrix[float32] // items × neighbours
	rated, value []float32              // neighbours × core: 1 where there is a rating, and the rating
	corePrior    []float32
	support      []float32 // scratch for row
	table        []float32 // core × core
	shortlist
}

func zeroed(buffer []float32, n int) []float32 {
	if cap(buffer) < n {
		return simd.Make(n)
	}
	clear(buffer[:n])
	return buffer[:n]
}

// width is the length of a row over the core, padded for the vector kernels.
func (p *preferences) width() int { return simd.Pad(len(p.core)) }

func (p *preferences) gather(values sparse.Matrix[float32], users []int32, weights []float32, coreSize int) {
	rows := &p.byUser
	rows.Cols, rows.Start, rows.Col, rows.Val = values.Cols, append(rows.Start[:0], 0), rows.Col[:0], rows.Val[:0]
	for _, v := range users {
		rows.Append(values.Row(int(v)))
	}
	p.weights, p.byItem = weights, rows.Transpose()
	p.reserve(values.Cols)
	for i := range values.Cols {
		p.offer(i, int32(i), float64(1+p.byItem.Count(i)))
	}
	p.core, _ = p.keep(values.Cols, coreSize)

	width := p.width()
	p.rated, p.value = zeroed(p.rated, len(users)*width), zeroed(p.value, len(users)*width)
	p.corePrior, p.support = zeroed(p.corePrior, width), zeroed(p.support, width)
	for c, i := range p.core {
		p.corePrior[c] = p.prior[i]
		raters, ratings := p.byItem.Row(int(i))
		for k, v := range raters {
			p.rated[int(v)*width+c], p.value[int(v)*width+c] = 1, ratings[k]
		}
	}
}

// row writes Ψ(item, j) for the first len(out) items j of the core: the weighted mean of
// r(v, item) − r(v, j) over the neighbours v who rated both, added to the difference of the priors.
func (p *preferences) row(item int32, out []float32) {
	width, support := p.width(), p.support[:len(out)]
	clear(out)
	clear(support)
	if item != ids.Unknown {
		raters, ratings := p.byItem.Row(int(item))
		for k, v := range raters {
			w, rated := p.weights[v], p.rated[int(v)*width:][:len(out)]
			simd.Axpy(w, rated, support)
			simd.Axpy(w*ratings[k], rated, out)
			simd.Axpy(-w, p.value[int(v)*width:][:len(out)], out)
		}
	}
	prior, damping := lookUp(p.prior, item), p.damping
	for c, other := range p.corePrior[:min(len(out), len(p.core))] {
		out[c] = out[c]/(support[c]+damping) + (prior - other)
	}
}

// tabulate fills the table with Ψ. It computes the lower half, as Ψ(j, i) = −Ψ(i, j).
func (p *preferences) tabulate() {
	width := p.width()
	p.table = zeroed(p.table, len(p.core)*width)
	for first := 0; first < len(p.core); first += simd.Line {
		band := p.core[first:min(first+simd.Line, len(p.core))]
		for k, i := range band {
			p.row(i, p.tableRow(first + k)[:first+simd.Line])
		}
		lower := p.table[first*width:]
		for c := range first {
			upper := p.table[c*width+first:][:len(band)]
			for k := range upper {
				upper[k] = -lower[k*width+c]
			}
		}
	}
}

func (p *preferences) tableRow(c int) []float32 { return p.table[c*p.width():][:p.width()] }

func (p *preferences) place(item int32) (c int, inCore bool) {
	return slices.BinarySearch(p.core, item)
}
