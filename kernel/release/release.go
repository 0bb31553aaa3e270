// Package release builds what is distributed: the command, its kernel and their licences.
package release

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/prefbook/prefbook/internal/atomicfile"
	"github.com/prefbook/prefbook/kernel/builder"
	"github.com/prefbook/prefbook/kernel/install"
	"github.com/prefbook/prefbook/kernel/internal/kit"
	"github.com/prefbook/prefbook/notebooks"
)

// Options says what to build.
type Options struct {
	Checkout     string // the module's root
	GOOS, GOARCH string
	With         []string // further modules for the kernel
	Image        bool     // for the image: the command has no source, and so cannot build kernels, and the kernel can compile cells
	Log          io.Writer
}

// Build writes a release into the folder dir.
func Build(ctx context.Context, dir string, o Options) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	source, err := os.MkdirTemp("", "prefbook-release-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(source)
	if err := stage(source, o.Checkout); err != nil {
		return err
	}
	kernel, err := builder.Build(ctx, builder.Options{Source: source, With: o.With, GOOS: o.GOOS, GOARCH: o.GOARCH, Static: !o.Image, Log: o.Log})
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	if err := kit.CopyKernel(filepath.Join(dir, install.KernelFile), kernel); err != nil {
		return err
	}
	if err := copyFile(filepath.Join(dir, "LICENSE"), filepath.Join(o.Checkout, "LICENSE")); err != nil {
		return err
	}
	fmt.Fprintln(o.Log, "Building the command")
	command := filepath.Join(dir, "prefbook")
	if err := buildCommand(ctx, command, source, o); err != nil {
		return err
	}
	notices, err := Notices(ctx, command, kernel)
	if err != nil {
		return err
	}
	return writeFile(filepath.Join(dir, "THIRD-PARTY-NOTICES.txt"), notices)
}

// stage fills dir with a module that has no tests and no solutions, so none can reach a binary.
func stage(dir, checkout string) error {
	if err := install.WriteSource(dir); err != nil {
		return err
	}
	if err := os.CopyFS(filepath.Join(dir, "docs"), os.DirFS(filepath.Join(checkout, "docs"))); err != nil {
		return err
	}
	files, err := notebooks.Handouts()
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(filepath.Join(checkout, "notebooks"))
	if err != nil {
		return fmt.Errorf("a release is built in the root of a checkout: %w", err)
	}
	for _, entry := range entries {
		if name := entry.Name(); strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") {
			if files[name], err = os.ReadFile(filepath.Join(checkout, "notebooks", name)); err != nil {
				return err
			}
		}
	}
	for name, content := range files {
		if err := writeFile(filepath.Join(dir, "notebooks", name), content); err != nil {
			return err
		}
	}
	return nil
}

func buildCommand(ctx context.Context, output, source string, o Options) error {
	args := []string{"build", "-buildvcs=false", "-ldflags=-s -w", "-o", output}
	if o.Image {
		args = append(args, "-tags=nosource")
	}
	cmd := exec.CommandContext(ctx, "go", append(args, "./kernel/cmd/prefbook")...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOWORK=off", "GOOS="+o.GOOS, "GOARCH="+o.GOARCH)
	cmd.Dir, cmd.Stderr = source, o.Log
	return cmd.Run()
}

// Archive builds a release as dir/prefbook-OS-ARCH.tar.gz, which unpacks to a folder of that name.
func Archive(ctx context.Context, dir string, o Options) (path string, err error) {
	root, err := os.MkdirTemp("", "prefbook-archive-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(root)
	name := fmt.Sprintf("prefbook-%s-%s", o.GOOS, o.GOARCH)
	if err := Build(ctx, filepath.Join(root, name), o); err != nil {
		return "", err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	path = filepath.Join(dir, name+".tar.gz")
	return path, atomicfile.Write(path, func(w io.Writer) error {
		compressed := gzip.NewWriter(w)
		archive := tar.NewWriter(compressed)
		return errors.Join(archive.AddFS(os.DirFS(root)), archive.Close(), compressed.Close())
	})
}

func copyFile(dst, src string) error {
	content, err := os.ReadFile(src)
	if err != nil {
		return err
	}
	return writeFile(dst, content)
}

func writeFile(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return atomicfile.ReplaceFile(path, content)
}
