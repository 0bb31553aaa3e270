// Package crossval chooses how strongly to regularise PCA or one of its relatives, on cells that it hides
// from the table. The trivial baselines compete too, so the choice is never worse than they are.
package crossval

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/recsys/internal/data/cells"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/stats"
	"github.com/prefbook/prefbook/recsys/internal/models/axes"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
)

// Grid is a range of levels of regularisation. A higher level gives a simpler model.
type Grid struct {
	Setting         string // what the levels set, for the progress bar
	Lowest, Highest int    // the search starts between them, at 0
	Exhaustive      bool   // the loss may have several minima, so try every level

	// Prepare does the work that all levels share, for one fold.
	Prepare func(ctx context.Context, train cells.Table) (Fitter, error)
}

// Fitter fits one fold at a level.
type Fitter func(ctx context.Context, level int) (axes.Model, error)

// Choice is a level, unless Baseline is set.
type Choice struct {
	Level        int
	Interpolated float64 // the minimum of a parabola through Level and its neighbours
	Baseline     *Baseline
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

// Select walks the grid from level 0 for as long as each level beats the last on hidden cells. The
// best level must then beat the best baseline.
func Select(ctx context.Context, d Data, task Task, grid Grid) (Choice, error) {
	s := search{task: task, losses: map[int][]float64{}}
	s.progress = loop.Progress{Task: "Choosing the " + grid.Setting, Total: usualTrials}
	loop.Report(ctx, s.progress)
	defer func() {
		s.progress.Finished = true
		loop.Report(ctx, s.progress)
	}()

	s.folds = task.folds(d.sampled())
	for _, fold := range s.folds {
		fitter, err := grid.Prepare(loop.Within(ctx, &s.progress), fold.Train)
		if err != nil {
			return Choice{}, err
		}
		s.fitters = append(s.fitters, fitter)
	}
	level, err := s.descend(ctx, grid)
	if err != nil {
		return Choice{}, err
	}
	baseline, losses, err := s.bestBaseline(ctx)
	if err != nil {
		return Choice{}, err
	}
	if beats(s.losses[level], losses) {
		return Choice{Level: level, Interpolated: s.interpolate(level)}, nil
	}
	return Choice{Baseline: &baseline}, nil
}

// beats reports whether some losses are lower than others, on the same rows, by a standard error.
func beats(losses, others []float64) bool { return stats.Paired(others, losses).T > 1 }

// usualTrials is the first level and its two neighbours.
const usualTrials = 3

type search struct {
	task     Task
	folds    []Fold
	fitters  []Fitter
	losses   map[int][]float64 // for each level tried, those of every tested row of every fold
	progress loop.Progress
}

// descend finds a level that neither of its neighbours beats.
func (s *search) descend(ctx context.Context, grid Grid) (int, error) {
	best := 0
	if err := s.try(ctx, best); err != nil {
		return 0, err
	}
	for _, direction := range []int{1, -1} { // simpler models are quicker to fit
		for next := best + direction; grid.Lowest <= next && next <= grid.Highest; next += direction {
			if err := s.try(ctx, next); err != nil {
				return 0, err
			}
			if beats(s.losses[next], s.losses[best]) || grid.Exhaustive && s.loss(next) < s.loss(best) {
				best = next
			} else if !grid.Exhaustive {
				break
			}
		}
	}
	return best, nil
}

func (s *search) try(ctx context.Context, level int) error {
	if _, tried := s.losses[level]; tried {
		return nil
	}
	var losses []float64
	for f, fold := range s.folds {
		s.progress.Note = fmt.Sprintf("trial %d, fold %d", len(s.losses)+1, f+1)
		m, err := s.fitters[f](loop.Within(ctx, &s.progress), level)
		if err != nil {
			return err
		}
		if losses, err = s.task.appendLosses(ctx, losses, fold, m); err != nil {
			return err
		}
	}
	s.losses[level] = losses
	s.progress.Done++
	s.progress.Total = max(s.progress.Total, s.progress.Done+1)
	return nil
}

func (s *search) loss(level int) float64 { return floats.Sum(s.losses[level]) }

func (s *search) interpolate(level int) float64 {
	if s.losses[level-1] == nil || s.losses[level+1] == nil {
		return float64(level)
	}
	below := s.loss(level-1) - s.loss(level)
	above := s.loss(level+1) - s.loss(level)
	if below+above <= 0 {
		return float64(level)
	}
	offset := (below - above) / (below + above) / 2
	return float64(level) + min(max(offset, -0.5), 0.5)
}

// bestBaseline is the column means, or the row means where those are better. They cannot rank a row's columns.
func (s *search) bestBaseline(ctx context.Context) (best Baseline, bestLosses []float64, err error) {
	candidates := []Baseline{{}, {ByRow: true}}
	if s.task.Recommend {
		candidates = candidates[:1]
	}
	for k, baseline := range candidates {
		var losses []float64
		for _, fold := range s.folds {
			if losses, err = s.task.appendLosses(ctx, losses, fold, baseline.model(fold.Train, s.task)); err != nil {
				return best, nil, err
			}
		}
		if k == 0 || floats.Sum(losses) < floats.Sum(bestLosses) {
			best, bestLosses = baseline, losses
		}
	}
	return best, bestLosses, nil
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
