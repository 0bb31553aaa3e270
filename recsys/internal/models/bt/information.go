package bt

import (
	"math"
	"math/rand/v2"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// information is the covariance of the log-posterior's slope, as a sum over the pairings. Among the items
// it is a graph's Laplacian, with an edge for each pairing; the other parameters' rows are held whole.
type information struct {
	*pairings
	edges    []float64   // the variance of the slope in η
	crosses  []float64   // its covariance with the slope in log ν; nil without ties
	border   [][]float64 // the rows of the effects, and of log ν
	diagonal []float64
	prior    *prior    // nil for the likelihood alone
	nodes    sync.Pool // of *[]node
}

func newInformation(p *pairings, ties bool) *information {
	m := &information{pairings: p, edges: make([]float64, len(p.a))}
	rows := len(p.covariates)
	if ties {
		m.crosses = make([]float64, len(p.a))
		rows++
	}
	m.diagonal = make([]float64, p.items+rows)
	for range rows {
		m.border = append(m.border, make([]float64, len(m.diagonal)))
	}
	return m
}

// moments is the covariance of one pairing's slopes in η and in log ν.
type moments struct{ lead, cross, tie float64 }

// fill sets the matrix from each pairing's moments, which it asks for in order.
func (m *information) fill(of func(k int) moments) {
	clear(m.diagonal)
	for _, row := range m.border {
		clear(row)
	}
	last := len(m.border) - 1
	for k := range m.edges {
		x := of(k)
		m.edges[k] = x.lead
		m.credit(k, x.lead, x.lead, m.diagonal)
		for effect, values := range m.covariates {
			m.spread(k, x.lead*values[k], m.border[effect])
		}
		if m.crosses != nil {
			m.crosses[k] = x.cross
			m.spread(k, x.cross, m.border[last])
			m.border[last][m.items+last] += x.tie
		}
	}
	for r, row := range m.border {
		row[m.items+last] = m.border[last][m.items+r]
		m.diagonal[m.items+r] = row[m.items+r]
	}
	if m.prior != nil {
		floats.Add(m.diagonal, m.prior.diagonal)
	}
}

// times sets out to the matrix times x.
func (m *information) times(out, x []float64) {
	switch {
	case m.prior == nil:
		m.flows(out, x)
		m.addBorder(out, x)
	case m.prior.met == nil || m.teams != nil:
		m.flows(out, x)
		m.addBorder(out, x)
		m.prior.addTimes(out, x)
	default:
		m.flowsAndPulls(out, x)
		m.addBorder(out, x)
		m.prior.addPenalties(out, x)
	}
}

// flows sets out to the Laplacian times x.
func (m *information) flows(out, x []float64) {
	clear(out)
	if m.teams != nil {
		for k, edge := range m.edges {
			flow := edge * m.difference(k, x)
			m.credit(k, flow, -flow, out)
		}
		return
	}
	as, bs := m.a[:len(m.edges)], m.b[:len(m.edges)]
	for k, edge := range m.edges {
		a, b := as[k], bs[k]
		flow := edge * (x[a] - x[b])
		out[a] += flow
		out[b] -= flow
	}
}

// node holds an item's numbers side by side, as a pass over the pairings waits mostly for memory.
type node struct{ x, flow, opponents float64 }

// flowsAndPulls is flows plus the opponents' part of the prior, in two passes for three. A large fit spends most of its time here.
func (m *information) flowsAndPulls(out, x []float64) {
	space, ok := m.nodes.Get().(*[]node)
	if !ok {
		space = new(make([]node, m.items))
	}
	defer m.nodes.Put(space)
	nodes, prior := *space, m.prior
	for i := range nodes {
		nodes[i] = node{x: x[i]}
	}
	as, bs, met := m.a[:len(m.edges)], m.b[:len(m.edges)], prior.met[:len(m.edges)]
	for k, edge := range m.edges {
		a, b := &nodes[as[k]], &nodes[bs[k]]
		xa, xb, games := a.x, b.x, float64(met[k])
		a.flow += edge * (xa - xb)
		a.opponents += games * xb
		b.flow += edge * (xb - xa)
		b.opponents += games * xa
	}
	for i, n := range nodes {
		pull := prior.precision * (n.x - prior.shares[i]*n.opponents)
		nodes[i] = node{x: prior.shares[i] * pull, flow: n.flow + pull}
	}
	for k, games := range met {
		a, b := &nodes[as[k]], &nodes[bs[k]]
		a.flow -= float64(games) * b.x
		b.flow -= float64(games) * a.x
	}
	for i, n := range nodes {
		out[i] = n.flow
	}
}

// addBorder completes a product whose Laplacian part is in out.
func (m *information) addBorder(out, x []float64) {
	for r, row := range m.border {
		floats.AddScaled(out[:m.items], x[m.items+r], row[:m.items])
		out[m.items+r] = floats.Dot(row, x)
	}
}

// The methods below implement covariance.

func (m *information) variances() []float64 { return m.diagonal }

func (m *information) along(x []float64) float64 {
	product := make([]float64, len(x))
	m.times(product, x)
	return floats.Dot(x, product)
}

func (m *information) whole() *mat.Dense {
	whole := mat.NewDense(len(m.diagonal), len(m.diagonal), nil)
	for k, edge := range m.edges {
		a, b := m.sides(k)
		for _, i := range a {
			m.credit(k, edge, -edge, whole.RawRowView(int(i)))
		}
		for _, i := range b {
			m.credit(k, -edge, edge, whole.RawRowView(int(i)))
		}
	}
	for r, row := range m.border {
		whole.SetRow(m.items+r, row)
		whole.SetCol(m.items+r, row)
	}
	if m.prior != nil {
		m.prior.addWhole(whole)
	}
	return whole
}

func (m *information) draw(random *rand.PCG, out []float64) {
	const block = 64 // the signs in one random number
	clear(out)
	var noise [block]float64
	explained := 0.0 // of log ν's variance, by the leads
	for lo := 0; lo < len(m.edges); lo += block {
		edges := m.edges[lo:min(lo+block, len(m.edges))]
		signs := random.Uint64()
		for k, edge := range edges {
			noise[k] = math.Float64frombits(math.Float64bits(math.Sqrt(edge)) | signs>>k<<63)
		}
		m.spreadAll(lo, noise[:len(edges)], out)
		if m.crosses == nil {
			continue
		}
		inTie := 0.0
		for k, edge := range edges {
			if edge > 0 {
				slope := m.crosses[lo+k] / edge
				inTie += slope * noise[k]
				explained += slope * m.crosses[lo+k]
			}
		}
		out[len(out)-1] += inTie
	}
	if last := len(out) - 1; m.crosses != nil {
		variance := m.border[len(m.border)-1][last]
		out[last] += randomSign(random) * math.Sqrt(max(variance-explained, 0))
	}
	if m.prior != nil {
		m.prior.addDraw(random, out)
	}
}

func randomSign(random *rand.PCG) float64 { return float64(int(random.Uint64()>>63)*2 - 1) }
