package exercise

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

var logisticTasks = []task{{
	name: "logProb", params: []string{"x", "theta"},
	reference: func(x, theta float64) float64 { return logSigmoid((2*x - 1) * theta) },
	input: func(d draw) []any {
		x := float64(d.round % 2)
		switch {
		case d.every(7):
			return []any{x, (1 - 2*x) * d.number(800, 900)}
		case d.every(9):
			return []any{x, (2*x - 1) * d.number(800, 900)}
		}
		return []any{x, d.number(-4, 4)}
	},
	hint: "With z = (2x − 1)·θ, the result is −log(1 + exp(−z)). For negative z, the same number is z − log(1 + exp(z)).",
	mistakes: []mistake{
		{func(x, theta float64) float64 { return math.Log(sigmoid((2*x - 1) * theta)) }, overflows},
		{func(x, theta float64) float64 { return x*math.Log(sigmoid(theta)) + (1-x)*math.Log(1-sigmoid(theta)) }, overflows},
		{func(_, theta float64) float64 { return logSigmoid(theta) }, "That is the log-probability of a one. For x = 0, flip the sign of θ."},
		{func(x, theta float64) float64 { return logSigmoid(x * theta) }, useSigns},
	},
}, {
	name: "curvature", params: []string{"xi"}, reference: curvature,
	input: func(d draw) []any {
		if d.every(8) {
			return []any{0.0}
		}
		return []any{d.number(0.1, 6) * float64(1-2*(d.round%2))}
	},
	hint: "T(ξ) = tanh(ξ/2) / ξ, and ½ at 0. It is positive for negative ξ too.",
	mistakes: []mistake{
		{func(xi float64) float64 { return math.Tanh(xi/2) / xi }, "At ξ = 0 the formula is 0/0. Its limit there is ½."},
		{func(xi float64) float64 { return curvature(xi) * indicator(xi != 0) }, "The limit at 0 is ½. Did you write 1/2? In Go that is an integer division, and gives 0."},
		{func(xi float64) float64 { return curvature(xi) / 4 }, "That is Jaakkola and Jordan's λ(ξ). T is four times as large."},
	},
}, {
	name: "bound", params: []string{"x", "theta", "xi"},
	reference: func(x, theta, xi float64) float64 { return bound((2*x-1)*theta, theta, xi, 4) },
	input:     func(d draw) []any { return []any{float64(d.round % 2), d.number(-4, 4), d.number(-4, 4)} },
	hint:      "log σ(ξ) + (sθ − ξ)/2 − T(ξ)·(θ² − ξ²)/4, with s = 2x − 1. The first term is logProb(1, xi), whatever x is.",
	mistakes: []mistake{
		{func(x, theta, xi float64) float64 { return bound(x*theta, theta, xi, 4) }, useSigns},
		{func(x, theta, xi float64) float64 { return bound((2*x-1)*theta, theta, xi, 2) }, "The quadratic term is divided by 4, not 2."},
		{func(x, theta, xi float64) float64 {
			return bound((2*x-1)*theta, theta, xi, 4) - logSigmoid(xi) + logSigmoid((2*x-1)*xi)
		}, "The first term is log σ(ξ) for zeros too: logProb(1, xi), not logProb(x, xi)."},
	},
}, {
	name: "rowStep", params: []string{"x", "V", "bias", "u", "c"}, reference: boundStep{}.row,
	input: func(d draw) []any {
		n := d.size(3)
		x := list(n, func(int) float64 { return float64(d.IntN(2)) })
		return []any{x, d.matrix(n, d.rank(), -2, 2), d.numbers(n, -2, 1), d.numbers(d.rank(), -1, 1), d.lambda()}
	},
	hint: "For each column, T is the curvature at u·v + bias. It adds T·v·vᵀ to the matrix, and (s − T·bias)·v to the right side. Add c to the diagonal once.",
	mistakes: []mistake{
		{boundStep{unsigned: true}.row, useSigns},
		{boundStep{rightWithoutBias: true}.row, "The right side has s − T·bias for each column: the second term is missing."},
		{boundStep{thetaWithoutBias: true}.row, "The bound must touch at the present log-odds, u·v + bias: the bias is missing there."},
	},
}}

const (
	overflows = "The formula is right, but for a large |θ| the probability rounds to 0 and its log is lost. " +
		"Never take exp of a large positive number: for z < 0, log σ(z) = z − log(1 + exp(z))."
	useSigns = "x is 0 or 1, but the formula needs the sign s = 2x − 1, which is −1 or 1."
)

func sigmoid(z float64) float64 { return 1 / (1 + math.Exp(-z)) }

func logSigmoid(z float64) float64 { return -floats.LogSumExp([]float64{0, -z}) }

func curvature(xi float64) float64 {
	if xi == 0 {
		return 0.5
	}
	return math.Tanh(xi/2) / xi
}

func bound(signed, theta, xi, divisor float64) float64 {
	return logSigmoid(xi) + (signed-xi)/2 - curvature(xi)*(theta*theta-xi*xi)/divisor
}

// boundStep takes the right step as its zero value. Each field is a mistake.
type boundStep struct{ unsigned, rightWithoutBias, thetaWithoutBias bool }

// row maximises the bound as a weighted ridge regression of s/T − bias.
func (wrong boundStep) row(x []float64, v rows, bias, u []float64, c float64) []float64 {
	features, targets := make(rows, len(x)), make([]float64, len(x))
	for d := range x {
		t, sign := curvature(floats.Dot(u, v[d])+bias[d]*indicator(!wrong.thetaWithoutBias)), 2*x[d]-1
		if wrong.unsigned {
			sign = x[d]
		}
		features[d], targets[d] = scaled(v[d], math.Sqrt(t)), math.Sqrt(t)*(sign/t-bias[d]*indicator(!wrong.rightWithoutBias))
	}
	return ridge(features, targets, c)
}
