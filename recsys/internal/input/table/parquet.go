package table

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/prefbook/prefbook/recsys/internal/numerics/memory"
)

// parquetSource reads the plain columns of a Parquet file. Lists and nested columns are left out.
type parquetSource struct {
	table   *Table
	groups  []parquet.RowGroup
	leaves  []int
	texts   []valueText
	floats  []float64
	readers []parquet.ColumnChunkValueReader
	left    int64 // rows in the current group
	done    int
}

// valueText appends a value that is not null.
type valueText func(to []byte, v parquet.Value) []byte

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
	for _, group := range file.Metadata().RowGroups {
		for c, leaf := range s.leaves {
			chunk := &group.Columns[leaf].MetaData
			if chunk.Codec == format.Lz4 || chunk.Codec == format.LZO {
				return t.unsupported("the legacy compression " + chunk.Codec.String())
			}
			err := checkPages(r, chunk, unpackedBytes(&group))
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
	exactBelow := map[parquet.Kind]float64{parquet.Float: 1 << 24, parquet.Double: 1 << 53}
	for c, column := range slices.Concat(first, rest) {
		name := column.Name()
		if isUnnamedIndex(name) {
			name = ""
			t.RowNumbers = t.RowNumbers || c == 0 && column.Type().Kind() == parquet.Int64
		}
		logical := logicalType(column, file)
		exact := exactBelow[column.Type().Kind()]
		if _, half := logical.(*format.Float16Type); half {
			exact = 1 << 11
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
	values := make([]parquet.Value, rows*len(s.leaves))
	bytes := 0
	for c, reader := range s.readers {
		for rest := values[c*rows:][:rows]; len(rest) > 0; {
			n, err := reader.ReadValues(rest)
			if n == 0 || err != nil && !errors.Is(err, io.EOF) {
				return b, fmt.Errorf("%s is damaged in %s: %v", s.table.Name, s.table.ColumnName(c), cmp.Or(err, io.ErrNoProgress)) //nolint:errorlint // a wrapped EOF would end the scan quietly
			}
			for k, v := range rest[:n] {
				if v.Kind() == parquet.ByteArray || v.Kind() == parquet.FixedLenByteArray || v.Kind() == parquet.Int96 {
					bytes += len(v.ByteArray())
					if bytes > 8*MaxLine {
						return b, fmt.Errorf("%s holds more than the limit of %d MiB of text in %d rows", s.table.Name, 8*MaxLine>>20, rows)
					}
					rest[k] = v.Clone() // the page's buffer will be used again
				}
			}
			rest = rest[n:]
		}
	}
	return block{rows: rows, floats: s.floats, each: func(visit Visit) (err error) {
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
			text = text[:0]
			if !values[c*rows+r].IsNull() {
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
func textOf(kind parquet.Kind, logical any) valueText {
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
	case *format.Float16Type:
		return halfText
	case *format.UUIDType:
		return func(to []byte, v parquet.Value) []byte { return append(to, uuid.UUID(v.ByteArray()).String()...) }
	case *format.IntType:
		if !logical.IsSigned && kind == parquet.Int32 {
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

// halfText reads an IEEE 754 half-precision float: a sign, 5 bits of exponent and 10 of fraction.
func halfText(to []byte, v parquet.Value) []byte {
	const fractionBits, bias, allOnes = 10, 15, 31
	bits := int(binary.LittleEndian.Uint16(v.ByteArray()))
	fraction := float64(bits % (1 << fractionBits))
	var x float64
	switch exponent := bits >> fractionBits & allOnes; {
	case exponent == 0:
		x = math.Ldexp(fraction, 1-bias-fractionBits)
	case exponent < allOnes:
		x = math.Ldexp(1<<fractionBits+fraction, exponent-bias-fractionBits)
	case fraction == 0:
		x = math.Inf(1)
	default:
		x = math.NaN()
	}
	if int16(bits) < 0 {
		x = -x
	}
	return strconv.AppendFloat(to, x, 'f', -1, 64)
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
