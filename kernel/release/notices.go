package release

import (
	"bytes"
	"context"
	"debug/buildinfo"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"

	"golang.org/x/mod/module"
)

const noticesPreface = `prefbook's programs contain the Go standard library and the modules below, unmodified.
The source of each is at its module path, and "go mod download MODULE@VERSION" fetches it.
That includes the source that gomacro's licence, the Mozilla Public License 2.0, entitles you to.
`

// licenceFile matches the names under which modules keep their licences and notices.
var licenceFile = regexp.MustCompile(`(?i)^([a-z0-9_]+[-_])*(licen[cs]e|copying|notice|patents|unlicense)([-_.][a-z0-9_.-]+)?$`)

// Notices gathers the licences of all that is linked into the given Go binaries.
// It fails for a published module that has none.
func Notices(ctx context.Context, binaries ...string) ([]byte, error) {
	out, err := exec.CommandContext(ctx, "go", "env", "GOROOT", "GOMODCACHE").Output()
	if err != nil {
		return nil, fmt.Errorf("go env: %w", err)
	}
	goroot, modCache, _ := strings.Cut(strings.TrimSpace(string(out)), "\n")

	dirs := map[string]string{}
	for _, binary := range binaries {
		info, err := buildinfo.ReadFile(binary)
		if err != nil {
			return nil, err
		}
		for _, dep := range info.Deps {
			if dep.Replace != nil {
				continue // a local module of whoever builds the release
			}
			if dirs[dep.Path+"@"+dep.Version], err = moduleDir(modCache, dep); err != nil {
				return nil, err
			}
		}
	}

	notices := bytes.NewBufferString(noticesPreface)
	if err := quote(notices, "Go", goroot, "LICENSE"); err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(dirs)) {
		files, err := licenceFiles(os.DirFS(dirs[name]))
		if err != nil {
			return nil, err
		}
		if len(files) == 0 {
			return nil, fmt.Errorf("%s has no licence file, so it cannot be distributed", name)
		}
		for _, file := range files {
			if err := quote(notices, name, dirs[name], file); err != nil {
				return nil, err
			}
		}
	}
	return notices.Bytes(), nil
}

func moduleDir(modCache string, dep *debug.Module) (string, error) {
	path, err := module.EscapePath(dep.Path)
	if err != nil {
		return "", err
	}
	version, err := module.EscapeVersion(dep.Version)
	return filepath.Join(modCache, path+"@"+version), err
}

// licenceFiles searches a whole module, since fonts and borrowed code bring licences of their own.
func licenceFiles(dir fs.FS) (files []string, err error) {
	err = fs.WalkDir(dir, ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "testdata":
			return fs.SkipDir
		case !entry.IsDir() && licenceFile.MatchString(entry.Name()) && filepath.Ext(path) != ".go":
			files = append(files, path)
		}
		return nil
	})
	return files, err
}

func quote(notices *bytes.Buffer, name, dir, file string) error {
	text, err := os.ReadFile(filepath.Join(dir, file))
	fmt.Fprintf(notices, "\n%s\n%s: %s\n\n%s", strings.Repeat("=", 80), name, file, text)
	return err
}
