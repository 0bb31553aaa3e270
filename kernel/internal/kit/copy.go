package kit

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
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
	if err := copyKit(kernel+suffix, Beside(src)); err != nil {
		return err
	}
	if err := os.RemoveAll(dst + suffix); err != nil {
		return err
	}
	if err := os.Rename(kernel, dst); err != nil {
		return err
	}
	if err := os.Rename(kernel+suffix, dst+suffix); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// copyKit makes the new folder dst a copy of the kit src, if there is one.
func copyKit(dst, src string) error {
	k, err := Open(src)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	files := map[string]string{}
	for _, name := range slices.AppendSeq(slices.Clone(tools), maps.Values(k.Packages)) {
		files[name] = filepath.Join(src, name)
	}
	if err := os.Mkdir(dst, 0o755); err != nil {
		return err
	}
	return k.place(dst, files)
}

// place adds the manifest to dir, and files, given by their new names.
func (k *Kit) place(dir string, files map[string]string) error {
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
	return copyFile(dst, src)
}

func copyFile(dst, src string) error {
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
