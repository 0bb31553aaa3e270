package kit

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// CopyKernel puts the kernel src at dst, with its kit if it has one. Both are made beside their places and
// then renamed, so that no existing file or link is written through, and running kernels are undisturbed.
// Only one process at a time may copy to dst.
func CopyKernel(dst, src string) error {
	staging := dst + ".new"
	if err := os.RemoveAll(staging); err != nil { // left by a killed process
		return err
	}
	if err := os.Mkdir(staging, 0o755); err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	kernel := filepath.Join(staging, "kernel")
	if err := share(kernel, src); err != nil {
		return err
	}
	k, err := Open(Beside(src))
	hasKit := !errors.Is(err, fs.ErrNotExist)
	if hasKit && err == nil {
		err = k.place(kernel+suffix, k.files())
	}
	if hasKit && err != nil {
		return err
	}
	if err := os.RemoveAll(dst + suffix); err != nil {
		return err
	}
	if err := os.Rename(kernel, dst); err != nil || !hasKit {
		return err
	}
	return os.Rename(kernel+suffix, dst+suffix)
}

// files returns the paths of the kit's tools and archives, by name.
func (k *Kit) files() map[string]string {
	files := map[string]string{"compile": k.Tool("compile"), "link": k.Tool("link")}
	for _, name := range k.Packages {
		files[name] = filepath.Join(k.Dir, name)
	}
	return files
}

// place makes the new folder dir, and fills it with files, given by their new names.
func (k *Kit) place(dir string, files map[string]string) error {
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	for name, from := range files {
		if err := share(filepath.Join(dir, name), from); err != nil {
			return err
		}
	}
	manifest, err := json.Marshal(k)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, manifestFile), manifest, 0o644)
}

// share makes the new file dst a link to src where it can, since most archives are the same from one build to the next.
func share(dst, src string) error {
	if resolved, err := filepath.EvalSymlinks(src); err == nil && os.Link(resolved, dst) == nil {
		return nil
	}
	in, err := os.Open(src)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.OpenFile(dst, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o755) // an old dst may be a link to Go's own file
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}
