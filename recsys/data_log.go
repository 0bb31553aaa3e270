package recsys

import (
	"fmt"
	"slices"
	"time"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys/internal/data/catalogue"
	"github.com/prefbook/prefbook/recsys/internal/data/interactions"
	"github.com/prefbook/prefbook/recsys/internal/input/build"
	"github.com/prefbook/prefbook/recsys/internal/input/read"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// Log is an immutable record of who did what and when: plays, purchases or visits. It keeps repeats.
// Each event has an amount, which is 1 unless the data gives another, and is negative for a return.
type Log struct {
	dataset                 // ids are in the order of ids.Compare; each is in an event
	events    build.Ratings // by user, item, time and amount
	catalogue *catalogue.Catalogue
}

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
func (l *Log) Users() []string { return l.users.List() }

// Items lists the items' ids in order.
func (l *Log) Items() []string { return l.items.List() }

// Ratings adds up each user's amounts of each item, as counts. Returns net off, and a total of 0 or
// less is left out. The counts keep their events, for the splits and the models that use time.
func (l *Log) Ratings() *Ratings {
	if l.Len() == 0 {
		return &Ratings{data: interactions.Set{Counts: true}}
	}
	r := l.ratings(interactions.Sum(l.events, true))
	r.data.Catalogue = l.catalogue
	r.notes.Dropped(l.events, r.data)
	return r
}

// SplitAt trains on the events before a moment, and tests on the rest, as [ByTime] does.
func (l *Log) SplitAt(moment time.Time) (Split, error) { return l.split("SplitAt", ByTime{At: moment}) }

// SplitByTime is SplitAt the moment that leaves about this share of the events to test on.
func (l *Log) SplitByTime(fraction float64) (Split, error) {
	if !(0 < fraction && fraction < 1) {
		return Split{}, fmt.Errorf("SplitByTime: the share to test on is %v, and must be between 0 and 1", fraction)
	}
	return l.split("SplitByTime", ByTime{Fraction: fraction})
}

// LeaveLastOut tests on what each user did last, and trains on all that they did before. Events at
// that same moment or step, such as the rest of a basket, are tested too. A user with no earlier event
// stays in training. Repeats are left out of the test, until [Split.WithRepeats].
func (l *Log) LeaveLastOut() (Split, error) { return l.split("LeaveLastOut", leaveLastOut{}) }

func (l *Log) split(method string, rule splitRule) (Split, error) {
	if l.Len() == 0 {
		return Split{}, fmt.Errorf("%s: there are no events", method)
	}
	return splitRatings(rule, l.Ratings())
}

// DataFrame lists the events by user and item, in the columns "user", "item", "amount" and, if there
// is an order, "timestamp", in Unix seconds, or "step".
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
	returns := 0
	for _, amount := range l.events.ByUser.Val {
		if amount < 0 {
			returns++
		}
	}
	var facts read.Notes
	if !l.events.Steps {
		facts = period(l.events.Times)
	}
	facts.Count("repeats", l.events.Repeats())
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
