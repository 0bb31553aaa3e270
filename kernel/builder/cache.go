package builder

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/prefbook/prefbook/kernel/cachedir"
)

const (
	keepBuilds = 4                // the most recently used builds always stay
	keepFor    = 30 * time.Minute // and so does any that another process may still be writing or copying
)

// kernelSource lists the parts of the module that go into a kernel.
var kernelSource = []string{"go.mod", "go.sum", "internal", "recsys", "kernel/builder", "kernel/cachedir", "kernel/internal", "kernel/widgets", entryDir}

// cached returns the folder that is stored under key, calling fill if there is none, or only a damaged one.
func cached(key string, fill func(empty string) error) (string, error) {
	root, err := cachedir.Path("kernels")
	if err != nil {
		return "", err
	}
	dir := filepath.Join(root, key)
	if err := cachedir.Ensure(dir, fill); err != nil {
		return "", err
	}
	prune(root)
	return dir, nil
}

// prune removes old builds. One that cannot be removed now is tried again after the next build.
func prune(root string) {
	entries, _ := os.ReadDir(root)
	var builds []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			builds = append(builds, info)
		}
	}
	slices.SortFunc(builds, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, info := range builds[min(keepBuilds, len(builds)):] {
		if time.Since(info.ModTime()) > keepFor {
			_ = os.RemoveAll(filepath.Join(root, info.Name()))
		}
	}
}

// fingerprint names a build by all that goes into it.
func (b *build) fingerprint(ctx context.Context) (string, error) {
	toolchain, err := b.goCommand(ctx, "env", "GOVERSION", "GOOS", "GOARCH", "GOAMD64", "GOARM64", "GOEXPERIMENT", "GOFLAGS")
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	_, _ = fmt.Fprintln(hash, toolchain, b.extras, b.cc) // a hash cannot fail
	if b.cc != "" {
		_, _ = fmt.Fprintln(hash, b.Source) // a kit fits only a kernel that was compiled in the same folder
	}
	for _, e := range b.extras {
		if e.dir == "" {
			continue
		}
		if err := hashTree(hash, e.dir); err != nil {
			return "", err
		}
	}
	err = hashSource(hash, b.Source)
	return hex.EncodeToString(hash.Sum(nil)[:12]), err
}

// unchanged fails if the build no longer has the fingerprint key, under which its result would be kept.
func (b *build) unchanged(ctx context.Context, key string) error {
	now, err := b.fingerprint(ctx)
	if err == nil && now != key {
		return errors.New("the kernel's source was edited while it was compiled: try again")
	}
	return err
}

// SameSource reports whether two folders hold the source of the same kernel.
func SameSource(a, b string) bool {
	var hashesA, hashesB bytes.Buffer
	return hashSource(&hashesA, a) == nil && hashSource(&hashesB, b) == nil && bytes.Equal(hashesA.Bytes(), hashesB.Bytes())
}

func hashSource(hash io.Writer, source string) error {
	for _, name := range kernelSource {
		if err := hashTree(hash, filepath.Join(source, name)); err != nil {
			return err
		}
	}
	return nil
}

// hashTree hashes every file that is not a test's, since any of them may be embedded.
func hashTree(hash io.Writer, root string) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != root && (entry.Name() == "testdata" || strings.HasPrefix(entry.Name(), ".")):
			return filepath.SkipDir
		case !entry.Type().IsRegular() || strings.HasSuffix(path, "_test.go"):
			return nil
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		_, err = fmt.Fprintf(hash, "%q %x\n", strings.TrimPrefix(path, root), sha256.Sum256(data))
		return err
	})
}
