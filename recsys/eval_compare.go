package recsys

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/prefbook/prefbook/internal/nearest"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/eval"
	"github.com/prefbook/prefbook/recsys/internal/output/settings"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// Compare fits several models on the same folds, measures them, and tests their differences.
type Compare struct {
	Models   []Fitter // see Named and FitFunc
	Metrics  []Metric // default as in Evaluate; a model that only ranks gets no MAE or RMSE
	Baseline string   // test the others against the model of this name alone; default every pair

	// Seeds is how many times a fitter that has a Seed is fitted on each fold: by default 3 on one split, and 2
	// on several folds. With 1, it keeps its own seed, and the intervals and tests cover only the users.
	Seeds int `max:"1000"`

	Folder  string  // keeps each finished job, so that a rerun does only what is left
	Cluster Cluster // runs the jobs, as cluster.Dask(address) does; by default they run in this process
}

// Run compares the models on one split, or on folds: Run(ctx, split) or Run(ctx, folds...).
// Without a Cluster, it fits one model at a time, on the caller's goroutine. Unless every job fails,
// a failure is not an error here: it is shown in its model's row, and by the comparison's Err.
func (c Compare) Run(ctx context.Context, folds ...Split) (*Comparison, error) {
	return c.run(ctx, "Compare", Folds(folds).folds())
}

// run compares on any kind of data. task names the caller, in errors and on the progress bar.
func (c Compare) run(ctx context.Context, task string, folds []fold) (*Comparison, error) {
	return c.resume(ctx, task, folds, nil)
}

// resume is run, given the results of some models' first jobs, by name.
func (c Compare) resume(ctx context.Context, task string, folds []fold, first map[string]*eval.Report) (*Comparison, error) {
	if len(c.Metrics) == 0 && len(folds) > 0 {
		c.Metrics = []Metric{folds[0].metric}
	}
	plan, err := c.plan(task, folds)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", task, err)
	}
	plan.Known = map[eval.Job]*eval.Report{}
	for _, job := range plan.Jobs {
		if job.Fold == 0 && job.Repeat == 0 {
			plan.Known[job] = first[plan.Names[job.Model]]
		}
	}
	reports, err := plan.Run(ctx)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", task, err)
	}
	result := &Comparison{results: eval.Comparison{Reports: reports, Names: plan.Names, Baseline: c.Baseline}, compare: c.setup(), program: store.ProgramHash}
	for _, f := range folds {
		if split, ok := f.source.(ratingsSplit); ok {
			result.splits = append(result.splits, split)
		}
	}
	return result, nil
}

func (c Compare) check(names []string, folds []fold) error {
	switch {
	case len(c.Models) == 0:
		return errors.New("there are no models")
	case len(folds) == 0:
		return eval.ErrNoSplit
	case c.Baseline != "" && !slices.Contains(names, c.Baseline):
		return fmt.Errorf("the baseline %q%s is not among the models %q", c.Baseline, nearest.Hint(c.Baseline, names), names)
	}
	return settings.Check(c)
}

func (c Compare) plan(task string, folds []fold) (eval.Plan, error) {
	plan := eval.Plan{Task: task, Names: fitterNames(c.Models)}
	err := c.check(plan.Names, folds)
	if err != nil {
		return plan, err
	}
	plan.Measures, err = measuresOf(c.Metrics, folds[0].metric)
	if err != nil {
		return plan, err
	}
	for _, model := range c.Models {
		plan.Seeds = append(plan.Seeds, c.seedsOf(model, len(folds)))
	}
	fitters := map[eval.Job]Fitter{}
	for f := range folds {
		plan.Folds = append(plan.Folds, folds[f].Fold)
		for m, model := range c.Models {
			for repeat := range plan.Seeds[m] {
				fitter, seed := seeded(model, eval.Draw(f, repeat, plan.Seeds[m]))
				job := eval.Job{Model: m, Fold: f, Repeat: repeat, Seed: seed}
				plan.Jobs = append(plan.Jobs, job)
				fitters[job] = fitter
			}
		}
	}
	plan.Fit = func(ctx context.Context, job eval.Job) (eval.Model, error) {
		return folds[job.Fold].fitted(ctx, fitters[job], c.Metrics[0])
	}
	err = c.place(&plan, folds, fitters)
	return plan, err
}

// fitted fits anyone's fitter on the fold's training data, to be measured by the metric.
func (f fold) fitted(ctx context.Context, fitter Fitter, metric Metric) (eval.Model, error) {
	ctx = context.WithValue(ctx, comparedBy{}, metric)
	model, err := guarded(ctx, fitter, func() (Model, error) { return f.fit(ctx, fitter) })
	if err != nil {
		return eval.Model{}, err
	}
	return f.measurable(ctx, model)
}
