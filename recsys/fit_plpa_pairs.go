package recsys

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/prefbook/prefbook/recsys/internal/data/prefs"
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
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

// tryBoth reports whether mixes predict held-out votes significantly better than one class a voter does.
func (s PLPA) tryBoth(ctx context.Context, train *Pairs) (mixed bool, err error) {
	const fewest = 1000 // distinct votes; with fewer, no difference would show
	if s.Classes == 1 || train.users.Len() == 1 || len(train.byUser.Winner) < fewest {
		return false, nil
	}
	validation, err := RandomSplit{Fraction: 0.1, Seed: s.Seed}.SplitPairs(train)
	if err != nil {
		return false, err
	}
	mixes := ownFit[*Pairs](func(ctx context.Context, train *Pairs) (Model, error) { return asModel(s.fitMixes(ctx, train)) })
	classes := ownFit[*Pairs](func(ctx context.Context, train *Pairs) (Model, error) {
		m, _, err := s.fitClasses(ctx, train, usualPairClasses)
		return asModel(m, err)
	})
	both := Compare{Models: []Fitter{Named("mixes", mixes), Named("classes", classes)}, Seeds: 1}
	comparison, err := both.run(ctx, "pLPA", []fold{validation.fold()})
	if err != nil {
		return false, err
	}
	if err := comparison.Err(); err != nil {
		return false, err
	}
	test, err := comparison.Test("mixes", "classes", LogLoss{})
	return test.High < 0, err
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
	choice, err = startClasses(ctx, plan.Task, data, s.Classes, most, s.Seed)
	if err != nil {
		return nil, choice, err
	}
	base := fittedOnPairs(train)
	base.history, err = latent.EM(ctx, plan, data, choice.Start)
	if err != nil {
		return nil, choice, err
	}
	m = s.modelOfVoters(base, data, choice.Start)
	m.noteTies(train)
	return m, choice, nil
}

func (s PLPA) modelOfVoters(base fitted, data *latent.Pairs, fit latent.Mixture) *PLPAModel {
	s.Classes = len(fit.Shares)
	base.title = "Probabilistic latent preference analysis"
	base.fitter = s
	m := &PLPAModel{mixture: mixture{fitted: base, classes: s.Classes}, settings: s}
	m.gamma = factor.NewTable(base.items.Len(), s.Classes)
	for k := range m.gamma.Data {
		m.gamma.Data[k] = 1 // as the padding must be
	}
	for z, gamma := range fit.Gamma {
		for i, strength := range gamma {
			m.gamma.Row(i)[z] = float32(strength)
		}
	}
	m.mix = factor.NewTable(base.users.Len(), s.Classes)
	posterior := make([]float64, s.Classes)
	for u := range base.users.Len() {
		data.Classify(fit, u, posterior)
		for z, share := range posterior {
			m.mix.Row(u)[z] = float32(share)
		}
	}
	m.settle(func(int) float64 { return 1 }, m.gamma)
	m.derive()
	return m
}
