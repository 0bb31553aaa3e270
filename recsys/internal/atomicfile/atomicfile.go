// Package atomicfile replaces a file all at once or not at all. Unlike renameio, it builds on Windows.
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
func Write(path string, write func(io.Writer) error) error {
	if err := replace(path, write); err != nil {
		if cause := (*fs.PathError)(nil); errors.As(err, &cause) {
			err = cause.Err // the temporary file's name would only confuse
		}
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}

func replace(path string, write func(io.Writer) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	mode := fs.FileMode(0o666)
	old, err := os.Stat(path)
	if err == nil {
		if mode = old.Mode(); !mode.IsRegular() {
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
