package neighbours

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/numerics/dense"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// RankSettings are those of EigenRank.
type RankSettings struct {
	Settings
	Core      int // the most items that are ranked against each other; the rest are ranked against those
	Teleport  float64
	Greedy    bool
	Published bool // Kendall's similarity and raw ratings, with no Power or Damping
	MinCommon int
}

// EigenRank ranks items by the pairwise preferences of a user's neighbours.
type EigenRank struct {
	RankSettings
	baseline baseline
	users    *Users // nil if Published
	nearest  func(User) nearby
	values   sparse.Matrix[float32] // what Ψ takes differences of
	prior    []float32
	unit     float64 // of values, in ratings
	scratch  sync.Pool
}

// NewEigenRank indexes the pool.
func NewEigenRank(pool Ratings, s RankSettings) *EigenRank {
	m := &EigenRank{RankSettings: s, prior: make([]float32, pool.Cols), unit: 1}
	m.scratch.New = func() any { return new(preferences) }
	if s.Published {
		similar := newKendall(pool, s.MinCommon)
		m.baseline = newBaseline(pool)
		m.nearest = func(u User) nearby {
			users, weights := similar.nearest(u, s.Neighbours)
			return nearby{users, weights}
		}
		// Ψ is a difference of ratings. Beyond this range exp Ψ would overflow, so wider scales are narrowed.
		const widest = 40
		low := slices.Min(pool.Val)
		m.unit = max((slices.Max(pool.Val)-low)/widest, 1)
		m.Damping = 1e-20 // only so that Ψ is 0, and not 0/0, where nobody rated both
		m.values = sparse.Map(pool, func(r float64) float32 { return float32((r - low) / m.unit) })
		return m
	}
	users := NewUsers(pool, s.Settings)
	m.users = users
	m.baseline = users.baseline
	m.nearest = users.neighbours
	m.unit = users.baseline.spread
	const outlier = 8 // spreads
	bounded := func(x float32) float32 { return min(max(x, -outlier), outlier) }
	m.values = sparse.Map(users.residuals, bounded)
	for i, bias := range m.baseline.item {
		m.prior[i] = bounded(float32(bias / m.unit))
	}
	return m
}

// ranking scores one user's items.
type ranking interface {
	score(item int32) float64
	explain(item int32) (start float64, parts []Part)
}

// rank calls use with a ranking that can score the given items.
func (m *EigenRank) rank(u User, near nearby, items []int32, use func(ranking)) {
	if len(near.users) == 0 {
		use(population{m.baseline.item, m.baseline.spread})
		return
	}
	p := m.scratch.Get().(*preferences)
	defer m.scratch.Put(p)
	p.prior = m.prior
	p.damping = float32(m.Damping)
	p.gather(m.values, near, m.Core, items)
	if m.Greedy {
		use(newGreedy(p))
	} else {
		use(newWalk(p, m.Teleport, m.personalisation(p, u)))
	}
}

// personalisation is where the walk teleports to: the user's own items in the core, in proportion to e^rating.
func (m *EigenRank) personalisation(p *preferences, u User) []float64 {
	personalisation := slices.Repeat([]float64{-math.MaxFloat32}, len(p.core))
	for n, i := range u.Items {
		if c, inCore := p.place(i); inCore {
			personalisation[c] = (u.Ratings[n] - m.baseline.mean) / m.unit
		}
	}
	best := floats.Max(personalisation)
	for c := range personalisation {
		personalisation[c] = math.Exp(personalisation[c] - best)
	}
	floats.Scale(1/floats.Sum(personalisation), personalisation)
	return personalisation
}

// Score ranks items. An average item scores about 1.
func (m *EigenRank) Score(u User, items []int32, out []float64) { m.score(u, m.nearest(u), items, out) }

func (m *EigenRank) score(u User, near nearby, items []int32, out []float64) {
	m.rank(u, near, items, func(r ranking) {
		for k, i := range items {
			out[k] = r.score(i)
		}
	})
}

// Explain has, for the walk, a part for each item from which it steps to this one.
func (m *EigenRank) Explain(u User, item int32) (start float64, parts []Part) {
	m.rank(u, m.nearest(u), []int32{item}, func(r ranking) { start, parts = r.explain(item) })
	return start, parts
}

// population ranks for a user who has no neighbours.
type population struct {
	biases []float64
	spread float64
}

