package jupyter

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/prefbook/prefbook/internal/atomicfile"
)

// Batch executes notebook files one after another, and saves the results.
type Batch struct {
	Parameters  map[string]string // see SetParameters; each must be defined by some notebook
	CellTimeout time.Duration
	HTMLDir     string // if set, receives NAME.html, even after a failure
	OutputDir   string // if set, receives NAME.ipynb, even after a failure
	InPlace     bool   // replace each notebook that ran to its end

	files []notebookFile
}

type notebookFile struct {
	path             string
	original, edited []byte
}

func (f notebookFile) name() string { return strings.TrimSuffix(filepath.Base(f.path), ".ipynb") }

// Load reads the notebooks and sets their parameters, so that mistakes show before anything runs.
func (b *Batch) Load(paths []string) error {
	var defined []string
	pathOf := map[string]string{}
	for _, path := range paths {
		original, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		file := notebookFile{path, original, original}
		if len(b.Parameters) > 0 {
			var names []string
			if file.edited, names, err = SetParameters(original, b.Parameters); err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
			defined = append(defined, names...)
		}
		if other, taken := pathOf[file.name()]; taken && b.HTMLDir+b.OutputDir != "" {
			return fmt.Errorf("%s and %s would be saved under one name", other, path)
		}
		if b.OutputDir != "" && sameFile(path, filepath.Join(b.OutputDir, file.name()+".ipynb")) {
			return fmt.Errorf("the output would overwrite %s: choose another folder, or --inplace", path)
		}
		pathOf[file.name()] = path
		b.files = append(b.files, file)
	}
	for _, name := range slices.Sorted(maps.Keys(b.Parameters)) {
		if !slices.Contains(defined, name) {
			return fmt.Errorf("unknown parameter %q: cells tagged \"parameters\" define %q", name, defined)
		}
	}
	return nil
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// Run executes the loaded notebooks on the given kernel binary, with a line to report for each.
// A notebook's failure does not stop the others.
func (b *Batch) Run(ctx context.Context, env Env, kernel string, report io.Writer) error {
	var failures []error
	for _, file := range b.files {
		start := time.Now()
		verdict := "ok"
		if err := b.runFile(ctx, env, kernel, file, report); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", file.path, err))
			verdict = "FAIL"
		}
		fmt.Fprintf(report, "%-4s %s (%.1f s)\n", verdict, file.path, time.Since(start).Seconds())
		if ctx.Err() != nil {
			break
		}
	}
	return errors.Join(failures...)
}

func (b *Batch) runFile(ctx context.Context, env Env, kernel string, file notebookFile, log io.Writer) error {
	result, err := env.Execute(ctx, Job{
		Notebook:    file.edited,
		Kernel:      []string{kernel},
		Dir:         filepath.Dir(file.path),
		CellTimeout: b.CellTimeout,
	})
	if err != nil {
		return err
	}
	exported := hidePasswords(result.Notebook)
	err = errors.Join(
		saveIn(b.OutputDir, file.name()+".ipynb", []byte(exported)),
		b.savePage(ctx, env, file, exported, log),
	)
	if result.Failure != nil {
		return errors.Join(result.Failure, err)
	}
	if b.InPlace {
		return errors.Join(file.replace(result.Notebook), err)
	}
	return err
}

// savePage writes the executed notebook as a web page, if pages are wanted.
func (b *Batch) savePage(ctx context.Context, env Env, file notebookFile, executed string, log io.Writer) error {
	if b.HTMLDir == "" {
		return nil
	}
	dir := filepath.Dir(file.path)
	page := Page{Notebook: []byte(executed), Name: file.name(), Dir: dir, Back: pathFrom(b.HTMLDir, dir), Siblings: map[string]string{}}
	for _, other := range b.files {
		page.Siblings[pathFrom(dir, other.path)] = other.name() + ".html"
	}
	content, err := env.Render(ctx, page, log)
	if err != nil {
		return fmt.Errorf("making the web page: %w", err)
	}
	return saveIn(b.HTMLDir, file.name()+".html", content)
}

// pathFrom is the relative path from a folder to a target, or else the target as it is.
func pathFrom(dir, target string) string {
	from, errFrom := filepath.Abs(dir)
	to, errTo := filepath.Abs(target)
	path, err := filepath.Rel(from, to)
	if errors.Join(errFrom, errTo, err) != nil {
		return target
	}
	return path
}

// saveIn writes a file in dir, unless dir is empty.
func saveIn(dir, name string, content []byte) error {
	if dir == "" {
		return nil
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return atomicfile.WriteFile(filepath.Join(dir, name), content)
}

func (f notebookFile) replace(content string) error {
	current, err := os.ReadFile(f.path)
	if err != nil {
		return err
	}
	if !bytes.Equal(current, f.original) {
		return errors.New("it was edited while it ran, so the outputs were not saved")
	}
	return atomicfile.WriteFile(f.path, []byte(content))
}
