package notebooks

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/prefbook/prefbook/recsys"
)

// The notebook only interprets its program, and tells the reader that it also compiles.
func TestTheProgramThatLoadsAModelCompiles(t *testing.T) {
	data, err := files.ReadFile("04-your-own-data.ipynb")
	if err != nil {
		t.Fatal(err)
	}
	var notebook struct{ Cells []struct{ Source []string } }
	if err := json.Unmarshal(data, &notebook); err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	program, saved := filepath.Join(dir, "main.go"), filepath.Join(dir, "model")
	for _, cell := range notebook.Cells {
		if source := strings.Join(cell.Source, ""); strings.HasPrefix(source, "package main") {
			if err := os.WriteFile(program, []byte(source), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	ratings, err := recsys.NewRatings([]string{"a", "a", "b", "b"}, []string{"x", "y", "x", "z"}, []float64{1, 2, 3, 4})
	if err != nil {
		t.Fatal(err)
	}
	model, err := recsys.PLPA{Classes: 2}.Fit(t.Context(), ratings)
	if err != nil {
		t.Fatal(err)
	}
	if err := recsys.Save(saved, model); err != nil {
		t.Fatal(err)
	}
	out, err := exec.CommandContext(t.Context(), "go", "run", program, saved, "a").CombinedOutput()
	if want := recsys.Show(model.Recommend(5, "a")).String(); err != nil || !strings.Contains(string(out), want) {
		t.Errorf("the program printed %s (%v), want %s", out, err, want)
	}
}
