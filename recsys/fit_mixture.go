package recsys

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/models/latent"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/models/topn"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
	"github.com/prefbook/prefbook/recsys/internal/output/gota"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// mixture is what the latent class models embed. Classes are numbered from 1, largest first.
type mixture struct {
	fitted
	classes    int
	mix        factor.Table // users × classes: P(z|u)
	population []float32    // the population's mix
	profiles   factor.Table // items × classes: how much each class likes each item
}

// settle finds the population's mix, and orders the classes of m.mix and of the given tables by it.
func (m *mixture) settle(weight func(user int) float64, tables ...factor.Table) {
	m.population = latent.Settle(m.mix, m.classes, weight, tables...)
}

// mixer scores by the mix of the classes' profiles.
func (m *mixture) mixer() *factor.Model {
	return &factor.Model{Users: m.mix, Items: m.profiles, AnyUser: m.population, AnyItem: m.profiles.Mean(), Scale: 1}
}

func (m *mixture) mixOf(user string) []float32 {
	if u := m.users.Find(user); u != ids.Unknown {
		return m.mix.Row(u)[:m.classes]
	}
	return m.population[:m.classes]
}

// Classes lists each class's share of the population, in the columns "class" and "share".
func (m *mixture) Classes() dataframe.DataFrame {
	share := func(share float32) float64 { return float64(share) }
	return dataframe.New(gota.Counting("class", m.classes), gota.Of("share", m.population[:m.classes], share))
}

// Memberships lists each user's mix of classes, P(z|u), in the columns "user", "class 1", "class 2" and so on.
func (m *mixture) Memberships() dataframe.DataFrame { return m.byClass("user", m.users, m.mix) }

// Profiles lists how much each class likes each item, in the columns "item", "class 1", "class 2" and so on.
func (m *mixture) Profiles() dataframe.DataFrame { return m.byClass("item", m.items, m.profiles) }

func (m *mixture) byClass(name string, index *ids.Index, t factor.Table) dataframe.DataFrame {
	columns := []series.Series{gota.Text(name, index.Names())}
	for z := range m.classes {
		columns = append(columns, gota.Floats(fmt.Sprintf("class %d", z+1), t.Column(z)))
	}
	return dataframe.New(columns...)
}

// TopItems lists each class's n favourite items, in the columns "class", "rank", "item" and "score".
func (m *mixture) TopItems(n int) dataframe.DataFrame {
	return m.bestByClass("TopItems", n, func(z int) []float64 { return m.profiles.Column(z) })
}

// SignatureItems lists, as TopItems does, the n items that each class likes most above what the
// whole population does. Classics top many classes' lists; these tell the classes apart. An item with
// few ratings is discounted, since its lead may be luck.
func (m *mixture) SignatureItems(n int) dataframe.DataFrame {
	audience := m.seen.ColumnCounts()
	usual := float64(m.seen.Len()) / float64(m.items.Len())
	return m.bestByClass("SignatureItems", n, func(z int) []float64 {
		lifts := m.profiles.Column(z)
		for i := range lifts {
			lifts[i] -= float64(simd.Dot(m.population, m.profiles.Row(i)))
			lifts[i] *= float64(audience[i]) / (float64(audience[i]) + usual)
		}
		return lifts
	})
}

func (m *mixture) bestByClass(method string, n int, scoresOf func(z int) []float64) dataframe.DataFrame {
	if n < 1 {
		return gota.Failed("%s: n is %d, and must be at least 1", method, n)
	}
	var (
		classes, ranks []int
		best           []topn.Entry
	)
	for z := range m.classes {
		for place, e := range topn.Of(n, scoresOf(z), nil) {
			classes = append(classes, z+1)
			ranks = append(ranks, place+1)
			best = append(best, e)
		}
	}
	items, scores := scoring.Named(m.items, best)
	return dataframe.New(gota.Ints("class", classes), gota.Ints("rank", ranks), gota.Text("item", items), gota.Floats("score", scores))
}

// classReasons splits a score among the classes: each one's share of the user, times its liking of the item.
func (m *mixture) classReasons(u int, liking []float32, scale float64) []reason {
	reasons := make([]reason, m.classes)
	for z, share := range m.mix.Row(u)[:m.classes] {
		reasons[z] = reason{fmt.Sprintf("class %d, %.0f%% of the user's taste", z+1, 100*share), "", scale * float64(share) * float64(liking[z])}
	}
	return reasons
}

// HTML describes the model and its classes.
func (m *mixture) HTML() string { return m.card().HTML() }

// String describes the model and its classes in plain text.
func (m *mixture) String() string { return m.card().String() }

func (m *mixture) card() show.Card {
	const mostShown = 20
	var shares []string
	for _, share := range m.population[:min(m.classes, mostShown)] {
		shares = append(shares, fmt.Sprintf("%.0f%%", 100*share))
	}
	if m.classes > len(shares) {
		shares = append(shares, "…")
	}
	card := m.fitted.card()
	card.Facts = append(card.Facts, show.Fact{Label: "classes' shares", Value: strings.Join(shares, " ")})
	return card
}

// withUsers returns the mixture of a fold-in, given the mixes of the users that it changed.
func (m *mixture) withUsers(f folding, mix factor.Table) mixture {
	folded := *m
	folded.fitted = f.fitted
	folded.mix.Data = scoring.MergeRows(f.Merged, m.mix.Data, mix.Data, mix.Width)
	return folded
}

// persistMix saves or loads the users' side.
func (m *mixture) persistMix(a *store.Archive) {
	a.Int("classes", &m.classes, 1, 1024)
	m.persistByClass(a, "mix", &m.mix, m.users.Len(), 0, 1)
	population := factor.Table{Data: m.population}
	m.persistByClass(a, "crowd", &population, 1, 0, 1)
	m.population = population.Data
}

// persistByClass saves or loads a table with a column for each class, and values from low to high.
func (m *mixture) persistByClass(a *store.Archive, name string, t *factor.Table, rows int, low, high float32) {
	t.Width = simd.Pad(m.classes)
	a.Float32s(name, &t.Data, rows*t.Width)
	const rounding = 1.001
	a.Require(slices.Min(t.Data) >= low && slices.Max(t.Data) <= high*rounding, "%s is out of range", name)
}
