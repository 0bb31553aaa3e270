package recsys

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/split"
)

// SplitAt trains on the events before a moment, and tests on the rest. Each side is added up by itself.
// An item that a user has in training is left out of their test, as a list never offers it again;
// the test's summary says how many were.
func (l *Log) SplitAt(moment time.Time) (Split, error) {
	if err := l.checkTimes("SplitAt"); err != nil {
		return Split{}, err
	}
	return l.splitAt(moment.Unix())
}

// SplitByTime is SplitAt the moment that leaves about this share of the events to test on. Events
// with equal times stay together.
func (l *Log) SplitByTime(fraction float64) (Split, error) {
	if err := l.checkTimes("SplitByTime"); err != nil {
		return Split{}, err
	}
	if math.IsNaN(fraction) || fraction <= 0 || fraction >= 1 {
		return Split{}, fmt.Errorf("SplitByTime: the share to test on is %v, and must be between 0 and 1", fraction)
	}
	events := split.Cases{Start: l.events.ByUser.Start, Times: l.events.Times}
	return l.splitAt(events.Moment(fraction))
}

func (l *Log) splitAt(cut int64) (Split, error) {
	name := "the split at " + time.Unix(cut, 0).UTC().Format(time.DateTime)
	return l.divide(name, func(int) int64 { return cut })
}

// LeaveLastOut tests on what each user did last, and trains on all that they did before. Events at
// that same moment, such as the rest of a basket, are tested too. A user with no earlier event stays
// in training. Repeats are left out of the test, as in [Log.SplitAt].
func (l *Log) LeaveLastOut() (Split, error) {
	if err := l.checkTimes("LeaveLastOut"); err != nil {
		return Split{}, err
	}
	m := l.events.ByUser
	cuts := make([]int64, l.users.Len())
	for u := range cuts {
		var first, last int64 = math.MaxInt64, math.MinInt64
		for k := m.Start[u]; k < m.Start[u+1]; k++ {
			if m.Val[k] > 0 { // a return is not something to predict
				first = min(first, l.events.Times[k])
				last = max(last, l.events.Times[k])
			}
		}
		cuts[u] = math.MaxInt64
		if first < last {
			cuts[u] = last
		}
	}
	return l.divide("LeaveLastOut", func(u int) int64 { return cuts[u] })
}

func (l *Log) checkTimes(method string) error {
	var err error
	switch {
	case l.Len() == 0:
		err = errNoEvents
	case l.events.Times == nil:
		err = errors.New("the log has no times; name their column in Columns.Time")
	case slices.Min(l.events.Times) == slices.Max(l.events.Times):
		err = errors.New("all the log's times are equal, so no event is later than another; split its Ratings at random instead")
	default:
		return nil
	}
	return fmt.Errorf("%s: %w", method, err)
}

// divide tests on each user's events from the time that cut gives.
func (l *Log) divide(name string, cut func(user int) int64) (Split, error) {
	times := l.events.Times
	train := l.totals(func(u, k int) bool { return times[k] < cut(u) })
	later := l.totals(func(u, k int) bool { return times[k] >= cut(u) })

	trainUsers := train.users.FindAll(later.users.Names())
	trainItems := train.items.FindAll(later.items.Names())
	test := later.subset(func(u, k int) bool {
		user, item := trainUsers[u], trainItems[later.byUser.Col[k]]
		if user == ids.Unknown || item == ids.Unknown {
			return true
		}
		_, known := train.byUser.Find(int(user), item)
		return !known
	})
	repeats := later.Len() - test.Len()
	if train.Len() == 0 || test.Len() == 0 {
		return Split{}, fmt.Errorf("%s leaves %d counts to train on and %d to test on, besides %d that repeat training, and needs some of each; the log runs from %s",
			name, train.Len(), test.Len(), repeats, period(times)[0].Value)
	}
	test.notes = later.notes
	test.notes.Count("repeats of what the user has in training, left out of the test", repeats)
	return Split{Train: train, Test: test}, nil
}
