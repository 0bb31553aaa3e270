package recsys

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/split"
	"github.com/prefbook/prefbook/recsys/internal/models/blend"
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/models/shrink"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/output/settings"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// checkRatings is checkFit for a model that learns from how ratings differ.
func checkRatings(fitter Fitter, train *Ratings) error {
	if err := checkFit(fitter, train); err != nil {
		return err
	}
	first := train.data.ByUser.Val[0]
	if !slices.ContainsFunc(train.data.ByUser.Val, func(value float64) bool { return value != first }) {
		return fmt.Errorf("%s learns from ratings that differ, and every value here is %g: for clicks or purchases, use TopN{}", settings.TypeName(fitter), first)
	}
	return nil
}

// Ratings are thin if there are fewer than either of these. With more, every default beat the item mean
// on each set that was tried, and a second fit would only cost time.
const (
	thickRatings = 50_000
	thickPerUser = 64
)

func thin(train *Ratings) bool {
	return train.Len() < thickRatings || train.Len() < thickPerUser*train.users.Len()
}

// The weight is found on fifths of the ratings in turn, until enough have been held out.
const (
	validationParts = 5
	enoughHeldOut   = 2_000
	mostHeldOut     = 20_000
)

// fitShrunk fits a model of ratings. If they are thin and the fitter's penalty is its default, the model
// is shrunk towards the item means, as far as held-out ratings call for.
func fitShrunk[M any, P modelPointer[M]](ctx context.Context, train *Ratings, defaultPenalty bool, fit func(context.Context, *Ratings) (P, error)) (P, error) {
	m, err := fit(ctx, train)
	if err != nil || !defaultPenalty || !thin(train) {
		return m, err
	}
	var evidence shrink.Evidence
	_, evidence.Predicts = Model(m).(RatingPredictor)
	progress := loop.Progress{Task: m.base().title, Note: "checking on held-out ratings"}
	defer func() { loop.Report(ctx, loop.Progress{Task: progress.Task, Finished: true}) }()
	parts := max(validationParts, train.Len()/mostHeldOut)
	sides := train.data.Cases().Folds(parts, 0, func(int) split.Side { return split.Test })
	for part := 0; part < min(parts, train.Len()) && evidence.Len() < enoughHeldOut; part++ {
		validation, err := divide(train, "validation", atRandom, sides(part))
		if err != nil {
			return nil, err
		}
		trial, err := fit(loop.Within(ctx, &progress), validation.Train)
		if err != nil {
			return nil, err
		}
		if err := evidence.Add(ctx, trial.base().scorer(), cellsOf(validation.Test)); err != nil {
			return nil, err
		}
	}
	if weight := evidence.Weight(); weight < 1 {
		s := shrinkage{weight: weight, predicts: evidence.Predicts, baseline: shrink.NewBaseline(train.data.ByUser)}
		m.base().shrunk = s.on(train)
	}
	return m, nil
}

// shrinkage mixes a model's scores with a baseline's.
type shrinkage struct {
	weight   float64 // of the model
	predicts bool    // the scores are ratings
	counts   bool    // the baseline is popularity, and not the item means
	baseline shrink.Baseline
	engine   *factor.Model // the baseline's
}

// on is the same shrinkage for the given users.
func (s shrinkage) on(train *Ratings) *shrinkage {
	if s.predicts {
		s.engine = s.baseline.Predictor(train.data.ByUser)
	} else {
		s.engine = s.baseline.Ranker(train.users.Len())
	}
	return &s
}

func (s *shrinkage) fact() show.Fact {
	if s.counts {
		return show.Fact{Label: "score", Value: fmt.Sprintf("%.0f%% from this model, by held-out counts; the rest is the item's popularity", 100*s.weight)}
	}
	return show.Fact{Label: "thin data", Value: fmt.Sprintf("held-out ratings support %.0f%% of this model; the rest of a score is the item's mean", 100*s.weight)}
}

// The methods below take a nil shrinkage as none.

func (s *shrinkage) apply(model scoring.Engine) scoring.Engine {
	if s == nil {
		return model
	}
	return blend.Sum{{Engine: model, Weight: s.weight}, {Engine: s.engine, Weight: 1 - s.weight}}
}

func (s *shrinkage) modelWeight() float64 {
	if s == nil {
		return 1
	}
	return s.weight
}

// prefers mixes the model's chance that item i beats item j with the baseline's.
func (s *shrinkage) prefers(chance float64, i, j int32) float64 {
	if s == nil {
		return chance
	}
	lead := s.baseline.Effects[i] - s.baseline.Effects[j]
	return s.weight*chance + (1-s.weight)/(1+math.Exp(-lead))
}

func (s *shrinkage) explain(reasons []reason, u, i int, item string) []reason {
	if s == nil {
		return reasons
	}
	for k := range reasons {
		reasons[k].contribution *= s.weight
	}
	score := make([]float64, 1)
	s.engine.Score(u, []int32{int32(i)}, score)
	text := "with few ratings to go on, how everyone rates"
	if s.counts {
		text = "the popularity of"
	}
	return append(reasons, reason{text, item, (1 - s.weight) * score[0]})
}

func (m *fitted) persistShrinkage(a *store.Archive) {
	if !a.Optional("model weight", m.shrunk != nil) {
		return
	}
	m.requireRatings(a)
	var s shrinkage
	if !a.Loading() {
		s = *m.shrunk
	}
	a.Float64("model weight", &s.weight)
	a.Require(0 < s.weight && s.weight < 1, "the model's weight is not between 0 and 1")
	a.Bool("predicts", &s.predicts)
	if a.Optional("baseline of counts", s.counts) {
		a.Bool("baseline of counts", &s.counts)
	}
	s.baseline.Persist(a, m.items.Len())
	m.shrunk = s.on(m.train)
}
