package eval

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/stats"
)

// Reports are several models' results, on the same metrics and folds.
type Reports []*Report

// Typical is the first report whose jobs all finished, or else the first. It describes the folds for all.
func (rs Reports) Typical() *Report {
	return rs[max(slices.IndexFunc(rs, func(r *Report) bool { return r.Err() == nil }), 0)]
}

// Err joins the first failure of each model.
func (rs Reports) Err() error {
	var failures []error
	for _, r := range rs {
		failures = append(failures, r.Err())
	}
	return errors.Join(failures...)
}

// Order lists the models that have a metric, best first.
func (rs Reports) Order(metric string) []int {
	var order []int
	cost := make([]float64, len(rs))
	for m, r := range rs {
		t := r.Find(metric)
		if t == nil || t.Inapplicable {
			continue
		}
		order = append(order, m)
		cost[m] = t.Estimate().Mean
		if !t.LowerIsBetter {
			cost[m] = -cost[m]
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(cost[a], cost[b]) })
	return order
}

// Test is a paired test of one model against another.
type Test struct {
	Model, Against int
	stats.Test
	Holm float64 // P, corrected for all the tests of the metric
}

// Tests makes all the tests of one metric: each model against the baseline, or else each against every worse one.
func (c Comparison) Tests(metric string) []Test {
	rs := c.Reports
	order := rs.Order(metric)
	var tests []Test
	var p []float64
	for x, a := range order {
		for y, b := range order {
			wanted := (c.Baseline == "" && x < y) || (c.Baseline != "" && c.Names[b] == c.Baseline && a != b)
			if !wanted {
				continue
			}
			if e, ok := paired(rs[a].Find(metric), rs[b].Find(metric)); ok {
				tests = append(tests, Test{Model: a, Against: b, Test: e})
				p = append(p, e.P)
			}
		}
	}
	for k, holm := range stats.Holm(p) {
		tests[k].Holm = holm
	}
	return tests
}

// Test is the test of one model against another, whichever way round it was made.
func (c Comparison) Test(model, against, metric string) (Test, error) {
	for m, name := range c.Names {
		if err := c.Reports[m].Err(); err != nil && (name == model || name == against) {
			return Test{}, err
		}
	}
	for _, t := range c.Tests(metric) {
		switch a, b := c.Names[t.Model], c.Names[t.Against]; {
		case a == model && b == against:
			return t, nil
		case a == against && b == model:
			t.Estimate, t.T = stats.Estimate{Mean: -t.Mean, Low: -t.High, High: -t.Low}, -t.T
			return t, nil
		}
	}
	return Test{}, fmt.Errorf("the comparison has no test of %q against %q on %s; its models are %q", model, against, metric, c.Names)
}

// paired tests a − b across the seeds, and the users who have a value in both, if there are any.
func paired(a, b *Tally) (e stats.Test, ok bool) {
	inBoth := func(u int) bool { return a.Weights[u] > 0 && b.Weights[u] > 0 }
	shares := a.sharesWhere(inBoth)
	if len(shares) == 0 {
		return e, false
	}
	return stats.Paired(shares, b.sharesWhere(inBoth), a.Seeds, b.Seeds), true
}
