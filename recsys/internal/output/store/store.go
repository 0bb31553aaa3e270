// Package store is the format of a saved model: a header, named records in order, and a checksum.
// docs/reference/saving.md describes it. It also hashes data and code, to name saved results.
//
// An Archive works both ways, so that one function both saves and loads a value:
//
//	a.Int("classes", &m.classes, 1, 1024)
//	a.Float32s("gamma", &m.gamma, items*m.classes)
//
// Each call checks its value in either direction, so that no file is written that cannot be read. A
// failed check ends the function at once: the code after a call can rely on it.
package store

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
)

// Version is the format that is written. Every earlier one is still read.
const Version = 1

const (
	// Magic starts every saved model.
	Magic       = "PREFBOOK"
	headerBytes = len(Magic) + 4
	footerBytes = 8 + 4
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Archive is a file that is being saved or loaded.
type Archive struct {
	out    io.Writer // when saving
	in     *bufio.Reader
	offset int64 // bytes written or read
	end    int64 // when loading: where the records stop
	depth  int
}

// failure carries an error from a check up to run.
type failure struct{ error }

func (a *Archive) run(persist func(*Archive)) (err error) {
	defer func() {
		cause := recover()
		if f, ok := cause.(failure); ok {
			err = f.error
		} else if cause != nil {
			panic(cause)
		}
	}()
	persist(a)
	return nil
}

// Loading reports whether values are being read from the file.
func (a *Archive) Loading() bool { return a.in != nil }

// Require fails unless ok.
func (a *Archive) Require(ok bool, format string, args ...any) {
	if !ok {
		a.Must(fmt.Errorf(format, args...))
	}
}

// Must fails if err is not nil.
func (a *Archive) Must(err error) {
	if err != nil {
		panic(failure{err})
	}
}

// Nest enters a value that may hold others of its kind, to a limit, and returns what leaves it.
func (a *Archive) Nest(limit int) (leave func()) {
	a.depth++
	a.Require(a.depth <= limit, "models are nested more than %d deep", limit)
	return func() { a.depth-- }
}

// Save writes a whole file.
func Save(w io.Writer, persist func(*Archive)) error {
	sum := crc32.New(castagnoli)
	return (&Archive{out: io.MultiWriter(w, sum)}).run(func(a *Archive) {
		a.bytes(binary.LittleEndian.AppendUint32([]byte(Magic), Version))
		persist(a)
		a.bytes(binary.LittleEndian.AppendUint64(nil, uint64(a.offset+footerBytes)))
		a.bytes(binary.LittleEndian.AppendUint32(nil, sum.Sum32()))
	})
}

// Load verifies a whole file of the given size, and only then reads its records.
func Load(r io.ReaderAt, size int64, persist func(*Archive)) error {
	if err := verify(r, size); err != nil {
		return err
	}
	a := &Archive{end: size - int64(headerBytes) - footerBytes}
	a.in = bufio.NewReaderSize(io.NewSectionReader(r, int64(headerBytes), a.end), 64<<10)
	return a.run(func(a *Archive) {
		persist(a)
		a.Require(a.offset == a.end, "it holds more than this version of prefbook expects")
	})
}

// CheckReplaceable refuses to save over a file that lacks the mark of its kind among its first bytes.
func CheckReplaceable(path, kind, mark string) error {
	const firstBytes = 64
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil // there is nothing to lose, or else writing will fail and say why
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	start, err := io.ReadAll(io.LimitReader(f, firstBytes))
	if err == nil && !bytes.Contains(start, []byte(mark)) {
		return fmt.Errorf("cannot save to %s: that file is not a saved %s, and would be lost: choose another name, or delete it first", path, kind)
	}
	return err
}

func verify(r io.ReaderAt, size int64) error {
	var header [headerBytes]byte
	n, err := r.ReadAt(header[:], 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if known := min(n, len(Magic)); n == 0 || string(header[:known]) != Magic[:known] {
		return errors.New("it is not a saved prefbook model")
	}
	if version := binary.LittleEndian.Uint32(header[len(Magic):]); version > Version {
		return fmt.Errorf("it has format %d, from a newer prefbook than this one, which reads up to format %d", version, Version)
	}
	var footer [footerBytes]byte
	if _, err := r.ReadAt(footer[:], max(size-footerBytes, int64(headerBytes))); err != nil || binary.LittleEndian.Uint64(footer[:]) != uint64(size) {
		return errors.New("it is cut short or damaged: it does not end with its own length")
	}
	sum := crc32.New(castagnoli)
	if _, err := io.Copy(sum, io.NewSectionReader(r, 0, size-4)); err != nil {
		return err
	}
	if sum.Sum32() != binary.LittleEndian.Uint32(footer[8:]) {
		return errors.New("it is damaged: its checksum does not match")
	}
	return nil
}

// bytes writes or fills p.
func (a *Archive) bytes(p []byte) {
	var err error
	if a.Loading() {
		a.Require(int64(len(p)) <= a.end-a.offset, "its records end early")
		_, err = io.ReadFull(a.in, p)
	} else {
		_, err = a.out.Write(p)
	}
	a.Must(err)
	a.offset += int64(len(p))
}

// Has reports whether the next record is the named one. It is always true when saving. It lets a
// model gain a record that older files lack.
func (a *Archive) Has(name string) bool {
	if !a.Loading() {
		return true
	}
	next, _ := a.in.Peek(1 + len(name)) // a short result simply differs
	return string(next) == string(label(name))
}

// Optional reports whether a record that only some models have comes next: when saving, if it is
// present, and when loading, if the file has it.
func (a *Archive) Optional(name string, present bool) bool {
	if a.Loading() {
		return a.Has(name)
	}
	return present
}

func label(name string) []byte { return append([]byte{byte(len(name))}, name...) }

// Copy is a value to load into, or a copy of the one to save, since others may be using that.
func Copy[T any](a *Archive, saved *T) (value T) {
	if !a.Loading() {
		value = *saved
	}
	return value
}
