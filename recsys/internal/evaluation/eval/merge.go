package eval

import (
	"fmt"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/stats"
)

// Run is what is kept of a job once its users' values are merged.
type Run struct {
	Job
	Values, Weights     []float64 // of each metric: its value on the fold, and the sum of the users' weights
	Fitting, Predicting time.Duration
	Reused              bool  // it came from the folder
	Err                 error `json:"-"`
}

// Value is the job's value of metric k, or NaN.
func (r Run) Value(k int) float64 {
	if r.Err != nil || r.Weights[k] == 0 {
		return math.NaN()
	}
	return r.Values[k]
}

// Failure is the text of the job's error, or "".
func (r Run) Failure() string {
	if r.Err == nil {
		return ""
	}
	return r.Err.Error()
}

func (r *Run) summarise(result *Report) {
	r.Fitting = result.Fitting
	r.Predicting = result.Predicting
	r.Values = make([]float64, len(result.Tallies))
	r.Weights = make([]float64, len(result.Tallies))
	for k, t := range result.Tallies {
		if len(t.Overall) > 0 {
			r.Values[k] = t.Overall[0]
			r.Weights[k] = 1
			continue
		}
		r.Weights[k] = floats.Sum(t.Weights)
		if r.Weights[k] > 0 {
			r.Values[k] = t.Finish(floats.Sum(t.Totals) / r.Weights[k])
		}
	}
}

// merger adds up one model's jobs in a fixed order, so that rounding does not depend on which came first.
type merger struct {
	report  *Report
	merged  int             // how many of the report's runs
	waiting map[int]*Report // results that came before their turn
}

func newMerger(report *Report, folds, seeds int) merger {
	report.Seeds = seeds
	report.Runs = make([]Run, folds*seeds)
	return merger{report: report, waiting: map[int]*Report{}}
}

func (m *merger) add(run Run, result *Report) {
	if run.Err == nil {
		run.summarise(result)
	}
	turn := run.Fold*m.report.Seeds + run.Repeat
	m.report.Runs[turn] = run
	m.waiting[turn] = result
	for {
		result, arrived := m.waiting[m.merged]
		if !arrived {
			return
		}
		next := m.report.Runs[m.merged]
		if next.Err == nil {
			m.report.merge(result, next.Repeat)
		}
		delete(m.waiting, m.merged)
		m.merged++
	}
}

func (r *Report) merge(result *Report, repeat int) {
	if repeat == 0 {
		r.add(result.Counts)
	}
	r.Zero = result.Zero
	r.Fitting += result.Fitting
	r.Predicting += result.Predicting
	r.addGroups(result.Groups)
	pooled := r.Users.FindAll(result.Users.Names())
	for u, at := range pooled {
		r.Activity[at] = max(r.Activity[at], result.Activity[u])
	}
	for k, more := range result.Tallies {
		t := &r.Tallies[k]
		t.Inapplicable = more.Inapplicable
		t.Overall = append(t.Overall, more.Overall...)
		for u, at := range pooled {
			t.Totals[at] += more.Totals[u]
			t.Weights[at] += more.Weights[u]
		}
	}
}

func (m *merger) finish() *Report {
	r := m.report
	if r.Err() == nil {
		r.estimateSeeds()
		return r
	}
	// A mean over fewer folds than the others' could not be compared with theirs.
	failed := r.Blank()
	failed.Counts = r.Counts
	failed.Seeds = r.Seeds
	failed.Runs = r.Runs
	for k := range failed.Tallies {
		failed.Tallies[k].Inapplicable = true
	}
	return failed
}

// estimateSeeds finds how far each metric moves with the seeds.
func (r *Report) estimateSeeds() {
	for k := range r.Tallies {
		values := make([][]float64, r.Folds())
		weights := make([]float64, r.Folds())
		for _, run := range r.Runs {
			values[run.Fold] = append(values[run.Fold], run.Values[k])
			weights[run.Fold] += run.Weights[k]
		}
		r.Tallies[k].Seeds = stats.Seeds(values, weights)
	}
}

// Folds counts the folds of a comparison.
func (r *Report) Folds() int { return len(r.Runs) / r.Seeds }

// MeanSeconds shares a time out among the jobs. It is NaN if one failed.
func (r *Report) MeanSeconds(total time.Duration) float64 {
	if r.Err() != nil {
		return math.NaN()
	}
	return total.Seconds() / float64(len(r.Runs))
}

func (r *Report) failed() []Run {
	return slices.DeleteFunc(slices.Clone(r.Runs), func(run Run) bool { return run.Err == nil })
}

// Err is the error of the first job that failed.
func (r *Report) Err() error {
	if failed := r.failed(); len(failed) > 0 {
		return failed[0].Err
	}
	return nil
}

// Failure is the text for the model's row, or "".
func (r *Report) Failure() string {
	failed := r.failed()
	if len(failed) == 0 {
		return ""
	}
	return fmt.Sprintf("%d of %d jobs failed: %v", len(failed), len(r.Runs), failed[0].Err)
}
