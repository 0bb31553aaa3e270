package als

import (
	"context"
	"math/rand/v2"

	"github.com/prefbook/prefbook/recsys/internal/data/prefs"
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// BradleyTerry is the low-rank model P(i beats j | u) = σ(sᵤᵢ − sᵤⱼ), where s is an MF's score.
//
// It is fitted by reweighted least squares: a reweighter replaces each rating's pairs with a working
// target, and a sweep is then one of MF's. Users' biases, which no pair can see, only speed that up.
type BradleyTerry MF

// pairSide is the users' side: their orders, with a working target and a scale for each rating.
type pairSide struct {
	*side
	orders prefs.Orders
	scales sparse.Matrix[float32]
}

func (m BradleyTerry) newPairSide(orders prefs.Orders) pairSide {
	targets, scales := sparse.Zeros[float32](orders.Pattern), sparse.Zeros[float32](orders.Pattern)
	s := pairSide{newSide(m.Shape, targets, factor.NewTable(orders.Rows(), m.Width())), orders, scales}
	var scratch reweighter
	for u := range orders.Rows() {
		_, beaten := orders.Row(u)
		_, own := scales.Row(u)
		scratch.setScales(beaten, own)
	}
	return s
}

// step improves one user, and returns their penalised log-likelihood from before.
func (s pairSide) step(ctx context.Context, w *worker, u int, penalty Penalty, items factor.Table) float64 {
	_, beaten := s.orders.Row(u)
	_, targets := s.ratings.Row(u)
	_, scales := s.scales.Row(u)
	objective := w.reweighter.setTargets(ctx, beaten, s.score(w, u, items), scales, targets)
	objective -= penalty.cost(s.Shape, s.table.Row(u), len(targets)) / 2
	penalty.solve(w, s.side, u, items, targets, scales)
	return objective
}

// rows are the users' rows for scoring, without their biases.
func (s pairSide) rows() factor.Table {
	for u := range s.table.Rows() {
		s.table.Row(u)[s.Unknowns()] = 0
	}
	return s.scoring(s.table)
}

// Fit alternates between the two sides. The history is the penalised log-likelihood at the start of each sweep.
func (m BradleyTerry) Fit(ctx context.Context, plan loop.Plan, orders prefs.Orders, seed uint64) (*factor.Model, loop.History, error) {
	users := m.newPairSide(orders)
	positions := sparse.Zeros[uint32](orders.Pattern)
	for k := range positions.Val {
		positions.Val[k] = uint32(k)
	}
	positions = positions.Transpose()
	scales := users.scales.Transpose().Val
	items := newSide(m.Shape, sparse.Matrix[float32]{Pattern: positions.Pattern}, m.randomTable(orders.Cols, startSize, rand.New(rand.NewPCG(seed, 0))))
	history, err := loop.Run(ctx, plan, func(sweep int) (float64, error) {
		objective, err := users.each(ctx, func(w *worker, u int) float64 { return users.step(ctx, w, u, m.Users, items.table) })
		if err != nil {
			return 0, err
		}
		cost, err := items.each(ctx, func(w *worker, i int) float64 {
			_, places := positions.Row(i)
			cost := m.Items.cost(m.Shape, items.table.Row(i), len(places)) / 2
			if sweep < plan.Steps-1 { // the fit ends with the users, as a fold-in does
				for k, place := range places {
					w.scores[k] = users.ratings.Val[place]
				}
				m.Items.solve(w, items, i, users.table, w.scores[:len(places)], scales[positions.Start[i]:])
			}
			return cost
		})
		return objective - cost, err
	})
	return factor.New(users.rows(), items.table), history, err
}

// foldSteps is enough for one user's problem, which is convex, to settle.
const foldSteps = 12

// FoldIn finds new users' rows, with the items held fixed.
func (m BradleyTerry) FoldIn(ctx context.Context, orders prefs.Orders, items factor.Table) (factor.Table, error) {
	users := m.newPairSide(orders)
	_, err := users.each(ctx, func(w *worker, u int) float64 {
		for range foldSteps {
			users.step(ctx, w, u, m.Users, items)
		}
		return 0
	})
	return users.rows(), err
}

// Influences is what each rating in a lone order adds to its user's score for an item. At the
// optimum a user's factors are Σ gradient·(item's factors)/λ, over the items that they rated.
func (m BradleyTerry) Influences(order prefs.Orders, items factor.Table, user []float32, item int) []float64 {
	s := m.newPairSide(order)
	m.hold(s.table.Row(0), user)
	w := s.round()()
	scores := s.score(w, 0, items)
	w.reweighter.setTargets(context.Background(), order.Val, scores, s.scales.Val, s.ratings.Val)
	parts := make([]float64, len(scores))
	lambda := m.Users.factors(len(scores))
	for k, rated := range order.Col {
		gradient := (s.ratings.Val[k] - scores[k]) * s.scales.Val[k] * s.scales.Val[k]
		parts[k] = float64(gradient * simd.Dot(items.Row(item)[:m.Rank], items.Row(int(rated))) / lambda)
	}
	return parts
}
