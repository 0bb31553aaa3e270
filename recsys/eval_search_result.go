package recsys

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/eval"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/split"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/stats"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// SearchResult is what a Search found. The winner's validation score is optimistic: measure it afresh.
type SearchResult struct {
	Best Fitter

	best     int
	settings []series.Series
	rounds   []round
	scheme   split.Scheme // of the validation
}

func (r *SearchResult) last() round { return r.rounds[len(r.rounds)-1] }

// Err is nil if every job finished. Otherwise it has the first error of each candidate that failed.
func (r *SearchResult) Err() error {
	var failures []error
	for _, round := range r.rounds {
		failures = append(failures, round.comparison.Err())
	}
	return errors.Join(failures...)
}

// Settings spells out the winner's place in the grid, as in "Lambda 10, Rank 16".
func (r *SearchResult) Settings() string {
	var parts []string
	for _, column := range r.settings {
		value := column.Elem(r.best)
		if column.Type() == series.Float {
			parts = append(parts, fmt.Sprintf("%s %g", column.Name, value.Float()))
		} else {
			parts = append(parts, value.String())
		}
	}
	return strings.Join(parts, ", ")
}

// DataFrame has a row for each candidate: a column for each setting that varies (or "model"), then one named
// after the metric, and its 95% interval in "low" and "high". Those are NaN if it failed or was dropped early.
func (r *SearchResult) DataFrame() dataframe.DataFrame {
	last := r.last()
	none := stats.Estimate{Mean: math.NaN(), Low: math.NaN(), High: math.NaN()}
	estimates := slices.Repeat([]stats.Estimate{none}, r.settings[0].Len())
	for m, c := range last.entrants {
		estimates[c] = last.comparison.reports[m].Tallies[0].Estimate()
	}
	return dataframe.New(slices.Concat(r.settings, estimateColumns(last.metric(), estimates))...)
}

// Runs is Comparison.Runs for the search. With DropEarly, each job also has its "round", from 1.
func (r *SearchResult) Runs() dataframe.DataFrame {
	all := r.rounds[0].comparison.Runs()
	if len(r.rounds) == 1 {
		return all
	}
	numbers := slices.Repeat([]int{1}, all.Nrow())
	for k, round := range r.rounds[1:] {
		runs := round.comparison.Runs()
		all = all.RBind(runs)
		numbers = append(numbers, slices.Repeat([]int{k + 2}, runs.Nrow())...)
	}
	return all.Mutate(intColumn("round", numbers))
}

// HTML shows the winner and all the candidates.
func (r *SearchResult) HTML() string { return r.card().HTML() }

// String shows the same in plain text.
func (r *SearchResult) String() string { return r.card().String() }

func (r *SearchResult) card() show.Card {
	title := "Best: " + fitterName(r.Best)
	if _, named := r.Best.(fmt.Stringer); named && r.settings[0].Type() == series.Float {
		title += ", with " + r.Settings()
	}
	var all eval.Reports
	for _, round := range r.rounds {
		all = append(all, round.comparison.reports...)
	}
	facts := []show.Fact{{Label: "validation", Value: r.last().comparison.reports.Typical().Size()}}
	if r.scheme.InOrder() {
		facts = append(facts, show.Fact{Label: "held out", Value: r.scheme.String()})
	}
	rows := r.DataFrame()
	if len(r.rounds) > 1 || r.Err() != nil {
		rows = rows.Mutate(textColumn("note", r.notes()))
	}
	return show.Card{Title: title, Facts: append(facts, all.ReuseFacts()...), Tables: []show.Table{Show(rows).grid("")}}
}

// notes says why each candidate has no score, if it has none.
func (r *SearchResult) notes() []string {
	notes := make([]string, r.settings[0].Len())
	for _, round := range r.rounds {
		for m, c := range round.entrants {
			report := round.comparison.reports[m]
			notes[c] = report.Failure()
			if notes[c] == "" && round.effort != allFits {
				notes[c] = fmt.Sprintf("dropped after %v, at %.4f", round.effort, report.Tallies[0].Estimate().Mean)
			}
		}
	}
	return notes
}
