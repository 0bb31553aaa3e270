package recsys

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/recsys/internal/data/prefs"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/tune"
	"github.com/prefbook/prefbook/recsys/internal/models/latent"
	"github.com/prefbook/prefbook/recsys/internal/models/plpa"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/output/settings"
)

// FitPairs learns from comparisons, such as those of a click log. Each counts as often as it was seen,
// and ties are left out. Recommend leaves out the items that a user has compared.
//
// Unless Published is set, each voter is of one class, and their mix is its posterior, so that Prefers is
// calibrated. Classes then defaults to as many as held-out votes support, which may be 1. Where held-out votes
// clearly favour mixing each voter from many classes, as Fit does, it does that instead.
func (s PLPA) FitPairs(ctx context.Context, train *Pairs) (*PLPAModel, error) {
	if err := s.checkPairs(train); err != nil {
		return nil, err
	}
	if s.Published {
		return s.fitMixes(ctx, train)
	}
	mixed, err := s.tryBoth(ctx, train)
	if err != nil {
		return nil, err
	}
	if mixed {
		return s.fitMixes(ctx, train)
	}
	m, _, err := s.fitClasses(ctx, train, usualPairClasses)
	if err == nil && s.Classes == 0 {
		m.rebuiltBy(s)
	}
	return m, err
}

// FitPairsModel is FitPairs for the PairFitter interface.
func (s PLPA) FitPairsModel(ctx context.Context, train *Pairs) (Model, error) {
	return asModel(s.FitPairs(ctx, train))
}

var errPLPATeams = errors.New("PLPA compares single items, and these sides are teams: use BradleyTerry{}")

func (s PLPA) checkPairs(train *Pairs) error {
	switch {
	case train.Len() == 0:
		return fmt.Errorf("PLPA: %w", errNoPairs)
	case len(train.byUser.Winner) == 0:
		return errors.New("PLPA learns from wins, and every comparison here is a tie: BradleyTerry{} models ties")
	case train.games.Teams != nil:
		return errPLPATeams
	case s.Counts:
		return errors.New("PLPA.Counts applies to Fit, and not to comparisons")
	case s.Tolerance != 0 && !s.Published:
		return errors.New("PLPA.Tolerance applies only with Published: set Steps")
	}
	return settings.Check(s)
}

// usualPairClasses is the most that FitPairs tries with one class a voter. Data that supports more is better served by mixes.
const usualPairClasses = 9

// tryBoth reports whether mixes predict held-out votes better than one class a voter does, by a real gain.
func (s PLPA) tryBoth(ctx context.Context, train *Pairs) (mixed bool, err error) {
	const fewest = 1000 // distinct votes; with fewer, no difference would show
	if s.Classes == 1 || train.users.Len() == 1 || len(train.byUser.Winner) < fewest {
		return false, nil
	}
	validation, err := RandomSplit{Fraction: 0.1, Seed: s.Seed}.SplitPairs(train)
	if err != nil {
		return false, err
	}
	// Each voter's mean log-loss is a case.
	gainsOf := func(m *PLPAModel, err error) (tune.Gains, error) {
		if err != nil {
			return nil, err
		}
		report, err := Evaluate(ctx, m, validation)
		if err != nil {
			return nil, err
		}
		losses := report.PerUser().Col(LogLoss{}.String()).Float()
		return floats.ScaleTo(losses, -1, losses), nil
	}
	t := tune.Start(ctx, "pLPA", 2)
	defer t.Finish(ctx)
	best, _, err := t.Surest(ctx,
		tune.Candidate{Name: "one class a voter", Judge: func(ctx context.Context) (tune.Gains, error) {
			m, _, err := s.fitClasses(ctx, validation.Train, usualPairClasses)
			return gainsOf(m, err)
		}},
		tune.Candidate{Name: "mixes", Judge: func(ctx context.Context) (tune.Gains, error) { return gainsOf(s.fitMixes(ctx, validation.Train)) }})
	return best == 1, err
}

// fittedOnPairs starts a model of comparisons.
func fittedOnPairs(train *Pairs) fitted {
	return fitted{label: train.label, users: train.users, items: train.items, seen: train.games.Compared(train.users.Len())}
}

func (m *PLPAModel) noteTies(train *Pairs) {
	if train.games.HasTies() {
		m.title += ", with the ties left out"
	}
}

// fitMixes gives each voter a mix of classes, from which each of their votes draws anew.
func (s PLPA) fitMixes(ctx context.Context, train *Pairs) (*PLPAModel, error) {
	base := fittedOnPairs(train)
	s, err := s.prepare(base.seen)
	if err != nil {
		return nil, err
	}
	listed := prefs.Listed{Pairs: train.byUser}
	m, err := s.fitFrom(ctx, base, listed, func() plpa.Evidence { return plpa.ListedPairs(listed) })
	if err != nil {
		return nil, err
	}
	m.noteTies(train)
	return m, nil
}

// fitClasses puts each voter in one class. It tries up to most classes, unless their number is set.
func (s PLPA) fitClasses(ctx context.Context, train *Pairs, most int) (m *PLPAModel, choice latent.Choice, err error) {
	voters := train.users.Len()
	if voters == 1 {
		most = 1
	}
	s.Steps = cmp.Or(s.Steps, 500)
	if err := checkMemory(s, latent.Bytes(train.Len(), voters, train.items.Len(), cmp.Or(s.Classes, 2))); err != nil {
		return nil, choice, err
	}
	data, err := latent.NewPairs(ctx, train.byUser, cmp.Or(s.Prior, 1))
	if err != nil {
		return nil, choice, err
	}
	plan := loop.Plan{Task: "pLPA", Steps: s.Steps, Tolerance: latent.Tolerance(data)}
	choice, err = latent.Choose(ctx, plan.Task, data, s.Classes, most, uint64(s.Seed))
	if err != nil {
		return nil, choice, err
	}
	fit, history, err := choice.Finish(ctx, plan, data)
	if err != nil {
		return nil, choice, err
	}
	s.Classes = len(fit.Shares)
	m = &PLPAModel{mixture: mixture{fitted: fittedOnPairs(train), classes: s.Classes}, settings: s}
	m.title, m.fitter, m.history, m.tuning = "Probabilistic latent preference analysis", s, history, choice.Record
	m.gamma, m.mix = data.Tables(fit)
	m.settle(func(int) float64 { return 1 }, m.gamma)
	m.derive()
	m.noteTies(train)
	return m, choice, nil
}
