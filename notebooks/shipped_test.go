package notebooks_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	_ "github.com/prefbook/prefbook/internal/testenv"
	"github.com/prefbook/prefbook/kernel/install"
	"github.com/prefbook/prefbook/kernel/jupyter"
	"github.com/prefbook/prefbook/notebooks"
)

// forEachNotebook visits the notebooks of this folder and, if asked, the exercises' solutions.
func forEachNotebook(t *testing.T, exercises bool, test func(t *testing.T, content []byte)) {
	t.Helper()
	if _, err := os.Stat(notebooks.Tour); err != nil {
		t.Fatal(err)
	}
	names, _ := filepath.Glob("*.ipynb")
	if exercises {
		solutions, _ := filepath.Glob("exercises/*.ipynb")
		names = append(names, solutions...)
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			content, err := os.ReadFile(name)
			if err != nil {
				t.Fatal(err)
			}
			test(t, content)
		})
	}
}

func TestNotebooksRun(t *testing.T) {
	if testing.Short() {
		t.Skip("needs Jupyter")
	}
	kernel, env, err := install.Setup(t.Context(), t.Output())
	if err != nil {
		t.Fatal(err)
	}
	for name, data := range map[string]string{"synthetic": t.TempDir(), "real": os.Getenv("PREFBOOK_DATA")} {
		t.Run(name, func(t *testing.T) {
			if data == "" {
				t.Skip("PREFBOOK_DATA is not set")
			}
			forEachNotebook(t, name == "synthetic", func(t *testing.T, content []byte) {
				quick, _, err := jupyter.SetParameters(content, map[string]string{"quick": "true"})
				if err != nil {
					t.Fatal(err)
				}
				result, err := env.Execute(t.Context(), jupyter.Job{
					Notebook: quick, Kernel: []string{kernel}, Dir: t.TempDir(),
					Env: []string{"PREFBOOK_OFFLINE=1", "PREFBOOK_DATA=" + data, "XDG_CACHE_HOME=" + t.TempDir()},
				})
				if err != nil {
					t.Fatal(err)
				}
				if result.Failure != nil {
					t.Fatal(result.Failure)
				}
			})
		})
	}
}

var machinePath = regexp.MustCompile(`[\s"'(>]/(home|root|Users|work|tmp)/\S*`)

func TestNotebooksAreSavedAfterOneCleanRun(t *testing.T) {
	forEachNotebook(t, true, func(t *testing.T, content []byte) {
		if path := machinePath.Find(content); path != nil {
			t.Errorf("it holds a path of the machine that ran it: %s", path)
		}
		var notebook struct {
			Cells []struct {
				Type  string `json:"cell_type"`
				Count int    `json:"execution_count"`
			}
		}
		if err := json.Unmarshal(content, &notebook); err != nil {
			t.Fatal(err)
		}
		count := 0
		for i, cell := range notebook.Cells {
			if cell.Type != "code" {
				continue
			}
			if count++; cell.Count != count {
				t.Fatalf("cell %d was not run in its turn: use prefbook run --inplace", i+1)
			}
		}
	})
}
