// Package atomicfile replaces a file all at once or not at all.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write calls write for the new contents of path. If anything fails, the old file stays as it was.
// The path is one that the user has chosen, so a symbolic link there stays, and its target is replaced.
func Write(path string, write func(io.Writer) error) error {
	return WriteMode(path, 0o666, write)
}

// WriteFile is Write for contents that are at hand.
func WriteFile(path string, contents []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(contents)
		return err
	})
}

// ReplaceFile is WriteFile for a path that the program has chosen: a symbolic link there is replaced, and its target left alone.
func ReplaceFile(path string, contents []byte) error {
	if _, err := os.Readlink(path); err == nil {
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	return WriteFile(path, contents)
}

// WriteMode is Write with the mode, before the umask, of a new file. An old file keeps its own.
func WriteMode(path string, mode fs.FileMode, write func(io.Writer) error) error {
	err := replace(path, mode, write)
	if err == nil {
		return nil
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err // the temporary file's name would only confuse
	}
	return fmt.Errorf("writing %s: %w", path, err)
}

func replace(path string, mode fs.FileMode, write func(io.Writer) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	old, err := os.Stat(path)
	if err == nil {
		mode = old.Mode()
		if !mode.IsRegular() {
			return errors.New("it is not an ordinary file")
		}
	}
	f, err := os.OpenFile(filepath.Join(filepath.Dir(path), ".prefbook-"+rand.Text()+".tmp"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	defer f.Close()
	if old != nil {
		_ = f.Chmod(mode) // undoes the umask, where the file system has modes
	}
	buffered := bufio.NewWriterSize(f, 256<<10)
	if err := write(buffered); err != nil {
		return err
	}
	for _, step := range []func() error{buffered.Flush, f.Sync, f.Close} {
		if err := step(); err != nil {
			return err
		}
	}
	return os.Rename(f.Name(), path)
}
