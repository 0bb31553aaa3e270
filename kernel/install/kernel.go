// Package install provides the command with a kernel binary, however the command was installed.
package install

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/prefbook/prefbook/kernel/builder"
	"github.com/prefbook/prefbook/kernel/cachedir"
	"github.com/prefbook/prefbook/kernel/jupyter"
)

// KernelFile is the name of the prebuilt kernel that a release keeps beside the command.
const KernelFile = "prefbook-kernel"

// Setup returns all that a notebook needs: the [Kernel], and a Jupyter as from [jupyter.Find].
func Setup(ctx context.Context, log io.Writer) (kernel string, env jupyter.Env, err error) {
	if env, err = jupyter.Find(ctx, log); err != nil {
		return "", env, err
	}
	kernel, err = Kernel(ctx, log)
	return kernel, env, err
}

// Kernel returns the path of the kernel that run and grade use. It has the modules that the
// user's registered kernel has linked in. Progress goes to log.
func Kernel(ctx context.Context, log io.Writer) (string, error) {
	return likeRegistered(ctx, builder.Options{Log: log})
}

// KernelSoon is [Kernel] without the wait for the kit, which only cells with %compile need.
// If the kit is still to be built, complete is false, and "prefbook install" adds it.
func KernelSoon(ctx context.Context, log io.Writer) (path string, complete bool, err error) {
	path, err = likeRegistered(ctx, builder.Options{Log: log, NoKit: true})
	return path, builder.Complete(path), err
}

func likeRegistered(ctx context.Context, o builder.Options) (string, error) {
	dataDir, err := jupyter.UserDataDir()
	if err != nil {
		return "", err
	}
	if o.With, err = jupyter.LinkedModules(dataDir); err != nil {
		return "", err
	}
	binary, err := provide(ctx, o)
	if err != nil && len(o.With) > 0 {
		err = fmt.Errorf("%w\nThe kernel links in %s; \"prefbook install --reset\" drops that", err, strings.Join(o.With, ", "))
	}
	return binary, err
}

// KernelWith returns a kernel with just the given further modules, each MODULE@VERSION or a local
// path: the prebuilt one of a release if that will do, or else a cached build of the command's source.
func KernelWith(ctx context.Context, with []string, log io.Writer) (string, error) {
	return provide(ctx, builder.Options{With: with, Log: log})
}

func provide(ctx context.Context, o builder.Options) (string, error) {
	if binary, err := prebuilt(); err == nil && len(o.With) == 0 {
		return binary, nil
	}
	if _, err := fs.Stat(embedded, "go.mod"); err != nil {
		return "", errors.New("the image cannot build a kernel: rebuild the image with --build-arg WITH=MODULE@VERSION")
	}
	if _, err := exec.LookPath("go"); err != nil {
		return "", fmt.Errorf("there is no fitting %s beside the command, and building one needs Go on PATH", KernelFile)
	}
	// Always the same folder, since its path is part of the key of Go's build cache.
	source, unlock, err := cachedir.Lock(ctx, "source")
	if err != nil {
		return "", err
	}
	defer unlock()
	if err := os.RemoveAll(source); err != nil {
		return "", err
	}
	if err := WriteSource(source); err != nil {
		return "", err
	}
	o.Source = source
	if builder.SameSource(checkout(), source) {
		o.Source = checkout() // there, the command's own packages are compiled already
	}
	return builder.Build(ctx, o)
}

// checkout returns the folder in which this program was compiled, unless that was done with -trimpath.
func checkout() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(file, "..", "..", "..")
}

// AddModules returns linked followed by added. A module that is named again takes its new version,
// and local paths become absolute.
func AddModules(linked, added []string) ([]string, error) {
	all := slices.Clone(linked)
	for _, module := range added {
		name, _, _ := strings.Cut(module, "@")
		if info, err := os.Stat(module); err == nil && info.IsDir() {
			if module, err = filepath.Abs(module); err != nil {
				return nil, err
			}
			name = module
		}
		all = slices.DeleteFunc(all, func(old string) bool { return old == name || strings.HasPrefix(old, name+"@") })
		all = append(all, module)
	}
	return all, nil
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
	return fs.WalkDir(embedded, ".", func(name string, entry fs.DirEntry, err error) error {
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
		content, err := embedded.ReadFile(name)
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(dir, name), content, 0o644)
	})
}
