package grade

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/prefbook/prefbook/kernel/assignment"
)

const (
	largestNotebook = 50 << 20
	mostCells       = 2000
)

// Student is one row of the grade sheet.
type Student struct {
	Name   string
	Papers []*Paper
	Notes  []string // on files that were not graded
}

// Paper is one notebook that a student handed in.
type Paper struct {
	Exercise *Exercise
	File     string
	Marks    []Mark
	Problems []string // cells that failed or were stopped, or why the file could not be read
	Unread   bool     // the file is not a notebook
	Stopped  bool     // a cell passed a limit, or killed the kernel

	cells []assignment.Cell
}

// Collect reads all submissions before any of them runs. Each folder in dir is a student, and so is
// each file. Notebooks are recognised by their cells, so their names and depth do not matter.
func Collect(dir string, exercises []*Exercise) (students []*Student, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	files, papers := os.DirFS(dir), 0
	for _, entry := range entries {
		if hidden(entry) || entry.IsDir() && isOutput(files, entry.Name()) {
			continue
		}
		name := entry.Name()
		if !entry.IsDir() {
			name = stem(name)
		}
		k := slices.IndexFunc(students, func(s *Student) bool { return s.Name == name })
		if k < 0 {
			k, students = len(students), append(students, &Student{Name: name})
		}
		if entry.IsDir() {
			students[k].search(files, exercises)
		} else {
			students[k].read(files, entry.Name(), entry, exercises)
		}
	}
	for _, s := range students {
		if papers += len(s.Papers); len(s.Papers) == 0 {
			s.Notes = append(s.Notes, s.Name+" handed in no exercise")
		}
	}
	if papers == 0 {
		return nil, fmt.Errorf("%s holds no readable exercise: expected STUDENT/NOTEBOOK.ipynb or STUDENT.ipynb", dir)
	}
	return students, nil
}

// hidden covers Jupyter's checkpoints, and what macOS adds to an archive.
func hidden(entry fs.DirEntry) bool {
	return strings.HasPrefix(entry.Name(), ".") || entry.Name() == "__MACOSX"
}

// isOutput reports whether a folder holds the results of an earlier run, and nothing else.
func isOutput(files fs.FS, dir string) bool {
	entries, _ := fs.ReadDir(files, dir) // search reports a folder that cannot be read
	entries = slices.DeleteFunc(entries, hidden)
	pages, _ := fs.ReadDir(files, path.Join(dir, feedbackDir))
	return len(entries) == 3 && entries[1].Name() == SheetFile && len(pages) > 0 &&
		!slices.ContainsFunc(pages, func(page fs.DirEntry) bool { return path.Ext(page.Name()) != ".html" })
}

func (s *Student) search(files fs.FS, exercises []*Exercise) {
	_ = fs.WalkDir(files, s.Name, func(name string, entry fs.DirEntry, err error) error { // every error becomes a note
		switch {
		case err != nil:
			s.Notes = append(s.Notes, err.Error())
		case hidden(entry) && entry.IsDir():
			return fs.SkipDir
		case !hidden(entry) && !entry.IsDir() && strings.Contains(strings.ToLower(entry.Name()), ".ipynb"):
			s.read(files, name, entry, exercises)
		}
		return nil
	})
}

func (s *Student) read(files fs.FS, name string, entry fs.DirEntry, exercises []*Exercise) {
	cells, err := readCells(files, name, entry)
	paper := &Paper{Exercise: recognise(exercises, name, cells), File: name, cells: cells, Unread: err != nil}
	if err != nil {
		s.Notes = append(s.Notes, name+": "+err.Error())
		paper.Problems = []string{err.Error()}
	}
	if paper.Exercise != nil {
		s.Papers = append(s.Papers, paper)
	}
}

func readCells(files fs.FS, name string, entry fs.DirEntry) ([]assignment.Cell, error) {
	info, err := entry.Info()
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular(): // it could lead to another student's work
		return nil, errors.New("a link or a special file is not followed")
	case info.Size() > largestNotebook:
		return nil, fmt.Errorf("larger than %d MiB", largestNotebook>>20)
	}
	content, err := fs.ReadFile(files, name)
	if err != nil {
		return nil, err
	}
	cells, err := assignment.Cells(content)
	if len(cells) > mostCells {
		return nil, fmt.Errorf("more than %d cells", mostCells)
	}
	return cells, err
}
