package split

import (
	"fmt"
	"math"
	"slices"
)

// Day is the length of a day in seconds. Days start at midnight UTC.
const Day = 24 * 60 * 60

// DayOf is the start of the day that a moment is in.
func DayOf(moment int64) int64 { return moment - (moment%Day+Day)%Day }

// Way is how a split chooses what to hide. Its numbers are written to saved files.
type Way int

// The ways.
const (
	Unsplit    Way = iota
	AtRandom       // whatever the order
	ByTime         // all from one moment on
	Latest         // each user's most recent cases
	LastMoment     // all that each user did at their last time or step
	LastVisit      // all that each user did on their last day, or at their last step
	Ways
)

// Scheme is how some data was split, so that its training part can be split in the same way again.
type Scheme struct {
	Way      Way
	Days     int     // ByTime: the length of the test
	Count    int     // Latest: how many of each user's cases are hidden, or
	Fraction float64 // what share of them
	Repeats  bool    // the test keeps what a user had in training
}

// InOrder reports whether the scheme tests on what came after training.
func (s Scheme) InOrder() bool { return s.Way > AtRandom }

// String says what the scheme hides.
func (s Scheme) String() string {
	hidden := [Ways]string{
		Unsplit:    "nothing",
		AtRandom:   "a random part",
		ByTime:     fmt.Sprintf("the last %d days", s.Days),
		Latest:     "each user's latest events",
		LastMoment: "what each user did last",
		LastVisit:  "each user's last visit",
	}[s.Way]
	if s.Way == ByTime && s.Days == 1 {
		hidden = "the last day"
	}
	if s.Repeats {
		hidden += ", with repeats"
	}
	return hidden
}

// mostByTime is the largest share of the cases that a scheme by time hides again. A test period may
// be as long as all the training data.
const mostByTime = 1.0 / 3

// Hide applies a scheme that is InOrder.
func (s Scheme) Hide(c Cases, seed int64) ([]Side, error) {
	if s.Way == ByTime {
		if err := c.CheckClock(); err != nil {
			return nil, err
		}
		return c.From(max(c.daysFromEnd(s.Days), c.Moment(mostByTime))), nil
	}
	if err := c.CheckTimes(); err != nil {
		return nil, err
	}
	if s.Way == Latest {
		return c.WithinUsers(s.Count, s.Fraction, seed, true), nil
	}
	return c.last(s.Way == LastVisit && !c.Steps), nil
}

// daysFromEnd is the start of the last so many days.
func (c Cases) daysFromEnd(days int) int64 { return DayOf(slices.Max(c.Times)) - int64(days-1)*Day }

// Window tests on a period of so many days, and trains on all before it. Period 0 is the last, and 1 the one before.
func (c Cases) Window(days, period int) []Side {
	start, end := c.daysFromEnd((period+1)*days), c.daysFromEnd(period*days)
	return c.Assign(func(_, k int) Side {
		if c.Times[k] >= end {
			return Neither
		}
		return TestIf(c.Times[k] >= start)
	})
}

// last hides each user's cases from their last time on, or from the start of that day. A user with
// no earlier case stays in training. A return is not something to predict, and so sets no time.
func (c Cases) last(wholeDay bool) []Side {
	cuts := make([]int64, c.Users())
	for u := range cuts {
		var first, last int64 = math.MaxInt64, 0
		for k := c.Start[u]; k < c.Start[u+1]; k++ {
			if c.Amounts != nil && c.Amounts[k] <= 0 {
				continue
			}
			if first == math.MaxInt64 || c.Times[k] > last {
				last = c.Times[k]
			}
			first = min(first, c.Times[k])
		}
		if wholeDay {
			last = DayOf(last)
		}
		cuts[u] = math.MaxInt64
		if first < last {
			cuts[u] = last
		}
	}
	return c.Assign(func(u, k int) Side { return TestIf(c.Times[k] >= cuts[u]) })
}
