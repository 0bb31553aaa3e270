// Package mpca fits multinomial PCA (Buntine & Perttu 2003) by variational EM. Row n draws a mixture
// m_n from a Dirichlet, and each of its counts picks a component l from m_n and then a column from β_l.
package mpca

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/mathext"

	"github.com/prefbook/prefbook/recsys/internal/loop"
	"github.com/prefbook/prefbook/recsys/internal/parallel"
	"github.com/prefbook/prefbook/recsys/internal/sparse"
)

// Settings are the model's size and priors.
type Settings struct {
	Rank          int
	Concentration float64 // α of the rows' Dirichlet
	Smoothing     float64 // imaginary counts of each column in each component
	Seed          uint64
	Plan          loop.Plan
}

// Result holds the rows' expected mixtures and the components, the largest component first.
type Result struct {
	Mixtures   *mat.Dense // rows × rank; each row sums to 1
	Components *mat.Dense // columns × rank; each column sums to 1
	History    loop.History
}

// Fit maximises a lower bound on the log-posterior.
func Fit(ctx context.Context, counts sparse.Matrix[float64], s Settings) (Result, error) {
	byColumn, random := counts.Transpose(), rand.New(rand.NewPCG(s.Seed, 0))
	beta := mat.NewDense(counts.Cols, s.Rank, nil)
	beta.Apply(func(d, _ int, _ float64) float64 {
		_, values := byColumn.Row(d)
		return s.Smoothing + floats.Sum(values)*random.ExpFloat64()
	}, beta)
	sizes := normaliseColumns(beta)
	p := newPosterior(counts, s)
	history, err := loop.Run(ctx, s.Plan, func(int) (float64, error) {
		bound, err := p.improve(ctx, beta)
		for _, b := range beta.RawMatrix().Data {
			bound += s.Smoothing * math.Log(b)
		}
		_, columnErr := share(ctx, byColumn, beta, p.weights, beta, s.Smoothing)
		sizes = normaliseColumns(beta)
		return bound, errors.Join(err, columnErr)
	})
	if err != nil {
		return Result{}, err
	}
	order := make([]int, s.Rank)
	floats.Argsort(sizes, order)
	slices.Reverse(order)
	beta.PermuteCols(order, false)
	mixtures, err := Project(ctx, counts, beta, s)
	return Result{mixtures, beta, history}, err
}

// Deviance measures a fit, and the model that gives every row the columns' overall shares.
func Deviance(counts sparse.Matrix[float64], r Result) (deviance, null float64) {
	totals, all := make([]float64, counts.Cols), floats.Sum(counts.Val)
	for k, d := range counts.Col {
		totals[d] += counts.Val[k]
	}
	for n := range counts.Rows() {
		columns, values := counts.Row(n)
		size := floats.Sum(values)
		for k, d := range columns {
			if x := values[k]; x > 0 {
				deviance += 2 * x * math.Log(x/size/floats.Dot(r.Mixtures.RawRowView(n), r.Components.RawRowView(int(d))))
				null += 2 * x * math.Log(x/size/(totals[d]/all))
			}
		}
	}
	return deviance, null
}

// projectionSteps is fixed, so that a row's mixture does not depend on the rows that come with it.
const projectionSteps = 50

// Project finds rows' expected mixtures of the given components.
func Project(ctx context.Context, counts sparse.Matrix[float64], beta *mat.Dense, s Settings) (*mat.Dense, error) {
	p := newPosterior(counts, s)
	for range projectionSteps {
		if _, err := p.improve(ctx, beta); err != nil {
			return nil, err
		}
	}
	for n := range counts.Rows() {
		gamma := p.gamma.RawRowView(n)
		floats.Scale(1/floats.Sum(gamma), gamma)
	}
	return p.gamma, nil
}

// posterior approximates each row's mixture by a Dirichlet with parameters gamma.
type posterior struct {
	counts  sparse.Matrix[float64]
	alpha   float64
	gamma   *mat.Dense
	weights *mat.Dense // exp E[log m] under the gamma before the last improvement
}

func newPosterior(counts sparse.Matrix[float64], s Settings) posterior {
	rows := counts.Rows()
	return posterior{counts, s.Concentration, mat.NewDense(rows, s.Rank, slices.Repeat([]float64{1}, rows*s.Rank)), mat.NewDense(rows, s.Rank, nil)}
}

// improve updates gamma, and returns the bound on the log-likelihood before it did.
func (p posterior) improve(ctx context.Context, beta *mat.Dense) (float64, error) {
	rows, rank := p.gamma.Dims()
	logNormaliser := logGamma(float64(rank)*p.alpha) - float64(rank)*logGamma(p.alpha)
	divergence, err := parallel.Sum(ctx, parallel.Even(rows, 256), noScratch, func(_ struct{}, lo, hi int) (kl float64) {
		for n := lo; n < hi; n++ {
			total := floats.Sum(p.gamma.RawRowView(n))
			kl += logGamma(total) - logNormaliser
			shift := mathext.Digamma(total)
			for l, gamma := range p.gamma.RawRowView(n) {
				expectedLog := mathext.Digamma(gamma) - shift
				p.weights.Set(n, l, math.Exp(expectedLog))
				kl += (gamma-p.alpha)*expectedLog - logGamma(gamma)
			}
		}
		return kl
	})
	if err != nil {
		return 0, err
	}
	fit, err := share(ctx, p.counts, p.weights, beta, p.gamma, p.alpha)
	return fit - divergence, err
}

// share splits each count x_rc among the components in proportion to own_r × other_c, and writes
// each row's totals, plus prior, to out, which may be own. It returns Σ x_rc log(own_r · other_c).
func share(ctx context.Context, counts sparse.Matrix[float64], own, other, out *mat.Dense, prior float64) (float64, error) {
	_, rank := own.Dims()
	blocks := parallel.ByCost(counts.Rows(), 1<<12, func(r int) int { return 1 + counts.Count(r) })
	return parallel.Sum(ctx, blocks, func() []float64 { return make([]float64, rank) }, func(sum []float64, lo, hi int) (fit float64) {
		for r := lo; r < hi; r++ {
			clear(sum)
			columns, values := counts.Row(r)
			for k, c := range columns {
				total := floats.Dot(own.RawRowView(r), other.RawRowView(int(c)))
				floats.AddScaled(sum, values[k]/total, other.RawRowView(int(c)))
				fit += values[k] * math.Log(total)
			}
			floats.AddConst(prior, floats.MulTo(out.RawRowView(r), own.RawRowView(r), sum))
		}
		return fit
	})
}

// normaliseColumns makes each column sum to 1, and returns the former sums.
func normaliseColumns(m *mat.Dense) []float64 {
	rows, columns := m.Dims()
	sums := make([]float64, columns)
	for r := range rows {
		floats.Add(sums, m.RawRowView(r))
	}
	for r := range rows {
		floats.Div(m.RawRowView(r), sums)
	}
	return sums
}

func logGamma(x float64) float64 {
	y, _ := math.Lgamma(x)
	return y
}

func noScratch() struct{} { return struct{}{} }
