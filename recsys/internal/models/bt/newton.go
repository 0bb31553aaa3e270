package bt

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
)

// leastPenalty stands in for none. It moves no estimate that exists, and keeps the curvature invertible.
const leastPenalty = 1e-8

// problem is the log-posterior, with its slope and curvature at theta.
type problem struct {
	*design
	*pairings
	groups   Groups
	played   []float64 // each item's games, whatever their age
	theta    []float64
	gradient []float64
	hessian  *information // minus the second derivatives
}

func newProblem(d *design) *problem {
	p := &problem{design: d, pairings: d.pairings(), played: make([]float64, d.games.Items)}
	p.groups = Connect(p.items, p.a, p.b)
	p.hessian = newInformation(p.pairings, d.ties, max(d.Penalty, leastPenalty))
	p.theta = make([]float64, len(p.hessian.diagonal))
	p.gradient = make([]float64, len(p.theta))
	p.countPlayed()
	p.start()
	return p
}

// start gives each item the log-odds of its own record, which saves a step or two.
func (p *problem) start() {
	scored := slices.Repeat([]float64{1 + p.Penalty}, p.items)
	conceded := slices.Clone(scored)
	for k, results := range p.results {
		forA, forB := results[won]+results[tied]/2, results[lost]+results[tied]/2
		scored[p.a[k]] += forA
		conceded[p.a[k]] += forB
		scored[p.b[k]] += forB
		conceded[p.b[k]] += forA
	}
	for i := range scored {
		p.theta[i] = math.Log(scored[i] / conceded[i])
	}
	p.groups.Centre(p.theta)
}

// countPlayed counts each item's games, old ones in full. The pairings are fewer, where they serve.
func (p *problem) countPlayed() {
	if p.HalfLife == 0 {
		for k := range p.results {
			p.played[p.a[k]] += p.results[k].games()
			p.played[p.b[k]] += p.results[k].games()
		}
		return
	}
	g := p.games
	for k, weight := range g.Weight {
		p.played[g.A[k]] += weight
		p.played[g.B[k]] += weight
	}
}

func (p *problem) nu() float64 {
	if !p.ties {
		return 0
	}
	return math.Exp(p.theta[len(p.theta)-1])
}

// evaluate is eq. 3 plus the log-prior. It sets the gradient and the hessian.
func (p *problem) evaluate() float64 {
	floats.ScaleTo(p.gradient, -p.hessian.penalty, p.theta)
	objective := floats.Dot(p.gradient, p.theta) / 2
	nu := p.nu()
	last := len(p.theta) - 1
	p.hessian.fill(func(k int) moments {
		results := &p.results[k]
		games := results.games()
		lead := p.lead(k, p.theta)
		c := davidson(lead, nu)
		score := (results[won] - results[lost]) / 2
		objective += score*lead - games*(math.Abs(lead)/2+math.Log1p(c.rest))
		p.spread(k, score-games*c.mean(), p.gradient)
		if p.ties {
			objective += results[tied] * p.theta[last]
			p.gradient[last] += results[tied] - games*c.tie
		}
		return moments{
			lead:  games * (c.win*c.loss + c.tie*(1-c.tie)/4),
			cross: -games * c.mean() * c.tie,
			tie:   games * c.tie * (1 - c.tie),
		}
	})
	return objective
}

// maximise is Newton's method. A step that does not gain is halved until it does.
func (p *problem) maximise(ctx context.Context, plan loop.Plan) (loop.History, error) {
	const (
		accuracy    = 1e-3 // of each step's direction
		longestStep = 4    // in any parameter: further off, the curvature here says little
		mostHalving = 20
		rounding    = 1e-12
	)
	objective := p.evaluate()
	return loop.Run(ctx, plan, func(int) (float64, error) {
		p.groups.Centre(p.gradient)
		step, err := p.hessian.solve(ctx, p.gradient, accuracy)
		if err != nil {
			return 0, err
		}
		p.groups.Centre(step) // the likelihood ignores a group's level, and the prior likes 0 best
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

// dispersion estimates Model.Dispersion, from Var(score) = p(1 − p) − P(tie)/4.
func (p *problem) dispersion() float64 {
	const least = 0.05
	ties := 0.0
	for k := range p.results {
		ties += p.results[k][tied]
	}
	if p.ties || ties == 0 {
		return 1
	}
	return max(1-ties/(4*floats.Sum(p.hessian.edges)), least)
}

// InfiniteError says that the likelihood has no maximum: no chain of wins or ties leads from Weaker to Stronger.
type InfiniteError struct{ Weaker, Stronger int }

func (e InfiniteError) Error() string {
	return fmt.Sprintf("no chain of wins or ties leads from item %d to item %d", e.Weaker, e.Stronger)
}

// checkFinite is Ford's (1957) condition: in each group, chains of wins lead from one item to all, and from all to it.
func (p *problem) checkFinite(ctx context.Context) error {
	standings := p.groups.Standings(p.theta)
	for _, upwards := range []bool{false, true} {
		reached := make([]bool, p.items)
		for _, group := range standings {
			reached[group[0]] = true
		}
		for grew := true; grew && ctx.Err() == nil; {
			grew = p.reachFurther(reached, upwards)
		}
		i := slices.Index(reached, false)
		if i < 0 || ctx.Err() != nil {
			continue
		}
		first := int(standings[p.groups[i]][0])
		if upwards {
			return InfiniteError{Weaker: i, Stronger: first}
		}
		return InfiniteError{Weaker: first, Stronger: i}
	}
	return ctx.Err()
}

// reachFurther marks the items that a marked one has beaten or tied with, or upwards, lost to or tied with.
func (p *problem) reachFurther(reached []bool, upwards bool) (grew bool) {
	for k, results := range p.results {
		a, b := p.a[k], p.b[k]
		if reached[a] == reached[b] {
			continue
		}
		needed := lost
		if reached[a] != upwards {
			needed = won
		}
		if results[needed]+results[tied] > 0 {
			reached[a] = true
			reached[b] = true
			grew = true
		}
	}
	return grew
}
