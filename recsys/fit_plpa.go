package recsys

import (
	"cmp"
	"context"
	"errors"

	"github.com/prefbook/prefbook/recsys/internal/data/prefs"
	"github.com/prefbook/prefbook/recsys/internal/models/plpa"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// PLPA is probabilistic latent preference analysis (Liu, Zhao & Yang 2009). Each taste class is a
// Bradley–Terry model of which item beats which, and each user is a mix of classes.
//
// The default has priors, weighs users by their ratings rather than their pairs, takes time linear
// in the ratings, and scores by the mix of log γ. [PublishedPLPA] is the paper's method exactly.
type PLPA struct {
	Classes   int     `max:"1024"` // default 32
	Steps     int     // default 60, or 90 with up to 16 classes; published, 50
	Prior     float64 // multiplies the strength of the priors; default 1
	Tolerance float64 // published only: stop when the log-likelihood changes by less than this share
	Counts    bool    // the values count plays, clicks or purchases, so any item that a user has beats any that they lack; set by itself for counts
	Published bool    // EM with the MM step (eqs. 19–24) on every pair, no priors, and the score of eq. 28
	Seed      int64
}

// PublishedPLPA is the paper's method.
func PublishedPLPA(classes int) PLPA { return PLPA{Classes: classes, Published: true} }

// Fit learns from the pairs of items that a user rated differently.
func (s PLPA) Fit(ctx context.Context, train *Ratings) (*PLPAModel, error) {
	if !s.Counts {
		if err := checkRatings(s, train); err != nil {
			return nil, err
		}
		s.Counts = train.data.Counts && !s.Published
	}
	switch {
	case s.Counts:
		return s.fitCounts(ctx, train)
	case s.Published:
		return s.fit(ctx, train)
	}
	return s.fitRatings(ctx, train)
}

func (s PLPA) fit(ctx context.Context, train *Ratings) (*PLPAModel, error) {
	s, err := s.prepare(train.data.ByUser.Pattern)
	if err != nil {
		return nil, err
	}
	announce(ctx, s.plan())
	orders, err := prefs.NewOrders(ctx, train.data.ByUser)
	if err != nil {
		return nil, err
	}
	base := fittedOn(train, "", nil, nil, loop.History{})
	source := s.source(orders, base.seen)
	return s.fitFrom(ctx, base, source, func() plpa.Evidence { return plpa.AllPairs(orders) })
}

// FitModel is Fit for the Fitter interface.
func (s PLPA) FitModel(ctx context.Context, train *Ratings) (Model, error) {
	return asModel(s.Fit(ctx, train))
}

// prepare fills in the defaults, and checks that the fit can go ahead.
func (s PLPA) prepare(seen sparse.Pattern) (PLPA, error) {
	s.Classes = cmp.Or(s.Classes, 32)
	switch {
	case s.Published && (s.Counts || s.Prior != 0):
		return s, errors.New("PLPA.Published has no priors and no model of counts: leave out Prior and Counts")
	case s.Published:
		s.Steps = cmp.Or(s.Steps, 50)
	case s.Tolerance != 0:
		return s, errors.New("PLPA.Tolerance applies only with Published: the default's objective is an estimate, so set Steps")
	case s.Classes <= 16: // each has further to go from its start, and a step costs half as much
		s.Steps = cmp.Or(s.Steps, 90)
	default:
		s.Steps = cmp.Or(s.Steps, 60)
	}
	return s, checkMemory(s, plpa.Bytes(seen, s.Classes))
}

// priors were chosen on validation users.
func (s PLPA) priors() plpa.Priors {
	p := plpa.Priors{Spread: 0.036, Quality: 1.2, Mix: 2.4}
	if s.Counts {
		p = plpa.Priors{Spread: 0.02, Quality: 3, Mix: 1.5}
	}
	strength := float32(cmp.Or(s.Prior, 1))
	return plpa.Priors{Spread: strength * p.Spread, Quality: strength * p.Quality, Mix: strength * p.Mix}
}

func (s PLPA) plan() loop.Plan {
	return loop.Plan{Task: "pLPA", Steps: s.Steps, Tolerance: s.Tolerance}
}

// A step samples about so many pairs, within a range for each rating. Small data gets more, as that costs little.
const (
	fitPairs      = 400_000
	mostPerRating = 16
)

// source samples users' pairs. seen is what the items' popularity is taken from.
func (s PLPA) source(orders prefs.Orders, seen sparse.Pattern) prefs.Source {
	budget := fitPairs
	if s.Counts {
		budget /= 2 // each count has as many pairs again, with unplayed items
	}
	perRating := min(max(budget/max(orders.Len(), 1), 1), mostPerRating)
	sampled := prefs.Sampled{Orders: orders, PerRating: perRating, Weight: prefs.RatingWeight}
	if s.Counts {
		return prefs.NewPlayed(sampled, seen.ColumnCounts())
	}
	return sampled
}

func (s PLPA) fitFrom(ctx context.Context, base fitted, source prefs.Source, everyPair func() plpa.Evidence) (*PLPAModel, error) {
	var (
		fit plpa.Mixture
		err error
	)
	if s.Published {
		fit = plpa.RandomStart(base.users.Len(), base.items.Len(), s.Classes, uint64(s.Seed))
		base.history, err = plpa.EM(ctx, s.plan(), fit, everyPair(), false)
	} else {
		fit, base.history, err = plpa.FitWithPriors(ctx, s.plan(), source, base.seen.ColumnCounts(), s.Classes, s.priors(), uint64(s.Seed))
	}
	if err != nil {
		return nil, err
	}
	base.title = "Probabilistic latent preference analysis"
	base.fitter = s
	m := &PLPAModel{mixture: mixture{fitted: base, classes: s.Classes, mix: fit.Mix}, settings: s, gamma: fit.Gamma}
	m.settle(func(u int) float64 {
		if source.Indifferent(u) {
			return 0
		}
		return 1
	}, m.gamma)
	m.derive()
	return m, nil
}
