// Package search lists the settings that a search tries, and finds the best in rounds.
package search

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/output/settings"
)

const (
	mostCandidates = 10000 // bounds a grid, whose size is a product
	usualTrials    = 20
)

// Space is the settings to try. The type Search of package recsys describes the first four fields.
type Space struct {
	Grid   map[string][]float64
	Ranges map[string]Range
	Trials int
	Seed   int64
	Takes  func(setting string, value float64) bool // whether the fitter can be given it
}

// Range is where a setting is drawn from.
type Range struct {
	Low, High float64
	Log       bool
}

// Points lists the settings that vary, and each candidate's values of them.
func (s Space) Points() (names []string, points [][]float64, err error) {
	names = slices.Sorted(maps.Keys(s.Grid))
	if len(s.Ranges) == 0 {
		points, err = s.gridPoints(names)
		return names, points, err
	}
	names = slices.AppendSeq(names, maps.Keys(s.Ranges))
	slices.Sort(names)
	points, err = s.randomPoints(names)
	return names, points, err
}

// gridPoints lists every combination of the named settings' values. The last setting changes fastest.
func (s Space) gridPoints(names []string) ([][]float64, error) {
	points := [][]float64{nil}
	for _, name := range names {
		count := len(points) * len(s.Grid[name])
		if count == 0 || count > mostCandidates {
			return nil, fmt.Errorf("the grid must have from 1 to %d combinations, and with %s it has %d", mostCandidates, name, count)
		}
		var longer [][]float64
		for _, point := range points {
			for _, value := range s.Grid[name] {
				longer = append(longer, append(slices.Clone(point), value))
			}
		}
		points = longer
	}
	return points, nil
}

// randomPoints draws a Latin hypercube: each setting's range is cut into as many parts as there are
// trials, and each part is used once. It lists the distinct points in order.
func (s Space) randomPoints(names []string) ([][]float64, error) {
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
func (s Space) quantileOf(name string) (func(share float64) float64, error) {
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
	if s.Takes(name, math.Floor(r.Low)+0.5) {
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
