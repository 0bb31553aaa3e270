package assignment

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
)

const (
	solution = `"solution": true`
	released = solution + `, "cell_type": "code"`
)

func cell(kind, role, source string) string {
	return fmt.Sprintf(`{"cell_type": %q, "metadata": {"nbgrader": {%s}}, "source": %q, "outputs": ["secret"]}`, kind, role, source)
}

func cells(all ...string) []byte {
	return []byte(`{"nbformat": 4, "cells": [` + strings.Join(all, ",") + `]}`)
}

func notebook(kind, role, source string) []byte { return cells(cell(kind, role, source)) }

func TestHandoutReplacesSolutionsOnce(t *testing.T) {
	for _, c := range []struct{ role, source, want string }{
		{solution, "func f() int {\n\t// BEGIN SOLUTION\n\treturn secret\n\t// END SOLUTION\n}", "func f() int {\n\t// YOUR CODE HERE\n\tpanic(\"not written yet\")\n}"},
		{solution, "secret()", codeStub},
		{released, "func f() int { return secret }", codeStub},
		{released, "secret := (", codeStub},
		{`"grade": true, "grade_id": "a", "points": 1`, `exercise.Check("a", 1 < 2)`, `exercise.Check("a", 1 < 2)`},
		{"", "", ""},
	} {
		handout, err := Handout("a", notebook("code", c.role, c.source), nil)
		if err != nil {
			t.Fatal(err)
		}
		n, err := Read(handout)
		if err != nil || string(n.Cells[0].Source) != c.want || bytes.Contains(handout, []byte("secret")) {
			t.Errorf("%q became %s (%v)", c.source, handout, err)
		}
		if locked := bytes.Contains(handout, []byte(`"editable": false`)); locked != strings.Contains(c.role, "grade") {
			t.Errorf("%q: locked = %v", c.source, locked)
		}
		if again, err := Handout("a", handout, nil); !bytes.Equal(again, handout) {
			t.Errorf("a second pass made %s (%v) of %s", again, err, handout)
		}
	}
}

func TestHandoutRefusesWhatWouldLeak(t *testing.T) {
	for want, content := range map[string][]byte{
		"has no END SOLUTION":      notebook("code", solution, "// BEGIN SOLUTION\nsecret"),
		"is out of place":          notebook("code", solution, "// BEGIN SOLUTON\nsecret\n// END SOLUTION"),
		`lacks "solution"`:         notebook("markdown", "", "BEGIN SOLUTION\nsecret\nEND SOLUTION"),
		"would be handed out":      notebook("code", "", "// BEGIN HIDDEN TESTS"),
		"not a valid notebook":     []byte(`{"cells": [`),
		"cell 1 has the cell_type": []byte(`{"cells": [null]}`),
		"only with --source":       notebook("code", "", `exercise.Define("a", secret)`),
		"belongs in one cell":      notebook("code", "", `secret := exercise.Task{}`),
		"a cell of its own":        notebook("code", "", `exercise.Define("a", secret); exercise.Check("a", f)`),
		"seems to answer cell 1":   cells(cell("markdown", released, TextStub), cell("markdown", "", "secret")),
		"seems to answer cell 2":   cells(cell("code", "", ""), cell("code", released, "func f() {}"), cell("code", "", "func f() { secret }")),
	} {
		if _, err := Handout("a", content, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", content, err, want)
		}
	}
}

func TestUnmarkedCodeKeepsOnlyWhatTheGivenCellsNeed(t *testing.T) {
	const stub = "{\n\t// YOUR CODE HERE\n\tpanic(\"not written yet\")\n}"
	written := "import \"math\"\n\ntype Pair struct{ A, B int }\n\ntype secretKey int\n\nsecret := 3\n\n" +
		"// secretHelper helps.\nfunc secretHelper() {}\n\n// f is the task.\nfunc f(p Pair, _ struct{}) int {\n\treturn secret\n\tpanic(\"not written yet\")\n}\nf(secret)"
	want := "import \"math\"\n\ntype Pair struct{ A, B int }\n\n// f is the task.\nfunc f(p Pair, _ struct{}) int " + stub
	handout, err := Handout("a", cells(cell("code", released, written), cell("code", "", "f(example)")), nil)
	if err != nil {
		t.Fatal(err)
	}
	if n, _ := Read(handout); n.Cells[0].Text() != want {
		t.Errorf("got\n%s", n.Cells[0].Source)
	}
}

