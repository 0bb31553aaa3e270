package recsys

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/output/gota"
)

// reason is one part of a score.
type reason struct {
	text         string
	item         string // the item that it speaks of, if any, so that titles can be attached
	contribution float64
}

// mostReasons bounds an explanation; smaller parts are added up in one more row.
const mostReasons = 10

// explain is the body of every model's Explain: a frame of "reason", "item" and "contribution",
// largest first. The contributions that reasons gives should add up to the score.
func (m *fitted) explain(user, item string, reasons func(u, i int) []reason) dataframe.DataFrame {
	known := m.scorer().Widest().Items
	u, i := m.users.Find(user), known.Find(item)
	if u == ids.Unknown {
		return gota.Failed("Explain: %w", scoring.UnknownUser(m.users, user))
	}
	if i == ids.Unknown {
		return gota.Failed("Explain: %w", scoring.UnknownItem(known, item))
	}
	parts := reasons(u, i)
	if m.shrunk != nil {
		for k := range parts {
			parts[k].contribution *= m.shrunk.Weight
		}
		text, part := m.shrunk.Reason(u, i)
		parts = append(parts, reason{text, item, part})
	}
	slices.SortStableFunc(parts, func(a, b reason) int { return cmp.Compare(math.Abs(b.contribution), math.Abs(a.contribution)) })
	if len(parts) > mostReasons+1 {
		rest := reason{text: fmt.Sprintf("%d smaller reasons", len(parts)-mostReasons)}
		for _, part := range parts[mostReasons:] {
			rest.contribution += part.contribution
		}
		parts = append(parts[:mostReasons], rest)
	}
	return dataframe.New(
		gota.Of("reason", parts, func(r reason) string { return r.text }),
		gota.Of("item", parts, func(r reason) string { return r.item }),
		gota.Of("contribution", parts, func(r reason) float64 { return r.contribution }))
}
