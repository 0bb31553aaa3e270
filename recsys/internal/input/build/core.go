package build

import "github.com/prefbook/prefbook/recsys/internal/numerics/sparse"

// Core marks the rows and columns of the k-core: the largest part in which each row has at least perRow
// cells and each column perColumn. Each is dropped once, so a long cascade costs no more.
func Core(p sparse.Pattern, perRow, perColumn int) (rows, columns []bool) {
	rowSide := newCoreSide(p, perRow)
	columnSide := newCoreSide(p.Transpose(), perColumn)
	for len(rowSide.dropping)+len(columnSide.dropping) > 0 {
		rowSide.drop(columnSide)
		columnSide.drop(rowSide)
	}
	return rowSide.kept, columnSide.kept
}

// coreSide is the rows or the columns.
type coreSide struct {
	cells    sparse.Pattern
	spare    []int // cells above the bar
	kept     []bool
	dropping []int32 // no longer kept, and still counted by the other side
}

func newCoreSide(cells sparse.Pattern, bar int) *coreSide {
	s := &coreSide{cells: cells, spare: make([]int, cells.Rows()), kept: make([]bool, cells.Rows())}
	for r := range s.spare {
		s.spare[r] = cells.Count(r) - max(bar, 1)
		s.kept[r] = s.spare[r] >= 0
		if !s.kept[r] {
			s.dropping = append(s.dropping, int32(r))
		}
	}
	return s
}

func (s *coreSide) drop(other *coreSide) {
	for _, r := range s.dropping {
		for _, c := range s.cells.Columns(int(r)) {
			other.spare[c]--
			if other.spare[c] == -1 {
				other.kept[c] = false
				other.dropping = append(other.dropping, c)
			}
		}
	}
	s.dropping = s.dropping[:0]
}
