package table

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"

	"github.com/klauspost/compress/gzip"
)

// Options say how to open a source. The zero value infers all that can be inferred.
type Options struct {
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

// Open opens a file. Its first bytes decide the format, whatever its name.
func Open(path string, o Options) (*Table, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	t, err := Read(path, f, o)
	if err != nil {
		f.Close()
		return nil, err
	}
	t.closers = append([]io.Closer{f}, t.closers...)
	return t, nil
}

// Read opens a stream. name stands for it in messages.
func Read(name string, r io.Reader, o Options) (*Table, error) {
	t := &Table{Name: name}
	err := t.open(r, o, false)
	if err == nil {
		err = t.sample()
	}
	if err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

func (t *Table) open(r io.Reader, o Options, nested bool) error {
	buffered := bufio.NewReaderSize(r, 64<<10)
	magic, _ := buffered.Peek(8) // the next read meets the same error
	is := func(prefix string) bool { return bytes.HasPrefix(magic, []byte(prefix)) }
	switch {
	case nested && is("\x1f\x8b"):
		return fmt.Errorf("%s is packed twice: unpack it first", t.Name)
	case is("\x1f\x8b"):
		packed := &counter{from: buffered}
		unpacked, err := gzip.NewReader(packed)
		if err != nil {
			return damaged(t.Name, err)
		}
		return t.open(&counter{from: unpacked, packed: packed}, o, true)
	case is("\xd0\xcf\x11\xe0"):
		return fmt.Errorf("%s is an old (.xls) or password-protected workbook: save it as .xlsx or CSV", t.Name)
	case is("BZh9") || is("\xfd7zXZ") || is("\x28\xb5\x2f\xfd") || is("7z\xbc\xaf"):
		return fmt.Errorf("%s is packed with something other than gzip or zip: unpack it first", t.Name)
	}
	return t.openText(buffered, o)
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
