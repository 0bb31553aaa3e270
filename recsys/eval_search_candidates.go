package recsys

import (
	"context"
	"errors"
	"slices"

	"github.com/go-gota/gota/series"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/eval"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/search"
	"github.com/prefbook/prefbook/recsys/internal/output/gota"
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
		return s.Candidates, []series.Series{gota.Text("model", fitterNames(s.Candidates))}, nil
	case s.Model == nil || !varies || len(s.Candidates) > 0:
		return nil, nil, errors.New("set either Candidates, or a Model that is a struct of settings and a Grid or Ranges")
	}
	space := search.Space{Grid: s.Grid, Ranges: map[string]search.Range{}, Trials: s.Trials, Seed: s.Seed}
	for name, r := range s.Ranges {
		space.Ranges[name] = search.Range(r)
	}
	space.Takes = func(setting string, value float64) bool {
		_, err := with(s.Model, setting, value)
		return err == nil
	}
	names, points, err := space.Points()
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
		columns[k] = gota.Of(name, points, func(point []float64) float64 { return point[k] })
	}
	return candidates, columns, nil
}

// cheaperRounds lists the rounds that are cheaper than the next.
func (s Search) cheaperRounds(candidates []Fitter, folds int) (efforts []search.Effort) {
	if !s.DropEarly {
		return nil
	}
	if _, ok := shortened(s.Model); ok {
		efforts = append(efforts, search.ShortFit)
	}
	repeated := func(f Fitter) bool { return Compare{Seeds: s.Seeds}.seedsOf(f, folds) > 1 }
	if folds > 1 || slices.ContainsFunc(candidates, repeated) {
		efforts = append(efforts, search.OneFit)
	}
	return efforts
}

// comparer holds each round as a Compare.
func (s Search) comparer(ctx context.Context, candidates []Fitter, validation []fold) search.Compare {
	names := fitterNames(candidates)
	return func(effort search.Effort, entrants []int, first map[string]*eval.Report) (eval.Comparison, error) {
		compare, folds := Compare{Seeds: s.Seeds, Folder: s.Folder, Cluster: s.Cluster}, validation
		if s.Metric != nil {
			compare.Metrics = []Metric{s.Metric}
		}
		for _, c := range entrants {
			fitter := candidates[c]
			if effort == search.ShortFit {
				fitter, _ = shortened(fitter)
			}
			compare.Models = append(compare.Models, Named(names[c], fitter))
		}
		if effort != search.AllFits {
			compare.Seeds = 1
			folds = folds[:min(1, len(folds))]
		}
		comparison, err := compare.resume(ctx, "Search", folds, first)
		if err != nil {
			return eval.Comparison{}, err
		}
		return comparison.results, nil
	}
}

// shortened is a fitter with few steps, if those already tell good settings from poor ones. That holds for
// alternating least squares, and not for EM, whose first steps are nearly random.
func shortened(f Fitter) (_ Fitter, ok bool) {
	switch f := unnamed(f).(type) {
	case MF:
		f.Sweeps = fewSteps(f.Sweeps)
		return f, true
	case ImplicitALS:
		f.Steps = fewSteps(f.Steps)
		f.NoPopularity = true // that check can take a second fit
		return f, true
	}
	return f, false
}

// fewSteps is a fifth of the steps, or 2 of the default. After only one, all penalties look alike.
func fewSteps(steps int) int {
	if steps == 0 {
		return 2
	}
	return min(steps, max(steps/5, 2))
}
