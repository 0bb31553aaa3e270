package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"golang.org/x/sync/errgroup"
)

func TestInstallCopiesTheKernelUnderThePrefix(t *testing.T) {
	prefix := t.TempDir()
	var installs errgroup.Group
	for range 2 { // at once
		installs.Go(func() error { return command(t, "install", "--prefix", prefix) })
	}
	if err := installs.Wait(); err != nil {
		t.Fatal(err)
	}
	dir := filepath.Join(prefix, "share", "jupyter", "kernels", "prefbook")
	binary := filepath.Join(dir, "prefbook-kernel")
	wantParts(t, readText(t, filepath.Join(dir, "kernel.json")), binary, "{connection_file}")
	if _, err := exec.LookPath(binary); err != nil {
		t.Error(err)
	}
	if target, err := os.Readlink(binary); err == nil {
		t.Errorf("the kernel is only a link to %s", target)
	}
}

func TestInstallWithReachesRunUntilReset(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("JUPYTER_DATA_DIR", t.TempDir())
	saveText(t, "greet/go.mod", "module example.com/greet\n")
	saveText(t, "greet/greet.go", "package greet\n\nconst Word = \"linked in\"\n")
	saveNotebook(t, "a.ipynb", "import \"example.com/greet\"\ngreet.Word")

	for _, args := range [][]string{{"install", "--with", "./greet"}, {"run", "-o", "out", "a.ipynb"}, {"install", "--reset"}} {
		if err := command(t, args...); err != nil {
			t.Fatal(args, err)
		}
	}
	wantParts(t, readText(t, "out/a.ipynb"), "linked in")
	wantParts(t, command(t, "run", "a.ipynb"), "prefbook install --with")
}
