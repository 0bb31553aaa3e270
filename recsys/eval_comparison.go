package recsys

import (
	"fmt"
	"math"
	"slices"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/eval"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/stats"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// Comparison is the result of Compare. A user's folds are pooled before any interval or test, since
// users are independent of each other and folds are not. A model with a failed job has no mean and no test.
type Comparison struct {
	results eval.Comparison
	compare Compare
	splits  []ratingsSplit         // nil for other kinds of data
	program func() (string, error) // the hash of the code that ran it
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
func (c *Comparison) Models() []string { return slices.Clone(c.results.Names) }

// Err is nil if every job finished. Otherwise it has the first error of each model that failed.
func (c *Comparison) Err() error { return c.results.Err() }

// Mean is a model's value of a metric, or NaN if it was not measured.
func (c *Comparison) Mean(model string, metric Metric) float64 {
	if m := slices.Index(c.results.Names, model); m >= 0 {
		return c.results.Reports[m].Mean(metricName(metric))
	}
	return math.NaN()
}

// Ranking lists the models that have a metric, best first.
func (c *Comparison) Ranking(metric Metric) []string {
	return each(c.results.Order(metricName(metric)), func(m int) string { return c.results.Names[m] })
}

// Test is the paired test of one model against another.
func (c *Comparison) Test(model, against string, metric Metric) (PairedTest, error) {
	t, err := c.results.Test(model, against, metricName(metric))
	return PairedTest{t.Mean, t.Low, t.High, t.T, t.P, t.Holm}, err
}

// Tests lists every paired test: "metric", "model", "against", "difference", "low", "high", "t", "p"
// and "p (Holm)". The correction covers the tests of one metric.
func (c *Comparison) Tests() dataframe.DataFrame { return c.results.TestsFrame() }

// DataFrame has a row for each model: "model", a column for each metric, and the mean "fit seconds"
// and "predict seconds" of a fit. A metric that does not apply is NaN. If a job failed, there is also "error".
func (c *Comparison) DataFrame() dataframe.DataFrame { return c.results.Means() }

// Intervals has a row for each metric and model that has it: "metric", "model", "mean", "low" and "high".
func (c *Comparison) Intervals() dataframe.DataFrame { return c.results.Intervals() }

// PerUser has a row for each model and test user: "model", "user", then the metrics as in Report.PerUser.
func (c *Comparison) PerUser() dataframe.DataFrame { return c.results.PerUser() }

// Runs has a row for each job: "model", "fold", "seed" (NaN if there is none), a column for each metric,
// "fit seconds", "predict seconds", whether it was "reused" from the folder, and its "error" or "".
func (c *Comparison) Runs() dataframe.DataFrame { return c.results.Runs() }

// ByActivity is Report.ByActivity for every "model". Its intervals cover users, and not seeds.
func (c *Comparison) ByActivity() dataframe.DataFrame { return c.results.ByActivity() }

// ByPopularity is Report.ByPopularity for every "model".
func (c *Comparison) ByPopularity() dataframe.DataFrame { return c.results.ByPopularity() }

// HTML shows the means, and the tests of the first metric.
func (c *Comparison) HTML() string { return c.card().HTML() }

// String shows the same in plain text.
func (c *Comparison) String() string { return c.card().String() }

func (c *Comparison) card() show.Card { return c.results.Card() }
