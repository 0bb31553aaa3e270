package recsys

import (
	"fmt"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/eval"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/stats"
)

// ByActivity gives each metric for each quarter of the test users, from the least active: "metric",
// "activity" (the range of their training ratings), "users", "mean", "low" and "high".
func (r *Report) ByActivity() dataframe.DataFrame {
	return byActivity([]string{""}, r.results).Drop("model")
}

// ByActivity is Report.ByActivity for every "model". Its intervals cover users, and not seeds.
func (c *Comparison) ByActivity() dataframe.DataFrame { return byActivity(c.names, c.reports...) }

func byActivity(names []string, reports ...*eval.Report) dataframe.DataFrame {
	models, metrics, ranges := []string{}, []string{}, []string{}
	users := []int{}
	var estimates []stats.Estimate
	for m, r := range reports {
		for _, t := range r.Tallies {
			for _, group := range r.ByActivity(&t) {
				models = append(models, names[m])
				metrics = append(metrics, t.Name)
				ranges = append(ranges, rangeText(group.Fewest, group.Most))
				users = append(users, group.Users)
				estimates = append(estimates, group.Estimate)
			}
		}
	}
	columns := []series.Series{textColumn("model", models), textColumn("metric", metrics), textColumn("activity", ranges), intColumn("users", users)}
	return dataframe.New(append(columns, estimateColumns("mean", estimates)...)...)
}

func rangeText(fewest, most int) string {
	if fewest == most {
		return fmt.Sprint(most)
	}
	return fmt.Sprintf("%d–%d", fewest, most)
}

// ByPopularity cuts the items into groups that each hold a quarter of the training ratings, the most
// popular first. It gives their "audience" in training, how many of their ratings were "held out", the
// share of those that the lists found ("recall"), and their "share of the lists". The lists are as long as
// the longest that a metric looked at.
func (r *Report) ByPopularity() dataframe.DataFrame {
	return byPopularity([]string{""}, r.results).Drop("model")
}

// ByPopularity is Report.ByPopularity for every "model".
func (c *Comparison) ByPopularity() dataframe.DataFrame { return byPopularity(c.names, c.reports...) }

func byPopularity(names []string, reports ...*eval.Report) dataframe.DataFrame {
	if eval.Reports(reports).Typical().Groups == nil {
		return failedFrame("ByPopularity needs lists: measure a metric of the whole catalogue, such as Recall{}")
	}
	var (
		models, ranges  []string
		heldOut         []int
		recalls, shares []float64
	)
	for m, r := range reports {
		offered := 0
		for _, group := range r.Groups {
			offered += group.Offered
		}
		for _, group := range r.Groups {
			if group.Most == 0 {
				continue
			}
			models = append(models, names[m])
			ranges = append(ranges, rangeText(group.Fewest, group.Most))
			heldOut = append(heldOut, group.HeldOut/r.Seeds)
			recalls = append(recalls, float64(group.Hits)/float64(max(group.HeldOut, 1)))
			shares = append(shares, float64(group.Offered)/float64(max(offered, 1)))
		}
	}
	return dataframe.New(textColumn("model", models), textColumn("audience", ranges), intColumn("held out", heldOut),
		floatColumn("recall", recalls), floatColumn("share of the lists", shares))
}
