package next

import (
	"cmp"
	"math"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/interactions"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/split"
	"github.com/prefbook/prefbook/recsys/internal/models/events"
)

// LogOf groups a set's events into visits. A visit is a step or a day, or else, byMoment, one time of the clock.
// With no order, all that a user has is one visit.
func LogOf(data interactions.Set, byMoment bool) Log {
	return reading{byMoment: byMoment, weighing: weighingOf(data)}.read(data, data.Items.Len())
}

// reading is how a model turns data into a Log, and how far it looks ahead.
type reading struct {
	byMoment bool
	weighing events.Weighing
	horizon  int // in days; 0 is the next visit
}

func weighingOf(data interactions.Set) events.Weighing {
	if data.Counts {
		return events.Raw.On(nil)
	}
	return events.Liked.On(data.ByUser.Val)
}

// read makes a log of so many items, of which the data's are the first.
func (r reading) read(data interactions.Set, items int) Log {
	all := data.KnownEvents()
	log := Log{
		Users: make([]History, data.Users.Len()), Items: items,
		Dated: all.Times != nil && !all.Steps, Stars: !data.Counts, Today: math.MinInt32,
	}
	type timed struct {
		time int64 // of its visit
		Event
		returned bool
	}
	var own []timed
	picks := make([]Event, 0, all.ByUser.Len())
	for u := range log.Users {
		own = own[:0]
		for k := all.ByUser.Start[u]; k < all.ByUser.Start[u+1]; k++ {
			e := timed{Event: Event{Item: all.ByUser.Col[k]}}
			value := all.ByUser.Val[k]
			if data.Counts {
				if value == 0 {
					continue
				}
				e.returned = value < 0
				value = math.Abs(value)
			}
			e.Amount = r.weighing.Of(value)
			if all.Times != nil {
				e.time = all.Times[k]
			}
			if log.Dated {
				e.Day = int32(split.DayOf(e.time) / split.Day)
				if !r.byMoment {
					e.time = int64(e.Day)
				}
			}
			log.Today = max(log.Today, e.Day)
			own = append(own, e)
		}
		slices.SortFunc(own, func(a, b timed) int {
			return cmp.Or(cmp.Compare(a.time, b.time), cmp.Compare(a.Item, b.Item), cmp.Compare(a.Amount, b.Amount))
		})
		h, start := &log.Users[u], len(picks)
		visit, visitTime := int32(-1), int64(0)
		for _, e := range own {
			if !e.returned && (visit < 0 || e.time != visitTime) {
				visit++
				visitTime = e.time
			}
			e.Visit = visit
			switch last := len(picks) - 1; {
			case e.returned:
				h.Returns = append(h.Returns, e.Event)
			case last >= start && picks[last].Visit == visit && picks[last].Item == e.Item:
				picks[last].Amount += e.Amount
			default:
				picks = append(picks, e.Event)
			}
		}
		h.Picks = slices.Clip(picks[start:])
	}
	return log
}

// mostlyOneDay reports whether most users' picks all lie within a day, as sessions do.
func (l Log) mostlyOneDay() bool {
	count := 0
	for _, h := range l.Users {
		if len(h.Picks) == 0 || h.Picks[0].Day == h.last().Day {
			count++
		}
	}
	return l.Dated && 2*count > len(l.Users)
}

// holdBack splits the log as the scheme says, between visits. It reports false if that leaves nothing on a side.
func (l Log) holdBack(scheme split.Scheme) (past Log, future [][]Event, ok bool) {
	cases := split.Cases{Start: []int{0}, Steps: scheme.Way != split.ByTime}
	for _, h := range l.Users {
		for _, e := range h.Picks {
			time := int64(e.Visit)
			if !cases.Steps {
				time = int64(e.Day) * split.Day
			}
			cases.Times = append(cases.Times, time)
		}
		cases.Start = append(cases.Start, len(cases.Times))
	}
	sides, err := scheme.Hide(cases, 0)
	if err != nil || !slices.Contains(sides, split.Test) {
		return Log{}, nil, false
	}
	past = l
	past.Users = slices.Clone(l.Users)
	future = make([][]Event, len(l.Users))
	for u, h := range l.Users {
		if first := slices.Index(sides[cases.Start[u]:cases.Start[u+1]], split.Test); first >= 0 {
			past.Users[u], future[u] = h.before(func(e Event) bool { return e.Visit >= h.Picks[first].Visit })
			if !cases.Steps {
				past.Today = min(past.Today, h.Picks[first].Day-1)
			}
		}
	}
	if !cases.Steps {
		for u, h := range past.Users {
			past.Users[u], _ = h.before(func(e Event) bool { return e.Day > past.Today })
		}
	}
	return past, future, past.picks() > 0
}
