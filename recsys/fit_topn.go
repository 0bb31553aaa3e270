package recsys

import (
	"context"
	"fmt"

	"github.com/go-gota/gota/dataframe"
	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/recsys/internal/models/blend"
	"github.com/prefbook/prefbook/recsys/internal/models/events"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/output/settings"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// TopN is our best ranker of the whole catalogue. It hides a part of its training data, and on that
// tunes ImplicitALS, EASE and GraphFilter, as far as the data's size and the memory allow, and finds how
// to blend them with Popularity for short histories and for long ones. It then fits its choice to all.
//
// Given ratings, it ranks what a user will both pick and rate at least as high as the mean.
type TopN struct {
	Seed int64
}

// TopNModel is a fitted TopN.
type TopNModel struct{ ensemble }

// Fit chooses and fits the members. It takes counts, or ratings.
func (s TopN) Fit(ctx context.Context, train *Ratings) (*TopNModel, error) {
	if err := checkFit(s, train); err != nil {
		return nil, err
	}
	search := s.newSearch(ctx, train)
	defer search.Finish(ctx)
	m, err := s.fit(ctx, search)
	if err != nil {
		return nil, fmt.Errorf("TopN: %w", err)
	}
	return m, nil
}

func (s TopN) fit(ctx context.Context, search *topNSearch) (*TopNModel, error) {
	fitters, curves, err := search.run(ctx)
	if err != nil {
		return nil, err
	}
	train := search.train
	m := new(TopNModel)
	m.fitted = fittedOn(train, "Top-N blend", s, nil, loop.History{})
	m.tuning = search.Record
	for k, fitter := range fitters {
		if curves[k].Short == 0 && curves[k].Long == 0 {
			continue
		}
		freeLargeTables(train)
		member, err := fitter.FitModel(search.Step(ctx, "fitting "+settings.TypeName(fitter)), train)
		if err != nil {
			return nil, err
		}
		weight := 1.0
		if _, counts := fitter.(Popularity); counts { // its curve is for a share of the users
			weight /= float64(train.users.Len())
		}
		m.add(fitterName(fitter), member, weight, 0)
		m.curves = append(m.curves, curves[k])
	}
	m.derive()
	return m, nil
}

// FitModel is Fit for the Fitter interface.
func (s TopN) FitModel(ctx context.Context, train *Ratings) (Model, error) {
	return asModel(s.Fit(ctx, train))
}

// FoldIn returns a model that also knows the users in extra, by folding them into each member.
func (m *TopNModel) FoldIn(ctx context.Context, extra *Ratings) (*TopNModel, error) {
	folded, err := m.foldIn(ctx, extra)
	if err != nil {
		return nil, err
	}
	return &TopNModel{folded}, nil
}

// Explain splits a score among the user's items, and the item's popularity.
func (m *TopNModel) Explain(user, item string) dataframe.DataFrame {
	return m.explain(user, item, func(u, i int) []reason {
		parts := make([]float64, m.seen.Count(u))
		popularity := 0.0
		for k, member := range m.members {
			weight := m.term(k).WeightFor(u)
			if model, ok := m.engineOf(member).(*events.Model); ok {
				own, prior := model.Influences(u, i)
				floats.AddScaled(parts, weight, own)
				popularity += weight * prior
			} else {
				popularity += weight * member.Score(user, []string{item})[0]
			}
		}
		return m.reasonsByItem(u, i, parts, popularity)
	})
}

// HTML describes the model and what it chose.
func (m *TopNModel) HTML() string { return m.card().HTML() }

// String describes the model and what it chose, in plain text.
func (m *TopNModel) String() string { return m.card().String() }

func (m *TopNModel) card() show.Card {
	card := m.fitted.card()
	var names, short, long []string
	for k, curve := range m.curves {
		names = append(names, m.memberName(k))
		short = append(short, fmt.Sprintf("%.0f%%", 100*curve.Short))
		long = append(long, fmt.Sprintf("%.0f%%", 100*curve.Long))
	}
	shares := dataframe.New(
		textColumn("member", names),
		textColumn(fmt.Sprintf("share, up to %d items", blend.ShortLength), short),
		textColumn(fmt.Sprintf("from %d items", blend.LongLength), long))
	card.Tables = append(card.Tables, Show(shares).grid(""))
	return card
}

func (m *TopNModel) persist(a *store.Archive, _ TopN) scoring.Engine {
	m.requireRatings(a)
	count := len(m.curves)
	a.Int("curves", &count, 1, mostMembers)
	curves := make([]blend.Curve, count)
	copy(curves, m.curves)
	for k := range curves {
		curves[k].Persist(a)
	}
	m.curves = curves
	return m.persistMembers(a)
}
