package recsys

import (
	"cmp"
	"context"
	"errors"
	"math"
	"runtime/debug"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/tune"
	"github.com/prefbook/prefbook/recsys/internal/models/blend"
	"github.com/prefbook/prefbook/recsys/internal/models/ease"
	"github.com/prefbook/prefbook/recsys/internal/models/events"
	"github.com/prefbook/prefbook/recsys/internal/numerics/memory"
)

// The limits of TopN's search. They are sizes and not times, so that the same data gives the same model.
const (
	validationUsers = 6000

	largestEASE        = 12_000 // items
	largestEASEByUsers = 4000   // users, where it is solved on their side and so is slower to score
	largestTunedEASE   = 5000

	// Of (users + items)·rank², which a step of ImplicitALS costs, and about what an SVD does.
	largestFilter   = 2e10
	largestALS      = 1e11
	largestTunedALS = 1e10

	eventsPerFactor = 300
	worthWidening   = 0.01 // the least gain, as a share, that repays twice the rank
)

// topNSearch chooses TopN's members.
type topNSearch struct {
	*tune.Tuner
	train *Ratings
	seed  int64
	held  tune.Holdout
}

func (s TopN) newSearch(ctx context.Context, train *Ratings) *topNSearch {
	const usualSteps = 14
	return &topNSearch{Tuner: tune.Start(ctx, "TopN", usualSteps), train: train, seed: s.Seed}
}

// eventFitter is a fitter that can be tried on a part of the data.
type eventFitter interface {
	Fitter
	method(train *Ratings) eventMethod
}

// member is a fitter, its model of the data that is not hidden, and how that does on the rest.
type member struct {
	fitter eventFitter
	model  *events.Model
	gains  tune.Gains
}

// run returns the members, with Popularity last, and their weights.
func (s *topNSearch) run(ctx context.Context) ([]Fitter, []blend.Curve, error) {
	if err := memory.Check("its hidden part", tune.Bytes(s.train.data)); err != nil {
		return nil, nil, err
	}
	wanted := weighingOf(s.train, events.Once).Wanted
	s.held = tune.HideOnce(s.train.data, tune.Plan{Lists: true, Wanted: wanted, Users: validationUsers, Share: blend.HiddenShare, Seed: uint64(s.seed)})
	popular, err := s.held.Lists(ctx, popularityOf(s.held.Train.ByUser.Pattern))
	if err != nil {
		return nil, nil, err
	}
	s.Add("Popularity", popular.Mean())

	var (
		fitters []Fitter
		models  []*events.Model
		refusal error
	)
	for _, choose := range []func(context.Context, *member) error{s.chooseALS, s.chooseLinearFilter, s.chooseEASE} {
		var best member
		switch err := choose(ctx, &best); {
		case errors.Is(err, memory.ErrTooLarge):
			refusal = err
		case err != nil:
			return nil, nil, err
		default:
			fitters = append(fitters, best.fitter)
			models = append(models, best.model)
		}
	}
	if len(models) == 0 {
		return nil, nil, refusal
	}
	mixture, err := blend.Mix(s.Step(ctx, "blending"), s.held, uint64(s.seed), models)
	if err != nil {
		return nil, nil, err
	}
	s.Add("the blend", mixture.Gains.Mean())
	s.Conclude(tune.Describe(s.held), tune.ListMetric, mixture.Gains.Mean(), "popularity", popular.Mean())
	s.held = tune.Holdout{} // the final fits can use its memory
	return append(fitters, Popularity{}), mixture.Curves, nil
}

