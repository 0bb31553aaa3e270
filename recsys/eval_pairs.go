package recsys

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/eval"
	"github.com/prefbook/prefbook/recsys/internal/models/bt"
	"github.com/prefbook/prefbook/recsys/internal/models/plpa"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/output/board"
)

// Game is a pairing to predict.
type Game struct {
	First, Second string
	Advantage     bool               // First is at home, or shown first; otherwise the ground is neutral
	Features      map[string]float64 // by name, as seen from First's side
	Voter         string

	FirstTeam, SecondTeam []string  // the players of a side, in place of First or Second
	Context               string    // such as the surface; default none in particular
	Time                  time.Time // when it is played; default at the time of the model's latest game
}

// Chances are those of a game's first side. They add up to 1.
type Chances struct{ Win, Tie, Loss float64 }

func (c Chances) String() string {
	return fmt.Sprintf("win %.3f, tie %.3f, loss %.3f", c.Win, c.Tie, c.Loss)
}

// PairPredictor is a Model that gives the chances of a game. Of any other, the evaluators take the
// difference of two scores as the log-odds of a win, and add up a team's.
type PairPredictor interface {
	Model
	Chances(g Game) (Chances, error)
}

// PairUpdater is a PairPredictor that can learn later games without a refit, as a rolling split needs.
type PairUpdater interface {
	PairPredictor
	// UpdatePairsModel returns a model that has also learnt the games, and leaves this one as it is.
	UpdatePairsModel(ctx context.Context, later *Pairs) (PairUpdater, error)
}

// PairFitter is a Fitter that also learns from comparisons, as BradleyTerry and PLPA do.
type PairFitter interface {
	Fitter
	FitPairsModel(ctx context.Context, train *Pairs) (Model, error)
}

// FitPairsFunc makes a named Fitter of a function of comparisons, for RunPairs.
func FitPairsFunc(name string, fit func(train *Pairs) Model) Fitter {
	return namedFit(name, fit)
}

func (p *Pairs) fitBy(ctx context.Context, fitter Fitter) (Model, error) {
	const refusal = "it does not learn from comparisons: use BradleyTerry, PLPA, or FitPairsFunc for a model of your own"
	return fitCounted(ctx, fitter, PairFitter.FitPairsModel, p, refusal)
}

// RunPairs is Run for comparisons. Each model must be a PairFitter.
func (c Compare) RunPairs(ctx context.Context, folds ...PairSplit) (*Comparison, error) {
	return c.run(ctx, "Compare", foldsOfAny(folds))
}

// RunPairs is Run for comparisons. It hides the latest tenth if they have times, and else a fifth at random.
// If they are the Train of a rolling split, it validates day by day too.
func (s Search) RunPairs(ctx context.Context, train *Pairs) (*SearchResult, error) {
	var rule splitRule = RandomSplit{Seed: s.Seed}
	if train.Len() > 0 && train.games.Time != nil && slices.Min(train.games.Time) < slices.Max(train.games.Time) {
		rule = ByTime{Fraction: 0.1}
	}
	validation, err := splitCounted[PairSplit](rule, train)
	if err == nil && train.rolling {
		validation = validation.Rolling()
	}
	return searchOn(ctx, s, validation, err)
}

// RunPairsOn is RunPairs with validation splits of the caller's.
func (s Search) RunPairsOn(ctx context.Context, validation ...PairSplit) (*SearchResult, error) {
	return s.run(ctx, foldsOfAny(validation))
}

// FitPairsModel searches, and then fits the best settings on all of train.
func (s Search) FitPairsModel(ctx context.Context, train *Pairs) (Model, error) {
	return fitBest(ctx, s, Search.RunPairs, train)
}

func (s PairSplit) fold() fold {
	s.Train = cmp.Or(s.Train, new(Pairs))
	s.Test = cmp.Or(s.Test, new(Pairs))
	results := eval.GameResults(s.Train.stored(), s.Test.stored())
	results.Predict = s.predict
	return countedFold(results, s.Train)
}

