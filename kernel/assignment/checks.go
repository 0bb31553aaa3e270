package assignment

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	checkCall  = regexp.MustCompile(`exercise\.Check\(\s*"([^"]*)"`)
	defineCall = regexp.MustCompile(`exercise\.Define\(\s*"([^"]+)"`)
	// Any sign of a task's definition, since none of it may be handed out.
	definition = regexp.MustCompile(`exercise\.(Define|Task|Mistake)\b`)
)

func firstGroups(pattern *regexp.Regexp, text string) (groups []string) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		groups = append(groups, match[1])
	}
	return groups
}

// CheckedTasks lists the tasks that the cell passes to exercise.Check.
func (c Cell) CheckedTasks() []string {
	if !c.IsCode() {
		return nil
	}
	return firstGroups(checkCall, c.Text())
}

// DefinedTask is the task that the cell passes to exercise.Define, or "".
func (c Cell) DefinedTask() string {
	match := defineCall.FindStringSubmatch(c.Text())
	if match == nil || !c.IsCode() {
		return ""
	}
	return match[1]
}

// DefinedTasks lists the notebook's own tasks.
func (n Notebook) DefinedTasks() (tasks []string) {
	for _, cell := range n.Cells {
		if task := cell.DefinedTask(); task != "" {
			tasks = append(tasks, task)
		}
	}
	return tasks
}

// IsExercise reports whether any cell is an answer or a check, or is meant to be.
func (n Notebook) IsExercise() bool {
	return slices.ContainsFunc(n.Cells, func(c Cell) bool {
		return c.Metadata.Grade || c.Metadata.Solution || c.Metadata.GradeID != "" || c.CheckedTasks() != nil
	})
}

// Fault puts a cell's number, and its grade_id if it has one, before an error.
func (n Notebook) Fault(k int, err error) error {
	if id := n.Cells[k].Metadata.GradeID; id != "" {
		return fmt.Errorf("cell %d (%s): %w", k+1, id, err)
	}
	return fmt.Errorf("cell %d: %w", k+1, err)
}

// validate finds the first cell of a teacher's notebook that could not be graded as it was meant.
func (n Notebook) validate() error {
	for k, cell := range n.Cells {
		for _, err := range []error{cell.fault, cell.validatePoints(), cell.validateCalls(), n.validateUnique(k), n.validateGraded(k)} {
			if err != nil {
				return n.Fault(k, err)
			}
		}
	}
	return nil
}

func (c Cell) validatePoints() error {
	points := c.Metadata.Points
	switch {
	case points == nil && c.IsCheck():
		return errors.New(`it is a check, so its nbgrader metadata needs "points"`)
	case points == nil:
		return nil
	case *points < 0:
		return fmt.Errorf(`"points" is %g, and cannot be negative`, *points)
	case *points > 0 && c.CheckedTasks() != nil && !c.IsCheck():
		return errors.New(`its "points" count only with "grade": true and "solution": false`)
	case *points > 0 && !c.IsCheck():
		return fmt.Errorf(`only a check earns points, so its %g would count for nothing: give it "points": 0, and mark it from the feedback`, *points)
	}
	return nil
}

// validateGraded refuses a check that looks as if it counted, and does not.
func (n Notebook) validateGraded(k int) error {
	if n.Cells[k].IsTeachers() {
		return nil
	}
	for _, task := range n.Cells[k].CheckedTasks() {
		if !slices.ContainsFunc(n.Cells, func(c Cell) bool { return c.IsCheck() && slices.Contains(c.CheckedTasks(), task) }) {
			return fmt.Errorf(`its check of %q would count for nothing: give it the nbgrader metadata "grade": true, with "points" and a "grade_id", or "locked": true if it is only for practice`, task)
		}
	}
	return nil
}

func (c Cell) validateCalls() error {
	defines := c.IsCode() && definition.MatchString(c.Text())
	switch {
	case defines && len(firstGroups(defineCall, c.Text())) != 1:
		return errors.New(`a task's whole definition belongs in one cell, with one call of exercise.Define("TASK", exercise.Task{…})`)
	case defines && (c.Metadata.Solution || c.Metadata.Grade || c.CheckedTasks() != nil):
		return errors.New("exercise.Define needs a cell of its own, apart from the solution and the check")
	case c.IsCheck() && len(c.CheckedTasks()) != 1:
		return errors.New(`it is graded, so it must call exercise.Check("TASK", function) exactly once`)
	case c.IsCheck() && strings.TrimSpace(c.Metadata.GradeID) == "":
		return errors.New("it needs a grade_id")
	}
	return nil
}

func (n Notebook) validateUnique(k int) error {
	id := n.Cells[k].Metadata.GradeID
	task := n.Cells[k].DefinedTask()
	for j, earlier := range n.Cells[:k] {
		switch {
		case id != "" && id == earlier.Metadata.GradeID:
			return fmt.Errorf("it needs a grade_id of its own, but has that of cell %d", j+1)
		case task != "" && task == earlier.DefinedTask():
			return fmt.Errorf("cell %d has defined the task %q already", j+1, task)
		case task != "" && slices.Contains(earlier.CheckedTasks(), task):
			return fmt.Errorf("the task %q must be defined before its check in cell %d", task, j+1)
		}
	}
	return nil
}
