package gpca

import (
	"context"
	"math"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/numerics/dense"
	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
)

// takeSketched is take, with each line's derivatives and line search from the side's sketch.
func (p step) takeSketched(ctx context.Context, own, other *side) error {
	b, err := other.asBasis(ctx)
	if err != nil {
		return err
	}
	own.sketch.refresh(b)
	moments := meanOuter(b)
	newScratch := func() *sketchedLine { return newSketchedLine(own, b, p.to) }
	return parallel.For(ctx, parallel.Even(len(own.moving), sketchBatch), newScratch, func(l *sketchedLine, lo, hi int) {
		rows := own.moving[lo:hi]
		for k, r := range rows {
			l.place(k, r)
		}
		l.draw(own.sketch, len(rows))
		for k, r := range rows {
			l.weigh(k, r)
			own.sketch.gains[r] = 0
			own.sketch.totals[r], own.loss[r] = l.differentiate(k, r)
			copy(l.penalised, l.gradient)
			// One more draw, of the average cell, stands for the directions that the others have missed.
			simd.Axpy(float32(own.sketch.totals[r])/float32(len(l.columns)+1), moments, l.hessian)
			if gain := p.solve(l.system, l.hessian, l.penalised, own.vector(r), l.move); gain > negligible*own.loss[r] {
				l.lineSearch(p, r, moments)
			}
		}
	})
}

// meanOuter is the lower triangle of the mean v vᵀ.
func meanOuter(b basis) []float32 {
	mean := simd.Make(b.outer.Width)
	simd.AddRows(mean, b.outer.Data, b.outer.Width, ids.Every(len(b.weight)), b.weight)
	simd.Scale(1/float32(dense.Sum(b.weight)), mean)
	return mean
}

// sketchedLine is one thread's space for the line in hand, which is the k-th of its batch.
type sketchedLine struct {
	*drawer
	own    *side
	basis  basis
	system *dense.Ridge

	gradient, penalised, hessian, move, tried []float32
	drawnLoss                                 float32 // the drawn cells' estimate of Σ log(1 + e^θ)

	// For each drawn cell, padded to whole lines.
	columns                                       []int32
	theta, weight, overlap                        []float32 // overlap is what it and the cells that it stands for have added to the sums
	slope, curvature, change, trial, zeros, terms []float32
}

func newSketchedLine(own *side, b basis, unknowns int) *sketchedLine {
	l := &sketchedLine{drawer: newDrawer(own.sketch), own: own, basis: b, system: dense.NewRidge(unknowns)}
	l.hessian = simd.Make(b.outer.Width)
	l.columns = make([]int32, len(b.weight)+2)
	for _, vector := range []*[]float32{&l.gradient, &l.penalised, &l.move, &l.tried} {
		*vector = simd.Make(b.vectors.Width)
	}
	for _, cells := range []*[]float32{&l.theta, &l.weight, &l.overlap, &l.slope, &l.curvature, &l.change, &l.trial, &l.zeros, &l.terms} {
		*cells = simd.Make(len(b.weight))
	}
	return l
}

// place makes line r the k-th of the batch.
func (l *sketchedLine) place(k, r int) {
	copy(l.at.Row(k), l.own.vector(r))
	copy(l.at.Row(k)[l.own.rank+1:], []float32{1, l.own.sketch.level(r)})
}

// weigh finds the drawn cells, and how many each stands for: w over its chance. It takes the level out of the sums.
func (l *sketchedLine) weigh(k, r int) {
	l.columns = l.drawnColumns(k, l.columns[:cap(l.columns)])
	padded := simd.Pad(len(l.columns))
	for _, cells := range []*[]float32{&l.theta, &l.weight, &l.overlap, &l.slope, &l.change, &l.trial} {
		*cells = (*cells)[:padded]
		clear((*cells)[len(l.columns):])
	}
	at := l.own.vectors.Row(r)
	simd.Dots(l.theta, at, l.basis.vectors.Data, l.columns)
	odds := l.trial
	simd.Exp(odds, l.theta)
	level := float32(math.Exp(float64(l.at.Row(k)[l.own.rank+2])))
	simd.Scale(level, l.sums.Row(k))
	for n, c := range l.columns {
		w := l.basis.weight[c]
		others := positive(level/odds[n] - w)
		l.weight[n] = w + others
		l.overlap[n] = others*odds[n] + l.own.sketch.uniform[c]*level
	}
}

// positive is max(x, 0), with no branch.
func positive(x float32) float32 {
	pattern := math.Float32bits(x)
	return math.Float32frombits(pattern &^ uint32(int32(pattern)>>31))
}

// differentiate sets the gradient and the hessian of line r. It returns its Σ log(1 + e^θ), and its loss.
func (l *sketchedLine) differentiate(k, r int) (total, loss float64) {
	b, size := l.basis, l.own.rank+1
	ones, values := l.own.cells.Values.Row(r)
	for n, c := range ones {
		l.terms[n] = float32(values[n]) * b.weight[c]
	}
	clear(l.gradient)
	simd.AddRows(l.gradient, b.vectors.Data, b.vectors.Width, ones, l.terms)
	onesTheta := simd.Dot(l.gradient, l.own.vectors.Row(r))

	copy(l.slope, l.theta)
	l.drawnLoss = simd.LogisticSweep(l.slope, l.curvature, l.zeros, l.weight)
	overlap := float32(0)
	for n, x := range l.overlap {
		overlap += x
		l.terms[n] = l.slope[n] + x
	}
	simd.Axpy(-1, l.sums.Row(k)[:size], l.gradient)
	simd.AddRows(l.gradient, b.vectors.Data, b.vectors.Width, l.columns, l.terms)
	clear(l.hessian)
	simd.AddRows(l.hessian, b.outer.Data, b.outer.Width, l.columns, l.curvature)
	total = float64(l.sums.Row(k)[size] - overlap + l.drawnLoss)
	return total, total - float64(onesTheta)
}

// reach bounds the root mean square of the changes in a line's θ. Further off, the drawn cells no longer
// stand for the rest, and a weakly penalised fit diverges.
const reach = 2

// lineSearch takes the loss's first-order change from the gradient, and only the remainder from the drawn cells.
func (l *sketchedLine) lineSearch(p step, r int, moments []float32) {
	own, at := l.own, l.own.vectors.Row(r)
	simd.Dots(l.change, l.move, l.basis.vectors.Data, l.columns)
	missed := simd.Dot(l.gradient, l.move) - simd.Dot(l.slope, l.change)
	length := min(p.stretch, float32(reach/math.Sqrt(quadraticForm(moments, l.move[:own.rank+1]))))
	before := p.cost(own, own.loss[r], at)
	for range mostTries {
		copy(l.trial, l.theta)
		simd.Axpy(length, l.change, l.trial)
		copy(l.tried, at)
		simd.Axpy(length, l.move, l.tried)
		loss := own.loss[r] + float64(simd.LogisticLoss(l.trial, l.zeros, l.weight)-l.drawnLoss-length*missed)
		if after := p.cost(own, loss, l.tried); after < before {
			own.sketch.gains[r] = before - after
			own.loss[r] = loss
			copy(own.vector(r), l.tried)
			return
		}
		length /= backtrack
	}
}

// quadraticForm is xᵀAx, given the lower triangle of an A that has no negative eigenvalue.
func quadraticForm(lower, x []float32) float64 {
	sum := float32(0)
	for i, xi := range x {
		row := lower[dense.Triangle(i):]
		sum += row[i] * xi * xi
		for j, xj := range x[:i] {
			sum += 2 * row[j] * xi * xj
		}
	}
	return float64(max(sum, 0))
}
