package gpca

import (
	"context"

	"github.com/prefbook/prefbook/recsys/internal/data/cells"
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/numerics/dense"
	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
)

// step is one update of every line of a side: a weighted least-squares problem for each.
type step struct {
	link     link
	from, to int     // the parameters that move: all from 0, or only the last
	penalty  float64 // λ of λ/2·|u|², which spares the biases
	stretch  float32 // the multiple of the least-squares step to try first
	checked  bool    // shorten the step until it lowers the line's loss
}

const (
	mostTries  = 12   // step lengths in a line search
	backtrack  = 3    // each is this many times shorter than the last
	negligible = 1e-7 // the share of a line's loss that float32 cannot resolve
)

// take updates own against the other side.
func (p step) take(ctx context.Context, own, other *side) error {
	if own.sketch != nil {
		return p.takeSketched(ctx, own, other)
	}
	t, b, err := own.against(ctx, other)
	if err != nil {
		return err
	}
	type scratch struct {
		*sweeper
		system *dense.Ridge
		moves  factor.Table
	}
	newScratch := func() scratch {
		return scratch{newSweeper(b), dense.NewRidge(p.to - p.from), factor.NewTable(batch, own.rank+1)}
	}
	return parallel.For(ctx, batches(len(own.moving)), newScratch, func(s scratch, lo, hi int) {
		rows := own.moving[lo:hi]
		for k, r := range rows {
			copy(s.at.Row(k), own.vector(r))
		}
		s.sweep(t, rows, b, p.link, p.to)
		pending := make([]int, 0, batch)
		for k, r := range rows {
			own.loss[r] = s.loss[k]
			move := s.moves.Row(len(pending))
			gain := p.solve(s.system, s.hessian.Row(k), s.gradient.Row(k), own.vector(r), move)
			if !p.checked {
				simd.Axpy(1, move, own.vectors.Row(r))
			} else if gain > negligible*s.loss[k] {
				pending = append(pending, r)
			}
		}
		p.lineSearch(s.sweeper, own, t, b, pending, s.moves)
	})
}

// solve writes the move that is best under the quadratic model, and returns the gain that this predicts.
func (p step) solve(system *dense.Ridge, hessian, gradient, at, move []float32) (gain float64) {
	system.Load(hessian[dense.Triangle(p.from)+p.from:], gradient[p.from:])
	for l := p.from; l < min(p.to, len(at)-1); l++ {
		system.Penalise(l, float32(p.penalty), -at[l])
		gradient[l] -= float32(p.penalty) * at[l]
	}
	system.Solve(move[p.from:p.to])
	for l := p.from; l < p.to; l++ {
		gain += float64(gradient[l]) * float64(move[l]) / 2
	}
	return gain
}

// cost is a line's loss plus its penalty.
func (p step) cost(own *side, loss float64, v []float32) float64 {
	return loss + p.penalty/2*dense.Squares(v[:own.rank])
}

// lineSearch moves each of the rows along its move, by the longest of a few lengths that lowers its cost.
func (p step) lineSearch(s *sweeper, own *side, t cells.Table, b basis, rows []int, moves factor.Table) {
	length := p.stretch
	for try := 0; try < mostTries && len(rows) > 0; try++ {
		for k, r := range rows {
			copy(s.at.Row(k), own.vectors.Row(r))
			simd.Axpy(length, moves.Row(k), s.at.Row(k))
		}
		s.sweep(t, rows, b, p.link, 0)
		failed := rows[:0]
		for k, r := range rows {
			if p.cost(own, s.loss[k], s.at.Row(k)) < p.cost(own, own.loss[r], own.vector(r)) {
				own.loss[r] = s.loss[k]
				copy(own.vector(r), s.at.Row(k))
			} else {
				copy(moves.Row(len(failed)), moves.Row(k))
				failed = append(failed, r)
			}
		}
		rows = failed
		length /= backtrack
	}
}
