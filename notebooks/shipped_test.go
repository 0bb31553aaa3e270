package notebooks_test

import (
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"testing"

	_ "github.com/prefbook/prefbook/internal/testenv"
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

// checks holds what is asked of a notebook's outputs, beyond that it runs.
var checks = map[string]func(t *testing.T, r run, synthetic bool){
	"02-plpa.ipynb":           checkPLPAVerdicts,
	"03-logistic-pca.ipynb":   checkLogisticPCAVerdicts,
	"05-your-own-model.ipynb": checkOwnModelVerdicts,
	ownData:                   checkClub,
	nightly:                   checkNightly,
}

// runNotebooks takes the data sets from the folder data, which is empty for a run on their synthetic stand-ins.
func runNotebooks(t *testing.T, data string, synthetic bool) {
	forEachNotebook(t, synthetic, func(t *testing.T, content []byte) {
		file := path.Base(t.Name())
		if (file == ownData || file == nightly) && !synthetic {
			t.Skip("it reads no named data set")
		}
		t.Parallel()
		r := execute(t, content, t.TempDir(), data, map[string]string{"quick": "true"})
		if check := checks[file]; check != nil {
			check(t, r, synthetic)
		}
	})
}

func TestNotebooksRun(t *testing.T) { runNotebooks(t, t.TempDir(), true) }

func TestNotebooksRunOnRealData(t *testing.T) { runNotebooks(t, thoroughData(t), false) }

var machinePath = regexp.MustCompile(`[\s"'(>]/(home|root|Users|work|tmp)/\S*`)

func TestNotebooksAreSavedAfterOneCleanRun(t *testing.T) {
	forEachNotebook(t, true, func(t *testing.T, content []byte) {
		if found := machinePath.Find(content); found != nil {
			t.Errorf("it holds a path of the machine that ran it: %s", found)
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

var localLink = regexp.MustCompile(`\]\(([\w./-]+\.(?:md|ipynb))[#)]`)

func TestLinksWorkInACheckoutAndInACopy(t *testing.T) {
	copied := t.TempDir()
	if _, _, err := notebooks.Copy(copied, must(notebooks.Handouts())); err != nil {
		t.Fatal(err)
	}
	for _, dir := range []string{".", copied} {
		toManual := 0
		for _, file := range must(filepath.Glob(filepath.Join(dir, "*.ipynb"))) {
			for _, link := range localLink.FindAllStringSubmatch(string(shipped(file)), -1) {
				if _, err := os.Stat(filepath.Join(dir, link[1])); err != nil {
					t.Errorf("%s: %v", file, err)
				}
				if path.Ext(link[1]) == ".md" {
					toManual++
				}
			}
		}
		if toManual == 0 {
			t.Errorf("no notebook in %s links to the manual", dir)
		}
	}
}
