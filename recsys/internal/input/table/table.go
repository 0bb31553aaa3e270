// Package table streams rows of text cells from delimited text, JSON lines, Excel, Parquet and gota frames.
//
// A source is cut into blocks, one after another, and the blocks are parsed in parallel. Whatever must
// be inferred (separator, header, decimal mark, order of day and month) is inferred from the first
// rows, and a later row that disagrees is an error.
package table

import (
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prefbook/prefbook/recsys/internal/numerics/memory"
)

// The limits on input. docs/limits.md states them.
const (
	MaxLine    = 16 << 20
	MaxColumns = 1 << 20
	MaxRows    = 1_000_000_000
)

const (
	sampleRows              = 5000 // the most rows from which anything is inferred
	headerRows              = 50   // the rows among which a header is sought
	sampleBlocks            = 16
	guardBlocks, guardBytes = 16, 48 << 20 // what a reader may gather from so many blocks, before memory is checked again
	mostThreads             = 8            // more would only wait for the source
)

// Row is one row that is not blank, and its number in the source.
type Row struct {
	Cells []string
	Line  int
}

// Visit receives a row. It must copy any cell that it keeps, as they share a large buffer.
type Visit func(cells []string, line int) error

// block is a run of rows that can be parsed by itself, and more than once.
type block struct {
	rows int // an upper bound
	each func(Visit) error
}

// Table is an open source of rows. It can be read once.
type Table struct {
	Name       string
	Head       []Row    // the first rows; once the header is settled, those below it
	Header     []string // nil if there is none, or none has been found yet
	Separator  string   // of delimited text
	RowNumbers bool     // the first column is only the row numbers that pandas stored

	unit     string                // what a row is called in messages
	typed    bool                  // numbers were stored as numbers, not spelled by a person
	epoch    time.Time             // of a workbook's serial dates
	floats   []float64             // for each column of floats, where they start to skip whole numbers; else 0
	floatIDs []int                 // those of them that hold ids
	watched  []int                 // the columns of a sheet that are read
	pending  []block               // read for Head, and still to be scanned
	next     func() (block, error) // io.EOF after the last
	closers  []io.Closer
	from     int  // the first line of data
	least    int  // cells that a row must have
	most     int  // cells that a row may fill; 0 for any number
	anyWidth bool // a sheet's rows end at their last value
}

// Close releases the source.
func (t *Table) Close() {
	for _, c := range slices.Backward(t.closers) {
		_ = c.Close() // it was only read
	}
}

var errEnough = errors.New("enough rows")

// sample fills Head.
func (t *Table) sample() error {
	for len(t.Head) < headerRows && len(t.pending) < sampleBlocks {
		b, err := t.next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
		t.pending = append(t.pending, b)
		err = b.each(func(cells []string, line int) error {
			if filled(cells) > 0 {
				t.Head = append(t.Head, Row{slices.Clone(cells), line})
			}
			if len(t.Head) == sampleRows {
				return errEnough
			}
			return nil
		})
		if err != nil && !errors.Is(err, errEnough) {
			return err
		}
	}
	if len(t.Head) == 0 {
		return fmt.Errorf("%s has no rows", t.Name)
	}
	return nil
}

func filled(cells []string) (n int) {
	for _, cell := range cells {
		if cell != "" {
			n++
		}
	}
	return n
}

// Sample lists a column's cells in Head.
func (t *Table) Sample(column int) []string {
	cells := make([]string, 0, len(t.Head))
	for _, row := range t.Head {
		if column >= 0 && column < len(row.Cells) && row.Cells[column] != "" {
			cells = append(cells, row.Cells[column])
		}
	}
	return cells
}

// Each visits the rows of data in order.
func (t *Table) Each(visit Visit) error {
	return t.InOrder(func(int, int) (Visit, error) { return visit, nil })
}

// InOrder is Scan on one thread.
func (t *Table) InOrder(worker Worker) error { return t.scan(1, func() Worker { return worker }) }

