package recsys

import (
	"context"
	"errors"
	"fmt"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/eval"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/split"
	"github.com/prefbook/prefbook/recsys/internal/output/settings"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// counted is *Pairs or *Rankings, which are split, compared and searched in the same way.
type counted[D any] interface {
	rows() (split.Counted, error) // it is an error if there are none
	withCounts(counts []float64) D
	fitBy(ctx context.Context, fitter Fitter) (Model, error)
	card() show.Card
}

// parts is the shape of PairSplit and RankingSplit.
type parts[D any] = struct{ Train, Test D }

func splitCounted[S ~parts[D], D counted[D]](rule splitRule, data D) (S, error) {
	if err := settings.Check(rule); err != nil {
		return S{}, err
	}
	name := settings.TypeName(rule)
	var p split.Parts
	rows, err := data.rows()
	if err == nil {
		p, err = rows.Split(func(c split.Cases) (sides []split.Side, err error) {
			name, sides, err = rule.sides(c)
			return sides, err
		})
	}
	if err != nil {
		return S{}, fmt.Errorf("%s: %w", name, err)
	}
	return S{data.withCounts(p.Train), data.withCounts(p.Test)}, nil
}

func foldCounted[S ~parts[D], D counted[D]](s KFold, data D) (folds []S, err error) {
	k, err := s.parts()
	if err != nil {
		return nil, err
	}
	var all []split.Parts
	rows, err := data.rows()
	if err == nil {
		all, err = rows.Folds(k, s.Seed)
	}
	if err != nil {
		return nil, fmt.Errorf("KFold: %w", err)
	}
	for _, p := range all {
		folds = append(folds, S{data.withCounts(p.Train), data.withCounts(p.Test)})
	}
	return folds, nil
}

func countedCard[D counted[D]](s parts[D]) show.Card {
	return show.Card{Facts: []show.Fact{{Label: "train", Value: s.Train.card().Title}, {Label: "test", Value: s.Test.card().Title}}}
}

func countedFold[D counted[D]](results *eval.Results, train D) fold {
	return fold{Fold: results, metric: LogLoss{}, fit: train.fitBy}
}

func foldsOfAny[S AnySplit](splits []S) []fold {
	folds := make([]fold, len(splits))
	for k, s := range splits {
		folds[k] = s.fold()
		folds[k].source = s
	}
	return folds
}

// searchOn searches on a validation split, unless that could not be made.
func searchOn(ctx context.Context, s Search, validation AnySplit, err error) (*SearchResult, error) {
	if err != nil {
		return nil, fmt.Errorf("Search: %w", err)
	}
	return s.run(ctx, foldsOfAny([]AnySplit{validation}))
}

// fitBest searches, and then fits the best settings on all of train.
func fitBest[D counted[D]](ctx context.Context, s Search, run func(Search, context.Context, D) (*SearchResult, error), train D) (Model, error) {
	best, err := bestOf(ctx, s, run, train)
	if err != nil {
		return nil, err
	}
	return train.fitBy(ctx, best)
}

// ownFit is a Fitter that is a function of comparisons or of rankings.
type ownFit[D any] func(ctx context.Context, train D) (Model, error)

func namedFit[D any](name string, fit func(train D) Model) Fitter {
	return Named(name, ownFit[D](func(_ context.Context, train D) (Model, error) { return fit(train), nil }))
}

func (ownFit[D]) FitModel(context.Context, *Ratings) (Model, error) { return nil, errNotRatings }

var errNotRatings = errors.New("it does not learn from ratings: use RunPairs for comparisons, or RunRankings for rankings")

// fitCounted fits a function, or else a fitter that has the given method. refusal is the error for any other.
func fitCounted[F Fitter, D any](ctx context.Context, fitter Fitter, method func(F, context.Context, D) (Model, error), train D, refusal string) (Model, error) {
	switch f := unnamed(fitter).(type) {
	case ownFit[D]:
		return f(ctx, train)
	case F:
		return method(f, ctx, train)
	}
	return nil, errors.New(refusal)
}

var errLeak = errors.New("the model has seen the test set: fit on the split's Train")
