package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

var vectorKernels = []kernel{
	{"dot", "x, y []float32", "float32", func(u unit) {
		returnScalar(u.dot(pointer("x"), pointer("y"), inBytes(length("x"))))
	}},
	{"dots", "out, x, table []float32, rows []int32", "", func(u unit) {
		out, x, table, rows, size := pointer("out"), pointer("x"), pointer("table"), pointer("rows"), inBytes(length("x"))
		each(inBytes(length("rows")), 4, func(k reg.Register) {
			VMOVSS(u.dot(x, rowAt(table, at(rows, k), size), size), at(out, k))
		})
	}},
	{"axpy", "a float32, x, y []float32", "", func(u unit) {
		a, x, y := u.scalarParam("a"), pointer("x"), pointer("y")
		each(inBytes(length("x")), u.bytes(), func(i reg.Register) {
			v := u.load(at(y, i))
			VFMADD231PS(at(x, i), a, v)
			VMOVUPS(v, at(y, i))
		})
	}},
	{"axpby", "a float32, x []float32, b float32, y []float32", "", func(u unit) {
		a, b := u.scalarParam("a"), u.scalarParam("b")
		x, y := pointer("x"), pointer("y")
		each(inBytes(length("x")), u.bytes(), func(i reg.Register) {
			v := u.mul(b, at(y, i))
			VFMADD231PS(at(x, i), a, v)
			VMOVUPS(v, at(y, i))
		})
	}},
	{"rotate", "x, y []float32, cos, sin float32", "", func(u unit) {
		cos, sin := u.scalarParam("cos"), u.scalarParam("sin")
		x, y := pointer("x"), pointer("y")
		each(inBytes(length("x")), u.bytes(), func(i reg.Register) {
			oldX, oldY := u.load(at(x, i)), u.load(at(y, i))
			VMOVUPS(u.add(u.mul(cos, oldX), u.mul(sin, oldY)), at(x, i))
			VMOVUPS(u.sub(u.mul(cos, oldY), u.mul(sin, oldX)), at(y, i))
		})
	}},
	{"pairStep", "x, better, worse []float32, move, keep float32", "", func(u unit) {
		move, keep := u.scalarParam("move"), u.scalarParam("keep")
		x, better, worse := pointer("x"), pointer("better"), pointer("worse")
		each(inBytes(length("x")), u.bytes(), func(i reg.Register) {
			oldX, oldBetter, oldWorse := u.load(at(x, i)), u.load(at(better, i)), u.load(at(worse, i))
			pull := u.mul(move, oldX)
			VMOVUPS(u.add(u.mul(keep, oldX), u.mul(move, u.sub(oldBetter, oldWorse))), at(x, i))
			VMOVUPS(u.add(u.mul(keep, oldBetter), pull), at(better, i))
			VMOVUPS(u.sub(u.mul(keep, oldWorse), pull), at(worse, i))
		})
	}},
	{"exp", "out, x []float32", "", func(u unit) {
		out, x := pointer("out"), pointer("x")
		each(inBytes(length("x")), u.bytes(), func(i reg.Register) { VMOVUPS(u.exp(u.load(at(x, i))), at(out, i)) })
	}},
	{"scatterPairs", "pairs []float32, places []int32, values, terms []float32", "", scatterPairs},
	{"prefetch", "x []float32", "", func(unit) {
		x := pointer("x")
		each(inBytes(length("x")), lineBytes, func(i reg.Register) { PREFETCHT0(at(x, i)) })
	}},
	{"firstAtLeast", "x []float32, floor float32", "int", firstAtLeast},
	{"adam", "x, gradient, means, squares []float32, rate float32", "", adam},
}

func (u unit) dot(x, y, size reg.Register) reg.Register {
	sums := u.zeros()
	each(size, lineBytes, func(i reg.Register) {
		for v, offset := range u.offsets() {
			VFMADD231PS(at(y, i).Offset(offset), u.load(at(x, i).Offset(offset)), sums[v])
		}
	})
	return u.sum(sums...)
}

func firstAtLeast(u unit) {
	x, floor, position, done := pointer("x"), u.scalarParam("floor"), length("x"), newLabel()
	each(position, u.lanes, func(i reg.Register) {
		reached, next := u.lanesAtMost(floor, Mem{Base: x, Index: i, Scale: 4}), newLabel()
		TESTQ(reached, reached)
		JZ(LabelRef(next))
		BSFQ(reached, position)
		ADDQ(i, position)
		JMP(LabelRef(done))
		Label(next)
	})
	Label(done)
	Store(position, ReturnIndex(0))
}

// scatterPairs has each pair in the first two lanes of a short vector, so that one store updates both.
func scatterPairs(unit) {
	const pairBytes = 8
	pairs, places, values, terms := pointer("pairs"), pointer("places"), pointer("values"), pointer("terms")
	slope, intercept := XMM(), XMM()
	VMOVSD(Mem{Base: terms}, slope)
	VMOVSD(Mem{Base: terms, Disp: pairBytes}, intercept)
	each(inBytes(length("places")), 4, func(k reg.Register) {
		place, term, sum := GP64(), XMM(), XMM()
		MOVLQSX(at(places, k), place)
		pair := Mem{Base: pairs, Index: place, Scale: pairBytes}
		VBROADCASTSS(at(values, k), term)
		VFMADD213PS(intercept, slope, term)
		VMOVSD(pair, sum)
		VADDPS(term, sum, sum)
		VMOVSD(sum, pair)
	})
}

func adam(u unit) {
	const momentum, memory, floor = 0.8, 0.95, 1e-12 // as in package simd
	x, gradient, means, squares, rate := pointer("x"), pointer("gradient"), pointer("means"), pointer("squares"), u.scalarParam("rate")
	each(inBytes(length("x")), u.bytes(), func(i reg.Register) {
		follow := func(average Mem, latest vector, keep float32) vector {
			v := u.load(average)
			VFMADD231PS(constant(1-keep), u.sub(latest, v), v)
			VMOVUPS(v, average)
			return v
		}
		g := u.load(at(gradient, i))
		mean, size := follow(at(means, i), g, momentum), follow(at(squares, i), u.add(u.mul(g, g), constant(floor)), memory)
		VSQRTPS(size, size)
		u.addTo(at(x, i), u.div(u.mul(mean, rate), size))
	})
}
