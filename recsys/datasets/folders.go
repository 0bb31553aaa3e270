package datasets

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ErrUnavailable is in the chain of the error for a set that is not on this machine and could not be downloaded.
var ErrUnavailable = errors.New("not available")

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// holds reports whether dir has all of the set's files.
func (e entry) holds(dir string) bool {
	return !slices.ContainsFunc(e.files, func(file string) bool { return !exists(filepath.Join(dir, file)) })
}

// find returns the set's folder.
func (e entry) find(_ context.Context) (string, error) {
	if root := os.Getenv("PREFBOOK_DATA"); root != "" && e.holds(filepath.Join(root, e.name)) {
		return filepath.Join(root, e.name), nil
	}
	return "", fmt.Errorf("%s is %w: put %s in $PREFBOOK_DATA/%s", e.title, ErrUnavailable, strings.Join(e.files, " and "), e.name)
}
