package bt

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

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
	penalty  float64
}

func newInformation(p *pairings, ties bool, penalty float64) *information {
	m := &information{pairings: p, edges: make([]float64, len(p.a)), penalty: penalty}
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
		m.diagonal[m.a[k]] += x.lead
		m.diagonal[m.b[k]] += x.lead
		for effect, values := range m.covariates {
			m.spread(k, x.lead*values[k], m.border[effect])
		}
		if m.crosses != nil {
			m.crosses[k] = x.cross
			m.spread(k, x.cross, m.border[last])
			m.border[last][m.items+last] += x.tie
		}
	}
	floats.AddConst(m.penalty, m.diagonal)
	for r, row := range m.border {
		row[m.items+last] = m.border[last][m.items+r]
		row[m.items+r] += m.penalty
		m.diagonal[m.items+r] = row[m.items+r]
	}
}

// times sets out to the matrix times x.
func (m *information) times(out, x []float64) {
	floats.ScaleTo(out, m.penalty, x)
	as, bs := m.a[:len(m.edges)], m.b[:len(m.edges)]
	for k, edge := range m.edges {
		a, b := as[k], bs[k]
		flow := edge * (x[a] - x[b])
		out[a] += flow
		out[b] -= flow
	}
	for r, row := range m.border {
		floats.AddScaled(out[:m.items], x[m.items+r], row[:m.items])
		out[m.items+r] = floats.Dot(row, x)
	}
}

// solve finds the x whose product is b, by conjugate gradients scaled by the diagonal. It stops once the
// residual has shrunk to the given share.
func (m *information) solve(ctx context.Context, b []float64, tolerance float64) ([]float64, error) {
	const mostSteps = 5000 // a chain of n items needs about n
	x := make([]float64, len(b))
	product := make([]float64, len(b))
	residual := slices.Clone(b)
	scaled := floats.DivTo(make([]float64, len(b)), residual, m.diagonal)
	direction := slices.Clone(scaled)
	size := floats.Dot(residual, scaled)
	goal := size * tolerance * tolerance
	for step := 0; step < mostSteps && size > goal && ctx.Err() == nil; step++ {
		m.times(product, direction)
		curvature := floats.Dot(direction, product)
		if curvature <= 0 { // only rounding is left
			break
		}
		floats.AddScaled(x, size/curvature, direction)
		floats.AddScaled(residual, -size/curvature, product)
		floats.DivTo(scaled, residual, m.diagonal)
		next := floats.Dot(residual, scaled)
		floats.AddScaledTo(direction, scaled, next/size, direction)
		size = next
	}
	return x, ctx.Err()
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
		whole.RawRowView(int(m.a[k]))[m.b[k]] -= edge
		whole.RawRowView(int(m.b[k]))[m.a[k]] -= edge
	}
	for r, row := range m.border {
		whole.SetRow(m.items+r, row)
		whole.SetCol(m.items+r, row)
	}
	for i, x := range m.diagonal {
		whole.Set(i, i, x)
	}
	return whole
}

func (m *information) draw(random *rand.PCG, out []float64) {
	for i := range out {
		out[i] = randomSign(random) * math.Sqrt(m.penalty)
	}
	last := len(out) - 1
	unexplained := m.diagonal[last] - m.penalty // of log ν's variance, by the leads
	for k, edge := range m.edges {
		x := randomSign(random) * math.Sqrt(edge)
		m.spread(k, x, out)
		if m.crosses != nil && edge > 0 {
			slope := m.crosses[k] / edge
			out[last] += slope * x
			unexplained -= slope * m.crosses[k]
		}
	}
	if m.crosses != nil {
		out[last] += randomSign(random) * math.Sqrt(max(unexplained, 0))
	}
}

func randomSign(random *rand.PCG) float64 { return float64(int(random.Uint64()>>63)*2 - 1) }
