package recsys

import (
	"cmp"
	"context"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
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
	return asModel(fitShrunk(ctx, train, s.Prior == 0 && !s.MaximumLikelihood, fit))
}

const plackettLuceTask = "Plackett–Luce"

func (s PlackettLuce) fitRatings(ctx context.Context, train *Ratings) (*PlackettLuceModel, error) {
	announce(ctx, loop.Plan{Task: plackettLuceTask})
	rankings := rankingsOf(train.data.ByUser)
	rankings.dataset = train.dataset
	m, err := s.Fit(ctx, rankings)
	if err != nil {
		return nil, err
	}
	m.train = train
	return m, nil
}

// rankingsOf sorts each user's items, best first. The result has no ids.
func rankingsOf(ratings sparse.Matrix[float64]) *Rankings {
	r := &Rankings{
		orders: sparse.Pattern{Cols: ratings.Cols, Start: ratings.Start},
		counts: slices.Repeat([]float64{1}, ratings.Rows()),
	}
	for u := range ratings.Rows() {
		items, values := ratings.Row(u)
		order := countFrom(0, len(items))
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(values[b], values[a]) })
		for place, k := range order {
			r.orders.Col = append(r.orders.Col, items[k])
			r.tied = append(r.tied, place > 0 && values[k] == values[order[place-1]])
		}
	}
	return r
}

func (m *PlackettLuceModel) foldInRatings(ctx context.Context, extra *Ratings) (*PlackettLuceModel, error) {
	f, err := m.fold(extra)
	if err != nil {
		return nil, err
	}
	if err := f.checkNewcomers("a ranking"); err != nil {
		return nil, err
	}
	mix := classify(m.voter(m.population), rankingsOf(f.Rows))
	folded := &PlackettLuceModel{m.withUsers(f, mix), m.settings}
	folded.engine = folded.mixer()
	return folded, ctx.Err()
}
