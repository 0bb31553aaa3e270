package recsys

import (
	"context"

	"github.com/prefbook/prefbook/recsys/internal/data/games"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
)

// FitModel reads each user's ratings as a ranking with ties, for the Fitter interface.
func (s PlackettLuce) FitModel(ctx context.Context, train *Ratings) (Model, error) {
	if err := checkRatings(s, train); err != nil {
		return nil, err
	}
	fit := func(ctx context.Context, r *Ratings) (*PlackettLuceModel, error) {
		m, err := s.fitRatings(ctx, r)
		if err == nil {
			s.Classes = m.classes // the fits that follow only check this one
		}
		return m, err
	}
	return asModel(fitShrunk(ctx, s, train, s.Prior == 0 && !s.MaximumLikelihood, fit))
}

const plackettLuceTask = "Plackett–Luce"

func (s PlackettLuce) fitRatings(ctx context.Context, train *Ratings) (*PlackettLuceModel, error) {
	announce(ctx, loop.Plan{Task: plackettLuceTask})
	m, err := s.Fit(ctx, &Rankings{dataset: train.dataset, lists: games.RankingsOf(train.data.ByUser)})
	if err != nil {
		return nil, err
	}
	m.train = train
	return m, nil
}

func (m *PlackettLuceModel) foldInRatings(ctx context.Context, extra *Ratings) (*PlackettLuceModel, error) {
	f, err := m.fold(extra)
	if err != nil {
		return nil, err
	}
	if err := f.checkNewcomers("a ranking"); err != nil {
		return nil, err
	}
	return m.withVoters(f, games.RankingsOf(f.Rows)), ctx.Err()
}
