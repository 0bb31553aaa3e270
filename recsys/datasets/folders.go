package datasets

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ErrUnavailable is in the chain of the error for a set that is not on this machine and could not be downloaded.
var ErrUnavailable = errors.New("not available")

// Fetch makes sure that a named set is in a folder of its name under root, and returns that folder.
// With an empty root it looks in PREFBOOK_DATA and then in the user's cache, to which it downloads.
func Fetch(ctx context.Context, name, root string) (string, error) {
	e, err := lookUp(name)
	if err != nil {
		return "", err
	}
	if root == "" {
		return e.find(ctx)
	}
	return e.fetch(ctx, filepath.Join(root, e.name))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// holds reports whether dir has all of the set's files.
func (e entry) holds(dir string) bool {
	if others, _ := fs.Glob(os.DirFS(dir), e.orFiles); e.orFiles != "" && others != nil {
		return true
	}
	return !slices.ContainsFunc(e.files, func(file string) bool { return !exists(filepath.Join(dir, file)) })
}

// firstIn is the path of the set's first file in a folder that holds the set, or else the folder, for its orFiles.
func (e entry) firstIn(dir string) string {
	if path := filepath.Join(dir, e.files[0]); exists(path) {
		return path
	}
	return dir
}

// find returns the set's folder. PREFBOOK_DATA is only read: it may be a whole class's.
func (e entry) find(ctx context.Context) (string, error) {
	if root := os.Getenv("PREFBOOK_DATA"); root != "" && e.holds(filepath.Join(root, e.name)) {
		return filepath.Join(root, e.name), nil
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", e.unavailable("", err)
	}
	return e.fetch(ctx, filepath.Join(cache, "prefbook", "data", e.name))
}

func (e entry) fetch(ctx context.Context, dir string) (string, error) {
	var err error
	switch offline := os.Getenv("PREFBOOK_OFFLINE"); {
	case e.holds(dir):
	case e.url == "":
		err = errors.New("it cannot be downloaded")
	case offline != "" && offline != "0":
		err = errors.New("PREFBOOK_OFFLINE is set")
	default:
		err = e.download(ctx, dir)
	}
	switch {
	case err == nil:
		return dir, nil
	case ctx.Err() != nil:
		return "", ctx.Err()
	}
	return "", e.unavailable(dir, err)
}

// unavailable says which files to put where.
func (e entry) unavailable(dir string, cause error) error {
	files, where := strings.Join(e.files, " and "), "$PREFBOOK_DATA/"+e.name
	if e.url != "" {
		files += ", from " + e.url + ","
	}
	if dir != "" {
		where = dir + " or in " + where
	}
	return fmt.Errorf("%s is %w (%w): put %s in %s", e.title, ErrUnavailable, cause, files, where)
}
