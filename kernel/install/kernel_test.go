package install

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestAddModules(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.Mkdir("local", 0o755); err != nil {
		t.Fatal(err)
	}
	local, _ := filepath.Abs("local")
	got, err := AddModules([]string{"a.org/x@v1", "a.org/xy@v1", local}, []string{"a.org/x@v2", "./local"})
	if want := []string{"a.org/xy@v1", "a.org/x@v2", local}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}
