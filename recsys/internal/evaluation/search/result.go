package search

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/eval"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/stats"
	"github.com/prefbook/prefbook/recsys/internal/output/gota"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// Result is what a search found.
type Result struct {
	Best     int // among the candidates
	settings []series.Series
	rounds   []round
}

func (r *Result) last() round { return r.rounds[len(r.rounds)-1] }

// Err is nil if every job finished. Otherwise it has the first error of each candidate that failed.
func (r *Result) Err() error {
	var failures []error
	for _, round := range r.rounds {
		failures = append(failures, round.Err())
	}
	return errors.Join(failures...)
}

// Settings spells out the winner's place in the grid, as in "Lambda 10, Rank 16".
func (r *Result) Settings() string {
	var parts []string
	for _, column := range r.settings {
		value := column.Elem(r.Best)
		if column.Type() == series.Float {
			parts = append(parts, fmt.Sprintf("%s %g", column.Name, value.Float()))
		} else {
			parts = append(parts, value.String())
		}
	}
	return strings.Join(parts, ", ")
}

// Frame has a row for each candidate.
func (r *Result) Frame() dataframe.DataFrame {
	last := r.last()
	none := stats.Estimate{Mean: math.NaN(), Low: math.NaN(), High: math.NaN()}
	estimates := slices.Repeat([]stats.Estimate{none}, r.settings[0].Len())
	for m, c := range last.entrants {
		estimates[c] = last.Reports[m].Tallies[0].Estimate()
	}
	return dataframe.New(slices.Concat(r.settings, eval.EstimateColumns(last.metric(), estimates, func(e stats.Estimate) stats.Estimate { return e }))...)
}

// Runs has a row for each job of each round.
func (r *Result) Runs() dataframe.DataFrame {
	all := r.rounds[0].Runs()
	if len(r.rounds) == 1 {
		return all
	}
	numbers := slices.Repeat([]int{1}, all.Nrow())
	for k, round := range r.rounds[1:] {
		runs := round.Runs()
		all = all.RBind(runs)
		numbers = append(numbers, slices.Repeat([]int{k + 2}, runs.Nrow())...)
	}
	return all.Mutate(gota.Ints("round", numbers))
}

// Card shows all the candidates, under a title.
func (r *Result) Card(title string) show.Card {
	var all eval.Reports
	for _, round := range r.rounds {
		all = append(all, round.Reports...)
	}
	facts := []show.Fact{{Label: "validation", Value: r.last().Reports.Typical().Size()}}
	rows := r.Frame()
	if len(r.rounds) > 1 || r.Err() != nil {
		rows = rows.Mutate(gota.Text("note", r.notes()))
	}
	return show.Card{Title: title, Facts: append(facts, all.ReuseFacts()...), Tables: []show.Table{show.Frame(rows, 0, "")}}
}

// notes says why each candidate has no score, if it has none.
func (r *Result) notes() []string {
	notes := make([]string, r.settings[0].Len())
	for _, round := range r.rounds {
		for m, c := range round.entrants {
			report := round.Reports[m]
			notes[c] = report.Failure()
			if notes[c] == "" && round.effort != AllFits {
				notes[c] = fmt.Sprintf("dropped after %v, at %.4f", round.effort, report.Tallies[0].Estimate().Mean)
			}
		}
	}
	return notes
}
