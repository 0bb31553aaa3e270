package table

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/prefbook/prefbook/recsys/internal/numerics/memory"
)

const (
	guardBlocks, guardBytes = 16, 48 << 20 // what a reader may gather from so many blocks, before memory is checked again
	mostThreads             = 8            // more would only wait for the source
)

// Each visits the rows of data in order.
func (t *Table) Each(visit Visit) error {
	return t.InOrder(func(b Block) error { return b.Each(visit) })
}

// InOrder is Scan on one thread.
func (t *Table) InOrder(worker Worker) error {
	return t.scan(1, false, func() Worker { return worker })
}

// Block is a run of rows of data.
type Block struct {
	Index int // its place among the blocks
	Rows  int // the most that it can hold
	Each  func(Visit) error
}

// Worker reads each block that its thread takes.
type Worker func(Block) error

// Scan visits the rows of data on several threads. newWorker is called once for each, one call at a
// time. Of several errors, the first in the source is returned.
//
// A block's cells are overwritten once its worker returns. Using the same memory again keeps it in the cache.
func (t *Table) Scan(newWorker func() Worker) error {
	return t.scan(min(runtime.GOMAXPROCS(0), mostThreads), true, newWorker)
}

func (t *Table) scan(threads int, reuse bool, newWorker func() Worker) error {
	if err := t.settle(); err != nil {
		return err
	}
	q := queue{table: t}
	var group sync.WaitGroup
	for range threads {
		worker := newWorker()
		group.Go(func() {
			for b, index, ok := q.take(); ok; b, index, ok = q.take() {
				each := func(visit Visit) error { return b.each(t.dataOnly(b, visit)) }
				if err := worker(Block{Index: index, Rows: b.rows, Each: each}); err != nil {
					q.fail(index, err)
				} else if reuse && b.recycle != nil {
					b.recycle()
				}
			}
		})
	}
	group.Wait()
	if errors.Is(q.err, errEnd) {
		return nil
	}
	return q.err
}

// queue hands out a table's blocks until one fails.
type queue struct {
	sync.Mutex
	table               *Table
	taken, rows, failed int
	err                 error
}

func (q *queue) take() (b block, index int, ok bool) {
	q.Lock()
	defer q.Unlock()
	if q.err != nil {
		return b, 0, false
	}
	b, q.err = q.table.nextBlock()
	q.rows += b.rows
	if q.rows > MaxRows {
		q.err = tooManyRows(q.table.Name)
	}
	if q.err == nil && q.taken%guardBlocks == guardBlocks-1 {
		q.err = memory.Check("reading on in "+q.table.Name, guardBytes)
	}
	if q.err == nil {
		q.table.report(q.rows)
	}
	q.failed = q.taken
	q.taken++
	return b, q.taken - 1, q.err == nil
}

func (q *queue) fail(index int, err error) {
	q.Lock()
	defer q.Unlock()
	if q.err == nil || index < q.failed {
		q.failed = index
		q.err = err
	}
}

func tooManyRows(name string) error {
	return fmt.Errorf("%s has more than the limit of %d rows", name, MaxRows)
}

// isData is false of a blank row, the header, what stands above it, and its repeats where files were joined.
func (t *Table) isData(cells []string, line int) bool {
	if line < t.from || len(cells) == 0 || cells[0] == "" && filled(cells) == 0 {
		return false
	}
	return len(t.Header) == 0 || cells[0] != t.Header[0] || !slices.Equal(cells, t.Header)
}

// dataOnly passes on a block's rows of data. It refuses one of the wrong length, or that has lost a value.
func (t *Table) dataOnly(b block, visit Visit) Visit {
	floatIDs := slices.DeleteFunc(slices.Clone(t.ids), func(c int) bool { return c >= len(b.floats) || b.floats[c] == 0 })
	return func(cells []string, line int) error {
		if !t.isData(cells, line) {
			return nil
		}
		if t.anyWidth && len(cells) < t.least {
			cells = append(slices.Clip(cells), make([]string, t.least-len(cells))...)
		}
		if len(cells) < t.least {
			return t.shortRow(cells, line, len(cells))
		}
		if t.most > 0 && len(cells) > t.most && filled(cells[t.most:]) > 0 {
			return t.RowError(line, fmt.Errorf("%d cells in a table of %d columns, the last being %.80q; a value that holds the separator needs quotes around it", len(cells), t.most, cells[len(cells)-1]))
		}
		for _, c := range t.watched {
			if c < len(cells) && strings.HasPrefix(cells[c], noResult) {
				return t.CellError(line, c, fmt.Errorf("cell %s is a formula with no stored result: open the workbook in a spreadsheet, and save it again", cells[c][len(noResult):]))
			}
		}
		for _, c := range floatIDs {
			if x, err := (Numbers{mark: '.'}).Parse(cells[c]); err == nil && math.Abs(x) >= b.floats[c] {
				return t.CellError(line, c, fmt.Errorf("the id %s is a float that has lost digits: load the column as text (in gota, with WithTypes or DetectTypes(false))", cells[c]))
			}
		}
		return visit(cells, line)
	}
}
func (t *Table) shortRow(cells []string, line, lacking int) error {
	return t.CellError(line, lacking, fmt.Errorf("the row ends before this column: it holds only %.80q", cells))
}
