package exercise

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

var bradleyTerryTasks = []task{{
	name: "countWins", params: []string{"R"},
	reference: winsWhere(func(a, b float64) bool { return a > b && b > 0 }),
	input:     func(d draw) []any { return []any{d.grid(d.size(2), 3+d.round/8)} },
	hint:      "wins has a row and a column for each item. For each user and each i and j that they rated, add 1 if i's rating is higher.",
	mistakes: []mistake{
		{winsWhere(func(a, b float64) bool { return a > b }), "An item that a user did not rate has not lost. Skip the zeros."},
		{winsWhere(func(a, b float64) bool { return a >= b && b > 0 }), "Equal ratings say nothing about a preference. Count only strictly higher ones."},
		{winsWhere(func(a, b float64) bool { return a < b && a > 0 }), "The table is transposed: wins[i][j] counts i beating j."},
	},
}, {
	name: "logLikelihood", params: []string{"wins", "gamma"},
	reference: func(w rows, g []float64) float64 {
		return contestLikelihood(w, g, func(i, j int) float64 { return w[i][j] })
	},
	input: func(d draw) []any { return []any{d.wins(d.size(2)), d.numbers(d.size(2), 0.2, 3)} },
	hint:  "Over all i and j, add wins[i][j] × log(γi / (γi + γj)), with the natural logarithm.",
	mistakes: []mistake{
		{func(w rows, g []float64) float64 {
			return contestLikelihood(w, g, func(i, j int) float64 { return w[i][j] * indicator(i < j) })
		}, "Only the pairs with i < j are counted. wins[j][i] holds other contests, so loop over all i and j."},
		{func(w rows, g []float64) float64 {
			return contestLikelihood(w, g, func(i, j int) float64 { return indicator(w[i][j] > 0) })
		}, "Each win is an observation. Multiply each log by wins[i][j]."},
		{func(w rows, g []float64) float64 {
			return contestLikelihood(w, g, func(i, j int) float64 { return -w[i][j] })
		}, "The sign is reversed. Logs of probabilities are negative, and higher is better."},
	},
}, {
	name: "mmStep", params: []string{"wins", "gamma"}, reference: mmStep,
	input: func(d draw) []any { return []any{d.wins(d.size(2)), d.numbers(d.size(2), 0.2, 3)} },
	hint:  "The new γi is item i's total wins, divided by the sum over j of (wins[i][j] + wins[j][i]) / (γi + γj).",
	mistakes: []mistake{
		{func(w rows, g []float64) []float64 {
			return list(len(g), func(i int) float64 { return floats.Sum(w[i]) * exposure(w, g, i, 1) })
		}, "You have followed the paper's misprint. Divide the wins by the sum; do not multiply."},
		{func(w rows, g []float64) []float64 {
			return list(len(g), func(i int) float64 { return floats.Sum(w[i]) / exposure(w, g, i, 0) })
		}, "N counts all the meetings of i and j, whoever won: wins[i][j] + wins[j][i]."},
		{func(w rows, g []float64) []float64 {
			g = slices.Clone(g)
			for i := range g {
				g[i] = floats.Sum(w[i]) / exposure(w, g, i, 1)
			}
			return g
		}, "Later items see the new strengths of earlier ones. Read only the old gamma, and write to a new slice."},
		{func(w rows, g []float64) []float64 { return normalised(mmStep(w, g)) }, "Leave the strengths as the formula gives them, without scaling them to sum to 1."},
	},
}, {
	name: "strengths", params: []string{"wins", "prior", "steps"},
	reference: func(w rows, prior float64, steps int) []float64 { return centred(logs(mmFit(w, prior, steps))) },
	input:     func(d draw) []any { return []any{d.wins(d.size(2)), d.lambda(), 1 + d.round%4} },
	hint:      "Add the prior to a copy of wins wherever i ≠ j, start with every γ at 1, take the steps, and subtract the mean from the logs.",
	mistakes: []mistake{
		{func(w rows, _ float64, steps int) []float64 { return centred(logs(mmFit(w, 0, steps))) }, "The prior has no effect yet. Do the steps use your smoothed copy of wins?"},
		{func(w rows, prior float64, steps int) []float64 { return logs(mmFit(w, prior, steps)) }, "These logs are not centred. Subtract their mean."},
		{mmFit, "These are the strengths themselves. Return their logs, less the mean of the logs."},
	},
}}

// wins has a win and a loss for every item.
func (d draw) wins(items int) rows {
	return square(items, func(i, j int) float64 { return indicator(i != j)*float64(d.IntN(5)) + indicator(j == (i+1)%items) })
}

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func winsWhere(beats func(a, b float64) bool) func(r rows) rows {
	return func(r rows) rows {
		return square(len(r[0]), func(i, j int) float64 {
			return sum(len(r), func(u int) float64 { return indicator(i != j && beats(r[u][i], r[u][j])) })
		})
	}
}

func contestLikelihood(wins rows, gamma []float64, weight func(i, j int) float64) float64 {
	return sum(len(wins), func(i int) float64 {
		return sum(len(wins), func(j int) float64 { return -weight(i, j) * math.Log1p(gamma[j]/gamma[i]) })
	})
}

// exposure is the denominator of eq. 24, if each loss counts 1.
func exposure(wins rows, gamma []float64, i int, loss float64) float64 {
	return sum(len(gamma), func(j int) float64 { return (wins[i][j] + loss*wins[j][i]) / (gamma[i] + gamma[j]) })
}

func mmStep(wins rows, gamma []float64) []float64 {
	return list(len(gamma), func(i int) float64 { return floats.Sum(wins[i]) / exposure(wins, gamma, i, 1) })
}

func mmFit(wins rows, prior float64, steps int) []float64 {
	smoothed := square(len(wins), func(i, j int) float64 { return wins[i][j] + prior*indicator(i != j) })
	gamma := slices.Repeat([]float64{1}, len(wins))
	for range steps {
		gamma = mmStep(smoothed, gamma)
	}
	return gamma
}

func logs(x []float64) []float64 { return list(len(x), func(k int) float64 { return math.Log(x[k]) }) }

func centred(x []float64) []float64 {
	mean := stat.Mean(x, nil)
	return list(len(x), func(k int) float64 { return x[k] - mean })
}

func normalised(x []float64) []float64 { return scaled(x, 1/floats.Sum(x)) }
