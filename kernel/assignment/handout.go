package assignment

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

type object = map[string]any

// Handout makes the students' version of the named exercise: stubs for solutions, no outputs, checks
// that Jupyter will not edit or delete, and an [Identity]. examples has, for each of the notebook's own
// tasks, the practice examples that replace its definition. An untouched students' version stays as it is.
func Handout(name string, content []byte, examples map[string]string) ([]byte, error) {
	n, err := Read(content)
	if err != nil {
		return nil, err
	}
	if err := n.validate(); err != nil {
		return nil, err
	}
	var file object
	if err := unmarshal(content, &file); err != nil {
		return nil, err
	}
	raw, _ := file["cells"].([]any)
	if len(raw) != len(n.Cells) {
		return nil, errors.New("not a valid notebook: it has no list of cells")
	}
	released := make([]Cell, len(n.Cells))
	for k := range n.Cells {
		if released[k], err = n.release(k, examples); err != nil {
			return nil, n.Fault(k, err)
		}
		released[k].store(raw[k].(object)) // Read has found its type
	}
	if err := n.checkForSolutions(released); err != nil {
		return nil, err
	}
	child(file, "metadata")["prefbook"] = Identity{Exercise: name, Version: version(released)}

	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetIndent("", " ")
	encoder.SetEscapeHTML(false)
	err = encoder.Encode(file)
	return b.Bytes(), err
}

// release returns cell k as students get it.
func (n Notebook) release(k int, examples map[string]string) (Cell, error) {
	cell := n.Cells[k]
	if task := cell.DefinedTask(); task != "" {
		encoded, ok := examples[task]
		if !ok {
			return cell, errors.New("a task of the notebook's own is handed out only with --source")
		}
		cell.Source = Text(cell.ExamplesSource(task, encoded))
		cell.Metadata.Role = Role{GradeID: "examples-" + task, Locked: true}
		cell.Metadata.Examples = task
		return cell, nil
	}
	source, err := n.withoutSolution(k)
	cell.Source = Text(source)
	return cell, err
}

// ImportExercise makes the name "exercise" mean the package, whatever a notebook has done to it.
const ImportExercise = `import "github.com/prefbook/prefbook/recsys/exercise"`

// ExamplesSource is the code that stands in for c, a task's definition. It keeps c's imports, which later cells may use.
func (c Cell) ExamplesSource(task, encoded string) string {
	const width = 100
	var b strings.Builder
	fmt.Fprintf(&b, "// Run this cell: it holds the examples for the check of %s.\n", task)
	_, parsed := parse(c)
	for _, spec := range parsed.Imports {
		line := "import " + spec.Path.Value
		if spec.Name != nil {
			line = "import " + spec.Name.Name + " " + spec.Path.Value
		}
		if line != ImportExercise {
			fmt.Fprintln(&b, line)
		}
	}
	fmt.Fprintf(&b, "%s\n\nexercise.Examples(`\n", ImportExercise)
	for line := range slices.Chunk([]byte(encoded), width) {
		fmt.Fprintf(&b, "%s\n", line)
	}
	return b.String() + "`)"
}

// store writes a released cell into its fields in the file, which keep all that Cell does not know.
func (c Cell) store(fields object) {
	fields["source"] = append([]string{}, slices.Collect(strings.Lines(string(c.Source)))...)
	if c.IsCode() {
		fields["outputs"] = []any{}
		fields["execution_count"] = nil
	}
	for name := range c.Attachments {
		if !strings.Contains(string(c.Source), name) && !strings.Contains(string(c.Source), url.PathEscape(name)) {
			delete(child(fields, "attachments"), name) // it was part of the solution
		}
	}
	metadata := child(fields, "metadata")
	metadata["prefbook"] = Stamp{Checksum: checksum(c.Text()), Examples: c.Metadata.Examples}
	if c.Metadata.Examples != "" {
		metadata["nbgrader"] = object{"grade_id": c.Metadata.GradeID, "grade": false, "solution": false, "locked": true, "task": false, "schema_version": 3}
		metadata["jupyter"] = object{"source_hidden": true}
	}
	if role, ok := metadata["nbgrader"].(object); ok {
		role["cell_type"] = c.Type
	}
	if c.Metadata.Solution || c.IsTeachers() {
		metadata["deletable"] = false
	}
	if c.IsTeachers() {
		metadata["editable"] = false
	}
}

// child returns the object under a key, and adds it if it is missing.
func child(parent object, key string) object {
	value, ok := parent[key].(object)
	if !ok {
		value = object{}
		parent[key] = value
	}
	return value
}

// version covers all that decides marks. Rewording an exercise does not change it.
func version(cells []Cell) string {
	var b strings.Builder
	for _, c := range cells {
		switch {
		case c.Metadata.Examples != "":
			fmt.Fprintf(&b, "examples %q\n", c.Metadata.Examples)
		case c.IsCheck():
			fmt.Fprintf(&b, "check %q %g %q\n", c.Metadata.GradeID, *c.Metadata.Points, c.Text())
		case c.IsCode() && c.IsTeachers():
			fmt.Fprintf(&b, "locked %q\n", c.Text())
		}
	}
	return checksum(b.String())
}
