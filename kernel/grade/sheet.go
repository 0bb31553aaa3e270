package grade

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/prefbook/prefbook/recsys"
)

// What Write puts in its folder.
const (
	SheetFile   = "grades.csv"
	tasksFile   = "tasks.csv"
	feedbackDir = "feedback"
)

// Points is what the paper earned.
func (p *Paper) Points() (total float64) {
	for _, mark := range p.Marks {
		total += mark.Points
	}
	return total
}

// OutOf is the most that a paper can earn.
func (e *Exercise) OutOf() (total float64) {
	for _, cell := range e.cells {
		if e.checks[cell.Metadata.GradeID] != "" {
			total += cell.Metadata.Points
		}
	}
	return total
}

// result is a student's row: the best paper for each exercise, in the exercises' order.
type result struct {
	Name         string
	Papers       []*Paper
	Notes        []string
	Total, OutOf float64
}

func (s *Student) result(exercises []*Exercise) result {
	r := result{Name: s.Name, Notes: slices.Clone(s.Notes)}
	for _, e := range exercises {
		r.OutOf += e.OutOf()
		papers := slices.DeleteFunc(slices.Clone(s.Papers), func(p *Paper) bool { return p.Exercise != e })
		if len(papers) == 0 {
			continue
		}
		best := slices.MaxFunc(papers, func(a, b *Paper) int { return cmp.Compare(a.Points(), b.Points()) })
		r.Papers, r.Total = append(r.Papers, best), r.Total+best.Points()
		if len(papers) > 1 {
			r.Notes = append(r.Notes, fmt.Sprintf("%s: the best of %d copies counts, %s", e.Name, len(papers), best.File))
		}
		if best.Stopped {
			r.Notes = append(r.Notes, e.Name+": a cell passed a limit or crashed")
		}
	}
	return r
}

// Write puts the grade sheet, the marks for each task and a page for each student in dir.
// It leaves out the exercises that nobody handed in.
func Write(dir string, exercises []*Exercise, students []*Student) error {
	exercises = slices.DeleteFunc(slices.Clone(exercises), func(e *Exercise) bool {
		return !slices.ContainsFunc(students, func(s *Student) bool {
			return slices.ContainsFunc(s.Papers, func(p *Paper) bool { return p.Exercise == e })
		})
	})
	if err := os.MkdirAll(filepath.Join(dir, feedbackDir), 0o700); err != nil {
		return err
	}
	var (
		results []result
		errs    []error
	)
	for _, s := range students {
		r := s.result(exercises)
		results, errs = append(results, r), append(errs, writeFeedback(filepath.Join(dir, feedbackDir, s.Name+".html"), r))
	}
	return errors.Join(append(errs,
		recsys.WriteCSV(filepath.Join(dir, SheetFile), sheet(exercises, results)),
		recsys.WriteCSV(filepath.Join(dir, tasksFile), taskSheet(results)))...)
}

func column[Row any](name string, rows []Row, of func(Row) string) series.Series {
	values := make([]string, len(rows))
	for k, row := range rows {
		values[k] = of(row)
	}
	return series.New(values, series.String, name)
}

// points drops the last digits, so that 0.1 + 0.2 points are 0.3.
func points(x float64) string { return strconv.FormatFloat(x, 'g', 10, 64) }

// sheet has an empty cell where a student did not hand an exercise in.
func sheet(exercises []*Exercise, results []result) dataframe.DataFrame {
	columns := []series.Series{column("student", results, func(r result) string { return r.Name })}
	for _, e := range exercises {
		columns = append(columns, column(e.Name, results, func(r result) string {
			if k := slices.IndexFunc(r.Papers, func(p *Paper) bool { return p.Exercise == e }); k >= 0 {
				return points(r.Papers[k].Points())
			}
			return ""
		}))
	}
	return dataframe.New(append(columns,
		column("total", results, func(r result) string { return points(r.Total) }),
		column("out of", results, func(r result) string { return points(r.OutOf) }),
		column("notes", results, func(r result) string { return strings.Join(r.Notes, "; ") }))...)
}

func taskSheet(results []result) dataframe.DataFrame {
	type row struct {
		student, exercise string
		Mark
	}
	var rows []row
	for _, r := range results {
		for _, paper := range r.Papers {
			for _, mark := range paper.Marks {
				rows = append(rows, row{r.Name, paper.Exercise.Name, mark})
			}
		}
	}
	return dataframe.New(
		column("student", rows, func(r row) string { return r.student }),
		column("exercise", rows, func(r row) string { return r.exercise }),
		column("task", rows, func(r row) string { return r.Task }),
		column("points", rows, func(r row) string { return points(r.Points) }),
		column("out of", rows, func(r row) string { return points(r.OutOf) }))
}
