package bt

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// InfiniteError says that the likelihood has no maximum: no chain of wins or ties leads from Weaker to Stronger.
type InfiniteError struct{ Weaker, Stronger int }

func (e InfiniteError) Error() string {
	return fmt.Sprintf("no chain of wins or ties leads from item %d to item %d", e.Weaker, e.Stronger)
}

// checkFinite is Ford's (1957) condition: in each group, chains of wins lead from one item to all, and from all to it.
func (p *problem) checkFinite(ctx context.Context) error {
	standings := p.groups.Standings(p.theta)
	for _, upwards := range []bool{false, true} {
		reached := make([]bool, p.items)
		for _, group := range standings {
			reached[group[0]] = true
		}
		for grew := true; grew && ctx.Err() == nil; {
			grew = p.reachFurther(reached, upwards)
		}
		i := slices.Index(reached, false)
		if i < 0 || ctx.Err() != nil {
			continue
		}
		first := int(standings[p.groups[i]][0])
		if upwards {
			return InfiniteError{Weaker: i, Stronger: first}
		}
		return InfiniteError{Weaker: first, Stronger: i}
	}
	return ctx.Err()
}

// reachFurther marks the items that a marked one has beaten or tied with, or upwards, lost to or tied with.
func (p *problem) reachFurther(reached []bool, upwards bool) (grew bool) {
	for k, results := range p.results {
		a, b := p.a[k], p.b[k]
		if reached[a] == reached[b] {
			continue
		}
		needed := lost
		if reached[a] != upwards {
			needed = won
		}
		if results[needed]+results[tied] > 0 {
			reached[a] = true
			reached[b] = true
			grew = true
		}
	}
	return grew
}

// UndeterminedError says that teams or races, with no prior, leave an item's strength infinite or arbitrary.
type UndeterminedError struct{ Item int }

func (e UndeterminedError) Error() string {
	return fmt.Sprintf("the results do not determine the strength of item %d", e.Item)
}

// checkDetermined serves where Ford's condition does not. Only leastPenalty bounds such a strength's error.
func (m *Model) checkDetermined() error {
	const widest = 100
	if i := floats.MaxIdx(m.Errors.Model[:m.Items]); m.Errors.Model[i] > widest {
		return UndeterminedError{Item: i}
	}
	return nil
}
