// Package sparse stores matrices by compressed rows.
package sparse

import "slices"

// Pattern says which cells of a matrix are present. Row r's columns are Col[Start[r]:Start[r+1]].
type Pattern struct {
	Cols  int
	Start []int
	Col   []int32
}

// Rows is the number of rows.
func (p Pattern) Rows() int { return len(p.Start) - 1 }

// Len is the number of cells present.
func (p Pattern) Len() int { return len(p.Col) }

// Count is the number of cells in row r.
func (p Pattern) Count(r int) int { return p.Start[r+1] - p.Start[r] }

// Columns lists the columns present in row r.
func (p Pattern) Columns(r int) []int32 { return p.Col[p.Start[r]:p.Start[r+1]] }

// Find is the position in Col of cell (r, c). Row r must be in ascending order.
func (p Pattern) Find(r int, c int32) (position int, found bool) {
	k, found := slices.BinarySearch(p.Columns(r), c)
	return p.Start[r] + k, found
}

// Pick returns the given rows.
func (p Pattern) Pick(rows []int32) Pattern {
	picked := Blank(0, p.Cols)
	for _, r := range rows {
		picked.Col = append(picked.Col, p.Columns(int(r))...)
		picked.Start = append(picked.Start, len(picked.Col))
	}
	return picked
}

// Blank is a pattern with no cells.
func Blank(rows, columns int) Pattern { return Pattern{Cols: columns, Start: make([]int, rows+1)} }

// Filter keeps the cells for which keep, given the row and the position in Col, is true.
func (p Pattern) Filter(keep func(row, position int) bool) Pattern {
	kept := Blank(p.Rows(), p.Cols)
	for r := range p.Rows() {
		for k := p.Start[r]; k < p.Start[r+1]; k++ {
			if keep(r, k) {
				kept.Col = append(kept.Col, p.Col[k])
			}
		}
		kept.Start[r+1] = len(kept.Col)
	}
	return kept
}

// ColumnCounts counts the cells in each column.
func (p Pattern) ColumnCounts() []int {
	counts := make([]int, p.Cols)
	for _, c := range p.Col {
		counts[c]++
	}
	return counts
}

// Transpose returns the pattern by columns, each in ascending order.
func (p Pattern) Transpose() Pattern {
	return Zeros[struct{}](p).Transpose().Pattern
}

// Matrix is a Pattern with a value in each cell.
type Matrix[T any] struct {
	Pattern
	Val []T
}

// Empty is a matrix with no rows yet, to Append to.
func Empty[T any](cols int) Matrix[T] { return Matrix[T]{Pattern: Blank(0, cols)} }

// Zeros is a matrix that shares a pattern, with a zero in each cell.
func Zeros[T any](p Pattern) Matrix[T] { return Matrix[T]{p, make([]T, p.Len())} }

// Row returns row r's columns and values.
func (m Matrix[T]) Row(r int) ([]int32, []T) {
	lo, hi := m.Start[r], m.Start[r+1]
	return m.Col[lo:hi], m.Val[lo:hi]
}

// Append adds a row.
func (m *Matrix[T]) Append(cols []int32, vals []T) {
	m.Col, m.Val = append(m.Col, cols...), append(m.Val, vals...)
	m.Start = append(m.Start, len(m.Col))
}

// Where returns the given rows, with only the cells whose position in Col passes a test.
func (m Matrix[T]) Where(rows []int32, keep func(position int) bool) Matrix[T] {
	size := 0
	for _, r := range rows {
		size += m.Count(int(r))
	}
	kept := Matrix[T]{Pattern{m.Cols, make([]int, 1, len(rows)+1), make([]int32, 0, size)}, make([]T, 0, size)}
	for _, r := range rows {
		for k := m.Start[r]; k < m.Start[r+1]; k++ {
			if keep(k) {
				kept.Col = append(kept.Col, m.Col[k])
				kept.Val = append(kept.Val, m.Val[k])
			}
		}
		kept.Start = append(kept.Start, len(kept.Col))
	}
	return kept
}

// Transpose returns the matrix by columns, each in ascending order.
func (m Matrix[T]) Transpose() Matrix[T] {
	t := Matrix[T]{Pattern{m.Rows(), Starts(m.ColumnCounts()), make([]int32, m.Len())}, make([]T, m.Len())}
	next := slices.Clone(t.Start)
	for r := range m.Rows() {
		cols, vals := m.Row(r)
		for k, c := range cols {
			t.Col[next[c]], t.Val[next[c]] = int32(r), vals[k]
			next[c]++
		}
	}
	return t
}

// Map returns a matrix that shares m's pattern, with f applied to each value.
func Map[T, U any](m Matrix[T], f func(T) U) Matrix[U] {
	vals := make([]U, len(m.Val))
	for k, v := range m.Val {
		vals[k] = f(v)
	}
	return Matrix[U]{m.Pattern, vals}
}

// Starts turns rows' lengths into a Pattern's Start.
func Starts(counts []int) []int {
	start := make([]int, len(counts)+1)
	for r, n := range counts {
		start[r+1] = start[r] + n
	}
	return start
}

// Pairs holds each user's comparisons of items: user u's are at Start[u]:Start[u+1], ordered by
// winner and then loser, and Count says how often each was seen.
type Pairs struct {
	Items         int
	Start         []int
	Winner, Loser []int32
	Count         []float32
}
