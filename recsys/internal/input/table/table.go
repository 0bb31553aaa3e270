// Package table streams rows of text cells from delimited text, JSON, Excel, Parquet, gota frames
// and queries, and from folders of files.
//
// A source is cut into blocks, one after another, and the blocks are parsed in parallel. Whatever must
// be inferred (separator, header, decimal mark, order of day and month) is inferred from the first
// rows, and a later row that disagrees is an error.
package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
)

// The limits on input. docs/reference/limits.md states them.
const (
	MaxLine    = 16 << 20
	MaxColumns = 1 << 20
	MaxRows    = 1_000_000_000
)

const (
	sampleRows   = 5000 // the most rows from which anything is inferred
	headerRows   = 50   // the rows among which a header is sought
	sampleBlocks = 16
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
	rows    int       // an upper bound
	floats  []float64 // for each column of floats, where they start to skip whole numbers; else 0
	each    func(Visit) error
	recycle func() // if set, lets a later block use its memory
}

// Table is an open source of rows. It can be read once.
type Table struct {
	Name       string
	Head       []Row    // the first rows; once the header is settled, those below it
	Header     []string // nil if there is none, or none has been found yet
	Separator  string   // of delimited text
	RowNumbers bool     // the first column is only the row numbers that pandas stored

	traits
	ctx      context.Context
	next     func() (block, error) // errEnd after the last
	share    func() float64        // of the source that next has given; nil if that is not known
	pending  []block               // read for Head, and still to be scanned
	folder   *folderSource         // nil for a single source
	closers  []io.Closer
	progress loop.Progress // as last reported

	from    int           // the first line of data
	least   int           // cells that a row must have
	most    int           // cells that a row may fill; 0 for any number
	ids     []int         // the columns that hold ids
	joined  map[int][]int // the further columns of each id that has some
	watched []int         // the columns of a sheet that are read
}

// traits are what the rules for columns need to know of a format.
type traits struct {
	unit     string    // what a row is called in messages
	typed    bool      // numbers were stored as numbers, not spelled by a person
	epoch    time.Time // of a workbook's serial dates
	anyWidth bool      // a sheet's rows end at their last value
	optional []string  // the keys that some of the first JSON objects lack
}

func newTable(name string, o Options) *Table {
	return &Table{Name: name, ctx: cmp.Or(o.Context, context.Background())}
}

// ready is the table, unless opening it failed or it has no rows.
func (t *Table) ready(err error) (*Table, error) {
	if err == nil && len(t.Head) == 0 {
		err = t.noRows()
	}
	if err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

func (t *Table) noRows() error { return fmt.Errorf("%s has no rows", t.Name) }

// Close releases the source.
func (t *Table) Close() {
	t.reportEnd()
	for _, c := range slices.Backward(t.closers) {
		_ = c.Close() // it was only read
	}
}

var (
	errEnd    = errors.New("no more blocks") // not io.EOF, which a dropped connection may wrap
	errEnough = errors.New("enough rows")
)

// nextBlock is the first block that is still to be scanned.
func (t *Table) nextBlock() (block, error) {
	if err := t.ctx.Err(); err != nil {
		return block{}, fmt.Errorf("reading %s: %w", t.Name, err)
	}
	if len(t.pending) == 0 {
		return t.next()
	}
	b := t.pending[0]
	t.pending[0] = block{} // or its text would be held to the end
	t.pending = t.pending[1:]
	return b, nil
}

// sample fills Head with up to so many rows.
func (t *Table) sample(rows int) error {
	for len(t.Head) < headerRows && len(t.pending) < sampleBlocks {
		b, err := t.next()
		if errors.Is(err, errEnd) {
			break
		}
		if err != nil {
			return err
		}
		b.recycle = nil // Head keeps its cells
		t.pending = append(t.pending, b)
		err = b.each(func(cells []string, line int) error {
			if filled(cells) > 0 {
				t.Head = append(t.Head, Row{slices.Clone(cells), line})
			}
			if len(t.Head) == rows {
				return errEnough
			}
			return nil
		})
		if err != nil && !errors.Is(err, errEnough) {
			return err
		}
	}
	if len(t.Head) == 0 && t.Header == nil {
		return t.noRows()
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

// Place names a row, as in "line 7", or "june.csv, line 7" in a folder.
func (t *Table) Place(line int) string {
	if t.folder == nil {
		return fmt.Sprint(t.unit, " ", line)
	}
	paths := t.folder.paths
	return fmt.Sprint(paths[min(line/linesPerFile, len(paths)-1)], ", ", t.unit, " ", line%linesPerFile)
}

// RowError says where err happened.
func (t *Table) RowError(line int, err error) error {
	return fmt.Errorf("%s, %s: %w", t.Name, t.Place(line), err)
}

// CellError says where err happened.
func (t *Table) CellError(line, column int, err error) error {
	return fmt.Errorf("%s, %s, %s: %w", t.Name, t.Place(line), t.ColumnName(column), err)
}

// ColumnName names a column for a message.
func (t *Table) ColumnName(column int) string {
	if column < len(t.Header) && t.Header[column] != "" {
		return fmt.Sprintf("column %.80q", t.Header[column])
	}
	return fmt.Sprintf("column %d", column+1)
}
