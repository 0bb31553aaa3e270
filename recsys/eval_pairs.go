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
	"github.com/prefbook/prefbook/recsys/internal/models/plpa"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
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
// difference of two scores as the log-odds of a win.
type PairPredictor interface {
	Model
	Chances(g Game) (Chances, error)
}

// PairFitter is a Fitter that also learns from comparisons, as BradleyTerry and PLPA do.
type PairFitter interface {
	Fitter
	FitPairsModel(ctx context.Context, train *Pairs) (Model, error)
}

// FitPairsFunc makes a named Fitter of a function of comparisons, for RunPairs.
func FitPairsFunc(name string, fit func(train *Pairs) Model) Fitter {
	return Named(name, pairsFit(func(_ context.Context, train *Pairs) (Model, error) { return fit(train), nil }))
}

type pairsFit func(ctx context.Context, train *Pairs) (Model, error)

func (f pairsFit) FitPairsModel(ctx context.Context, train *Pairs) (Model, error) {
	return f(ctx, train)
}

func (pairsFit) FitModel(context.Context, *Ratings) (Model, error) {
	return nil, errOnlyPairs
}

var errOnlyPairs = errors.New("it learns from comparisons, and not from ratings: use RunPairs")

func fitOnPairs(ctx context.Context, fitter Fitter, train *Pairs) (Model, error) {
	f, ok := unnamed(fitter).(PairFitter)
	if !ok {
		return nil, errors.New("it does not learn from comparisons: use BradleyTerry, PLPA, or FitPairsFunc for a model of your own")
	}
	return f.FitPairsModel(ctx, train)
}

// RunPairs is Run for comparisons. Each model must be a PairFitter.
func (c Compare) RunPairs(ctx context.Context, folds ...PairSplit) (*Comparison, error) {
	return c.run(ctx, "Compare", foldsOfAny(folds))
}

func foldsOfAny[S AnySplit](splits []S) []fold {
	folds := make([]fold, len(splits))
	for k, s := range splits {
		folds[k] = s.fold()
		folds[k].source = s
	}
	return folds
}

// RunPairs is Run for comparisons. It hides the latest tenth if they have times, and else a fifth at random.
func (s Search) RunPairs(ctx context.Context, train *Pairs) (*SearchResult, error) {
	var rule splitRule = RandomSplit{Seed: s.Seed}
	if train.Len() > 0 && train.games.Time != nil && slices.Min(train.games.Time) < slices.Max(train.games.Time) {
		rule = ByTime{Fraction: 0.1}
	}
	validation, err := splitPairs(rule, train)
	if err != nil {
		return nil, fmt.Errorf("Search: %w", err)
	}
	return s.RunPairsOn(ctx, validation)
}

// RunPairsOn is RunPairs with validation splits of the caller's.
func (s Search) RunPairsOn(ctx context.Context, validation ...PairSplit) (*SearchResult, error) {
	return s.run(ctx, foldsOfAny(validation))
}

// FitPairsModel searches, and then fits the best settings on all of train.
func (s Search) FitPairsModel(ctx context.Context, train *Pairs) (Model, error) {
	best, err := bestOf(ctx, s, Search.RunPairs, train)
	if err != nil {
		return nil, err
	}
	return fitOnPairs(ctx, best, train)
}

// fold has the voters as its units, or the games if there are no two voters to test on.
func (s PairSplit) fold() fold {
	s.Train = cmp.Or(s.Train, new(Pairs))
	s.Test = cmp.Or(s.Test, new(Pairs))
	var results *eval.Results
	if s.Test.users.Len() > 1 {
		results = eval.ResultsByVoter("comparisons", s.Test.users, s.Test.voterStarts(), s.Test.games.Weight, s.counts())
		results.Activity = s.activity()
	} else {
		results = eval.ResultsByCase("games", s.Test.games.Weight, s.counts())
	}
	results.Predict = s.predict
	fit := func(ctx context.Context, fitter Fitter) (Model, error) { return fitOnPairs(ctx, fitter, s.Train) }
	return fold{Fold: results, metric: LogLoss{}, fit: fit}
}

