// Package crossval chooses how strongly to regularise PCA or one of its relatives, on cells that it hides
// from the table. The trivial baselines compete too, so the choice is never worse than they are.
package crossval

import (
	"context"
	"fmt"
	"math"

	"github.com/prefbook/prefbook/recsys/internal/data/cells"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/tune"
	"github.com/prefbook/prefbook/recsys/internal/models/axes"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
)

// Grid is a range of levels of regularisation. A higher level gives a simpler model.
type Grid struct {
	Setting         string                      // what the levels set
	Value           func(level float64) float64 // the setting at a level
	Lowest, Highest int                         // the search starts between them, at 0
	Exhaustive      bool                        // the loss may have several minima, so try every level

	// Prepare does the work that all levels share, for one fold.
	Prepare func(ctx context.Context, train cells.Table) (Fitter, error)
}

// Fitter fits one fold at a level.
type Fitter func(ctx context.Context, level int) (axes.Model, error)

// Choice is a level, unless Baseline is set.
type Choice struct {
	Level        int
	Interpolated float64 // the peak of a parabola through Level and its neighbours
	Baseline     *Baseline
	tune.Record
}

// Bytes is the memory that Select needs, given that of one fit. Each fold keeps its table and its
// solver, but only a small table has several folds.
func Bytes(t cells.Table, task Task, fit float64) float64 {
	share := min(sampledShare(t), 1)
	eligible := t.Known()
	if task.Recommend {
		eligible = float64(t.Values.Len())
	}
	return fit + share*t.Bytes() + cells.HideBytes(min(usualShare*share*eligible, mostCells))
}

// Select finds the best level of the grid on hidden cells. It must then beat the best baseline.
func Select(ctx context.Context, d Data, task Task, grid Grid) (Choice, error) {
	const usualTrials = 4 // the first level, its two neighbours and a baseline
	s := search{Tuner: tune.Start(ctx, "Choosing the "+grid.Setting, usualTrials), task: task, grid: grid, tried: map[int]tune.Gains{}}
	defer s.Finish(ctx)
	var hidden string
	s.folds, hidden = task.folds(d.sampled())
	for _, fold := range s.folds {
		fitter, err := grid.Prepare(loop.WithListener(ctx, nil), fold.Train)
		if err != nil {
			return Choice{}, err
		}
		s.fitters = append(s.fitters, fitter)
	}
	level, gains, err := s.bestLevel(ctx)
	if err != nil {
		return Choice{}, err
	}
	baseline, trivial, err := s.bestBaseline(ctx)
	if err != nil {
		return Choice{}, err
	}
	choice := Choice{Level: level, Interpolated: s.interpolate(level)}
	if !gains.Beats(trivial) {
		choice.Baseline, gains = &baseline, trivial
	}
	s.Conclude(hidden, task.metric(), gains.Mean(), baseline.name(task), trivial.Mean())
	choice.Record = s.Record
	return choice, nil
}

type search struct {
	*tune.Tuner
	task    Task
	grid    Grid
	folds   []Fold
	fitters []Fitter
	tried   map[int]tune.Gains // by level
}

// candidate is judged on every tested row of every fold.
func (s *search) candidate(name string, fit func(ctx context.Context, fold int) (axes.Model, error)) tune.Candidate {
	return tune.Candidate{Name: name, Judge: func(ctx context.Context) (gains tune.Gains, err error) {
		for f, fold := range s.folds {
			m, err := fit(ctx, f)
			if err != nil {
				return nil, err
			}
			more, err := s.task.judge(ctx, fold, m)
			if err != nil {
				return nil, err
			}
			gains = append(gains, more...)
		}
		return gains, nil
	}}
}

func (s *search) at(level int) (_ tune.Candidate, inGrid bool) {
	if level < s.grid.Lowest || level > s.grid.Highest {
		return tune.Candidate{}, false
	}
	name := fmt.Sprintf("%s %g", s.grid.Setting, s.grid.Value(float64(level)))
	c := s.candidate(name, func(ctx context.Context, f int) (axes.Model, error) { return s.fitters[f](ctx, level) })
	return tune.Candidate{Name: name, Judge: func(ctx context.Context) (tune.Gains, error) {
		gains, err := c.Judge(ctx)
		s.tried[level] = gains
		return gains, err
	}}, true
}

func (s *search) bestLevel(ctx context.Context) (int, tune.Gains, error) {
	if s.grid.Exhaustive {
		var simplestFirst []tune.Candidate
		for level := s.grid.Highest; level >= s.grid.Lowest; level-- {
			c, _ := s.at(level)
			simplestFirst = append(simplestFirst, c)
		}
		best, gains, err := s.Surest(ctx, simplestFirst...)
		return s.grid.Highest - best, gains, err
	}
	first, _ := s.at(0)
	gains, err := s.Try(ctx, first)
	if err != nil {
		return 0, nil, err
	}
	return s.Climb(ctx, gains, 0, s.at)
}

// interpolate has no parabola at the grid's lowest level. Unless that beats the next, which is simpler, it goes halfway there.
func (s *search) interpolate(level int) float64 {
	lower, best, higher := s.tried[level-1], s.tried[level], s.tried[level+1]
	if level == s.grid.Lowest && higher != nil && !best.Beats(higher) {
		return float64(level) + 0.5
	}
	below, above := best.Mean()-lower.Mean(), best.Mean()-higher.Mean()
	if lower == nil || higher == nil || below+above <= 0 {
		return float64(level)
	}
	offset := (below - above) / (below + above) / 2
	return float64(level) + min(max(offset, -0.5), 0.5)
}

// bestBaseline is the column means, or the row means where those are better. They cannot rank a row's columns.
func (s *search) bestBaseline(ctx context.Context) (Baseline, tune.Gains, error) {
	baselines := []Baseline{{}, {ByRow: true}}
	if s.task.Recommend {
		baselines = baselines[:1]
	}
	var candidates []tune.Candidate
	for _, b := range baselines {
		fit := func(_ context.Context, f int) (axes.Model, error) { return b.model(s.folds[f].Train, s.task), nil }
		candidates = append(candidates, s.candidate(b.name(s.task), fit))
	}
	best, gains, err := s.Surest(ctx, candidates...)
	return baselines[best], gains, err
}

// NoiseLevel is about the largest singular value that the table would have if all its scatter were
// noise, evenly spread. A penalty of this order removes the axes that are only noise.
func NoiseLevel(t cells.Table) float64 {
	rows, columns := t.Dims()
	scatter := t.Scatter()
	if scatter == 0 {
		return 1
	}
	return math.Sqrt(scatter/float64(rows)) + math.Sqrt(scatter/float64(columns))
}
