package eval

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/stats"
	"github.com/prefbook/prefbook/recsys/internal/output/gota"
)

// The types Report and Comparison of package recsys describe these frames.

// Mean is the value of the metric with the given name, or NaN if it was not measured.
func (r *Report) Mean(metric string) float64 {
	if t := r.Find(metric); t != nil {
		return t.Estimate().Mean
	}
	return math.NaN()
}

// EstimateColumns makes the named column of means, and "low" and "high".
func EstimateColumns[Row any](name string, rows []Row, of func(Row) stats.Estimate) []series.Series {
	estimates := make([]stats.Estimate, len(rows))
	for k, row := range rows {
		estimates[k] = of(row)
	}
	return []series.Series{
		gota.Of(name, estimates, func(e stats.Estimate) float64 { return e.Mean }),
		gota.Of("low", estimates, func(e stats.Estimate) float64 { return e.Low }),
		gota.Of("high", estimates, func(e stats.Estimate) float64 { return e.High }),
	}
}

// Frame has a row for each metric.
func (r *Report) Frame() dataframe.DataFrame {
	columns := []series.Series{gota.Of("metric", r.Tallies, func(t Tally) string { return t.Name })}
	columns = append(columns, EstimateColumns("mean", r.Tallies, func(t Tally) stats.Estimate { return t.Estimate() })...)
	return dataframe.New(append(columns,
		gota.Of("users", r.Tallies, func(t Tally) int { return r.Users.Len() - t.LeftOut() }),
		gota.Of("candidates", r.Tallies, func(t Tally) string { return candidates[t.Task] }))...)
}

// Comparison is several models' reports, under their names.
type Comparison struct {
	Reports
	Names    []string
	Baseline string // the model that the others are tested against; with none, every pair is tested
}

// Alone is a report as a comparison of one model. Its frames have a "model" that says nothing.
func (r *Report) Alone() Comparison { return Comparison{Reports: Reports{r}, Names: []string{""}} }

// entry is a row of a frame about one model and metric.
type entry[T any] struct {
	model, metric string
	value         T
}

func modelsOf[T any](rows []entry[T]) series.Series {
	return gota.Of("model", rows, func(e entry[T]) string { return e.model })
}

func metricsOf[T any](rows []entry[T]) series.Series {
	return gota.Of("metric", rows, func(e entry[T]) string { return e.metric })
}

// Means has a row for each model.
func (c Comparison) Means() dataframe.DataFrame {
	columns := []series.Series{gota.Text("model", c.Names)}
	for k, t := range c.Reports[0].Tallies {
		columns = append(columns, gota.Of(t.Name, c.Reports, func(r *Report) float64 { return r.Tallies[k].Estimate().Mean }))
	}
	columns = append(columns,
		gota.Of("fit seconds", c.Reports, func(r *Report) float64 { return r.MeanSeconds(r.Fitting) }),
		gota.Of("predict seconds", c.Reports, func(r *Report) float64 { return r.MeanSeconds(r.Predicting) }))
	if c.Err() != nil {
		columns = append(columns, gota.Of("error", c.Reports, (*Report).Failure))
	}
	return dataframe.New(columns...)
}

// Intervals has a row for each metric, and each model that has it.
func (c Comparison) Intervals() dataframe.DataFrame {
	type row = entry[stats.Estimate]
	var rows []row
	for k := range c.Reports[0].Tallies {
		for m, r := range c.Reports {
			if t := r.Tallies[k]; !t.Inapplicable {
				rows = append(rows, row{c.Names[m], t.Name, t.Estimate()})
			}
		}
	}
	estimates := EstimateColumns("mean", rows, func(r row) stats.Estimate { return r.value })
	return dataframe.New(append([]series.Series{metricsOf(rows), modelsOf(rows)}, estimates...)...)
}

// TestsFrame has a row for each paired test.
func (c Comparison) TestsFrame() dataframe.DataFrame {
	type row = entry[Test]
	var rows []row
	for _, tally := range c.Reports[0].Tallies {
		for _, t := range c.Tests(tally.Name) {
			rows = append(rows, row{c.Names[t.Model], tally.Name, t})
		}
	}
	columns := []series.Series{metricsOf(rows), modelsOf(rows), gota.Of("against", rows, func(r row) string { return c.Names[r.value.Against] })}
	columns = append(columns, EstimateColumns("difference", rows, func(r row) stats.Estimate { return r.value.Estimate })...)
	return dataframe.New(append(columns,
		gota.Of("t", rows, func(r row) float64 { return r.value.T }),
		gota.Of("p", rows, func(r row) float64 { return r.value.P }),
		gota.Of("p (Holm)", rows, func(r row) float64 { return r.value.Holm }))...)
}

