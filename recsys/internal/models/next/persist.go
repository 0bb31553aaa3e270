package next

import (
	"github.com/prefbook/prefbook/recsys/internal/data/interactions"
	"github.com/prefbook/prefbook/recsys/internal/models/content"
	"github.com/prefbook/prefbook/recsys/internal/models/events"
	"github.com/prefbook/prefbook/recsys/internal/numerics/dense"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// Persist saves or loads the model of the data and the tags, which the caller persists. saved is nil when loading.
func Persist(a *store.Archive, saved *Model, data interactions.Set, tags sparse.Pattern, trials int) *Model {
	const longestHorizon, mostDays = 1 << 30, 1 << 30
	m, t := Model{}, tables{}
	if !a.Loading() {
		m, t = *saved, *saved.tables
	}
	items := tags.Rows()
	a.Int("horizon", &m.horizon, 0, longestHorizon)
	a.Bool("by moment", &m.byMoment)
	events.PersistWeighing(a, &m.weighing)
	today := int(m.log.Today)
	a.Int("today", &today, -mostDays, mostDays)
	a.String("chosen", &m.Chosen)
	a.Float64s("new items", &m.Fresh, trials)
	a.Float64s("with repeats", &m.All, trials)
	a.Float64s("shares", &m.Shares, causes)
	m.ranker.persist(a, "ranker", width)
	m.ofUnsold.persist(a, "ranker of the unsold", contentWidth)
	a.Float64s("anyone", &m.anyone, items)
	if a.Loading() {
		t.tags = content.Weigh(tags)
		m.log = m.read(data, items)
		m.log.Today = int32(today)
	}
	t.persist(a, items)
	if !a.Loading() {
		return saved
	}
	t.derive(m.log)
	m.tables = &t
	m.open()
	return &m
}

func (c *committee) persist(a *store.Archive, name string, signals int) {
	members := len(*c)
	a.Int(name, &members, 1, folds)
	networks := make(committee, members)
	copy(networks, *c)
	for k := range networks {
		networks[k].signals = signals
		a.Float32s(name+".weights", &networks[k].weights, (signals+1)*units)
	}
	*c = networks
}

func (t *tables) persist(a *store.Archive, items int) {
	a.Float64s("fans", &t.fans, items)
	a.Float64s("trend", &t.trend, items)
	sold := 0
	for i, fans := range t.fans {
		a.Require(fans >= 0 && t.trend[i] >= 0 && (fans > 0) == (t.trend[i] > 0), "an item's counts do not agree")
		if fans > 0 {
			sold++
		}
	}
	a.Require(sold > 0, "no item has been sold")
	a.Float32s("item signals", &t.ofItems, itemSignals*items)
	a.Float64("again", &t.again)
	selling := float64(t.selling)
	a.Float64("selling", &selling)
	t.selling = float32(selling)
	a.Require(t.selling > 0 && t.again >= 0, "the mix has a negative weight")
	t.links.persist(a, "links", items, items)
	t.tagLinks.persist(a, "tag links", t.tags.Cols, items)
	rank := t.factors.Cols
	a.Int("rank", &rank, 1, simd.Pad(largestRank))
	a.Require(rank == simd.Pad(rank), "the factors are not whole lines")
	a.Float32s("factors", &t.factors.Data, items*rank)
	t.factors = dense.Matrix{Rows: items, Cols: rank, Stride: rank, Data: t.factors.Data}
}

func (t *links) persist(a *store.Archive, name string, rows, items int) {
	a.Pattern(name, &t.Pattern, rows, items)
	a.Float32s(name+".ways", &t.byWay, ways*t.Len())
	for _, link := range t.byWay {
		if link < 0 {
			a.Require(false, "the record %q has a negative link", name)
		}
	}
}
