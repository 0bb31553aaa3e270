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

	"github.com/google/renameio/v2"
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
		start, verdict := time.Now(), "ok"
		if err := b.runFile(ctx, env, kernel, file); err != nil {
			failures, verdict = append(failures, fmt.Errorf("%s: %w", file.path, err)), "FAIL"
		}
		fmt.Fprintf(report, "%-4s %s (%.1f s)\n", verdict, file.path, time.Since(start).Seconds())
		if ctx.Err() != nil {
			break
		}
	}
	return errors.Join(failures...)
}

func (b *Batch) runFile(ctx context.Context, env Env, kernel string, file notebookFile) error {
	result, err := env.Execute(ctx, Job{
		Notebook:    file.edited,
		Kernel:      []string{kernel},
		Dir:         filepath.Dir(file.path),
		CellTimeout: b.CellTimeout,
		HTML:        b.HTMLDir != "",
	})
	if err != nil {
		return err
	}
	err = errors.Join(
		saveIn(b.HTMLDir, file.name()+".html", result.HTML),
		saveIn(b.OutputDir, file.name()+".ipynb", result.Notebook),
	)
	if result.Failure != nil {
		return errors.Join(result.Failure, err)
	}
	if b.InPlace {
		return errors.Join(file.replace(result.Notebook), err)
	}
	return err
}

// saveIn writes a file in dir, unless dir is empty.
func saveIn(dir, name, content string) error {
	if dir == "" {
		return nil
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return renameio.WriteFile(filepath.Join(dir, name), []byte(content), 0o644)
}

func (f notebookFile) replace(content string) error {
	path, err := filepath.EvalSymlinks(f.path)
	if err != nil {
		return err
	}
	current, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if !bytes.Equal(current, f.original) {
		return errors.New("it was edited while it ran, so the outputs were not saved")
	}
	return renameio.WriteFile(path, []byte(content), 0o644)
}
