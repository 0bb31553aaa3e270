package jupyter

import (
	"slices"
	"strings"
	"testing"
)

func TestSetValues(t *testing.T) {
	values := map[string]string{"n": "7", "name": `a "b"); panic("c`}
	const quoted = `"a \"b\"); panic(\"c"`
	for _, test := range []struct {
		source, want string
		names        []string
	}{
		{"n := 1 // n := 2", "n := 7 // n := 2", []string{"n"}},
		{"var name string = `x`\nother := 2", "var name string = " + quoted + "\nother := 2", []string{"name", "other"}},
		{"const (\n\tn = 1 + 2\n\tm = 3\n)", "const (\n\tn = 7\n\tm = 3\n)", []string{"n", "m"}},
		{"// é\nimport \"fmt\"\nimport (\n\"os\"\n)\nn, name := 1, \"\"", "// é\nimport \"fmt\"\nimport (\n\"os\"\n)\nn, name := 7, " + quoted, []string{"n", "name"}},
		{"m := 1\nif m > 0 { n := 2 }", "m := 1\nif m > 0 { n := 2 }", []string{"m"}},
		{"", "", nil},
	} {
		got, names, err := setValues(test.source, values)
		if err != nil || got != test.want || !slices.Equal(names, test.names) {
			t.Errorf("setValues(%q) = %q, %q, %v; want %q, %q", test.source, got, names, err, test.want, test.names)
		}
	}
}

func TestSetValuesRefusesStatements(t *testing.T) {
	_, _, err := setValues("n := 1", map[string]string{"n": "1; f()"})
	if err == nil || !strings.Contains(err.Error(), "parameter n") {
		t.Errorf("got %v, want an error that names the parameter", err)
	}
}