// activity gives each test voter's number of training games.
func (s PairSplit) activity() func(voter int) int {
	start := s.Train.voterStarts()
	return func(voter int) int {
		u := s.Train.users.Find(s.Test.users.Name(voter))
		if u == ids.Unknown {
			return 0
		}
		return wholeCount(s.Train.games.Weight[start[u]:start[u+1]])
	}
}

func (s PairSplit) counts() eval.Counts {
	test := &s.Test.games
	c := eval.Counts{Cases: wholeCount(test.Weight)}
	if s.Train.Len() == 0 {
		return c
	}
	for _, u := range s.Train.users.FindAll(s.Test.users.Names()) {
		if u == ids.Unknown {
			c.UnknownUsers++
		}
	}
	inTrain := s.Train.items.FindAll(s.Test.items.Names())
	unknown := 0.0
	for k, weight := range test.Weight {
		if inTrain[test.A[k]] == ids.Unknown || inTrain[test.B[k]] == ids.Unknown {
			unknown += weight
		}
	}
	c.UnknownItems = int(math.Round(unknown))
	return c
}

func (s PairSplit) predict(ctx context.Context, m eval.Model) ([]eval.Row, error) {
	if s.leaksInto(m) {
		return nil, errLeak
	}
	chances := chancesOf(ctx, m)
	test := &s.Test.games
	return eval.GameRows(ctx, &s.Train.games, test, func(k int, swapped bool) ([3]float64, error) {
		c, err := chances(Game(s.Test.named().Game(k, swapped)))
		return [3]float64{eval.Loss: c.Loss, eval.Tie: c.Tie, eval.Win: c.Win}, err
	})
}

var errLeak = errors.New("the model has seen the test set: fit on the split's Train")

// leaksInto recognises a built-in model that was fitted on both parts together. A game may recur, so one
// that is in both parts proves nothing.
func (s PairSplit) leaksInto(m eval.Model) bool {
	if s.Train.Len() == 0 {
		return false
	}
	switch m := m.Original.(type) {
	case *BradleyTerryModel:
		all := floats.Sum(s.Train.games.Weight) + floats.Sum(s.Test.games.Weight)
		return math.Abs(floats.Sum(m.fit.Games)/2-all) < 1e-9*all
	case *PLPAModel:
		train := scoring.Data{Users: s.Train.users, Items: s.Train.items}
		train.Pattern = s.Train.games.Compared(s.Train.users.Len())
		return m.train == nil && s.Test.within(m.trainingCells()) && !s.Test.within(train)
	}
	return false
}

// within reports whether every voter has seen both items of each of their games.
func (p *Pairs) within(seen scoring.Data) bool {
	users := seen.Users.FindAll(p.users.Names())
	items := seen.Items.FindAll(p.items.Names())
	if slices.Contains(users, ids.Unknown) {
		return false
	}
	for k, voter := range p.games.Voter {
		_, first := seen.Find(int(users[voter]), items[p.games.A[k]])
		_, second := seen.Find(int(users[voter]), items[p.games.B[k]])
		if !first || !second {
			return false
		}
	}
	return true
}

// chancesOf finds how to ask any model about a game.
func chancesOf(ctx context.Context, m eval.Model) func(g Game) (Chances, error) {
	switch model := m.Original.(type) {
	case *DynamicModel:
		return func(g Game) (Chances, error) { return model.forecast(g), nil }
	case *BradleyTerryModel:
		return func(g Game) (Chances, error) { return model.forecast(g), nil }
	case *PLPAModel:
		return func(g Game) (Chances, error) { return model.forecast(g), nil }
	case PairPredictor:
		return model.Chances
	case *trainedModel:
		m.Original = model.inner
		return chancesOf(ctx, m)
	}
	return func(g Game) (Chances, error) {
		scores, err := m.Ask(ctx, g.Voter, []string{g.First, g.Second})
		if err != nil {
			return Chances{}, err
		}
		return Chances{Win: logistic(scores[0] - scores[1]), Loss: logistic(scores[1] - scores[0])}, nil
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
