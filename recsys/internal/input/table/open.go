package table

import (
	"archive/zip"
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"

	"github.com/prefbook/prefbook/internal/nearest"
	"github.com/prefbook/prefbook/recsys/internal/numerics/memory"
)

// Options say how to open a source. The zero value infers all that can be inferred.
type Options struct {
	Context                    context.Context // stops the reading, and is told of its progress
	Encoding, Separator, Sheet string
	Columns                    int  // the fewest that the caller can use, which helps to find the separator
	NoQuotes                   bool // quotation marks are content
}

// Packed input may unpack to UnpackedFree bytes, and UnpackedRatio more for each byte of its own.
const (
	UnpackedFree  = 256 << 20
	UnpackedRatio = 100
)

var errUnpacked = fmt.Errorf("it unpacks to more than the limit of %d MiB plus %d times its size; if that is right, unpack it first", UnpackedFree>>20, UnpackedRatio)

// Open opens a file, or as one table the files that a folder holds or a glob matches. A file's first
// bytes decide its format, whatever its name.
func Open(name string, o Options) (*Table, error) {
	list := listFolder
	switch info, err := os.Stat(name); {
	case !exists(name) && isGlob(name):
		list = listGlob
	case errors.Is(err, fs.ErrNotExist):
		return nil, NotFound(name, err)
	case err != nil || !info.IsDir():
		t, err := openFile(name, o, sampleRows)
		if err != nil {
			return nil, err
		}
		return t.ready(nil)
	}
	files, err := list(name)
	if err != nil {
		return nil, err
	}
	return openFolder(name, files, o)
}

// openFile opens a file with so many rows in its Head. One that names its columns may have none.
func openFile(name string, o Options, rows int) (*Table, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	t := newTable(name, o)
	t.closers = []io.Closer{f}
	if err := t.start(f, o, rows); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// NotFound rewords the error of os.Open or os.Stat for a missing file. It says which folder was searched,
// as a notebook's is often not the one that its user expects.
func NotFound(name string, cause error) error {
	full, err := filepath.Abs(name)
	if err != nil {
		return cause
	}
	folder, file := filepath.Dir(full), filepath.Base(full)
	entries, err := os.ReadDir(folder)
	if err != nil {
		return fmt.Errorf("%s: %w: there is no folder %s", name, errors.Unwrap(cause), folder)
	}
	names := make([]string, len(entries))
	for k, entry := range entries {
		names[k] = entry.Name()
	}
	return fmt.Errorf("%s: %w: the folder %s has no %q%s", name, errors.Unwrap(cause), folder, file, nearest.Hint(file, names))
}

// Read opens a stream. name stands for it in messages.
func Read(name string, r io.Reader, o Options) (*Table, error) {
	t := newTable(name, o)
	return t.ready(t.start(r, o, sampleRows))
}

func (t *Table) start(r io.Reader, o Options, rows int) error {
	if f, size := regularFile(r); f != nil {
		t.share = func() float64 {
			at, _ := f.Seek(0, io.SeekCurrent) // it only moves a progress bar
			return float64(at) / float64(max(size, 1))
		}
	} else if t.ctx.Done() != nil {
		r = interruptible{t.ctx, r}
	}
	if err := t.open(r, o, 0); err != nil {
		return err
	}
	return t.sample(rows)
}

// regularFile is r and its size, or nil if r is a pipe or any other stream.
func regularFile(r io.Reader) (*os.File, int64) {
	if f, ok := r.(*os.File); ok {
		if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
			return f, info.Size()
		}
	}
	return nil, 0
}

func (t *Table) open(r io.Reader, o Options, depth int) error {
	buffered := bufio.NewReaderSize(r, 16<<10)
	magic, err := buffered.Peek(buffered.Size())
	if err != nil && !errors.Is(err, io.EOF) {
		return damaged(t.Name, err)
	}
	is := func(prefix string) bool { return bytes.HasPrefix(magic, []byte(prefix)) }
	switch parquet := is("PAR1"); {
	case depth > 1:
		return fmt.Errorf("%s is packed twice: unpack it first", t.Name)
	case is("\x1f\x8b"):
		packed := &counter{from: buffered}
		unpacked, err := gzip.NewReader(packed)
		if err != nil {
			return damaged(t.Name, err)
		}
		return t.open(&counter{from: unpacked, packed: packed}, o, depth+1)
	case parquet, is("PK\x03\x04"):
		whole, err := t.randomAccess(r, buffered)
		if err != nil {
			return err
		}
		if parquet {
			return t.openParquet(whole)
		}
		return t.openZip(whole, o, depth)
	case is("\xd0\xcf\x11\xe0"):
		return fmt.Errorf("%s is an old (.xls) or password-protected workbook: save it as .xlsx or CSV", t.Name)
	case is("BZh9") || is("\xfd7zXZ") || is("\x28\xb5\x2f\xfd") || is("7z\xbc\xaf"):
		return fmt.Errorf("%s is packed with something other than gzip or zip: unpack it first", t.Name)
	}
	return t.openText(buffered, o)
}

