package recsys

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/eval"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/split"
	"github.com/prefbook/prefbook/recsys/internal/models/latent"
	"github.com/prefbook/prefbook/recsys/internal/models/luce"
	"github.com/prefbook/prefbook/recsys/internal/numerics/memory"
	"github.com/prefbook/prefbook/recsys/internal/output/settings"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// RankingSplit is rankings in two parts: a model is fitted on Train and measured on Test. Each ranking stays whole.
type RankingSplit struct{ Train, Test *Rankings }

// SplitRankings hides a share of the people's rankings.
func (s RandomSplit) SplitRankings(r *Rankings) (RankingSplit, error) { return splitRankings(s, r) }

// SplitRankings is the same as RandomSplit's, since each voter gives one ranking.
func (s ByVoter) SplitRankings(r *Rankings) (RankingSplit, error) { return splitRankings(s, r) }

// SplitRankings cuts the people's rankings into K parts.
func (s KFold) SplitRankings(r *Rankings) ([]RankingSplit, error) {
	if r.Len() == 0 {
		return nil, fmt.Errorf("KFold: %w", errNoRankings)
	}
	rows := r.rows()
	rows.cases = func(people split.Rows) split.Cases { return split.Cases{Start: []int{0, people.Len()}} }
	return rows.folds(s)
}

func splitRankings(rule splitRule, r *Rankings) (RankingSplit, error) {
	if r.Len() == 0 {
		return RankingSplit{}, fmt.Errorf("%s: %w", settings.TypeName(rule), errNoRankings)
	}
	return r.rows().split(rule)
}

func (r *Rankings) rows() countedRows[RankingSplit] {
	const perItem, perVoter = 5, 64 // an id and a tie; a name, its place in an index, a start and a count
	return countedRows[RankingSplit]{
		noun:   "rankings",
		counts: r.lists.Counts,
		bytes:  perItem*float64(r.lists.Orders.Len()) + perVoter*float64(r.Len()),
		cases:  func(people split.Rows) split.Cases { return split.Cases{Start: countFrom(0, people.Len()+1)} },
		join:   func(train, test []float64) RankingSplit { return RankingSplit{r.withCounts(train), r.withCounts(test)} },
	}
}

// withCounts gives the rankings other counts, and leaves out those that get 0.
func (r *Rankings) withCounts(counts []float64) *Rankings {
	counting := *r
	counting.lists.Counts = counts
	return counting.subset(func(k int) bool { return counts[k] > 0 })
}

// HTML gives the sizes of the two parts.
func (s RankingSplit) HTML() string { return s.card().HTML() }

// String gives the sizes of the two parts.
func (s RankingSplit) String() string { return s.card().String() }

func (s RankingSplit) card() show.Card {
	return show.Card{Facts: []show.Fact{{Label: "train", Value: s.Train.card().Title}, {Label: "test", Value: s.Test.card().Title}}}
}

// RankingFitter is a Fitter that also learns from rankings, as PlackettLuce does. Of any other model than
// that, the evaluators take a voter's scores as the log-strengths of one Plackett–Luce model.
type RankingFitter interface {
	Fitter
	FitRankingsModel(ctx context.Context, train *Rankings) (Model, error)
}

// FitRankingsFunc makes a named Fitter of a function of rankings, for RunRankings.
func FitRankingsFunc(name string, fit func(train *Rankings) Model) Fitter {
	return Named(name, rankingsFit(fit))
}

type rankingsFit func(train *Rankings) Model

func (f rankingsFit) FitRankingsModel(_ context.Context, train *Rankings) (Model, error) {
	return f(train), nil
}

func (rankingsFit) FitModel(context.Context, *Ratings) (Model, error) {
	return nil, errors.New("it learns from rankings, and not from ratings: use RunRankings")
}

func fitOnRankings(ctx context.Context, fitter Fitter, train *Rankings) (Model, error) {
	f, ok := unnamed(fitter).(RankingFitter)
	if !ok {
		return nil, errors.New("it does not learn from rankings: use PlackettLuce, or FitRankingsFunc for a model of your own")
	}
	return f.FitRankingsModel(ctx, train)
}

// RunRankings is Run for rankings. Each model must be a RankingFitter.
func (c Compare) RunRankings(ctx context.Context, folds ...RankingSplit) (*Comparison, error) {
	return c.run(ctx, "Compare", foldsOfAny(folds))
}

// RunRankings is Run for rankings, of which it hides a fifth.
func (s Search) RunRankings(ctx context.Context, train *Rankings) (*SearchResult, error) {
	validation, err := RandomSplit{Seed: s.Seed}.SplitRankings(train)
	if err != nil {
		return nil, fmt.Errorf("Search: %w", err)
	}
	return s.RunRankingsOn(ctx, validation)
}

