package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// Elementary functions of a vector, to float32's precision.

// polynomial evaluates by Horner's rule, highest power first.
func (u unit) polynomial(x vector, coefficients ...float32) vector {
	p := u.load(constant(coefficients[0]))
	for _, c := range coefficients[1:] {
		VFMADD213PS(constant(c), x, p)
	}
	return p
}

// exp is e^x, with x held within ±80: 2^n times the Taylor series of what is left.
func (u unit) exp(x vector) vector {
	const ln2High = 0.693359375 // few bits, so that n times it is exact
	rest := u.apply(VMINPS, u.apply(VMAXPS, x, constant(-80)), constant(80))
	n, whole := u.mul(rest, constant(math.Log2E)), u.vector()
	VCVTPS2DQ(n, n)
	VCVTDQ2PS(n, whole)
	VFNMADD231PS(constant(ln2High), whole, rest)
	VFNMADD231PS(constant(math.Ln2-ln2High), whole, rest)
	VPSLLD(U8(23), n, n)
	return u.apply(VPADDD, u.polynomial(rest, 1.0/720, 1.0/120, 1.0/24, 1.0/6, 0.5, 1, 1), n)
}

// roughExp is e^x to five digits, for x within ±80, in two thirds of the time.
func (u unit) roughExp(x vector) vector {
	const shift = 3 << 22 // adding it rounds a number, and leaves that integer in the low bits
	n := u.load(constant(shift))
	VFMADD231PS(constant(math.Log2E), x, n)
	VFNMADD231PS(constant(math.Ln2), u.sub(n, constant(shift)), x)
	VPSLLD(U8(23), n, n)
	return u.apply(VPADDD, u.polynomial(x, 0.0418756, 0.167921, 0.499994, 0.999962, 1), n) // Chebyshev's interpolation
}

// split takes a positive, normal x apart as m·2^n, with m from low to twice that and n an integer.
func (u unit) split(x vector, low float32) (m, n vector) {
	n, shifted := u.apply(VPSUBD, x, constant(low)), u.vector()
	VPSRAD(U8(23), n, n)
	VPSLLD(U8(23), n, shifted)
	return u.apply(VPSUBD, x, shifted), n
}

// log is the natural logarithm of a positive, normal x, by the series for 2·atanh((m−1)/(m+1)).
func (u unit) log(x vector) vector {
	m, n := u.split(x, math.Sqrt2/2)
	z := u.div(u.sub(m, constant(1)), u.add(m, constant(1)))
	result := u.mul(z, u.polynomial(u.mul(z, z), 2.0/7, 2.0/5, 2.0/3, 2))
	VCVTDQ2PS(n, n)
	VFMADD231PS(constant(math.Ln2), n, result)
	return result
}