// randomAccess uses a file where it is, and holds any other stream in memory.
func (t *Table) randomAccess(r io.Reader, buffered *bufio.Reader) (*io.SectionReader, error) {
	if f, size := regularFile(r); f != nil {
		if at, err := f.Seek(0, io.SeekCurrent); err == nil {
			start := at - int64(buffered.Buffered())
			return io.NewSectionReader(f, start, size-start), nil
		}
	}
	var all pieces
	for size := int64(0); ; {
		var piece bytes.Buffer
		n, err := io.CopyN(&piece, buffered, pieceSize)
		all = append(all, bytes.Clone(piece.Bytes()))
		size += n
		if errors.Is(err, io.EOF) {
			return io.NewSectionReader(all, 0, size), nil
		} else if err != nil {
			return nil, damaged(t.Name, err)
		}
		if err := memory.Check("reading "+t.Name, 2*float64(size)); err != nil {
			return nil, err
		}
	}
}

// pieces holds a stream in parts of pieceSize. One growing buffer would need a single free stretch,
// which a fragmented heap may lack even when the memory check finds room.
type pieces [][]byte

const pieceSize = 1 << 20

func (p pieces) ReadAt(to []byte, offset int64) (n int, err error) {
	for n < len(to) {
		k := (offset + int64(n)) / pieceSize
		within := int((offset + int64(n)) % pieceSize)
		if offset < 0 || k >= int64(len(p)) || within >= len(p[k]) {
			return n, io.EOF
		}
		n += copy(to[n:], p[k][within:])
	}
	return n, nil
}

// openZip opens a workbook, or the one file in an archive.
func (t *Table) openZip(r *io.SectionReader, o Options, depth int) error {
	archive, err := zip.NewReader(r, r.Size())
	if err != nil {
		return fmt.Errorf("%s is a workbook or zip archive that is damaged or cut short: %w", t.Name, err)
	}
	archive.RegisterDecompressor(zip.Deflate, flate.NewReader) // faster than the standard library's
	var files []*zip.File
	var names []string
	for _, file := range archive.File {
		switch name := strings.ToLower(path.Base(file.Name)); {
		case partName(file.Name) == packageLinks:
			return t.openExcel(archive, r.Size(), o)
		case file.Name == "mimetype":
			return fmt.Errorf("%s is an OpenDocument workbook: save it as .xlsx or CSV", t.Name)
		case !file.FileInfo().IsDir() && !strings.HasPrefix(name, ".") && !strings.HasPrefix(name, "readme"):
			files = append(files, file)
			names = append(names, file.Name)
		}
	}
	if len(files) != 1 {
		return fmt.Errorf("%s holds %d files, %.60q: unpack it, and read one", t.Name, len(files), names[:min(len(names), 10)])
	}
	if err := t.checkUnpacked(float64(files[0].UncompressedSize64), r.Size()); err != nil {
		return err
	}
	inner, err := files[0].Open()
	if err != nil {
		return damaged(t.Name, err)
	}
	t.closers = append(t.closers, inner)
	return t.open(inner, o, depth+1)
}

func (t *Table) checkUnpacked(unpacked float64, packed int64) error {
	if unpacked > UnpackedFree+UnpackedRatio*float64(packed) {
		return damaged(t.Name, errUnpacked)
	}
	return nil
}

// counter counts the bytes read, and holds unpacked ones to the limit.
type counter struct {
	from   io.Reader
	n      int64
	packed *counter
}

func (c *counter) Read(p []byte) (int, error) {
	if c.packed != nil && c.n > UnpackedFree+UnpackedRatio*c.packed.n {
		return 0, errUnpacked
	}
	n, err := c.from.Read(p)
	c.n += int64(n)
	return n, err
}
