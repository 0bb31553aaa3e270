package plpa

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/prefbook/prefbook/recsys/internal/data/prefs"
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
)

// Priors keep the estimates finite, and let a model have many classes without overfitting.
type Priors struct {
	Spread  float32 // the precision of an item's log γ in a class, about its mean over the classes
	Quality float32 // the precision of that mean, about what the item's popularity suggests
	Mix     float32 // pseudo-counts of pairs that each user has, spread evenly over the classes
}

// Adam's rates.
const (
	logitRate    = 0.2  // in the logits of P(z|u)
	logSigmaRate = 0.15 // in the logarithm of log γ's standard deviation
	coldMeanRate = 0.5  // in the mean of log γ, from a random start
	warmMeanRate = 0.2  // the same, from a factorisation
)

// startNoise is the standard deviation of a random start, in log γ and in the logits.
const startNoise = 0.1

// parameters is a table that Adam moves.
type parameters struct {
	factor.Table
	moments []float32
}

func newParameters(rows, classes int, start func() float64) parameters {
	p := parameters{factor.NewTable(rows, classes), simd.Make(2 * rows * simd.Pad(classes))}
	for r := range rows {
		for z := range classes {
			p.Row(r)[z] = float32(start())
		}
	}
	return p
}

func (p parameters) ascend(r int, gradient []float32, rate float32) {
	simd.Adam(p.Row(r), gradient, p.moments[2*r*p.Width:], rate)
}

// ascent fits a mixture by gradient. The E-step's totals are also the gradient of the likelihood, so
// a step costs what an EM sweep of the same pairs does, but with momentum far fewer are needed.
type ascent struct {
	Mixture
	priors Priors
	source prefs.Source
	seed   uint64
	logits parameters
	items  *posterior // nil if γ is fixed
}

// FitWithPriors fits a mixture: each user's most probable mix, and each log γ's posterior mean.
// audience counts each item's users. The history estimates the variational bound, up to a constant.
func FitWithPriors(ctx context.Context, plan loop.Plan, source prefs.Source, audience []int, classes int, priors Priors, seed uint64) (Mixture, loop.History, error) {
	users, items := source.Size()
	random := rand.New(rand.NewPCG(seed, 0))
	a := ascent{Mixture: newMixture(users, items, classes), priors: priors, source: source, seed: seed}
	a.logits = newParameters(users, classes, func() float64 { return startNoise * random.NormFloat64() })
	a.items = newPosterior(a.Mixture, audience, priors, random)
	if sampled, ok := source.(prefs.Sampled); ok {
		if err := a.items.startFrom(ctx, sampled.Orders, seed); err != nil {
			return a.Mixture, loop.History{}, err
		}
	}
	a.items.useMeans()
	history, err := a.run(ctx, plan)
	a.items.useMeans()
	return a.Mixture, history, err
}

// A fit sees noisy draws of γ, and a fold-in only their means, which would make it too sure of a user's
// classes. So it takes a power of γ, and a stronger prior.
const (
	foldInPower = 0.7
	foldInPrior = 2
)

func tempered(gamma factor.Table) factor.Table {
	t := factor.NewTable(gamma.Rows(), gamma.Width)
	for k, value := range gamma.Data {
		t.Data[k] = float32(foldInPower * math.Log(float64(value)))
	}
	simd.Exp(t.Data, t.Data)
	return t
}

// FoldIn finds the mixes of new users, with the items' strengths held fixed.
func FoldIn(ctx context.Context, plan loop.Plan, source prefs.Source, m Mixture, priors Priors, seed uint64) (factor.Table, error) {
	users, _ := source.Size()
	m.Mix = factor.NewTable(users, m.Classes)
	m.Gamma = tempered(m.Gamma)
	priors.Mix *= foldInPrior
	a := ascent{Mixture: m, priors: priors, source: source, seed: seed}
	a.logits = newParameters(users, m.Classes, func() float64 { return 0 })
	_, err := a.run(ctx, plan)
	return m.Mix, err
}

// gradientWorker is one thread's share of a step.
type gradientWorker struct {
	pairs     prefs.List
	gradient  []float32 // items × classes, in log γ
	counts    []float32 // the current user's expected pairs in each class
	objective float64
}

// schedule scales Adam's rates. It falls to nothing over the last two thirds of the steps, which
// averages the sampling noise away.
func schedule(step, steps int) float32 {
	left := 1 - float64(step)/float64(steps)
	return simd.AdamRate(min(1, 1.5*left), step)
}

func (a *ascent) run(ctx context.Context, plan loop.Plan) (loop.History, error) {
	const pairsPerItem = 32 // a block has at least this many, to be worth merging its gradient
	users, items := a.source.Size()
	for u := range users {
		a.softmax(u)
	}
	blocks := parallel.ForTotals(users, pairsPerItem*items, a.source.Cost)
	workers := parallel.Recycled(func() *gradientWorker {
		return &gradientWorker{gradient: simd.Make(len(a.Gamma.Data)), counts: simd.Make(a.Mix.Width)}
	})
	return loop.Run(ctx, plan, func(step int) (objective float64, err error) {
		rate := schedule(step, plan.Steps)
		work := func(w *gradientWorker, lo, hi int) {
			random := rand.NewPCG(a.seed, uint64(step)<<32|uint64(lo))
			for u := lo; u < hi; u++ {
				a.source.Draw(u, random, &w.pairs)
				w.objective += w.pairs.Expect(a.Gamma.Data, a.Mix.Row(u), w.gradient, w.counts) // eq. 19
				w.objective += a.updateUser(u, w.counts, rate)
			}
		}
		merge := func(w *gradientWorker) {
			objective += w.objective
			w.objective = 0
			if a.items != nil {
				simd.Axpy(1, w.gradient, a.items.gradient.Data)
				clear(w.gradient)
			}
		}
		err = parallel.Reduce(ctx, blocks, workers(), work, merge)
		if err != nil || a.items == nil {
			return objective, err
		}
		logPrior, err := a.items.update(ctx, step, rate)
		return objective + logPrior, err
	})
}

// updateUser takes a step in the logits of P(z|u), clears counts, and returns the user's log-prior.
func (a *ascent) updateUser(u int, counts []float32, rate float32) (logPrior float64) {
	pseudoCount := a.priors.Mix / float32(a.Classes)
	var total, logs float32
	for z, logit := range a.logits.Row(u)[:a.Classes] {
		counts[z] += pseudoCount
		total += counts[z]
		logs += logit
	}
	simd.Axpy(-total, a.Mix.Row(u), counts) // the gradient, which is zero just where eq. 21 holds
	a.logits.ascend(u, counts, logitRate*rate)
	clear(counts)
	a.softmax(u)
	return float64(pseudoCount * logs)
}

// softmax sets a user's mix from their logits, and shifts those to be its logarithm.
func (a *ascent) softmax(u int) {
	mix, logits := a.Mix.Row(u), a.logits.Row(u)
	simd.Exp(mix, logits)
	clear(mix[a.Classes:])
	var total float32
	for _, share := range mix {
		total += share
	}
	simd.Scale(1/total, mix)
	shift := float32(math.Log(float64(total)))
	for z := range a.Classes {
		logits[z] -= shift
	}
}
