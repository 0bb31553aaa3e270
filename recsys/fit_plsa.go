package recsys

import (
	"cmp"
	"context"
	"errors"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/models/plsa"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// PLSA is Gaussian probabilistic latent semantic analysis (Hofmann 2004): each class has a mean and a
// variance for each item's rating, and each user is a mix of classes. It predicts ratings.
//
// The default standardises each user's ratings, as Hofmann does, and has priors.
type PLSA struct {
	Classes   int     `max:"1024"` // default 16
	Steps     int     // default 40
	Prior     float64 // multiplies the strength of the priors; default 1
	Published bool    // eqs. 4–13 of Liu, Zhao & Yang 2009, with only a floor under the variances
	Seed      int64
}

// PublishedPLSA is the pLPA paper's baseline.
func PublishedPLSA(classes int) PLSA { return PLSA{Classes: classes, Published: true} }

// PLSAModel is a fitted PLSA. Its Profiles are the classes' means, in standard deviations from a user's usual rating.
type PLSAModel struct {
	mixture
	settings  PLSA
	variances factor.Table
	scale     plsa.Scale
}

// Fit runs EM.
func (s PLSA) Fit(ctx context.Context, train *Ratings) (*PLSAModel, error) {
	if err := checkRatings(s, train); err != nil {
		return nil, err
	}
	return fitShrunk(ctx, s, train, !s.Published && s.Prior == 0, s.fit)
}

func (s PLSA) fit(ctx context.Context, train *Ratings) (*PLSAModel, error) {
	if s.Published && s.Prior != 0 {
		return nil, errors.New("PLSA.Published has no priors: leave out Prior")
	}
	s.Classes = cmp.Or(s.Classes, 16)
	s.Steps = cmp.Or(s.Steps, 40)
	if err := checkMemory(s, plsa.Bytes(train.data.ByUser.Pattern, s.Classes)); err != nil {
		return nil, err
	}
	announce(ctx, s.plan())
	base := fittedOn(train, "Gaussian pLSA", s, nil, loop.History{})
	m := &PLSAModel{mixture: mixture{fitted: base, classes: s.Classes}, settings: s}
	m.scale = plsa.Scale{Standard: factor.StandardOf(train.data.ByUser.Val), Shared: s.Published}
	targets := m.scale.Targets(train.data.ByUser)
	fit, err := plsa.Start(ctx, targets, s.Classes, uint64(s.Seed))
	if err != nil {
		return nil, err
	}
	m.history, err = s.run(ctx, fit, targets, false)
	if err != nil {
		return nil, err
	}
	m.mix = fit.Mix
	m.profiles = fit.Means
	m.variances = fit.Variances
	m.settle(func(int) float64 { return 1 }, m.profiles, m.variances)
	m.derive()
	return m, nil
}

// FitModel is Fit for the Fitter interface.
func (s PLSA) FitModel(ctx context.Context, train *Ratings) (Model, error) {
	return asModel(s.Fit(ctx, train))
}

func (s PLSA) plan() loop.Plan { return loop.Plan{Task: "pLSA", Steps: s.Steps} }

func (s PLSA) run(ctx context.Context, fit plsa.Mixture, targets sparse.Matrix[float32], fixedItems bool) (loop.History, error) {
	priors := plsa.Priors{Floor: 0.4} // with a low floor, classes fit the rating levels and rank worse
	if !s.Published {
		strength := cmp.Or(s.Prior, 1)
		priors = plsa.Priors{Mean: 4 * strength, Variance: 50 * strength, Mix: 5 * strength, Floor: 0.01}
	}
	return plsa.EM(ctx, s.plan(), fit, targets, priors, fixedItems)
}

func (m *PLSAModel) derive() {
	m.engine = m.scale.Predictor(plsa.Mixture{Classes: m.classes, Mix: m.mix, Means: m.profiles}, m.population, m.train.data.ByUser)
}

// RatingScale is the range of the training ratings.
func (m *PLSAModel) RatingScale() (low, high float64) { return m.train.Scale() }

// FoldIn returns a model that also knows the users in extra. The classes stay as they are.
func (m *PLSAModel) FoldIn(ctx context.Context, extra *Ratings) (*PLSAModel, error) {
	f, err := m.fold(extra)
	if err != nil {
		return nil, err
	}
	fit := plsa.Mixture{Classes: m.classes, Means: m.profiles, Variances: m.variances}.WithUsers(f.Rows.Rows())
	if _, err := m.settings.run(ctx, fit, m.scale.Targets(f.Rows), true); err != nil {
		return nil, err
	}
	fit.Mix.Fill(m.population, func(u int) bool { return f.Rows.Count(u) == 0 })
	folded := &PLSAModel{m.withUsers(f, fit.Mix), m.settings, m.variances, m.scale}
	folded.derive()
	return folded, nil
}

// Explain splits a score into the user's usual rating and what each class adds to it.
func (m *PLSAModel) Explain(user, item string) dataframe.DataFrame {
	return m.explain(user, item, func(u, i int) []reason {
		_, ratings := m.train.data.ByUser.Row(u)
		own := m.scale.Own(ratings)
		usual := reason{"the user's usual rating", "", m.scale.Mean + m.scale.Spread*own.Mean}
		return append(m.classReasons(u, m.profiles.Row(i), m.scale.Spread*own.Spread), usual)
	})
}

func (m *PLSAModel) persist(a *store.Archive, s PLSA) scoring.Engine {
	m.settings = s
	m.requireRatings(a)
	m.scale.Shared = s.Published
	m.scale.Persist(a)
	m.persistMix(a)
	m.persistByClass(a, "means", &m.profiles, m.items.Len(), -factor.MostStandard, factor.MostStandard)
	m.persistByClass(a, "variances", &m.variances, m.items.Len(), 0, factor.MostStandard*factor.MostStandard)
	m.derive()
	return m.engine
}
