package read

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/input/build"
	"github.com/prefbook/prefbook/recsys/internal/input/table"
)

// frameReader gathers a frame's columns, a piece for each block.
type frameReader struct {
	table   *table.Table
	parsers []*valueParser // nil for a column of text

	mutex  sync.Mutex
	pieces []*framePiece
	room   build.Growth
}

// framePiece holds each column of a block, as text or as numbers.
type framePiece struct {
	index, rows, bytes int
	texts              []table.Cells
	numbers            [][]float64
}

// DataFrame reads any table. Every column is text, except those named in numeric.
func (s Source) DataFrame(numeric ...string) (_ dataframe.DataFrame, err error) {
	defer s.advise(&err, "DataFrame", struct{ Numeric []string }{numeric})
	t, err := s.open(2)
	if err != nil {
		return dataframe.DataFrame{}, err
	}
	defer t.Close()
	parsers, err := s.frameColumns(t, numeric)
	if err != nil {
		return dataframe.DataFrame{}, err
	}
	r := frameReader{table: t, parsers: parsers, room: build.Growth{Job: "reading " + t.Name}}
	if err := t.Scan(r.newWorker); err != nil {
		return dataframe.DataFrame{}, err
	}
	df, err := r.join(cmp.Or(s.Context, context.Background()))
	if err != nil {
		return dataframe.DataFrame{}, err
	}
	return df, s.respell(df)
}

func (r *frameReader) newWorker() table.Worker {
	const mostBytes = 16 << 20 // a workbook's shared strings can make a block of any size
	var p *framePiece
	return func(b table.Block) error {
		p = r.newPiece(b, p)
		err := b.Each(func(cells []string, line int) error {
			if p.bytes > mostBytes {
				if err := r.keep(p); err != nil {
					return err
				}
				p = r.newPiece(b, p)
			}
			return r.add(p, cells, line)
		})
		return cmp.Or(err, r.keep(p))
	}
}

// newPiece has a little more room than the last one, if any, took.
func (r *frameReader) newPiece(b table.Block, last *framePiece) *framePiece {
	width := len(r.parsers)
	p := &framePiece{index: b.Index, texts: make([]table.Cells, width), numbers: make([][]float64, width)}
	for c := 0; last != nil && c < width; c++ {
		p.texts[c] = last.texts[c].Next()
	}
	return p
}

func (r *frameReader) keep(p *framePiece) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.pieces = append(r.pieces, p)
	return r.room.Add(p.bytes)
}

func (r *frameReader) add(p *framePiece, cells []string, line int) error {
	p.rows++
	for c, parser := range r.parsers {
		cell := ""
		if c < len(cells) {
			cell = cells[c]
		}
		p.bytes += build.FrameCellBytes + len(cell)
		if parser == nil {
			p.texts[c].Add(cell)
			continue
		}
		x, err := parser.number(cell)
		if err != nil {
			return r.table.CellError(line, c, err)
		}
		p.numbers[c] = append(p.numbers[c], x)
	}
	return nil
}

// join leaves out pandas' row numbers, and a margin.
func (r *frameReader) join(ctx context.Context) (dataframe.DataFrame, error) {
	slices.SortStableFunc(r.pieces, func(a, b *framePiece) int { return a.index - b.index })
	names := r.table.Header
	if names == nil {
		names = ids.Numbered(len(r.parsers))
	}
	var columns []build.FrameColumn
	for c, name := range names {
		column := build.FrameColumn{Name: name}
		size := 0
		for _, p := range r.pieces {
			if r.parsers[c] != nil {
				column.Numbers = append(column.Numbers, p.numbers[c])
			} else {
				column.Texts = append(column.Texts, &p.texts[c])
				size += p.texts[c].Size()
			}
		}
		isRowNumbers := c == 0 && r.table.RowNumbers
		if r.parsers[c] != nil || !isRowNumbers && (name != "" || size > 0) {
			columns = append(columns, column)
		}
	}
	rows := 0
	for _, p := range r.pieces {
		rows += p.rows
	}
	return build.Frame(ctx, columns, rows)
}

func (s Source) frameColumns(t *table.Table, numeric []string) ([]*valueParser, error) {
	codes, err := s.codes()
	if err != nil {
		return nil, err
	}
	if t.Header == nil && !s.NoHeader {
		t.SkipTitles()
		t.SetHeader(0)
	}
	var l table.Layout
	for _, name := range numeric {
		l.Roles = append(l.Roles, table.Role{Setting: "a numeric column", Given: name, Optional: name == ""})
	}
	at, err := t.Locate(l, true)
	if err != nil {
		return nil, err
	}
	columns := make([]*valueParser, t.Width())
	for c := range columns {
		t.Watch(c)
		if t.Header != nil && t.Header[c] != "" {
			t.Use(c)
		}
		if !slices.Contains(at, c) {
			continue
		}
		parser, err := s.valueParser(t, c, numbersOnly, codes)
		if err != nil {
			return nil, err
		}
		columns[c] = &parser
	}
	return columns, nil
}
