package recsys

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/go-gota/gota/series"

	"github.com/prefbook/prefbook/recsys/internal/output/settings"
)

const (
	mostCandidates = 10000 // bounds a grid, whose size is a product
	usualTrials    = 20
)

// Grid lists the values to try for each of a fitter's settings, by the name of its field.
// A switch takes 0 and 1. As in the fitter itself, 0 stands for the default.
type Grid map[string][]float64

// Ranges gives the settings that a Search draws at random, by the name of their fields.
type Ranges map[string]Range

// Range is where a setting is drawn from. A draw has three significant digits, or is whole if the field is.
type Range struct {
	Low, High float64
	Log       bool // draw its logarithm evenly, as suits a penalty or a rank
}

// candidates lists the fitters to try, and columns that tell them apart.
func (s Search) candidates() ([]Fitter, []series.Series, error) {
	varies := len(s.Grid)+len(s.Ranges) > 0
	switch {
	case s.Trials > 0 && len(s.Ranges) == 0:
		return nil, nil, errors.New("there are Trials, but no Ranges to draw them from")
	case s.Model == nil && !varies && len(s.Candidates) > 0:
		return s.Candidates, []series.Series{textColumn("model", fitterNames(s.Candidates))}, nil
	case s.Model == nil || !varies || len(s.Candidates) > 0:
		return nil, nil, errors.New("set either Candidates, or a Model that is a struct of settings and a Grid or Ranges")
	}
	names, points, err := s.points()
	if err != nil {
		return nil, nil, err
	}
	candidates := make([]Fitter, len(points))
	for c, point := range points {
		candidates[c] = s.Model
		for k, name := range names {
			candidates[c], err = with(candidates[c], name, point[k])
			if err != nil {
				return nil, nil, err
			}
		}
	}
	columns := make([]series.Series, len(names))
	for k, name := range names {
		columns[k] = columnOf(name, points, func(point []float64) float64 { return point[k] })
	}
	return candidates, columns, nil
}

// points lists the settings that vary, and each candidate's values of them.
func (s Search) points() (names []string, points [][]float64, err error) {
	names = slices.Sorted(maps.Keys(s.Grid))
	if len(s.Ranges) == 0 {
		points, err = s.Grid.points(names)
		return names, points, err
	}
	names = slices.AppendSeq(names, maps.Keys(s.Ranges))
	slices.Sort(names)
	points, err = s.randomPoints(names)
	return names, points, err
}

// points lists every combination of the named settings' values. The last setting changes fastest.
func (g Grid) points(names []string) ([][]float64, error) {
	points := [][]float64{nil}
	for _, name := range names {
		count := len(points) * len(g[name])
		if count == 0 || count > mostCandidates {
			return nil, fmt.Errorf("the grid must have from 1 to %d combinations, and with %s it has %d", mostCandidates, name, count)
		}
		var longer [][]float64
		for _, point := range points {
			for _, value := range g[name] {
				longer = append(longer, append(slices.Clone(point), value))
			}
		}
		points = longer
	}
	return points, nil
}

// randomPoints draws a Latin hypercube: each setting's range is cut into as many parts as there are
// trials, and each part is used once. It lists the distinct points in order.
func (s Search) randomPoints(names []string) ([][]float64, error) {
	random := rand.New(rand.NewPCG(uint64(s.Seed), 0))
	points := make([][]float64, cmp.Or(s.Trials, usualTrials))
	for _, name := range names {
		quantile, err := s.quantileOf(name)
		if err != nil {
			return nil, err
		}
		for trial, part := range random.Perm(len(points)) {
			share := (float64(part) + random.Float64()) / float64(len(points))
			points[trial] = append(points[trial], quantile(share))
		}
	}
	slices.SortFunc(points, slices.Compare)
	return slices.CompactFunc(points, slices.Equal), nil
}

// quantileOf maps the shares from 0 to 1 onto a setting's values.
func (s Search) quantileOf(name string) (func(share float64) float64, error) {
	values, listed := s.Grid[name]
	r, ranged := s.Ranges[name]
	valid := r.Low < r.High && !math.IsInf(r.High-r.Low, 0) && (r.Low > 0 || !r.Log)
	switch {
	case listed && ranged:
		return nil, fmt.Errorf("%s is in both the Grid and the Ranges", name)
	case listed && len(values) == 0:
		return nil, fmt.Errorf("the grid has no values of %s", name)
	case listed:
		return func(share float64) float64 { return values[min(int(share*float64(len(values))), len(values)-1)] }, nil
	case !valid:
		return nil, fmt.Errorf("the range of %s is %v to %v: Low must be below High, and with Log above 0", name, r.Low, r.High)
	}
	if _, err := with(s.Model, name, math.Floor(r.Low)+0.5); err == nil {
		return func(share float64) float64 { return min(max(settings.Round(r.at(share), 3), r.Low), r.High) }, nil
	}
	// The field takes no fractions. A whole number n gets the stretch from n to n + 1.
	whole := Range{Low: math.Ceil(r.Low), High: math.Floor(r.High) + 1, Log: r.Log}
	if whole.Low >= whole.High {
		return nil, fmt.Errorf("the range of %s is %v to %v, and holds no whole number", name, r.Low, r.High)
	}
	return func(share float64) float64 { return min(math.Floor(whole.at(share)), whole.High-1) }, nil
}

func (r Range) at(share float64) float64 {
	if r.Log {
		return r.Low * math.Pow(r.High/r.Low, share)
	}
	return r.Low + share*(r.High-r.Low)
}
