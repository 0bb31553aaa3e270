package recsys

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/split"
	"github.com/prefbook/prefbook/recsys/internal/output/settings"
)

// Holdout hides some of each user's ratings. Every user keeps at least one to train on.
type Holdout struct {
	Fraction float64 `max:"1"` // the share of each user's ratings to hide; default 0.2
	Count    int     // hide this many instead of a share; 1 is "leave one out"
	Latest   bool    // hide the most recent ratings, not random ones
	Seed     int64
}

// Split divides the ratings.
func (s Holdout) Split(r *Ratings) (Split, error) { return splitRatings(s, r) }

func (s Holdout) sides(c split.Cases) (string, []split.Side, error) {
	if s.Count > 0 && s.Fraction > 0 {
		return "Holdout", nil, errors.New("set Fraction or Count, not both")
	}
	if s.Latest {
		sides, err := s.scheme().Hide(c, s.Seed)
		return "Holdout.Latest", sides, err
	}
	return "Holdout", c.WithinUsers(s.Count, cmp.Or(s.Fraction, usualFraction), s.Seed, false), nil
}

func (s Holdout) scheme() split.Scheme {
	if !s.Latest {
		return split.Scheme{Way: split.AtRandom}
	}
	return split.Scheme{Way: split.Latest, Count: s.Count, Fraction: cmp.Or(s.Fraction, usualFraction)}
}

// RandomSplit hides a share of all ratings, whoever gave them, so a user may be left with none to train on.
type RandomSplit struct {
	Fraction float64 `max:"1"` // the share to hide; default 0.2
	Seed     int64
}

// Split divides the ratings.
func (s RandomSplit) Split(r *Ratings) (Split, error) { return splitRatings(s, r) }

func (s RandomSplit) sides(c split.Cases) (string, []split.Side, error) {
	return "RandomSplit", c.AtRandom(cmp.Or(s.Fraction, usualFraction), s.Seed), nil
}

// KFold cuts each user's ratings into K parts, and tests on each in turn.
type KFold struct {
	K    int `max:"100"` // default 5
	Seed int64
}

// Split makes the folds.
func (s KFold) Split(r *Ratings) (Folds, error) {
	if err := checkFit(s, r); err != nil {
		return nil, err
	}
	k, err := s.parts()
	if err != nil {
		return nil, err
	}
	return foldsOf(r, "KFold", k, k, s.Seed, func(int) split.Side { return split.Test })
}

func (s KFold) parts() (int, error) {
	if s.K == 1 {
		return 0, errors.New("KFold.K is 1, and must be at least 2; Holdout or RandomSplit makes a single split")
	}
	return cmp.Or(s.K, 5), settings.Check(s)
}

// GivenN trains on N random ratings of each user, and tests on the rest. Users with too few are left out.
type GivenN struct {
	N       int // default 10
	MinTest int // the fewest ratings that a user must have beyond N; default 10
	Seed    int64
}

// Split divides the ratings.
func (s GivenN) Split(r *Ratings) (Split, error) { return splitRatings(s, r) }

func (s GivenN) sides(c split.Cases) (string, []split.Side, error) {
	given := cmp.Or(s.N, 10)
	needed := given + cmp.Or(s.MinTest, 10)
	name := fmt.Sprintf("GivenN, which keeps users with at least %d ratings (N + MinTest)", needed)
	return name, c.Given(given, needed, s.Seed), nil
}

// ByTime trains on all that came before one moment, and tests on the rest.
type ByTime struct {
	Fraction float64   `max:"1"` // about the share to test on; default 0.2
	At       time.Time // the first moment of the test, instead of a share
}

// Split divides the events, and adds up each side by itself. Those with equal times stay together. What a
// user has in training is left out of their test, until [Split.WithRepeats].
func (s ByTime) Split(r *Ratings) (Split, error) { return splitRatings(s, r) }

func (s ByTime) sides(c split.Cases) (string, []split.Side, error) {
	if err := c.CheckClock(); err != nil {
		return "ByTime", nil, err
	}
	moment := s.At.Unix()
	switch {
	case s.At.IsZero():
		moment = c.Moment(cmp.Or(s.Fraction, usualFraction))
	case s.Fraction > 0:
		return "ByTime", nil, errors.New("set Fraction or At, not both")
	}
	stamp := func(seconds int64, layout string) string { return time.Unix(seconds, 0).UTC().Format(layout) }
	name := fmt.Sprintf("ByTime at %s, of data from %s to %s",
		stamp(moment, time.DateTime), stamp(slices.Min(c.Times), time.DateOnly), stamp(slices.Max(c.Times), time.DateOnly))
	return name, c.From(moment), nil
}

