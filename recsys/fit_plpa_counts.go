package recsys

import (
	"context"
	"errors"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/split"
	"github.com/prefbook/prefbook/recsys/internal/models/shrink"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
)

// fitCounts fits pLPA to counts, and mixes its scores with the logarithm of popularity.
//
// The losers of its pairs are drawn by popularity, so log γ says how much more a class has an item than
// everyone does, and an equal mix puts popularity back. Held-out counts decide whether the model earns that much.
func (s PLPA) fitCounts(ctx context.Context, train *Ratings) (*PLPAModel, error) {
	if err := checkFit(s, train); err != nil {
		return nil, err
	}
	counts := train.AsCounts()
	if counts.Len() == 0 {
		return nil, errors.New("PLPA: no count is above 0")
	}
	m, err := s.fit(ctx, counts)
	if err != nil {
		return nil, err
	}
	var evidence shrink.Lists
	err = s.eachTrial(ctx, counts, func(trial *PLPAModel, heldOut *Ratings) (bool, error) {
		err := evidence.Add(ctx, trial.scorer(), cellsOf(heldOut))
		return evidence.Len() >= enoughLists, err
	})
	if err != nil {
		return nil, err
	}
	m.shrunk = shrinkage{weight: evidence.Weight(), counts: true, baseline: shrink.Popularity(counts.data.ByUser.Pattern)}.on(counts)
	return m, nil
}

// enoughLists is the number of users' lists after which no more parts are held out.
const enoughLists = 500

// eachTrial fits without each part of the data in turn, until use has seen enough.
func (s PLPA) eachTrial(ctx context.Context, train *Ratings, use func(trial *PLPAModel, heldOut *Ratings) (enough bool, err error)) error {
	if train.Len() < validationParts {
		return nil
	}
	progress := loop.Progress{Task: s.plan().Task, Note: "checking on held-out data"}
	defer loop.Report(ctx, loop.Progress{Task: progress.Task, Finished: true})
	sides := train.data.Cases().Folds(validationParts, 0, func(int) split.Side { return split.Test })
	for part := range validationParts {
		validation, err := divide(train, "validation", atRandom, sides(part))
		if err != nil {
			return err
		}
		trial, err := s.fit(loop.Within(ctx, &progress), validation.Train)
		if err != nil {
			return err
		}
		enough, err := use(trial, validation.Test)
		if enough || err != nil {
			return err
		}
	}
	return nil
}
