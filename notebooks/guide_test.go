package notebooks_test

import (
	"flag"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
)

var update = flag.Bool("update", false, "write the outputs and figures of the README and the guide into them")

// example matches a Go block, and then the text or the figure that the page shows as its output.
var example = regexp.MustCompile("(?s)```go\n(.*?)\n```\n(?:\n```text\n(.*?)```\n|\n!\\[[^\n]*\\]\\(([\\w-]+\\.svg)\\)\n)?")

// Each page is run as one notebook. One that loads a named data set shows the real set's output, so without
// that set it is only run, on the synthetic stand-in.
func TestTheGuideShowsWhatItsExamplesGive(t *testing.T) {
	data := os.Getenv("PREFBOOK_DATA")
	for _, page := range append(must(filepath.Glob("../docs/guide/*.md")), "../README.md") {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			text := string(shipped(page))
			examples := example.FindAllStringSubmatchIndex(text, -1)
			var sources []string
			for _, at := range examples {
				sources = append(sources, text[at[2]:at[3]])
			}
			cells := cellsOf(execute(t, notebookOf("code", sources...), t.TempDir(), data, nil).notebook)
			if data == "" && strings.Contains(text, "OrSynthetic(") {
				return
			}
			for k, at := range slices.Backward(examples) {
				printed, figure := cells[k].shown()
				switch {
				case at[6] >= 0:
					checkFigure(t, filepath.Join(filepath.Dir(page), text[at[6]:at[7]]), figure)
				case at[4] >= 0 && *update:
					text = text[:at[4]] + printed + text[at[5]:]
				case at[4] >= 0 && !sameWords(printed, text[at[4]:at[5]]), at[4] < 0 && printed != "":
					t.Errorf("example %d gives\n%s\nIf that is right, run this test with -update.", k+1, printed)
				}
			}
			if *update {
				writeFile(t, page, text)
			}
		})
	}
}

// shown is a cell's output as plain text, and its figure if it has one.
func (c cell) shown() (text, figure string) {
	for _, output := range c.Outputs {
		figure += string(output.Data.SVG)
		for line := range strings.Lines(string(output.Text + output.Data.Plain)) {
			text += strings.TrimRight(line, " \n") + "\n"
		}
	}
	return text, figure
}

var svgTag = regexp.MustCompile(`<[^>]*>`)

// checkFigure compares a figure by its words.
func checkFigure(t *testing.T, path, figure string) {
	t.Helper()
	if *update {
		writeFile(t, path, figure)
	}
	if figure == "" || !sameWords(svgTag.ReplaceAllString(figure, " "), svgTag.ReplaceAllString(string(shipped(path)), " ")) {
		t.Errorf("%s is not the figure that its example gives", path)
	}
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

// sameWords allows for another processor's rounding, in numbers that have a fraction.
func sameWords(a, b string) bool {
	return slices.EqualFunc(strings.Fields(a), strings.Fields(b), func(a, b string) bool {
		x, y := number(strings.TrimRight(a, ",;")), number(strings.TrimRight(b, ",;"))
		return a == b || strings.Contains(a, ".") && math.Abs(x-y) <= 0.003+0.01*math.Abs(x)
	})
}

var (
	markdownLink = regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.*)$`)
)

// anchorsOf names a page's headings as code hosts do.
func anchorsOf(page string) (anchors []string) {
	for _, match := range heading.FindAllStringSubmatch(page, -1) {
		anchors = append(anchors, strings.Map(func(r rune) rune {
			switch {
			case r == ' ' || r == '-':
				return '-'
			case unicode.IsLetter(r) || unicode.IsDigit(r):
				return unicode.ToLower(r)
			}
			return -1
		}, match[1]))
	}
	return anchors
}

func TestEveryLinkOfTheManualLeadsSomewhere(t *testing.T) {
	pages := slices.Concat(must(fs.Glob(os.DirFS(".."), "*.md")), must(fs.Glob(os.DirFS(".."), "docs/*/*.md")))
	linked := map[string]bool{"../README.md": true}
	for _, page := range pages {
		page = filepath.Join("..", page)
		for _, link := range markdownLink.FindAllStringSubmatch(string(shipped(page)), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
				linked[target] = true
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if link[2] != "" && !slices.Contains(anchorsOf(string(shipped(target))), link[2]) {
				t.Errorf("%s links to %s, which has no such heading", page, link[0])
			}
		}
	}
	for _, page := range pages {
		if !linked[filepath.Join("..", page)] {
			t.Errorf("no page links to %s", page)
		}
	}
}
