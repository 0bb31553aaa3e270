package kernel_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/prefbook/prefbook/kernel/jupyter"
)

var webDriver = flag.String("webdriver", "", "chromedriver or geckodriver, for the test in JupyterLab")

const playground = `import "fmt"
ids, titles := []string{}, map[string]string{"123456": "Amélie", "199999": "Zazie <b>dans</b> le métro"}
for i := range 200_000 { ids = append(ids, fmt.Sprint(i)) }
Interact(func(n int, film string, more []string) string { return fmt.Sprintf("n is %d, and the film is %s.%v", n, film, more) },
	widgets.IntSlider("n", 1, 50, 10), widgets.Select("film", ids...).Titled(titles), widgets.MultiSelect("more", "tea", "cake"))`

// startLab serves a notebook of one cell with the Jupyter that "prefbook lab" would use, and returns its address.
func startLab(t *testing.T, code string) string {
	path, err := binary()
	must(t, err)
	env, err := jupyter.FindLab(t.Context(), t.Output())
	must(t, err)
	home, port := t.TempDir(), freePort(t)
	_, err = jupyter.Register(home, path, nil)
	must(t, err)
	must(t, os.WriteFile(filepath.Join(home, "play.ipynb"), encode(object{
		"nbformat": 4, "nbformat_minor": 5, "metadata": object{"kernelspec": object{"name": jupyter.KernelName, "display_name": "Go"}},
		"cells": []object{{"cell_type": "code", "id": "a", "metadata": object{}, "source": code, "outputs": []any{}, "execution_count": nil}},
	}), 0o600))
	lab := env.Command(t.Context(), "-m", "jupyterlab", "--no-browser", "--allow-root", "--log-level=WARN", "--ip=127.0.0.1", fmt.Sprint("--port=", port),
		"--IdentityProvider.token=test", "--ServerApp.root_dir="+home,
		"--LabApp.news_url=", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate", "--LabApp.extension_manager=readonly")
	lab.Env = append(lab.Env, "JUPYTER_DATA_DIR="+home, "JUPYTER_PATH="+home, "JUPYTER_CONFIG_DIR="+home)
	serve(t, lab, port)
	return fmt.Sprintf("http://127.0.0.1:%d/lab/tree/play.ipynb?token=test", port)
}

func TestWidgetsInJupyterLab(t *testing.T) {
	if *webDriver == "" {
		t.Skip("needs -webdriver")
	}
	address := startLab(t, playground)
	b := openBrowser(t, *webDriver)
	b.post("/url", object{"url": address})
	playWithWidgets(b)
}

func playWithWidgets(b *browser) {
	const output, handle, search = ".widget-output", ".noUi-handle", ".widget-text input"
	runCell := func() {
		b.find("#jp-main-statusbar", "Go (prefbook) | Idle")
		b.click(b.find(".jp-Cell .cm-line", "Interact"))
		b.click(b.find(`[data-command="notebook:run-cell-and-select-next"]`, ""))
		b.find(output, "n is 10, and the film is 0.")
	}
	runCell()
	b.drag(b.find(handle, ""), 300)
	b.find(output, "n is 50, and the film is 0.")
	b.retype(b.find(search, ""), "amelie")
	b.find(output, "n is 50, and the film is 123456.")

	b.click(b.find(`[data-command="docmanager:save"]`, ""))
	b.find(".lm-TabBar-tab.jp-mod-current:not(.jp-mod-dirty)", "play.ipynb")
	b.post("/refresh", object{})
	b.find(output, "n is 50, and the film is 123456.")
	b.drag(b.find(handle, ""), -300)
	b.find(output, "n is 1, and the film is 123456.")
	b.retype(b.find(search, ""), "metro")
	b.find(output, "n is 1, and the film is 199999.")
	b.find(".widget-select option", "<b>dans</b>")
	b.click(b.find(".widget-select option", "cake"))
	b.find(output, "[cake]")
	b.click(b.find(".jupyter-widget-tag-close", ""))
	b.find(output, "[]")
	runCell()
}
