package builder

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
)

// extra is one entry of Options.With. The package and all those below it are linked in.
type extra struct {
	pkg     string // its import path
	version string
	module  string // for a local package: its module's path
	dir     string // and that module's root
}

func parseExtra(with string) (extra, error) {
	if info, err := os.Stat(with); err == nil && info.IsDir() {
		return localExtra(with)
	}
	pkg, version, _ := strings.Cut(with, "@")
	if version == "" || module.CheckImportPath(pkg) != nil {
		return extra{}, fmt.Errorf("%q is neither a folder nor MODULE@VERSION", with)
	}
	return extra{pkg: pkg, version: version}, nil
}

func localExtra(folder string) (extra, error) {
	dir, err := filepath.Abs(folder)
	if err != nil {
		return extra{}, err
	}
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		return extra{}, err
	}
	for below := ""; ; dir, below = filepath.Dir(dir), path.Join(filepath.Base(dir), below) {
		if data, err := os.ReadFile(filepath.Join(dir, "go.mod")); err == nil {
			mod := modfile.ModulePath(data)
			version := "v0.0.0"
			if _, major, _ := module.SplitPathVersion(mod); major != "" {
				version = module.PathMajorPrefix(major) + ".0.0"
			}
			return extra{pkg: path.Join(mod, below), version: version, module: mod, dir: dir}, nil
		}
		if dir == filepath.Dir(dir) {
			return extra{}, fmt.Errorf("%s is not in a Go module: run \"go mod init NAME\" there", folder)
		}
	}
}

func modFile(dir string) string { return "-modfile=" + filepath.Join(dir, "go.mod") }

// require leaves in dir a copy of go.mod with the extras added.
func (b *build) require(ctx context.Context, dir string) error {
	for _, name := range []string{"go.mod", "go.sum"} {
		data, err := os.ReadFile(filepath.Join(b.Source, name))
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			return err
		}
	}
	for _, e := range b.extras {
		b.logf("Adding %s", e.pkg)
		args := []string{"get", modFile(dir), e.pkg + "@" + e.version}
		if e.dir != "" {
			args = []string{"mod", "edit", modFile(dir), "-require=" + e.module + "@" + e.version, "-replace=" + e.module + "=" + e.dir}
		}
		if _, err := b.goCommand(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}
