package recsys

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/split"
	"github.com/prefbook/prefbook/recsys/internal/numerics/memory"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
	"github.com/prefbook/prefbook/recsys/internal/output/settings"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// PairSplit is comparisons in two parts: a model is fitted on Train and measured on Test.
type PairSplit struct{ Train, Test *Pairs }

// ByVoter hides all that a share of the voters said, to ask how well a model serves people whom it has not met.
type ByVoter struct {
	Fraction float64 `max:"1"` // the share of the voters to hide; default 0.2
	Seed     int64
}

func (s ByVoter) sides(c split.Cases) (string, []split.Side, error) {
	if c.Users() < 2 {
		return "ByVoter", nil, errors.New("the data has no voters, or only one: name their column as User when you read it, or use RandomSplit")
	}
	return "ByVoter", c.ByUser(cmp.Or(s.Fraction, usualFraction), s.Seed), nil
}

// Split divides the ratings.
func (s ByVoter) Split(r *Ratings) (Split, error) { return splitRatings(s, r) }

// SplitPairs divides the comparisons.
func (s ByVoter) SplitPairs(p *Pairs) (PairSplit, error) { return splitPairs(s, p) }

// SplitPairs hides a share of all comparisons.
func (s RandomSplit) SplitPairs(p *Pairs) (PairSplit, error) { return splitPairs(s, p) }

// SplitPairs hides some of each voter's comparisons.
func (s Holdout) SplitPairs(p *Pairs) (PairSplit, error) { return splitPairs(s, p) }

// SplitPairs trains on N comparisons of each voter.
func (s GivenN) SplitPairs(p *Pairs) (PairSplit, error) { return splitPairs(s, p) }

// SplitPairs hides the latest comparisons. Those with equal times stay together.
func (s ByTime) SplitPairs(p *Pairs) (PairSplit, error) { return splitPairs(s, p) }

// SplitPairs cuts each voter's comparisons into K parts.
func (s KFold) SplitPairs(p *Pairs) ([]PairSplit, error) {
	if p.Len() == 0 {
		return nil, fmt.Errorf("KFold: %w", errNoPairs)
	}
	return p.rows().folds(s)
}

func splitPairs(rule splitRule, p *Pairs) (PairSplit, error) {
	if p.Len() == 0 {
		return PairSplit{}, fmt.Errorf("%s: %w", settings.TypeName(rule), errNoPairs)
	}
	return p.rows().split(rule)
}

// voterStarts says where each voter's games start.
func (p *Pairs) voterStarts() []int {
	return sparse.Starts(sparse.Pattern{Cols: p.users.Len(), Col: p.games.Voter}.ColumnCounts())
}

func (p *Pairs) rows() countedRows[PairSplit] {
	const perGame, perFeature = 48, 8 // its ids, result, side, weight and time, and its place among the voter's wins
	return countedRows[PairSplit]{
		noun:   "comparisons",
		counts: p.games.Weight,
		bytes:  float64(p.Len()) * float64(perGame+perFeature*len(p.games.Features)),
		cases: func(rows split.Rows) split.Cases {
			return rows.Cases(split.Cases{Start: p.voterStarts(), Times: p.games.Time})
		},
		join: func(train, test []float64) PairSplit { return PairSplit{p.withCounts(train), p.withCounts(test)} },
	}
}

// withCounts gives the games other weights, and leaves out those that get 0.
func (p *Pairs) withCounts(counts []float64) *Pairs {
	counting := *p
	counting.games.Weight = counts
	return counting.subset(func(k int) bool { return counts[k] > 0 })
}

// countedRows is comparisons or rankings, as the splitters take them. S is their type of split.
type countedRows[S any] struct {
	noun   string
	counts []float64 // how many games or people each row stands for
	bytes  float64   // of a copy
	cases  func(rows split.Rows) split.Cases
	join   func(train, test []float64) S // given how much of each row's count is on each side
}

// cut makes a case of each game or person, so that a row with a count can be on both sides.
func (c countedRows[S]) cut(rule any, copies int) (split.Rows, error) {
	const spareCases, perCase = 4_000_000, 32 // a place in a shuffle, a time and a side
	if err := settings.Check(rule); err != nil {
		return split.Rows{}, err
	}
	rows := split.Cut(c.counts, spareCases)
	return rows, memory.Check(settings.TypeName(rule), float64(copies)*c.bytes+perCase*float64(rows.Len()))
}

func (c countedRows[S]) split(rule splitRule) (none S, err error) {
	rows, err := c.cut(rule, 1)
	if err != nil {
		return none, err
	}
	name, sides, err := rule.sides(c.cases(rows))
	if err != nil {
		return none, fmt.Errorf("%s: %w", name, err)
	}
	return c.divide(name, rows, sides)
}

func (c countedRows[S]) folds(s KFold) ([]S, error) {
	k := cmp.Or(s.K, 5)
	if k == 1 {
		return nil, errors.New("KFold.K is 1, and must be at least 2; RandomSplit makes a single split")
	}
	rows, err := c.cut(s, k)
	if err != nil {
		return nil, err
	}
	sides := c.cases(rows).Folds(k, s.Seed, func(int) split.Side { return split.Test })
	folds := make([]S, k)
	for f := range folds {
		folds[f], err = c.divide("KFold", rows, sides(f))
		if err != nil {
			return nil, err
		}
	}
	return folds, nil
}

func (c countedRows[S]) divide(name string, rows split.Rows, sides []split.Side) (none S, err error) {
	train, test := rows.On(split.Train, sides), rows.On(split.Test, sides)
	if slices.Max(train) == 0 || slices.Max(test) == 0 {
		return none, fmt.Errorf("%s: this leaves %d %s to train on and %d to test on, and needs some of each", name, wholeCount(train), c.noun, wholeCount(test))
	}
	return c.join(train, test), nil
}

func wholeCount(counts []float64) int { return int(math.Round(floats.Sum(counts))) }

// HTML gives the sizes of the two parts.
func (s PairSplit) HTML() string { return s.card().HTML() }

// String gives the sizes of the two parts.
func (s PairSplit) String() string { return s.card().String() }

func (s PairSplit) card() show.Card {
	size := func(p *Pairs) string { return p.card().Title }
	return show.Card{Facts: []show.Fact{{Label: "train", Value: size(s.Train)}, {Label: "test", Value: size(s.Test)}}}
}
