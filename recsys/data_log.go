package recsys

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys/internal/input/build"
	"github.com/prefbook/prefbook/recsys/internal/input/read"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// Log is an immutable record of who did what and when: plays, purchases or visits. It keeps repeats.
// Each event has an amount, which is 1 unless the data gives another, and is negative for a return.
type Log struct {
	dataset               // ids are in the order of ids.Compare; each is in an event
	events  build.Ratings // by user, item, time and amount
}

var errNoEvents = errors.New("there are no events")

func newLog(events build.Ratings, notes read.Notes, err error) (*Log, error) {
	if err != nil {
		return nil, err
	}
	return &Log{dataset: dataset{users: events.Users, items: events.Items, notes: notes}, events: events}, nil
}

// Len is the number of events.
func (l *Log) Len() int {
	if l == nil {
		return 0
	}
	return l.events.ByUser.Len()
}

// Labelled returns the same log under a label, such as "synthetic", which its summary shows.
func (l *Log) Labelled(label string) *Log {
	labelled := *l
	labelled.label = label
	return &labelled
}

// Users lists the users' ids in order.
func (l *Log) Users() []string { return slices.Clone(l.users.Names()) }

// Items lists the items' ids in order.
func (l *Log) Items() []string { return slices.Clone(l.items.Names()) }

// Ratings adds up each user's amounts of each item, as counts. Returns net off, and a total of 0 or
// less is left out. A total has the time of its latest event, so split the log by time, and not these.
func (l *Log) Ratings() *Ratings {
	if l.Len() == 0 {
		return &Ratings{counts: true}
	}
	return l.totals(func(int, int) bool { return true })
}

// totals is Ratings for the events for which keep, given the user and the event's position, is true.
func (l *Log) totals(keep func(user, position int) bool) *Ratings {
	events := l.events.Subset(keep)
	before := events.ByUser.Len()
	events.AddUp()
	summed := events.Times != nil && events.ByUser.Len() < before
	r := countsOf(read.Ratings{Ratings: events, Summed: summed})
	r.label = l.label
	return r
}

// DataFrame lists the events by user and item, in the columns "user", "item", "amount" and, if there
// are times, "timestamp", in Unix seconds.
func (l *Log) DataFrame() dataframe.DataFrame {
	if l == nil {
		l = new(Log)
	}
	return valuesFrame(l.events, "amount", l.Len())
}

// HTML summarises the log.
func (l *Log) HTML() string { return l.card().HTML() }

// String is the summary as plain text.
func (l *Log) String() string { return l.card().String() }

func (l *Log) card() show.Card {
	if l.Len() == 0 {
		return show.Card{Title: "No events"}
	}
	var repeats, returns int
	for u := range l.users.Len() {
		items, amounts := l.events.ByUser.Row(u)
		for k, item := range items {
			if k > 0 && item == items[k-1] {
				repeats++
			}
			if amounts[k] < 0 {
				returns++
			}
		}
	}
	facts := period(l.events.Times)
	facts.Count("repeats", repeats)
	facts.Count("negative amounts, which net off", returns)
	title := fmt.Sprintf("%s events: %s users × %s items", show.Count(l.Len()), show.Count(l.users.Len()), show.Count(l.items.Len()))
	return l.summary(title, facts, firstFew(valuesFrame(l.events, "amount", min(l.Len(), rowsInSummary))))
}

// period gives the first and the last day, if there are times.
func period(times []int64) read.Notes {
	if len(times) == 0 {
		return nil
	}
	day := func(seconds int64) string { return time.Unix(seconds, 0).UTC().Format(time.DateOnly) }
	return read.Notes{{Label: "period", Value: day(slices.Min(times)) + " to " + day(slices.Max(times))}}
}

func firstFew(df dataframe.DataFrame) show.Table { return Table{Frame: df}.grid("the first few") }
