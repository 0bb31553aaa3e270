package bt

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/recsys/internal/data/games"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/numerics/memory"
)

// Ladder gives what a filter cannot learn a game at a time where players meet their neighbours: the mean of eq. 6
// for each, and the part of each one's variance that their own games do not account for. Both are nil unless the
// games, which are in order of time, are of a ladder.
func Ladder(ctx context.Context, g *games.Games) (means, shared []float64, err error) {
	if found, err := isLadder(ctx, latest(g)); !found {
		return nil, nil, err
	}
	o := Options{Prior: UsualPrior(), Advantage: g.HasAdvantage(), Features: true}
	if err := memory.Check(ladderTask, Bytes(g, o)); err != nil {
		return nil, nil, err
	}
	p := newProblem(newDesign(g, o))
	if _, err := p.maximise(ctx, Plan(ladderTask, UsualSteps)); err != nil {
		return nil, nil, err
	}
	estimate, _, err := p.estimator(ctx)
	if err != nil {
		return nil, nil, err
	}
	model, err := estimate(p.hessian)
	if err != nil {
		return nil, nil, err
	}
	for i, standardError := range model.errors[:p.items] {
		shared = append(shared, max(standardError*standardError-1/p.hessian.diagonal[i], 0))
	}
	return p.meansOfOpponents(), shared, nil
}

const ladderTask = "placing the players"

func (p *posterior) meansOfOpponents() []float64 {
	gaps := p.hessian.prior.gaps(p.theta[:p.items])
	return floats.SubTo(gaps, p.theta[:p.items], gaps)
}

// latest keeps enough of the last games to place their players. Over a longer time any sport looks like a ladder,
// as players meet only those of their own era.
func latest(g *games.Games) *games.Games {
	const gamesEach, fewestGames, mostGames = 20, 2000, 1_000_000
	seen := make([]bool, g.Items)
	players, appearances := 0, 0
	first := g.Len()
	for ; first > 0 && g.Len()-first < mostGames && (g.Len()-first < fewestGames || appearances < gamesEach*players); first-- {
		a, b := g.Sides(first - 1)
		for _, i := range slices.Concat(a, b) {
			players += count(!seen[i])
			seen[i] = true
			appearances++
		}
	}
	return &games.Games{Items: g.Items, Teams: g.Teams, A: g.A[first:], B: g.B[first:], Result: g.Result[first:], Weight: g.Weight[first:]}
}

// isLadder reports whether a player's opponents are, on average, most of the way from the mean to the player.
func isLadder(ctx context.Context, g *games.Games) (bool, error) {
	const mostOfTheWay = 0.6
	p := newProblem(newDesign(g, Options{Prior: UsualPrior()}))
	if _, err := p.newton(ctx, loop.Plan{Task: ladderTask, Steps: UsualSteps, Tolerance: 1e-3}); err != nil {
		return false, err
	}
	strengths := p.theta[:p.items]
	weighted := floats.MulTo(make([]float64, p.items), strengths, p.played)
	println("ladder", floats.Dot(weighted, p.meansOfOpponents())/floats.Dot(weighted, strengths))
	return floats.Dot(weighted, p.meansOfOpponents()) > mostOfTheWay*floats.Dot(weighted, strengths), nil
}
