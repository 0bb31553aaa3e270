package recsys

import (
	"context"
	"errors"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/tune"
	"github.com/prefbook/prefbook/recsys/internal/models/plpa"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/models/shrink"
)

// The default trains on draws of γ and predicts from their means, and a user's mix fits their own
// ratings too well. So eq. 17 is too sure; or, once shrunk to the item means, not sure enough.
const (
	// With this many ratings that are not thin, every set tried called for about usualSlope, and a
	// second fit would only cost time.
	calibratedRatings = 500_000
	usualSlope        = 0.9

	enoughPairs = 2_000
)

// fitRatings fits the default to ratings, shrinks it if need be, and calibrates Prefers.
func (s PLPA) fitRatings(ctx context.Context, train *Ratings) (*PLPAModel, error) {
	m, err := s.fit(ctx, train)
	if err != nil {
		return nil, err
	}
	check := s.Prior == 0 && shrink.Needed(train.data)
	if !check && train.Len() >= calibratedRatings {
		m.slope = usualSlope
		return m, nil
	}
	t := tune.Start(ctx, m.title, 1)
	defer t.Finish(ctx)
	var trials []*PLPAModel
	var heldOut []scoring.Data
	fit := func(ctx context.Context, h tune.Holdout) (scoring.Model, error) {
		trial, err := s.fit(ctx, train.ratings(h.Train))
		if err != nil {
			return scoring.Model{}, err
		}
		trials = append(trials, trial)
		heldOut = append(heldOut, h.Test)
		return trial.scorer(), nil
	}
	chances := func() (chances []float64) {
		for k, trial := range trials {
			trial.shrunk = m.shrunk.Refitted(trial.train.data.ByUser)
			prefers := func(user string, i, j int32) float64 { return trial.prefers(trial.mixOf(user), i, j) }
			chances = append(chances, plpa.HeldOutChances(heldOut[k], trial.items, prefers)...)
		}
		return chances
	}
	if check { // the fits that shrinking needs serve for calibration too
		m.shrunk, err = shrink.ToItemMeans(ctx, t, train.data, false, fit)
		m.tuning = t.Record
	} else {
		for h := range tune.Hide(train.data, shrink.Fifths(train.data)) {
			_, err = fit(t.Step(ctx, "calibrating"), h)
			if err != nil || len(chances()) >= enoughPairs {
				break
			}
		}
	}
	if err != nil {
		return nil, err
	}
	m.slope = plpa.Calibrate(chances())
	return m, nil
}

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
	t := tune.Start(ctx, m.title, 1)
	defer t.Finish(ctx)
	m.shrunk, err = shrink.ToPopularity(ctx, t, counts.data, onHoldout(counts, s.fit))
	if err != nil {
		return nil, err
	}
	m.tuning = t.Record
	return m, nil
}
