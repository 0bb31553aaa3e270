package interactions

import (
	"errors"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/input/build"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
)

// FoldIn appends extra's events, whose items the set must have. Counts add up, and a new rating replaces
// an old one. The items stay as they are, even one that nobody has any more. If the set has times and
// extra has none, extra happened last.
func (s Set) FoldIn(extra Set) (Set, scoring.Merged, error) {
	added := extra.Unordered().Ratings
	returned := s.Returned
	if s.Counts && extra.Returned.ByUser.Len()+returned.ByUser.Len() > 0 {
		added = build.Concat(added, extra.Returned)
		touched := cellsOf(returned).In(cellsOf(added))
		added = build.Concat(added, returned.Subset(touched)).Totals()
		added = added.On(added.Users, s.Items)
		returned = returned.Subset(func(u, k int) bool { return !touched(u, k) })
	}
	merged := scoring.Merge(s.Cells(), cellsOf(added), s.Counts)
	all := s.Unordered()
	all.Ratings = ratingsOf(merged.All)
	all.Returned = returned
	if merged.Returned.Len() > 0 {
		all.Returned = build.Concat(returned, ratingsOf(merged.Returned))
	}
	if all.Len() == 0 {
		return Set{}, merged, errors.New("the returns leave no counts")
	}
	if s.Times == nil {
		return all, merged, nil
	}
	later, err := s.dated(extra.Events())
	if err != nil {
		return Set{}, merged, err
	}
	all.setOrder(build.Concat(s.Events(), later))
	return all, merged, nil
}

func ratingsOf(cells scoring.Data) build.Ratings {
	return build.Ratings{Users: cells.Users, Items: cells.Items, ByUser: cells.Matrix}
}

// dated gives events that have no order the set's latest time, or its next step.
func (s Set) dated(events build.Ratings) (build.Ratings, error) {
	if events.Times != nil && events.Steps != s.Steps {
		return events, errors.New("one of the model and the new events has a clock, and the other has steps: read both with Columns.Time, or both with Columns.Step")
	}
	if events.Times == nil {
		now := slices.Max(s.Events().Times)
		if s.Steps {
			now++
		}
		events.Times = slices.Repeat([]int64{now}, events.ByUser.Len())
	}
	return events, nil
}

// setOrder gives each value the time of its latest event.
func (s *Set) setOrder(events build.Ratings) {
	s.Steps = events.Steps
	if s.Counts && events.ByUser.Len() > s.Len() {
		s.Log = events
	}
	totals := events.Totals()
	s.Times = totals.Subset(cellsOf(totals).In(s.Cells())).Times
}
