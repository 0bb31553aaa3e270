package serve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys"
	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
)

// list is the answer of /recommend and /similar.
type list struct {
	Items []entry `json:"items"`
}

type entry struct {
	Item    string   `json:"item"`
	Score   float64  `json:"score"`
	Title   string   `json:"title,omitempty"`
	Reasons []reason `json:"reasons,omitempty"`
}

type reason struct {
	Reason       string  `json:"reason"`
	Item         string  `json:"item,omitempty"`
	Title        string  `json:"title,omitempty"`
	Contribution float64 `json:"contribution"`
}

func (h *Handler) recommend(ctx context.Context, q query) (any, error) {
	m := h.model.Load()
	switch {
	case q.Users == nil && q.Basket == nil:
		return nil, errors.New("name a user, or the items of a basket: ?user=ID or ?item=ID&item=ID")
	case len(q.Basket) > maxBasket:
		return nil, fmt.Errorf("the basket has %d items, and the limit is %d", len(q.Basket), maxBasket)
	case q.Reasons && q.Basket != nil:
		return nil, errors.New("reasons are given for a user, and not for a basket")
	}
	l, err := h.listOf(recsys.Recommend(ctx, m.Fitted, q.Request), "score")
	if err != nil || !q.Reasons || m.users.Find(q.Users[0]) == ids.Unknown {
		return l, err
	}
	for k, e := range l.Items {
		parts := m.Explain(q.Users[0], e.Item)
		if err := cmp.Or(parts.Err, ctx.Err()); err != nil {
			return nil, err
		}
		l.Items[k].Reasons = h.reasonsOf(parts)
	}
	return l, nil
}

func (h *Handler) similar(_ context.Context, q query) (any, error) {
	m := h.model.Load()
	switch {
	case q.Item == "":
		return nil, errors.New("name an item: ?item=ID")
	case q.AllowUnknown && m.items.Find(q.Item) == ids.Unknown:
		return list{Items: []entry{}}, nil
	}
	return h.listOf(m.Similar(q.N, q.Item), "similarity")
}

func (h *Handler) listOf(df dataframe.DataFrame, scoreColumn string) (list, error) {
	if errors.Is(df.Err, scoring.ErrNoCandidates) {
		return list{Items: []entry{}}, nil
	}
	if df.Err != nil {
		return list{}, df.Err
	}
	names := df.Names()
	items, scores := slices.Index(names, "item"), slices.Index(names, scoreColumn)
	entries := make([]entry, df.Nrow())
	for k := range entries {
		item := df.Elem(k, items).String()
		entries[k] = entry{Item: item, Score: df.Elem(k, scores).Float(), Title: h.options.Titles[item]}
	}
	return list{entries}, nil
}

func (h *Handler) reasonsOf(parts dataframe.DataFrame) []reason {
	texts, items, contributions := parts.Col("reason").Records(), parts.Col("item").Records(), parts.Col("contribution").Float()
	reasons := make([]reason, len(texts))
	for k, item := range items {
		reasons[k] = reason{texts[k], item, h.options.Titles[item], contributions[k]}
	}
	return reasons
}
