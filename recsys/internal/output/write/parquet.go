package write

import (
	"io"

	"github.com/go-gota/gota/series"
	"github.com/parquet-go/parquet-go"
)

const rowGroupRows = 1 << 19

var parquetTypes = map[series.Type]parquet.Node{
	series.String: parquet.Encoded(parquet.String(), &parquet.RLEDictionary),
	series.Int:    parquet.Int(64),
	series.Float:  parquet.Leaf(parquet.DoubleType),
	series.Bool:   parquet.Leaf(parquet.BooleanType),
}

// orderedGroup keeps the order of its columns, which a parquet.Group sorts by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func parquetSchema(t Table) *parquet.Schema {
	root := orderedGroup{Group: parquet.Group{}}
	for _, column := range t.Columns {
		node := parquet.Optional(parquetTypes[column.Type])
		root.Group[column.Name] = node
		root.fields = append(root.fields, parquet.Group{column.Name: node}.Fields()...)
	}
	return parquet.NewSchema("schema", root)
}

func parquetFile(t Table, to io.Writer) error {
	w := parquet.NewWriter(to, parquetSchema(t), parquet.Compression(&parquet.Snappy))
	for lo := 0; lo < t.Rows; lo += rowGroupRows {
		for c, columnWriter := range w.ColumnWriters() {
			if err := parquetColumn(columnWriter, t, c, lo, min(lo+rowGroupRows, t.Rows)); err != nil {
				return err
			}
		}
		if err := w.Flush(); err != nil {
			return err
		}
	}
	return w.Close()
}

// parquetColumn writes the rows lo:hi of column c, a few at a time.
func parquetColumn(w *parquet.ColumnWriter, t Table, c, lo, hi int) error {
	values := make([]parquet.Value, 0, 1024)
	for row := lo; row < hi; row++ {
		values = append(values, parquetValue(t.Columns[c], row, c))
		if len(values) == cap(values) || row == hi-1 {
			if _, err := w.WriteRowValues(values); err != nil {
				return err
			}
			values = values[:0]
		}
	}
	return nil
}

func parquetValue(column Column, row, c int) parquet.Value {
	var value parquet.Value
	switch v := column.Any(row).(type) {
	case nil:
		return parquet.NullValue().Level(0, 0, c)
	case string:
		value = parquet.ByteArrayValue([]byte(v))
	case float64:
		value = parquet.DoubleValue(v)
	case bool:
		value = parquet.BooleanValue(v)
	case int64:
		value = parquet.Int64Value(v)
	}
	return value.Level(0, 1, c)
}
