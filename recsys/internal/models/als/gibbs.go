package als

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// chain is the state of the Gibbs sampler of Salakhutdinov & Mnih 2008. It adds to theirs biases,
// priors that follow who rated what, and a noise level for each user.
type chain struct {
	users, items               *side
	userFeatures, itemFeatures factor.Table
	inverseSigma               []float32 // for each user, one over the standard deviation of their noise
	noise                      float64   // the variance of a typical user's noise
	seed                       uint64
	random                     *rand.Rand
}

const (
	noiseRatings = 30   // pseudo-ratings that hold a user's noise near the typical one
	startNoise   = 0.5  // a variance, where the ratings' is 1
	leastNoise   = 0.01 // lest ratings that fit exactly stop the chain
	startFactors = 0.2  // their standard deviation
)

// newChain also returns what gives new users their features.
func newChain(ctx context.Context, shape Shape, ratings sparse.Matrix[float32], seed uint64) (*chain, Featuriser, error) {
	random := rand.New(rand.NewPCG(seed, 0))
	byItem := ratings.Transpose()
	c := &chain{
		users:        newSide(shape, ratings, shape.randomTable(ratings.Rows(), startFactors, random)),
		items:        newSide(shape, byItem, shape.randomTable(ratings.Cols, startFactors, random)),
		inverseSigma: slices.Repeat([]float32{float32(1 / math.Sqrt(startNoise))}, ratings.Rows()),
		noise:        startNoise,
		seed:         seed,
		random:       random,
	}
	ofUsers, ofItems, err := learnFeaturisers(ctx, ratings.Pattern, byItem.Pattern, random)
	if err != nil {
		return nil, ofUsers, err
	}
	c.userFeatures, err = ofUsers.features(ctx, ratings.Pattern)
	if err != nil {
		return nil, ofUsers, err
	}
	c.itemFeatures, err = ofItems.features(ctx, byItem.Pattern)
	discountRare(c.itemFeatures, byItem.Pattern)
	return c, ofUsers, err
}

// Gibbs runs the sampler, and keeps the given number of samples, evenly spaced over the last three
// quarters of its steps. The history is minus the mean squared error of each step's draw.
func Gibbs(ctx context.Context, plan loop.Plan, ratings sparse.Matrix[float32], rank, samples int, seed uint64) (*Posterior, loop.History, error) {
	shape := Shape{Rank: rank, Biases: true}
	c, featuriser, err := newChain(ctx, shape, ratings, seed)
	if err != nil {
		return nil, loop.History{}, err
	}
	p := &Posterior{
		Shape:      shape,
		Users:      factor.NewTable(ratings.Rows(), samples*shape.Width()),
		Items:      factor.NewTable(ratings.Cols, samples*shape.Width()),
		Featuriser: featuriser,
	}
	stride := max(plan.Steps*3/4/samples, 1)
	history, err := loop.Run(ctx, plan, func(step int) (float64, error) {
		var keep *Posterior
		if left := plan.Steps - 1 - step; left%stride == 0 && left/stride < samples {
			keep = p
		}
		if err := c.drawItems(ctx, step, keep); err != nil {
			return 0, err
		}
		squares, err := c.drawUsers(ctx, step, keep)
		meanSquare := squares / float64(ratings.Len())
		c.noise = max(meanSquare, leastNoise)
		return -meanSquare, err
	})
	p.Noise = c.noise
	return p, history, err
}

// drawItems draws the items given the users. If keep is not nil, it gets them as its next sample.
func (c *chain) drawItems(ctx context.Context, step int, keep *Posterior) error {
	population, err := drawPopulation(c.items, c.itemFeatures, c.random)
	if err != nil {
		return err
	}
	_, err = c.items.each(ctx, func(w *worker, i int) float64 {
		raters, targets := c.items.ratings.Row(i)
		for k, u := range raters {
			w.scales[k] = c.inverseSigma[u]
		}
		population.solve(w, c.itemFeatures.Row(i), c.users.table, raters, targets, w.scales)
		c.perturb(w, c.items, i, 2*step)
		if keep != nil {
			copy(keep.Items.Row(i)[len(keep.Populations)*keep.Width():], c.items.table.Row(i))
		}
		return 0
	})
	return err
}

// drawUsers draws the users and their noise given the items, and returns the squared error. If keep
// is not nil, it gets the users' means, which are less noisy than their draws.
func (c *chain) drawUsers(ctx context.Context, step int, keep *Posterior) (float64, error) {
	population, err := drawPopulation(c.users, c.userFeatures, c.random)
	if err != nil {
		return 0, err
	}
	if keep != nil {
		keep.Populations = append(keep.Populations, population)
	}
	return c.users.each(ctx, func(w *worker, u int) float64 {
		rated, targets := c.users.ratings.Row(u)
		population.solve(w, c.userFeatures.Row(u), c.items.table, rated, targets, w.sameScale(len(rated), c.inverseSigma[u]))
		if keep != nil {
			keep.keepUser(keep.Users.Row(u), len(keep.Populations)-1, w.x)
		}
		c.perturb(w, c.users, u, 2*step+1)
		errors := c.users.score(w, u, c.items.table)
		simd.Axpy(-1, targets, errors)
		squares := float64(simd.Dot(errors, errors))
		precision := distuv.Gamma{Alpha: (noiseRatings + float64(len(rated))) / 2, Beta: (noiseRatings*c.noise + squares) / 2, Src: &w.source}
		c.inverseSigma[u] = float32(math.Sqrt(precision.Rand()))
		return squares
	})
}

// perturb turns the mean in w.x into a draw, and stores it. Each row has a random stream of its own.
func (c *chain) perturb(w *worker, s *side, row, half int) {
	const halfMixer, rowMixer = 0x9e3779b97f4a7c15, 0xbf58476d1ce4e5b9 // SplitMix64's, to set near seeds far apart
	w.source.Seed(c.seed+uint64(half+1)*halfMixer, uint64(row)*rowMixer)
	for j := range s.Unknowns() {
		w.noise[j] = float32(w.random.NormFloat64())
	}
	w.Perturb(w.noise)
	for j, noise := range w.noise[:s.Unknowns()] {
		w.x[j] += noise
	}
	s.hold(s.table.Row(row), w.x)
}
