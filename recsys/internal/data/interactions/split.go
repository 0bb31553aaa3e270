package interactions

import (
	"fmt"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/split"
	"github.com/prefbook/prefbook/recsys/internal/input/build"
	"github.com/prefbook/prefbook/recsys/internal/numerics/memory"
)

// Cases are the set's values, for a split at random.
func (s Set) Cases() split.Cases { return split.Cases{Start: s.ByUser.Start} }

// eventCases are the set's events, for a split in order.
func (s Set) eventCases() split.Cases {
	events := s.Events()
	cases := split.Cases{Start: events.ByUser.Start, Times: events.Times, Steps: events.Steps}
	if s.Counts {
		cases.Amounts = events.ByUser.Val
	}
	return cases
}

// CasesFor are the cases that a split of the given scheme sends to its sides.
func (s Set) CasesFor(scheme split.Scheme) split.Cases {
	if scheme.InOrder() {
		return s.eventCases()
	}
	return s.Cases()
}

// Divide sends each of CasesFor to its side, and both sides remember the scheme. Events are added up on
// each side by itself. What a user then has on both is a repeat, and is left out of the test unless the
// scheme has Repeats.
func (s Set) Divide(scheme split.Scheme, sides []split.Side) (train, test Set, err error) {
	const perCase, perTime = 14, 8 // an item, a value and two marks; an int64
	if err := memory.Check("the split", perCase*float64(len(sides))+perTime*float64(len(s.Times)+2*len(s.Log.Times))); err != nil {
		return Set{}, Set{}, err
	}
	part := func(side split.Side) Set {
		on := func(_, k int) bool { return sides[k] == side }
		if scheme.InOrder() && s.Log.ByUser.Len() > 0 {
			return s.summing(s.Log.Subset(on))
		}
		return s.Subset(on)
	}
	train, test = part(split.Train), part(split.Test)
	if train.Len() == 0 || test.Len() == 0 {
		return Set{}, Set{}, fmt.Errorf("this leaves %d %s to train on and %d to test on, and needs some of each", train.Len(), s.Noun(), test.Len())
	}
	if scheme.Way == split.ByTime && scheme.Days == 0 {
		times := test.Events().Times
		scheme.Days = int((split.DayOf(slices.Max(times))-split.DayOf(slices.Min(times)))/split.Day) + 1
	}
	train.Scheme, test.Scheme = scheme, scheme
	if scheme.InOrder() && s.Log.ByUser.Len() > 0 && !scheme.Repeats {
		repeated := test.Cells().In(train.Cells())
		repeats := test.Subset(repeated)
		test = test.Subset(func(u, k int) bool { return !repeated(u, k) })
		test.Repeats = &repeats
	}
	return train, test, nil
}

// Noun names the values.
func (s Set) Noun() string {
	if s.Counts {
		return "counts"
	}
	return "ratings"
}

// summing is a set of the same sort, with other events.
func (s Set) summing(events build.Ratings) Set {
	sum := Sum(events, s.Counts)
	s.Ratings, s.Log, s.Returned = sum.Ratings, sum.Log, sum.Returned
	s.Repeats = nil
	return s
}

// WithRepeats marks a part of a split as one whose test keeps repeats, and gives a test set its own back.
func (s Set) WithRepeats() Set {
	if s.Repeats != nil && s.Repeats.Len() > 0 {
		s = s.summing(build.Concat(s.Events(), s.Repeats.Events()))
	}
	s.Repeats = nil
	s.Scheme.Repeats = true
	return s
}
