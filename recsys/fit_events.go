package recsys

import (
	"context"
	"fmt"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/tune"
	"github.com/prefbook/prefbook/recsys/internal/models/blend"
	"github.com/prefbook/prefbook/recsys/internal/models/events"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/output/settings"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// eventMethod is a fitter of the whole catalogue, with its defaults filled in for some data.
type eventMethod struct {
	title    string
	settings Fitter
	weighing events.Weighing
	bytes    float64
	solve    func(ctx context.Context, x events.Matrix) (*events.Model, loop.History, error)

	checked bool // against popularity, on events that seed picks
	seed    int64
}

// weighingOf is how values become events: ratings by how much they are liked, and counts by the given rule.
func weighingOf(train *Ratings, counts events.Rule) events.Weighing {
	if train.IsCounts() {
		return counts.On(train.data.ByUser.Val)
	}
	return events.Liked.On(train.data.ByUser.Val)
}

// density is the share of the users × items table that has a value.
func density(r *Ratings) float64 {
	return float64(r.Len()) / float64(r.users.Len()) / float64(r.items.Len())
}

func (e eventMethod) fit(ctx context.Context, train *Ratings) (eventModel, error) {
	bytes := e.bytes + events.Bytes(train.Len(), 0)
	if e.checked {
		bytes += tune.Bytes(train.data)
	}
	if err := checkMemory(e.settings, bytes); err != nil {
		return eventModel{}, err
	}
	announce(ctx, loop.Plan{Task: settings.TypeName(e.settings)})
	m := eventModel{fitted: fittedOn(train, e.title, e.settings, nil, loop.History{})}
	var err error
	if e.checked {
		m.model, m.history, m.tuning, err = blend.FitWithPrior(ctx, train.data, e.weighing, uint64(e.seed), e.fitValues)
	} else {
		m.model, m.history, err = e.fitValues(ctx, train.data.ByUser)
	}
	m.engine = m.model
	return m, err
}

func (e eventMethod) fitValues(ctx context.Context, values events.Values) (*events.Model, loop.History, error) {
	model, history, err := e.solve(ctx, e.weighing.Events(values))
	if err != nil {
		return nil, history, err
	}
	model.Weighing = e.weighing
	return model, history, nil
}

// eventModel is what the models of the whole catalogue embed.
type eventModel struct {
	fitted
	model *events.Model
}

func (m *eventModel) foldIn(ctx context.Context, extra *Ratings) (eventModel, error) {
	f, err := m.fold(extra)
	if err != nil {
		return eventModel{}, err
	}
	model, err := m.model.FoldIn(ctx, f.Merged)
	f.engine = model
	return eventModel{f.fitted, model}, err
}

// Explain splits a score among the user's items, and the item's popularity.
func (m *eventModel) Explain(user, item string) dataframe.DataFrame {
	return m.explain(user, item, func(u, i int) []reason {
		parts, popularity := m.model.Influences(u, i)
		return m.reasonsByItem(u, i, parts, popularity)
	})
}

// reasonsByItem words the parts of a score that come from each of a user's items, and from popularity.
func (m *fitted) reasonsByItem(u, i int, parts []float64, popularity float64) (reasons []reason) {
	items, values := m.train.data.ByUser.Row(u)
	for k, j := range items {
		text := "the user has"
		if !m.train.IsCounts() {
			text = fmt.Sprintf("the user's rating of %g for", values[k])
		}
		reasons = append(reasons, reason{text, m.items.Name(int(j)), parts[k]})
	}
	if popularity != 0 {
		reasons = append(reasons, reason{"the popularity of", m.items.Name(i), popularity})
	}
	return reasons
}

// HTML describes the model.
func (m *eventModel) HTML() string { return m.card().HTML() }

// String describes the model in plain text.
func (m *eventModel) String() string { return m.card().String() }

func (m *eventModel) card() show.Card {
	card := m.fitted.card()
	if m.model.Prior != 0 {
		added := fmt.Sprintf("%.2g × the share of users who have the item is added to each score", m.model.Prior)
		card.Facts = append(card.Facts, show.Fact{Label: "popularity", Value: added})
	}
	return card
}

// persistEvents saves or loads what all these models have, and then what persistOwn does.
func (m *eventModel) persistEvents(a *store.Archive, persistOwn func(*store.Archive, *events.Model)) *events.Model {
	m.requireRatings(a)
	m.model = events.Persist(a, m.model, m.train.data.ByUser)
	persistOwn(a, m.model)
	return m.model
}

// asEventModel gives a result the type of its own model.
func asEventModel[M ~struct{ eventModel }](m eventModel, err error) (*M, error) {
	if err != nil {
		return nil, err
	}
	return &M{m}, nil
}
