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
	"strings"
)

// Options says what to build.
type Options struct {
	Source       string    // the root of the prefbook module
	With         []string  // further packages to link in: MODULE@VERSION, or local paths
	GOOS, GOARCH string    // the target; empty means this machine
	Log          io.Writer // receives progress; may be nil
}

// Build returns the path of a static, self-contained kernel, which is run as
// "prefbook-kernel CONNECTION_FILE". It compiles only if the sources have changed.
// The file is in a cache from which old builds are removed: copy it to keep it.
func Build(ctx context.Context, o Options) (path string, err error) {
	b, err := newBuild(o)
	if err != nil {
		return "", err
	}
	key, err := b.fingerprint(ctx)
	if err != nil {
		return "", err
	}
	name := "prefbook-kernel"
	if b.GOOS == "windows" {
		name += ".exe"
	}
	return cached(key, name, func(scratch, output string) error {
		flags, err := b.prepare(ctx, scratch)
		if err != nil {
			return err
		}
		b.logf("Linking the kernel")
		_, err = b.goCommand(ctx, append(append([]string{"build", "-o", output, "-ldflags=-s -w"}, flags...), "./"+entryDir)...)
		return err
	})
}

type build struct {
	Options
	env    []string
	extras []extra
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
	b := &build{Options: o, env: append(os.Environ(), "CGO_ENABLED=0", "GOWORK=off", "GOOS="+o.GOOS, "GOARCH="+o.GOARCH)}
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
