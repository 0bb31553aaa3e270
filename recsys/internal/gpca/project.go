package gpca

import (
	"context"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/cells"
	"github.com/prefbook/prefbook/recsys/internal/factor"
)

// newRows sets up new rows, at the origin, against a fitted model's columns.
func newRows(t cells.Table, columns factor.Table, rank int) (own, other *side, groups cells.Groups) {
	t, groups = t.Distinct()
	other = newSide(cells.Table{}, slices.Repeat([]float32{1}, columns.Rows()), rank)
	other.vectors = columns
	return newSide(t, groups.Size, rank), other, groups
}

// convexSteps is ample for Newton's method on one line's problem, which is convex.
const convexSteps = 100

// Project fits new rows by row steps alone. Each row's result is independent of the others.
func Project(ctx context.Context, t cells.Table, columns factor.Table, s Settings) (factor.Table, error) {
	own, other, groups := newRows(t, columns, s.Rank)
	p, steps := step{link: s.Family.newton(), to: s.Rank, penalty: s.Penalty, stretch: 1, checked: true}, convexSteps
	if s.Published {
		p, steps = step{link: bound, to: s.Rank}, s.Plan.Steps
	}
	err := p.repeat(ctx, steps, own, other)
	return expand(own.vectors, groups), err
}

// repeat takes the step until no line moves, or it has been taken so many times.
func (p step) repeat(ctx context.Context, times int, own, other *side) error {
	defer func(all []int) { own.moving = all }(slices.Clone(own.moving))
	before := factor.NewTable(len(own.weight), own.rank+1)
	for ; times > 0 && len(own.moving) > 0; times-- {
		copy(before.Data, own.vectors.Data)
		if err := p.take(ctx, own, other); err != nil {
			return err
		}
		own.moving = slices.DeleteFunc(own.moving, func(r int) bool { return slices.Equal(before.Row(r), own.vectors.Row(r)) })
	}
	return nil
}

// Deviance measures a model of t, and the model of biases alone.
func Deviance(ctx context.Context, t cells.Table, rows, columns factor.Table, s Settings) (deviance, null float64, err error) {
	f, err := newFit(ctx, t, s)
	if err != nil {
		return 0, 0, err
	}
	f.rows.load(rows, f.rowGroups, s.Rank)
	f.columns.load(columns, f.columnGroups, s.Rank+1)
	err = f.columns.measure(ctx, f.rows, s.Family)
	return 2 * f.columns.totalLoss(), 2 * f.nullLoss, err
}

// NestedDeviances regresses the columns on the first 0, 1, … s.Rank of the rows' coordinates, and
// returns each model's deviance.
func NestedDeviances(ctx context.Context, t cells.Table, rows factor.Table, s Settings) ([]float64, error) {
	f, err := newFit(ctx, t, s)
	if err != nil {
		return nil, err
	}
	deviances := []float64{2 * f.nullLoss}
	p := step{link: s.Family.newton(), to: s.Rank + 1, penalty: s.Penalty, stretch: 1, checked: true}
	for axes := 1; axes <= s.Rank; axes++ {
		f.rows.load(rows, f.rowGroups, axes)
		if err := p.repeat(ctx, convexSteps, f.columns, f.rows); err != nil {
			return nil, err
		}
		deviances = append(deviances, 2*f.columns.totalLoss())
	}
	return deviances, nil
}
