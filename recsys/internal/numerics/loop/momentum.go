package loop

import (
	"math"
	"slices"
)

// Accelerator speeds up a monotone iteration, such as EM, by Nesterov's extrapolation with restarts
// (O'Donoghue & Candès 2015). The objective still never falls.
type Accelerator[T float32 | float64] struct {
	Positive  bool    // no extrapolation takes away more than half of a parameter
	Tolerance float64 // the relative gain at which the caller stops; only a plain iteration may gain less

	state     [][]T
	previous  [][]T // the state that the last iteration but one left
	streak    int   // iterations since the last restart
	objective float64
}

// NewAccelerator returns an accelerator of an iteration that reads and overwrites the given slices.
func NewAccelerator[T float32 | float64](state ...[]T) *Accelerator[T] {
	a := &Accelerator[T]{state: state, objective: math.Inf(-1)}
	for _, part := range state {
		a.previous = append(a.previous, slices.Clone(part))
	}
	return a
}

// IgnoreRounding is the latest objective, unless that fell by no more than float32 sums can at the very
// top. Then it is the previous one.
func IgnoreRounding(previous, latest float64) float64 {
	const rounding = 1e-5
	if fall := previous - latest; 0 < fall && fall < rounding*math.Abs(latest) {
		return previous
	}
	return latest
}

// Step calls iterate from a point further along the last move. If the objective that it returns has
// fallen, Step goes back to where the last iteration ended. An overshoot may also gain next to nothing
// far from the top. In both cases it restarts with a plain iteration.
func (a *Accelerator[T]) Step(iterate func() (objective float64, err error)) (float64, error) {
	weight := T(max(a.streak-1, 0)) / T(a.streak+2)
	a.extrapolate(weight)
	objective, err := iterate()
	gain := objective - a.objective
	if gained := gain >= a.Tolerance*math.Abs(objective); err == nil && !gained && weight > 0 {
		if improved := gain >= 0; !improved {
			for k, part := range a.state {
				copy(part, a.previous[k])
			}
		}
		a.streak = 0
		objective, err = iterate()
	}
	a.streak++
	a.objective = IgnoreRounding(a.objective, objective)
	return a.objective, err
}

func (a *Accelerator[T]) extrapolate(weight T) {
	for k, part := range a.state {
		previous := a.previous[k]
		for i, x := range part {
			part[i] = x + weight*(x-previous[i])
			if a.Positive && part[i] < x/2 {
				part[i] = x / 2
			}
			previous[i] = x
		}
	}
}
