package builder

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func emptyCache(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", "")
}

func create(dir string) error {
	return os.WriteFile(filepath.Join(dir, kernelFile), []byte("kernel"), 0o600)
}

func TestFingerprintFollowsSourcesButNotTests(t *testing.T) {
	source := t.TempDir()
	for _, name := range kernelSource[2:] {
		write(t, filepath.Join(source, name, "a.go"), "")
	}
	write(t, filepath.Join(source, "go.sum"), "")
	write(t, filepath.Join(source, "go.mod"), "module example.org/m")
	fingerprint := func(o Options) string {
		o.Source = source
		b, err := newBuild(o)
		if err != nil {
			t.Fatal(err)
		}
		key, err := b.fingerprint(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		return key
	}
	for name, changes := range map[string]bool{"recsys/new/b.go": true, "recsys/a.s": true, "internal/a.go": true, "go.sum": true, "recsys/a_test.go": false, "recsys/testdata/x": false, "README.md": false} {
		before := fingerprint(Options{})
		copied := t.TempDir()
		if err := os.CopyFS(copied, os.DirFS(source)); err != nil {
			t.Fatal(err)
		}
		write(t, filepath.Join(source, name), "changed")
		if after := fingerprint(Options{}); (after != before) != changes {
			t.Errorf("writing %s: changed = %v, want %v", name, after != before, changes)
		}
		if SameSource(source, copied) == changes {
			t.Errorf("writing %s: the source is the same as its copy = %v", name, changes)
		}
	}
	for _, o := range []Options{{GOARCH: "riscv64"}, {With: []string{"example.org/x@v1.0.0"}}} {
		if fingerprint(o) == fingerprint(Options{}) {
			t.Errorf("%+v does not change the fingerprint", o)
		}
	}
}

func TestOldBuildsArePruned(t *testing.T) {
	emptyCache(t)
	var paths []string
	for i := range keepBuilds + 2 {
		path, err := cached(fmt.Sprint(i), create)
		if err := errors.Join(err, os.Chtimes(path, time.Time{}, time.Now().AddDate(0, 0, i-100))); err != nil {
			t.Fatal(err)
		}
		paths = append(paths, path)
	}
	for i, path := range paths {
		if _, err := os.Stat(path); (err == nil) != (i >= 2) {
			t.Errorf("build %d: %v", i, err)
		}
	}
}

func TestParseExtra(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	write(t, filepath.Join(root, "m/go.mod"), "module example.org/m/v2")
	write(t, filepath.Join(root, "m/sub/a.go"), "")
	got, err := parseExtra(filepath.Join(root, "m/sub"))
	if want := (extra{"example.org/m/v2/sub", "v2.0.0", "example.org/m/v2", filepath.Join(root, "m")}); got != want || err != nil {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
	for with, want := range map[string]string{root: "go mod init", "example.org/m": "MODULE@VERSION", "-flag@v1": "MODULE@VERSION", "./absent": "MODULE@VERSION"} {
		if _, err := parseExtra(with); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", with, err, want)
		}
	}
}

func TestCCMayHaveArguments(t *testing.T) {
	wrapper := filepath.Join(t.TempDir(), "my cache")
	if err := os.WriteFile(wrapper, []byte("#!/bin/sh\n[ \"$1\" = cc ]\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	for compiler, works := range map[string]bool{"cc": true, "absent": false} {
		t.Setenv("CC", "'"+wrapper+"' "+compiler)
		b, err := newBuild(Options{Source: "../.."})
		if err != nil {
			t.Fatal(err)
		}
		if cc := b.findCC(t.Context()); (cc == os.Getenv("CC")) != works {
			t.Errorf("with CC=%s, it found %q", os.Getenv("CC"), cc)
		}
	}
}
