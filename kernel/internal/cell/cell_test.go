package cell

import (
	"go/token"
	"testing"
)

func TestParseSortsDeclarationsFromStatements(t *testing.T) {
	for _, sample := range []struct {
		text                       string
		imports, decls, statements int
	}{
		{"x := 1\nimport `fmt`\nfunc f() {}\nimport `os`", 2, 1, 1},
		{"func (T) M() {}; func(n int) float64 { return 0 }(1); func() (int, error) { return 0, nil }()", 0, 1, 2},
		{"for i := 0; i < 2; i++ { type local int }\nconst c = 1\nvar v = c", 0, 1, 2},
		{"package main // pasted\r\n\r\ntype T int // note\r\nT(1)", 0, 1, 1},
		{"s := `\nfunc f() {}\n`", 0, 0, 1},
		{"%time\n// note\n$ls\n1 %\n2", 0, 0, 1},
	} {
		files := Files{Set: token.NewFileSet()}
		c, err := files.Parse("cell", sample.text)
		if err != nil || len(c.Imports) != sample.imports || len(c.Decls) != sample.decls || len(c.Body.List) != sample.statements {
			t.Errorf("%q: %d imports, %d declarations, %d statements, error %v", sample.text, len(c.Imports), len(c.Decls), len(c.Body.List), err)
		}
	}
}

func TestLocateGivesThePlaceAsTyped(t *testing.T) {
	files := Files{Set: token.NewFileSet()}
	c, err := files.Parse("cell", "type T int\n\nconst c = 1; x := 2")
	if err != nil {
		t.Fatal(err)
	}
	want := Place{"cell", 3, 14, "const c = 1; x := 2"}
	if got, _ := files.Locate(c.Body.List[0].Pos()); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestClosers(t *testing.T) {
	for text, want := range map[string]string{"f(a[1], T{": "})", `f("(" /* { */`: ")", "f()": "", ")(": "", "{ f(); g[": "]}"} {
		if got := Closers(text); got != want {
			t.Errorf("Closers(%q) = %q, want %q", text, got, want)
		}
	}
}

// FuzzParse holds that any text parses or gives an error that can be placed in it.
func FuzzParse(f *testing.F) {
	for _, text := range []string{"", "}", "func", "x := `", "import (", "/*", "\ufeffx", "func (", "a\x00", "} func g() {", "type T struct{\n"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		files := Files{Set: token.NewFileSet()}
		if _, err := files.Parse("cell", text); err != nil {
			if _, ok := files.Locate(err.(*Error).Pos); !ok { //nolint:errorlint // Parse wraps nothing
				t.Errorf("%q: %v has no place", text, err)
			}
		}
		Completeness(text)
	})
}
