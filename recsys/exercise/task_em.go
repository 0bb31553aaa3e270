package exercise

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// Pair says that a user preferred one item to another. All three count from 0.
type Pair struct{ User, Winner, Loser int }

var emTasks = []task{{
	name: "posterior", params: []string{"prior", "likelihood"},
	reference: func(p, l []float64) []float64 { return normalised(product(p, l)) },
	input:     func(d draw) []any { return []any{d.shares(d.classes()), d.numbers(d.classes(), 0.1, 0.9)} },
	hint:      "Multiply each class's prior by its likelihood, and divide by the sum of those products.",
	mistakes: []mistake{
		{product, "These do not add up to 1. Divide each by their sum."},
		{func(_, l []float64) []float64 { return normalised(l) }, priorUnused},
	},
}, {
	name: "classMeans", params: []string{"ratings", "posteriors"},
	reference: func(r []float64, p rows) []float64 {
		return eachColumn(p, func(weights []float64) float64 { return stat.Mean(r, weights) })
	},
	input: func(d draw) []any {
		return []any{d.stars(d.size(3)), d.mixes(d.size(3))}
	},
	hint: "posteriors has a row for each rating and a column for each class. Class z's mean weights rating k by posteriors[k][z].",
	mistakes: []mistake{
		{func(r []float64, p rows) []float64 {
			return eachColumn(p, func(weights []float64) float64 { return floats.Dot(r, weights) / float64(len(r)) })
		}, "Divide by the class's total weight, not by the number of ratings."},
		{func(r []float64, p rows) []float64 {
			return eachColumn(p, func(weights []float64) float64 { return floats.Dot(r, weights) })
		}, "These are weighted sums. Divide each by the class's total weight."},
	},
}, {
	name: "pairPosterior", params: []string{"mix", "gamma", "winner", "loser"}, reference: pairPosterior,
	input: func(d draw) []any {
		items := d.Perm(d.size(2))
		return []any{d.shares(d.classes()), d.matrix(d.classes(), len(items), 0.2, 3), items[0], items[1]}
	},
	hint: "Class z's likelihood is gamma[z][winner] / (gamma[z][winner] + gamma[z][loser]). Pass those to posterior, with mix as the prior.",
	mistakes: []mistake{
		{func(m []float64, g rows, w, l int) []float64 { return pairPosterior(m, g, l, w) }, "Winner and loser are swapped: the winner's strength goes on top."},
		{func(m []float64, g rows, w, _ int) []float64 { return normalised(product(m, transposed(g)[w])) }, "A strength is not a probability. Divide the winner's by the sum of the winner's and the loser's."},
		{func(_ []float64, g rows, w, l int) []float64 { return normalised(chances(g, w, l)) }, priorUnused},
		{func(m []float64, g rows, w, l int) []float64 { return product(m, chances(g, w, l)) }, "These do not add up to 1. Let posterior do the last step."},
	},
}, {
	name: "emStep", params: []string{"pairs", "mix", "gamma"}, reference: em{}.step,
	input: func(d draw) []any {
		users, items := 2+d.round/8, 3+d.round/8
		pairs := list(items+d.round/2, func(k int) Pair {
			if k < items { // a ring, so that every item wins and every user has a pair
				return Pair{k % users, k, (k + 1) % items}
			}
			order := d.Perm(items)
			return Pair{d.IntN(users), order[0], order[1]}
		})
		return []any{pairs, d.mixes(users), d.matrix(d.classes(), items, 0.2, 3)}
	},
	hint: "Add each pair's posterior to its user's counts and to each class's wins[winner][loser]. Then scale each user's counts to sum to 1, and take one mmStep in each class.",
	mistakes: []mistake{
		{em{rawCounts: true}.step, "Each user's new mix must add up to 1. Divide their counts by their sum."},
		{em{wholeWins: true}.step, "Every class is given the whole win, so all of them learn the same taste. Class z gets only the pair's posterior for z."},
		{em{hard: true}.step, "Each pair goes wholly to its likeliest class. EM shares it among the classes, in proportion to the posterior."},
	},
}}

const priorUnused = "The prior has no effect yet. Multiply each class's likelihood by it before you normalise."

func (d draw) classes() int { return 2 + d.round/12 }

func (d draw) mixes(n int) rows {
	classes := d.classes()
	return list(n, func(int) []float64 { return d.shares(classes) })
}

func product(a, b []float64) []float64 { return floats.MulTo(make([]float64, len(a)), a, b) }

func eachColumn(m rows, summary func(column []float64) float64) []float64 {
	columns := transposed(m)
	return list(len(columns), func(z int) float64 { return summary(columns[z]) })
}

// chances is eq. 18 in each class.
func chances(gamma rows, winner, loser int) []float64 {
	return list(len(gamma), func(z int) float64 { return 1 / (1 + gamma[z][loser]/gamma[z][winner]) })
}

// pairPosterior is eq. 19.
func pairPosterior(mix []float64, gamma rows, winner, loser int) []float64 {
	return normalised(product(mix, chances(gamma, winner, loser)))
}

// em takes the right step as its zero value. Each field is a mistake.
type em struct{ rawCounts, wholeWins, hard bool }

// step is eqs. 19, 21 and 24.
func (wrong em) step(pairs []Pair, mix, gamma rows) (newMix, newGamma rows) {
	zeros := func(n, m int) rows { return list(n, func(int) []float64 { return make([]float64, m) }) }
	counts := zeros(len(mix), len(gamma))
	wins := list(len(gamma), func(int) rows { return zeros(len(gamma[0]), len(gamma[0])) })
	for _, p := range pairs {
		shares := pairPosterior(mix[p.User], gamma, p.Winner, p.Loser)
		for z, share := range shares {
			if wrong.hard {
				share = indicator(z == floats.MaxIdx(shares))
			}
			counts[p.User][z] += share
			wins[z][p.Winner][p.Loser] += max(share, indicator(wrong.wholeWins))
		}
	}
	newGamma = list(len(gamma), func(z int) []float64 { return mmStep(wins[z], gamma[z]) })
	if wrong.rawCounts {
		return counts, newGamma
	}
	return list(len(counts), func(u int) []float64 { return normalised(counts[u]) }), newGamma
}
