package simd

import (
	"math"
	"unsafe"
)

// Each function here takes any length: whole lines go to the kernel, and the rest to a simple loop.

func whole(n int) int { return n &^ (Line - 1) }

// Dot is the sum of x[i]·y[i].
func Dot(x, y []float32) float32 {
	n := whole(len(x))
	y = y[:len(x)]
	lines := dot(x[:n], y[:n])
	var rest float32
	for i := n; i < len(x); i++ {
		rest += x[i] * y[i]
	}
	return lines + rest
}

func dotGo(x, y []float32) float32 {
	xs := quads(x)
	ys := quads(y)[:len(xs)]
	var sum quad
	for i := range xs {
		p, q := &xs[i], &ys[i]
		sum = quad{sum.a + p.a*q.a, sum.b + p.b*q.b, sum.c + p.c*q.c, sum.d + p.d*q.d}
	}
	return (sum.a + sum.b) + (sum.c + sum.d)
}

// Dots sets out[k] to the dot product of x with row rows[k] of table. x is whole lines long, as are the rows.
func Dots(out, x, table []float32, rows []int32) {
	if len(rows) > 0 {
		dots(out[:len(rows)], x[:Pad(len(x)):len(x)], table, rows)
	}
}

func dotsGo(out, x, table []float32, rows []int32) {
	for k, row := range rows {
		out[k] = dotGo(x, table[int(row)*len(x):])
	}
}

// Axpy adds a·x to y.
func Axpy(a float32, x, y []float32) {
	n := whole(len(x))
	y = y[:len(x)]
	axpy(a, x[:n], y[:n])
	for i := n; i < len(x); i++ {
		y[i] += a * x[i]
	}
}

func axpyGo(a float32, x, y []float32) {
	xs := quads(x)
	ys := quads(y)[:len(xs)]
	for i := range xs {
		ys[i] = ys[i].plus(a, xs[i])
	}
}

// Axpby sets y to a·x + b·y.
func Axpby(a float32, x []float32, b float32, y []float32) {
	n := whole(len(x))
	y = y[:len(x)]
	axpby(a, x[:n], b, y[:n])
	for i := n; i < len(x); i++ {
		y[i] = a*x[i] + b*y[i]
	}
}

func axpbyGo(a float32, x []float32, b float32, y []float32) {
	xs := quads(x)
	ys := quads(y)[:len(xs)]
	for i, q := range ys {
		ys[i] = quad{b * q.a, b * q.b, b * q.c, b * q.d}.plus(a, xs[i])
	}
}

// Scale multiplies x by a.
func Scale(a float32, x []float32) { Axpby(0, x, a, x) }

// Rotate sets x to cos·x + sin·y, and y to cos·y − sin·x.
func Rotate(x, y []float32, cos, sin float32) {
	n := whole(len(x))
	rotate(x[:n], y[:n], cos, sin)
	rotateGo(x[n:], y[n:len(x)], cos, sin)
}

func rotateGo(x, y []float32, cos, sin float32) {
	y = y[:len(x)]
	for i := range x {
		x[i], y[i] = cos*x[i]+sin*y[i], cos*y[i]-sin*x[i]
	}
}

// PairStep multiplies three vectors by keep, and adds move times the gradient of x·(better − worse). They are whole lines.
func PairStep(x, better, worse []float32, move, keep float32) {
	n := Pad(len(x))
	pairStep(x[:n:len(x)], better[:n], worse[:n], move, keep)
}

func pairStepGo(x, better, worse []float32, move, keep float32) {
	better, worse = better[:len(x)], worse[:len(x)]
	for i, old := range x {
		x[i] = keep*old + move*(better[i]-worse[i])
		better[i] = keep*better[i] + move*old
		worse[i] = keep*worse[i] - move*old
	}
}

// AddRows adds weights[k] times row rows[k] of table to out, for every k. The rows start stride apart.
func AddRows(out, table []float32, stride int, rows []int32, weights []float32) {
	if len(rows) == 0 {
		return
	}
	n := whole(len(out))
	addRows(out[:n], table, stride, rows, weights[:len(rows)])
	if n == len(out) {
		return
	}
	rest := out[n:]
	for k, row := range rows {
		for i, x := range table[int(row)*stride+n:][:len(rest)] {
			rest[i] += weights[k] * x
		}
	}
}

// addRowsGo passes over the rows once for each eight columns, whose sums stay in registers.
func addRowsGo(out, table []float32, stride int, rows []int32, weights []float32) {
	weights = weights[:len(rows)]
	for j := 0; j < len(out); j += 8 {
		left, right := *quadAt(out, j), *quadAt(out, j+4)
		for k, row := range rows {
			start := int(row)*stride + j
			x := quads(table[start : start+8])
			left = left.plus(weights[k], x[0])
			right = right.plus(weights[k], x[1])
		}
		*quadAt(out, j), *quadAt(out, j+4) = left, right
	}
}

// expLimit keeps every exponential a normal float32.
const expLimit = 80

// Exp sets out[i] to e^x[i], with x[i] held within ±80.
func Exp(out, x []float32) {
	n := whole(len(x))
	exp(out[:n], x[:n])
	for i := n; i < len(x); i++ {
		out[i] = float32(math.Exp(held(x[i])))
	}
}

func expGo(out, x []float32) {
	out = out[:len(x)]
	for i, v := range x {
		out[i] = float32(QuickExp(held(v)))
	}
}

// FirstAtLeast is the first position at which x reaches floor, or len(x).
func FirstAtLeast(x []float32, floor float32) int {
	n := whole(len(x))
	if i := firstAtLeast(x[:n], floor); i < n {
		return i
	}
	return n + firstAtLeastGo(x[n:], floor)
}

func firstAtLeastGo(x []float32, floor float32) int {
	for i, v := range x {
		if v >= floor {
			return i
		}
	}
	return len(x)
}

// Pair is two numbers that are updated together.
type Pair = [2]float32

// ScatterPairs adds slope·values[k] + intercept to pairs[places[k]], for every k.
func ScatterPairs(pairs []Pair, places []int32, values []float32, slope, intercept Pair) {
	terms := [...]float32{slope[0], slope[1], intercept[0], intercept[1]}
	scatterPairs(unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(pairs))), 2*len(pairs)), places, values[:len(places)], terms[:])
}

func scatterPairsGo(pairs []float32, places []int32, values, terms []float32) {
	t := *quadAt(terms, 0)
	values = values[:len(places)]
	for k, place := range places {
		pair := (*Pair)(pairs[2*place:])
		pair[0] += t.a*values[k] + t.c
		pair[1] += t.b*values[k] + t.d
	}
}

// Prefetch asks for x to be brought into the cache, and does not wait. The processor cannot guess a jump from row to row.
func Prefetch[T int32 | float32 | uint64](x []T) {
	var element T
	prefetch(unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(x))), len(x)*int(unsafe.Sizeof(element))/4))
}

func prefetchGo([]float32) {}
