// Package mpca fits multinomial PCA (Buntine & Perttu 2003) by variational EM. Row n draws a mixture
// m_n from a Dirichlet, and each of its counts picks a component l from m_n and then a column from β_l.
//
//	w_nl = exp E[log m_nl], under Dirichlet(γ_n)   posterior.weigh
//	γ_nl = α + Σ_d x_nd · w_nl β_dl / (w_n·β_d)    posterior.improve, by allocate
//	β_dl ∝ η + Σ_n x_nd · w_nl β_dl / (w_n·β_d)    Fit, by allocate and normalise
package mpca

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/recsys/internal/data/cells"
	"github.com/prefbook/prefbook/recsys/internal/models/axes"
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/numerics/dense"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// Settings are the model's size and priors.
type Settings struct {
	Rank          int
	Concentration float64 // α of the rows' Dirichlet
	Smoothing     float64 // η: imaginary counts of each column in each component
	Seed          uint64
	Plan          loop.Plan
}

// Bytes is the memory that Fit needs beyond the table itself.
func Bytes(t cells.Table, rank int) float64 {
	const (
		perCell = 4 + (4 + 4) // its float32, and its index and value by columns
		copies  = 4           // the parameters, momentum's, the weights and the result
	)
	rows, columns := t.Dims()
	return perCell*float64(t.Values.Len()) + copies*dense.Bytes(rows+columns, rank+1)
}

// These floors keep every product, and every count ÷ w·β, a normal float32.
const (
	leastWeight = 1e-12 // beside the row's largest, which is 1
	leastChance = 1e-20
)

// Fit maximises a lower bound on the log-posterior. In the model, each row's mixture sums to 1, as
// does each component, and the largest component is first. The biases are zero.
func Fit(ctx context.Context, counts sparse.Matrix[float64], s Settings) (axes.Model, loop.History, error) {
	p := newPosterior(counts, s)
	byColumn := p.counts.Transpose()
	beta := randomComponents(byColumn, s)
	var sizes []float64
	accelerator := loop.NewAccelerator(p.gamma.Data, beta.Data)
	accelerator.Tolerance = s.Plan.Tolerance
	accelerator.Positive = true
	iterate := func() (float64, error) {
		normalise(beta, s.Rank) // momentum leaves the sums a little off
		bound, rowErr := p.improve(ctx, beta)
		bound += s.Smoothing * sumOfLogs(beta, s.Rank)
		_, columnErr := allocate(ctx, byColumn, beta, p.weights, beta, s.Rank, s.Smoothing)
		sizes = normalise(beta, s.Rank)
		return bound, cmp.Or(rowErr, columnErr)
	}
	history, err := loop.Run(ctx, s.Plan, func(int) (float64, error) { return accelerator.Step(iterate) })
	if err != nil {
		return axes.Model{}, history, err
	}
	order := make([]int, s.Rank)
	floats.Argsort(sizes, order)
	slices.Reverse(order)
	components := beta.Dense(s.Rank)
	components.PermuteCols(order, false)
	m := axes.Model{Columns: axes.Columns(components, make([]float64, counts.Cols))}
	m.Rows, err = Project(ctx, counts, m.Columns, s)
	return m, history, err
}

func randomComponents(byColumn sparse.Matrix[float32], s Settings) factor.Table {
	random := rand.New(rand.NewPCG(s.Seed, 0))
	beta := factor.NewTable(byColumn.Rows(), s.Rank)
	for d := range byColumn.Rows() {
		total := dense.Sum(byColumn.Val[byColumn.Start[d]:byColumn.Start[d+1]])
		for l := range s.Rank {
			beta.Row(d)[l] = float32(s.Smoothing + total*random.ExpFloat64())
		}
	}
	return beta
}

// Deviance measures any model that gives the chance of a row's next count falling in a column.
func Deviance(counts sparse.Matrix[float64], chance func(row, column int) float64) (deviance float64) {
	for n := range counts.Rows() {
		columns, values := counts.Row(n)
		size := floats.Sum(values)
		for k, d := range columns {
			if x := values[k]; x > 0 {
				deviance += 2 * x * math.Log(x/size/max(chance(n, int(d)), leastChance))
			}
		}
	}
	return deviance
}

// projectionSteps is fixed, so that a row's mixture does not depend on the rows that come with it.
const projectionSteps = 50

// Project finds rows' expected mixtures of a model's components, as (m, 1).
func Project(ctx context.Context, counts sparse.Matrix[float64], columns factor.Table, s Settings) (factor.Table, error) {
	p := newPosterior(counts, s)
	beta := factor.NewTable(columns.Rows(), s.Rank)
	for d := range columns.Rows() {
		for l, chance := range columns.Row(d)[:s.Rank] {
			beta.Row(d)[l] = max(chance, leastChance)
		}
	}
	plan := loop.Plan{Task: "Placing the rows", Steps: projectionSteps}
	if _, err := loop.Run(ctx, plan, func(int) (float64, error) { return p.improve(ctx, beta) }); err != nil {
		return factor.Table{}, err
	}
	mixtures := factor.NewTable(counts.Rows(), s.Rank+1)
	for n := range counts.Rows() {
		gamma := p.gamma.Row(n)[:s.Rank]
		simd.Axpy(float32(1/dense.Sum(gamma)), gamma, mixtures.Row(n))
		mixtures.Row(n)[s.Rank] = 1
	}
	return mixtures, nil
}

