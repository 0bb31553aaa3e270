package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

var matrixKernels = []kernel{
	{"mulAdd", "c []float32, cStride int, a []float32, down, across int, b []float32, bStride, depth, columns int", "", mulAdd},
	{"addRows", "out, table []float32, stride int, rows []int32, weights []float32", "", addRows},
	{"pack", "out, table []float32, width int, rows []int32, column int, targets, scales []float32", "", pack},
	{"cholesky", "a []float32, width int, inverses []float32", "", cholesky},
}

// mulAdd takes two lines of columns at a time where there are registers for that, and then one.
func mulAdd(u unit) {
	end := inBytes(integer("columns"))
	j := GP64()
	XORQ(j, j)
	if u.wide() {
		eachWhole(j, end, 2*lineBytes, func(j reg.Register) { mulAddTile(u, j, 0, band, 2) })
	}
	vectors := len(u.offsets())
	eachFrom(j, end, lineBytes, func(j reg.Register) {
		for top := 0; top < band; top += band / vectors {
			mulAddTile(u, j, top, band/vectors, vectors)
		}
	})
}

// band is simd.Band.
const band = 8

// mulAddTile keeps height × width vectors of c in registers, from row top and j bytes across. Eight
// are enough to hide a multiply-add's latency; sixteen also need fewer loads than multiply-adds.
func mulAddTile(u unit, j reg.Register, top, height, width int) {
	down := inBytes(integer("down"))
	across := inBytes(integer("across"))
	bStride := inBytes(integer("bStride"))
	thrice := GP64()
	LEAQ(Mem{Base: down, Index: down, Scale: 2}, thrice)
	rowOf := func(slice string, stride reg.Register, row int) reg.Register {
		p := GP64()
		IMUL3Q(U8(row), stride, p)
		ADDQ(pointer(slice), p)
		return p
	}
	sums := make([][]vector, height)
	var fours []reg.Register // a pointer to every fourth row of a
	for i := range sums {
		for range width {
			sums[i] = append(sums[i], u.zero())
		}
		if i%4 == 0 {
			fours = append(fours, rowOf("a", down, top+i))
		}
	}
	b := pointer("b")
	ADDQ(j, b)
	repeat(integer("depth"), 1, func() {
		row := make([]vector, width)
		for v := range row {
			row[v] = u.load(Mem{Base: b, Disp: v * u.bytes()})
		}
		for i := range height {
			p := fours[i/4]
			x := u.broadcast([]Mem{{Base: p}, at(p, down), {Base: p, Index: down, Scale: 2}, at(p, thrice)}[i%4])
			for v := range row {
				VFMADD231PS(row[v], x, sums[i][v])
			}
		}
		for _, p := range fours {
			ADDQ(across, p)
		}
		ADDQ(bStride, b)
	})
	cStride := inBytes(integer("cStride"))
	c := rowOf("c", cStride, top)
	for i := range height {
		for v, sum := range sums[i] {
			u.addTo(at(c, j).Offset(v*u.bytes()), sum)
		}
		ADDQ(cStride, c)
	}
}

// addRows keeps as many lines of out in registers as it can, and passes over the rows once for each such part.
func addRows(u unit) {
	out, rows, weights := pointer("out"), pointer("rows"), pointer("weights")
	end := inBytes(length("out"))
	count := inBytes(length("rows"))
	stride := inBytes(integer("stride"))
	j := GP64()
	XORQ(j, j)
	for width := 8; width >= len(u.offsets()); width /= 2 {
		eachWhole(j, end, width*u.bytes(), func(j reg.Register) {
			table := pointer("table")
			ADDQ(j, table)
			sums := make([]vector, width)
			for v := range sums {
				sums[v] = u.load(at(out, j).Offset(v * u.bytes()))
			}
			each(count, 4, func(k reg.Register) {
				row := rowAt(table, at(rows, k), stride)
				weight := u.broadcast(at(weights, k))
				for v, sum := range sums {
					VFMADD231PS(Mem{Base: row, Disp: v * u.bytes()}, weight, sum)
				}
			})
			for v, sum := range sums {
				VMOVUPS(sum, at(out, j).Offset(v*u.bytes()))
			}
		})
	}
}

func pack(u unit) {
	out, table, rows, targets, scales := pointer("out"), pointer("table"), pointer("rows"), pointer("targets"), pointer("scales")
	size, column := inBytes(integer("width")), inBytes(integer("column"))
	each(inBytes(length("rows")), 4, func(k reg.Register) {
		from, scale := rowAt(table, at(rows, k), size), u.broadcast(at(scales, k))
		each(size, lineBytes, func(j reg.Register) {
			for _, offset := range u.offsets() {
				VMOVUPS(u.mul(scale, at(from, j).Offset(offset)), at(out, j).Offset(offset))
			}
		})
		target := XMM()
		VMOVSS(at(targets, k), target)
		VSUBSS(at(from, column), target, target)
		VMULSS(scale.AsX(), target, target)
		VMOVSS(target, at(out, column))
		ADDQ(size, out)
	})
}

// cholesky finds each row of the factor from those above it, a line at a time.
func cholesky(u unit) {
	const singular = 1e-6 // as in package simd
	a, size, inverses := pointer("a"), inBytes(integer("width")), pointer("inverses")
	row := copyOf(a)
	each(inBytes(length("inverses")), 4, func(j reg.Register) {
		floor, first := XMM(), copyOf(j)
		VMOVSS(at(row, j), floor)
		VMULSS(constant(singular), floor, floor)
		ANDQ(I32(-lineBytes), first)
		eachFrom(copyOf(first), size, lineBytes, func(c reg.Register) {
			// Two rows above at a time, with sums of their own, halve the chain of dependent additions.
			sums, above := [][]vector{u.zeros(), u.zeros()}, copyOf(a)
			top, done := newLabel(), newLabel()
			Label(top)
			for _, sum := range sums {
				CMPQ(above, row)
				JEQ(LabelRef(done))
				factor := u.broadcast(at(above, j))
				for v, offset := range u.offsets() {
					VFMADD231PS(at(above, c).Offset(offset), factor, sum[v])
				}
				ADDQ(size, above)
			}
			JMP(LabelRef(top))
			Label(done)
			for v, offset := range u.offsets() {
				cell := at(row, c).Offset(offset)
				VMOVUPS(u.sub(u.load(cell), u.add(sums[0][v], sums[1][v])), cell)
			}
		})
		pivot, inverse, dependent := XMM(), XMM(), newLabel()
		VMOVSS(at(row, j), pivot)
		VXORPS(inverse, inverse, inverse)
		VUCOMISS(floor, pivot)
		JLS(LabelRef(dependent))
		VSQRTSS(pivot, pivot, pivot)
		VMOVSS(constant(1), inverse)
		VDIVSS(pivot, inverse, inverse)
		Label(dependent)
		VMOVSS(inverse, at(inverses, j))
		scale := u.broadcast(inverse)
		eachFrom(first, size, u.bytes(), func(c reg.Register) { VMOVUPS(u.mul(scale, at(row, c)), at(row, c)) })
		ADDQ(size, row)
	})
}
