package bt

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/games"
	"github.com/prefbook/prefbook/recsys/internal/numerics/memory"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// raceProblem is the posterior of rankings under one Plackett–Luce model, whose likelihood package luce sets out. A choice
// among items with the chances p has the curvature Σ p[i]·p[j]·(e[i] − e[j])(e[i] − e[j])ᵀ over their pairs, just as if
// each pair had played a game. So the pairs of a race are its pairings, for the curvature and for the prior alike.
type raceProblem struct {
	*posterior
	rankings *games.Rankings
	topK     bool
	tabled   bool // there is one pairing for each pair of items, and not for each pair in each race
}

// mostPairs bounds the work of a step, at a few seconds.
const mostPairs = 1e9

// fitRaces finds the strengths of the items in rankings, and their intervals.
func fitRaces(ctx context.Context, rankings *games.Rankings, topK bool, s Prior) (*Model, error) {
	r, err := newRaceProblem(rankings, topK, s)
	if err != nil {
		return nil, err
	}
	if _, err := r.maximise(ctx, Plan("Plackett–Luce", UsualSteps)); err != nil {
		return nil, err
	}
	m := &Model{Items: r.items, Dispersion: 1, Estimates: r.theta, Groups: r.groups, Games: make([]float64, r.items)}
	for v, count := range rankings.Counts {
		addOver(rankings.Orders.Columns(v), count, m.Games)
	}
	// Voters with tastes of their own make rankings that vary more than the model's.
	err = m.setIntervals(ctx, r.posterior, middles{sandwich: r.scores, needsSandwich: true})
	if err == nil && s == (Prior{}) {
		err = m.checkDetermined()
	}
	return m, err
}

func newRaceProblem(rankings *games.Rankings, topK bool, s Prior) (*raceProblem, error) {
	const perPairing, perEntry = 2*4 + 3*8 + 4, 2 * (4 + 8) // two items, three edges and a count; a slope, in a slice that grows
	r := &raceProblem{rankings: rankings, topK: topK}
	items := rankings.Orders.Cols
	pairs, entries := 0.0, 0.0
	for v := range rankings.Len() {
		n := float64(rankings.Orders.Count(v))
		if topK {
			n = float64(items)
		}
		pairs += n * (n - 1) / 2
		entries += n
	}
	if pairs > mostPairs {
		return nil, fmt.Errorf("the rankings hold %.3g pairs of items, and intervals can be found for at most %g", pairs, mostPairs)
	}
	tablePairs := float64(items) * float64(items-1) / 2
	r.tabled = tablePairs <= pairs
	size := min(pairs, tablePairs)
	if err := memory.Check("the leaderboard of the rankings", perPairing*size+perEntry*entries); err != nil {
		return nil, err
	}
	p := &pairings{items: items, a: make([]int32, int(size)), b: make([]int32, int(size))}
	met := make([]float64, int(size))
	next := 0
	r.each(func(order []int32, _ []bool, count float64) {
		for place, i := range order {
			for _, j := range order[place+1:] {
				k := r.pairing(&next, i, j)
				p.a[k], p.b[k] = i, j
				met[k] += count
			}
		}
	})
	r.posterior = newPosterior(p, rankings.Groups(topK), false, s, func(k int) float64 { return met[k] })
	r.likelihood = r.logLikelihood
	return r, nil
}

// pairing finds that of two items. next counts the pairs of the races so far.
func (r *raceProblem) pairing(next *int, i, j int32) int {
	if r.tabled {
		later := int(max(i, j))
		return later*(later-1)/2 + int(min(i, j))
	}
	*next++
	return *next - 1
}

// each visits the races. tied is never nil.
func (r *raceProblem) each(visit func(order []int32, tied []bool, count float64)) {
	var order []int32
	var tied []bool
	listedBy := make([]int, r.rankings.Orders.Cols) // the last voter to list the item, from 1
	for v, count := range r.rankings.Counts {
		listed, ties := r.rankings.Of(v)
		order = append(order[:0], listed...)
		tied = tied[:0]
		for place, i := range listed {
			tied = append(tied, ties != nil && ties[place])
			listedBy[i] = v + 1
		}
		for i := 0; r.topK && i < len(listedBy); i++ {
			if listedBy[i] != v+1 {
				tied = append(tied, len(order) > len(listed))
				order = append(order, int32(i))
			}
		}
		visit(order, tied, count)
	}
}

