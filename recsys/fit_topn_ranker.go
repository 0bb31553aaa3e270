package recsys

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/split"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/tune"
	"github.com/prefbook/prefbook/recsys/internal/models/content"
	"github.com/prefbook/prefbook/recsys/internal/models/next"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/output/gota"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// scheme is what the lists are for. Unless it is InOrder, the order of events is of no use.
func (s TopN) scheme(train *Ratings) (split.Scheme, error) {
	data := train.data
	switch {
	case s.Horizon > 0 && (data.Steps || !data.Ordered()):
		return split.Scheme{}, errors.New("the data has no dates that differ, and Horizon is in days: name their column in Columns.Time, or leave Horizon at 0")
	case s.Horizon > 0:
		return split.Scheme{Way: split.ByTime, Days: s.Horizon}, nil
	case !data.Ordered():
		return split.Scheme{}, nil
	case data.Scheme.Way == split.Unsplit:
		return split.Scheme{Way: split.LastVisit}, nil
	}
	return data.Scheme, nil
}

func (s TopN) fitRanker(ctx context.Context, train *Ratings, scheme split.Scheme) (*TopNModel, error) {
	tuner := tune.Start(ctx, "TopN", next.Steps)
	defer tuner.Finish(ctx)
	items := withUnsold(train)
	problem := next.Problem{
		Scheme: scheme, Tags: train.data.Catalogue.TagsOf(items), Seed: uint64(s.Seed),
		Timeless: train.data.Scheme.Way != split.ByTime && !train.data.Scheme.Repeats,
	}
	ranker, err := problem.Fit(ctx, train.data, tuner)
	if err != nil {
		return nil, err
	}
	s.Horizon = scheme.Days
	m := &TopNModel{ranker: ranker}
	m.fitted = fittedOn(train, "Top-N ranker", s, ranker, loop.History{})
	m.timed = true
	m.tuning = tuner.Record
	m.widen(items)
	return m, nil
}

// withUnsold lists the data's items, and then the rest of its catalogue's.
func withUnsold(r *Ratings) *ids.Index {
	unsold := r.data.Catalogue.Beyond(r.items)
	if len(unsold) == 0 {
		return r.items
	}
	return ids.New(slices.Concat(r.items.Names(), unsold))
}

// widen lets the model score the items that withUnsold added, if any.
func (m *TopNModel) widen(items *ids.Index) {
	m.wider.items, m.wider.engine = nil, nil
	if items.Len() == m.items.Len() {
		return
	}
	var engine scoring.Engine = m.ranker
	if m.ranker == nil {
		engine = content.Widened{Sold: m.scorer(), Tags: content.Weigh(m.train.data.Catalogue.TagsOf(items))}
	}
	m.wider.items, m.wider.engine = items, engine
}

// Unsold lists the catalogue's items that nobody had in training. Request.Among can name them.
func (m *TopNModel) Unsold() []string {
	return slices.Clone(m.scorer().Widest().Items.Names()[m.items.Len():])
}

func (m *TopNModel) rankerReasons(u, i int) (reasons []reason) {
	items := m.scorer().Widest().Items
	for _, r := range m.ranker.Explain(u, int32(i)) {
		name := ""
		if r.Item != ids.Unknown {
			name = items.Name(int(r.Item))
		}
		reasons = append(reasons, reason{r.Text, name, r.Part})
	}
	return reasons
}

func (m *TopNModel) rankerCard() show.Card {
	card := m.fitted.card()
	card.Facts = append(card.Facts, show.Fact{Label: "ranks by", Value: m.ranker.Chosen})
	if unsold := len(m.Unsold()); unsold > 0 {
		card.Facts = append(card.Facts, show.Fact{Label: "unsold items", Value: show.Count(unsold)})
	}
	if len(m.tuning.Names) > 0 {
		trials := dataframe.New(gota.Text("list", m.tuning.Names), gota.Floats("new items", m.ranker.Fresh), gota.Floats("with repeats", m.ranker.All))
		card.Tables = append(card.Tables, Show(trials).grid(tune.ListMetric+" on the end of the training data"))
	}
	var signals, shares []string
	for _, cause := range m.ranker.Leading() {
		signals = append(signals, next.Causes[cause])
		shares = append(shares, fmt.Sprintf("%.0f%%", 100*m.ranker.Shares[cause]))
	}
	if signals != nil {
		card.Tables = append(card.Tables, Show(dataframe.New(gota.Text("signal", signals), gota.Text("share", shares))).grid("what moves the scores at the top of the lists"))
	}
	return card
}
