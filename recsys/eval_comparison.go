package recsys

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/eval"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/stats"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// Comparison is the result of Compare. A user's folds are pooled before any interval or test, since
// users are independent of each other and folds are not. A model with a failed job has no mean and no test.
type Comparison struct {
	names   []string
	reports eval.Reports
	compare Compare
	splits  []ratingsSplit         // nil for other kinds of data
	program func() (string, error) // the hash of the code that ran it
}

func (c *Comparison) baseline() int {
	if c.compare.Baseline == "" {
		return eval.NoBaseline
	}
	return slices.Index(c.names, c.compare.Baseline)
}

// PairedTest is a paired t-test of one model against another, across users and any seeds.
type PairedTest struct {
	Difference float64 // the first model's mean less the second's
	Low, High  float64 // its 95% interval
	T, P       float64 // two-sided
	Holm       float64 // P, corrected for all the comparison's tests of this metric
}

// PairedT tests whether a and b, two values for each user, have the same mean.
func PairedT(a, b []float64) (PairedTest, error) {
	if len(a) != len(b) || len(a) < 2 || slices.ContainsFunc(slices.Concat(a, b), scoring.NotFinite) {
		return PairedTest{}, fmt.Errorf("PairedT: got %d and %d values: the lists must be finite and of one length, at least 2", len(a), len(b))
	}
	e := stats.Paired(a, b)
	return PairedTest{e.Mean, e.Low, e.High, e.T, e.P, e.P}, nil
}

func (t PairedTest) String() string {
	return fmt.Sprintf("%+.4f (95%% interval %s), p %s", t.Difference, eval.IntervalText(t.Low, t.High), eval.PText(t.Holm, "= "))
}

// Models lists the models' names, in the order given.
func (c *Comparison) Models() []string { return slices.Clone(c.names) }

// Err is nil if every job finished. Otherwise it has the first error of each model that failed.
func (c *Comparison) Err() error { return c.reports.Err() }

// Mean is a model's value of a metric, or NaN if it was not measured.
func (c *Comparison) Mean(model string, metric Metric) float64 {
	if m := slices.Index(c.names, model); m >= 0 {
		return meanOf(c.reports[m], metric)
	}
	return math.NaN()
}

// Ranking lists the models that have a metric, best first.
func (c *Comparison) Ranking(metric Metric) []string {
	var names []string
	for _, m := range c.reports.Order(metricName(metric)) {
		names = append(names, c.names[m])
	}
	return names
}

// Test is the paired test of one model against another.
func (c *Comparison) Test(model, against string, metric Metric) (PairedTest, error) {
	for m, name := range c.names {
		err := c.reports[m].Err()
		if err != nil && (name == model || name == against) {
			return PairedTest{}, err
		}
	}
	for _, t := range c.reports.Tests(metricName(metric), c.baseline()) {
		switch a, b := c.names[t.Model], c.names[t.Against]; {
		case a == model && b == against:
			return PairedTest{t.Mean, t.Low, t.High, t.T, t.P, t.Holm}, nil
		case a == against && b == model:
			return PairedTest{-t.Mean, -t.High, -t.Low, -t.T, t.P, t.Holm}, nil
		}
	}
	return PairedTest{}, fmt.Errorf("the comparison has no test of %q against %q on %v; its models are %q", model, against, metric, c.names)
}

// Tests lists every paired test: "metric", "model", "against", "difference", "low", "high", "t", "p"
// and "p (Holm)". The correction covers the tests of one metric.
func (c *Comparison) Tests() dataframe.DataFrame {
	metrics, models, others := []string{}, []string{}, []string{}
	var tests []eval.Test
	var differences []stats.Estimate
	for _, tally := range c.reports[0].Tallies {
		for _, t := range c.reports.Tests(tally.Name, c.baseline()) {
			metrics = append(metrics, tally.Name)
			models = append(models, c.names[t.Model])
			others = append(others, c.names[t.Against])
			tests = append(tests, t)
			differences = append(differences, t.Estimate)
		}
	}
	columns := []series.Series{textColumn("metric", metrics), textColumn("model", models), textColumn("against", others)}
	columns = append(columns, estimateColumns("difference", differences)...)
	columns = append(columns,
		columnOf("t", tests, func(t eval.Test) float64 { return t.T }),
		columnOf("p", tests, func(t eval.Test) float64 { return t.P }),
		columnOf("p (Holm)", tests, func(t eval.Test) float64 { return t.Holm }))
	return dataframe.New(columns...)
}

