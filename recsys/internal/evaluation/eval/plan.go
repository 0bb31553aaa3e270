package eval

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/prefbook/prefbook/internal/atomicfile"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
)

// Job is one fit and its measurement.
type Job struct {
	Model, Fold int
	Repeat      int    // counts the model's seeds on the fold, from 0
	Seed        string // the fitter's, in decimal, if it is known
}

// Plan is a comparison, as jobs. Its result does not depend on where they run, or in what order.
type Plan struct {
	Task     string // for the progress bar
	Names    []string
	Seeds    []int // of each model, on each fold
	Measures []Measure
	Folds    []Fold
	Jobs     []Job
	// Fit does the first half of a job.
	Fit func(ctx context.Context, job Job) (Model, error)

	Known     map[Job]*Report // results that are at hand
	Files     map[Job]string  // where finished jobs are kept; one that has no file is always run
	Elsewhere Runner          // nil runs the jobs here
}

// Runner does jobs in any order. It calls done for each, one at a time, with its index and its encoded report.
type Runner func(ctx context.Context, jobs []Job, done func(k int, result []byte, err error)) error

// Label names a job for people.
func (p Plan) Label(job Job) string {
	label := p.Names[job.Model]
	if len(p.Folds) > 1 {
		label += fmt.Sprintf(", fold %d", job.Fold+1)
	}
	if p.Seeds[job.Model] > 1 {
		label += fmt.Sprintf(", run %d", job.Repeat+1)
	}
	return label
}

// NewJobReport checks a fold, and starts the report of one job on it.
func NewJobReport(measures []Measure, fold Fold) (*Report, error) {
	r, err := NewReport(measures, []Fold{fold})
	if err != nil {
		return nil, err
	}
	return r.on(fold).Blank(), nil
}

// on is the shape of a job's report, which numbers the users as its fold does.
func (r *Report) on(fold Fold) *Report {
	shape := *r
	shape.Users = fold.Users()
	return &shape
}

// Measure fits a model, and adds its results on a fold to r.
func (r *Report) Measure(ctx context.Context, fold Fold, fit func() (Model, error)) error {
	start := time.Now()
	model, err := fit()
	if err != nil {
		return err
	}
	r.Fitting += time.Since(start)
	return r.Add(ctx, model, fold)
}

// execution is a plan that is being run.
type execution struct {
	Plan
	blanks   []*Report // the shape of a job's result on each fold
	mergers  []merger  // one for each model
	progress loop.Progress
}

// Run does the jobs, and returns a report for each model. A failed job is an error only if all fail.
func (p Plan) Run(ctx context.Context) (Reports, error) {
	e, err := p.start()
	if err != nil {
		return nil, err
	}
	defer func() {
		e.progress.Finished = true
		e.note(ctx, "")
	}()
	run := e.runHere
	if p.Elsewhere != nil {
		run = e.runElsewhere
	}
	if err := run(ctx, e.reuse()); err != nil {
		return nil, err
	}
	return e.reports()
}

func (p Plan) start() (*execution, error) {
	pooled, err := NewReport(p.Measures, p.Folds)
	if err != nil {
		return nil, err
	}
	e := &execution{Plan: p, progress: loop.Progress{Task: p.Task, Total: len(p.Jobs)}}
	for _, fold := range p.Folds {
		e.blanks = append(e.blanks, pooled.on(fold))
	}
	for _, seeds := range p.Seeds {
		e.mergers = append(e.mergers, newMerger(pooled.Blank(), len(p.Folds), seeds))
	}
	return e, nil
}

// reuse takes the results that are known or in the folder, and lists the other jobs. A damaged file counts as none.
func (e *execution) reuse() (left []Job) {
	for _, job := range e.Jobs {
		if known := e.Known[job]; known != nil {
			e.record(Run{Job: job}, known)
			continue
		}
		result, err := e.kept(job)
		if err != nil {
			left = append(left, job)
			continue
		}
		e.record(Run{Job: job, Reused: true}, result)
	}
	return left
}

func (e *execution) kept(job Job) (*Report, error) {
	if e.Files[job] == "" {
		return nil, fs.ErrNotExist
	}
	encoded, err := os.ReadFile(e.Files[job])
	if err != nil {
		return nil, err
	}
	return e.blanks[job.Fold].decode(encoded)
}

// finish records a job that was run, and keeps it unless it failed.
func (e *execution) finish(job Job, result *Report, failure error) error {
	e.record(Run{Job: job, Err: failure}, result)
	if failure != nil || e.Files[job] == "" {
		return nil
	}
	encoded, err := result.Encode()
	if err != nil {
		return err
	}
	return atomicfile.WriteFile(e.Files[job], encoded)
}

// runHere does jobs one at a time, on the caller's goroutine.
func (e *execution) runHere(ctx context.Context, jobs []Job) error {
	within := loop.Within(ctx, &e.progress)
	for _, job := range jobs {
		e.note(ctx, e.Label(job))
		result := e.blanks[job.Fold].Blank()
		err := result.Measure(within, e.Folds[job.Fold], func() (Model, error) { return e.Fit(within, job) })
		if ctx.Err() != nil { // a model that stops early without saying so must not be kept
			return fmt.Errorf("%s: %w", e.Label(job), ctx.Err())
		}
		if err := e.finish(job, result, err); err != nil {
			return err
		}
	}
	return nil
}

func (e *execution) runElsewhere(ctx context.Context, jobs []Job) error {
	if len(jobs) == 0 {
		return nil
	}
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	finished := make([]bool, len(jobs))
	done := func(k int, encoded []byte, err error) {
		if k < 0 || k >= len(jobs) || finished[k] {
			stop(fmt.Errorf("the cluster returned job %d twice, or was never given it", k))
			return
		}
		finished[k] = true
		var result *Report
		if err == nil {
			result, err = e.blanks[jobs[k].Fold].decode(encoded)
		}
		if err := e.finish(jobs[k], result, err); err != nil {
			stop(err)
		}
		e.note(ctx, e.Label(jobs[k]))
	}
	e.note(ctx, "")
	err := e.Elsewhere(loop.WithListener(running, func(p loop.Progress) { e.note(ctx, p.Note) }), jobs, done)
	switch {
	case running.Err() != nil:
		return context.Cause(running)
	case err == nil && slices.Contains(finished, false):
		return errors.New("the cluster left some jobs undone")
	}
	return err
}

func (e *execution) note(ctx context.Context, note string) {
	e.progress.Note = note
	loop.Report(ctx, e.progress)
}

func (e *execution) record(run Run, result *Report) {
	if run.Err != nil {
		run.Err = fmt.Errorf("%s: %w", e.Label(run.Job), run.Err)
	}
	e.mergers[run.Model].add(run, result)
	e.progress.Done++
}

func (e *execution) reports() (Reports, error) {
	reports := make(Reports, len(e.mergers))
	anyFinished := false
	for m := range reports {
		reports[m] = e.mergers[m].finish()
		anyFinished = anyFinished || slices.ContainsFunc(reports[m].Runs, func(run Run) bool { return run.Err == nil })
	}
	if !anyFinished {
		return nil, reports[0].Err()
	}
	return reports, reports.Typical().CheckMeasured()
}