// PerUser has a row for each model and test user.
func (c Comparison) PerUser() dataframe.DataFrame {
	first := c.Reports[0]
	var models []string
	for _, name := range c.Names {
		models = append(models, slices.Repeat([]string{name}, first.Users.Len())...)
	}
	columns := []series.Series{gota.Text("model", models), gota.Text("user", slices.Repeat(first.Users.Names(), len(c.Names)))}
	for k, t := range first.Tallies {
		if t.OfUser == nil {
			continue
		}
		var stacked []float64
		for _, r := range c.Reports {
			stacked = append(stacked, r.Tallies[k].PerUser()...)
		}
		columns = append(columns, gota.Floats(t.Name, stacked))
	}
	return dataframe.New(columns...)
}

// Runs has a row for each job.
func (c Comparison) Runs() dataframe.DataFrame {
	var runs []Run
	var seeds []string
	for _, r := range c.Reports {
		runs = append(runs, r.Runs...)
	}
	for _, run := range runs {
		seeds = append(seeds, cmp.Or(run.Seed, "NaN"))
	}
	columns := []series.Series{
		gota.Of("model", runs, func(r Run) string { return c.Names[r.Model] }),
		gota.Of("fold", runs, func(r Run) int { return r.Fold + 1 }),
		series.New(seeds, series.Int, "seed"),
	}
	for k, t := range c.Reports[0].Tallies {
		columns = append(columns, gota.Of(t.Name, runs, func(r Run) float64 { return r.Value(k) }))
	}
	return dataframe.New(append(columns,
		gota.Of("fit seconds", runs, func(r Run) float64 { return r.Fitting.Seconds() }),
		gota.Of("predict seconds", runs, func(r Run) float64 { return r.Predicting.Seconds() }),
		gota.Of("reused", runs, func(r Run) bool { return r.Reused }),
		gota.Of("error", runs, Run.Failure))...)
}

func rangeText(fewest, most int) string {
	if fewest == most {
		return fmt.Sprint(most)
	}
	return fmt.Sprintf("%d–%d", fewest, most)
}

// ByActivity has a row for each model, metric and quarter of the users.
func (c Comparison) ByActivity() dataframe.DataFrame {
	type row = entry[userGroup]
	var rows []row
	for m, r := range c.Reports {
		for _, t := range r.Tallies {
			for _, group := range r.byActivity(&t) {
				rows = append(rows, row{c.Names[m], t.Name, group})
			}
		}
	}
	columns := []series.Series{
		modelsOf(rows), metricsOf(rows),
		gota.Of("activity", rows, func(r row) string { return rangeText(r.value.Fewest, r.value.Most) }),
		gota.Of("users", rows, func(r row) int { return r.value.Users }),
	}
	return dataframe.New(append(columns, EstimateColumns("mean", rows, func(r row) stats.Estimate { return r.value.Estimate })...)...)
}

// ByPopularity has a row for each model and quarter of the items.
func (c Comparison) ByPopularity() dataframe.DataFrame {
	if c.Typical().Groups == nil {
		return gota.Failed("ByPopularity needs lists: measure a metric of the whole catalogue, such as Recall{}")
	}
	type row struct {
		ItemGroup
		model, allOffered int
	}
	var rows []row
	for m, r := range c.Reports {
		offered := 0
		for _, group := range r.Groups {
			offered += group.Offered
		}
		for _, group := range r.Groups {
			if group.Most > 0 {
				rows = append(rows, row{group, m, offered})
			}
		}
	}
	return dataframe.New(
		gota.Of("model", rows, func(r row) string { return c.Names[r.model] }),
		gota.Of("audience", rows, func(r row) string { return rangeText(r.Fewest, r.Most) }),
		gota.Of("held out", rows, func(r row) int { return r.HeldOut / c.Reports[r.model].Seeds }),
		gota.Of("recall", rows, func(r row) float64 { return float64(r.Hits) / float64(max(r.HeldOut, 1)) }),
		gota.Of("share of the lists", rows, func(r row) float64 { return float64(r.Offered) / float64(max(r.allOffered, 1)) }))
}
