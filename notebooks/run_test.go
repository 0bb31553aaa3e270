package notebooks_test

import (
	"encoding/json"
	"flag"
	"html"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/prefbook/prefbook/kernel/install"
	"github.com/prefbook/prefbook/kernel/jupyter"
)

var thorough = flag.Bool("thorough", false, "also run the notebooks on real data, try the slow suggestions, and open every exported page in Chromium")

// thoroughData is the folder of real data, for a test that is too slow to run by default.
func thoroughData(t *testing.T) string {
	t.Helper()
	data := os.Getenv("PREFBOOK_DATA")
	if !*thorough || data == "" {
		t.Skip("needs -thorough and PREFBOOK_DATA")
	}
	return data
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// lines is nbformat's multiline string.
type lines string

func (l *lines) UnmarshalJSON(data []byte) error {
	var parts []string
	if json.Unmarshal(data, &parts) == nil {
		*l = lines(strings.Join(parts, ""))
		return nil
	}
	return json.Unmarshal(data, (*string)(l))
}

type cell struct {
	Type    string `json:"cell_type"`
	Source  lines
	Outputs []struct {
		Text  lines
		Error string `json:"evalue"`
		Data  struct {
			Plain lines `json:"text/plain"`
			HTML  lines `json:"text/html"`
			SVG   lines `json:"image/svg+xml"`
		}
	}
}

func cellsOf(content []byte) []cell {
	var notebook struct{ Cells []cell }
	if err := json.Unmarshal(content, &notebook); err != nil {
		panic(err)
	}
	return notebook.Cells
}

// run is what a reader sees of an executed notebook.
type run struct {
	dir      string
	notebook []byte // with its outputs
	text     string // all its outputs
	tables   []table
}

// table is a displayed table's rows, each by its columns' names.
type table []map[string]string

// execute runs a notebook in dir, with the data sets in the folder data.
func execute(t *testing.T, content []byte, dir, data string, parameters map[string]string) run {
	t.Helper()
	if testing.Short() {
		t.Skip("needs Jupyter")
	}
	kernel, env, err := install.Setup(t.Context(), t.Output())
	if err != nil {
		t.Fatal(err)
	}
	content, _, err = jupyter.SetParameters(content, parameters)
	if err != nil {
		t.Fatal(err)
	}
	result, err := env.Execute(t.Context(), jupyter.Job{
		Notebook: content, Kernel: []string{kernel}, Dir: dir,
		Env: []string{"PREFBOOK_OFFLINE=1", "PREFBOOK_DATA=" + data, "XDG_CACHE_HOME=" + t.TempDir()},
	})
	if err != nil {
		t.Fatal(err)
	}
	if result.Failure != nil {
		t.Fatal(result.Failure)
	}
	for _, c := range cellsOf([]byte(result.Notebook)) {
		for _, output := range c.Outputs {
			if output.Error != "" { // the failure of a widget's function does not stop the run
				t.Errorf("%s\nshows the error: %s", c.Source, output.Error)
			}
		}
	}
	r := outputsOf([]byte(result.Notebook))
	r.dir, r.notebook = dir, []byte(result.Notebook)
	return r
}

var (
	htmlTable = regexp.MustCompile(`(?s)<table.*?</table>`)
	htmlRow   = regexp.MustCompile(`(?s)<tr>.*?</tr>`)
	htmlCell  = regexp.MustCompile(`(?s)<t[hd](?: [^>]*)?>(.*?)</t[hd]>`)
)

func outputsOf(content []byte) (r run) {
	for _, c := range cellsOf(content) {
		for _, output := range c.Outputs {
			r.text += string(output.Text+output.Data.Plain) + "\n"
			for _, markup := range htmlTable.FindAllString(string(output.Data.HTML), -1) {
				r.tables = append(r.tables, parseTable(markup))
			}
		}
	}
	return r
}

func parseTable(markup string) (rows table) {
	lines := htmlRow.FindAllString(markup, -1)
	header := htmlCell.FindAllStringSubmatch(lines[0], -1)
	for _, line := range lines[1:] {
		row := map[string]string{}
		for c, match := range htmlCell.FindAllStringSubmatch(line, -1) {
			row[html.UnescapeString(header[c][1])] = html.UnescapeString(match[1])
		}
		rows = append(rows, row)
	}
	return rows
}

// with lists the tables that have all the given columns. There must be one.
func (r run) with(t *testing.T, columns ...string) []table {
	t.Helper()
	found := slices.DeleteFunc(slices.Clone(r.tables), func(rows table) bool {
		return len(rows) == 0 || slices.ContainsFunc(columns, func(name string) bool { return rows[0][name] == "" })
	})
	if len(found) == 0 {
		t.Fatalf("no table has the columns %q", columns)
	}
	return found
}

// row finds the first row that has the given columns and values.
func (rows table) row(t *testing.T, columnsAndValues ...string) map[string]string {
	t.Helper()
	for pair := range slices.Chunk(columnsAndValues, 2) {
		rows = slices.DeleteFunc(slices.Clone(rows), func(row map[string]string) bool { return row[pair[0]] != pair[1] })
	}
	if len(rows) == 0 {
		t.Fatalf("no row has %q", columnsAndValues)
	}
	return rows[0]
}

// number reads the figure at the start of a cell, such as ".812 (.793)". A dash is NaN.
func number(cell string) float64 {
	first, _, _ := strings.Cut(strings.TrimPrefix(cell, "< "), " ")
	x, err := strconv.ParseFloat(first, 64)
	if err != nil {
		return math.NaN()
	}
	return x
}

func shipped(name string) []byte { return must(os.ReadFile(name)) }
