// Package factor scores and ranks for any model whose score is a dot product.
package factor

import (
	"math"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/numerics/dense"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
)

// Table is a row of Width numbers for each user or item. Width is whole lines, padded with zeros.
type Table struct {
	Width int
	Data  []float32
}

// NewTable makes a table of zeros with room for the given columns.
func NewTable(rows, columns int) Table {
	return Table{simd.Pad(columns), simd.Make(rows * simd.Pad(columns))}
}

// Rows is the number of rows.
func (t Table) Rows() int { return len(t.Data) / t.Width }

// Row is row i.
func (t Table) Row(i int) []float32 { return t.Data[i*t.Width : (i+1)*t.Width] }

// TableOf shares a matrix that dense.New made.
func TableOf(m dense.Matrix) Table { return Table{m.Stride, m.Data} }

// Matrix is the table for package dense. It shares the data.
func (t Table) Matrix() dense.Matrix {
	return dense.Matrix{Rows: t.Rows(), Cols: t.Width, Stride: t.Width, Data: t.Data}
}

// Mean is the average row.
func (t Table) Mean() []float32 {
	sums, mean := make([]float64, t.Width), simd.Make(t.Width)
	for i := range t.Rows() {
		for j, v := range t.Row(i) {
			sums[j] += float64(v)
		}
	}
	for j := range mean {
		mean[j] = float32(sums[j] / float64(t.Rows()))
	}
	return mean
}

// Model scores Shift + Scale·(user's row · item's row). Scale is positive.
type Model struct {
	Users, Items     Table
	AnyUser, AnyItem []float32 // the rows of an unknown user and an unknown item
	Shift, Scale     float64
	Samples          int // if above 1, a row is so many samples of a posterior, side by side. Top makes use of their being alike.
}

// New makes a model in which the average user and item stand in for unknown ones.
func New(users, items Table) *Model {
	return &Model{Users: users, Items: items, AnyUser: users.Mean(), AnyItem: items.Mean(), Scale: 1}
}

// User is a user's row; the user may be ids.Unknown.
func (m *Model) User(u int) []float32 {
	if u == ids.Unknown {
		return m.AnyUser
	}
	return m.Users.Row(u)
}

// Item is an item's row; the item may be ids.Unknown.
func (m *Model) Item(i int) []float32 {
	if i == ids.Unknown {
		return m.AnyItem
	}
	return m.Items.Row(i)
}

// Score writes the user's score for each item to out.
func (m *Model) Score(user int, items []int32, out []float64) {
	row := m.User(user)
	for k, i := range items {
		out[k] = m.Shift + m.Scale*float64(simd.Dot(row, m.Item(int(i))))
	}
}

// Similarities writes to out the correlation, across users, between the item's scores and each
// item's, once each user's average score is taken out. It does not depend on how the factors are
// rotated or scaled, nor on users' and items' biases.
func (m *Model) Similarities(item int, out []float64) {
	// A large model consults a sample of its users: as many as a billion multiplications allow.
	users := min(m.Users.Rows(), max(1e9/len(m.Items.Data), 256))
	// Evenly spaced users, less their average.
	picked := NewTable(users, m.Users.Width)
	for k := range users {
		copy(picked.Row(k), m.Users.Row(k*m.Users.Rows()/users))
	}
	meanUser, meanItem, rows := picked.Mean(), m.Items.Mean(), ids.Every(users)
	for k := range users {
		simd.Axpy(-1, meanUser, picked.Row(k))
	}
	centred := simd.Make(m.Items.Width)
	profile := func(i int, scores []float32) float64 {
		copy(centred, m.Items.Row(i))
		simd.Axpy(-1, meanItem, centred)
		simd.Dots(scores, centred, picked.Data, rows)
		return math.Sqrt(float64(simd.Dot(scores, scores)))
	}
	own, other := simd.Make(users), simd.Make(users)
	size := profile(item, own)
	for j := range out {
		if out[j] = size * profile(j, other); out[j] > 0 {
			out[j] = min(float64(simd.Dot(own, other))/out[j], 1)
		}
	}
}
