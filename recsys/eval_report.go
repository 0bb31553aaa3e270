package recsys

import (
	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/eval"
)

// Report is one model's results. Its intervals are 95% intervals across users.
type Report struct {
	UnknownUsers int // test users with no training rating; they get the population's scores
	UnknownItems int // test ratings of items with no training rating; they can never be recommended

	results *eval.Report
}

// metricName is how the reports know a metric.
func metricName(metric Metric) string {
	if isNil(metric) {
		return ""
	}
	return metric.String()
}

// Mean is a metric's value, or NaN if it was not measured.
func (r *Report) Mean(metric Metric) float64 { return r.results.Mean(metricName(metric)) }

// LeftOut counts the test users for whom a metric is not defined, such as those with no gain at all.
func (r *Report) LeftOut(metric Metric) int {
	if t := r.results.Find(metricName(metric)); t != nil {
		return t.LeftOut()
	}
	return 0
}

// DataFrame has a row for each metric: "metric", "mean", "low", "high", "users" and "candidates".
func (r *Report) DataFrame() dataframe.DataFrame { return r.results.Frame() }

// PerUser has a row for each test user: "user", then a column for each metric that a single user can
// have. A user who was left out of a metric has NaN.
func (r *Report) PerUser() dataframe.DataFrame { return r.results.Alone().PerUser().Drop("model") }

// ByActivity gives each metric for each quarter of the test users, from the least active: "metric",
// "activity" (the range of their training ratings), "users", "mean", "low" and "high".
func (r *Report) ByActivity() dataframe.DataFrame {
	return r.results.Alone().ByActivity().Drop("model")
}

// ByPopularity cuts the items into groups that each hold a quarter of the training ratings, the most
// popular first. It gives their "audience" in training, how many of their ratings were "held out", the
// share of those that the lists found ("recall"), and their "share of the lists". The lists are as long as
// the longest that a metric looked at.
func (r *Report) ByPopularity() dataframe.DataFrame {
	return r.results.Alone().ByPopularity().Drop("model")
}

// HTML shows the results.
func (r *Report) HTML() string { return r.results.Card().HTML() }

// String shows the results in plain text.
func (r *Report) String() string { return r.results.Card().String() }
