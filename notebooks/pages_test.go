package notebooks_test

import (
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/prefbook/prefbook/kernel/jupyter"
)

// pageReport is what a browser finds in a page.
type pageReport struct {
	Title    string
	Requests []string // for anything that is not inside the page
	Formulas int
	Faults   []string
	Seen     []string // by the test's own script
}

// inspector runs in the page, which is in a frame as wide as a desk's screen and then as a phone's. The
// server's policy stops every request before it is made, and tells of it.
const inspector = `<script>
const report = {Requests: [], Faults: [], Seen: []};
addEventListener("securitypolicyviolation", e => report.Requests.push(e.blockedURI));
addEventListener("error", e => report.Faults.push(e.message));
addEventListener("load", async () => {
	await window.MathJax?.startup.promise;
	const all = selector => [...document.querySelectorAll(selector)];
	report.Title = document.title;
	report.Formulas = all("mjx-container > svg").length;
	for (const fault of all("merror, mtext[mathcolor=red]")) report.Faults.push("not typeset: " + fault.textContent);
	for (const image of document.images) {
		if (!image.naturalWidth || image.alt.length < 8 || /^(No description|An image made)/.test(image.alt))
			report.Faults.push("image with the alt text " + image.alt);
	}
	if (document.querySelector("progress")) report.Faults.push("a progress bar");
	for (const width of [1280, 400]) {
		frameElement.width = width;
		for (const box of all("html, main :not(mjx-container *, input)")) {
			const scrolls = /auto|scroll/.test(getComputedStyle(box).overflowX);
			const clips = box === document.documentElement || getComputedStyle(box).overflowX === "hidden";
			if (clips && !scrolls && box.scrollWidth > box.clientWidth + 1)
				report.Faults.push("cut at " + width + " pixels: " + box.innerText.slice(0, 40));
		}
	}
	SCRIPT
	setTimeout(() => top.document.querySelector("output").textContent = JSON.stringify(report), 100);
});
</script>`

var reportElement = regexp.MustCompile(`<output>(\{.*\})</output>`)

// inspect opens a page in Chromium, and runs a script in it, which may add to report.Seen.
func inspect(t *testing.T, page, script string) (report pageReport) {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		if r.URL.Path != "/page" {
			fmt.Fprint(w, `<output></output><iframe src="/page" width="1280"></iframe>`)
			return
		}
		w.Header().Set("Content-Security-Policy", "default-src 'none'; img-src data:; font-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'")
		fmt.Fprint(w, strings.Replace(page, "<head>", "<head>"+strings.Replace(inspector, "SCRIPT", script, 1), 1))
	}))
	defer server.Close()
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--user-data-dir=" + t.TempDir(), "--virtual-time-budget=5000", "--dump-dom",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // Chromium does not start as root without it
	}
	out, err := exec.CommandContext(t.Context(), "chromium", append(args, server.URL)...).Output()
	found := reportElement.FindSubmatch(out)
	if err != nil || found == nil {
		t.Fatalf("Chromium gave no report (%v): %.300s", err, out)
	}
	if err := json.Unmarshal([]byte(html.UnescapeString(string(found[1]))), &report); err != nil {
		t.Fatal(err)
	}
	return report
}

func needBrowser(t *testing.T) {
	t.Helper()
	if !*thorough {
		t.Skip("needs -thorough, and chromium on PATH")
	}
	t.Parallel()
}

func export(t *testing.T, notebook []byte) string {
	t.Helper()
	env := must(jupyter.Find(t.Context(), t.Output()))
	return string(must(env.Render(t.Context(), jupyter.Page{Notebook: notebook, Name: "unnamed"}, t.Output())))
}

// notebookOf makes a notebook whose cells are all of one type.
func notebookOf(cellType string, sources ...string) []byte {
	var cells []map[string]any
	for _, source := range sources {
		c := map[string]any{"cell_type": cellType, "source": source, "metadata": struct{}{}}
		if cellType == "code" {
			c["outputs"], c["execution_count"] = []any{}, nil
		}
		cells = append(cells, c)
	}
	return must(json.Marshal(map[string]any{"nbformat": 4, "nbformat_minor": 4, "metadata": struct{}{}, "cells": cells}))
}

