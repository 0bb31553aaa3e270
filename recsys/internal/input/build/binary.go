package build

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// ErrNoCells is the error for a table without rows or without columns.
var ErrNoCells = errors.New("the table has no cells")

// Binary is a table of zeros and ones, some of them missing.
type Binary struct {
	Rows, Columns *ids.Index
	Ones, Missing sparse.Pattern // each row ascending; no cell is in both
	Answers       bool           // it was read from events that wrote down each no
}

// BinaryBuilder collects a table's cells in any order. Its labels keep the order in which they are given.
type BinaryBuilder struct {
	Rows, Columns []string
	Ones, Missing Cells
}

// Cells lists positions in a table. It may repeat one. It grows by chunks, as one growing slice would
// need a single free stretch, which a fragmented heap may lack even when the memory check finds room.
type Cells struct{ chunks [][]cell }

type cell struct{ row, column int32 }

// CellBytes is the size of a cell as it is listed, and again as it is sorted.
const CellBytes = 3 * IndexBytes

// Add lists a cell.
func (c *Cells) Add(row, column int) {
	const chunkCells = 1 << 14
	if len(c.chunks) == 0 {
		c.chunks = append(c.chunks, nil)
	}
	last := len(c.chunks) - 1
	c.chunks[last] = append(c.chunks[last], cell{int32(row), int32(column)})
	if len(c.chunks[last]) == chunkCells {
		c.chunks = append(c.chunks, make([]cell, 0, chunkCells))
	}
}

// pattern sorts the cells, and merges repeats.
func (c *Cells) pattern(height, width int) sparse.Pattern {
	counts := make([]int, height)
	for _, chunk := range c.chunks {
		for _, at := range chunk {
			counts[at.row]++
		}
	}
	start := sparse.Starts(counts)
	next := slices.Clone(start)
	byRow := make([]int32, start[height])
	for _, chunk := range c.chunks {
		for _, at := range chunk {
			byRow[next[at.row]] = at.column
			next[at.row]++
		}
	}
	p := sparse.Blank(height, width)
	p.Col = byRow[:0] // each row is written back no later than where it was read
	for r := range height {
		row := byRow[start[r]:start[r+1]]
		slices.Sort(row)
		p.Col = append(p.Col, slices.Compact(row)...)
		p.Start[r+1] = len(p.Col)
	}
	return p
}

// Build checks the labels, and sorts the cells.
func (b *BinaryBuilder) Build() (Binary, error) {
	height, width := len(b.Rows), len(b.Columns)
	if height == 0 || width == 0 {
		return Binary{}, ErrNoCells
	}
	table := Binary{
		Rows:    ids.New(b.Rows),
		Columns: ids.New(b.Columns),
		Ones:    b.Ones.pattern(height, width),
		Missing: b.Missing.pattern(height, width),
	}
	if err := CheckLabels(table.Rows, table.Columns); err != nil {
		return Binary{}, err
	}
	for r := range height {
		for _, c := range table.Missing.Columns(r) {
			if _, found := table.Ones.Find(r, c); found {
				return Binary{}, fmt.Errorf("row %q, column %q is both a one and missing", b.Rows[r], b.Columns[c])
			}
		}
	}
	return table, nil
}

// CheckLabels refuses a label that two rows, or two columns, share.
func CheckLabels(rows, columns *ids.Index) error {
	return cmp.Or(checkDistinct("rows", rows), checkDistinct("columns", columns))
}

func checkDistinct(kind string, labels *ids.Index) error {
	for i, label := range labels.Names() {
		if j := labels.Find(label); j != i {
			return fmt.Errorf("%s %d and %d are both labelled %q", kind, i+1, j+1, label)
		}
	}
	return nil
}

// Ratings has a 1 for each one. Rows and columns without a one are left out.
func (b Binary) Ratings() Ratings {
	var users []string
	for row, label := range b.Rows.Names() {
		if b.Ones.Count(row) > 0 {
			users = append(users, label)
		}
	}
	items := b.Columns.Used(slices.Clone(b.Ones.Col)).Names()
	r := Ratings{Users: sortedIndex(users), Items: sortedIndex(items)}
	userAt := r.Users.FindAll(b.Rows.Names())
	itemAt := r.Items.FindAll(b.Columns.Names())
	var ones Cells
	for row, u := range userAt {
		for _, c := range b.Ones.Columns(row) {
			ones.Add(int(u), int(itemAt[c]))
		}
	}
	r.ByUser.Pattern = ones.pattern(r.Users.Len(), r.Items.Len())
	r.ByUser.Val = slices.Repeat([]float64{1}, b.Ones.Len())
	return r
}

func sortedIndex(names []string) *ids.Index {
	return ids.New(slices.SortedFunc(slices.Values(names), ids.Compare))
}
