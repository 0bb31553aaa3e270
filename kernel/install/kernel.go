// Package install provides the command with a kernel binary, however the command was installed.
package install

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"github.com/prefbook/prefbook"
	"github.com/prefbook/prefbook/kernel/builder"
)

// KernelFile is the name of the prebuilt kernel that a release keeps beside the command.
const KernelFile = "prefbook-kernel"

// Kernel returns the path of the kernel that lab, run and grade use: the prebuilt one of a release,
// or else one built from the command's own source and cached. Progress goes to log.
func Kernel(ctx context.Context, log io.Writer) (string, error) {
	return KernelWith(ctx, nil, log)
}

// KernelWith is like [Kernel], but links in further modules, each MODULE@VERSION or a local path.
func KernelWith(ctx context.Context, with []string, log io.Writer) (string, error) {
	if binary, err := prebuilt(); err == nil && len(with) == 0 {
		return binary, nil
	}
	if _, err := exec.LookPath("go"); err != nil {
		return "", errors.New("building the kernel needs Go on PATH: see https://go.dev/dl")
	}
	source, err := os.MkdirTemp("", "prefbook-source-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(source)
	if err := WriteSource(source); err != nil {
		return "", err
	}
	return builder.Build(ctx, builder.Options{Source: source, With: with, Log: log})
}

func prebuilt() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	if self, err = filepath.EvalSymlinks(self); err != nil {
		return "", err
	}
	return exec.LookPath(filepath.Join(filepath.Dir(self), KernelFile))
}

// WriteSource unpacks the module's source, less tests and notebooks, into dir.
func WriteSource(dir string) error {
	if _, err := fs.Stat(prefbook.Source, "go.mod"); err != nil {
		return errors.New("the image holds no source to build a kernel from: rebuild it with --build-arg WITH=MODULE@VERSION")
	}
	return fs.WalkDir(prefbook.Source, ".", func(name string, entry fs.DirEntry, err error) error {
		switch base := path.Base(name); {
		case err != nil:
			return err
		case base == "testdata" || base == "__pycache__":
			return fs.SkipDir
		case entry.IsDir():
			return os.MkdirAll(filepath.Join(dir, name), 0o755)
		case strings.HasSuffix(base, "_test.go"):
			return nil
		}
		content, err := prefbook.Source.ReadFile(name)
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(dir, name), content, 0o644)
	})
}
