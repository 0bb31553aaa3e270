package table

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/prefbook/prefbook/recsys/internal/memory"
)

// parquetSource reads the plain columns of a Parquet file. Lists and nested columns are left out.
type parquetSource struct {
	table   *Table
	groups  []parquet.RowGroup
	leaves  []int
	texts   []valueText
	readers []parquet.ColumnChunkValueReader
	left    int64 // rows in the current group
	done    int
}

// valueText appends a value that is not null.
type valueText func(to []byte, v parquet.Value) []byte

func (t *Table) openParquet(r *io.SectionReader) (err error) {
	defer t.survive(&err)
	file, err := parquet.OpenFile(r, r.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return fmt.Errorf("%s is a Parquet file that is damaged or cut short: %w", t.Name, err)
	}
	if file.NumRows() > MaxRows {
		return tooManyRows(t.Name)
	}
	total, largest := 0.0, 0.0
	for _, group := range file.Metadata().RowGroups {
		total, largest = total+float64(unpackedBytes(&group)), max(largest, float64(unpackedBytes(&group)))
	}
	if err := cmp.Or(t.checkUnpacked(total, r.Size()), memory.Check("reading "+t.Name, largest)); err != nil {
		return err
	}
	s := &parquetSource{table: t, groups: file.RowGroups()}
	for _, column := range file.Root().Columns() {
		if column.Leaf() && !column.Repeated() {
			t.Header, s.leaves, s.texts = append(t.Header, column.Name()), append(s.leaves, column.Index()), append(s.texts, textOf(column.Type()))
			t.floats = append(t.floats, map[parquet.Kind]float64{parquet.Float: 1 << 24, parquet.Double: 1 << 53}[column.Type().Kind()])
		}
	}
	if t.Header == nil {
		return fmt.Errorf("%s has only lists and nested columns", t.Name)
	}
	for _, group := range file.Metadata().RowGroups {
		for c, leaf := range s.leaves {
			if err := checkPages(r, &group.Columns[leaf].MetaData, unpackedBytes(&group)); err != nil {
				return fmt.Errorf("%s is damaged in %s: %w", t.Name, t.ColumnName(c), err)
			}
		}
	}
	t.unit, t.typed, t.next, t.closers = "row", true, s.next, append(t.closers, s)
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
		if s.Close(); len(s.groups) == 0 {
			return b, io.EOF
		}
		s.left = s.groups[0].NumRows()
		for _, leaf := range s.leaves {
			s.readers = append(s.readers, parquet.NewColumnChunkValueReader(s.groups[0].ColumnChunks()[leaf]))
		}
	}
	rows, first := int(min(s.left, int64(blockCells/len(s.leaves)+1))), s.done+1
	s.left, s.done = s.left-int64(rows), s.done+rows
	values, bytes := make([]parquet.Value, rows*len(s.leaves)), 0
	for c, reader := range s.readers {
		for rest := values[c*rows:][:rows]; len(rest) > 0; {
			n, err := reader.ReadValues(rest)
			if n == 0 || err != nil && !errors.Is(err, io.EOF) {
				return b, fmt.Errorf("%s is damaged in %s: %v", s.table.Name, s.table.ColumnName(c), cmp.Or(err, io.ErrNoProgress)) //nolint:errorlint // a wrapped EOF would end the scan quietly
			}
			for k, v := range rest[:n] {
				if v.Kind() == parquet.ByteArray || v.Kind() == parquet.FixedLenByteArray || v.Kind() == parquet.Int96 {
					if bytes += len(v.ByteArray()); bytes > 8*MaxLine {
						return b, fmt.Errorf("%s holds more than the limit of %d MiB of text in %d rows", s.table.Name, 8*MaxLine>>20, rows)
					}
					rest[k] = v.Clone() // the page's buffer will be used again
				}
			}
			rest = rest[n:]
		}
	}
	return block{rows, func(visit Visit) (err error) {
		defer s.table.survive(&err)
		return s.visitRows(values, rows, first, visit)
	}}, nil
}

func (s *parquetSource) visitRows(values []parquet.Value, rows, first int, visit Visit) error {
	var all strings.Builder // only grows, so cells can be parts of it
	var text []byte
	all.Grow(8 * len(values))
	cells := make([]string, len(s.texts))
	for r := range rows {
		for c := range cells {
			if text = text[:0]; !values[c*rows+r].IsNull() {
				text = s.texts[c](text, values[c*rows+r])
			}
			all.Write(text)
			cells[c] = all.String()[all.Len()-len(text):]
		}
		if err := visit(cells, first+r); err != nil {
			return err
		}
	}
	return nil
}

// textOf spells a column's values as a text file would. Times become Unix seconds.
func textOf(t parquet.Type) valueText {
	var logical any
	if t.LogicalType() != nil {
		logical = t.LogicalType().Value
	}
	switch logical := logical.(type) {
	case *format.DateType:
		return func(to []byte, v parquet.Value) []byte {
			return time.Unix(int64(v.Int32())*24*60*60, 0).UTC().AppendFormat(to, time.DateOnly)
		}
	case *format.TimestampType:
		perSecond := cmp.Or(map[string]int64{"MICROS": 1e6, "NANOS": 1e9}[logical.Unit.String()], 1e3)
		return func(to []byte, v parquet.Value) []byte { return strconv.AppendInt(to, v.Int64()/perSecond, 10) }
	case *format.DecimalType:
		return decimalText(int(min(max(logical.Scale, 0), 80)))
	case *format.UUIDType:
		return func(to []byte, v parquet.Value) []byte { return append(to, uuid.UUID(v.ByteArray()).String()...) }
	case *format.IntType:
		if !logical.IsSigned && t.Kind() == parquet.Int32 {
			return func(to []byte, v parquet.Value) []byte { return strconv.AppendUint(to, uint64(v.Uint32()), 10) }
		} else if !logical.IsSigned {
			return func(to []byte, v parquet.Value) []byte { return strconv.AppendUint(to, v.Uint64(), 10) }
		}
	}
	return plainText
}

func plainText(to []byte, v parquet.Value) []byte {
	switch v.Kind() {
	case parquet.Boolean:
		return strconv.AppendBool(to, v.Boolean())
	case parquet.Int32:
		return strconv.AppendInt(to, int64(v.Int32()), 10)
	case parquet.Int64:
		return strconv.AppendInt(to, v.Int64(), 10)
	case parquet.Float:
		return strconv.AppendFloat(to, float64(v.Float()), 'f', -1, 32)
	case parquet.Double:
		return strconv.AppendFloat(to, v.Double(), 'f', -1, 64)
	case parquet.Int96: // Spark's time: nanoseconds, then a Julian day
		const unixDay = 2440588
		words := v.Int96()
		return strconv.AppendInt(to, (int64(words[2])-unixDay)*24*60*60+(int64(words[1])<<32|int64(words[0]))/1e9, 10)
	}
	return append(to, v.ByteArray()...)
}

func decimalText(scale int) valueText {
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	return func(to []byte, v parquet.Value) []byte {
		whole := new(big.Int)
		switch v.Kind() {
		case parquet.Int32:
			whole.SetInt64(int64(v.Int32()))
		case parquet.Int64:
			whole.SetInt64(v.Int64())
		default: // big-endian two's complement
			bytes := v.ByteArray()
			if whole.SetBytes(bytes); len(bytes) > 0 && bytes[0] >= 0x80 {
				whole.Sub(whole, new(big.Int).Lsh(big.NewInt(1), uint(8*len(bytes))))
			}
		}
		return append(to, new(big.Rat).SetFrac(whole, unit).FloatString(scale)...)
	}
}
