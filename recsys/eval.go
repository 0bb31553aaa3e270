package recsys

import (
	"context"
	"fmt"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/eval"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
)

// AnySplit is data of any kind in two parts, such as a Split.
type AnySplit interface{ fold() fold }

// fold is a split as Evaluate, Compare and Search take it, whatever its kind of data.
type fold struct {
	eval.Fold
	metric Metric // the default for its data
	fit    func(ctx context.Context, fitter Fitter) (Model, error)
	given  *Ratings // what new users show of themselves, to fold in before they are tested
	source AnySplit // all that decides the fold; its hash is in the key of a job
}

// measurable is any model as the fold takes it.
func (f fold) measurable(ctx context.Context, m Model) (eval.Model, error) {
	if f.given != nil {
		var err error
		m, err = FoldIn(ctx, m, f.given)
		if err != nil {
			return eval.Model{}, fmt.Errorf("the split tests new users: %w", err)
		}
	}
	scorer, err := scorerOf(m)
	if err != nil {
		return eval.Model{}, err
	}
	scale, predicts := ratingScale(m)
	return eval.Model{Model: scorer, Original: m, Predicts: predicts, Scale: scale}, nil
}

func (s Split) fold() fold { return Folds{s}.folds()[0] }

func (f Folds) folds() []fold {
	zero := 0.0
	for _, s := range f {
		testLow, _ := s.Test.Scale()
		trainLow, _ := s.Train.Scale()
		zero = min(zero, testLow, trainLow)
	}
	folds := make([]fold, len(f))
	for k, s := range f {
		folds[k] = ratingsSplit{s, zero}.fold()
	}
	return folds
}

func (s ratingsSplit) fold() fold {
	held := eval.Ratings{Train: cellsOf(s.Train), Test: cellsOf(s.Test), Zero: s.zero}
	held.Returned = s.Train.set().ReturnedCells()
	held.Repeats = s.Test.set().Scheme.Repeats
	given := s.Given()
	if given != nil {
		held.Train = scoring.Merge(held.Train, cellsOf(given), false).All
	}
	return fold{
		Fold:   held,
		given:  given,
		metric: s.defaultMetric(held),
		fit:    func(ctx context.Context, fitter Fitter) (Model, error) { return fitter.FitModel(ctx, s.Train) },
		source: s,
	}
}

// widestExponential is the widest scale on which a gain of 2^r leaves more than a user's best item to count.
const widestExponential = 10

func (s Split) defaultMetric(held eval.Ratings) Metric {
	if s.Train.Len() > 0 && (s.Test.IsCounts() || !held.Rankable()) {
		return CatalogueNDCG{}
	}
	low, high := s.Test.Scale()
	return NDCG{LinearGain: high-low > widestExponential}
}

// Evaluate measures a model, fitted on a split's Train, against its Test. With no metrics given, it
// measures the NDCG@10 of held-out ratings, with linear gains on a scale wider than 10. For counts, or
// where no user has held-out values that differ, it measures CatalogueNDCG.
func Evaluate(ctx context.Context, model Model, split AnySplit, metrics ...Metric) (*Report, error) {
	report, err := evaluate(ctx, model, split, metrics)
	if err != nil {
		return nil, fmt.Errorf("Evaluate: %w", err)
	}
	return report, nil
}

func evaluate(ctx context.Context, model Model, split AnySplit, metrics []Metric) (*Report, error) {
	if isNil(split) {
		return nil, eval.ErrNoSplit
	}
	f := split.fold()
	measures, err := measuresOf(metrics, f.metric)
	if err != nil {
		return nil, err
	}
	results, err := eval.NewReport(measures, []eval.Fold{f.Fold})
	if err != nil {
		return nil, err
	}
	measured, err := f.measurable(ctx, model)
	if err != nil {
		return nil, err
	}
	if err := results.Add(ctx, measured, f.Fold); err != nil {
		return nil, err
	}
	for _, t := range results.Tallies {
		if t.Inapplicable {
			return nil, fmt.Errorf("%s needs predicted ratings, and this model's scores only rank; if they are ratings, wrap it with PredictsRatings", t.Name)
		}
	}
	return &Report{results.UnknownUsers, results.UnknownItems, results}, results.CheckMeasured()
}
