package notebooks

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestCopyNeverOverwritesAnEdit(t *testing.T) {
	dir := t.TempDir()
	path := func(name string) string { return filepath.Join(dir, name) }
	save := func(name, content string) {
		t.Helper()
		if err := os.WriteFile(path(name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	hand := func(version string, want map[string]string, wantOutdated ...string) {
		t.Helper()
		handouts := map[string][]byte{}
		for name := range want {
			handouts[name] = []byte(version)
		}
		_, outdated, err := Copy(dir, handouts)
		if err != nil {
			t.Fatal(err)
		}
		for name, content := range want {
			if got, err := os.ReadFile(path(name)); string(got) != content {
				t.Errorf("after %s, %s holds %q (%v), want %q", version, name, got, err, content)
			}
		}
		if !slices.Equal(outdated, wantOutdated) {
			t.Errorf("after %s, outdated = %q, want %q", version, outdated, wantOutdated)
		}
	}

	save("own", "the user's")
	hand("v1", map[string]string{"own": "the user's", "edited": "v1", "deleted": "v1", "sub/untouched": "v1"}, path("own"))

	save("edited", "my work")
	if err := os.Remove(path("deleted")); err != nil {
		t.Fatal(err)
	}
	hand("v1", map[string]string{"edited": "my work", "deleted": "v1", "sub/untouched": "v1"})
	hand("v2", map[string]string{"edited": "my work", "sub/untouched": "v2"}, path("edited"))

	for _, damage := range []string{"{", "null"} {
		save(ledgerFile, damage)
		hand("v3", map[string]string{"edited": "my work"}, path("edited"))
	}
}
