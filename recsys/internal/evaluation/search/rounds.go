package search

import (
	"errors"
	"fmt"
	"slices"

	"github.com/go-gota/gota/series"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/eval"
)

// After a trial round, one candidate in dropRatio goes on, and at least fewestKept.
const (
	dropRatio  = 5
	fewestKept = 2
)

// ErrOnlyRank is the cause of an error about a metric that no candidate has.
var ErrOnlyRank = errors.New("needs predicted ratings, and these models' scores only rank")

// Effort is how much a round spends on each candidate.
type Effort int

// The efforts.
const (
	ShortFit Effort = iota // a few steps, with one seed on the first fold
	OneFit                 // a whole fit, with one seed on the first fold
	AllFits
)

func (e Effort) String() string {
	return [...]string{ShortFit: "a short fit", OneFit: "one fit", AllFits: "all seeds and folds"}[e]
}

// Compare measures some of the candidates. first has the results of their first jobs, by name, where those are known.
type Compare func(effort Effort, entrants []int, first map[string]*eval.Report) (eval.Comparison, error)

// round is one comparison of the candidates that are left.
type round struct {
	eval.Comparison
	effort   Effort
	entrants []int // of the search's candidates, ascending
}

func (r round) metric() string { return r.Reports[0].Tallies[0].Name }

// Run is successive halving (Jamieson & Talwalkar 2016): each round spends more on fewer candidates. settings
// has a row for each of them, and cheaper lists the rounds to hold before that of AllFits.
func Run(settings []series.Series, cheaper []Effort, compare Compare) (*Result, error) {
	result := &Result{settings: settings}
	first := map[string]*eval.Report{}
	var entrants []int
	for c := range settings[0].Len() {
		entrants = append(entrants, c)
	}
	for _, effort := range append(cheaper, AllFits) {
		if effort != AllFits && len(entrants) <= fewestKept {
			continue
		}
		comparison, err := compare(effort, entrants, first)
		if err != nil {
			return nil, err
		}
		r := round{comparison, effort, entrants}
		order, err := r.ranking()
		if err != nil {
			return nil, fmt.Errorf("ranking the candidates of a Search: %w", err)
		}
		result.rounds = append(result.rounds, r)
		result.Best = order[0]
		if effort == OneFit { // it is the first of the next round's fits
			for m, name := range r.Names {
				first[name] = r.Reports[m]
			}
		}
		kept := max((len(entrants)+dropRatio-1)/dropRatio, fewestKept)
		entrants = slices.Sorted(slices.Values(order[:min(kept, len(order))]))
	}
	return result, nil
}

// ranking lists the entrants that were measured, best first.
func (r round) ranking() (order []int, err error) {
	for _, m := range r.Order(r.metric()) {
		order = append(order, r.entrants[m])
	}
	if len(order) > 0 {
		return order, nil
	}
	if err := r.Err(); err != nil {
		return nil, err
	}
	return nil, fmt.Errorf("%s %w", r.metric(), ErrOnlyRank)
}
