package exercise

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

var nextItemTasks = []task{{
	name: "transitions", params: []string{"histories", "items"}, reference: chain{}.counts,
	input: func(d draw) []any { return []any{d.histories(d.size(3)), d.size(3)} },
	hint:  "Within each history, add 1 to T[i][j] wherever j comes straight after i.",
	mistakes: []mistake{
		{chain{backwards: true}.counts, "The indices are swapped. T[i][j] counts j after i."},
		{chain{joined: true}.counts, "One history's last item is counted as leading to the next history's first."},
	},
}, {
	name: "nextScores", params: []string{"T", "history", "decay"}, reference: chain{}.scores,
	input: func(d draw) []any {
		items := d.size(3)
		return []any{chain{}.counts(d.histories(items), items), d.histories(items)[0], float64(1+d.IntN(8)) / 10}
	},
	hint: "Go back from the last item, whose weight is 1, multiplying the weight by decay. Add the weight times the item's row of T over that row's sum, unless the sum is 0.",
	mistakes: []mistake{
		{chain{backwards: true}.scores, "The oldest item has the full weight here. It should be the last."},
		{chain{rawCounts: true}.scores, "These are counts. Divide each row by its sum, to make chances."},
	},
}, {
	name: "reciprocalRank", params: []string{"scores", "target"}, reference: func(s []float64, target int) float64 { return 1 / placeOf(s, target, 0.5) },
	input: func(d draw) []any {
		scores := list(d.size(4), func(int) float64 { return float64(d.IntN(3)) })
		return []any{scores, d.IntN(len(scores))}
	},
	hint: "The place is 1, plus the number of higher scores, plus half the number of other items with the same score. Return 1 over that.",
	mistakes: []mistake{
		{func(s []float64, target int) float64 { return 1 / placeOf(s, target, 0) }, "The target wins every tie, so a model that scores everything 0 would be perfect."},
		{func(s []float64, target int) float64 { return placeOf(s, target, 0.5) }, "That is the place. Return 1 over it."},
	},
}, {
	name: "before", params: []string{"history", "days", "cut"}, reference: before,
	input: func(d draw) []any {
		history := d.histories(d.size(4))[0]
		days := slices.Sorted(slices.Values(list(len(history), func(int) int { return 1 + d.IntN(9) })))
		return []any{history, days, days[d.IntN(len(days))] + d.round%2}
	},
	hint: "Keep history[k] where days[k] is less than cut.",
	mistakes: []mistake{
		{func(history, days []int, cut int) []int { return before(history, days, cut+1) }, "The day of the cut itself belongs to the test."},
	},
}}

// histories each have from three to five items, which may repeat.
func (d draw) histories(items int) [][]int {
	return list(3, func(int) []int {
		return list(3+d.IntN(3), func(int) int { return d.IntN(items) })
	})
}

// chain is right as its zero value. Each field is a mistake.
type chain struct{ backwards, joined, rawCounts bool }

func (wrong chain) counts(histories [][]int, items int) rows {
	if wrong.joined {
		histories = [][]int{slices.Concat(histories...)}
	}
	counts := square(items, func(_, _ int) float64 { return 0 })
	for _, history := range histories {
		for k := 1; k < len(history); k++ {
			from, to := history[k-1], history[k]
			if wrong.backwards {
				from, to = to, from
			}
			counts[from][to]++
		}
	}
	return counts
}

func (wrong chain) scores(t rows, history []int, decay float64) []float64 {
	scores := make([]float64, len(t))
	for k, i := range history {
		age, total := len(history)-1-k, floats.Sum(t[i])
		if wrong.backwards {
			age = k
		}
		if wrong.rawCounts || total == 0 {
			total = 1
		}
		floats.AddScaled(scores, math.Pow(decay, float64(age))/total, t[i])
	}
	return scores
}

// placeOf counts each other item with the target's score as a share of one above it.
func placeOf(scores []float64, target int, tieShare float64) float64 {
	return 1 + sum(len(scores), func(j int) float64 {
		return indicator(scores[j] > scores[target]) + tieShare*indicator(j != target && scores[j] == scores[target])
	})
}

func before(history, days []int, cut int) []int {
	count, _ := slices.BinarySearch(days, cut)
	return slices.Clone(history[:count])
}
