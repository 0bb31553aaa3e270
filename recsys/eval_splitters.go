package recsys

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/split"
	"github.com/prefbook/prefbook/recsys/internal/numerics/memory"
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
		if err := c.CheckTimes(); err != nil {
			return "Holdout.Latest", nil, err
		}
	}
	hidden := func(n int) int { return cmp.Or(s.Count, max(split.Share(cmp.Or(s.Fraction, usualFraction), n), 1)) }
	return "Holdout", c.WithinUsers(hidden, s.Seed, s.Latest), nil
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
	if s.K == 1 {
		return nil, errors.New("KFold.K is 1, and must be at least 2; Holdout makes a single split")
	}
	k := cmp.Or(s.K, 5)
	return foldsOf(r, "KFold", k, k, s.Seed, func(int) split.Side { return split.Test })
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

// Split divides the ratings. Those with equal times stay together.
func (s ByTime) Split(r *Ratings) (Split, error) { return splitRatings(s, r) }

func (s ByTime) sides(c split.Cases) (string, []split.Side, error) {
	if err := c.CheckTimes(); err != nil {
		return "ByTime", nil, err
	}
	moment := s.At.Unix()
	switch {
	case s.At.IsZero():
		moment = c.Moment(cmp.Or(s.Fraction, usualFraction))
	case s.Fraction > 0:
		return "ByTime", nil, errors.New("set Fraction or At, not both")
	}
	return "ByTime at " + time.Unix(moment, 0).UTC().Format(time.DateTime), c.From(moment), nil
}

// usualFraction is the share that a split hides by default.
const usualFraction = 0.2

// splitRule sends the cases of any kind of data to their sides. Its name goes before any error.
type splitRule interface {
	sides(c split.Cases) (name string, sides []split.Side, err error)
}

func casesOf(r *Ratings) split.Cases {
	return split.Cases{Start: r.byUser.Start, Times: r.times, Summed: r.summed}
}

func splitRatings(rule splitRule, r *Ratings) (Split, error) {
	if err := checkFit(rule, r); err != nil {
		return Split{}, err
	}
	name, sides, err := rule.sides(casesOf(r))
	if err != nil {
		return Split{}, fmt.Errorf("%s: %w", name, err)
	}
	s, err := divide(r, name, sides)
	if err == nil {
		s.Test.notes.Count("ratings on neither side", r.Len()-s.Train.Len()-s.Test.Len())
	}
	return s, err
}

// divide sends each rating to its side.
func divide(r *Ratings, name string, sides []split.Side) (Split, error) {
	const perRating, perTime = 14, 8 // an item, a value and two marks; an int64
	if err := memory.Check(name, perRating*float64(r.Len())+perTime*float64(len(r.times))); err != nil {
		return Split{}, err
	}
	s := Split{
		Train: r.subset(func(_, k int) bool { return sides[k] == split.Train }),
		Test:  r.subset(func(_, k int) bool { return sides[k] == split.Test }),
	}
	if s.Train.Len() == 0 || s.Test.Len() == 0 {
		return Split{}, fmt.Errorf("%s: this leaves %d ratings to train on and %d to test on, and needs some of each", name, s.Train.Len(), s.Test.Len())
	}
	return s, nil
}

// foldsOf cuts the ratings of each user on the test side into parts, and makes a fold for each of the first few.
func foldsOf(r *Ratings, name string, parts, count int, seed int64, role func(u int) split.Side) (Folds, error) {
	sides := casesOf(r).Folds(parts, seed, role)
	folds := make(Folds, count)
	for f := range folds {
		var err error
		folds[f], err = divide(r, name, sides(f))
		if err != nil {
			return nil, err
		}
	}
	return folds, nil
}
