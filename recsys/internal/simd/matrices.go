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
	// Two rows by four columns at a time keeps the totals in registers.
	for i := 0; i < Band; i += 2 {
		for j := 0; j < columns; j += 4 {
			top, low := (*[4]float32)(c[i*cStride+j:]), (*[4]float32)(c[(i+1)*cStride+j:])
			t0, t1, t2, t3, l0, l1, l2, l3 := top[0], top[1], top[2], top[3], low[0], low[1], low[2], low[3]
			for k := range depth {
				x, y, row := a[i*down+k*across], a[(i+1)*down+k*across], (*[4]float32)(b[k*bStride+j:])
				t0, t1, t2, t3 = t0+x*row[0], t1+x*row[1], t2+x*row[2], t3+x*row[3]
				l0, l1, l2, l3 = l0+y*row[0], l1+y*row[1], l2+y*row[2], l3+y*row[3]
			}
			*top, *low = [4]float32{t0, t1, t2, t3}, [4]float32{l0, l1, l2, l3}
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
		from, to := table[int(row)*width:][:width], out[k*width:][:width]
		for j, v := range from {
			to[j] = scales[k] * v
		}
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

func choleskyGo(a []float32, width int, inverses []float32) {
	for j := range inverses {
		row := a[j*width+j : (j+1)*width]
		diagonal := row[0]
		for k := range j {
			axpyGo(-a[k*width+j], a[k*width+j:(k+1)*width], row)
		}
		if inverses[j] = 0; row[0] > singular*diagonal {
			inverses[j] = 1 / float32(math.Sqrt(float64(row[0])))
		}
		for c := range row {
			row[c] *= inverses[j]
		}
	}
}
