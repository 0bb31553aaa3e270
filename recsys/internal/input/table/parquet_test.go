package table

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// The library writes none of these forms, so each is made from a file that it does write.
func TestValidParquetIsNotCalledDamaged(t *testing.T) {
	const magic = "PAR1"
	var plain bytes.Buffer
	if err := parquet.Write(&plain, []struct{ User *int64 }{{nil}}); err != nil {
		t.Fatal(err)
	}
	protocol := new(thrift.CompactProtocol)
	levels := []byte{2, 0} // one null
	page := format.PageHeader{Type: format.DataPageV2, CompressedPageSize: 2, UncompressedPageSize: 2}
	page.DataPageHeaderV2.Set(format.DataPageHeaderV2{NumValues: 1, NumNulls: 1, NumRows: 1, DefinitionLevelsByteLength: 2})
	pages := append(must(thrift.Marshal(protocol, &page)), levels...)

	for want, change := range map[string]func(*format.ColumnMetaData){
		"LZ4":      func(c *format.ColumnMetaData) { c.Codec = format.Lz4 },
		"empty":    func(c *format.ColumnMetaData) { c.Codec = format.Snappy },
		"no value": func(c *format.ColumnMetaData) { c.KeyValueMetadata = []format.KeyValue{{Key: "note"}} },
	} {
		metadata := must(parquet.OpenFile(bytes.NewReader(plain.Bytes()), int64(plain.Len()))).Metadata()
		column := &metadata.RowGroups[0].Columns[0].MetaData
		column.TotalCompressedSize = int64(len(pages))
		change(column)
		footer := must(thrift.Marshal(protocol, metadata))
		footer = bytes.Replace(footer, []byte("note\x18\x00"), []byte("note"), 1) // drops the empty value
		file := slices.Concat([]byte(magic), pages, footer, binary.LittleEndian.AppendUint32(nil, uint32(len(footer))), []byte(magic))
		_, err := Read("it", bytes.NewReader(file), Options{})
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "not supported") {
			t.Errorf("%s: got %v", want, err)
		}
	}
}
