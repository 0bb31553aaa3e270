package bt

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/prefbook/prefbook/recsys/internal/data/games"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// Ladder is what a filter cannot learn a game at a time where players meet their neighbours: how far apart the ends are.
// It comes from a joint fit of the opening games. The zero value is that of games that are no ladder.
type Ladder struct {
	// For each player of the opening games, the strength that their opponents' mean predicts, and a variance about it.
	// Any other player's variance is 0.
	Means, Variances []float64
	// Shared is the part of each one's variance that their own games do not account for.
	Shared []float64
}

// FindLadder takes games in order of time.
func FindLadder(ctx context.Context, g *games.Games) (Ladder, error) {
	const (
		task       = "placing the players"
		leastSlope = 0.5 // of the opponents' mean strength on a player's own
	)
	opening := openingOf(g)
	p := newProblem(newDesign(opening, Options{Prior: UsualPrior(), Advantage: opening.HasAdvantage()}))
	if _, err := p.newton(ctx, loop.Plan{Task: task, Steps: UsualSteps, Tolerance: 1e-3}); err != nil {
		return Ladder{}, err
	}
	strengths := p.theta[:p.items]
	if _, slope := stat.LinearRegression(strengths, p.hessian.prior.means(strengths), p.played, false); !(slope > leastSlope) {
		return Ladder{}, nil
	}
	if _, err := p.maximise(ctx, Plan(task, UsualSteps)); err != nil {
		return Ladder{}, err
	}
	estimate, _, err := p.estimator(ctx)
	if err != nil {
		return Ladder{}, err
	}
	model, err := estimate(p.hessian)
	if err != nil {
		return Ladder{}, err
	}
	return p.ladder(model.errors, float64(opening.Len())/float64(g.Len())), nil
}

// ladder takes the standard errors, and the share of all the games that they rest on.
func (p *problem) ladder(errors []float64, share float64) Ladder {
	strengths := p.theta[:p.items]
	l := Ladder{Means: p.hessian.prior.means(strengths), Variances: make([]float64, p.items), Shared: make([]float64, p.items)}
	intercept, slope := stat.LinearRegression(l.Means, strengths, p.played, false)
	floats.Scale(slope, l.Means)
	floats.AddConst(intercept, l.Means)
	gaps := floats.SubTo(make([]float64, p.items), strengths, l.Means)
	floats.Mul(gaps, gaps)
	own := floats.DivTo(make([]float64, p.items), slices.Repeat([]float64{1}, p.items), p.hessian.diagonal[:p.items])
	noise := stat.Mean(own, p.played) // is part of the gaps
	typical, overall := max(stat.Mean(gaps, p.played)-noise, noise/4), stat.PopVariance(strengths, p.played)
	for i, played := range p.played {
		if played > 0 {
			unplaced := imaginary * p.hessian.prior.shares[i] // few opponents say little
			l.Variances[i] = typical + unplaced*unplaced*overall
			l.Shared[i] = max(errors[i]*errors[i]-own[i], 0)
		}
	}
	// Later players share as much as the others do, and later games narrow it for all.
	usual := stat.Mean(l.Shared, p.played)
	for i, played := range p.played {
		if played == 0 {
			l.Shared[i] = usual
		}
	}
	floats.Scale(share, l.Shared)
	return l
}

// openingOf keeps the first games, as many as place their players well. It stops sooner once a tenth of them are
// of players who have left: over a longer time any sport looks like a ladder, as each meets only their own era.
func openingOf(g *games.Games) *games.Games {
	const gamesEach, fewestGames, mostGames, leftShare = 100, 2000, 1_000_000, 10
	lastGames := make([]int, g.Items)
	for k := range g.Len() {
		a, b := g.Sides(k)
		for _, side := range [2][]int32{a, b} {
			for _, i := range side {
				lastGames[i] = k
			}
		}
	}
	played := make([]int, g.Items)
	players, appearances, left, n := 0, 0, 0, 0
	for ; n < min(g.Len(), mostGames) && (n < fewestGames || appearances < gamesEach*players && leftShare*left < appearances); n++ {
		for _, i := range slices.Concat(g.Sides(n)) {
			players += count(played[i] == 0)
			played[i]++
			appearances++
			if lastGames[i] == n {
				left += played[i]
			}
		}
	}
	return &games.Games{Items: g.Items, Teams: g.Teams, A: g.A[:n], B: g.B[:n], Result: g.Result[:n], Advantage: g.Advantage[:n], Weight: g.Weight[:n]}
}

// Persist saves or loads a ladder of so many players, if there is one.
func (l *Ladder) Persist(a *store.Archive, items int) {
	if a.Optional("ladder means", l.Means != nil) {
		a.Float64s("ladder means", &l.Means, items)
		a.Float64s("ladder variances", &l.Variances, items)
		a.Float64s("shared variances", &l.Shared, items)
		a.Require(slices.Min(l.Variances) >= 0 && slices.Min(l.Shared) >= 0, "a variance is negative")
	}
}
