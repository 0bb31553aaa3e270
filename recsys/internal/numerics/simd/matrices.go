package simd

import "math"

// Band is the number of rows that MulAdd computes at once.
const Band = 8

// View reads a slice as a matrix: element (i, j) is Data[i·Down + j·Across].
type View struct {
	Data         []float32
	Down, Across int
}

// MulAdd adds a·b to c, where a is Band × depth, b is depth × columns and c is Band × columns.
// The rows of b and c are contiguous and their strides apart; columns is whole lines.
func MulAdd(c []float32, cStride int, a View, b []float32, bStride, depth, columns int) {
	if depth > 0 && columns > 0 {
		_, _, _ = c[(Band-1)*cStride+Pad(columns)-1], a.Data[(Band-1)*a.Down+(depth-1)*a.Across], b[(depth-1)*bStride+Pad(columns)-1]
		mulAdd(c, cStride, a.Data, a.Down, a.Across, b, bStride, depth, columns)
	}
}

func mulAddGo(c []float32, cStride int, a []float32, down, across int, b []float32, bStride, depth, columns int) {
	for j := 0; j < columns; j += 4 {
		for i := 0; i < Band; i += 2 {
			top, low := minusBlock(a[i*down:], down, across, b[j:], bStride, depth)
			quadAt(c, i*cStride+j).subtract(top)
			quadAt(c, (i+1)*cStride+j).subtract(low)
		}
	}
}

// AddGram adds xᵀx to the first n rows of gram, from the diagonal on. It may also change entries left of
// the diagonal, and the rest of the last band of rows. x has depth rows, and width is whole lines.
func AddGram(gram, x []float32, width, n, depth int) {
	if chosen[mulAddKernel] == plainGo {
		addGramGo(gram, x[:depth*Pad(width)], width, n, depth)
		return
	}
	for i := 0; i < n && depth > 0; i += Band {
		j := whole(i) // skip the lines left of the diagonal
		MulAdd(gram[i*width+j:], width, View{Data: x[i:], Down: 1, Across: width}, x[j:], width, depth, width-j)
	}
}

// addGramGo has smaller blocks than MulAdd, and so skips more of the lower triangle.
func addGramGo(gram, x []float32, width, n, depth int) {
	for i := 0; i < min(n, width) && depth > 0; i += 2 {
		for j := i &^ 3; j < width; j += 4 {
			top, low := minusBlock(x[i:], 1, width, x[j:], width, depth)
			quadAt(gram, i*width+j).subtract(top)
			quadAt(gram, (i+1)*width+j).subtract(low)
		}
	}
}

// Pack copies the given rows of table to out, for a least-squares fit. In the given column it puts
// targets[k] less the table's value. Row k is then multiplied by scales[k]. width is whole lines.
func Pack(out, table []float32, width int, rows []int32, column int, targets, scales []float32) {
	if n := len(rows); n > 0 {
		pack(out[:n*width], table, width, rows, column, targets[:n], scales[:n])
	}
}

func packGo(out, table []float32, width int, rows []int32, column int, targets, scales []float32) {
	for k, row := range rows {
		from := table[int(row)*width:][:width]
		to := out[k*width:][:width]
		scaleGo(to, scales[k], from)
		to[column] = scales[k] * (targets[k] - from[column])
	}
}

// singular is the share of a diagonal entry below which its pivot is only rounding error.
const singular = 1e-6

// Cholesky overwrites the first len(inverses) rows of the symmetric matrix a with those of the
// upper triangular R for which RᵀR = a, and sets inverses to the reciprocals of R's diagonal. Each
// row is read from the line that holds its diagonal on. A row that depends on earlier ones becomes zero.
func Cholesky(a []float32, width int, inverses []float32) {
	if n := len(inverses); n > 0 {
		cholesky(a[:n*Pad(width)], width, inverses)
	}
}

// choleskyGo finds two rows at a time from those above them.
func choleskyGo(a []float32, width int, inverses []float32) {
	for j := 0; j < len(inverses); j += 2 {
		paired := j+1 < len(inverses)
		first := a[j*width:][:width]
		firstFloor := singular * first[j]
		var second []float32
		var secondFloor float32
		if paired {
			second = a[(j+1)*width:][:width]
			secondFloor = singular * second[j+1]
		}
		start := j &^ 3
		for c := start; c < width; c += 4 {
			top, low := minusBlock(a[j:], 1, width, a[c:], width, j)
			quadAt(first, c).add(top)
			if paired {
				quadAt(second, c).add(low)
			}
		}
		inverses[j] = inverseRoot(first[j], firstFloor)
		scaleGo(first[start:], inverses[j], first[start:])
		if paired {
			axpyGo(-first[j+1], first[start:], second[start:])
			inverses[j+1] = inverseRoot(second[j+1], secondFloor)
			scaleGo(second[start:], inverses[j+1], second[start:])
		}
	}
}

// inverseRoot is 1/√pivot, or 0 if the pivot is not above floor.
func inverseRoot(pivot, floor float32) float32 {
	if pivot > floor {
		return 1 / float32(math.Sqrt(float64(pivot)))
	}
	return 0
}

// scaleGo sets out to a·x, whose length is a multiple of 4.
func scaleGo(out []float32, a float32, x []float32) {
	from := quads(x)
	to := quads(out)[:len(from)]
	for i, q := range from {
		to[i] = quad{a * q.a, a * q.b, a * q.c, a * q.d}
	}
}
