package assignment

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/prefbook/prefbook/recsys/exercise"
)

// The markers and stubs are nbgrader's. It has no stub for Go; a panic compiles in place of any return.
const (
	beginSolution = "BEGIN SOLUTION"
	endSolution   = "END SOLUTION"
	codeStub      = "// YOUR CODE HERE\npanic(\"" + exercise.Unwritten + "\")"

	// TextStub stands where a student writes an answer in words.
	TextStub = "YOUR ANSWER HERE"
)

type object = map[string]any

// Handout makes the students' version of a notebook: stubs for solutions, no outputs, and checks that
// Jupyter will not edit or delete. A notebook that is a students' version already keeps its cells.
func Handout(content []byte) ([]byte, error) {
	cells, err := Cells(content)
	if err != nil {
		return nil, err
	}
	var notebook object
	if err := unmarshal(content, &notebook); err != nil {
		return nil, err
	}
	raw, _ := notebook["cells"].([]any)
	if len(raw) != len(cells) {
		return nil, errors.New("not a valid notebook: it has no list of cells")
	}
	for k, cell := range cells {
		fields, _ := raw[k].(object)
		if err := release(cell, fields); err != nil {
			return nil, fmt.Errorf("cell %d: %w", k+1, err)
		}
	}
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetIndent("", " ")
	encoder.SetEscapeHTML(false)
	err = encoder.Encode(notebook)
	return b.Bytes(), err
}

// release edits a cell's fields.
func release(cell Cell, fields object) error {
	metadata, ok := fields["metadata"].(object)
	if !ok {
		return errors.New("it has no metadata")
	}
	source, err := withoutSolution(cell)
	if err != nil {
		return err
	}
	fields["source"] = append([]string{}, slices.Collect(strings.Lines(source))...)
	if cell.IsCode() {
		fields["outputs"], fields["execution_count"] = []any{}, nil
	}
	if role, ok := metadata["nbgrader"].(object); ok {
		role["cell_type"] = cell.Type
	}
	if cell.Metadata.Solution || cell.IsTeachers() {
		metadata["deletable"] = false
	}
	if cell.IsTeachers() {
		metadata["editable"] = false
	}
	return nil
}

func withoutSolution(cell Cell) (string, error) {
	stub := TextStub
	if cell.IsCode() {
		stub = codeStub
	}
	var kept []string
	inside, marked := false, false
	for line := range strings.SplitSeq(string(cell.Source), "\n") {
		begins, ends := strings.Contains(line, beginSolution), strings.Contains(line, endSolution)
		switch {
		case strings.Contains(line, "BEGIN HIDDEN TESTS"), strings.Contains(line, "BEGIN MARK SCHEME"):
			return "", errors.New("hidden tests and mark schemes are not supported, and would be handed out")
		case begins && inside, ends && !inside:
			return "", fmt.Errorf("%q is out of place", strings.TrimSpace(line))
		case begins:
			inside, marked = true, true
			indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
			kept = append(kept, indent+strings.ReplaceAll(stub, "\n", "\n"+indent))
		case ends:
			inside = false
		case !inside:
			kept = append(kept, line)
		}
	}
	switch role := cell.Metadata.Role; {
	case inside:
		return "", fmt.Errorf("%s has no %s", beginSolution, endSolution)
	case marked && !role.Solution:
		return "", errors.New(`it holds a solution, but its nbgrader metadata lacks "solution": true`)
	case role.Solution && !marked && role.CellType == "":
		return stub, nil
	}
	return strings.Join(kept, "\n"), nil
}
