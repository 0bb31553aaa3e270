package exercise

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// rows is a matrix as students hold it.
type rows = [][]float64

var alsTasks = []task{{
	name: "loss", params: []string{"R", "U", "V", "lambda"},
	reference: func(r, u, v rows, lambda float64) float64 { return squaredError(r, u, v, 1) + lambda*squares(u, v) },
	input: func(d draw) []any {
		users, items, rank := d.size(2), d.size(3), d.rank()
		return []any{d.grid(users, items), d.matrix(users, rank, -1, 2), d.matrix(items, rank, -1, 2), d.lambda()}
	},
	hint: "Add the squared errors of the rated cells. Then add lambda × the square of every entry of U and of V, once each.",
	mistakes: []mistake{
		{func(r, u, v rows, lambda float64) float64 { return squaredError(r, u, v, 0) + lambda*squares(u, v) }, zeroIsUnrated},
		{func(r, u, v rows, _ float64) float64 { return squaredError(r, u, v, 1) }, "The penalty is missing: add lambda × (|U|² + |V|²)."},
		{func(r, u, v rows, lambda float64) float64 { return squaredError(r, u, v, 1) + lambda*squares(u) }, "The penalty covers V as well as U."},
	},
}, {
	name: "ridge", params: []string{"X", "y", "lambda"}, reference: ridge,
	input: func(d draw) []any {
		return []any{d.matrix(d.size(2), 2+d.round/12, -1, 2), d.stars(d.size(2)), d.lambda()}
	},
	hint: "A[a][b] sums x[a]·x[b] over the rows x of X, with lambda added where a == b. The right side sums x[a]·y.",
	mistakes: []mistake{
		{func(x rows, y []float64, lambda float64) []float64 { return ridge(x, y, lambda*float64(len(y))) }, "Lambda is added once for each row of X. Add it to the diagonal just once, outside that loop."},
		{func(x rows, y []float64, lambda float64) []float64 {
			return ridge(append(slices.Clip(x), slices.Repeat([]float64{math.Sqrt(lambda)}, len(x[0]))), append(slices.Clip(y), 0), 0)
		}, "Lambda goes on the diagonal only, not on every entry."},
		{func(x rows, y []float64, _ float64) []float64 { return ridge(x, y, 0) }, "That is plain least squares. Add lambda to the diagonal."},
	},
}, {
	name: "halfStep", params: []string{"R", "V", "lambda"}, reference: halfStep,
	input: func(d draw) []any {
		r := d.grid(d.size(2), d.size(3))
		if d.every(6) {
			clear(r[1])
		}
		return []any{r, d.matrix(d.size(3), d.rank(), -1, 2), d.lambda()}
	},
	hint: "For each user, X holds V's rows for the items that they rated, and y the ratings. A user with no ratings gets a row of zeros, as long as V's rows.",
	mistakes: []mistake{
		{func(r, v rows, lambda float64) rows {
			return list(len(r), func(u int) []float64 { return ridge(v, r[u], lambda) })
		}, zeroIsUnrated},
	},
}, {
	name: "als", params: []string{"R", "V", "lambda", "sweeps"}, reference: als,
	input: func(d draw) []any {
		return []any{d.grid(d.size(2), d.size(3)), d.matrix(d.size(3), d.rank(), 0.1, 2), d.lambda(), 1 + d.round%3}
	},
	hint: "Each sweep finds U from R and V, and then V from the transpose of R and that new U.",
	mistakes: []mistake{
		{func(r, v rows, lambda float64, _ int) (rows, rows) { return als(r, v, lambda, 1) }, "Every sweep starts from the first V. Is there a := inside your loop? It declares a new variable: use =."},
		{func(r, v rows, lambda float64, _ int) (rows, rows) { return halfStep(r, v, lambda), v }, "The V that you return is the one that you were given. Update it in each sweep, with = and not :=."},
		{func(r, v rows, lambda float64, sweeps int) (rows, rows) { return als(r, v, lambda, sweeps+1) }, "That is one sweep too many."},
	},
}}

const zeroIsUnrated = "A 0 in R means “not rated”, not “no stars”. Leave those cells out."

func (d draw) rank() int { return 1 + d.round/8 }

func (d draw) lambda() float64 { return d.number(0.2, 0.9) }

// squaredError covers the cells that hold at least least.
func squaredError(r, u, v rows, least float64) (total float64) {
	for user, row := range r {
		for item, rating := range row {
			if miss := rating - floats.Dot(u[user], v[item]); rating >= least {
				total += miss * miss
			}
		}
	}
	return total
}

func squares(matrices ...rows) float64 {
	entries := slices.Concat(slices.Concat(matrices...)...)
	return floats.Dot(entries, entries)
}

// ridge solves by QR, with the penalty as further rows: it shares no step with the normal equations.
func ridge(x rows, y []float64, lambda float64) []float64 {
	n, rank := len(x), len(x[0])
	a, b := mat.NewDense(n+rank, rank, nil), mat.NewVecDense(n+rank, slices.Concat(y, make([]float64, rank)))
	for k, row := range x {
		a.SetRow(k, row)
	}
	for k := range rank {
		a.Set(n+k, k, math.Sqrt(lambda))
	}
	w := mat.NewVecDense(rank, nil)
	_ = w.SolveVec(a, b) // only a mistake, with no penalty, can be singular
	return w.RawVector().Data
}

func scaled(x []float64, factor float64) []float64 {
	return floats.ScaleTo(make([]float64, len(x)), factor, x)
}

func halfStep(r, v rows, lambda float64) rows {
	return list(len(r), func(u int) []float64 {
		masked := list(len(v), func(i int) []float64 { return scaled(v[i], min(r[u][i], 1)) })
		return ridge(masked, r[u], lambda)
	})
}

func transposed(m rows) rows {
	return list(len(m[0]), func(j int) []float64 { return list(len(m), func(i int) float64 { return m[i][j] }) })
}

func als(r, start rows, lambda float64, sweeps int) (u, v rows) {
	v = start
	for range sweeps {
		u = halfStep(r, v, lambda)
		v = halfStep(transposed(r), u, lambda)
	}
	return u, v
}
