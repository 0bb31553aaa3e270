package kernel_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// TestSameAsGo holds the kernel to Go's compiler. Each function of testdata/samples whose name
// starts with "sample" must print the same when compiled, when declared in a cell and called,
// and when its body is a cell, where its variables are the notebook's.
func TestSameAsGo(t *testing.T) {
	files, err := filepath.Glob("testdata/samples/*.go")
	must(t, err)
	for _, name := range files {
		t.Run(filepath.Base(name), func(t *testing.T) {
			preamble, samples := readSamples(t, name)
			printed := compileAndRun(t, name, samples)
			c := start(t)
			c.expect(preamble, "")
			for i, s := range samples {
				want := strings.TrimSpace(printed[i])
				if want == "" {
					t.Fatalf("%s prints nothing", s.name)
				}
				c.expect("func "+s.name+"() {"+s.body+"}\n"+s.name+"()", want)
				c.expect(s.body+";", want)
			}
		})
	}
}

type sample struct{ name, body string }

// readSamples splits a file into its samples and all that precedes them.
func readSamples(t *testing.T, name string) (preamble string, samples []sample) {
	source, err := os.ReadFile(name)
	must(t, err)
	file, err := parser.ParseFile(token.NewFileSet(), name, source, 0)
	must(t, err)
	for _, decl := range file.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && strings.HasPrefix(fn.Name.Name, "sample") {
			samples = append(samples, sample{fn.Name.Name, string(source[fn.Body.Lbrace : fn.Body.Rbrace-1])})
		} else {
			preamble += string(source[decl.Pos()-1:decl.End()-1]) + "\n"
		}
	}
	return preamble, samples
}

func compileAndRun(t *testing.T, name string, samples []sample) []string {
	source, err := os.ReadFile(name)
	must(t, err)
	source = append(source, "func main() {\n"...)
	for _, s := range samples {
		source = append(source, s.name+"(); fmt.Print(\"\\f\")\n"...)
	}
	program := filepath.Join(t.TempDir(), "main.go")
	must(t, os.WriteFile(program, append(source, '}'), 0o600))
	out, err := exec.Command("go", "run", program).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return strings.Split(string(out), "\f")
}
