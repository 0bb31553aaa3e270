// Package jupyter finds or installs Jupyter, and drives it: it registers the kernel, executes
// notebooks and serves JupyterLab.
package jupyter

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

// Env is a Python environment that has JupyterLab, nbclient and nbconvert.
type Env struct {
	Python string // path of its interpreter
}

var essentials = []string{"jupyterlab", "nbclient", "nbconvert"}

// Find returns the Jupyter on PATH if it is complete, and otherwise a private, pinned one in the
// user's cache, which it installs on first use, reporting to log. modules names further Python
// modules that the caller needs, each as NAME or NAME>=MAJOR; the private environment has jupyter_kernel_test.
func Find(ctx context.Context, log io.Writer, modules ...string) (Env, error) {
	modules = slices.Concat(essentials, modules)
	for _, python := range pythonsOnPath() {
		if env := (Env{python}); env.has(ctx, modules) {
			return env, nil
		}
	}
	return private(ctx, log)
}

// pythonsOnPath lists the interpreters that the jupyter on PATH may belong to: the one beside it
// (conda, venv, pipx, Homebrew), then the default one (pip install --user).
func pythonsOnPath() []string {
	launcher, err := exec.LookPath("jupyter")
	if err != nil {
		return nil
	}
	if resolved, err := filepath.EvalSymlinks(launcher); err == nil {
		launcher = resolved
	}
	pythons := []string{filepath.Join(filepath.Dir(launcher), "python3")}
	if python, err := exec.LookPath("python3"); err == nil {
		pythons = append(pythons, python)
	}
	return pythons
}

func (e Env) has(ctx context.Context, modules []string) bool {
	const probe = `import sys, importlib.metadata as m, importlib.util as u
for name, _, major in (need.partition(">=") for need in sys.argv[1:]):
    if not u.find_spec(name) or major and int(m.version(name).split(".")[0]) < int(major):
        sys.exit(1)`
	return e.Command(ctx, append([]string{"-c", probe}, modules...)...).Run() == nil
}

// Command prepares a run of the environment's Python. Cancelling ctx terminates it gently, so that
// it shuts its kernels down.
func (e Env) Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, e.Python, args...)
	// A file in the working folder must not stand in for one of Python's modules.
	cmd.Env = append(os.Environ(), "PYTHONSAFEPATH=1")
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 10 * time.Second
	return cmd
}
