package eval

import (
	"cmp"
	"errors"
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

// NoBaseline asks Tests for every pair.
const NoBaseline = -1

// Tests makes all the tests of one metric: each model against the baseline, or else each against every worse one.
func (rs Reports) Tests(metric string, baseline int) []Test {
	order := rs.Order(metric)
	var tests []Test
	var p []float64
	for x, a := range order {
		for y, b := range order {
			wanted := (baseline == NoBaseline && x < y) || (b == baseline && a != b)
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

// paired tests a − b across the seeds, and the users who have a value in both, if there are any.
func paired(a, b *Tally) (e stats.Test, ok bool) {
	inBoth := func(u int) bool { return a.Weights[u] > 0 && b.Weights[u] > 0 }
	shares := a.sharesWhere(inBoth)
	if len(shares) == 0 {
		return e, false
	}
	return stats.Paired(shares, b.sharesWhere(inBoth), a.Seeds, b.Seeds), true
}
