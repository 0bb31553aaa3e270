package table

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

var (
	errPageSizes = errors.New("a page's sizes disagree with the file's")
	errEmptyPage = errors.New("an empty version 2 page") // valid, but parquet-go tries to unpack it
)

// checkPages holds the sizes in a column's page headers to those in the footer. parquet-go allocates
// what a header asks for, so a few damaged bytes could cost gigabytes.
func checkPages(r *io.SectionReader, column *format.ColumnMetaData, groupBytes int64, scratch *[]byte) error {
	start := cmp.Or(column.DictionaryPageOffset, column.DataPageOffset)
	size := column.TotalCompressedSize
	if start < 0 || size < 0 || size > r.Size()-start {
		return errPageSizes
	}
	*scratch = slices.Grow((*scratch)[:0], int(size))
	pages := (*scratch)[:size]
	if _, err := r.ReadAt(pages, start); err != nil && size > 0 {
		return errPageSizes
	}
	for len(pages) > 0 {
		var header format.PageHeader
		reader := new(thrift.CompactProtocol).NewReaderFromBytes(pages)
		if thrift.NewDecoder(reader).Decode(&header) != nil {
			return errors.New("a page's header cannot be read")
		}
		pages = pages[reader.BytesRead():]
		packed, unpacked := int64(header.CompressedPageSize), int64(header.UncompressedPageSize)
		if packed < 0 || packed > int64(len(pages)) || unpacked < 0 || unpacked > max(groupBytes, UnpackedRatio*packed) ||
			int64(max(header.DataPageHeader.V.NumValues, header.DataPageHeaderV2.V.NumValues)) > column.NumValues ||
			int64(header.DictionaryPageHeader.V.NumValues) > 8*unpacked {
			return errPageSizes
		}
		// A Snappy block starts with its own idea of the size.
		if own, _ := binary.Uvarint(pages[:packed]); column.Codec == format.Snappy && header.Type != format.DataPageV2 && own > uint64(unpacked) {
			return errPageSizes
		}
		v2 := header.DataPageHeaderV2.V
		if header.Type == format.DataPageV2 && column.Codec == format.Snappy && (v2.IsCompressed.V || !v2.IsCompressed.Valid) &&
			packed == int64(v2.DefinitionLevelsByteLength)+int64(v2.RepetitionLevelsByteLength) {
			return errEmptyPage
		}
		pages = pages[packed:]
	}
	return nil
}
