package recsys

import (
	"cmp"
	"fmt"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
)

// NewUsers keeps some users out of training altogether. Each shows a part of their history, which the
// evaluators fold into the fitted model, and is tested on the rest. So it measures what a visitor gets
// before the next refit.
type NewUsers struct {
	Fraction float64 `max:"1"` // the share of the users; default 0.2
	Given    int     // how many ratings each shows; default half of theirs
	Seed     int64
}

// Split divides the ratings. A new user shows only items that are in training, and one with nothing
// left to test on, or nothing to show, is left out.
func (s NewUsers) Split(r *Ratings) (Split, error) {
	if err := checkFit(s, r); err != nil {
		return Split{}, err
	}
	parts, err := divide(r, "NewUsers", casesOf(r).ByUser(cmp.Or(s.Fraction, usualFraction), s.Seed))
	if err != nil {
		return Split{}, err
	}
	newcomers := parts.Test
	known := parts.Train.items.FindAll(newcomers.items.Names())
	sides := casesOf(newcomers).Show(s.Given, s.Seed, func(k int) bool { return known[newcomers.byUser.Col[k]] != ids.Unknown })
	shown, err := divide(newcomers, fmt.Sprintf("NewUsers, among its %d users", newcomers.users.Len()), sides)
	if err != nil {
		return Split{}, err
	}
	test := shown.Test
	test.given = shown.Train
	test.notes.Count("new users with too few ratings, left out", newcomers.users.Len()-test.users.Len())
	return Split{Train: parts.Train, Test: test}, nil
}

// Given is what the test users of a NewUsers split show of themselves. It is nil for any other split.
func (s Split) Given() *Ratings {
	if s.Test.Len() == 0 || s.Test.given == nil {
		return nil
	}
	// The caller may have cut Train down.
	given := s.Test.given
	known := cellsOf(s.Train).Items.FindAll(given.items.Names())
	given = given.subset(func(_, k int) bool { return known[given.byUser.Col[k]] != ids.Unknown })
	if given.Len() == 0 {
		return nil
	}
	return given
}
