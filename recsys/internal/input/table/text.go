package table

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"unicode/utf8"
	"unsafe"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
)

// blockBytes keeps a block and its results in a core's cache.
const blockBytes = 256 << 10

// textSource cuts delimited text into blocks of whole rows.
type textSource struct {
	table   *Table
	from    io.Reader
	dialect *dialect
	text    string // read, and not yet in a block
	line    int    // of the start of text
	size    int    // to read at a time
	ended   bool
	buffer  *[]byte // that text is in, until a block shares it
	spare   sync.Pool
}

// notTables are other formats, by how they start. Read as rows, they would give a puzzling error or none.
var notTables = map[string]string{
	"<!doctype": "a web page", "<html": "a web page", "<?xml": "XML", "{\\rtf": "rich text",
	"%%matrixmarket": "a Matrix Market file", "versionhttps://git-lfs": "a Git LFS pointer",
}

func (t *Table) openText(r *bufio.Reader, o Options) error {
	decoder := transform.Transformer(transform.Nop)
	if o.Encoding != "" {
		encoding, err := htmlindex.Get(strings.Replace(strings.ToLower(o.Encoding), "latin-", "latin", 1))
		if err != nil {
			return fmt.Errorf(`Source.Encoding is %q, which is not known: try "windows-1252", "latin1", "utf-16le" or "shift_jis"`, o.Encoding)
		}
		if encoding != unicode.UTF8 { // its decoder would hide bad bytes
			decoder = encoding.NewDecoder()
		}
	}
	s := &textSource{table: t, from: r, line: 1, size: blockBytes}
	first, _ := r.Peek(r.Buffered()) // open has filled the buffer
	if len(first) < r.Size() {
		s.size = 4*len(first) + 1 // a small file, even once decoded
	}
	if o.Encoding != "" || len(first) > 0 && first[0] >= utf8.RuneSelf { // otherwise decoding would only copy
		s.from = transform.NewReader(r, unicode.BOMOverride(decoder))
	}
	for !s.ended && len(s.text) <= MaxLine && strings.Count(s.text, "\n")+strings.Count(s.text, "\r") < 4 {
		if err := s.fill(); err != nil {
			return err
		}
	}
	newline := byte('\n')
	if strings.Count(s.text, "\r") > 2*strings.Count(s.text, "\n")+1 || !strings.Contains(s.text, "\n") && strings.Contains(s.text, "\r") {
		newline = '\r'
	}
	start := strings.ToLower(strings.Join(strings.Fields(s.text[:min(len(s.text), 64)]), ""))
	for prefix, format := range notTables {
		if strings.HasPrefix(start, prefix) {
			return fmt.Errorf("%s is %s, not a table of rows and columns", t.Name, format)
		}
	}
	t.unit = "line"
	t.next = s.next
	switch {
	case strings.HasPrefix(start, `{"`):
		s.dialect = newDialect(Lines, newline, false)
		return t.openJSON()
	case strings.HasPrefix(start, "[{"):
		_, s.text, _ = strings.Cut(s.text, "[")
		t.unit = "entry"
		t.next = (&jsonList{textSource: s}).next
		return t.openJSON()
	case start == "[]":
		return t.noRows()
	}
	t.Separator = o.Separator
	if t.Separator == "" {
		t.Separator = sniff(s.text, newline, o)
	}
	if strings.ContainsAny(t.Separator, "\"\r\n") {
		return fmt.Errorf("Source.Separator is %q: it cannot hold a quotation mark or a line end", t.Separator)
	}
	s.dialect = newDialect(t.Separator, newline, !o.NoQuotes)
	return nil
}

// fill reads on. It doubles what it holds, so that a long line costs linear time.
func (s *textSource) fill() error {
	size := max(s.size, 2*len(s.text))
	buffer, _ := s.spare.Get().(*[]byte)
	if buffer == nil || len(*buffer) != size {
		buffer = new(make([]byte, size))
	}
	s.buffer = buffer
	return s.readInto(*buffer)
}

