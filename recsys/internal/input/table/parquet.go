package table

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/prefbook/prefbook/recsys/internal/numerics/memory"
	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
)

const (
	valuesAtOnce = 512         // keeps a column's decoded values in a core's nearest cache
	blockText    = 8 * MaxLine // the most bytes in a block
)

// parquetSource reads the plain columns of a Parquet file. Lists and nested columns are left out.
type parquetSource struct {
	table   *Table
	groups  []parquet.RowGroup
	leaves  []int
	texts   []valueText
	spare   sync.Pool // of blocks' columns
	floats  []float64
	readers []parquet.ColumnChunkValueReader
	left    int64 // rows in the current group
	done    int
}

func (t *Table) openParquet(r *io.SectionReader) (err error) {
	defer t.survive(&err)
	file, err := parquet.OpenFile(r, r.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil && strings.Contains(err.Error(), "missing required field") && strings.Contains(err.Error(), "2:FIELD<BINARY>") {
		return t.unsupported("metadata that has a key and no value")
	}
	if err != nil {
		return fmt.Errorf("%s is a Parquet file that is damaged or cut short: %w", t.Name, err)
	}
	if file.NumRows() > MaxRows {
		return tooManyRows(t.Name)
	}
	total, largest := 0.0, 0.0
	for _, group := range file.Metadata().RowGroups {
		bytes := float64(unpackedBytes(&group))
		total += bytes
		largest = max(largest, bytes)
	}
	if err := cmp.Or(t.checkUnpacked(total, r.Size()), memory.Check("reading "+t.Name, largest)); err != nil {
		return err
	}
	s := &parquetSource{table: t, groups: file.RowGroups()}
	indexColumns, index := pandasIndex(file)
	t.addParquetColumns(s, file, indexColumns)
	if t.Header == nil {
		return fmt.Errorf("%s has only lists and nested columns", t.Name)
	}
	var scratch []byte
	for _, group := range file.Metadata().RowGroups {
		for c, leaf := range s.leaves {
			chunk := &group.Columns[leaf].MetaData
			if chunk.Codec == format.Lz4 || chunk.Codec == format.LZO {
				return t.unsupported("the legacy compression " + chunk.Codec.String())
			}
			err := checkPages(r, chunk, unpackedBytes(&group), &scratch)
			if errors.Is(err, errEmptyPage) {
				return t.unsupported(err.Error())
			}
			if err != nil {
				return fmt.Errorf("%s is damaged in %s: %w", t.Name, t.ColumnName(c), err)
			}
		}
	}
	t.unit = "row"
	t.typed = true
	t.closers = append(t.closers, s)
	t.next = s.next
	t.share = func() float64 { return float64(s.done) / float64(max(file.NumRows(), 1)) }
	if index != nil && !slices.Contains(t.Header, index.Name) {
		t.Header = slices.Insert(t.Header, 0, index.Name)
		s.floats = slices.Insert(s.floats, 0, 0)
		t.next = func() (block, error) {
			b, err := s.next()
			return index.withIndex(b), err
		}
	}
	return nil
}

func (t *Table) unsupported(feature string) error {
	return fmt.Errorf("%s is a Parquet file with %s, which is not supported: write it again with pandas or DuckDB", t.Name, feature)
}

// addParquetColumns puts pandas' index first, and with no name unless it had one, as pandas does in CSV.
func (t *Table) addParquetColumns(s *parquetSource, file *parquet.File, index []string) {
	var first, rest []*parquet.Column
	for _, column := range file.Root().Columns() {
		switch {
		case !column.Leaf() || column.Repeated():
		case slices.Contains(index, column.Name()) || isUnnamedIndex(column.Name()):
			first = append(first, column)
		default:
			rest = append(rest, column)
		}
	}
	exactBelow := map[parquet.Kind]float64{parquet.Float: exactFloat32, parquet.Double: exactFloat64}
	for c, column := range slices.Concat(first, rest) {
		name := column.Name()
		if isUnnamedIndex(name) {
			name = ""
			t.RowNumbers = t.RowNumbers || c == 0 && column.Type().Kind() == parquet.Int64
		}
		logical := logicalType(column, file)
		exact := exactBelow[column.Type().Kind()]
		if _, half := logical.(*format.Float16Type); half {
			exact = exactFloat16
		}
		t.Header = append(t.Header, name)
		s.floats = append(s.floats, exact)
		s.leaves = append(s.leaves, column.Index())
		s.texts = append(s.texts, textOf(column.Type().Kind(), logical))
	}
}

func isUnnamedIndex(name string) bool { return strings.HasPrefix(name, "__index_level_") }

// logicalType falls back on the file's own schema, as parquet-go drops the types that it does not know.
func logicalType(column *parquet.Column, file *parquet.File) any {
	if known := column.Type().LogicalType(); known != nil {
		return known.Value
	}
	if column.Type().Kind() != parquet.FixedLenByteArray {
		return nil
	}
	for _, element := range file.Metadata().Schema {
		if element.Name == column.Name() {
			return element.LogicalType.Value
		}
	}
	return nil
}

// unpackedBytes adds up the columns' own sizes, as some writers put the packed size in TotalByteSize.
func unpackedBytes(group *format.RowGroup) (bytes int64) {
	for _, column := range group.Columns {
		bytes += min(max(column.MetaData.TotalUncompressedSize, 0), 1<<40)
	}
	return bytes
}

// survive turns a library's panic on a damaged file into an error.
func (t *Table) survive(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%s is damaged: %v", t.Name, cause)
	}
}