func (r population) score(item int32) float64 { return 1 + lookUp(r.biases, item)/r.spread }

func (r population) explain(item int32) (float64, []Part) { return r.score(item), nil }

// walk steps from i to j in proportion to exp Ψ(j, i), or else teleports. An item's score is
// the walk's share of time there, times the size of the core. An item outside the core scores the flow
// that it would draw from the core.
type walk struct {
	*preferences
	teleports []float64 // the score that each item of the core gets from teleporting
	flows     []float32 // what each sends, for each unit of exp Ψ
	line      []float32
}

func newWalk(p *preferences, teleport float64, personalisation []float64) *walk {
	size := float64(len(p.core))
	w := &walk{p, personalisation, simd.Make(p.width()), simd.Make(p.width())}
	floats.Scale(teleport*size, w.teleports)
	p.tabulate()
	simd.Exp(p.table, p.table)
	exits := simd.Make(p.width())
	rows := ids.Every(len(p.core))
	simd.AddRows(exits, p.table, p.width(), rows, slices.Repeat([]float32{1}, len(rows)))
	arrivals := make([]float32, len(rows))
	const mostSteps, tolerance = 200, 1e-6
	scores := slices.Repeat([]float64{1}, len(p.core))
	for step, change := 0, size; step < mostSteps && change > tolerance*size; step++ {
		for c, score := range scores {
			w.flows[c] = float32((1-teleport)*score) / exits[c]
		}
		simd.Dots(arrivals, w.flows, p.table, rows)
		change = 0
		for c, old := range scores {
			scores[c] = w.teleports[c] + float64(arrivals[c])
			change += math.Abs(scores[c] - old)
		}
	}
	return w
}

// arrivals gives what an item gets from teleporting, and exp Ψ(item, ·).
func (w *walk) arrivals(item int32) (teleports float64, affinities []float32) {
	if c, inCore := w.place(item); inCore {
		return w.teleports[c], w.tableRow(c)
	}
	w.row(item, w.line)
	simd.Exp(w.line, w.line)
	return 0, w.line
}

func (w *walk) score(item int32) float64 {
	teleports, affinities := w.arrivals(item)
	return teleports + float64(simd.Dot(affinities, w.flows))
}

func (w *walk) explain(item int32) (teleports float64, parts []Part) {
	teleports, affinities := w.arrivals(item)
	for c, i := range w.core {
		parts = append(parts, Part{Row: i, Contribution: float64(affinities[c] * w.flows[c])})
	}
	return teleports, parts
}

// greedy repeatedly emits the item that is most preferred to those that are left. As Ψ(j, i) = −Ψ(i, j),
// that is the one with the largest Σ Ψ(i, ·). Scores fall from 2 to 0 along the order.
type greedy struct {
	*preferences
	order      []int     // places in the core, best first
	turn       []int     // each place's position in order
	potentials []float64 // of each item in order, when it was emitted
	line       []float32
}

func newGreedy(p *preferences) *greedy {
	g := &greedy{preferences: p, turn: make([]int, len(p.core)), line: simd.Make(p.width())}
	p.tabulate()
	potentials := make([]float64, len(p.core))
	for c := range potentials {
		potentials[c] = dense.Sum(p.tableRow(c))
	}
	for turn := range potentials {
		best := floats.MaxIdx(potentials)
		g.order = append(g.order, best)
		g.potentials = append(g.potentials, potentials[best])
		g.turn[best] = turn
		potentials[best] = math.Inf(-1)
		for c, psi := range p.tableRow(best)[:len(potentials)] {
			potentials[c] += float64(psi)
		}
	}
	return g
}

func (g *greedy) score(item int32) float64 { return 2 - 2*g.position(item)/float64(len(g.core)) }

// position is an item's turn. One outside the core goes just before the first item that it would have beaten.
func (g *greedy) position(item int32) float64 {
	if c, inCore := g.place(item); inCore {
		return float64(g.turn[c])
	}
	g.row(item, g.line)
	potential := dense.Sum(g.line)
	for turn, c := range g.order {
		if margin := potential - g.potentials[turn]; margin > 0 {
			return float64(turn) - margin/(1+margin)
		}
		potential -= float64(g.line[c])
	}
	return float64(len(g.order)) - 1/(1+math.Abs(dense.Sum(g.line)))
}

func (g *greedy) explain(item int32) (float64, []Part) { return g.score(item), nil }
