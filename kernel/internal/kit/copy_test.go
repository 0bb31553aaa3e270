package kit

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestCopyKernelWritesThroughNoLink(t *testing.T) {
	t.Chdir(t.TempDir())
	write := func(path string) error { return os.WriteFile(path, []byte(path), 0o600) }
	err := errors.Join(write("compile"), write("link"), write("archive"), write("built"), write("other"), os.Mkdir("built.kit", 0o700),
		Write("built.kit", ".", "cc", nil, map[string]string{"fmt": "archive"}),
		// What killed installs, and a user's own links, may leave.
		os.Symlink("other", "installed"), os.Mkdir("installed.kit", 0o700), os.Link("compile", "installed.kit/compile"),
		os.Mkdir("installed.new", 0o700), os.Link("other", "installed.new/kernel"))
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(CopyKernel("installed", "built"), CopyKernel("installed", "built")); err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(filepath.Join(Beside("installed"), "link"), 0); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		"compile": "compile", "link": "link", "archive": "archive", "other": "other",
		"installed": "built", "installed.kit/compile": "compile", "installed.kit/archive.a": "archive",
	} {
		if got, err := os.ReadFile(path); string(got) != want {
			t.Errorf("%s holds %q (%v), want %q", path, got, err, want)
		}
	}
	if err := CopyKernel("installed", "other"); err != nil {
		t.Fatal(err)
	}
	if _, err := Open(Beside("installed")); err == nil {
		t.Error("a kernel without a kit has kept that of the earlier one")
	}
}
