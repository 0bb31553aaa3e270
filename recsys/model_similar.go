package recsys

import (
	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/models/topn"
)

// Similar lists the n items most like the given one, in the columns "rank", "item" and "similarity".
// A model that has no view of items uses the cosine of their audiences.
func (m *fitted) Similar(n int, item string) dataframe.DataFrame {
	s := m.scorer()
	s.Engine = m.engine
	s = s.Widest()
	i := s.Items.Find(item)
	if i == ids.Unknown {
		return failedFrame("Similar: %w", unknownItem(s.Items, item))
	}
	if n < 1 {
		return failedFrame("Similar: n is %d, and must be at least 1", n)
	}
	similarities := make([]float64, s.Items.Len())
	s.Similarities(i, similarities)
	items, scores := namedEntries(s.Items, topn.Of(n, similarities, []int32{int32(i)}))
	return dataframe.New(intColumn("rank", countFrom(1, len(items))), textColumn("item", items), floatColumn("similarity", scores))
}

func (m *fitted) named(entries []topn.Entry) (items []string, scores []float64) {
	return namedEntries(m.items, entries)
}

func namedEntries(index *ids.Index, entries []topn.Entry) (items []string, scores []float64) {
	items = make([]string, len(entries))
	scores = make([]float64, len(entries))
	for k, e := range entries {
		items[k] = index.Name(int(e.Item))
		scores[k] = e.Score
	}
	return items, scores
}
