package explore

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/prefbook/prefbook/recsys"
	"github.com/prefbook/prefbook/recsys/frames"
)

// part is a part of an item's score.
type part struct {
	text      string
	namesItem bool
	size      float64
}

const mostReasons = 2

// mainReasons words the largest parts. Those that name an item are preferred, since the others, such as
// the mean rating or the sum of all the small parts, say little about why this item was picked.
func mainReasons(parts []part) (reasons []string) {
	named := slices.DeleteFunc(slices.Clone(parts), func(p part) bool { return !p.namesItem || p.size <= 0 })
	if len(named) > 0 {
		parts = named
	}
	slices.SortStableFunc(parts, func(a, b part) int { return cmp.Compare(b.size, a.size) })
	for _, p := range parts[:min(len(parts), mostReasons)] {
		reasons = append(reasons, fmt.Sprintf("%+.3g %s", p.size, p.text))
	}
	return reasons
}

// userParts asks the model to explain each item, if it can.
func (x *Explorer) userParts(m recsys.Model, user string, items []string) (map[string][]part, error) {
	explainer, ok := m.(recsys.Explainer)
	if !ok {
		return nil, nil
	}
	parts := map[string][]part{}
	for _, item := range items {
		frame := explainer.Explain(user, item)
		texts, noTexts := frames.Texts(frame, "reason")
		named, noItems := frames.Texts(frame, "item")
		sizes, noSizes := frames.Numbers(frame, "contribution")
		if err := cmp.Or(noTexts, noItems, noSizes); err != nil {
			return nil, err
		}
		for k, text := range texts {
			if named[k] != "" {
				text += " “" + x.titles.Of(named[k]) + "”"
			}
			parts[item] = append(parts[item], part{text, named[k] != "", sizes[k]})
		}
	}
	return parts, nil
}

// basketParts finds how far each item's score falls when one thing is left out of the basket.
// That needs nothing of a model but its lists.
func (x *Explorer) basketParts(ctx context.Context, m recsys.Model, basket, items []string, scores []float64) (map[string][]part, error) {
	parts := map[string][]part{}
	if len(basket) == 1 {
		return parts, nil // the reason is plain
	}
	for k, left := range basket {
		rest := slices.Delete(slices.Clone(basket), k, k+1)
		listed, without, err := list(ctx, m, recsys.Request{N: len(items), Basket: rest, Among: items, Repeats: x.Repeats})
		if err != nil {
			return nil, err
		}
		for rank, item := range listed {
			if fall := scores[slices.Index(items, item)] - without[rank]; fall > 0 {
				parts[item] = append(parts[item], part{"the basket has “" + x.titles.Of(left) + "”", true, fall})
			}
		}
	}
	return parts, nil
}
