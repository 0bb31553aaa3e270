package recsys

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/eval"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/search"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/split"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/tune"
	"github.com/prefbook/prefbook/recsys/internal/output/settings"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// Search finds the best of several settings on validation data. It is a Fitter itself, so inside
// Compare it tunes on each fold's training ratings alone.
type Search struct {
	Model      Fitter   // the settings that stay fixed
	Grid       Grid     // every combination is tried; with Ranges, each trial draws from these values
	Candidates []Fitter // fitters to try, instead of Model and Grid
	Metric     Metric   // default the first of the Compare that it is in, or else as in Evaluate
	Seed       int64    // of the validation split, and of the draws from Ranges

	Ranges    Ranges // settings to draw at random
	Trials    int    `max:"10000"` // how many draws; default 20
	DropEarly bool   // try every candidate cheaply first, and go on with the best fifth

	Seeds   int     `max:"1000"`   // as in Compare; but as a Fitter, which only has to choose, the default is 1
	Folder  string  `settings:"-"` // as in Compare
	Cluster Cluster `settings:"-"` // as in Compare
}

// Run holds out a part of the training data, and finds the settings that do best on it. It holds out in the way
// that the data was split: by time, say, or with repeats. Data that was never split gives up each user's last
// visit if it has an order and the metric is of the whole catalogue, and otherwise a fifth of each user's ratings.
func (s Search) Run(ctx context.Context, train *Ratings) (*SearchResult, error) {
	lists := train.IsCounts()
	if !isNil(s.Metric) {
		lists = s.Metric.measure().Task == eval.RankCatalogue
	}
	if past, future, ok := tune.InOrder(train.set(), lists, s.Seed); ok {
		return s.RunOn(ctx, Split{train.ratings(past), train.ratings(future)})
	}
	validation, err := Holdout{Seed: s.Seed}.Split(train)
	if err != nil {
		return nil, fmt.Errorf("Search: %w", err)
	}
	return s.RunOn(ctx, validation)
}

// RunOn is Run with validation splits of the caller's, such as an Experiment's Tuning.
func (s Search) RunOn(ctx context.Context, validation ...Split) (*SearchResult, error) {
	return s.run(ctx, Folds(validation).folds())
}

// run searches on any kind of data.
func (s Search) run(ctx context.Context, validation []fold) (*SearchResult, error) {
	if err := settings.Check(s); err != nil {
		return nil, err
	}
	candidates, columns, err := s.candidates()
	if err != nil {
		return nil, fmt.Errorf("Search: %w", err)
	}
	found, err := search.Run(columns, s.cheaperRounds(candidates, len(validation)), s.comparer(ctx, candidates, validation))
	if err != nil {
		return nil, err
	}
	result := &SearchResult{Best: candidates[found.Best], found: found, varied: s.Model != nil}
	if source, ok := validation[0].source.(ratingsSplit); ok {
		result.scheme = source.Test.data.Scheme
	}
	return result, nil
}

// FitModel searches, and then fits the best settings on all of train.
func (s Search) FitModel(ctx context.Context, train *Ratings) (Model, error) {
	best, err := bestOf(ctx, s, Search.Run, train)
	if err != nil {
		return nil, err
	}
	return best.FitModel(ctx, train)
}

// comparedBy is the key under which a fit's context has the first metric that it will be measured by.
type comparedBy struct{}

// bestOf runs a search inside a fit. Nobody sees its intervals, so one seed will do. Nobody sees its rows
// either, so a failed candidate is an error.
func bestOf[Data any](ctx context.Context, s Search, run func(Search, context.Context, Data) (*SearchResult, error), train Data) (Fitter, error) {
	s.Seeds = cmp.Or(s.Seeds, 1)
	inheriting := s
	if s.Metric == nil {
		inheriting.Metric, _ = ctx.Value(comparedBy{}).(Metric)
	}
	result, err := run(inheriting, ctx, train)
	if s.Metric == nil && errors.Is(err, search.ErrOnlyRank) {
		result, err = run(s, ctx, train)
	}
	if err != nil {
		return nil, err
	}
	if err := result.Err(); err != nil {
		return nil, fmt.Errorf("Search: %w", err)
	}
	return result.Best, nil
}

// String is the search's name in a comparison.
func (s Search) String() string {
	if s.Model == nil {
		return fmt.Sprintf("best of %d", len(s.Candidates))
	}
	return "tuned " + fitterNames([]Fitter{s.Model})[0]
}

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
