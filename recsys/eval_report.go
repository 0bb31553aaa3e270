package recsys

import (
	"math"
	"slices"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/eval"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/stats"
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

func meanOf(r *eval.Report, metric Metric) float64 {
	if t := r.Find(metricName(metric)); t != nil {
		return t.Estimate().Mean
	}
	return math.NaN()
}

// Mean is a metric's value, or NaN if it was not measured.
func (r *Report) Mean(metric Metric) float64 { return meanOf(r.results, metric) }

// LeftOut counts the test users for whom a metric is not defined, such as those with no gain at all.
func (r *Report) LeftOut(metric Metric) int {
	if t := r.results.Find(metricName(metric)); t != nil {
		return t.LeftOut()
	}
	return 0
}

// DataFrame has a row for each metric: "metric", "mean", "low", "high", "users" and "candidates".
func (r *Report) DataFrame() dataframe.DataFrame {
	var names, candidates []string
	var estimates []stats.Estimate
	var users []int
	for _, t := range r.results.Tallies {
		names = append(names, t.Name)
		candidates = append(candidates, t.Task.Candidates())
		estimates = append(estimates, t.Estimate())
		users = append(users, r.results.Users.Len()-t.LeftOut())
	}
	columns := []series.Series{textColumn("metric", names)}
	columns = append(columns, estimateColumns("mean", estimates)...)
	columns = append(columns, intColumn("users", users), textColumn("candidates", candidates))
	return dataframe.New(columns...)
}

// columnOf makes a column of one number from each of the rows.
func columnOf[T any](name string, rows []T, number func(T) float64) series.Series {
	return floatColumn(name, each(rows, number))
}

// textsOf makes a column of one text from each of the rows.
func textsOf[T any](name string, rows []T, text func(T) string) series.Series {
	return textColumn(name, each(rows, text))
}

// estimateColumns makes the named column of means, and "low" and "high".
func estimateColumns(name string, estimates []stats.Estimate) []series.Series {
	return []series.Series{
		columnOf(name, estimates, func(e stats.Estimate) float64 { return e.Mean }),
		columnOf("low", estimates, func(e stats.Estimate) float64 { return e.Low }),
		columnOf("high", estimates, func(e stats.Estimate) float64 { return e.High }),
	}
}

// PerUser has a row for each test user: "user", then a column for each metric that a single user can
// have. A user who was left out of a metric has NaN.
func (r *Report) PerUser() dataframe.DataFrame {
	return dataframe.New(perUserColumns(r.results)...)
}

// perUserColumns stacks reports on the same metrics and folds.
func perUserColumns(reports ...*eval.Report) []series.Series {
	columns := []series.Series{textColumn("user", slices.Repeat(reports[0].Users.Names(), len(reports)))}
	for k, t := range reports[0].Tallies {
		if t.OfUser == nil {
			continue
		}
		var stacked []float64
		for _, r := range reports {
			stacked = append(stacked, r.Tallies[k].PerUser()...)
		}
		columns = append(columns, floatColumn(t.Name, stacked))
	}
	return columns
}

// HTML shows the results.
func (r *Report) HTML() string { return r.results.Card().HTML() }

// String shows the results in plain text.
func (r *Report) String() string { return r.results.Card().String() }
