package gpca

import (
	"context"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/cells"
	"github.com/prefbook/prefbook/recsys/internal/models/axes"
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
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
func Project(ctx context.Context, t cells.Table, columns factor.Table, family Family, rank int, penalty float64) (factor.Table, error) {
	own, other, groups := newRows(t, columns, rank)
	p := step{link: family.newton(), to: rank, penalty: penalty, stretch: 1, checked: true}
	err := p.repeat(ctx, convexSteps, own, other)
	return axes.Pick(own.vectors, groups.Of), err
}

// ProjectPublished is Project by so many of the paper's U-updates.
func ProjectPublished(ctx context.Context, t cells.Table, columns factor.Table, rank, steps int) (factor.Table, error) {
	own, other, groups := newRows(t, columns, rank)
	err := step{link: bound, to: rank}.repeat(ctx, steps, own, other)
	return axes.Pick(own.vectors, groups.Of), err
}

// repeat takes the step until no line moves, or it has been taken so many times.
func (p step) repeat(ctx context.Context, times int, own, other *side) error {
	all := slices.Clone(own.moving)
	defer func() { own.moving = all }()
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

// Deviance measures a model on the known cells of t. Equal rows of t must have equal coordinates.
func Deviance(ctx context.Context, t cells.Table, m axes.Model, family Family, rank int) (float64, error) {
	own, other, groups := newRows(t, m.Columns, rank)
	own.load(m.Rows, groups, rank)
	err := own.measure(ctx, other, family)
	return 2 * own.totalLoss(), err
}

// TruncatedDeviances measures a model's first 1, 2, … rank − 1 axes, as they are.
func TruncatedDeviances(ctx context.Context, t cells.Table, m axes.Model, family Family, rank int) ([]float64, error) {
	own, other, groups := newRows(t, m.Columns, rank)
	var deviances []float64
	for first := 1; first < rank; first++ {
		own.load(m.Rows, groups, first)
		if err := own.measure(ctx, other, family); err != nil {
			return nil, err
		}
		deviances = append(deviances, 2*own.totalLoss())
	}
	return deviances, nil
}

// NestedDeviances regresses the columns, under the penalty, on the first 1, 2, … rank − 1 of the rows'
// coordinates, and returns each model's deviance.
func NestedDeviances(ctx context.Context, t cells.Table, rows factor.Table, family Family, rank int, penalty float64) ([]float64, error) {
	s := withoutAxes(t, family, rank)
	if err := s.columns.measureFixed(ctx, s.rows, family); err != nil {
		return nil, err
	}
	var deviances []float64
	p := step{link: family.newton(), to: rank + 1, penalty: penalty, stretch: 1, checked: true}
	for first := 1; first < rank; first++ {
		s.rows.load(rows, s.rowGroups, first)
		if err := p.repeat(ctx, convexSteps, s.columns, s.rows); err != nil {
			return nil, err
		}
		deviances = append(deviances, 2*s.columns.totalLoss())
	}
	return deviances, nil
}
