package jupyter

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/prefbook/prefbook/kernel/cachedir"
)

var (
	//go:embed conda.txt
	condaPins string
	//go:embed pip.txt
	pipPins string
)

// private returns the environment in the user's cache, installing it if it is absent or unfinished.
func private(ctx context.Context, log io.Writer) (Env, error) {
	pins := sha256.Sum256([]byte(condaPins + pipPins))
	dir, unlock, err := cachedir.Lock(ctx, fmt.Sprintf("jupyter-%x", pins[:4]))
	if err != nil {
		return Env{}, err
	}
	defer unlock()
	env := Env{filepath.Join(dir, "bin", "python3")}

	// Environments cannot be moved into place, so a marker says that this one is whole.
	marker := filepath.Join(dir, ".complete")
	if _, err := os.Stat(marker); err == nil && env.has(ctx, []string{"jupyterlab"}) {
		return env, nil
	}
	steps, err := installSteps(ctx, dir)
	if err != nil {
		return Env{}, err
	}
	if err := os.RemoveAll(dir); err != nil {
		return Env{}, err
	}
	fmt.Fprintf(log, "Installing JupyterLab in %s with %s (once)...\n", dir, filepath.Base(steps[0][0]))
	for _, step := range steps {
		if out, err := exec.CommandContext(ctx, step[0], step[1:]...).CombinedOutput(); err != nil {
			return Env{}, fmt.Errorf("installing JupyterLab: %s: %w\n%s", strings.Join(step, " "), err, out)
		}
	}
	return env, os.WriteFile(marker, nil, 0o644)
}

// installSteps gives the commands that create the environment in dir, with the best tool on PATH.
func installSteps(ctx context.Context, dir string) ([][]string, error) {
	if create := condaCreate(dir); create != nil {
		return [][]string{append(create, strings.Fields(condaPins)...)}, nil
	}
	python, err := findPython(ctx)
	if err != nil {
		return nil, err
	}
	pip := []string{filepath.Join(dir, "bin", "python3"), "-m", "pip", "install", "--quiet"}
	return [][]string{{python, "-m", "venv", dir}, append(pip, strings.Fields(pipPins)...)}, nil
}

// condaCreate gives the command that creates an environment in dir, less its packages, or nil if PATH has no conda.
func condaCreate(dir string) []string {
	for _, name := range []string{"micromamba", "mamba", "conda"} {
		if tool, err := exec.LookPath(name); err == nil {
			return []string{tool, "create", "--yes", "--quiet", "--prefix", dir, "--override-channels", "--channel", "conda-forge"}
		}
	}
	return nil
}
