package simd

import "unsafe"

// The plain Go kernels work four numbers at a time. Go neither vectorises nor unrolls, so their speed
// comes from keeping several sums in registers, with few loads and bounds checks between them.

// quad is four neighbouring numbers. Go keeps a small struct in registers, but not an array.
type quad struct{ a, b, c, d float32 }

// quadAt is x[i:i+4].
func quadAt(x []float32, i int) *quad { return (*quad)(unsafe.Pointer((*[4]float32)(x[i : i+4]))) }

// quads is x, less the one to three numbers that may be left over.
func quads(x []float32) []quad {
	return unsafe.Slice((*quad)(unsafe.Pointer(unsafe.SliceData(x))), len(x)/4)
}

func (q *quad) add(x quad) { *q = quad{q.a + x.a, q.b + x.b, q.c + x.c, q.d + x.d} }

func (q *quad) subtract(x quad) { *q = quad{q.a - x.a, q.b - x.b, q.c - x.c, q.d - x.d} }

// plus is q + scale·x.
func (q quad) plus(scale float32, x quad) quad {
	return quad{q.a + scale*x.a, q.b + scale*x.b, q.c + scale*x.c, q.d + scale*x.d}
}

// minusBlock is two rows by four columns of −a·b, with the arguments of MulAdd. The caller checks
// the bounds of the last step: a check in each would double the loop's length. It subtracts because
// Go leaves a difference in its register, and may move a sum to another.
func minusBlock(a []float32, down, across int, b []float32, bStride, depth int) (top, low quad) {
	const size = 4 // of a float32
	topRow := unsafe.Pointer(&a[0])
	lowRow := unsafe.Pointer(&a[down])
	columns := unsafe.Pointer(&b[0])
	across *= size
	bStride *= size
	if depth <= 0 {
		return top, low
	}
	// With the test at its end, the loop is one block. Otherwise Go puts off the additions, and spills the products.
	for i, j := 0, 0; ; {
		x := *(*float32)(unsafe.Add(topRow, i))
		y := *(*float32)(unsafe.Add(lowRow, i))
		row := (*quad)(unsafe.Add(columns, j))
		top.a -= x * row.a
		low.a -= y * row.a
		top.b -= x * row.b
		low.b -= y * row.b
		top.c -= x * row.c
		low.c -= y * row.c
		top.d -= x * row.d
		low.d -= y * row.d
		i += across
		j += bStride
		depth--
		if depth == 0 {
			return top, low
		}
	}
}
