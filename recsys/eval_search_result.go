package recsys

import (
	"fmt"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/search"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/split"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// SearchResult is what a Search found. The winner's validation score is optimistic: measure it afresh.
type SearchResult struct {
	Best Fitter

	found  *search.Result
	varied bool         // the candidates are settings of one model
	scheme split.Scheme // of the validation
}

// Err is nil if every job finished. Otherwise it has the first error of each candidate that failed.
func (r *SearchResult) Err() error { return r.found.Err() }

// Settings spells out the winner's place in the grid, as in "Lambda 10, Rank 16".
func (r *SearchResult) Settings() string { return r.found.Settings() }

// DataFrame has a row for each candidate: a column for each setting that varies (or "model"), then one named
// after the metric, and its 95% interval in "low" and "high". Those are NaN if it failed or was dropped early.
func (r *SearchResult) DataFrame() dataframe.DataFrame { return r.found.Frame() }

// Runs is Comparison.Runs for the search. With DropEarly, each job also has its "round", from 1.
func (r *SearchResult) Runs() dataframe.DataFrame { return r.found.Runs() }

// HTML shows the winner and all the candidates.
func (r *SearchResult) HTML() string { return r.card().HTML() }

// String shows the same in plain text.
func (r *SearchResult) String() string { return r.card().String() }

func (r *SearchResult) card() show.Card {
	title := "Best: " + fitterName(r.Best)
	if _, named := r.Best.(fmt.Stringer); named && r.varied {
		title += ", with " + r.Settings()
	}
	card := r.found.Card(title)
	if r.scheme.InOrder() {
		card.Facts = append(card.Facts, show.Fact{Label: "held out", Value: r.scheme.String()})
	}
	return card
}
