package next

import (
	"math"
	"slices"
	"sort"
)

// Event is what one user did with one item in one visit.
type Event struct {
	Item   int32
	Visit  int32   // counts the user's visits; a return has that of the latest visit before it
	Day    int32   // 0 in a log with no clock
	Amount float32 // positive, even for a return
}

// History is one user's events, oldest first.
type History struct {
	Picks, Returns []Event
	basket         int // how many distinct items the user has just picked
}

// Log is everyone's histories.
type Log struct {
	Users []History
	Items int
	Dated bool  // days can be compared between users
	Today int32 // the last day that the log covers
	Stars bool  // an amount says how much the item was liked, from 0 to 2, with 1 at the mean
}

// longestHistory is how many of a user's latest picks count. It bounds what a bot can cost, or sway.
const longestHistory = 2000

func (h History) recent() []Event { return h.Picks[max(len(h.Picks)-longestHistory, 0):] }

// last is the latest pick. There must be one.
func (h History) last() Event { return h.Picks[len(h.Picks)-1] }

// with returns the history, followed today by a visit for each item of the basket.
func (h History) with(basket []int32, today int32) History {
	picks := slices.Clone(h.recent())
	visit := int32(-1)
	if len(picks) > 0 {
		visit = h.last().Visit
		today = max(today, h.last().Day)
	}
	for _, item := range basket {
		visit++
		picks = append(picks, Event{Item: item, Visit: visit, Day: today, Amount: 1})
	}
	return History{picks, h.Returns, len(slices.Compact(slices.Sorted(slices.Values(basket))))}
}

// before cuts a history at its first late event.
func (h History) before(late func(Event) bool) (past History, future []Event) {
	picks := sort.Search(len(h.Picks), func(k int) bool { return late(h.Picks[k]) })
	returns := sort.Search(len(h.Returns), func(k int) bool { return late(h.Returns[k]) })
	return History{Picks: h.Picks[:picks], Returns: h.Returns[:returns]}, h.Picks[picks:]
}

// picks counts the events that are not returns.
func (l Log) picks() (count int) {
	for _, h := range l.Users {
		count += len(h.recent())
	}
	return count
}

// age is the days since an event or, with no clock, the visits that its user has made since.
func (l Log) age(h History, e Event) int32 {
	if l.Dated {
		return max(l.Today, h.last().Day) - e.Day // a user who was folded in may be ahead of the log
	}
	return h.last().Visit - e.Visit
}

// weight is how much an event says of its user's taste.
func (l Log) weight(e Event) float32 {
	if l.Stars {
		return e.Amount
	}
	return 1
}

// wanted reports whether a list should have had the event's item.
func (l Log) wanted(e Event) bool { return l.weight(e) >= 1 }

// halfLives are the three scales on which events fade, in the unit of age.
func (l Log) halfLives() [3]float64 {
	if l.Dated {
		return [3]float64{7, 30, 90}
	}
	return [3]float64{1, 3, 10}
}

// fading holds what is left of an event at each age.
type fading []float32

func newFading(halfLife float64) fading {
	const halvings, longest = 60, 1 << 16 // float32 can still add and multiply what is left
	f := make(fading, int(min(halvings*halfLife, longest))+2)
	for age := range f {
		f[age] = float32(math.Exp2(-min(float64(age)/halfLife, halvings)))
	}
	return f
}

func (f fading) at(age int32) float32 { return f[min(int(age), len(f)-1)] }

// HalfLife is the shortest of the log's scales.
func (l Log) HalfLife() float64 { return l.halfLives()[0] }

// Trend counts each item's picks, each halved for every halfLife of its age.
func (l Log) Trend(halfLife float64) []float64 { return l.trend(halfLife, 0) }

// trend divides each pick by the length of its history, to a power.
func (l Log) trend(halfLife, power float64) []float64 {
	fade := newFading(halfLife)
	trend := make([]float64, l.Items)
	for _, h := range l.Users {
		weight := math.Pow(float64(len(h.recent())), -power)
		for _, e := range h.recent() {
			trend[e.Item] += weight * float64(fade.at(l.age(h, e)))
		}
	}
	return trend
}

// repeatShare is the share of picks whose user had picked the item before.
func (l Log) repeatShare() float64 {
	lastUser := make([]int, l.Items)
	repeats := 0
	for u, h := range l.Users {
		for _, e := range h.recent() {
			if lastUser[e.Item] == u+1 {
				repeats++
			}
			lastUser[e.Item] = u + 1
		}
	}
	return float64(repeats) / float64(l.picks())
}
