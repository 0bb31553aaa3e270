package grade

import (
	"fmt"
	"slices"

	"github.com/prefbook/prefbook/kernel/assignment"
)

// step is a cell to run.
type step struct {
	name, source string
	mark         *Mark // nil unless it is a check
	notCode      bool  // an answer whose type the student has changed: it fails without running
}

// restore lists the student's code up to the last check, with the teacher's cells in place of their copies.
// A deleted check comes back as late as it can, so that it sees the student's own cells, and a deleted
// locked cell as early. practice has examples for each of the exercise's own tasks.
func (s *Submission) restore(practice map[string]string) (steps []step) {
	given := s.Exercise.handout.Cells
	placed := make([]bool, len(given))
	place := func(origin int) {
		if !placed[origin] && given[origin].IsCode() && given[origin].IsTeachers() {
			placed[origin] = true
			steps = append(steps, s.teachersStep(origin, practice))
		}
	}
	placeDeletedLocked := func(from int) {
		for origin := from; origin < len(given) && !s.has(origin); origin++ {
			if !given[origin].IsCheck() {
				place(origin)
			}
		}
	}

	placeDeletedLocked(0)
	for k, cell := range s.cells {
		origin := s.origins[k]
		for earlier := range max(origin, 0) {
			if !s.has(earlier) && (!given[earlier].IsCheck() || s.isAnswered(earlier, k)) {
				place(earlier)
			}
		}
		switch {
		case origin != added && given[origin].IsTeachers():
			place(origin)
		case cell.IsCode(), origin != added && given[origin].IsCode() && given[origin].Metadata.Solution:
			steps = append(steps, step{name: fmt.Sprint("cell ", k+1), source: string(cell.Source), notCode: !cell.IsCode()})
		}
		if origin != added {
			placeDeletedLocked(origin + 1)
		}
	}
	for origin := range given {
		place(origin)
	}
	for steps[len(steps)-1].mark == nil {
		steps = steps[:len(steps)-1]
	}
	return steps
}

// isAnswered reports whether all the cells that the teacher put before a check come before cell k.
func (s *Submission) isAnswered(check, k int) bool {
	return !slices.ContainsFunc(s.origins[k:], func(origin int) bool { return origin != added && origin < check })
}

func (s *Submission) teachersStep(origin int, practice map[string]string) step {
	cell := s.Exercise.handout.Cells[origin]
	st := step{name: "the cell " + cell.Metadata.GradeID, source: string(cell.Source)}
	if task := cell.Metadata.Examples; task != "" {
		st.source = cell.ExamplesSource(task, practice[task])
	}
	if cell.IsCheck() {
		st.source = assignment.ImportExercise + "\n" + st.source
		st.mark = &s.Marks[slices.Index(s.Exercise.checks(), origin)]
	}
	return st
}
