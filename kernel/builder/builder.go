// Package builder compiles the notebook kernel: gophernotes, with prefbook's packages linked in.
package builder

import (
	"context"
	"errors"
	"io"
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
func Build(_ context.Context, _ Options) (path string, err error) {
	return "", errors.ErrUnsupported
}