func (s *topNSearch) chooseALS(ctx context.Context, best *member) error {
	users, items := s.train.Dims()
	affordable := func(rank int, largest float64) bool {
		return rank <= min(users, items, s.train.Len()/eventsPerFactor, 1024) && float64(users+items)*float64(rank*rank) <= largest
	}
	widen := func(largest float64) func(ImplicitALS, float64) (ImplicitALS, bool) {
		return func(f ImplicitALS, by float64) (ImplicitALS, bool) {
			f.Rank *= int(by)
			return f, by > 1 && affordable(f.Rank, largest)
		}
	}
	penalise := func(f ImplicitALS, by float64) (ImplicitALS, bool) {
		f.Penalty = rounded(by * f.Penalty)
		return f, true
	}
	trust := func(f ImplicitALS, by float64) (ImplicitALS, bool) {
		f.Penalty = rounded(f.Penalty * (1 + by*f.Confidence) / (1 + f.Confidence))
		f.Confidence = rounded(by * f.Confidence)
		return f, true
	}
	if err := s.start(ctx, best, ImplicitALS{NoPopularity: true, Seed: s.seed}.filled(s.train)); err != nil {
		return err
	}
	err := cmp.Or(
		climb(ctx, s, best, widen(largestTunedALS), 2, worthWidening),
		climb(ctx, s, best, penalise, 1.2, 0),
		climb(ctx, s, best, trust, 2, 0))
	if err != nil || affordable(2*best.fitter.(ImplicitALS).Rank, largestTunedALS) {
		return err
	}
	return climb(ctx, s, best, widen(largestALS), 2, worthWidening)
}

// The linear filter alone is the most cautious member, which suits short histories.
func (s *topNSearch) chooseLinearFilter(ctx context.Context, best *member) error {
	return s.start(ctx, best, GraphFilter{LinearOnly: true, NoPopularity: true, Seed: s.seed})
}

// chooseEASE falls back on the whole graph filter, which adds nothing beside EASE.
func (s *topNSearch) chooseEASE(ctx context.Context, best *member) error {
	users, items := s.train.Dims()
	side := ease.Side(users, items)
	if side > largestEASE || side < items && side > largestEASEByUsers {
		s.Skip("EASE, for the size of its table")
		rank := min(usualFilterRank(s.train), int(math.Sqrt(largestFilter/float64(users+items))))
		return s.start(ctx, best, GraphFilter{Rank: rank, NoPopularity: true, Seed: s.seed})
	}
	if err := s.start(ctx, best, EASE{Penalty: 200, NoPopularity: true}); err != nil {
		return err
	}
	penalise := func(f EASE, by float64) (EASE, bool) {
		f.Penalty = rounded(by * f.Penalty)
		return f, side <= largestTunedEASE
	}
	return climb(ctx, s, best, penalise, 3, 0)
}

// candidate tries a fitter, which becomes the best if it is kept.
func (s *topNSearch) candidate(best *member, fitter eventFitter) tune.Candidate {
	method := fitter.method(s.train)
	tried := member{fitter: fitter}
	judge := func(ctx context.Context) (_ tune.Gains, err error) {
		freeLargeTables(s.train)
		// Twice its size leaves room for the garbage of earlier trials, and for the members after it.
		if err := checkMemory(fitter, 2*method.bytes); err != nil {
			return nil, err
		}
		tried.model, _, err = method.fitValues(ctx, s.held.Train.ByUser)
		if err != nil {
			return nil, err
		}
		tried.gains, err = s.held.Lists(ctx, tried.model)
		return tried.gains, err
	}
	return tune.Candidate{Name: fitterName(method.settings), Judge: judge, Keep: func() { *best = tried }}
}

func (s *topNSearch) start(ctx context.Context, best *member, fitter eventFitter) error {
	first := s.candidate(best, fitter)
	_, err := s.Try(ctx, first)
	first.Keep()
	return err
}

// climb changes one of the best fitter's settings by powers of a factor. change reports whether its result is
// within the limits, and a step must gain at least the given share.
func climb[F eventFitter](ctx context.Context, s *topNSearch, best *member, change func(F, float64) (F, bool), factor, least float64) error {
	const mostSteps = 4
	from := best.fitter.(F)
	_, _, err := s.Climb(ctx, best.gains, least, func(level int) (tune.Candidate, bool) {
		fitter, allowed := change(from, math.Pow(factor, float64(level)))
		return s.candidate(best, fitter), allowed && max(level, -level) <= mostSteps
	})
	return err
}

// freeLargeTables keeps the tables of earlier fits from doubling the peak.
func freeLargeTables(train *Ratings) {
	const largeCatalogue = 20_000
	if train.items.Len() > largeCatalogue {
		debug.FreeOSMemory()
	}
}
