// Package split decides which side of a split each case goes to. A case is a rating, a comparison
// or a ranking: the rules are the same for all.
package split

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
)

// Side is where a case goes.
type Side uint8

// The sides.
const (
	Neither Side = iota
	Train
	Test
)

// TestIf is Test if hidden, and else Train.
func TestIf(hidden bool) Side {
	if hidden {
		return Test
	}
	return Train
}

// Cases are numbered user by user: those of user u are Start[u]:Start[u+1].
type Cases struct {
	Start   []int
	Times   []int64   // of each case, in Unix seconds; nil if there are none
	Steps   bool      // the times are steps, which compare only within a user
	Amounts []float64 // of each case, if some may be returns
}

// Users is the number of users.
func (c Cases) Users() int { return len(c.Start) - 1 }

// Len is the number of cases.
func (c Cases) Len() int { return c.Start[c.Users()] }

// Count is the number of a user's cases.
func (c Cases) Count(u int) int { return c.Start[u+1] - c.Start[u] }

// Assign asks for the side of each case, given its user and its number.
func (c Cases) Assign(side func(u, k int) Side) []Side {
	sides := make([]Side, c.Len())
	for u := range c.Users() {
		for k := c.Start[u]; k < c.Start[u+1]; k++ {
			sides[k] = side(u, k)
		}
	}
	return sides
}

// Random is the source of every split's choices.
func Random(seed int64) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 0x5b117)) }

// Share is a fraction of n, to the nearest whole number.
func Share(fraction float64, n int) int { return int(math.Round(fraction * float64(n))) }

// Shuffle gives each case a place among its user's, from 0: at random, or latest first with ties at random.
func (c Cases) Shuffle(seed int64, latestFirst bool) []int32 {
	random := Random(seed)
	place := make([]int32, c.Len())
	for u := range c.Users() {
		start := c.Start[u]
		order := random.Perm(c.Count(u))
		if latestFirst {
			slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(c.Times[start+b], c.Times[start+a]) })
		}
		for p, k := range order {
			place[start+k] = int32(p)
		}
	}
	return place
}

// WithinUsers hides so many of each user's cases or, if that is 0, a share and at least one. It never hides all.
func (c Cases) WithinUsers(count int, fraction float64, seed int64, latestFirst bool) []Side {
	place := c.Shuffle(seed, latestFirst)
	return c.Assign(func(u, k int) Side {
		n := c.Count(u)
		hidden := cmp.Or(count, max(Share(fraction, n), 1))
		return TestIf(int(place[k]) < min(hidden, n-1))
	})
}

// AtRandom hides a share of all cases.
func (c Cases) AtRandom(fraction float64, seed int64) []Side {
	place := Random(seed).Perm(c.Len())
	hidden := Share(fraction, c.Len())
	return c.Assign(func(_, k int) Side { return TestIf(place[k] < hidden) })
}

// ByUser hides all the cases of a share of the users.
func (c Cases) ByUser(fraction float64, seed int64) []Side {
	place := Random(seed).Perm(c.Users())
	hidden := max(Share(fraction, c.Users()), 1)
	return c.Assign(func(u, _ int) Side { return TestIf(place[u] < hidden) })
}

// Given trains on n cases of each user who has at least needed, and tests on the rest of theirs.
func (c Cases) Given(n, needed int, seed int64) []Side {
	place := c.Shuffle(seed, false)
	return c.Assign(func(u, k int) Side {
		if c.Count(u) < needed {
			return Neither
		}
		return TestIf(int(place[k]) >= n)
	})
}

// Folds cuts the cases of each user whose role is Test into parts, and returns the sides when a
// given part is hidden. Any other user's cases go where their role says.
func (c Cases) Folds(parts int, seed int64, role func(u int) Side) func(hidden int) []Side {
	place := c.Shuffle(seed, false)
	return func(hidden int) []Side {
		return c.Assign(func(u, k int) Side {
			if role(u) != Test {
				return role(u)
			}
			// Each user's parts start where the last one's ended, so that the folds are of one size.
			return TestIf((c.Start[u]+int(place[k]))%parts == hidden)
		})
	}
}

// CheckTimes refuses cases that cannot be put in order of time.
func (c Cases) CheckTimes() error {
	if c.Times == nil {
		return errors.New("the data has no times; name their column as Time when you read it, as in Columns.Time")
	}
	if slices.Min(c.Times) == slices.Max(c.Times) {
		return errors.New("all the times are equal, so none is later than another; split at random instead")
	}
	return nil
}

// CheckClock is CheckTimes for a split at one moment for all users.
func (c Cases) CheckClock() error {
	if c.Steps {
		return errors.New("the data has steps and no clock, and steps compare only within a user: use the log's LeaveLastOut, or Holdout{Latest: true}")
	}
	return c.CheckTimes()
}

// Moment is the time from which on about the given share of the cases lies.
func (c Cases) Moment(fraction float64) int64 {
	times := slices.Clone(c.Times)
	slices.Sort(times)
	hidden := max(Share(fraction, len(times)), 1)
	return max(times[len(times)-hidden], times[0]+1)
}

// From hides every case from a moment on.
func (c Cases) From(moment int64) []Side {
	return c.Assign(func(_, k int) Side { return TestIf(c.Times[k] >= moment) })
}

// Show sends n of each user's eligible cases to Train, or half of all theirs if n is 0, and the rest to Test.
// A user who has too few for both goes to neither.
func (c Cases) Show(n int, seed int64, eligible func(k int) bool) []Side {
	random := Random(seed)
	sides := make([]Side, c.Len())
	for u := range c.Users() {
		own := sides[c.Start[u]:c.Start[u+1]]
		wanted := cmp.Or(n, max(len(own)/2, 1))
		shown := 0
		for _, k := range random.Perm(len(own)) {
			own[k] = Test
			if shown < wanted && eligible(c.Start[u]+k) {
				own[k] = Train
				shown++
			}
		}
		if shown < wanted || shown == len(own) {
			clear(own)
		}
	}
	return sides
}
