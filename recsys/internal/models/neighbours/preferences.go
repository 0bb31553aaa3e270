package neighbours

import (
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// preferences is what one user's neighbours think of any item, against each of a bounded core of items.
// Its memory is reused from user to user.
type preferences struct {
	core    []int32   // the items that the neighbours rated most, ascending
	prior   []float32 // each item's worth before the neighbours speak
	damping float32

	weights      []float32              // of the neighbours
	byItem       sparse.Matrix[float32] // items × neighbours; only the core and the items asked about have their rows
	rated, value []float32              // neighbours × core: 1 where there is a rating, and the rating
	corePrior    []float32
	table        []float32 // core × core

	// Scratch space.
	raters, wanted, picked []int32
	support, coefficients  []float32
	shortlist
}

// resized reuses a buffer, whose values are then arbitrary.
func resized[T any](buffer []T, n int) []T { return slices.Grow(buffer[:0], n)[:n] }

func zeroed(buffer []float32, n int) []float32 {
	if cap(buffer) < n {
		return simd.Make(n)
	}
	clear(buffer[:n])
	return buffer[:n]
}

// width is the length of a row over the core, padded for the vector kernels.
func (p *preferences) width() int { return simd.Pad(len(p.core)) }

// stride is that of rated and value: an odd number of lines, so that a column spreads over the whole cache.
func (p *preferences) stride() int { return p.width() | simd.Line }

// gather picks the core, and lays out the neighbours' ratings of it and of the items that will be asked about.
func (p *preferences) gather(values sparse.Matrix[float32], near nearby, coreSize int, asked []int32) {
	p.weights = near.weights
	p.pickCore(values.Pattern, near.users, coreSize)
	p.wanted = resized(p.wanted, values.Cols)
	clear(p.wanted)
	for _, i := range slices.Concat(p.core, asked) {
		if i != ids.Unknown {
			p.wanted[i] = 1
		}
	}
	p.transpose(values, near.users)

	width, stride := p.width(), p.stride()
	p.rated = zeroed(p.rated, len(near.users)*stride)
	p.value = zeroed(p.value, len(near.users)*stride)
	p.corePrior = zeroed(p.corePrior, width)
	p.support = zeroed(p.support, width)
	p.coefficients = resized(p.coefficients, 3*len(near.users))
	for c, i := range p.core {
		p.corePrior[c] = p.prior[i]
		raters, ratings := p.byItem.Row(int(i))
		for k, v := range raters {
			p.rated[int(v)*stride+c] = 1
			p.value[int(v)*stride+c] = ratings[k]
		}
	}
}

// pickCore counts each item's raters among the neighbours, and keeps the items with most.
func (p *preferences) pickCore(pool sparse.Pattern, users []int32, size int) {
	p.raters = resized(p.raters, pool.Cols)
	clear(p.raters)
	for n, v := range users {
		prefetchNext(pool.Start, pool.Col, users, n)
		countEach(p.raters, pool.Columns(int(v)))
	}
	// Most items have far too few, and a histogram of the counts rules them out.
	histogram := make([]int32, len(users)+1)
	countEach(histogram, p.raters)
	least, reached := len(users), int(histogram[len(users)])
	for least > 0 && reached < size {
		least--
		reached += int(histogram[least])
	}
	p.reserve(reached)
	n := 0
	for i, raters := range p.raters {
		if int(raters) >= least {
			n = p.offer(n, int32(i), float64(1+raters))
		}
	}
	p.core, _ = p.keep(n, size)
}

//go:noinline
func countEach(counts, values []int32) {
	for _, v := range values {
		counts[v]++
	}
}

// transpose fills byItem for the wanted items.
func (p *preferences) transpose(values sparse.Matrix[float32], users []int32) {
	// Start[i+1] is where item i's next rating goes, and so ends as the start of the row after.
	t := &p.byItem
	t.Start = resized(t.Start, values.Cols+1)
	t.Start[0] = 0
	total := 0
	for i, raters := range p.raters {
		t.Start[i+1] = total
		total += int(raters * p.wanted[i])
	}
	t.Col = resized(t.Col, total)
	t.Val = resized(t.Val, total)
	next, rows, cells := t.Start[1:], t.Col, t.Val
	for n, v := range users {
		items, ratings := values.Row(int(v))
		prefetchNext(values.Start, values.Val, users, n)
		p.picked = pick(resized(p.picked, len(items)), items, p.wanted)
		for _, k := range p.picked {
			at := next[items[k]]
			next[items[k]] = at + 1
			rows[at] = int32(n)
			cells[at] = ratings[k]
		}
	}
}

// pick lists the positions of the items for which wanted is 1, without a branch.
//
//go:noinline
func pick(positions, items, wanted []int32) []int32 {
	n := 0
	for k, i := range items {
		positions[n] = int32(k)
		n += int(wanted[i])
	}
	return positions[:n]
}

// row writes Ψ(item, j) for the first len(out) items j of the core: the weighted mean of
// r(v, item) − r(v, j) over the neighbours v who rated both, added to the difference of the priors.
func (p *preferences) row(item int32, out []float32) {
	stride, support := p.stride(), p.support[:len(out)]
	clear(out)
	clear(support)
	if item != ids.Unknown {
		raters, ratings := p.byItem.Row(int(item))
		n := len(raters)
		weights, negated, weighted := p.coefficients[:n], p.coefficients[n:2*n], p.coefficients[2*n:3*n]
		for k, v := range raters {
			w := p.weights[v]
			weights[k] = w
			negated[k] = -w
			weighted[k] = w * ratings[k]
		}
		simd.AddRows(support, p.rated, stride, raters, weights)
		simd.AddRows(out, p.rated, stride, raters, weighted)
		simd.AddRows(out, p.value, stride, raters, negated)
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
