package grade

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/prefbook/prefbook/kernel/assignment"
	"github.com/prefbook/prefbook/recsys/exercise"
)

// Exercise is the teacher's version of a notebook.
type Exercise struct {
	Name   string
	cells  []assignment.Cell
	checks map[string]string // the task of each check cell, by its grade_id
}

var checkCall = regexp.MustCompile(`exercise\.Check\(\s*"([^"]*)"`)

// ReadExercises takes notebooks by file name. Solutions and students' versions serve equally.
func ReadExercises(notebooks map[string][]byte) (exercises []*Exercise, err error) {
	for _, name := range slices.Sorted(maps.Keys(notebooks)) {
		e := &Exercise{Name: stem(name), checks: map[string]string{}}
		if e.cells, err = assignment.Cells(notebooks[name]); err == nil {
			err = e.findChecks()
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		exercises = append(exercises, e)
	}
	return exercises, nil
}

func stem(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }

func (e *Exercise) findChecks() error {
	for k, cell := range e.cells {
		role := cell.Metadata.Role
		if !role.Grade || !cell.IsCode() || role.Solution {
			continue
		}
		calls := checkCall.FindAllStringSubmatch(string(cell.Source), -1)
		switch _, taken := e.checks[role.GradeID]; {
		case role.GradeID == "" || taken:
			return fmt.Errorf("cell %d needs a grade_id of its own", k+1)
		case len(calls) != 1:
			return fmt.Errorf(`cell %d is graded, so it must call exercise.Check("TASK", function) exactly once`, k+1)
		case !slices.Contains(exercise.Tasks(), calls[0][1]):
			return fmt.Errorf("cell %d checks the unknown task %q", k+1, calls[0][1])
		}
		e.checks[role.GradeID] = calls[0][1]
	}
	if len(e.checks) == 0 {
		return errors.New("it has no graded check")
	}
	return nil
}

// origin is the position of the teacher's cell from which a student's cell comes, or -1.
func (e *Exercise) origin(cell assignment.Cell) int {
	return slices.IndexFunc(e.cells, func(own assignment.Cell) bool {
		if id := cell.Metadata.GradeID; id != "" {
			return id == own.Metadata.GradeID
		}
		return cell.ID != "" && cell.ID == own.ID
	})
}

// recognise finds the exercise with which a notebook shares the most cells, or else that in its file's name.
func recognise(exercises []*Exercise, file string, cells []assignment.Cell) (best *Exercise) {
	most := 0
	for _, e := range exercises {
		score, tasks := 0, slices.Collect(maps.Values(e.checks))
		if strings.Contains(strings.ToLower(path.Base(file)), strings.ToLower(e.Name)) {
			score++
		}
		for _, cell := range cells {
			if k := e.origin(cell); k >= 0 && e.cells[k].Metadata.GradeID != "" {
				score += 2
			} else if call := checkCall.FindStringSubmatch(string(cell.Source)); call != nil && slices.Contains(tasks, call[1]) {
				score += 2 // some editors drop cells' ids and metadata
			}
		}
		if score > most {
			best, most = e, score
		}
	}
	return best
}

// step is a cell to run.
type step struct {
	name, source string
	check        string // its grade_id, if it is a check
}

// Whatever the student has done to the name "exercise", a check means the package.
const importChecks = `import "github.com/prefbook/prefbook/recsys/exercise"`

// restore lists the student's code up to the last check, with the teacher's cells in place of their copies.
// A deleted check comes back as late as it can, so that it sees the student's own cells, and a deleted
// locked cell as early.
func (e *Exercise) restore(cells []assignment.Cell) (steps []step) {
	origins, placed := make([]int, len(cells)), map[int]bool{}
	for k, cell := range cells {
		origins[k] = e.origin(cell)
	}
	place := func(k int) {
		own := e.cells[k]
		if placed[k] || !own.IsCode() || !own.IsTeachers() {
			return
		}
		placed[k] = true
		s := step{name: "the cell " + own.Metadata.GradeID, source: string(own.Source)}
		if own.Metadata.Grade {
			s.check, s.source = own.Metadata.GradeID, importChecks+"\n"+s.source
		}
		steps = append(steps, s)
	}
	placeLocked := func(from int) {
		for k := from; k < len(e.cells) && !slices.Contains(origins, k); k++ {
			if !e.cells[k].Metadata.Grade {
				place(k)
			}
		}
	}
	placeLocked(0)
	for k, cell := range cells {
		origin := origins[k]
		for earlier := range max(origin, 0) {
			if !slices.Contains(origins, earlier) {
				place(earlier)
			}
		}
		if origin >= 0 && e.cells[origin].IsTeachers() && !placed[origin] {
			place(origin)
		} else if cell.IsCode() {
			steps = append(steps, step{name: fmt.Sprint("cell ", k+1), source: string(cell.Source)})
		}
		if origin >= 0 {
			placeLocked(origin + 1)
		}
	}
	for k := range e.cells {
		place(k)
	}
	for steps[len(steps)-1].check == "" {
		steps = steps[:len(steps)-1]
	}
	return steps
}