// entrant is what a race says of the item in one place.
type entrant struct {
	gamma float64 // e^strength, relative to the race's largest
	pool  float64 // Σγ of the items left when its place is filled
	slope float64 // of the race's log-likelihood
	// Its pairing with a later item has the curvature of their two γ times one of these.
	withLater, withTied float64
	tieEnd              int // the place after its tie, or after itself
}

// run gives a race's log-likelihood and its entrants, for which it reuses the space of others.
func (r *raceProblem) run(order []int32, tied []bool, space []entrant) (logLikelihood float64, entrants []entrant) {
	const widestGap = 150 // so that the square of a pool does not underflow
	entrants = slices.Grow(space[:0], len(order))[:len(order)]
	top := math.Inf(-1)
	for _, i := range order {
		top = max(top, r.theta[i])
	}
	pool := 0.0
	for end := len(order); end > 0; {
		start := end - 1
		for tied[start] {
			start--
		}
		mean := 0.0
		for place := start; place < end; place++ {
			entrants[place] = entrant{gamma: math.Exp(max(r.theta[order[place]]-top, -widestGap)), tieEnd: end}
			mean += entrants[place].gamma / float64(end-start)
		}
		for place := end - 1; place >= start; place-- {
			pool += mean
			entrants[place].pool = pool
		}
		end = start
	}
	faced, squared := 0.0, 0.0 // Σ 1/pool and Σ 1/pool², over the choices before a tie
	for start := 0; start < len(order); start = entrants[start].tieEnd {
		tie := entrants[start:entrants[start].tieEnd]
		ownFaced, withLater, withTied, chosen := faced, squared, squared, 0.0
		for l := 0; l < len(tie) && start+len(tie) < len(order); l++ { // the last tie is no choice
			share := float64(len(tie)-l) / float64(len(tie)) // of each tied item that is left in the pool
			inverse := 1 / tie[l].pool
			logLikelihood += math.Log(tie[l].gamma * inverse)
			faced += inverse
			squared += inverse * inverse
			ownFaced += share * inverse
			withLater += share * inverse * inverse
			withTied += share * share * inverse * inverse
			chosen = 1
		}
		for l := range tie {
			tie[l].slope = chosen - tie[l].gamma*ownFaced
			tie[l].withLater, tie[l].withTied = withLater, withTied
		}
	}
	return logLikelihood, entrants
}

// logLikelihood is posterior.likelihood.
func (r *raceProblem) logLikelihood() (total float64) {
	edges := r.hessian.edges
	clear(edges)
	next := 0
	var entrants []entrant
	r.each(func(order []int32, tied []bool, count float64) {
		var own float64
		own, entrants = r.run(order, tied, entrants)
		total += count * own
		for place, e := range entrants {
			r.gradient[order[place]] += count * e.slope
			for later := place + 1; later < len(order); later++ {
				factor := e.withLater
				if later < e.tieEnd {
					factor = e.withTied
				}
				edges[r.pairing(&next, order[place], order[later])] += count * factor * e.gamma * entrants[later].gamma
			}
		}
	})
	r.hessian.fill(func(k int) moments { return moments{lead: edges[k]} })
	return total
}

// scores is Σ g·gᵀ over the people who gave the rankings.
func (r *raceProblem) scores() covariance {
	slopes := sparse.Empty[float64](r.items)
	var entrants []entrant
	r.each(func(order []int32, tied []bool, count float64) {
		_, entrants = r.run(order, tied, entrants)
		slopes.Col = append(slopes.Col, order...)
		for _, e := range entrants {
			slopes.Val = append(slopes.Val, math.Sqrt(count)*e.slope)
		}
		slopes.Start = append(slopes.Start, len(slopes.Col))
	})
	return &voterScores{slopes: slopes}
}
