package recsys

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/tune"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/models/shrink"
	"github.com/prefbook/prefbook/recsys/internal/output/gota"
	"github.com/prefbook/prefbook/recsys/internal/output/settings"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// Trials lists what the fit tried on a hidden part of its training data, in order. The first column is "model",
// and the second is named after the metric. The fit chose on those figures, so they are no estimate of its
// accuracy on other data. The frame has no rows if the model did not tune itself.
func (m *fitted) Trials() dataframe.DataFrame {
	r := m.tuning
	return dataframe.New(gota.Text("model", r.Names), gota.Floats(cmp.Or(r.Metric, "figure"), r.Figures))
}

// settingsFacts gives the settings that rebuild the model. Where the defaults that were filled in would turn
// its tuning off, those are the ones that it was asked for.
func (m *fitted) settingsFacts() (facts []show.Fact) {
	filled := settings.Describe(m.fitter)
	rebuilding := filled
	if m.asked != nil {
		rebuilding = *m.asked
	}
	if rebuilding != "" {
		facts = append(facts, show.Fact{Label: "settings", Value: rebuilding})
	}
	if rebuilding != filled {
		facts = append(facts, show.Fact{Label: "filled in", Value: strings.ReplaceAll(filled, ":", "")})
	}
	return slices.Concat(facts, m.tuning.Facts())
}

// rebuiltBy notes the fitter that gives this model again.
func (m *fitted) rebuiltBy(asked Fitter) { m.asked = new(settings.Describe(asked)) }

func (m *fitted) persistTuning(a *store.Archive) {
	m.shrunk = shrink.Persist(a, m.shrunk, m.training().ByUser)
	if a.Optional("asked", m.asked != nil) {
		asked := *cmp.Or(m.asked, new(""))
		a.String("asked", &asked)
		m.asked = &asked
	}
	m.tuning.Persist(a)
}

// fitShrunk fits a model of ratings. If its penalty is the default, and it might lose to the item means, it is
// shrunk towards them as far as held-out ratings call for.
func fitShrunk[M any, P modelPointer[M]](ctx context.Context, asked Fitter, train *Ratings, defaultPenalty bool, fit func(context.Context, *Ratings) (P, error)) (P, error) {
	model, err := fit(ctx, train)
	if err != nil || !defaultPenalty || !shrink.Needed(train.data) {
		return model, err
	}
	m := model.base()
	_, predicts := Model(model).(RatingPredictor)
	t := tune.Start(ctx, m.title, 1)
	defer t.Finish(ctx)
	m.shrunk, err = shrink.ToItemMeans(ctx, t, train.data, predicts, onHoldout(train, fit))
	if err != nil {
		return nil, err
	}
	m.tuning = t.Record
	m.rebuiltBy(asked)
	return model, nil
}

// onHoldout turns a fit of train into one of a part of it.
func onHoldout[M any, P modelPointer[M]](train *Ratings, fit func(context.Context, *Ratings) (P, error)) shrink.Fit {
	return func(ctx context.Context, h tune.Holdout) (scoring.Model, error) {
		m, err := fit(ctx, train.ratings(h.Train))
		if err != nil {
			return scoring.Model{}, err
		}
		return m.base().scorer(), nil
	}
}
