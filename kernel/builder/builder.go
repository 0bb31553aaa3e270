// Package builder compiles the notebook kernel: gophernotes, with prefbook's packages linked in.
//
// gophernotes is a package main, so it cannot be imported. An overlay puts its files, straight from
// the module cache, beside cmd/prefbook-kernel and the generated bindings. The source tree is only read.
package builder

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/prefbook/prefbook/kernel/cachedir"
	"github.com/prefbook/prefbook/kernel/internal/kit"
)

const kernelFile = "prefbook-kernel"

// compilerHeap has the compiler collect garbage less often, which saves a fifth of its time on a large package. The environment overrides it.
var compilerHeap = []string{"GOGC=400", "GOMEMLIMIT=1500MiB"}

// Options says what to build.
type Options struct {
	Source       string    // the root of the prefbook module
	With         []string  // further packages to link in: MODULE@VERSION, or local paths
	GOOS, GOARCH string    // the target; empty means this machine
	Static       bool      // build without cgo, so that the kernel runs anywhere but cannot compile cells
	NoKit        bool      // leave the kit to a later call
	Log          io.Writer // receives progress; may be nil
}

// Build returns the path of a kernel, which is run as "prefbook-kernel CONNECTION_FILE". It compiles
// only if the sources have changed. The file is in a cache from which old builds are removed: copy it
// to keep it. Where there is a C compiler, the kernel has a kit beside it, with which it compiles cells.
func Build(ctx context.Context, o Options) (path string, err error) {
	b, err := newBuild(o)
	if err != nil {
		return "", err
	}
	if b.cc = b.findCC(ctx); b.cc != "" {
		b.env = append(b.env, "CGO_ENABLED=1")
	}
	key, err := b.fingerprint(ctx)
	if err != nil {
		return "", err
	}
	dir, err := cached(key, func(empty string) error { return cmp.Or(b.make(ctx, empty), b.unchanged(ctx, key)) })
	if err != nil {
		return "", err
	}
	path = filepath.Join(dir, kernelFile)
	switch {
	case b.cc == "", b.NoKit && cachedir.Intact(kit.Beside(path)):
		return path, nil
	case b.NoKit:
		return path, os.RemoveAll(kit.Beside(path)) // lest a damaged one be installed
	}
	err = cachedir.Ensure(kit.Beside(path), func(empty string) error {
		return cmp.Or(b.writeKit(ctx, empty, b.flags(dir)), b.unchanged(ctx, key))
	})
	if err != nil && ctx.Err() == nil && len(b.extras) > 0 { // not all assembly can be linked dynamically
		b.logf("Cells with %%compile will be interpreted: %v", err)
		return path, nil
	}
	return path, err
}

// make leaves the kernel in dir.
func (b *build) make(ctx context.Context, dir string) error {
	b.logf("Compiling the kernel's packages (a minute or two the first time)")
	if err := b.require(ctx, dir); err != nil {
		return err
	}
	flags := b.flags(dir)
	paths, err := b.list(ctx, flags)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(dir, "")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	overlay, err := b.overlay(ctx, scratch, flags, paths)
	if err != nil {
		return err
	}
	b.logf("Linking the kernel")
	args := []string{"build", "-o", filepath.Join(dir, kernelFile), "-ldflags=-s -w", "-overlay=" + overlay, "-buildvcs=false"}
	_, err = b.goCommand(ctx, slices.Concat(args, flags, []string{"./" + entryDir})...)
	return err
}

// flags returns the go command's flags for the kernel in dir.
func (b *build) flags(dir string) (flags []string) {
	if !b.Static {
		flags = append(flags, pureGo)
	}
	if launched() {
		flags = append(flags, "-gcflags=all=-dwarf=false", "-gcflags=std=")
	}
	if len(b.extras) > 0 {
		flags = append(flags, modFile(dir), "-mod=mod")
	}
	return flags
}

// launched reports whether "go tool prefbook" compiled this program. With the same flags, the kernel reuses its packages.
func launched() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-gcflags", Value: "std="}) // the last one is recorded
}

type build struct {
	Options
	env    []string
	extras []extra
	cc     string // the C compiler, or "" for a static kernel
}

func newBuild(o Options) (*build, error) {
	source, err := filepath.Abs(o.Source)
	if err != nil {
		return nil, err
	}
	// The go command matches an overlay's paths as text.
	if o.Source, err = filepath.EvalSymlinks(source); err != nil {
		return nil, err
	}
	if _, err := os.Stat(filepath.Join(o.Source, entryDir)); err != nil {
		return nil, fmt.Errorf("%s is not prefbook's source: %w", o.Source, err)
	}
	o.GOOS, o.GOARCH = cmp.Or(o.GOOS, runtime.GOOS), cmp.Or(o.GOARCH, runtime.GOARCH)
	settings := []string{"CGO_ENABLED=0", "GOWORK=off", "GOOS=" + o.GOOS, "GOARCH=" + o.GOARCH}
	b := &build{Options: o, env: slices.Concat(compilerHeap, os.Environ(), settings)}
	for _, with := range o.With {
		e, err := parseExtra(with)
		if err != nil {
			return nil, err
		}
		b.extras = append(b.extras, e)
	}
	return b, nil
}

func (b *build) logf(format string, args ...any) {
	if b.Log != nil {
		_, _ = fmt.Fprintf(b.Log, format+"\n", args...) // a build does not fail for want of a terminal
	}
}

// goCommand runs the go command in the source tree and returns its output.
func (b *build) goCommand(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "go", args...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stderr = b.Source, b.env, &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("building the kernel: go %s: %w\n%s", args[0], cmp.Or(ctx.Err(), err), bytes.TrimSpace(stderr.Bytes()))
	}
	return strings.TrimSpace(string(out)), nil
}
