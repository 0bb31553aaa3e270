// Package write puts a table in a file of delimited text, JSON lines, Parquet or Excel.
package write

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/prefbook/prefbook/internal/atomicfile"
)

// Options says where and how to write.
type Options struct {
	Path          string
	ByteOrderMark bool
	Default       string // the extension to assume where the path has no known one; empty makes that an error
}

type format struct {
	write           func(t Table, to io.Writer) error
	text, delimited bool
}

var formats = map[string]format{
	".csv":     {write: delimited(','), text: true, delimited: true},
	".tsv":     {write: delimited('\t'), text: true, delimited: true},
	".jsonl":   {write: jsonLines, text: true},
	".ndjson":  {write: jsonLines, text: true},
	".parquet": {write: parquetFile},
	".xlsx":    {write: workbook},
}

// File writes t in the format that the path's extension names. The file is replaced all at once or not at all.
func File(t Table, o Options) error {
	name, packed := strings.CutSuffix(strings.ToLower(o.Path), ".gz")
	f, known := formats[filepath.Ext(name)]
	if !known {
		f, known = formats[o.Default]
	}
	switch {
	case !known || packed && !f.text:
		return fmt.Errorf("%s has no format that can be written: end it in .csv, .tsv or .jsonl, with or without .gz, or in .parquet or .xlsx", o.Path)
	case o.ByteOrderMark && !f.delimited:
		return fmt.Errorf("%s cannot have a byte-order mark, which is for .csv and .tsv", o.Path)
	}
	contents := func(to io.Writer) error {
		if o.ByteOrderMark {
			if _, err := io.WriteString(to, "\ufeff"); err != nil {
				return err
			}
		}
		return f.write(t, to)
	}
	if !packed {
		return atomicfile.Write(o.Path, contents)
	}
	return atomicfile.Write(o.Path, func(to io.Writer) error {
		packer := gzip.NewWriter(to)
		return cmp.Or(contents(packer), packer.Close())
	})
}
