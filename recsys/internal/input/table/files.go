package table

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// listing is the files that a folder holds, or that a glob matches.
type listing struct {
	root           string
	paths, skipped []string // within root, in the order of their names
}

// logFolders mark a table whose files may hold rows that were since deleted.
var logFolders = map[string]string{"_delta_log": "Delta", ".hoodie": "Hudi"}

func listFolder(name string) (*listing, error) {
	l := &listing{root: name}
	if err := l.add(".", nil); err != nil {
		return nil, err
	}
	if l.paths == nil {
		return nil, fmt.Errorf("%s is a folder with no table in it", name)
	}
	return l, l.dropCopies()
}

func isGlob(name string) bool { return strings.ContainsAny(name, "*?[{") }

// listGlob takes as the pattern only what follows the deepest folder that exists.
func listGlob(name string) (*listing, error) {
	root, pattern := filepath.Dir(name), filepath.Base(name)
	for !exists(root) && root != filepath.Dir(root) {
		pattern = path.Join(filepath.Base(root), pattern)
		root = filepath.Dir(root)
	}
	matches, err := doublestar.Glob(os.DirFS(root), pattern, doublestar.WithFailOnIOErrors(), doublestar.WithNoFollow())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	l := &listing{root: root}
	asked := isAsidePath(pattern)
	for _, match := range matches {
		if !asked && isAsidePath(match) {
			l.skipped = append(l.skipped, match)
		} else if err := l.add(match, nil); err != nil {
			return nil, err
		}
	}
	if l.paths == nil {
		full, _ := filepath.Abs(root) // it fails only if there is no working folder to name
		return nil, fmt.Errorf("%s: %w: no table in the folder %s matches %q", name, fs.ErrNotExist, full, pattern)
	}
	// "**" matches both a folder and its files.
	l.paths = slices.Compact(slices.Sorted(slices.Values(l.paths)))
	l.skipped = slices.Compact(slices.Sorted(slices.Values(l.skipped)))
	return l, l.dropCopies()
}

var formatSuffix = regexp.MustCompile(`(?i)(\.(csv|tsv|txt|json|jsonl|ndjson|parquet|pq|xlsx|gz|zip|bak))*~?$`)

// dropCopies keeps rows from counting twice. It skips a file that a link has led to before, and refuses
// two whose names differ only in their formats.
func (l *listing) dropCopies() error {
	var paths []string
	seen, byStem := map[string]bool{}, map[string]string{}
	for _, within := range l.paths {
		name := filepath.Join(l.root, within)
		target, err := realPath(name)
		if err != nil {
			return err
		}
		if seen[target] {
			l.skipped = append(l.skipped, within)
			continue
		}
		stem := formatSuffix.ReplaceAllString(within, "")
		if other, taken := byStem[stem]; taken {
			return fmt.Errorf("%s may be a copy of %s: give a glob that matches only one of them, such as %q", name, other, filepath.Join(l.root, "**", "*"+other[len(stem):]))
		}
		seen[target] = true
		byStem[stem] = within
		paths = append(paths, within)
	}
	l.paths = paths
	return nil
}

func realPath(name string) (string, error) {
	full, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(full)
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return !errors.Is(err, fs.ErrNotExist)
}

// add lists a file, or all that is under a folder. It follows links, unless one leads to a folder above it.
func (l *listing) add(within string, above []fs.FileInfo) error {
	name := filepath.Join(l.root, within)
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return err
	case info.Mode().IsRegular():
		l.paths = append(l.paths, within)
		return nil
	case !info.IsDir():
		return fmt.Errorf("%s is neither a file nor a folder", name)
	case slices.ContainsFunc(above, func(folder fs.FileInfo) bool { return os.SameFile(folder, info) }):
		return fmt.Errorf("%s is a link to a folder that holds it", name)
	}
	entries, err := os.ReadDir(name)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if format := logFolders[entry.Name()]; format != "" {
			return fmt.Errorf("%s is a %s table, whose files may hold rows that were deleted: export it as plain Parquet", name, format)
		}
		inner := path.Join(within, entry.Name())
		if isAside(entry.Name()) {
			l.skipped = append(l.skipped, inner)
		} else if err := l.add(inner, append(slices.Clip(above), info)); err != nil {
			return err
		}
	}
	return nil
}

// asides start the names of what lies beside data: hidden files, Spark's marks, Excel's locks, and notes.
var asides = []string{".", "_", "~$", "readme", "license.", "licence.", "thumbs.db", "desktop.ini"}

func isAside(name string) bool {
	name = strings.ToLower(name)
	isPartition := strings.Contains(name, "=")
	return !isPartition && slices.ContainsFunc(asides, func(prefix string) bool { return strings.HasPrefix(name+".", prefix) })
}

func isAsidePath(within string) bool { return slices.ContainsFunc(strings.Split(within, "/"), isAside) }
