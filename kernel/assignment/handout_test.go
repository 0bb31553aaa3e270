package assignment

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
)

func notebook(kind, role, source string) []byte {
	return fmt.Appendf(nil, `{"nbformat": 4, "cells": [{"cell_type": %q, "metadata": {"nbgrader": {%s}}, "source": %q, "outputs": ["secret"]}]}`, kind, role, source)
}

func TestHandoutReplacesSolutionsOnce(t *testing.T) {
	const solution = `"solution": true`
	for _, c := range []struct{ role, source, want string }{
		{solution, "func f() int {\n\t// BEGIN SOLUTION\n\treturn secret\n\t// END SOLUTION\n}", "func f() int {\n\t// YOUR CODE HERE\n\tpanic(\"not written yet\")\n}"},
		{solution, "secret()", codeStub},
		{`"grade": true`, "check(1 < 2)", "check(1 < 2)"},
		{"", "", ""},
	} {
		handout, err := Handout(notebook("code", c.role, c.source))
		if err != nil {
			t.Fatal(err)
		}
		cells, err := Cells(handout)
		if err != nil || string(cells[0].Source) != c.want || bytes.Contains(handout, []byte("secret")) {
			t.Errorf("%q became %s (%v)", c.source, handout, err)
		}
		if locked := bytes.Contains(handout, []byte(`"editable": false`)); locked != strings.Contains(c.role, "grade") {
			t.Errorf("%q: locked = %v", c.source, locked)
		}
		if again, err := Handout(handout); !bytes.Equal(again, handout) {
			t.Errorf("a second pass made %s (%v) of %s", again, err, handout)
		}
	}
}

func TestHandoutRefusesWhatWouldLeak(t *testing.T) {
	const solution = `"solution": true`
	for want, content := range map[string][]byte{
		"has no END SOLUTION":  notebook("code", solution, "// BEGIN SOLUTION\nsecret"),
		"is out of place":      notebook("code", solution, "// BEGIN SOLUTON\nsecret\n// END SOLUTION"),
		`lacks "solution"`:     notebook("markdown", "", "BEGIN SOLUTION\nsecret\nEND SOLUTION"),
		"would be handed out":  notebook("code", "", "// BEGIN HIDDEN TESTS"),
		"not a valid notebook": []byte(`{"cells": [`),
		"has no metadata":      []byte(`{"cells": [null]}`),
	} {
		if _, err := Handout(content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", content, err, want)
		}
	}
}