func (s PairSplit) predict(ctx context.Context, m eval.Model) ([]eval.Row, error) {
	if _, ok := m.Original.(*PLPAModel); ok && s.Test.games.Teams != nil {
		return nil, errPLPATeams
	}
	if s.leaksInto(m) {
		return nil, errLeak
	}
	chances := chancesOf(ctx, m)
	forecaster := eval.Forecaster{Ask: func(k int, swapped bool) ([3]float64, error) {
		c, err := chances(Game(s.Test.named().Game(k, swapped)))
		return [3]float64{eval.Loss: c.Loss, eval.Tie: c.Tie, eval.Win: c.Win}, err
	}}
	if s.Test.rolling {
		updater, err := s.updater(m.Original)
		if err != nil {
			return nil, err
		}
		forecaster.Learn = func(day []int32) (err error) {
			updater, err = updater.UpdatePairsModel(ctx, s.Test.pick(day))
			m.Original = updater
			chances = chancesOf(ctx, m)
			return err
		}
	}
	return eval.GameRows(ctx, &s.Train.games, &s.Test.games, forecaster)
}

// updater checks that a model can go through a rolling split.
func (s PairSplit) updater(m any) (PairUpdater, error) {
	train, test := s.Train.games.Time, s.Test.games.Time
	updater, ok := m.(PairUpdater)
	switch {
	case test == nil || train != nil && slices.Min(test) < slices.Max(train):
		return nil, errors.New("a rolling split needs test games that come after all the training ones: split with ByTime")
	case !ok:
		return nil, errors.New("a rolling split needs a model that can update, such as DynamicBradleyTerry, Elo or a PairUpdater: measure this one without Rolling")
	}
	return updater, nil
}

// leaksInto recognises a built-in model that was fitted on both parts together. A game may recur, so one
// that is in both parts proves nothing.
func (s PairSplit) leaksInto(m eval.Model) bool {
	if s.Train.Len() == 0 {
		return false
	}
	both := s.Train.games.Appearances() + s.Test.games.Appearances()
	switch m := m.Original.(type) {
	case interface{ appearances() float64 }:
		return math.Abs(m.appearances()-both) < 1e-9*both
	case *PLPAModel:
		train := scoring.Data{Users: s.Train.users, Items: s.Train.items}
		train.Pattern = s.Train.games.Compared(s.Train.users.Len())
		return m.train == nil && eval.Within(s.Test.stored(), m.trainingCells()) && !eval.Within(s.Test.stored(), train)
	}
	return false
}

// chancesOf finds how to ask any model about a game.
func chancesOf(ctx context.Context, m eval.Model) func(g Game) (Chances, error) {
	switch model := m.Original.(type) {
	case *BradleyTerryModel, *DynamicModel, *PLPAModel: // and no type that embeds one, as it may have Chances of its own
		return func(g Game) (Chances, error) { return model.(interface{ forecast(Game) Chances }).forecast(g), nil }
	case PairPredictor:
		return model.Chances
	case *trainedModel:
		m.Original = model.inner
		return chancesOf(ctx, m)
	}
	return func(g Game) (Chances, error) {
		first, second := board.Game(g).Sides()
		scores, err := m.Ask(ctx, g.Voter, slices.Concat(first, second))
		if err != nil {
			return Chances{}, err
		}
		c := bt.Davidson(floats.Sum(scores[:len(first)])-floats.Sum(scores[len(first):]), 0)
		return Chances{Win: c.Win, Loss: c.Loss}, nil
	}
}

// forecast is Prefers for a held-out game, in which an unknown item is an average one.
func (m *PLPAModel) forecast(g Game) Chances {
	i, j := m.items.Find(g.First), m.items.Find(g.Second)
	var win float64
	if i == ids.Unknown || j == ids.Unknown {
		win = plpa.Prefers(m.mixOf(g.Voter), m.strengths.Item(i), m.strengths.Item(j))
	} else {
		win = m.prefers(m.mixOf(g.Voter), int32(i), int32(j))
	}
	win = min(win, 1) // a mix adds up to 1 only in float32
	return Chances{Win: win, Loss: 1 - win}
}