// Close releases the current group's pages.
func (s *parquetSource) Close() error {
	for _, reader := range s.readers {
		_ = reader.Close() // it was only read
	}
	s.readers = nil
	return nil
}

func (s *parquetSource) next() (b block, err error) {
	defer s.table.survive(&err)
	for ; s.left <= 0; s.groups = s.groups[1:] {
		s.Close()
		if len(s.groups) == 0 {
			return b, errEnd
		}
		s.left = s.groups[0].NumRows()
		for _, leaf := range s.leaves {
			s.readers = append(s.readers, parquet.NewColumnChunkValueReader(s.groups[0].ColumnChunks()[leaf]))
		}
	}
	rows := int(min(s.left, int64(blockCells/len(s.leaves)+1)))
	first := s.done + 1
	s.left -= int64(rows)
	s.done += rows
	spare, _ := s.spare.Get().(*[]Cells)
	if spare == nil {
		spare = new(make([]Cells, len(s.leaves)))
	}
	columns := *spare
	failures := make([]error, len(s.leaves))
	var size atomic.Int64
	newValues := func() []parquet.Value { return make([]parquet.Value, min(rows, valuesAtOnce)) }
	err = parallel.For(s.table.ctx, parallel.Even(len(columns), 1), newValues, func(values []parquet.Value, c, _ int) {
		columns[c], failures[c] = s.readColumn(c, columns[c], rows, values, &size)
	})
	if err := cmp.Or(err, cmp.Or(failures...)); err != nil {
		return b, err
	}
	b = columnBlock(columns, first, s.floats)
	b.recycle = func() { s.spare.Put(spare) }
	return b, nil
}

// readColumn spells a column's next rows, and adds their bytes to size.
func (s *parquetSource) readColumn(c int, room Cells, rows int, values []parquet.Value, size *atomic.Int64) (Cells, error) {
	t := s.table
	cells := Cells{room.bytes[:0], slices.Grow(room.ends[:0], rows)}
	for len(cells.ends) < rows {
		n, err := s.readers[c].ReadValues(values[:min(len(values), rows-len(cells.ends))])
		if n == 0 || err != nil && !errors.Is(err, io.EOF) {
			return cells, fmt.Errorf("%s is damaged in %s: %w", t.Name, t.ColumnName(c), cmp.Or(err, io.ErrNoProgress))
		}
		before := cells.Size()
		cells = addValues(cells, values[:n], s.texts[c])
		if size.Add(int64(cells.Size()-before)) > blockText {
			return cells, fmt.Errorf("%s holds more than the limit of %d MiB of text in %d rows", t.Name, blockText>>20, rows)
		}
	}
	return cells, nil
}

// addValues stops early once the cells are past the limit, as a dictionary can repeat a huge value.
func addValues(cells Cells, values []parquet.Value, spell valueText) Cells {
	bytes, ends := cells.bytes, cells.ends
	for k := 0; k < len(values) && len(bytes) <= blockText; k++ {
		if v := &values[k]; !v.IsNull() {
			bytes = spell(bytes, v)
		}
		ends = append(ends, uint32(len(bytes)))
	}
	return Cells{bytes, ends}
}
