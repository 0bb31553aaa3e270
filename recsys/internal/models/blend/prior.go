package blend

import (
	"context"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/data/interactions"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/tune"
	"github.com/prefbook/prefbook/recsys/internal/models/events"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
)

// HiddenShare is how much of a user's events is hidden at random, to judge their list by.
const HiddenShare = 0.15

// Fit fits a model of events to some values.
type Fit func(ctx context.Context, values events.Values) (*events.Model, loop.History, error)

// FitWithPrior hides some events, to find how much popularity a model needs so as not to lose to it. The model
// is then fitted again on all. In large data with no order at most 1 event in 200 is hidden, and is only folded in.
func FitWithPrior(ctx context.Context, data interactions.Set, w events.Weighing, seed uint64, fit Fit) (m *events.Model, history loop.History, record tune.Record, err error) {
	const negligibleShare, fewestHidden, mostHidden = 200, 1000, 4000
	users := data.Users.Len()
	spare := data.Len() / negligibleShare
	plan := tune.Plan{Lists: true, Wanted: w.Wanted, Share: HiddenShare, Seed: seed, Users: min(spare, mostHidden/2)}
	plan.PerUser = max(plan.Users/users, 1)
	if spare < fewestHidden {
		plan.Users = mostHidden
		plan.PerUser = mostHidden/users + 1
	}
	h := tune.HideOnce(data, plan)
	m, history, err = fit(ctx, h.Train.ByUser)
	if err != nil {
		return nil, history, record, err
	}
	prior, err := priorOf(ctx, h, m, &record)
	if err != nil {
		return nil, history, record, err
	}
	if spare < fewestHidden || h.Scheme.InOrder() {
		m, history, err = fit(ctx, data.ByUser)
	} else {
		m, err = m.FoldIn(ctx, scoring.Merged{All: data.Cells(), Former: ids.Every(users), Changed: h.Users})
	}
	if err != nil {
		return nil, history, record, err
	}
	m.Popularity = events.Popularity(data.ByUser.Pattern)
	m.Prior = prior
	return m, history, record, nil
}

// priorOf finds the events.Model.Prior for a model of the holdout's Train.
func priorOf(ctx context.Context, h tune.Holdout, m *events.Model, record *tune.Record) (float32, error) {
	p, err := casesOf(h).pool(ctx, []*events.Model{m})
	if err != nil {
		return 0, err
	}
	mix := newMixer(p, 2, false)
	shares := mix.shrink(ctx, record)
	record.Conclude(tune.Describe(h), tune.ListMetric, mix.judge(ctx, shares).Mean(), "popularity", record.Figures[0])
	curves := mix.curves(shares, shares)
	return float32(curves[1].At(1) / curves[0].At(1)), ctx.Err()
}
