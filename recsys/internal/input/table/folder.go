package table

import (
	"errors"
	"fmt"
	"io"
	"math/bits"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// linesPerFile puts a file's place in the high half of a line's number.
const linesPerFile = 1 << (bits.UintSize / 2)

// sampleFiles is the most files of a folder from which anything is inferred.
const sampleFiles = 32

// folderSource reads several files as one table. The first file stands for all until the header is
// settled, and the columns of the others are then matched to its own by name.
type folderSource struct {
	*listing
	table   *Table
	options Options
	first   *part
	keys    []string // of the folders called "key=value", each of which adds a column
	settled bool
	current *part // nil between files
	opened  int
}

// part is one file of a folder.
type part struct {
	*Table
	index  int
	order  []int    // where it has each column of the first file, or None; nil if they are in place
	values []string // of the folders' keys
}

func openFolder(name string, files *listing, o Options) (*Table, error) {
	first, err := openFile(filepath.Join(files.root, files.paths[0]), o, sampleRows)
	if err != nil {
		return nil, err
	}
	t := newTable(name, o)
	s := &folderSource{listing: files, table: t, options: o, first: &part{Table: first}, opened: 1}
	s.current = s.first
	t.folder = s
	t.Head = first.Head
	t.Header = first.Header
	t.Separator = first.Separator
	t.RowNumbers = first.RowNumbers
	t.traits = first.traits
	t.next = s.next
	t.share = s.share
	t.closers = []io.Closer{s}
	if t.Header == nil {
		return t, nil
	}
	return t.ready(t.settle())
}

// Files lists the files of a folder or a glob that are read, and those that are skipped. Both are nil
// for any other source.
func (t *Table) Files() (read, skipped []string) {
	if t.folder == nil {
		return nil, nil
	}
	return t.folder.paths, t.folder.skipped
}

// settle tells a folder that the header is known, or known to be absent. Head then holds rows of many
// files, as one day's file cannot show whether 01/12 is in January.
func (t *Table) settle() error {
	s := t.folder
	if s == nil || s.settled {
		return nil
	}
	s.settled = true
	s.first.Head = t.Head
	s.first.Header = t.Header
	s.first.from = t.from
	s.keys, s.first.values = partitions(s.paths[0], t.Header)
	if t.Header != nil {
		t.Header = slices.Concat(t.Header, s.keys)
	}
	t.Head = nil
	stride := (len(s.paths)-1)/sampleFiles + 1
	rows := sampleRows / min(len(s.paths), sampleFiles)
	s.sample(s.first, rows)
	for k := 1; k < len(s.paths) && (!t.typed || len(t.Head) < headerRows); k++ {
		if k%stride != 0 && len(t.Head) > 0 {
			continue
		}
		p, err := s.open(k, rows)
		if err != nil {
			return err
		}
		p.Close()
		s.sample(p, rows)
	}
	return nil
}

// sample adds some of a file's first rows to the table's Head.
func (s *folderSource) sample(p *part, rows int) {
	if p.Separator == ";" { // so that its numbers are read with the care that it calls for
		s.table.Separator = p.Separator
	}
	keep := s.arranged(p, func(cells []string, line int) error {
		s.table.Head = append(s.table.Head, Row{slices.Clone(cells), line})
		return nil
	})
	for _, row := range p.Head[:min(len(p.Head), rows)] {
		_ = keep(row.Cells, row.Line) // no column is needed yet
	}
}

// partitions reads the folders of a path such as "year=2024/a.parquet", but for those that the header has.
func partitions(file string, header []string) (keys, values []string) {
	for folder := range strings.SplitSeq(path.Dir(file), "/") {
		key, value, found := strings.Cut(folder, "=")
		if found && !slices.Contains(header, unescape(key)) {
			keys = append(keys, unescape(key))
			values = append(values, unescape(value))
		}
	}
	return keys, values
}

func unescape(text string) string {
	if text == "__HIVE_DEFAULT_PARTITION__" {
		return ""
	}
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// open opens a file after the first, with so many rows in its Head.
func (s *folderSource) open(index, rows int) (*part, error) {
	t, err := openFile(filepath.Join(s.root, s.paths[index]), s.options, rows+headerRows)
	if err != nil {
		return nil, err
	}
	p := &part{Table: t, index: index}
	if err := s.match(p); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

const oneTable = "give a folder or a glob whose files hold one table"

// match finds a file's header, and the first file's columns in it.
func (s *folderSource) match(p *part) error {
	first := s.first
	switch {
	case first.anyWidth != p.anyWidth:
		return fmt.Errorf("only one of %s and %s is a workbook: %s", first.Name, p.Name, oneTable)
	case first.Header == nil && p.Header != nil:
		return fmt.Errorf("%s names its columns, and %s does not: %s", p.Name, first.Name, oneTable)
	case first.Header == nil:
		p.SkipTitles()
	case p.Header == nil:
		p.SetHeader(likestRow(p.Head, first.Header))
	}
	var keys []string
	keys, p.values = partitions(s.paths[p.index], p.Header)
	if slices.Equal(p.Header, first.Header) && slices.Equal(keys, s.keys) {
		return nil
	}
	own, wanted := slices.Concat(p.Header, keys), slices.Concat(first.Header, s.keys)
	p.order = positions(wanted, own)
	if err := first.checkHeldBy(p, wanted, p.order); err != nil {
		return err
	}
	return p.checkHeldBy(first, own, positions(own, wanted))
}

// likestRow is the first of the rows that holds the most of the names.
func likestRow(rows []Row, names []string) (best int) {
	most := 0
	for k, row := range rows[:min(len(rows), headerRows)] {
		held := 0
		for c, at := range positions(names, row.Cells) {
			if at != None && names[c] != "" {
				held++
			}
		}
		if held > most {
			best, most = k, held
		}
	}
	return best
}

// positions finds each name in a header, or gives None. Equal names are matched in order.
func positions(names, header []string) []int {
	free := map[string][]int{}
	for c, name := range header {
		free[name] = append(free[name], c)
	}
	found := slices.Repeat([]int{None}, len(names))
	for k, name := range names {
		if columns := free[name]; len(columns) > 0 {
			found[k] = columns[0]
			free[name] = columns[1:]
		}
	}
	return found
}

// checkHeldBy refuses another file that lacks one of p's columns, which it has at the given positions.
// It may lack one with no name, or a key that some of p's own JSON objects lack.
func (p *part) checkHeldBy(other *part, names []string, at []int) error {
	for c, name := range names {
		if at[c] != None || name == "" || slices.Contains(p.optional, name) {
			continue
		}
		return fmt.Errorf("%s lacks the column %.80q, which %s has; its own columns are %.60q: %s",
			other.Name, name, p.Name, other.Header[:min(len(other.Header), columnsShown)], oneTable)
	}
	return nil
}

// arranged passes on a file's rows of data, with the table's columns and line numbers.
func (s *folderSource) arranged(p *part, visit Visit) Visit {
	var row []string
	return func(cells []string, line int) error {
		if !p.isData(cells, line) {
			return nil
		}
		line += p.index * linesPerFile
		if p.order == nil && p.values == nil {
			return visit(cells, line)
		}
		var lacking int
		row, lacking = s.arrange(p, cells, row[:0])
		if lacking != None {
			return s.table.shortRow(cells, line, lacking)
		}
		return visit(row, line)
	}
}

// arrange appends a row's cells in the table's order, or gives a column that is needed and that it lacks.
// A row that is too long stays so.
func (s *folderSource) arrange(p *part, cells, row []string) (arranged []string, lacking int) {
	if p.Header == nil {
		return append(append(row, cells...), p.values...), None
	}
	width := len(p.Header)
	for c := range s.table.Header {
		from := c
		if p.order != nil {
			from = p.order[c]
		}
		switch {
		case from >= width:
			row = append(row, p.values[from-width])
		case from != None && from < len(cells):
			row = append(row, cells[from])
		case from != None && c < s.table.least && !p.anyWidth:
			return row, c
		default:
			row = append(row, "")
		}
	}
	if p.anyWidth {
		return row, None
	}
	return append(row, cells[min(width, len(cells)):]...), None
}

func (s *folderSource) next() (block, error) {
	for s.current != nil || s.opened < len(s.paths) {
		if s.current == nil {
			p, err := s.open(s.opened, 0)
			if err != nil {
				return block{}, err
			}
			s.current = p
			s.opened++
		}
		p := s.current
		b, err := p.nextBlock()
		if !errors.Is(err, errEnd) {
			each := func(visit Visit) error { return b.each(s.arranged(p, visit)) }
			return block{rows: b.rows, floats: p.floatsInOrder(b.floats), each: each, recycle: b.recycle}, err
		}
		s.Close()
	}
	return block{}, errEnd
}

func (p *part) floatsInOrder(floats []float64) []float64 {
	if p.order == nil {
		return floats
	}
	ordered := make([]float64, len(p.order))
	for c, from := range p.order {
		if from != None && from < len(floats) {
			ordered[c] = floats[from]
		}
	}
	return ordered
}

func (s *folderSource) share() float64 {
	done := float64(s.opened)
	if s.current != nil {
		done -= 1 - s.current.share()
	}
	return done / float64(len(s.paths))
}

// Close releases the current file.
func (s *folderSource) Close() error {
	if s.current != nil {
		s.current.Close()
		s.current = nil
	}
	return nil
}
