package bt

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/recsys/internal/data/games"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
)

// posterior is the log-posterior of games or of races, with its slope and curvature at theta.
type posterior struct {
	*pairings
	groups   games.Groups
	theta    []float64
	gradient []float64
	hessian  *information // minus the second derivatives

	// likelihood returns the log-likelihood, adds its slope to the gradient, and fills the hessian.
	likelihood func() float64
}

// newPosterior starts at 0. met gives the number of games in a pairing.
func newPosterior(pairs *pairings, groups games.Groups, ties bool, s Prior, met func(k int) float64) *posterior {
	p := &posterior{pairings: pairs, groups: groups, hessian: newInformation(pairs, ties)}
	size := len(p.hessian.diagonal)
	p.hessian.prior = newPrior(s, size, pairs, met)
	p.theta = make([]float64, size)
	p.gradient = make([]float64, size)
	return p
}

// evaluate is the log-posterior. It sets the gradient and the hessian.
func (p *posterior) evaluate() float64 {
	clear(p.gradient)
	p.hessian.prior.addTimes(p.gradient, p.theta)
	floats.Scale(-1, p.gradient)
	logPrior := floats.Dot(p.gradient, p.theta) / 2
	return logPrior + p.likelihood()
}

// maximise finds the mode, and again for as long as the prior proves too tight.
func (p *posterior) maximise(ctx context.Context, plan loop.Plan) (loop.History, error) {
	const mostRounds = 8
	for round := 1; ; round++ {
		history, err := p.newton(ctx, plan)
		if err != nil || round == mostRounds || !p.hessian.prior.loosen(p.theta[:p.items], p.hessian.diagonal[:p.items]) {
			return history, err
		}
	}
}

// newton is Newton's method. A step that does not gain is halved until it does.
func (p *posterior) newton(ctx context.Context, plan loop.Plan) (loop.History, error) {
	const (
		accuracy    = 1e-3 // of each step's direction
		longestStep = 4    // in any parameter: further off, the curvature here says little
		mostHalving = 20
		rounding    = 1e-10 // of a sum of millions of terms
	)
	objective := p.evaluate()
	return loop.Run(ctx, plan, func(int) (float64, error) {
		step, err := p.solve(ctx, p.gradient, accuracy)
		if err != nil {
			return 0, err
		}
		if gain := floats.Dot(step, p.gradient) / 2; p.items > mostExact && gain < plan.Tolerance*math.Abs(objective) {
			floats.Add(p.theta, step) // so small a last step needs no check, and sampled errors cannot tell it
			return objective + gain, nil
		}
		from := slices.Clone(p.theta)
		floor := objective - rounding*math.Abs(objective)
		length := min(longestStep/floats.Norm(step, math.Inf(1)), 1)
		for range mostHalving {
			floats.AddScaledTo(p.theta, from, length, step)
			objective = p.evaluate()
			if objective >= floor || ctx.Err() != nil {
				break
			}
			length /= 2
		}
		return objective, ctx.Err()
	})
}

// solve finds the centred x whose product with the hessian is b, once both are centred, by conjugate
// gradients scaled by the diagonal. It stops once the residual has shrunk to the given share. The error is the
// residual times the condition number, which grows as the square of the steps that are needed. So a long
// solve, such as a ladder's, must shrink it further.
func (p *posterior) solve(ctx context.Context, b []float64, tolerance float64) ([]float64, error) {
	const (
		mostSteps  = 5000 // a chain of n items needs about n
		usualSteps = 8
	)
	x := make([]float64, len(b))
	product := make([]float64, len(b))
	residual := slices.Clone(b)
	p.groups.Centre(residual)
	scaled := floats.DivTo(make([]float64, len(b)), residual, p.hessian.diagonal)
	p.groups.Centre(scaled)
	direction := slices.Clone(scaled)
	size := floats.Dot(residual, scaled)
	first := size
	goal := func(step int) float64 {
		slowness := max(float64(step)/usualSteps, 1)
		share := tolerance / (slowness * slowness)
		return first * share * share
	}
	for step := 0; step < mostSteps && size > goal(step) && ctx.Err() == nil; step++ {
		p.hessian.times(product, direction)
		p.groups.Centre(product)
		curvature := floats.Dot(direction, product)
		if curvature <= 0 { // only rounding is left
			break
		}
		floats.AddScaled(x, size/curvature, direction)
		floats.AddScaled(residual, -size/curvature, product)
		floats.DivTo(scaled, residual, p.hessian.diagonal)
		p.groups.Centre(scaled)
		next := floats.Dot(residual, scaled)
		floats.AddScaledTo(direction, scaled, next/size, direction)
		size = next
	}
	return x, ctx.Err()
}
