// Package plsa fits Gaussian probabilistic latent semantic analysis (Hofmann 2004) by EM.
// Equation numbers are those of Liu, Zhao & Yang 2009.
//
//	eq. 6       a class's density         Mixture.expand
//	eqs. 8–9    the E-step                worker.expect, by simd.Gaussians
//	eq. 11      the M-step for P(z|u)     Mixture.setMix
//	eqs. 12–13  the M-step for μ and σ²   Mixture.maximise
package plsa

import (
	"context"
	"math"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/models/als"
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// Priors count pseudo-ratings. The published model has only the floor.
type Priors struct {
	Mean     float64 // that each item has in each class, at the item's own mean
	Variance float64 // that hold each variance near half the item's own
	Mix      float64 // that each user has, spread evenly over the classes
	Floor    float64 // the least variance, lest a class collapse on to one rating; the ratings' own is about 1
}

const (
	startSweeps   = 5
	startVariance = 0.5
	leastShare    = 1e-9  // keeps products with P(z|u) clear of subnormal numbers
	leastCount    = 1e-12 // a class with less of an item's ratings keeps its mean and variance
	itemRatings   = 5.0   // pseudo-ratings of mean 0 and variance 1, that smooth an item's own mean and variance
	moments       = 3     // 1, r and r²
)

// Mixture is the model's parameters.
type Mixture struct {
	Classes          int
	Means, Variances factor.Table // items × classes: μ and σ²
	Mix              factor.Table // users × classes: P(z|u)
}

// Start makes a mixture for EM to start from. From random means, classes would tend to divide up the
// rating levels rather than the tastes.
func Start(ctx context.Context, ratings sparse.Matrix[float32], classes int, seed uint64) (Mixture, error) {
	means, err := als.ClassProfiles(ctx, ratings, classes, startSweeps, seed)
	variances := factor.Table{Width: means.Width, Data: slices.Repeat([]float32{startVariance}, len(means.Data))}
	return Mixture{Classes: classes, Means: means, Variances: variances}.WithUsers(ratings.Rows()), err
}

// WithUsers returns m with the given number of users, each in every class equally.
func (m Mixture) WithUsers(users int) Mixture {
	m.Mix = factor.NewTable(users, m.Classes)
	for u := range users {
		for z := range m.Classes {
			m.Mix.Row(u)[z] = 1 / float32(m.Classes)
		}
	}
	return m
}

// EM improves m in place. If fixedItems is set, only the users' mixes move. The history is the
// log-likelihood (eq. 8) before each step.
func EM(ctx context.Context, plan loop.Plan, m Mixture, ratings sparse.Matrix[float32], priors Priors, fixedItems bool) (loop.History, error) {
	const ratingsPerItem = 16 // a block has at least this many, to be worth merging its sums
	// An item has three rows in each: the coefficients of 1, r and r² in its log-density, and the
	// posteriors' sums of 1, r and r².
	densities := factor.NewTable(ratings.Cols, moments*m.Mix.Width)
	sums := make([]float64, len(densities.Data))
	workers := parallel.Recycled(func() *worker {
		return &worker{sums: simd.Make(len(sums)), counts: simd.Make(m.Mix.Width)}
	})
	blocks := parallel.ForTotals(ratings.Rows(), ratingsPerItem*ratings.Cols, ratings.Count)
	return loop.Run(ctx, plan, func(step int) (logLikelihood float64, err error) {
		if step == 0 || !fixedItems {
			m.expand(densities)
		}
		clear(sums)
		work := func(w *worker, lo, hi int) {
			for u := lo; u < hi; u++ {
				items, values := ratings.Row(u)
				w.expect(densities, m.Mix.Row(u), items, values)
				m.setMix(u, w.counts, len(items), priors)
			}
		}
		merge := func(w *worker) {
			for k, v := range w.sums {
				sums[k] += float64(v)
			}
			clear(w.sums)
			logLikelihood += w.logLikelihood
			w.logLikelihood = 0
		}
		err = parallel.Reduce(ctx, blocks, workers(), work, merge)
		if !fixedItems {
			m.maximise(sums, priors)
		}
		return logLikelihood, err
	})
}

// expand writes the logarithm of eq. 6, with the 2 that the paper's print lacks, as a polynomial in r.
func (m Mixture) expand(densities factor.Table) {
	width := m.Mix.Width
	for i := range densities.Rows() {
		row := densities.Row(i)
		for z := range m.Classes {
			mean, variance := m.Means.Row(i)[z], m.Variances.Row(i)[z]
			row[z] = -mean*mean/(2*variance) - float32(math.Log(2*math.Pi*float64(variance))/2)
			row[width+z] = mean / variance
			row[2*width+z] = -1 / (2 * variance)
		}
	}
}

// worker is one thread's share of an E-step.
type worker struct {
	sums          []float32
	counts        []float32 // the current user's expected ratings in each class
	scratch       []float32
	logLikelihood float64
}

// expect is eq. 9 for one user's ratings.
func (w *worker) expect(densities factor.Table, mix []float32, items []int32, ratings []float32) {
	clear(w.counts)
	w.logLikelihood += simd.Gaussians(w.sums, w.counts, densities.Data, mix, items, ratings, &w.scratch)
}

// setMix is eq. 11, with the prior's pseudo-ratings.
func (m Mixture) setMix(u int, counts []float32, ratings int, priors Priors) {
	total := max(float64(ratings)+priors.Mix, 1)
	for z := range m.Classes {
		count := float64(counts[z]) + priors.Mix/float64(m.Classes)
		m.Mix.Row(u)[z] = float32(max(count/total, leastShare))
	}
}

// maximise is eqs. 12 and 13, with the priors' pseudo-ratings.
func (m Mixture) maximise(sums []float64, priors Priors) {
	width := m.Mix.Width
	for i := range m.Means.Rows() {
		row := sums[moments*width*i:]
		counts, firsts, seconds := row[:m.Classes], row[width:], row[2*width:]
		itemMean, itemVariance := pooled(counts, firsts, seconds)
		for z, count := range counts {
			if count+priors.Mean < leastCount {
				continue
			}
			mean := (firsts[z] + priors.Mean*itemMean) / (count + priors.Mean) // eq. 12
			squares := seconds[z] - 2*mean*firsts[z] + mean*mean*count
			variance := (squares + priors.Variance*itemVariance/2) / (count + priors.Variance) // eq. 13
			m.Means.Row(i)[z] = float32(mean)
			m.Variances.Row(i)[z] = float32(max(variance, priors.Floor))
		}
	}
}

// pooled is an item's smoothed mean and variance over all classes.
func pooled(counts, firsts, seconds []float64) (mean, variance float64) {
	n, sum, squares := itemRatings, 0.0, itemRatings
	for z, count := range counts {
		n += count
		sum += firsts[z]
		squares += seconds[z]
	}
	mean = sum / n
	return mean, squares/n - mean*mean
}

// Bytes estimates what Start and EM need.
func Bytes(ratings sparse.Pattern, classes int) float64 {
	const (
		perRating = 12 // a target, and the start's transpose of it
		perUser   = 3  // rows of float32s: the mix, and the start's factors
		perItem   = 20 // μ, σ², three rows of densities, and three of sums in float64 and for each thread
	)
	return perRating*float64(ratings.Len()) + 4*float64(simd.Pad(classes))*float64(perUser*ratings.Rows()+perItem*ratings.Cols)
}