var (
	codeSpan = regexp.MustCompile("(?s)```.*?```|`[^`]*`")
	formula  = regexp.MustCompile(`(?s)\$\$.+?\$\$|\$[^$]+\$`)
)

func TestExportedPagesStandAlone(t *testing.T) {
	needBrowser(t)
	faulty := `![](http://localhost/elsewhere.png) $\oops$ $\frac{1}$ <div style="overflow: hidden"><div style="width: 500px">wide</div></div>`
	control := inspect(t, export(t, notebookOf("markdown", faulty)), "")
	if len(control.Requests) == 0 || len(control.Faults) != 4 {
		t.Fatalf("the browser found only this in a faulty page: %+v", control)
	}
	forEachNotebook(t, true, func(t *testing.T, content []byte) {
		cells, formulas := cellsOf(content), 0
		for _, c := range cells {
			if c.Type == "markdown" {
				formulas += len(formula.FindAllString(codeSpan.ReplaceAllString(string(c.Source), ""), -1))
			}
		}
		report := inspect(t, export(t, content), "")
		if len(report.Requests)+len(report.Faults) > 0 || report.Formulas < formulas {
			t.Errorf("the notebook has %d formulas, and the browser found %+v", formulas, report)
		}
		if !slices.ContainsFunc(cells, func(c cell) bool { return strings.HasPrefix(string(c.Source), "# "+report.Title) }) {
			t.Errorf("the page's title is %q", report.Title)
		}
	})
}

func TestExportedPagesSetThirtyFormulas(t *testing.T) {
	needBrowser(t)
	page := export(t, notebookOf("markdown", string(must(os.ReadFile("testdata/formulas.md")))))
	report := inspect(t, page, `report.Seen = all("mlabeledtr > mtd:first-child").map(tag => tag.textContent)`)
	tags := []string{"(1)", "(3)", "(7)", "(14)", "E step", "(26)"}
	if len(report.Requests)+len(report.Faults) > 0 || report.Formulas != 30 || !slices.Equal(report.Seen, tags) {
		t.Errorf("the browser found %+v", report)
	}
}

func TestExportedPagesSortAndSearchTables(t *testing.T) {
	needBrowser(t)
	r := execute(t, notebookOf("code", `import ("slices"; "github.com/prefbook/prefbook/recsys/frames")`,
		`frames.FromRows([]string{"n"}, slices.Repeat([][]any{{1}}, 50)...)`,
		`frames.FromRows([]string{"item", "total"}, []any{"tea 10", 9.5}, []any{"<img src=x>", nil}, []any{"tea 9", 1234.56},
			[]any{"$5 or $6", -2.0}, []any{"Green Tea", 10.25}, []any{"b", -11.0}, []any{"é", 0.0}, []any{"f", 1e-9})`,
		"display.Math(`x`)"), t.TempDir(), "", nil)
	report := inspect(t, export(t, r.notebook), `
		const [part, whole] = all("table");
		const note = column => report.Seen.push([...whole.tBodies[0].rows].map(row => row.cells[column].textContent).join("|"));
		for (const column of [1, 1, 1, 0]) {
			whole.tHead.rows[0].cells[column].click();
			note(column);
		}
		const search = all("input")[1];
		search.value = "TEA 10";
		search.dispatchEvent(new Event("input"));
		note(0);
		part.tHead.rows[0].cells[0].click();
		report.Seen.push(...all("[role=status]").map(status => status.textContent.trim()));`)
	want := []string{
		"-11.00|-2.00|0.00|1e-09|9.50|10.25|1234.56|–",
		"1234.56|10.25|9.50|1e-09|0.00|-2.00|-11.00|–",
		"9.50|–|1234.56|-2.00|10.25|-11.00|0.00|1e-09",
		"<img src=x>|$5 or $6|b|é|f|Green Tea|tea 9|tea 10",
		"Green Tea|tea 10",
		"Only the 10 rows shown are sorted and searched, not the whole frame.",
		"2 of 8 rows.",
	}
	if len(report.Requests)+len(report.Faults) > 0 || report.Formulas != 1 || !slices.Equal(report.Seen, want) {
		t.Errorf("the browser found %+v\nwant %q", report, want)
	}
}
