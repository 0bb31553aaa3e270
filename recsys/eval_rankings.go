package recsys

import (
	"cmp"
	"context"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/eval"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/split"
	"github.com/prefbook/prefbook/recsys/internal/numerics/memory"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// RankingSplit is rankings in two parts: a model is fitted on Train and measured on Test. Each ranking stays whole.
type RankingSplit struct{ Train, Test *Rankings }

// SplitRankings hides a share of the people's rankings.
func (s RandomSplit) SplitRankings(r *Rankings) (RankingSplit, error) {
	return splitCounted[RankingSplit](s, r)
}

// SplitRankings is the same as RandomSplit's, since each voter gives one ranking.
func (s ByVoter) SplitRankings(r *Rankings) (RankingSplit, error) {
	return splitCounted[RankingSplit](s, r)
}

// SplitRankings cuts the people's rankings into K parts.
func (s KFold) SplitRankings(r *Rankings) ([]RankingSplit, error) {
	return foldCounted[RankingSplit](s, r)
}

func (r *Rankings) rows() (split.Counted, error) {
	const perItem, perVoter = 5, 64 // an id and a tie; a name, its place in an index, a start and a count
	if r.Len() == 0 {
		return split.Counted{}, errNoRankings
	}
	return split.Counted{Noun: "rankings", Counts: r.lists.Counts, Bytes: perItem*float64(r.lists.Orders.Len()) + perVoter*float64(r.Len())}, nil
}

// HTML gives the sizes of the two parts.
func (s RankingSplit) HTML() string { return s.card().HTML() }

// String gives the sizes of the two parts.
func (s RankingSplit) String() string { return s.card().String() }

func (s RankingSplit) card() show.Card { return countedCard[*Rankings](s) }

// RankingFitter is a Fitter that also learns from rankings, as PlackettLuce does. Of any other model than
// that, the evaluators take a voter's scores as the log-strengths of one Plackett–Luce model.
type RankingFitter interface {
	Fitter
	FitRankingsModel(ctx context.Context, train *Rankings) (Model, error)
}

// FitRankingsFunc makes a named Fitter of a function of rankings, for RunRankings.
func FitRankingsFunc(name string, fit func(train *Rankings) Model) Fitter {
	return namedFit(name, fit)
}

func (r *Rankings) fitBy(ctx context.Context, fitter Fitter) (Model, error) {
	const refusal = "it does not learn from rankings: use PlackettLuce, or FitRankingsFunc for a model of your own"
	return fitCounted(ctx, fitter, RankingFitter.FitRankingsModel, r, refusal)
}

// RunRankings is Run for rankings. Each model must be a RankingFitter.
func (c Compare) RunRankings(ctx context.Context, folds ...RankingSplit) (*Comparison, error) {
	return c.run(ctx, "Compare", foldsOfAny(folds))
}

// RunRankings is Run for rankings, of which it hides a fifth.
func (s Search) RunRankings(ctx context.Context, train *Rankings) (*SearchResult, error) {
	validation, err := RandomSplit{Seed: s.Seed}.SplitRankings(train)
	return searchOn(ctx, s, validation, err)
}

// RunRankingsOn is RunRankings with validation splits of the caller's.
func (s Search) RunRankingsOn(ctx context.Context, validation ...RankingSplit) (*SearchResult, error) {
	return s.run(ctx, foldsOfAny(validation))
}

// FitRankingsModel searches, and then fits the best settings on all of train.
func (s Search) FitRankingsModel(ctx context.Context, train *Rankings) (Model, error) {
	return fitBest(ctx, s, Search.RunRankings, train)
}

func (s RankingSplit) fold() fold {
	s.Train = cmp.Or(s.Train, new(Rankings))
	s.Test = cmp.Or(s.Test, new(Rankings))
	results := eval.RankingResults(s.Train.stored(), s.Test.stored())
	results.Predict = s.predict
	return countedFold(results, s.Train)
}

func (s RankingSplit) predict(ctx context.Context, m eval.Model) ([]eval.Row, error) {
	if err := memory.Check("measuring the rankings", eval.RankingBytes(s.Test.lists.Orders)); err != nil {
		return nil, err
	}
	model, ok := m.Original.(*PlackettLuceModel)
	if !ok {
		return eval.RowsByScores(ctx, s.Test.stored(), m)
	}
	all := ids.Union(s.Train.users, s.Test.users)
	if s.Train.Len() > 0 && all.Len() > s.Train.Len() && slices.Equal(model.users.Names(), all.Names()) {
		return nil, errLeak
	}
	return eval.RowsUnder(ctx, s.Test.stored(), model.classesWith(model.population), model.items, model.settings.TopK)
}
