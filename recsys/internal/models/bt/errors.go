package bt

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"

	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
)

// mostExact is the number of items up to which the covariance is computed whole.
const mostExact = 1000

// uncertainty is a covariance of the estimates, with the strengths centred in their groups.
type uncertainty struct {
	errors []float64
	whole  *mat.Dense // nil if the errors were sampled
}

// ofDifference is the standard error of one strength less another.
func (u uncertainty) ofDifference(i, j int) float64 {
	return math.Sqrt(max(u.whole.At(i, i)+u.whole.At(j, j)-2*u.whole.At(i, j), 0))
}

// estimator is eq. 5 for any middle. With the hessian itself, that is eq. 4.
type estimator func(middle covariance) (uncertainty, error)

// estimator is exact for few enough items.
func (p *posterior) estimator(ctx context.Context) (_ estimator, exact bool, err error) {
	if p.items > mostExact {
		return p.sampledErrors(ctx), false, nil
	}
	estimate, err := p.exactErrors(ctx)
	return estimate, true, err
}

var errSingular = errors.New("the games leave some parameter undetermined: use a stronger Penalty")

// exactErrors inverts the hessian.
func (p *posterior) exactErrors(ctx context.Context) (estimator, error) {
	// Strengths are centred, so a group has no level. Pinning it makes an inverse, and centring undoes the pin.
	inverse := p.centred(p.centred(p.hessian.whole()).T())
	pin := floats.Sum(p.hessian.diagonal[:p.items]) / float64(p.items*p.items)
	for i, group := range p.groups {
		row := inverse.RawRowView(i)
		for j, other := range p.groups {
			if group == other {
				row[j] += pin
			}
		}
	}
	size := len(p.theta)
	factor, ok := lapack64.Potrf(blas64.Symmetric{Uplo: blas.Upper, N: size, Stride: size, Data: inverse.RawMatrix().Data})
	if !ok {
		return nil, errSingular
	}
	lapack64.Potri(factor)
	for i := range size {
		for j := range i {
			inverse.Set(i, j, inverse.At(j, i))
		}
	}
	inverse = p.centred(inverse)
	return func(middle covariance) (uncertainty, error) {
		u := uncertainty{errors: make([]float64, size), whole: inverse}
		if middle != p.hessian {
			u.whole = new(mat.Dense)
			u.whole.Product(inverse, middle.whole(), inverse)
		}
		for i := range size {
			u.errors[i] = math.Sqrt(max(u.whole.At(i, i), 0))
		}
		return u, ctx.Err()
	}, nil
}

// centred copies a table, and centres the strengths in each row.
func (p *posterior) centred(table mat.Matrix) *mat.Dense {
	centred := mat.DenseCopyOf(table)
	for i := range p.theta {
		p.groups.Centre(centred.RawRowView(i))
	}
	return centred
}

// draws is the number of random solves behind each sampled error.
const draws = 32

// sampledErrors needs no table. If e is drawn with the middle's covariance, x = H⁻¹e has that of eq. 5.
// The part of x[i] that comes straight from e[i] has a known variance, so only the rest is sampled
// (Sidén, Lindgren, Bolin & Villani 2018). The effects are few, and get an exact solve each.
func (p *posterior) sampledErrors(ctx context.Context) estimator {
	const accuracy = 1e-2
	sizes := p.groups.Sizes()
	direct := make([]float64, p.items)
	for i, group := range p.groups {
		direct[i] = (1 - 1/float64(sizes[group])) / p.hessian.diagonal[i]
	}
	return func(middle covariance) (uncertainty, error) {
		progress := loop.Progress{Task: "Bradley–Terry", Total: draws, Note: "finding intervals"}
		defer loop.Report(ctx, loop.Progress{Task: progress.Task, Finished: true})
		variances := make([]float64, len(p.theta))
		for i, own := range middle.variances()[:p.items] {
			variances[i] = direct[i] * direct[i] * own
		}
		sample := func(rest []float64, draw int) {
			noise := make([]float64, len(p.theta))
			middle.draw(rand.NewPCG(1, uint64(draw)), noise)
			x, _ := p.solve(ctx, noise, accuracy) // Reduce reports a cancellation
			for i := range rest {
				known := direct[i] * noise[i]
				rest[i] = x[i]*x[i] - known*known
				if middle == p.hessian { // the two parts are then uncorrelated, and their product is only noise
					rest[i] = (x[i] - known) * (x[i] - known)
				}
			}
		}
		const batch = 8 // between reports of progress, which must come from this goroutine
		for ; progress.Done < draws; progress.Done += batch {
			loop.Report(ctx, progress)
			err := parallel.Reduce(ctx, parallel.Even(batch, 1),
				func() []float64 { return make([]float64, p.items) },
				func(rest []float64, k, _ int) { sample(rest, progress.Done+k) },
				func(rest []float64) { floats.AddScaled(variances[:p.items], 1.0/draws, rest) })
			if err != nil {
				return uncertainty{}, err
			}
		}
		for i := p.items; i < len(variances); i++ {
			unit := make([]float64, len(variances))
			unit[i] = 1
			column, err := p.solve(ctx, unit, accuracy*accuracy)
			if err != nil {
				return uncertainty{}, err
			}
			variances[i] = middle.along(column)
		}
		for i, variance := range variances {
			variances[i] = math.Sqrt(max(variance, 0))
		}
		return uncertainty{errors: variances}, nil
	}
}