// posterior approximates each row's mixture by a Dirichlet with parameters gamma.
type posterior struct {
	counts  sparse.Matrix[float32]
	totals  []float64 // of each row's counts
	rank    int
	alpha   float64
	gamma   factor.Table
	weights factor.Table // w under the gamma before the last improvement, over the row's largest
}

func newPosterior(counts sparse.Matrix[float64], s Settings) posterior {
	p := posterior{
		counts:  sparse.Map(counts, func(x float64) float32 { return float32(x) }),
		totals:  make([]float64, counts.Rows()),
		rank:    s.Rank,
		alpha:   s.Concentration,
		gamma:   factor.NewTable(counts.Rows(), s.Rank),
		weights: factor.NewTable(counts.Rows(), s.Rank),
	}
	for n := range p.totals {
		_, values := counts.Row(n)
		p.totals[n] = floats.Sum(values)
		for l := range s.Rank {
			p.gamma.Row(n)[l] = 1
		}
	}
	return p
}

// improve updates gamma, and returns the bound on the log-likelihood before it did.
func (p posterior) improve(ctx context.Context, beta factor.Table) (float64, error) {
	logNormaliser := stirlingAt(float64(p.rank)*p.alpha).logGamma() - float64(p.rank)*stirlingAt(p.alpha).logGamma()
	newScratch := func() []stirling { return make([]stirling, p.rank) }
	bound, weighErr := parallel.Sum(ctx, parallel.Even(len(p.totals), 256), newScratch, func(terms []stirling, lo, hi int) (part float64) {
		for n := lo; n < hi; n++ {
			part += p.weigh(n, terms) + logNormaliser
		}
		return part
	})
	fit, err := allocate(ctx, p.counts, p.weights, beta, p.gamma, p.rank, p.alpha)
	return bound + fit, cmp.Or(weighErr, err)
}

// weigh sets row n's weights. It returns the row's part of the bound, but for the prior's normaliser and
// the sum that allocate finds: what scaling the weights took out, less the divergence from the prior.
//
// The divergence is log Γ(Σγ) − (Σγ − Lα)·ψ(Σγ) + Σ_l [(γ_l − α)·ψ(γ_l) − log Γ(γ_l)].
func (p posterior) weigh(n int, terms []stirling) float64 {
	gamma := p.gamma.Row(n)[:p.rank]
	total := dense.Sum(gamma)
	whole := stirlingAt(total)
	wholeDigamma := whole.digamma()
	divergence := whole.logGamma() - (total-float64(p.rank)*p.alpha)*wholeDigamma
	ys, ratios := newLogProduct(), newLogProduct()
	for l, g := range gamma {
		terms[l] = stirlingAt(float64(g))
		divergence += (float64(g)-p.alpha)*terms[l].digammaRest - terms[l].logGammaRest
		ys.add(terms[l].y)
		ratios.add(terms[l].ratio)
	}
	divergence += (0.5-p.alpha)*ys.total() + ratios.total()

	largest := stirlingAt(float64(slices.Max(gamma)))
	weights := p.weights.Row(n)
	for l, term := range terms {
		weights[l] = float32(term.digammaRest - largest.digammaRest)
	}
	simd.Exp(weights, weights)
	for l, term := range terms {
		weights[l] = max(weights[l]*float32(term.y/largest.y), leastWeight)
	}
	clear(weights[p.rank:])
	return p.totals[n]*(largest.digamma()-wholeDigamma) - divergence
}

// countsPerRun keeps the rows that allocate reads twice in the cache.
const countsPerRun = 256

// allocate splits each count x_rc among the components in proportion to own_r × other_c, and writes
// each row's totals, plus prior, to out, which may be own. It returns Σ x_rc log(own_r · other_c).
func allocate(ctx context.Context, counts sparse.Matrix[float32], own, other, out factor.Table, rank int, prior float64) (float64, error) {
	type scratch struct{ sum, ratios []float32 }
	newScratch := func() scratch { return scratch{simd.Make(own.Width), simd.Make(countsPerRun)} }
	blocks := parallel.ByCost(counts.Rows(), 1<<14, func(r int) int { return 1 + counts.Count(r) })
	return parallel.Sum(ctx, blocks, newScratch, func(s scratch, lo, hi int) (fit float64) {
		for r := lo; r < hi; r++ {
			clear(s.sum)
			columns, values := counts.Row(r)
			for first := 0; first < len(columns); first += countsPerRun {
				last := min(first+countsPerRun, len(columns))
				simd.Dots(s.ratios, own.Row(r), other.Data, columns[first:last])
				fit += simd.Shares(s.ratios, values[first:last])
				simd.AddRows(s.sum, other.Data, other.Width, columns[first:last], s.ratios)
			}
			totals := out.Row(r)
			for l, x := range own.Row(r)[:rank] {
				totals[l] = float32(prior) + x*s.sum[l]
			}
		}
		return fit
	})
}

// normalise makes each component sum to 1, and returns the former sums.
func normalise(beta factor.Table, rank int) []float64 {
	sums := make([]float64, rank)
	for d := range beta.Rows() {
		for l, x := range beta.Row(d)[:rank] {
			sums[l] += float64(x)
		}
	}
	for d := range beta.Rows() {
		row := beta.Row(d)
		for l, total := range sums {
			row[l] = max(float32(float64(row[l])/total), leastChance)
		}
	}
	return sums
}

func sumOfLogs(beta factor.Table, rank int) (total float64) {
	ones := slices.Repeat([]float32{1}, rank)
	row := simd.Make(beta.Width)
	for d := range beta.Rows() {
		copy(row, beta.Row(d))
		total += simd.Shares(row, ones)
	}
	return total
}
