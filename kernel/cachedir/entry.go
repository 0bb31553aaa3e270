package cachedir

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"time"
)

// Unfinished starts the name of a folder that is being filled, or whose process was killed.
const Unfinished = "building-"

const sumFile = ".checksums"

// Ensure leaves the folder dir whole: as it is, if it is [Intact], or else as fill makes it.
// It fills a new folder beside dir and ends with a rename, so calls need no lock.
func Ensure(dir string, fill func(empty string) error) error {
	if Intact(dir) {
		_ = os.Chtimes(dir, time.Time{}, time.Now()) // a read-only cache is still a cache
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o750); err != nil {
		return err
	}
	building, err := os.MkdirTemp(filepath.Dir(dir), Unfinished)
	if err != nil {
		return err
	}
	defer os.RemoveAll(building)
	if err := fill(building); err != nil {
		return err
	}
	sums, err := checksums(building)
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(building, sumFile), sums, 0o600); err != nil {
		return err
	}
	if os.Rename(building, dir) == nil || Intact(dir) { // another process may have made the same meanwhile
		return nil
	}
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	if err := os.Rename(building, dir); err != nil && !Intact(dir) {
		return err
	}
	return nil
}

// Intact reports whether [Ensure] made dir, and its files are unchanged.
func Intact(dir string) bool {
	recorded, err := os.ReadFile(filepath.Join(dir, sumFile))
	if err != nil {
		return false
	}
	sums, err := checksums(dir)
	return err == nil && bytes.Equal(sums, recorded)
}

// checksums lists the files of dir, but not those of its subfolders.
func checksums(dir string) (list []byte, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if entry.IsDir() || entry.Name() == sumFile {
			continue
		}
		file, err := os.Open(filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, err
		}
		sum := crc32.NewIEEE()
		size, err := io.Copy(sum, file)
		file.Close()
		if err != nil {
			return nil, err
		}
		list = fmt.Appendf(list, "%08x %d %s\n", sum.Sum32(), size, entry.Name())
	}
	return list, nil
}
