package als

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// Penalty is the λ of eq. 3, for one side. A row with n ratings pays Factors·n^Growth for its factors.
type Penalty struct{ Factors, Growth, Bias float64 }

func (p Penalty) factors(ratings int) float32 {
	return float32(p.Factors * math.Pow(float64(max(ratings, 1)), p.Growth))
}

// cost is what a held row pays.
func (p Penalty) cost(shape Shape, row []float32, ratings int) float64 {
	factors := row[:shape.Rank]
	bias := float64(row[shape.Unknowns()])
	return float64(p.factors(ratings)*simd.Dot(factors, factors)) + p.Bias*bias*bias
}

// solve finds one row from the other side's table, and returns its squared error and penalty.
func (p Penalty) solve(w *worker, s *side, row int, other factor.Table, targets, scales []float32) float64 {
	w.Reset(nil)
	lambda := p.factors(len(targets))
	for f := range s.Rank {
		w.Penalise(f, lambda, 0)
	}
	if s.Biases {
		w.Penalise(s.Rank, float32(p.Bias), 0)
	}
	w.Add(other.Data, s.ratings.Columns(row), targets, scales)
	loss := w.Solve(w.x)
	s.hold(s.table.Row(row), w.x)
	return loss
}

// MF is matrix factorisation: eq. 3 of Liu, Zhao & Yang, with biases if the shape has them.
type MF struct {
	Shape
	Users, Items Penalty
}

// Fit alternates between the two sides. The history is minus the loss after each sweep.
func (m MF) Fit(ctx context.Context, plan loop.Plan, ratings sparse.Matrix[float32], seed uint64) (*factor.Model, loop.History, error) {
	users := newSide(m.Shape, ratings, m.randomTable(ratings.Rows(), startSize, rand.New(rand.NewPCG(seed, 0))))
	items := newSide(m.Shape, ratings.Transpose(), factor.NewTable(ratings.Cols, m.Width()))
	history, err := loop.Run(ctx, plan, func(int) (float64, error) {
		itemCost, err := items.each(ctx, func(w *worker, i int) float64 {
			_, targets := items.ratings.Row(i)
			m.Items.solve(w, items, i, users.table, targets, nil)
			return m.Items.cost(m.Shape, items.table.Row(i), len(targets))
		})
		if err != nil {
			return 0, err
		}
		loss, err := m.solveUsers(ctx, users, items.table)
		return -loss - itemCost, err
	})
	return factor.New(m.scoring(users.table), items.table), history, err
}

func (m MF) solveUsers(ctx context.Context, users *side, items factor.Table) (loss float64, err error) {
	return users.each(ctx, func(w *worker, u int) float64 {
		_, targets := users.ratings.Row(u)
		return m.Users.solve(w, users, u, items, targets, nil)
	})
}

// FoldIn finds new users' rows, with the items held fixed.
func (m MF) FoldIn(ctx context.Context, ratings sparse.Matrix[float32], items factor.Table) (factor.Table, error) {
	users := newSide(m.Shape, ratings, factor.NewTable(ratings.Rows(), m.Width()))
	_, err := m.solveUsers(ctx, users, items)
	return m.scoring(users.table), err
}

// Influences is what each of a user's ratings adds to their score for an item.
func (m MF) Influences(items factor.Table, item int, rated []int32, targets []float32) []float64 {
	user, w := loneUser(m.Shape, items.Rows(), rated, targets)
	m.Users.solve(w, user, 0, items, targets, nil)
	parts := make([]float64, len(rated))
	w.influences(m.Shape, items, item, rated, targets, w.sameScale(len(rated), 1), parts)
	return parts
}
