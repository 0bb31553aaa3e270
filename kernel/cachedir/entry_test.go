package cachedir

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"testing"
)

func fill(dir string) error { return os.WriteFile(filepath.Join(dir, "file"), []byte("whole"), 0o600) }

func wantWhole(t *testing.T, dir string, err error) {
	t.Helper()
	if data, _ := os.ReadFile(filepath.Join(dir, "file")); err != nil || string(data) != "whole" {
		t.Errorf("got %q, %v", data, err)
	}
}

func TestEnsureAtOnceAndAfterFailure(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "entry")
	if Ensure(dir, func(empty string) error { return errors.Join(fill(empty), errors.New("failed")) }) == nil {
		t.Fatal("a failed build gave no error")
	}
	var builders, started sync.WaitGroup
	started.Add(4)
	for range 4 {
		builders.Go(func() {
			wantWhole(t, dir, Ensure(dir, func(empty string) error {
				started.Done()
				started.Wait()
				return fill(empty)
			}))
		})
	}
	builders.Wait()
	wantWhole(t, dir, Ensure(dir, func(string) error { return errors.New("built again") }))
	if left, _ := os.ReadDir(filepath.Dir(dir)); len(left) != 1 {
		t.Errorf("left %v", left)
	}
}

func TestEnsureReplacesWhatIsDamaged(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "entry")
	file := filepath.Join(dir, "file")
	wantWhole(t, dir, Ensure(dir, fill))
	for _, damage := range []func() error{
		func() error { return os.Truncate(file, 2) },
		func() error { return os.WriteFile(file, make([]byte, 5), 0o600) },
		func() error { return os.Remove(file) },
		func() error { return os.Remove(filepath.Join(dir, sumFile)) },
	} {
		if err := damage(); err != nil || Intact(dir) {
			t.Fatalf("the damage is not seen (%v)", err)
		}
		wantWhole(t, dir, Ensure(dir, fill))
	}
}
