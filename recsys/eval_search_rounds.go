package recsys

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/eval"
)

// After a trial round, one candidate in dropRatio goes on, and at least fewestKept.
const (
	dropRatio  = 5
	fewestKept = 2
)

var errOnlyRank = errors.New("needs predicted ratings, and these models' scores only rank")

// round is one comparison of the candidates that are left.
type round struct {
	effort     effort
	entrants   []int // of the search's candidates, ascending
	comparison *Comparison
	order      []int // the entrants that were measured, best first
}

// effort is how much a round spends on each candidate.
type effort int

const (
	shortFit effort = iota // a few steps, with one seed on the first fold
	oneFit                 // a whole fit, with one seed on the first fold
	allFits
)

func (e effort) String() string {
	return [...]string{shortFit: "a short fit", oneFit: "one fit", allFits: "all seeds and folds"}[e]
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

// efforts lists the rounds that are cheaper than the next.
func (s Search) efforts(candidates []Fitter, folds int) []effort {
	if !s.DropEarly {
		return []effort{allFits}
	}
	var efforts []effort
	if _, ok := shortened(s.Model); ok {
		efforts = append(efforts, shortFit)
	}
	repeated := func(f Fitter) bool { return Compare{Seeds: s.Seeds}.seedsOf(f, folds) > 1 }
	if folds > 1 || slices.ContainsFunc(candidates, repeated) {
		efforts = append(efforts, oneFit)
	}
	return append(efforts, allFits)
}

// rounds is successive halving (Jamieson & Talwalkar 2016): each round spends more on fewer candidates.
func (s Search) rounds(ctx context.Context, candidates []Fitter, validation []fold) ([]round, error) {
	var rounds []round
	first := map[string]*eval.Report{}
	entrants := countFrom(0, len(candidates))
	for _, effort := range s.efforts(candidates, len(validation)) {
		if effort != allFits && len(entrants) <= fewestKept {
			continue
		}
		r := round{effort: effort, entrants: entrants}
		var err error
		r.comparison, err = s.compare(ctx, r, candidates, validation, first)
		if err != nil {
			return nil, err
		}
		r.order, err = r.ranking()
		if err != nil {
			return nil, fmt.Errorf("Search: %w", err)
		}
		rounds = append(rounds, r)
		if effort == oneFit { // it is the first of the next round's fits
			for m, name := range r.comparison.names {
				first[name] = r.comparison.reports[m]
			}
		}
		kept := max((len(entrants)+dropRatio-1)/dropRatio, fewestKept)
		entrants = slices.Sorted(slices.Values(r.order[:min(kept, len(r.order))]))
	}
	return rounds, nil
}

func (s Search) compare(ctx context.Context, r round, candidates []Fitter, validation []fold, first map[string]*eval.Report) (*Comparison, error) {
	compare := Compare{Seeds: s.Seeds, Folder: s.Folder, Cluster: s.Cluster}
	if s.Metric != nil {
		compare.Metrics = []Metric{s.Metric}
	}
	names := fitterNames(candidates)
	for _, c := range r.entrants {
		fitter := candidates[c]
		if r.effort == shortFit {
			fitter, _ = shortened(fitter)
		}
		compare.Models = append(compare.Models, Named(names[c], fitter))
	}
	if r.effort != allFits {
		compare.Seeds = 1
		validation = validation[:min(1, len(validation))]
	}
	return compare.resume(ctx, "Search", validation, first)
}

func (r round) metric() string { return r.comparison.reports[0].Tallies[0].Name }

func (r round) ranking() ([]int, error) {
	var order []int
	for _, m := range r.comparison.reports.Order(r.metric()) {
		order = append(order, r.entrants[m])
	}
	if len(order) > 0 {
		return order, nil
	}
	if err := r.comparison.Err(); err != nil {
		return nil, err
	}
	return nil, fmt.Errorf("%s %w", r.metric(), errOnlyRank)
}