// DataFrame has a row for each model: "model", a column for each metric, and the mean "fit seconds"
// and "predict seconds" of a fit. A metric that does not apply is NaN. If a job failed, there is also "error".
func (c *Comparison) DataFrame() dataframe.DataFrame {
	columns := []series.Series{textColumn("model", c.names)}
	for k, t := range c.reports[0].Tallies {
		columns = append(columns, columnOf(t.Name, c.reports, func(r *eval.Report) float64 { return r.Tallies[k].Estimate().Mean }))
	}
	columns = append(columns,
		columnOf("fit seconds", c.reports, func(r *eval.Report) float64 { return r.MeanSeconds(r.Fitting) }),
		columnOf("predict seconds", c.reports, func(r *eval.Report) float64 { return r.MeanSeconds(r.Predicting) }))
	if c.Err() != nil {
		columns = append(columns, textsOf("error", c.reports, (*eval.Report).Failure))
	}
	return dataframe.New(columns...)
}

// Intervals has a row for each metric and model that has it: "metric", "model", "mean", "low" and "high".
func (c *Comparison) Intervals() dataframe.DataFrame {
	metrics, models := []string{}, []string{}
	var estimates []stats.Estimate
	for k := range c.reports[0].Tallies {
		for m, r := range c.reports {
			t := r.Tallies[k]
			if !t.Inapplicable {
				metrics = append(metrics, t.Name)
				models = append(models, c.names[m])
				estimates = append(estimates, t.Estimate())
			}
		}
	}
	columns := []series.Series{textColumn("metric", metrics), textColumn("model", models)}
	return dataframe.New(append(columns, estimateColumns("mean", estimates)...)...)
}

// PerUser has a row for each model and test user: "model", "user", then the metrics as in Report.PerUser.
func (c *Comparison) PerUser() dataframe.DataFrame {
	var models []string
	for m, r := range c.reports {
		models = append(models, slices.Repeat(c.names[m:m+1], r.Users.Len())...)
	}
	return dataframe.New(append([]series.Series{textColumn("model", models)}, perUserColumns(c.reports...)...)...)
}

// Runs has a row for each job: "model", "fold", "seed" (NaN if there is none), a column for each metric,
// "fit seconds", "predict seconds", whether it was "reused" from the folder, and its "error" or "".
func (c *Comparison) Runs() dataframe.DataFrame {
	var (
		runs          []eval.Run
		models, seeds []string
		folds         []int
		reused        []bool
	)
	for m, r := range c.reports {
		for _, run := range r.Runs {
			runs = append(runs, run)
			models = append(models, c.names[m])
			folds = append(folds, run.Fold+1)
			seeds = append(seeds, cmp.Or(run.Seed, "NaN"))
			reused = append(reused, run.Reused)
		}
	}
	columns := []series.Series{textColumn("model", models), intColumn("fold", folds), series.New(seeds, series.Int, "seed")}
	for k, t := range c.reports[0].Tallies {
		columns = append(columns, columnOf(t.Name, runs, func(r eval.Run) float64 { return r.Value(k) }))
	}
	columns = append(columns,
		columnOf("fit seconds", runs, func(r eval.Run) float64 { return r.Fitting.Seconds() }),
		columnOf("predict seconds", runs, func(r eval.Run) float64 { return r.Predicting.Seconds() }),
		series.New(reused, series.Bool, "reused"),
		textsOf("error", runs, eval.Run.Failure))
	return dataframe.New(columns...)
}

// HTML shows the means, and the tests of the first metric.
func (c *Comparison) HTML() string { return c.card().HTML() }

// String shows the same in plain text.
func (c *Comparison) String() string { return c.card().String() }

func (c *Comparison) card() show.Card { return c.reports.Card(c.names, c.baseline()) }
