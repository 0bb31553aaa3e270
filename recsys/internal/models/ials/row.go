package ials

import (
	"github.com/prefbook/prefbook/recsys/internal/models/events"
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/numerics/dense"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// solver finds a user's factors from whitened items. It is an events.Projector.
type solver struct {
	confidences               []float32 // α for each item
	usualDegree, userDiscount float64
	graded, exact             bool
}

// mostSteps bounds a full solution by conjugate gradients, which usually takes under ten.
const mostSteps = 100

// excess is c − 1 for each of a user's events.
func (s solver) excess(had []int32, weights []float32) []float32 {
	excess := make([]float32, len(had))
	degree := 0.0
	for k, i := range had {
		excess[k] = weights[k] * s.confidences[i]
		degree += float64(weights[k])
	}
	simd.Scale(events.Powers([]float64{degree}, s.usualDegree, -s.userDiscount)[0], excess)
	return excess
}

// Project implements events.Projector.
func (s solver) Project(out []float32, items factor.Table, had []int32, weights []float32) {
	r := s.newRow(items)
	r.had, r.excess = had, s.excess(had, weights)
	r.solve(out, mostSteps)
}

// Influences implements events.Projector. The row's matrix A is symmetric, so one solution z = A⁻¹yᵢ
// gives the similarity yⱼ·z of every event j.
func (s solver) Influences(item int, items factor.Table, had []int32, weights []float32) []float64 {
	r := s.newRow(items)
	r.had, r.excess = had, s.excess(had, weights)
	z := simd.Make(items.Width)
	if s.exact {
		Update(z, items, had, r.excess, r.system)
		copy(z, items.Row(item))
		r.system.Influence(z)
	} else {
		simd.Axpy(-1, items.Row(item), r.gradient)
		r.descend(z, mostSteps)
	}
	parts := make([]float64, len(had))
	for k, j := range had {
		parts[k] = float64((r.base + r.excess[k]) * simd.Dot(z, items.Row(int(j))))
	}
	return parts
}

// row is one row's problem A·x = b, and scratch space. With e = c − 1 for each of its events,
// A = I + Σ e·yyᵀ and b = Σ (base + e)·y.
type row struct {
	fixed  factor.Table
	had    []int32
	excess []float32
	base   float32 // c·p − e

	system                     *dense.Ridge // only for exact solutions
	gradient, direction, image []float32
	scores                     [chunk]float32
}

// chunk is the number of events whose factors are read twice while they are in the first-level cache.
const chunk = 48

func (s solver) newRow(fixed factor.Table) *row {
	width := fixed.Width
	space := simd.Make(3 * width)
	r := &row{fixed: fixed, base: 1, gradient: space[:width], direction: space[width : 2*width], image: space[2*width:]}
	if s.graded {
		r.base = 0
	}
	if s.exact {
		r.system = dense.NewRidge(width - 1)
	}
	return r
}

// solve moves x towards the solution, and returns the row's loss.
func (r *row) solve(x []float32, steps int) (loss float64) {
	if r.system != nil {
		return Update(x, r.fixed, r.had, r.excess, r.system)
	}
	loss = r.apply(r.gradient, x, 1)
	return loss - r.descend(x, steps)
}

// apply sets out to A·x − pull·b. With a pull of 1 it returns the loss at x.
func (r *row) apply(out, x []float32, pull float32) (loss float64) {
	copy(out, x)
	var pulled float32 // Σ c·p·(1 − score)
	for lo := 0; lo < len(r.had); lo += chunk {
		hi := min(lo+chunk, len(r.had))
		scores := r.scores[:hi-lo]
		simd.Dots(scores, x, r.fixed.Data, r.had[lo:hi])
		for k, e := range r.excess[lo:hi] {
			pulled += (r.base + e) * (1 - scores[k])
			scores[k] = e*scores[k] - pull*(r.base+e)
		}
		simd.AddRows(out, r.fixed.Data, r.fixed.Width, r.had[lo:hi], scores)
	}
	return float64(pulled + simd.Dot(x, out))
}

// descend takes conjugate-gradient steps from x, at which r.gradient is A·x − b. It returns the fall in the loss.
func (r *row) descend(x []float32, steps int) (fall float64) {
	const tolerance, negligible = 1e-8, 1e-24 // of the gradient's squared length
	copy(r.direction, r.gradient)
	squares := simd.Dot(r.gradient, r.gradient)
	enough := max(tolerance*squares, negligible)
	for step := 0; step < steps && squares > enough; step++ {
		r.apply(r.image, r.direction, 0)
		length := squares / simd.Dot(r.direction, r.image)
		simd.Axpy(-length, r.direction, x)
		simd.Axpy(-length, r.image, r.gradient)
		fall += float64(length * squares)
		before := squares
		squares = simd.Dot(r.gradient, r.gradient)
		simd.Axpby(1, r.gradient, squares/before, r.direction)
	}
	return fall
}

// Persist saves or loads the factors, and what finds new users'.
func Persist(a *store.Archive, m *events.Model) {
	m.PersistFactors(a)
	s, _ := m.Projector.(solver)
	a.Float32s("confidences", &s.confidences, m.Events.Cols)
	a.Float64("usual degree", &s.usualDegree)
	a.Float64("user discount", &s.userDiscount)
	a.Bool("graded", &s.graded)
	a.Bool("exact", &s.exact)
	m.Projector = s
}
