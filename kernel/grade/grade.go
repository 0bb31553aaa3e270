// Package grade marks students' notebooks, and writes a grade sheet and feedback pages.
//
// A notebook runs in a kernel process of its own, but its checks run here. That process is sent inputs
// and returns results, so nothing that it prints, redefines or reports earns a mark but right answers.
package grade

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/prefbook/prefbook/kernel/internal/exam"
	"github.com/prefbook/prefbook/recsys/exercise"
)

// Grader runs submissions.
type Grader struct {
	Kernel       string // the binary
	CellTime     time.Duration
	NotebookTime time.Duration
	Memory       int64 // bytes, for each notebook
	Jobs         int   // notebooks at a time
	Done         func(*Paper)
}

// Mark is the result of one check.
type Mark struct {
	Task          string
	Points, OutOf float64
	Feedback      string

	id string
}

// Grade fills in the marks of every paper. Nothing that a submission does is an error here.
func (g Grader) Grade(ctx context.Context, students []*Student) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(g.Jobs)
	for _, student := range students {
		for _, paper := range student.Papers {
			group.Go(func() error {
				s := sitting{Grader: g, paper: paper}
				if err := s.sit(ctx); err != nil || ctx.Err() != nil {
					return cmp.Or(context.Cause(ctx), err)
				}
				g.Done(paper)
				return nil
			})
		}
	}
	return group.Wait()
}

// sitting is the grading of one paper.
type sitting struct {
	Grader
	paper   *Paper
	end     time.Time
	process *process // nil until it is started, and after it is stopped
	history []step   // the cells that bring a new process to where the last one was
}

func (s *sitting) sit(ctx context.Context) error {
	paper := s.paper
	for _, cell := range paper.Exercise.cells {
		if task, ok := paper.Exercise.checks[cell.Metadata.GradeID]; ok {
			paper.Marks = append(paper.Marks, Mark{Task: task, OutOf: cell.Metadata.Points, Feedback: "Not reached.", id: cell.Metadata.GradeID})
		}
	}
	if paper.Unread {
		return nil
	}
	defer s.stop()
	s.end = time.Now().Add(s.NotebookTime)
	for steps := paper.Exercise.restore(paper.cells); len(steps) > 0 && ctx.Err() == nil; {
		if time.Now().After(s.end) {
			paper.Problems = append(paper.Problems, fmt.Sprintf("The notebook was still running after %v, and the rest of it was left out.", s.NotebookTime))
			paper.Stopped = true
			break
		}
		if s.process == nil {
			var err error
			if s.process, err = start(ctx, s.Kernel, s.Memory); err != nil {
				return err
			}
			steps, s.history = slices.Concat(s.history, steps), nil
		}
		s.take(ctx, steps[0])
		steps = steps[1:]
	}
	return nil
}

func (s *sitting) stop() (cause string) {
	if s.process != nil {
		cause, s.process = s.process.stop(), nil
	}
	return cause
}

// take runs a cell. One that loops or kills the kernel is dropped, and the others carry on without it.
func (s *sitting) take(ctx context.Context, cell step) {
	mark := &Mark{}
	if cell.check != "" {
		mark = &s.paper.Marks[slices.IndexFunc(s.paper.Marks, func(m Mark) bool { return m.id == cell.check })]
		mark.Feedback = ""
	}
	allowed := min(s.CellTime, time.Until(s.end))
	s.process.allow(time.Now().Add(allowed))
	failure, err := s.run(ctx, cell, mark)
	if err != nil {
		cause := s.stop()
		if errors.Is(err, os.ErrDeadlineExceeded) {
			cause = fmt.Sprintf("it was still running after %v. Is there an endless loop?", allowed.Round(100*time.Millisecond))
		}
		failure = fmt.Sprintf("Stopped %s: %s", cell.name, cause)
		s.paper.Stopped = true
	} else if cell.check == "" {
		s.history = append(s.history, cell)
	}
	failure = fmt.Sprintf("%.*s", longestMessage, failure)
	if cell.check != "" {
		mark.Feedback = cmp.Or(mark.Feedback, failure, "The check did not run.")
	} else if failure != "" && len(s.paper.Problems) < mostProblems && !slices.Contains(s.paper.Problems, failure) {
		s.paper.Problems = append(s.paper.Problems, failure)
	}
}

const (
	longestMessage = 10_000
	mostProblems   = 20
)

// run returns the cell's own failure, or an error if the process is of no further use.
// It takes up one offer: the first, in a check cell, of the function for that check's task.
func (s *sitting) run(ctx context.Context, cell step, mark *Mark) (failure string, err error) {
	report, err := s.process.exchange(exam.Order{Name: cell.name, Cell: cell.source})
	for err == nil && !report.Finished {
		if cell.check != "" && report.Offer == mark.Task && mark.Feedback == "" {
			if err := s.examine(ctx, mark); err != nil {
				return "", err
			}
		}
		report, err = s.process.exchange(exam.Order{})
	}
	return report.Failure, err
}

func (s *sitting) examine(ctx context.Context, mark *Mark) (broken error) {
	pass, wrong := exercise.Mark(ctx, mark.Task, func(question []byte) ([]byte, error) {
		var report exam.Report
		if report, broken = s.process.exchange(exam.Order{Question: question}); report.Finished {
			broken = errors.New("the cell ended before its check did")
		}
		return report.Answer, broken
	})
	switch {
	case broken != nil:
		return broken
	case wrong != nil:
		mark.Feedback = fmt.Sprintf("%.*s", longestMessage, wrong)
	default:
		mark.Points, mark.Feedback = mark.OutOf, pass.String()
	}
	return nil
}
