package notebooks_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/prefbook/prefbook/kernel/install"
	"github.com/prefbook/prefbook/kernel/jupyter"
	"github.com/prefbook/prefbook/recsys"
	"github.com/prefbook/prefbook/recsys/database"
)

const nightly = "08-nightly.ipynb"

// checkNightly looks at what a good night published, and then has a bad night in the same shop.
func checkNightly(t *testing.T, r run, _ bool) {
	shop, modelFile := filepath.Join(r.dir, "synthetic-shop.sqlite"), filepath.Join(r.dir, "synthetic-shop.prefbook")
	db := must(database.Open(shop))
	defer db.Close()
	model := must(recsys.Load(modelFile))
	want := recsys.Recommend(t.Context(), model, recsys.Request{Users: []string{"C7"}, Repeats: true}).Col("item").Records()
	got := recsys.Source{DB: db, Query: `select rank, item from recommendations where "user" = 'C7' order by rank`}.DataFrame()
	if got.Nrow() != 10 || got.Elem(0, 1).String() != want[0] {
		t.Errorf("the table has %v, and the model %v", got, want)
	}

	oldShop, oldModel := must(os.ReadFile(shop)), must(os.ReadFile(modelFile))
	worse, _, err := jupyter.SetParameters(shipped(nightly), map[string]string{"address": shop, "modelFile": modelFile, "candidate": "recsys.ItemMean{}"})
	if err != nil {
		t.Fatal(err)
	}
	kernel, env, err := install.Setup(t.Context(), t.Output())
	if err != nil {
		t.Fatal(err)
	}
	result := must(env.Execute(t.Context(), jupyter.Job{Notebook: worse, Kernel: []string{kernel}, Dir: r.dir}))
	if result.Failure == nil {
		t.Fatal("a model that is worse than the best sellers was published")
	}
	wantText(t, result.Failure.Message, "nothing was published: the lead over Popularity is -")
	if !bytes.Equal(must(os.ReadFile(shop)), oldShop) || !bytes.Equal(must(os.ReadFile(modelFile)), oldModel) {
		t.Error("a failed night changed the table or the model")
	}
}