func (s *textSource) readInto(buffer []byte) error {
	n := copy(buffer, s.text)
	for n < len(buffer) && !s.ended { // not io.ReadFull, which would take a cut gzip stream for the end
		more, err := s.from.Read(buffer[n:])
		n += more
		s.ended = errors.Is(err, io.EOF)
		if err != nil && !s.ended {
			return damaged(s.table.Name, err)
		}
	}
	s.text = unsafe.String(&buffer[0], n) // nothing writes to the buffer until its block is recycled
	return nil
}

func (s *textSource) next() (block, error) {
	end := 0
	for {
		end = len(s.text)
		if !s.ended {
			end = s.dialect.whole(s.text)
		}
		first := strings.IndexByte(s.text, s.dialect.newline)
		if first > MaxLine || (first < 0 || end == 0) && len(s.text) > MaxLine {
			if first >= 0 && first <= MaxLine {
				return block{}, s.table.RowError(s.line, errOpenQuote)
			}
			return block{}, s.table.RowError(s.line, fmt.Errorf("the line is longer than the limit of %d MiB", MaxLine>>20))
		}
		if end > 0 {
			break
		}
		if s.ended {
			return block{}, errEnd
		}
		if err := s.fill(); err != nil {
			return block{}, err
		}
	}
	text := s.text[:end]
	line := s.line
	rows := strings.Count(text, string(rune(s.dialect.newline)))
	s.text = s.text[end:]
	s.line = line + rows
	b := block{rows: rows + 1, each: func(visit Visit) error { return s.parse(text, line, visit) }}
	buffer := s.buffer
	s.buffer = nil
	if len(s.text) >= blockBytes || s.ended {
		return b, nil
	}
	if buffer != nil { // fill is about to copy the rest out of it
		b.recycle = func() { s.spare.Put(buffer) }
	}
	return b, s.fill()
}

// parse is the hot path. It allocates nothing for a row, unless a cell has a doubled quotation mark.
func (s *textSource) parse(text string, line int, visit Visit) error {
	if !isText(text) {
		for part := range strings.SplitSeq(text, string(rune(s.dialect.newline))) {
			if !isText(part) {
				return s.table.RowError(line, notText(part))
			}
			line++
		}
	}
	if !isASCII(text) {
		text = norm.NFC.String(text) // or the two ways to encode é would be two ids that look alike
		if s.dialect.separator != Spaces {
			text = strings.ReplaceAll(text, noBreakSpace, " ")
		}
	}
	cells := make([]string, 0, 16)
	for ; text != ""; line++ {
		row, rest, inner, err := s.dialect.split(text, cells[:0])
		if err != nil {
			return s.table.RowError(line, err)
		}
		if err := visit(row, line); err != nil {
			return err
		}
		cells = row
		text = rest
		line += inner
	}
	return nil
}

const noBreakSpace = "\u00a0"

// typedText does for one cell what parse does for delimited text.
func typedText(cell string) string {
	if isASCII(cell) {
		return trim(cell)
	}
	return strings.ReplaceAll(norm.NFC.String(trim(cell)), noBreakSpace, " ")
}

func isText(s string) bool { return utf8.ValidString(s) && strings.IndexByte(s, 0) < 0 }

func notText(s string) error {
	return Refuse(fmt.Errorf("%.60q is not UTF-8 text: save the file as UTF-8, or set Source.Encoding", s),
		If("it is in a Western European encoding", Settings{"Source.Encoding": "windows-1252"}),
		If("it is UTF-16", Settings{"Source.Encoding": "utf-16le"}))
}

func isASCII(s string) bool {
	var all uint64
	for ; len(s) >= 8; s = s[8:] {
		all |= binary.LittleEndian.Uint64([]byte(s[:8])) // compiles to one load
	}
	for i := range len(s) {
		all |= uint64(s[i])
	}
	return all&highBits == 0
}

func damaged(name string, err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return fmt.Errorf("%s is cut short", name)
	}
	return fmt.Errorf("%s: %w", name, err)
}
