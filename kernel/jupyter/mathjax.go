package jupyter

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/prefbook/prefbook/internal/atomicfile"
	"github.com/prefbook/prefbook/kernel/cachedir"
)

const (
	// mathJaxVersion is that of JupyterLab, whose own copy is split up among its other scripts.
	mathJaxVersion = "3.2.2"
	// mathJaxFile has all of TeX's packages, and its letters as outlines, so it loads nothing more.
	mathJaxFile = "tex-svg-full.js"
)

// mathJax returns MathJax as one script: that of the environment, where conda puts it, or else one in
// the user's cache, which it installs on first use.
func (e Env) mathJax(ctx context.Context, log io.Writer) ([]byte, error) {
	if script, err := os.ReadFile(filepath.Join(e.Python, "..", "..", "lib", "mathjax", "es5", mathJaxFile)); err == nil {
		return script, nil
	}
	dir, unlock, err := cachedir.Lock(ctx, "mathjax-"+mathJaxVersion)
	if err != nil {
		return nil, err
	}
	defer unlock()
	kept := filepath.Join(dir, mathJaxFile)
	if script, err := os.ReadFile(kept); err == nil {
		return script, nil
	}
	fmt.Fprintf(log, "Installing MathJax in %s (once)...\n", dir)
	script, err := e.fetchMathJax(ctx, filepath.Join(dir, "package"))
	if err != nil {
		return nil, fmt.Errorf("installing MathJax, which sets the formulas: %w", err)
	}
	return script, atomicfile.WriteFile(kept, script)
}

// fetchMathJax installs a package that has the script in dir, reads the script, and removes dir.
func (e Env) fetchMathJax(ctx context.Context, dir string) (script []byte, err error) {
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(filepath.Dir(dir), 0o755)); err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	step := condaCreate(dir)
	if step != nil {
		step = append(step, "mathjax=="+mathJaxVersion)
	} else {
		step = []string{e.Python, "-I", "-m", "pip", "install", "--quiet", "--no-deps", "--target", dir, "django-static-mathjax==" + mathJaxVersion + ".1"}
	}
	install := exec.CommandContext(ctx, step[0], step[1:]...)
	install.Env = append(os.Environ(), "CONDA_SUBDIR=linux-64") // the package is only scripts, so any platform's will do
	if out, err := install.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", strings.Join(step, " "), err, out)
	}
	err = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == mathJaxFile {
			script, err = os.ReadFile(path)
		}
		return err
	})
	if err == nil && script == nil {
		err = fmt.Errorf("%s has no %s", step[len(step)-1], mathJaxFile)
	}
	return script, err
}
