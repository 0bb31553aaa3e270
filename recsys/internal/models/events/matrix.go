package events

import (
	"math"
	"slices"
)

// Degrees adds up the weights of each user's events, and of each item's.
func Degrees(x Matrix) (users, items []float64) {
	users = make([]float64, x.Rows())
	items = make([]float64, x.Cols)
	for u := range users {
		had, weights := x.Row(u)
		for k, i := range had {
			users[u] += float64(weights[k])
			items[i] += float64(weights[k])
		}
	}
	return users, items
}

// Powers raises each degree, in the given unit, to a power. A degree below 1 counts as 1, so that
// nothing is magnified for having next to no events.
func Powers(degrees []float64, unit, power float64) []float32 {
	powers := make([]float32, len(degrees))
	for k, degree := range degrees {
		powers[k] = float32(math.Pow(max(degree, 1)/max(unit, 1), power))
	}
	return powers
}

// Scaled is diag(rows)·x·diag(columns). Either may be nil.
func Scaled(x Matrix, rows, columns []float32) Matrix {
	x.Val = slices.Clone(x.Val)
	for u := range x.Rows() {
		had, weights := x.Row(u)
		for k, i := range had {
			if rows != nil {
				weights[k] *= rows[u]
			}
			if columns != nil {
				weights[k] *= columns[i]
			}
		}
	}
	return x
}

// AddRows adds weights[k] times row rows[k] of x to out, for every k.
func AddRows(out []float32, x Matrix, rows []int32, weights []float32) {
	for k, r := range rows {
		weight := weights[k]
		columns, values := x.Row(int(r))
		values = values[:len(columns)]
		for n, c := range columns {
			out[c] += weight * values[n]
		}
	}
}

// Bytes is the size of a Matrix of so many events and rows.
func Bytes(events, rows int) float64 { return 8 * float64(events+rows) }
