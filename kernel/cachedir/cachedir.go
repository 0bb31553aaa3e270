// Package cachedir keeps folders in the user's cache whole, whatever runs at the same time or is killed.
package cachedir

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Installing is the name that "prefbook install" locks while it runs.
const Installing = "install"

// Path returns the path of the named folder, which may not exist yet.
func Path(name string) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	root := filepath.Join(cache, "prefbook")
	return filepath.Join(root, name), os.MkdirAll(root, 0o755)
}

// Lock waits until no other process has the named folder, and returns its [Path].
func Lock(ctx context.Context, name string) (dir string, unlock func(), err error) {
	if dir, err = Path(name); err != nil {
		return "", nil, err
	}
	lock := flock.New(dir + ".lock")
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return "", nil, err
	}
	return dir, func() { _ = lock.Close() }, nil
}
