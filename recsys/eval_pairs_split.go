package recsys

import (
	"cmp"
	"errors"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/split"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// PairSplit is comparisons in two parts: a model is fitted on Train and measured on Test.
type PairSplit struct{ Train, Test *Pairs }

// Rolling is the same split, on which a model predicts each day's test games and then learns them, as it would in
// use. Days start at midnight UTC. It needs a split by time, and refuses a model that is no PairUpdater.
func (s PairSplit) Rolling() PairSplit {
	rolling := func(part *Pairs) *Pairs {
		marked := *cmp.Or(part, new(Pairs))
		marked.rolling = true
		return &marked
	}
	return PairSplit{rolling(s.Train), rolling(s.Test)}
}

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
func (s ByVoter) SplitPairs(p *Pairs) (PairSplit, error) { return splitCounted[PairSplit](s, p) }

// SplitPairs hides a share of all comparisons.
func (s RandomSplit) SplitPairs(p *Pairs) (PairSplit, error) { return splitCounted[PairSplit](s, p) }

// SplitPairs hides some of each voter's comparisons.
func (s Holdout) SplitPairs(p *Pairs) (PairSplit, error) { return splitCounted[PairSplit](s, p) }

// SplitPairs trains on N comparisons of each voter.
func (s GivenN) SplitPairs(p *Pairs) (PairSplit, error) { return splitCounted[PairSplit](s, p) }

// SplitPairs hides the latest comparisons. Those with equal times stay together.
func (s ByTime) SplitPairs(p *Pairs) (PairSplit, error) { return splitCounted[PairSplit](s, p) }

// SplitPairs cuts each voter's comparisons into K parts.
func (s KFold) SplitPairs(p *Pairs) ([]PairSplit, error) { return foldCounted[PairSplit](s, p) }

func (p *Pairs) rows() (split.Counted, error) {
	const perGame, perFeature = 52, 8 // its ids, result, side, weight, time and context, and its place among the voter's wins
	if p.Len() == 0 {
		return split.Counted{}, errNoPairs
	}
	return split.Counted{
		Noun: "comparisons", Counts: p.games.Weight, Bytes: float64(p.Len()) * float64(perGame+perFeature*len(p.games.Features)),
		Voters: split.Cases{Start: p.games.VoterStarts(p.users.Len()), Times: p.games.Time},
	}, nil
}

// HTML gives the sizes of the two parts.
func (s PairSplit) HTML() string { return s.card().HTML() }

// String gives the sizes of the two parts.
func (s PairSplit) String() string { return s.card().String() }

func (s PairSplit) card() show.Card {
	card := countedCard[*Pairs](s)
	if s.Test != nil && s.Test.rolling {
		card.Facts = append(card.Facts, show.Fact{Label: "rolling", Value: "each day of the test is predicted, and then learnt"})
	}
	return card
}
