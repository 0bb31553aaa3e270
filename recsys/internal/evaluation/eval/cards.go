package eval

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// Card shows one model's results.
func (r *Report) Card() show.Card {
	names := show.Column{Name: "metric"}
	means := show.Column{Name: "mean", Numeric: true}
	intervals := show.Column{Name: "95% interval", Numeric: true}
	for _, t := range r.Tallies {
		e := t.Estimate()
		names.Cells = append(names.Cells, t.Name)
		means.Cells = append(means.Cells, metricText(e.Mean))
		intervals.Cells = append(intervals.Cells, IntervalText(e.Low, e.High))
	}
	return show.Card{Title: r.Size(), Facts: r.facts(), Tables: []show.Table{{Columns: []show.Column{names, means, intervals}}}}
}

func metricText(x float64) string {
	if math.IsNaN(x) {
		return "–"
	}
	return fmt.Sprintf("%.4f", x)
}

// IntervalText spells out an interval, if there is one.
func IntervalText(low, high float64) string {
	if math.IsNaN(low) {
		return "–"
	}
	return metricText(low) + " to " + metricText(high)
}

// PText spells out a p-value. equals goes before one that is given exactly.
func PText(p float64, equals string) string {
	if p < 0.001 {
		return "< 0.001"
	}
	return fmt.Sprintf("%s%.3f", equals, p)
}

// Size says how much was measured.
func (r *Report) Size() string {
	size := fmt.Sprintf("%s held-out %s", show.Count(r.Cases), r.Noun)
	if r.Unit == r.Noun {
		return size
	}
	return fmt.Sprintf("%s of %s %s", size, show.Count(r.Users.Len()), r.Unit)
}

// facts says what each metric looked at, and what it could not.
func (r *Report) facts() (facts []show.Fact) {
	count := func(label string, n int) {
		if n > 0 {
			facts = append(facts, show.Fact{Label: label, Value: show.Count(n)})
		}
	}
	var families [len(candidates)][]string
	var gains []string
	for _, t := range r.Tallies {
		families[t.Task] = append(families[t.Task], t.Name)
		if t.Gain != nil && !slices.Contains(gains, t.Gain(r.Zero)) {
			gains = append(gains, t.Gain(r.Zero))
		}
	}
	for task, family := range families {
		text := "over " + candidates[task]
		if Task(task) == RankHeldOut && gains != nil {
			text += ", with gain " + strings.Join(gains, " or ") + " and ties averaged"
		}
		if family != nil {
			facts = append(facts, show.Fact{Label: strings.Join(family, ", "), Value: text})
		}
	}
	for _, t := range r.Tallies {
		count(fmt.Sprintf("%s left out of %s, without %s", r.Unit, t.Name, t.Needs), t.LeftOut())
	}
	if gains != nil {
		count("held-out lists that no order can get wrong", r.Unrankable)
	}
	count("test "+r.Unit+" not in training", r.UnknownUsers)
	count("test "+r.Noun+" of items not in training", r.UnknownItems)
	return facts
}

// Card shows the models' means, and the tests of the first metric.
func (c Comparison) Card() show.Card {
	rs := c.Reports
	typical := rs.Typical()
	card := show.Card{Title: typical.Size(), Facts: append(typical.facts(), rs.ReuseFacts()...), Tables: []show.Table{rs.meansTable(c.Names)}}
	if typical.Folds() > 1 {
		card.Title += fmt.Sprintf(", in %d folds", typical.Folds())
	}
	tests := c.testsTable()
	if len(tests.Columns[0].Cells) > 0 {
		card.Tables = append(card.Tables, tests)
	}
	return card
}

// ReuseFacts says how many jobs came from a folder, if any did.
func (rs Reports) ReuseFacts() []show.Fact {
	reused, all := 0, 0
	for _, r := range rs {
		for _, run := range r.Runs {
			all++
			if run.Reused {
				reused++
			}
		}
	}
	if reused == 0 {
		return nil
	}
	return []show.Fact{{Label: "jobs found in the folder", Value: show.Count(reused) + " of " + show.Count(all)}}
}

func (rs Reports) repeated() bool {
	return slices.ContainsFunc(rs, func(r *Report) bool { return r.Seeds > 1 })
}

// Across names what the intervals and tests cover.
func (rs Reports) Across() string {
	if rs.repeated() {
		return rs[0].Unit + " and seeds"
	}
	return rs[0].Unit
}

func (rs Reports) meansTable(names []string) show.Table {
	table := show.Table{Columns: []show.Column{{Name: "model", Cells: names}}, Footer: "± spans the 95% interval across " + rs.Across() + ". Times are for one fit."}
	cells := func(cell func(r *Report) string) []string {
		texts := make([]string, len(rs))
		for m, r := range rs {
			texts[m] = cell(r)
		}
		return texts
	}
	column := func(name string, cell func(r *Report) string) {
		table.Columns = append(table.Columns, show.Column{Name: name, Cells: cells(cell), Numeric: true})
	}
	for k, t := range rs[0].Tallies {
		column(t.Name, func(r *Report) string {
			e := r.Tallies[k].Estimate()
			if math.IsNaN(e.High) {
				return metricText(e.Mean)
			}
			return fmt.Sprintf("%.3f ± %.3f", e.Mean, max(e.High-e.Mean, e.Mean-e.Low)) // one end may be at a bound
		})
	}
	if rs.repeated() {
		column("seeds", func(r *Report) string { return show.Count(r.Seeds) })
	}
	column("fit", func(r *Report) string { return secondsText(r.MeanSeconds(r.Fitting)) })
	column("predict", func(r *Report) string { return secondsText(r.MeanSeconds(r.Predicting)) })
	if rs.Err() != nil {
		table.Columns = append(table.Columns, show.Column{Name: "error", Cells: cells((*Report).Failure)})
	}
	return table
}

func secondsText(seconds float64) string {
	if math.IsNaN(seconds) {
		return "–"
	}
	return fmt.Sprintf("%.2f s", seconds)
}

// testsTable shows the first metric's tests that involve the baseline, or else the best model.
func (c Comparison) testsTable() show.Table {
	metric := c.Reports[0].Tallies[0].Name
	columns := []show.Column{{Name: "model"}, {Name: "against"}, {Name: "difference", Numeric: true}, {Name: "95% interval", Numeric: true}, {Name: "p (Holm)", Numeric: true}}
	tests := c.Tests(metric)
	for _, t := range tests {
		if c.Baseline == "" && t.Model != tests[0].Model {
			break
		}
		row := []string{c.Names[t.Model], c.Names[t.Against], fmt.Sprintf("%+.4f", t.Mean), IntervalText(t.Low, t.High), PText(t.Holm, "")}
		for k, cell := range row {
			columns[k].Cells = append(columns[k].Cells, cell)
		}
	}
	return show.Table{Caption: fmt.Sprintf("Paired tests of %s across %s", metric, c.Across()), Columns: columns}
}
