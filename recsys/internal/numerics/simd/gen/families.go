package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/reg"
)

var familyKernels = []kernel{
	{"gaussianSweep", "theta, x, w []float32", "float32", gaussianSweep},
	{"poissonSweep", "theta, curvature, x, w []float32", "float32", poissonSweep},
}

func gaussianSweep(u unit) {
	theta, x, w, squares := pointer("theta"), pointer("x"), pointer("w"), u.zero()
	each(inBytes(length("theta")), u.bytes(), func(i reg.Register) {
		miss := u.sub(u.load(at(x, i)), at(theta, i))
		slope := u.mul(miss, at(w, i))
		VMOVUPS(slope, at(theta, i))
		VFMADD231PS(slope, miss, squares)
	})
	returnScalar(u.sum(squares))
}

func poissonSweep(u unit) {
	const leastCount = 0x1p-100 // as in package simd
	theta, curvature, x, w, loss := pointer("theta"), pointer("curvature"), pointer("x"), pointer("w"), u.zero()
	each(inBytes(length("theta")), u.bytes(), func(i reg.Register) {
		mean, count := u.exp(u.load(at(theta, i))), u.load(at(x, i))
		VMOVUPS(u.mul(u.sub(count, mean), at(w, i)), at(theta, i))
		weighted := u.mul(mean, at(w, i))
		VMOVUPS(weighted, at(curvature, i))
		positive := u.apply(VMINPS, u.mul(count, constant(1/leastCount)), constant(1))
		VFMADD231PS(weighted, u.sub(u.load(constant(1)), positive), loss)
	})
	returnScalar(u.sum(loss))
}
