package bt

import (
	"math"
	"math/rand/v2"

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
	prior    *prior // nil for the likelihood alone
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
	clear(out)
	if m.teams == nil {
		as, bs := m.a[:len(m.edges)], m.b[:len(m.edges)]
		for k, edge := range m.edges {
			a, b := as[k], bs[k]
			flow := edge * (x[a] - x[b])
			out[a] += flow
			out[b] -= flow
		}
	} else {
		for k, edge := range m.edges {
			flow := edge * m.difference(k, x)
			m.credit(k, flow, -flow, out)
		}
	}
	for r, row := range m.border {
		floats.AddScaled(out[:m.items], x[m.items+r], row[:m.items])
		out[m.items+r] = floats.Dot(row, x)
	}
	if m.prior != nil {
		m.prior.addTimes(out, x)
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
	clear(out)
	last := len(out) - 1
	explained := 0.0 // of log ν's variance, by the leads
	for k, edge := range m.edges {
		x := randomSign(random) * math.Sqrt(edge)
		m.spread(k, x, out)
		if m.crosses != nil && edge > 0 {
			slope := m.crosses[k] / edge
			out[last] += slope * x
			explained += slope * m.crosses[k]
		}
	}
	if m.crosses != nil {
		variance := m.border[len(m.border)-1][last]
		out[last] += randomSign(random) * math.Sqrt(max(variance-explained, 0))
	}
	if m.prior != nil {
		m.prior.addDraw(random, out)
	}
}

func randomSign(random *rand.PCG) float64 { return float64(int(random.Uint64()>>63)*2 - 1) }