// Worker is told of each block that its thread takes: its place among the blocks, and the most rows
// that it can hold. It returns what visits those rows.
type Worker func(block, rows int) (Visit, error)

// Scan visits the rows of data on several threads. newWorker is called once for each, one call at a
// time. Of several errors, the first in the source is returned.
func (t *Table) Scan(newWorker func() Worker) error {
	return t.scan(min(runtime.GOMAXPROCS(0), mostThreads), newWorker)
}

func (t *Table) scan(threads int, newWorker func() Worker) error {
	q := queue{table: t}
	var group sync.WaitGroup
	for range threads {
		worker := newWorker()
		group.Go(func() {
			for b, index, ok := q.take(); ok; b, index, ok = q.take() {
				visit, err := worker(index, b.rows)
				if err == nil {
					err = b.each(t.dataOnly(visit))
				}
				if err != nil {
					q.fail(index, err)
				}
			}
		})
	}
	group.Wait()
	if errors.Is(q.err, io.EOF) {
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
	switch t := q.table; {
	case q.err != nil:
		return b, 0, false
	case len(t.pending) > 0:
		b = t.pending[0]
		t.pending = t.pending[1:]
	default:
		b, q.err = t.next()
	}
	q.rows += b.rows
	if q.rows > MaxRows {
		q.err = tooManyRows(q.table.Name)
	}
	if q.err == nil && q.taken%guardBlocks == guardBlocks-1 {
		q.err = memory.Check("reading on in "+q.table.Name, guardBytes)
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

// dataOnly leaves out blank rows, the header, what stands above it, and its repeats where files were
// joined. It refuses a row of the wrong length.
func (t *Table) dataOnly(visit Visit) Visit {
	return func(cells []string, line int) error {
		if line < t.from || len(cells) == 0 || cells[0] == "" && filled(cells) == 0 || len(t.Header) > 0 && cells[0] == t.Header[0] && slices.Equal(cells, t.Header) {
			return nil
		}
		if t.anyWidth && len(cells) < t.least {
			cells = append(slices.Clip(cells), make([]string, t.least-len(cells))...)
		}
		if len(cells) < t.least {
			return t.CellError(line, len(cells), fmt.Errorf("the row ends before this column: it holds only %.80q", cells))
		}
		if t.most > 0 && len(cells) > t.most && filled(cells[t.most:]) > 0 {
			return t.RowError(line, fmt.Errorf("%d cells in a table of %d columns, the last being %.80q; a value that holds the separator needs quotes around it", len(cells), t.most, cells[len(cells)-1]))
		}
		for _, c := range t.watched {
			if c < len(cells) && strings.HasPrefix(cells[c], noResult) {
				return t.CellError(line, c, fmt.Errorf("cell %s is a formula with no stored result: open the workbook in a spreadsheet, and save it again", cells[c][len(noResult):]))
			}
		}
		for _, c := range t.floatIDs {
			if x, err := (Numbers{mark: '.'}).Parse(cells[c]); err == nil && math.Abs(x) >= t.floats[c] {
				return t.CellError(line, c, fmt.Errorf("the id %s is a float that has lost digits: load the column as text (in gota, with WithTypes or DetectTypes(false))", cells[c]))
			}
		}
		return visit(cells, line)
	}
}

// Unit is what the source calls a row: "line" or "row".
func (t *Table) Unit() string { return t.unit }

// RowError says where err happened.
func (t *Table) RowError(line int, err error) error {
	return fmt.Errorf("%s, %s %d: %w", t.Name, t.unit, line, err)
}

// CellError says where err happened.
func (t *Table) CellError(line, column int, err error) error {
	return fmt.Errorf("%s, %s %d, %s: %w", t.Name, t.unit, line, t.ColumnName(column), err)
}

// ColumnName names a column for a message.
func (t *Table) ColumnName(column int) string {
	if column < len(t.Header) && t.Header[column] != "" {
		return fmt.Sprintf("column %.80q", t.Header[column])
	}
	return fmt.Sprintf("column %d", column+1)
}
