package plots

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot/vg"

	"github.com/prefbook/prefbook/internal/nearest"
	"github.com/prefbook/prefbook/recsys"
	"github.com/prefbook/prefbook/recsys/internal/data/ids"
)

// mostArrows is the number that a biplot draws when it chooses them itself.
const mostArrows = 10

// BiplotOptions says what [BiplotWith] shows.
type BiplotOptions struct {
	X, Y      int                    // the axes to draw, from 1; by default the first two
	Groups    []string               // a colour for each group: row k is in Groups[k]
	Columns   []string               // the arrows; by default those that weigh most, as far as their names have room
	Rows      []string               // the rows to label, of the model or of Projected
	Projected *recsys.ComponentModel // more rows to show, from the model's Project
}

// Biplot draws the rows as points on the first two axes, and the given columns as arrows: a row that
// lies far along an arrow scores high in that column. With no columns given, it picks those that weigh
// most, as far as their names have room. The arrows share one scale, which is not the points'.
func Biplot(m *recsys.ComponentModel, columns ...string) Figure { return BiplotBy(m, nil, columns...) }

// BiplotBy is Biplot with a colour for each group. Row k is in groups[k].
func BiplotBy(m *recsys.ComponentModel, groups []string, columns ...string) Figure {
	return BiplotWith(m, BiplotOptions{Groups: groups, Columns: columns})
}

// BiplotWith is Biplot with a choice of axes, labelled rows and projected rows.
func BiplotWith(m *recsys.ComponentModel, options BiplotOptions) Figure {
	if m == nil {
		return failed("Biplot", errNoComponents)
	}
	p, err := options.panel(m)
	if err != nil {
		return failed("Biplot", err)
	}
	return new(reader).figure("Biplot", p).usually(7*vg.Inch, 4.8*vg.Inch)
}

func (o BiplotOptions) panel(m *recsys.ComponentModel) (panel, error) {
	coordinates, loadings, _ := m.Factors()
	rows, rank := coordinates.Dims()
	if err := o.settle(rows, rank); err != nil {
		return panel{}, err
	}
	points := o.plane(coordinates)
	shares := sharesInUse(m)
	axisLabel := func(axis int) string {
		if shares[axis-1] == 0 {
			return fmt.Sprintf("axis %d (not in use: the penalty shrank it to 0)", axis)
		}
		return fmt.Sprintf("axis %d (%.0f%% of all axes)", axis, 100*shares[axis-1])
	}
	p := panel{kind: "biplot", xLabel: axisLabel(o.X), yLabel: axisLabel(o.Y), traces: grouped(points, o.Groups, scatter)}

	rowNames := m.Data().Rows()
	if o.Projected != nil {
		placed, itsLoadings, _ := o.Projected.Factors()
		if !mat.EqualApprox(loadings, itsLoadings, 1e-4) {
			return panel{}, errors.New("the projected rows are on other axes: Projected must come from this model's Project")
		}
		p.traces[0].name = cmp.Or(p.traces[0].name, "fitted")
		p.traces = append(p.traces, trace{kind: markTrace, name: "projected", points: o.plane(placed)})
		// New rows come first, since they may be numbered like the old.
		points = slices.Concat(o.plane(placed), points)
		rowNames = slices.Concat(o.Projected.Data().Rows(), rowNames)
	}
	labelled, err := find("row", o.Rows, rowNames, points)
	if err != nil {
		return panel{}, err
	}
	tips := o.plane(loadings)
	columns := o.Columns
	if len(columns) == 0 {
		columns = weightiest(m.Data(), mat.Col(nil, o.X-1, coordinates), tips)
	}
	arrows, err := find("column", columns, m.Data().Columns(), tips)
	p.labels = &annotations{arrows: arrows, points: labelled, optional: len(o.Columns) == 0}
	return p, err
}

// settle fills in the defaults, and checks the options against the model's size.
func (o *BiplotOptions) settle(rows, rank int) error {
	firstBut := func(axis int) int {
		if axis == 1 {
			return 2
		}
		return 1
	}
	o.X = cmp.Or(o.X, firstBut(o.Y))
	o.Y = cmp.Or(o.Y, firstBut(o.X))
	if o.Groups == nil {
		o.Groups = make([]string, rows)
	}
	switch {
	case rank < 2:
		return errors.New("the model has one axis, and needs two")
	case min(o.X, o.Y) < 1 || max(o.X, o.Y) > rank || o.X == o.Y:
		return fmt.Errorf("got the axes %d and %d: choose two from 1 to %d", o.X, o.Y, rank)
	case len(o.Groups) != rows:
		return fmt.Errorf("got %d groups for %d rows", len(o.Groups), rows)
	case len(o.Rows) > mostBars:
		return fmt.Errorf("got %d rows to label, and there is room for %d", len(o.Rows), mostBars)
	}
	return nil
}

// plane gives each row of a matrix as a point on the two axes.
func (o BiplotOptions) plane(m *mat.Dense) []point {
	return pair(mat.Col(nil, o.X-1, m), mat.Col(nil, o.Y-1, m))
}

// find gives each wanted name its point.
func find(what string, wanted, names []string, points []point) (found []named, err error) {
	for _, name := range wanted {
		k := slices.Index(names, name)
		if k < 0 {
			return nil, fmt.Errorf("the model has no %s %q%s", what, name, nearest.Hint(name, names))
		}
		found = append(found, named{points[k], name})
	}
	return found, nil
}

// weightiest lists the columns most worth an arrow. A long arrow means little if its column hardly varies.
func weightiest(data *recsys.Matrix, xs []float64, tips []point) []string {
	weights := spreads(data, evenly(ids.Descending[int](xs), 1000))
	for c, tip := range tips {
		weights[c] *= math.Hypot(tip.x, tip.y)
	}
	return pick(data.Columns(), ids.Descending[int](weights)[:min(len(tips), mostArrows)])
}
