package simd

import "math"

// Elementary functions for the plain Go kernels, to float32's precision. They are short enough to inline.

// held is x, held within ±expLimit.
func held(x float32) float64 {
	switch { // quicker than min and max, which must order the two zeros
	case x < -expLimit:
		return -expLimit
	case x > expLimit:
		return expLimit
	}
	return float64(x)
}

// QuickExp is e^x, for x within ±expLimit: 2^n times the Taylor series of what is left.
func QuickExp(x float64) float64 {
	const rounder = 0x1.8p52 + 1023 // adding it leaves 2^n's exponent in the lowest bits
	n := x*math.Log2E + rounder
	r := x - (n-rounder)*math.Ln2
	series := 1 + r*(1+r*(1.0/2+r*(1.0/6+r*(1.0/24+r*(1.0/120+r*(1.0/720+r*(1.0/5040)))))))
	return series * math.Float64frombits(math.Float64bits(n)<<52)
}

// quickLog1p is log(1 + x), for x from 0 to 1, by the series for 2·atanh(x/(2 + x)).
func quickLog1p(x float64) float64 {
	z := x / (2 + x)
	s := z * z
	return z * (2 + s*(2.0/3+s*(2.0/5+s*(2.0/7+s*(2.0/9+s*(2.0/11+s*(2.0/13)))))))
}