func (ByTime) scheme() split.Scheme { return split.Scheme{Way: split.ByTime} }

// Windows tests on each of the last few periods in turn, and trains on all that came before it.
type Windows struct {
	Days  int `max:"100000"` // the length of a period; default 30. The last one ends with the data's last day, in UTC.
	Count int `max:"1000"`   // default 3
}

// Split makes the folds, from the earliest on.
func (s Windows) Split(r *Ratings) (Folds, error) {
	if err := checkFit(s, r); err != nil {
		return nil, err
	}
	scheme := split.Scheme{Way: split.ByTime, Days: cmp.Or(s.Days, 30)}
	cases := r.data.CasesFor(scheme)
	if err := cases.CheckClock(); err != nil {
		return nil, fmt.Errorf("Windows: %w", err)
	}
	folds := make(Folds, cmp.Or(s.Count, 3))
	for f := range folds {
		var err error
		name := fmt.Sprintf("Windows, period %d of %d", f+1, len(folds))
		folds[f], err = divide(r, name, scheme, cases.Window(scheme.Days, len(folds)-1-f))
		if err != nil {
			return nil, err
		}
	}
	return folds, nil
}

// leaveLastOut is the rule of Log.LeaveLastOut.
type leaveLastOut struct{}

func (s leaveLastOut) sides(c split.Cases) (string, []split.Side, error) {
	sides, err := s.scheme().Hide(c, 0)
	return "LeaveLastOut", sides, err
}

func (leaveLastOut) scheme() split.Scheme { return split.Scheme{Way: split.LastMoment} }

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
	parts, err := divide(r, "NewUsers", atRandom, r.data.Cases().ByUser(cmp.Or(s.Fraction, usualFraction), s.Seed))
	if err != nil {
		return Split{}, err
	}
	newcomers := parts.Test
	known := parts.Train.items.FindAll(newcomers.items.Names())
	sides := newcomers.data.Cases().Show(s.Given, s.Seed, func(k int) bool { return known[newcomers.data.ByUser.Col[k]] != ids.Unknown })
	shown, err := divide(newcomers, fmt.Sprintf("NewUsers, among its %d users", newcomers.users.Len()), atRandom, sides)
	if err != nil {
		return Split{}, err
	}
	test := shown.Test
	test.data.Given = &shown.Train.data
	test.notes.Count("new users with too few ratings, left out", newcomers.users.Len()-test.users.Len())
	return Split{Train: parts.Train, Test: test}, nil
}

// usualFraction is the share that a split hides by default.
const usualFraction = 0.2

// splitRule sends the cases of any kind of data to their sides. Its name goes before any error.
type splitRule interface {
	sides(c split.Cases) (name string, sides []split.Side, err error)
}

// schemer is a splitRule that may go by the order of the events. Any other splits at random.
type schemer interface{ scheme() split.Scheme }

var atRandom = split.Scheme{Way: split.AtRandom}

func splitRatings(rule splitRule, r *Ratings) (Split, error) {
	if err := checkFit(rule, r); err != nil {
		return Split{}, err
	}
	scheme := atRandom
	if rule, ok := rule.(schemer); ok {
		scheme = rule.scheme()
	}
	name, sides, err := rule.sides(r.data.CasesFor(scheme))
	if err != nil {
		return Split{}, fmt.Errorf("%s: %w", name, err)
	}
	s, err := divide(r, name, scheme, sides)
	if err == nil && !scheme.InOrder() {
		s.Test.notes.Count("ratings on neither side", r.Len()-s.Train.Len()-s.Test.Len())
	}
	return s, err
}

// divide sends each case to its side.
func divide(r *Ratings, name string, scheme split.Scheme, sides []split.Side) (Split, error) {
	train, test, err := r.data.Divide(scheme, sides)
	if err != nil {
		return Split{}, fmt.Errorf("%s: %w", name, err)
	}
	s := Split{r.ratings(train), r.ratings(test)}
	if test.Repeats != nil {
		s.Test.notes.Count("repeats of what the user has in training, left out of the test", test.Repeats.Len())
	}
	return s, nil
}

// foldsOf cuts the ratings of each user on the test side into parts, and makes a fold for each of the first few.
func foldsOf(r *Ratings, name string, parts, count int, seed int64, role func(u int) split.Side) (Folds, error) {
	sides := r.data.Cases().Folds(parts, seed, role)
	folds := make(Folds, count)
	for f := range folds {
		var err error
		folds[f], err = divide(r, name, atRandom, sides(f))
		if err != nil {
			return nil, err
		}
	}
	return folds, nil
}
