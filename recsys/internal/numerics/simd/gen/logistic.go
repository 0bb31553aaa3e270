package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

var logisticKernels = []kernel{
	{"logisticLoss", "theta, x, w []float32", "float32", func(u unit) { logistic(u, false) }},
	{"logisticSweep", "theta, curvature, x, w []float32", "float32", func(u unit) { logistic(u, true) }},
	{"boundCurvature", "curvature, theta, w []float32", "", boundCurvature},
	{"root", "x []float32", "", root},
	{"cappedExp", "x []float32, reached []uint64", "", cappedExp},
}

const signBit = 1 << 31

// logistic makes two passes over a run of cells, which is in the first-level cache: short chains of
// dependent instructions overlap far better than one long one.
func logistic(u unit, derivatives bool) {
	const certain, run = 40, 512 // as in package simd; bytes
	theta, x, w, size := pointer("theta"), pointer("x"), pointer("w"), inBytes(length("theta"))
	var curvature reg.Register
	if derivatives {
		curvature = pointer("curvature")
	}
	loss, stack, odds := u.zero(), AllocLocal(run), GP64()
	each(size, run, func(first reg.Register) {
		end := GP64()
		LEAQ(Mem{Base: first, Disp: run}, end)
		CMPQ(end, size)
		CMOVQGT(size, end)
		LEAQ(stack, odds)
		SUBQ(first, odds)
		eachFrom(copyOf(first), end, u.bytes(), func(i reg.Register) {
			negative := u.apply(VORPS, u.load(at(theta, i)), bits(signBit))
			VMOVUPS(u.exp(u.apply(VMAXPS, negative, constant(-certain))), at(odds, i))
		})
		eachFrom(copyOf(first), end, u.bytes(), func(i reg.Register) {
			t, e, weight := u.load(at(theta, i)), u.load(at(odds, i)), u.load(at(w, i))
			sign := u.apply(VANDPS, t, bits(signBit))
			miss := u.sub(u.sub(u.load(at(x, i)), constant(0.5)), u.apply(VORPS, sign, constant(0.5)))
			// log(1 + e) is 2·atanh(e/(2 + e)), which keeps its precision where e is tiny.
			z := u.div(e, u.add(e, constant(2)))
			cell := u.mul(z, u.polynomial(u.mul(z, z), 2.0/11, 2.0/9, 2.0/7, 2.0/5, 2.0/3, 2))
			VFNMADD231PS(miss, t, cell)
			VFMADD231PS(cell, weight, loss)
			if derivatives {
				unlikely := u.div(e, u.add(e, constant(1)))
				VMOVUPS(u.mul(weight, u.add(miss, u.apply(VORPS, unlikely, sign))), at(theta, i))
				VFNMADD231PS(unlikely, unlikely, unlikely)
				VMOVUPS(u.mul(weight, unlikely), at(curvature, i))
			}
		})
	})
	returnScalar(u.sum(loss))
}

func boundCurvature(u unit) {
	const flat = 0.01 // as in package simd
	curvature, theta, w := pointer("curvature"), pointer("theta"), pointer("w")
	each(inBytes(length("theta")), u.bytes(), func(i reg.Register) {
		negative := u.apply(VMINPS, u.apply(VORPS, u.load(at(theta, i)), bits(signBit)), constant(-flat))
		e := u.exp(negative)
		above, below := u.mul(u.sub(e, constant(1)), at(w, i)), u.mul(u.add(e, constant(1)), u.add(negative, negative))
		VMOVUPS(u.div(above, below), at(curvature, i))
	})
}

func root(u unit) {
	x := pointer("x")
	each(inBytes(length("x")), u.bytes(), func(i reg.Register) {
		v := u.apply(VANDPS, u.load(at(x, i)), bits(signBit-1))
		VSQRTPS(v, v)
		VMOVUPS(v, at(x, i))
	})
}

func cappedExp(u unit) {
	const word = 64 // as in package simd
	x, reached, ceiling := pointer("x"), pointer("reached"), u.zero()
	each(inBytes(length("x")), 4*word, func(i reg.Register) {
		all := GP64()
		XORQ(all, all)
		for lane := 0; lane < word; lane += u.lanes {
			cell := at(x, i).Offset(4 * lane)
			v := u.load(cell)
			some := u.lanesAtMost(ceiling, v)
			SHLQ(U8(lane), some)
			ADDQ(some, all)
			VMOVUPS(u.roughExp(u.apply(VMINPS, u.apply(VMAXPS, v, constant(-40)), ceiling)), cell)
		}
		MOVQ(all, Mem{Base: reached})
		ADDQ(I32(word/8), reached)
	})
}