// RunRankingsOn is RunRankings with validation splits of the caller's.
func (s Search) RunRankingsOn(ctx context.Context, validation ...RankingSplit) (*SearchResult, error) {
	return s.run(ctx, foldsOfAny(validation))
}

// FitRankingsModel searches, and then fits the best settings on all of train.
func (s Search) FitRankingsModel(ctx context.Context, train *Rankings) (Model, error) {
	best, err := bestOf(ctx, s, Search.RunRankings, train)
	if err != nil {
		return nil, err
	}
	return fitOnRankings(ctx, best, train)
}

func (s RankingSplit) fold() fold {
	s.Train = cmp.Or(s.Train, new(Rankings))
	s.Test = cmp.Or(s.Test, new(Rankings))
	var results *eval.Results
	if slices.ContainsFunc(s.Test.lists.Counts, func(count float64) bool { return count > 1 }) {
		results = eval.ResultsByCase("rankings", s.Test.lists.Counts, s.counts())
	} else {
		results = eval.ResultsByVoter("rankings", s.Test.users, countFrom(0, s.Test.Len()+1), s.Test.lists.Counts, s.counts())
	}
	results.Predict = s.predict
	fit := func(ctx context.Context, fitter Fitter) (Model, error) { return fitOnRankings(ctx, fitter, s.Train) }
	return fold{Fold: results, metric: LogLoss{}, fit: fit}
}

func (s RankingSplit) counts() eval.Counts {
	c := eval.Counts{Cases: wholeCount(s.Test.lists.Counts)}
	if s.Train.Len() == 0 {
		return c
	}
	inTrain := s.Train.items.FindAll(s.Test.items.Names())
	for v, count := range s.Test.lists.Counts {
		if slices.ContainsFunc(s.Test.lists.Orders.Columns(v), func(i int32) bool { return inTrain[i] == ids.Unknown }) {
			c.UnknownItems += int(count)
		}
	}
	return c
}

func (s RankingSplit) predict(ctx context.Context, m eval.Model) ([]eval.Row, error) {
	if err := memory.Check("measuring the rankings", eval.RankingBytes(s.Test.lists.Orders)); err != nil {
		return nil, err
	}
	model, ok := m.Original.(*PlackettLuceModel)
	if !ok {
		return s.Test.rowsByScores(ctx, m)
	}
	all := ids.Union(s.Train.users, s.Test.users)
	if s.Train.Len() > 0 && all.Len() > s.Train.Len() && slices.Equal(model.users.Names(), all.Names()) {
		return nil, errLeak
	}
	return s.Test.rowsUnder(ctx, model)
}

// rowsUnder takes each voter as one of the population, and an unknown item as an average one.
func (r *Rankings) rowsUnder(ctx context.Context, m *PlackettLuceModel) ([]eval.Row, error) {
	classes := m.classesWith(m.population)
	numbers := m.items.FindAll(r.items.Names())
	for k, i := range numbers {
		if i != ids.Unknown {
			continue
		}
		numbers[k] = int32(len(classes.Gamma[0]))
		for z := range classes.Gamma {
			classes.Gamma[z] = append(classes.Gamma[z], 1)
		}
	}
	voter := luce.NewVoter(classes, m.settings.TopK)
	rows := make([]eval.Row, r.Len())
	for v := 0; v < len(rows) && ctx.Err() == nil; v++ {
		ranking, tied := r.lists.Of(v)
		ranking = slices.Clone(ranking)
		ids.Renumber(ranking, numbers)
		rows[v] = eval.RankingRow(classes, voter, ranking, tied)
	}
	return rows, ctx.Err()
}

// rowsByScores asks for each voter's scores in the order of the items' ids, which does not give the ranking away.
func (r *Rankings) rowsByScores(ctx context.Context, m eval.Model) ([]eval.Row, error) {
	class := latent.Even(r.items.Len(), 1)
	voter := luce.NewVoter(class, false)
	rows := make([]eval.Row, r.Len())
	for v := range rows {
		items := slices.Sorted(slices.Values(r.lists.Orders.Columns(v)))
		scores, err := m.Ask(ctx, r.users.Name(v), r.items.NamesAt(items))
		if err != nil {
			return nil, err
		}
		middle := floats.Max(scores)/2 + floats.Min(scores)/2
		for k, i := range items {
			class.Gamma[0][i] = latent.Bounded(math.Exp(scores[k] - middle))
		}
		ranking, tied := r.lists.Of(v)
		rows[v] = eval.RankingRow(class, voter, ranking, tied)
	}
	return rows, nil
}
