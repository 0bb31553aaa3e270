// Package assignment reads notebooks in nbgrader's format, and makes the students' version of a solution.
package assignment

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// Cell is a notebook's cell, without its outputs.
type Cell struct {
	ID       string `json:"id"`
	Type     string `json:"cell_type"`
	Source   Text   `json:"source"`
	Metadata struct {
		Role `json:"nbgrader"`
	} `json:"metadata"`
}

// Role is nbgrader's metadata of a cell, in its schema 3.
type Role struct {
	GradeID  string  `json:"grade_id"`
	Grade    bool    `json:"grade"`
	Solution bool    `json:"solution"`
	Locked   bool    `json:"locked"`
	Points   float64 `json:"points"`
	CellType string  `json:"cell_type"` // only in a students' version
}

// IsCode reports whether the cell runs.
func (c Cell) IsCode() bool { return c.Type == "code" }

// IsTeachers reports whether students may not change the cell: it is a check, or is locked.
func (c Cell) IsTeachers() bool {
	return !c.Metadata.Solution && (c.Metadata.Grade || c.Metadata.Locked)
}

// Text is a cell's source, which a file holds whole or as a list of lines.
type Text string

// UnmarshalJSON reads either form.
func (t *Text) UnmarshalJSON(data []byte) error {
	var lines []string
	if json.Unmarshal(data, &lines) == nil {
		*t = Text(strings.Join(lines, ""))
		return nil
	}
	return json.Unmarshal(data, (*string)(t))
}

// Cells reads an .ipynb file's content.
func Cells(content []byte) ([]Cell, error) {
	var notebook struct{ Cells []Cell }
	if err := unmarshal(content, &notebook); err != nil {
		return nil, err
	}
	if len(notebook.Cells) == 0 {
		return nil, errors.New("not a valid notebook: it has no cells")
	}
	return notebook.Cells, nil
}

func unmarshal(content []byte, into any) error {
	if err := json.Unmarshal(bytes.TrimPrefix(content, []byte("\ufeff")), into); err != nil {
		return fmt.Errorf("not a valid notebook: %w", err)
	}
	return nil
}
