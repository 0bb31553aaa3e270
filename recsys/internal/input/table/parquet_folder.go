package table

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// folderSource reads the Parquet files under a folder as one table, as Spark and pandas write it. A
// folder called "year=2024" adds the column "year" to the files in it.
type folderSource struct {
	table     *Table
	paths     []string // within the folder, of the files still to be opened
	part      *Table
	partition []string // the current file's values of the folders' columns
	done      int      // rows in the files before it
	rows      int      // and so far in it
}

func openFolder(name string) (*Table, error) {
	t := &Table{Name: name, unit: "row", typed: true}
	s := &folderSource{table: t}
	err := fs.WalkDir(os.DirFS(name), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == ".":
			return err
		case entry.IsDir() && !strings.Contains(entry.Name(), "="): // such as _temporary, or another table
			return fs.SkipDir
		case entry.IsDir() || strings.IndexAny(entry.Name(), "._") == 0: // such as _SUCCESS, or a checksum
		case strings.HasSuffix(path, ".parquet") || strings.HasSuffix(path, ".pq"):
			s.paths = append(s.paths, path)
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if s.paths == nil {
		return nil, fmt.Errorf("%s is a folder, and holds neither Parquet files nor the Netflix Prize's: name a file in it", name)
	}
	if _, err := os.Stat(filepath.Join(name, "_delta_log")); err == nil {
		return nil, fmt.Errorf("%s is a Delta table, whose files may hold rows that were deleted: export it as plain Parquet", name)
	}
	t.next = s.next
	t.closers = []io.Closer{s}
	if err := t.sample(); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// Close releases the current file.
func (s *folderSource) Close() error {
	if s.part != nil {
		s.part.Close()
		s.part = nil
	}
	return nil
}

// openPart opens the next file, which must have the columns of the first.
func (s *folderSource) openPart() error {
	path := s.paths[0]
	s.paths = s.paths[1:]
	name := filepath.Join(s.table.Name, path)
	f, err := os.Open(name)
	if err != nil {
		return err
	}
	s.part = &Table{Name: name, closers: []io.Closer{f}}
	info, err := f.Stat()
	if err != nil {
		return err
	}
	if err := s.part.openParquet(io.NewSectionReader(f, 0, info.Size())); err != nil {
		return err
	}
	header := slices.Clone(s.part.Header)
	s.partition = nil
	folders := strings.Split(path, "/")
	for _, folder := range folders[:len(folders)-1] {
		key, value, _ := strings.Cut(folder, "=")
		if !slices.Contains(header, unescape(key)) {
			header = append(header, unescape(key))
			s.partition = append(s.partition, unescape(value))
		}
	}
	t := s.table
	if t.Header == nil {
		t.Header = header
		t.floats = s.part.floats
		t.RowNumbers = s.part.RowNumbers
	}
	if !slices.Equal(header, t.Header) {
		return fmt.Errorf("%s has the columns %.60q, and the files before it %.60q: name one file, or a folder that holds one table", name, header, t.Header)
	}
	return nil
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

func (s *folderSource) next() (block, error) {
	for s.part != nil || len(s.paths) > 0 {
		if s.part == nil {
			if err := s.openPart(); err != nil {
				return block{}, err
			}
		}
		b, err := s.part.next()
		if !errors.Is(err, io.EOF) {
			s.rows += b.rows
			return withPartition(b, s.partition, s.done), err
		}
		s.Close()
		s.done += s.rows
		s.rows = 0
	}
	return block{}, io.EOF
}

// withPartition adds cells to each row, and numbers the rows on from those before.
func withPartition(b block, partition []string, before int) block {
	return block{b.rows, func(visit Visit) error {
		var row []string
		return b.each(func(cells []string, line int) error {
			row = append(append(row[:0], cells...), partition...)
			return visit(row, before+line)
		})
	}}
}
