package shrink

import (
	"context"
	"fmt"

	"github.com/prefbook/prefbook/recsys/internal/data/interactions"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/tune"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
)

// Fit fits the model to a holdout's Train.
type Fit func(ctx context.Context, h tune.Holdout) (scoring.Model, error)

// Ratings are thin if there are fewer than either of these. With more, split at random, every default beat
// the item mean on each set that was tried, and a second fit would only cost time.
const (
	thickRatings = 50_000
	thickPerUser = 64
)

// Needed reports whether a model of these ratings might lose to the item means.
func Needed(data interactions.Set) bool {
	return data.Len() < thickRatings || data.Len() < thickPerUser*data.Users.Len() || data.Scheme.InOrder()
}

// Fifths plans to hide a fifth of each user's values in turn, or of as many users as have about 20,000 to hide.
func Fifths(data interactions.Set) tune.Plan {
	const folds, mostHeldOut = 5, 20_000
	users := data.Users.Len()
	return tune.Plan{Share: 1.0 / folds, Folds: folds, Users: min(users, folds*mostHeldOut*users/data.Len()+1)}
}

// ToItemMeans finds the mix for a model of ratings. It is nil if the model earns all the weight.
func ToItemMeans(ctx context.Context, t *tune.Tuner, data interactions.Set, predicts bool, fit Fit) (*Mix, error) {
	const enough = 2_000 // held-out ratings
	e := evidence{predicts: predicts, items: data.Items.Len()}
	var folds []tune.Holdout
	for h := range tune.Hide(data, Fifths(data)) {
		folds = append(folds, h)
		if h.Test.Len() == 0 {
			break
		}
		m, err := fit(t.Step(ctx, "checking on held-out ratings"), h)
		if err != nil {
			return nil, err
		}
		if err := e.add(ctx, m, h.Test); err != nil {
			return nil, err
		}
		if len(e.actual) >= enough {
			break
		}
	}
	weight := e.weight()
	for _, share := range []float64{0, weight, 1} {
		t.Add(shareName(share), e.correlation(share))
	}
	t.Conclude(tune.Describe(folds...), "correlation", e.correlation(weight), "the item means", e.correlation(0))
	if weight == 1 {
		return nil, nil
	}
	return (&Mix{Weight: weight, predicts: predicts}).Refitted(data.ByUser), nil
}

func shareName(weight float64) string { return fmt.Sprintf("%.0f%% of the model", 100*weight) }

// noWeight is lost in rounding, so that a model without evidence does not even reorder popularity's ties.
// They go by id, and where ids were given out in order of first use, that is worth more than a guess.
const noWeight = 1e-20

// ToPopularity finds the mix for a model of counts, by how well it recommends held-out items.
func ToPopularity(ctx context.Context, t *tune.Tuner, data interactions.Set, fit Fit) (*Mix, error) {
	const enough, most = 500, 3000 // lists
	weights := []float64{noWeight, 0.15, 0.3, 0.5}
	mixOf := func(weight float64, data interactions.Set) *Mix {
		return (&Mix{Weight: weight, counts: true, baseline: popularity(data.ByUser.Pattern)}).For(data.ByUser)
	}
	plan := Fifths(data)
	plan.Lists = true
	plan.Users = most
	gains := make([]tune.Gains, len(weights))
	var folds []tune.Holdout
	for h := range tune.Hide(data, plan) {
		folds = append(folds, h)
		m, err := fit(t.Step(ctx, "checking on held-out counts"), h)
		if err != nil {
			return nil, err
		}
		for k, weight := range weights {
			more, err := h.Lists(ctx, mixOf(weight, h.Train).Apply(m.Engine))
			if err != nil {
				return nil, err
			}
			gains[k] = append(gains[k], more...)
		}
		if len(gains[0]) >= enough {
			break
		}
	}
	for k, weight := range weights {
		t.Add(shareName(weight), gains[k].Mean())
	}
	best := tune.Surest(gains...)
	t.Conclude(tune.Describe(folds...), tune.ListMetric, gains[best].Mean(), "popularity", gains[0].Mean())
	return mixOf(weights[best], data), nil
}