func TestAPictureInAModelAnswerIsNotHandedOut(t *testing.T) {
	content := `{"cells": [{"cell_type": "markdown", "metadata": {"nbgrader": {"solution": true}},
		"source": "![](attachment:a.png)", "attachments": {"a.png": {"image/png": "secret"}}}]}`
	if handout, err := Handout("a", []byte(content), nil); err != nil || bytes.Contains(handout, []byte("secret")) {
		t.Errorf("got %s (%v)", handout, err)
	}
}

func TestBadPointsAreRefusedWithTheirCell(t *testing.T) {
	for role, want := range map[string]string{
		`"grade": true, "points": -1`:   `cell 2 (check-f): "points" is -1, and cannot be negative`,
		`"grade": true`:                 `cell 2 (check-f): it is a check, so its nbgrader metadata needs "points"`,
		`"grade": true, "points": null`: `needs "points"`,
		`"grade": true, "points": "3"`:  `cell 2 (check-f): "points" must be a number, without quotes`,
		`"grade": "true", "points": 3`:  `cell 2 (check-f): "grade" must be true or false`,
		`"points": 3`:                   `cell 2 (check-f): its "points" count only with "grade": true`,
	} {
		content := cells(cell("code", "", ""), cell("code", role+`, "grade_id": "check-f"`, `exercise.Check("f", f)`))
		if _, err := Handout("a", content, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", role, err, want)
		}
		if n, err := Read(content); err != nil || n.Cells[1].Metadata.GradeID != "check-f" {
			t.Errorf("%s: a student's notebook is unreadable for it: %v", role, err)
		}
	}
}

const (
	marked  = "func f() int {\n\t// BEGIN SOLUTION\n\treturn secret\n\t// END SOLUTION\n}\n"
	longSum = "total := 0\nfor _, rating := range ratings {\n\ttotal += secret * rating * weightOf(rating)\n}"
)

func check(name string) string {
	return cell("code", fmt.Sprintf(`"grade": true, "points": 1, "grade_id": %q`, name), fmt.Sprintf("exercise.Check(%q, %[1]s)", name))
}

func TestHandoutIsCheckedForSolutions(t *testing.T) {
	for _, c := range []struct {
		want  string // "" if it is handed out
		cells []string
	}{
		{"cell 1: a check grades f", []string{cell("code", "", "func f() int { return secret }"), check("f")}},
		{"cell 1: a check grades f", []string{cell("code", `"locked": true`, "f := func() int { return secret }"), check("f")}},
		{"cell 1: a check grades g", []string{cell("code", solution, marked+"func g() int { return secret * f() }"), check("f"), check("g")}},
		{"cell 2: a check grades f", []string{cell("code", solution, marked), cell("code", "", "func f() int { return secret + 0 }"), check("f")}},
		{"is not a marker", []string{cell("code", solution, marked+"// solution starts here\nsecret()"), check("f")}},
		{"repeats the solution of cell 1", []string{cell("code", solution, longSum), cell("markdown", "", "Try:\n\n    "+longSum), check("f")}},
		{"would count for nothing", []string{cell("code", solution, marked), check("f"), cell("code", "", `exercise.Check("g", g)`)}},
		{"its 5 would count for nothing", []string{cell("markdown", solution+`, "grade": true, "points": 5`, "secret"), check("f")}},
		{"", []string{cell("code", solution, marked+"func g() int {\n\t//Begin  Solution\n\treturn secret\n\t// end solution\n}"), check("f"), check("g")}},
		{"", []string{cell("code", solution, marked), cell("code", "", "func g() int { return 2 * f() }"), check("g")}},
		{"", []string{cell("code", solution, marked+`exercise.Check("f", f)`), check("f"), cell("code", `"locked": true`, `exercise.Check("g", g)`)}},
	} {
		handout, err := Handout("a", cells(c.cells...), nil)
		if (err == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(err), c.want) || bytes.Contains(handout, []byte("secret")) {
			t.Errorf("%s\ngave %s (%v), want %q", c.cells, handout, err, c.want)
		}
	}
}

func TestADefinitionLeavesItsImports(t *testing.T) {
	definition := "import (\n\tm \"math\"\n\t\"slices\"\n)\n" + ImportExercise + "\nexercise.Define(\"f\", secret)"
	handout, err := Handout("a", cells(cell("code", "", definition), check("f")), map[string]string{"f": "abc"})
	if err != nil {
		t.Fatal(err)
	}
	n, _ := Read(handout)
	want := "import m \"math\"\nimport \"slices\"\n" + ImportExercise + "\n\nexercise.Examples(`\nabc\n`)"
	for _, source := range []string{n.Cells[0].Text(), n.Cells[0].ExamplesSource("f", "abc")} { // the second is the grader's
		if !strings.HasSuffix(source, ".\n"+want) {
			t.Errorf("got\n%s", source)
		}
	}
}
