package recsys

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-gota/gota/dataframe"
	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/split"
	"github.com/prefbook/prefbook/recsys/internal/models/blend"
	"github.com/prefbook/prefbook/recsys/internal/models/content"
	"github.com/prefbook/prefbook/recsys/internal/models/events"
	"github.com/prefbook/prefbook/recsys/internal/models/next"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/output/gota"
	"github.com/prefbook/prefbook/recsys/internal/output/settings"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// TopN is our best ranker of the whole catalogue. It uses whatever the data has.
//
// Where events have an order, it lists candidates by how items follow and go with each other, and ranks them by a
// small network, which it teaches on the end of its training data. That also weighs repeats, trends, amounts, returns
// and a catalogue. A score is then the log of the item's expected share of the user's next picks.
//
// With no order, or after a split at random, it tunes ImplicitALS, EASE and GraphFilter on a hidden part of its
// training data, and blends them with Popularity.
//
// Given ratings, it ranks what a user will both pick and rate at least as high as the mean.
type TopN struct {
	Horizon int `max:"100000"` // the days ahead that lists are for; by default as the data was split, or else the next visit
	Seed    int64
}

// TopNModel is a fitted TopN.
type TopNModel struct {
	ensemble             // it has no members if there is a ranker
	ranker   *next.Model // nil for a blend
}

// Fit takes counts, or ratings.
func (s TopN) Fit(ctx context.Context, train *Ratings) (*TopNModel, error) {
	if err := checkFit(s, train); err != nil {
		return nil, err
	}
	m, err := s.fit(ctx, train)
	if err != nil {
		return nil, fmt.Errorf("TopN: %w", err)
	}
	return m, nil
}

func (s TopN) fit(ctx context.Context, train *Ratings) (*TopNModel, error) {
	scheme, err := s.scheme(train)
	if err != nil {
		return nil, err
	}
	if !scheme.InOrder() {
		return s.fitBlend(ctx, train)
	}
	m, err := s.fitRanker(ctx, train, scheme)
	if !errors.Is(err, next.ErrTooFewCases) {
		return m, err
	}
	unordered := *train
	unordered.data.Scheme.Way = split.AtRandom // the few who come back would mislead the blend too
	m, err = s.fitBlend(ctx, &unordered)
	if err == nil {
		m.tuning.Skip("the order of events, as too few users come back")
	}
	return m, err
}

func (s TopN) fitBlend(ctx context.Context, train *Ratings) (*TopNModel, error) {
	search := s.newSearch(ctx, train)
	defer search.Finish(ctx)
	fitters, curves, err := search.run(ctx)
	if err != nil {
		return nil, err
	}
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
	m.widen(withUnsold(train))
	return m, nil
}

// FitModel is Fit for the Fitter interface.
func (s TopN) FitModel(ctx context.Context, train *Ratings) (Model, error) {
	return asModel(s.Fit(ctx, train))
}

// FoldIn returns a model that also knows the events in extra, of new users or of known ones. What it knows of items
// stays as it is, so the other users' lists do too.
func (m *TopNModel) FoldIn(ctx context.Context, extra *Ratings) (*TopNModel, error) {
	folded := new(TopNModel)
	if m.ranker == nil {
		var err error
		if folded.ensemble, err = m.foldIn(ctx, extra); err != nil {
			return nil, err
		}
	} else {
		f, err := m.fold(extra)
		if err != nil {
			return nil, err
		}
		folded.fitted = f.fitted
		folded.ranker = m.ranker.On(f.train.data)
		folded.engine = folded.ranker
	}
	folded.widen(m.scorer().Widest().Items)
	return folded, nil
}

// Explain splits a score among its causes, such as a habit, a trend or an item that it follows. Those that come from
// the user's history name the item that gave most. A blend's are the user's items, and the item's popularity.
func (m *TopNModel) Explain(user, item string) dataframe.DataFrame {
	if m.ranker != nil {
		return m.explain(user, item, m.rankerReasons)
	}
	return m.explain(user, item, func(u, i int) []reason {
		if i >= m.items.Len() {
			cosine := m.Score(user, []string{item})[0] + content.Gap
			return []reason{{"nobody has had", item, -content.Gap}, {"described like the user's items", "", cosine}}
		}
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
	if m.ranker != nil {
		return m.rankerCard()
	}
	card := m.fitted.card()
	var names, short, long []string
	for k, curve := range m.curves {
		names = append(names, m.memberName(k))
		short = append(short, fmt.Sprintf("%.0f%%", 100*curve.Short))
		long = append(long, fmt.Sprintf("%.0f%%", 100*curve.Long))
	}
	shares := dataframe.New(
		gota.Text("member", names),
		gota.Text(fmt.Sprintf("share, up to %d items", blend.ShortLength), short),
		gota.Text(fmt.Sprintf("from %d items", blend.LongLength), long))
	card.Tables = append(card.Tables, Show(shares).grid(""))
	return card
}

func (m *TopNModel) persist(a *store.Archive, _ TopN) scoring.Engine {
	m.requireRatings(a)
	items := withUnsold(m.train)
	if a.Optional("horizon", m.ranker != nil) {
		m.ranker = next.Persist(a, m.ranker, m.train.data, m.train.data.Catalogue.TagsOf(items), len(m.tuning.Names))
		m.engine, m.timed = m.ranker, true
	} else {
		m.persistBlend(a)
	}
	m.widen(items)
	return m.engine
}

func (m *TopNModel) persistBlend(a *store.Archive) {
	count := len(m.curves)
	a.Int("curves", &count, 1, mostMembers)
	curves := make([]blend.Curve, count)
	copy(curves, m.curves)
	for k := range curves {
		curves[k].Persist(a)
	}
	m.curves = curves
	m.persistMembers(a)
}
