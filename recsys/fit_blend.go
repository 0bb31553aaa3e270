package recsys

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/recsys/internal/models/blend"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// Blend averages several models' standardised scores. The default is our most accurate ranker of
// rated items: BayesMF of the ratings, BayesMF of their gains, LowRankBT and ItemKNN.
type Blend struct {
	Members []Fitter  // any fitters, your own included
	Weights []float64 // one for each member; default equal, or 1, 1.5, 1 and 1 for the default members
	Seed    int64     // of the default members
}

// BlendModel is a fitted Blend. Its score is in standard deviations of a user's scores.
type BlendModel struct{ ensemble }

const mostMembers = 64

// Fit fits each member in turn.
func (s Blend) Fit(ctx context.Context, train *Ratings) (*BlendModel, error) {
	if err := checkFit(s, train); err != nil {
		return nil, err
	}
	if len(s.Members) == 0 {
		if err := checkRatings(s, train); err != nil {
			return nil, err
		}
	}
	fitters, weights, err := s.members()
	if err != nil {
		return nil, err
	}
	m := &BlendModel{ensemble{fitted: fittedOn(train, "Blend", Blend{Weights: slices.Clone(s.Weights), Seed: s.Seed}, nil, loop.History{})}}
	total := floats.Sum(weights)
	for k, name := range fitterNames(fitters) {
		if err := m.fitMember(ctx, name, fitters[k], weights[k]/total); err != nil {
			return nil, fmt.Errorf("Blend: %s: %w", name, err)
		}
	}
	m.derive()
	return m, nil
}

// fitMember adds a member, whose standardised scores get the given share.
func (m *BlendModel) fitMember(ctx context.Context, name string, fitter Fitter, share float64) error {
	member, err := guarded(ctx, fitter, func() (Model, error) { return fitter.FitModel(ctx, m.train) })
	if err != nil {
		return err
	}
	scorer, err := scorerOf(member)
	if err != nil {
		return err
	}
	scale, err := blend.Standard(ctx, scorer, m.train.data.Cells())
	m.add(name, member, share/scale.Spread, scale.Mean)
	return err
}

// FitModel is Fit for the Fitter interface.
func (s Blend) FitModel(ctx context.Context, train *Ratings) (Model, error) {
	return asModel(s.Fit(ctx, train))
}

// members fills in the defaults.
func (s Blend) members() (fitters []Fitter, weights []float64, err error) {
	fitters = s.Members
	weights = slices.Repeat([]float64{1}, len(fitters))
	if len(fitters) == 0 {
		fitters = []Fitter{BayesMF{Seed: s.Seed}, BayesMF{Gains: true, Seed: s.Seed + 1}, LowRankBT{Seed: s.Seed + 2}, ItemKNN{}}
		weights = []float64{1, 1.5, 1, 1}
	}
	if len(s.Weights) > 0 {
		weights = s.Weights
	}
	total := floats.Sum(weights)
	if len(fitters) > mostMembers || len(weights) != len(fitters) || slices.Min(weights) < 0 || !(total > 0) || math.IsInf(total, 0) {
		return nil, nil, fmt.Errorf("Blend has %d Members and the Weights %v: it takes up to %d members, and for each a weight of 0 or more", len(fitters), s.Weights, mostMembers)
	}
	return fitters, weights, nil
}

// FoldIn returns a model that also knows the users in extra, by folding them into each member.
func (m *BlendModel) FoldIn(ctx context.Context, extra *Ratings) (*BlendModel, error) {
	folded, err := m.foldIn(ctx, extra)
	if err != nil {
		return nil, err
	}
	return &BlendModel{folded}, nil
}

func (m *BlendModel) persist(a *store.Archive, _ Blend) scoring.Engine { return m.persistMembers(a) }
