// Package interactions is the one data set: who did what, when and how much. Models see its sums, one for
// each user and item. It keeps the events behind those sums through every filter, split and fold-in.
package interactions

import (
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/catalogue"
	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/split"
	"github.com/prefbook/prefbook/recsys/internal/input/build"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
)

// Set is ratings or counts. It is never changed.
type Set struct {
	build.Ratings            // one value for each user and item, with the time of its latest event
	Counts        bool       // the values count events, and are not opinions on a scale; each is positive
	Scale         [2]float64 // as declared; zero if none was

	// These two have ids of their own, and are empty where the values above say it all.
	Log      build.Ratings // the events, if they have an order
	Returned build.Ratings // what was sent back, so that its total is 0 or less

	Catalogue *catalogue.Catalogue // may be nil, and may have other items
	Scheme    split.Scheme         // of the split that this is a part of

	// Only a test set has these.
	Given   *Set // what new users show of themselves
	Repeats *Set // what was left out because the user has it in training
}

// Sum adds up events, which must be in the order of SortRepeats. Of counts, only the totals above 0 are kept.
func Sum(events build.Ratings, counts bool) Set {
	s := Set{Ratings: events.Totals(), Counts: counts}
	if counts {
		s.dropReturns(events)
	}
	if events.Times != nil && s.Len() < events.ByUser.Len() {
		s.Log = events
	}
	return s
}

// dropReturns leaves out the totals of 0 or less, and remembers those that a negative event brought there.
func (s *Set) dropReturns(events build.Ratings) {
	totals := s.Ratings
	if !slices.ContainsFunc(totals.ByUser.Val, func(total float64) bool { return total <= 0 }) {
		return
	}
	returned := make([]bool, totals.ByUser.Len())
	for u := range events.Users.Len() {
		items, amounts := events.ByUser.Row(u)
		for k, amount := range amounts {
			if amount < 0 {
				cell, _ := totals.ByUser.Find(u, items[k])
				returned[cell] = totals.ByUser.Val[cell] <= 0
			}
		}
	}
	s.Ratings = totals.Subset(func(_, k int) bool { return totals.ByUser.Val[k] > 0 })
	if slices.Contains(returned, true) {
		s.Returned = totals.Subset(func(_, k int) bool { return returned[k] })
		s.Returned.Times = nil
	}
}

// AsCounts is the same values, known to be counts.
func (s Set) AsCounts() Set {
	if s.Counts {
		return s
	}
	s.Counts = true
	s.Scale = [2]float64{}
	return s.summing(s.Events())
}

// Len is the number of values.
func (s Set) Len() int { return s.ByUser.Len() }

// Range is the declared Scale, or else the lowest and the highest value.
func (s Set) Range() (low, high float64) {
	if s.Len() == 0 || s.Scale != [2]float64{} {
		return s.Scale[0], s.Scale[1]
	}
	return slices.Min(s.ByUser.Val), slices.Max(s.ByUser.Val)
}

// Cells is the values, as models are asked about them.
func (s Set) Cells() scoring.Data { return cellsOf(s.Ratings) }

// ReturnedCells is Cells for what was returned.
func (s Set) ReturnedCells() scoring.Data { return cellsOf(s.Returned) }

func cellsOf(r build.Ratings) scoring.Data {
	if r.ByUser.Len() == 0 {
		return scoring.Data{}
	}
	return scoring.Data{Users: r.Users, Items: r.Items, Matrix: r.ByUser}
}

// Events is the Log if there is one, and else the values, each of which is then one event.
func (s Set) Events() build.Ratings {
	if s.Log.ByUser.Len() > 0 {
		return s.Log
	}
	return s.Ratings
}

// KnownEvents is Events on the set's own ids. It lacks the users and items that have nothing but returns.
// A user's events are by item, and then by time.
func (s Set) KnownEvents() build.Ratings {
	events := s.Events()
	if events.Users.Len() == s.Users.Len() && events.Items.Len() == s.Items.Len() {
		return events
	}
	return events.On(s.Users, s.Items)
}

// Ordered reports whether any event is known to be later than another.
func (s Set) Ordered() bool { return s.Len() > 0 && s.eventCases().CheckTimes() == nil }

// Unordered forgets the times.
func (s Set) Unordered() Set {
	s.Times = nil
	s.Steps = false
	s.Log = build.Ratings{}
	return s
}

// Kept is what a model needs of its training data: not how it was split, and its order only if it is timed.
func (s Set) Kept(timed bool) Set {
	s.Scheme, s.Given, s.Repeats = split.Scheme{}, nil, nil
	if timed {
		return s
	}
	return s.Unordered()
}

// Subset keeps the values for which keep is true, and their events. keep gets the user and the position
// in ByUser, in order. A return stays if its user and its item do.
func (s Set) Subset(keep func(user, position int) bool) Set {
	part := s
	part.Ratings = s.Ratings.Subset(keep)
	part.Repeats = nil
	if s.Returned.ByUser.Len() > 0 {
		users := part.Users.FindAll(s.Returned.Users.Names())
		items := part.Items.FindAll(s.Returned.Items.Names())
		part.Returned = s.Returned.Subset(func(u, k int) bool {
			return users[u] != ids.Unknown && items[s.Returned.ByUser.Col[k]] != ids.Unknown
		})
	}
	if s.Log.ByUser.Len() > 0 {
		kept, returned := cellsOf(s.Log).In(part.Cells()), cellsOf(s.Log).In(part.ReturnedCells())
		part.Log = s.Log.Subset(func(u, k int) bool { return kept(u, k) || returned(u, k) })
	}
	return part
}

// Filter is Subset by a rule that can also judge the repeats that a test set left out.
func (s Set) Filter(keep func(user, item string, value float64) bool) Set {
	part := s.Subset(func(u, k int) bool {
		return keep(s.Users.Name(u), s.Items.Name(int(s.ByUser.Col[k])), s.ByUser.Val[k])
	})
	if s.Repeats != nil {
		repeats := s.Repeats.Filter(keep)
		part.Repeats = &repeats
	}
	return part
}

// Among keeps the values of the given items.
func (s Set) Among(items *ids.Index) Set {
	known := items.FindAll(s.Items.Names())
	part := s.Subset(func(_, k int) bool { return known[s.ByUser.Col[k]] != ids.Unknown })
	part.Returned = s.Returned // a fold-in nets these off against what the model has
	if s.Log.ByUser.Len() > 0 {
		known := items.FindAll(s.Log.Items.Names())
		part.Log = s.Log.Subset(func(_, k int) bool { return known[s.Log.ByUser.Col[k]] != ids.Unknown })
	}
	return part
}
