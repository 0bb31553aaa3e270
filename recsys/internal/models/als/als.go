// Package als fits factor models by alternating least squares.
//
//	eq. 3 of Liu, Zhao & Yang 2009   matrix factorisation                 MF.Fit; one row, Penalty.solve
//	Salakhutdinov & Mnih 2008        its Gibbs sampler                    Gibbs
//	                                 a row given the other side           Population.solve, chain.perturb
//	                                 the Gaussian–Wishart step            drawPopulation
//	P(i ≻ j) = σ(sᵤᵢ − sᵤⱼ)          a low-rank Bradley–Terry model       BradleyTerry.Fit
//	                                 its pairs, as least squares          reweighter.setTargets
package als

import (
	"context"
	"math/rand/v2"

	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/numerics/dense"
	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// Shape is the form of a model's tables.
//
// With biases, a row is held as (factors, 1, bias), which is how ridge wants the fixed side: features
// and then an offset. The other side's unknowns are then (factors, bias), and its score for this row
// is the dot product with (factors, bias, 1). Without biases a row is just its factors.
type Shape struct {
	Rank   int
	Biases bool
}

// Unknowns is the number of free values in a row.
func (s Shape) Unknowns() int {
	if s.Biases {
		return s.Rank + 1
	}
	return s.Rank
}

// Width is the length of a row.
func (s Shape) Width() int { return dense.RidgeWidth(s.Unknowns()) }

// hold writes unknowns x to a table's row.
func (s Shape) hold(row, x []float32) {
	copy(row, x[:s.Rank])
	if s.Biases {
		row[s.Rank], row[s.Rank+1] = 1, x[s.Rank]
	}
}

// flip copies a held row to the form that scores, which starts with its unknowns.
func (s Shape) flip(scoring, held []float32) {
	copy(scoring, held)
	if s.Biases {
		scoring[s.Rank], scoring[s.Rank+1] = held[s.Rank+1], 1
	}
}

// scoring flips a whole table in place.
func (s Shape) scoring(t factor.Table) factor.Table {
	if !s.Biases {
		return t
	}
	for r := range t.Rows() {
		row := t.Row(r)
		row[s.Rank], row[s.Rank+1] = row[s.Rank+1], row[s.Rank]
	}
	return t
}

// startSize is the standard deviation of the factors that an alternating fit starts from.
const startSize = 0.1

// randomTable draws factors of the given size, with biases of zero.
func (s Shape) randomTable(rows int, size float64, random *rand.Rand) factor.Table {
	t := factor.NewTable(rows, s.Width())
	x := make([]float32, s.Width())
	for r := range rows {
		for f := range s.Rank {
			x[f] = float32(size * random.NormFloat64())
		}
		s.hold(t.Row(r), x)
	}
	return t
}

// side is the users or the items: their ratings, and their table.
type side struct {
	Shape
	ratings sparse.Matrix[float32]
	table   factor.Table
	blocks  parallel.Blocks
	round   func() func() *worker
}

// worker is one thread's scratch space.
type worker struct {
	*dense.Ridge
	x, noise       []float32
	scales, scores []float32  // one for each rating of the longest row
	reweighter     reweighter // for BradleyTerry
	source         rand.PCG
	random         *rand.Rand
}

func newSide(shape Shape, ratings sparse.Matrix[float32], table factor.Table) *side {
	longest := 0
	for r := range ratings.Rows() {
		longest = max(longest, ratings.Count(r))
	}
	const ratingsPerBlock = 1 << 13
	// Solving a row costs about as much as reading twice its width in ratings.
	blocks := parallel.ByCost(ratings.Rows(), ratingsPerBlock, func(r int) int { return ratings.Count(r) + 2*shape.Width() })
	return &side{shape, ratings, table, blocks, parallel.Recycled(func() *worker {
		w := &worker{Ridge: dense.NewRidge(shape.Unknowns()), x: simd.Make(shape.Width()), noise: simd.Make(shape.Width())}
		w.scales = make([]float32, longest)
		w.scores = make([]float32, longest)
		w.random = rand.New(&w.source)
		return w
	})}
}

// each calls solve for every row, in parallel, and adds up what it returns.
func (s *side) each(ctx context.Context, solve func(w *worker, row int) float64) (float64, error) {
	return parallel.Sum(ctx, s.blocks, s.round(), func(w *worker, lo, hi int) (sum float64) {
		for row := lo; row < hi; row++ {
			sum += solve(w, row)
		}
		return sum
	})
}

// score is the model's current score for each of a row's ratings. It lasts until w's next use.
func (s *side) score(w *worker, row int, other factor.Table) []float32 {
	columns := s.ratings.Columns(row)
	s.flip(w.noise, s.table.Row(row))
	simd.Dots(w.scores, w.noise, other.Data, columns)
	return w.scores[:len(columns)]
}

// influences splits a user's score for an item among their ratings, once w has solved their problem.
// The solution is linear in the targets, so the parts are exact; the prior accounts for the rest.
func (w *worker) influences(shape Shape, items factor.Table, item int, rated []int32, targets, scales []float32, out []float64) {
	n := shape.Unknowns()
	clear(w.noise)
	copy(w.noise[:n], items.Row(item))
	w.Influence(w.noise)
	for k, j := range rated {
		row := items.Row(int(j))
		out[k] += float64(scales[k] * scales[k] * (targets[k] - row[n]) * simd.Dot(w.noise, row))
	}
}

// loneUser is a single user's side, and a worker for it.
func loneUser(shape Shape, items int, rated []int32, targets []float32) (*side, *worker) {
	pattern := sparse.Pattern{Cols: items, Start: []int{0, len(rated)}, Col: rated}
	s := newSide(shape, sparse.Matrix[float32]{Pattern: pattern, Val: targets}, factor.NewTable(1, shape.Width()))
	return s, s.round()()
}

// sameScale gives each of n ratings the same scale.
func (w *worker) sameScale(n int, scale float32) []float32 {
	for k := range n {
		w.scales[k] = scale
	}
	return w.scales[:n]
}
