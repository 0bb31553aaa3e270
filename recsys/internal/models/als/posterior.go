package als

import (
	"context"
	"math"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// Posterior is what Bayesian matrix factorisation keeps of its chain. A row of either table holds
// one stretch for each sample, so that a dot product adds up the samples' predictions.
type Posterior struct {
	Shape
	Users, Items factor.Table
	Populations  []Population // the users', in each sample
	Featuriser   Featuriser   // the users'
	Noise        float64      // the variance of a typical user's ratings about the model
}

func (p *Posterior) keepUser(row []float32, sample int, x []float32) {
	stretch := row[sample*p.Width():]
	copy(stretch, x[:p.Unknowns()])
	stretch[p.Unknowns()] = 1
}

// solveUsers solves each user's problem in each sample, and calls visit with the answer in w.x.
func (p *Posterior) solveUsers(ctx context.Context, users *side, visit func(w *worker, u, sample int, items factor.Table)) error {
	features, err := p.Featuriser.features(ctx, users.ratings.Pattern)
	items := factor.NewTable(p.Items.Rows(), p.Width())
	inverseSigma := float32(1 / math.Sqrt(p.Noise))
	for sample := 0; sample < len(p.Populations) && err == nil; sample++ {
		for i := range items.Rows() {
			copy(items.Row(i), p.Items.Row(i)[sample*p.Width():])
		}
		_, err = users.each(ctx, func(w *worker, u int) float64 {
			rated, targets := users.ratings.Row(u)
			p.Populations[sample].solve(w, features.Row(u), items, rated, targets, w.sameScale(len(rated), inverseSigma))
			visit(w, u, sample, items)
			return 0
		})
	}
	return err
}

// FoldIn finds new users' rows: their mean in each sample.
func (p *Posterior) FoldIn(ctx context.Context, ratings sparse.Matrix[float32]) (factor.Table, error) {
	rows := factor.NewTable(ratings.Rows(), p.Items.Width)
	return rows, p.solveUsers(ctx, newSide(p.Shape, ratings, factor.Table{}), func(w *worker, u, sample int, _ factor.Table) {
		p.keepUser(rows.Row(u), sample, w.x)
	})
}

// Influences is what each of a user's ratings adds to their score for an item, summed over the samples.
func (p *Posterior) Influences(item int, rated []int32, targets []float32) []float64 {
	user, _ := loneUser(p.Shape, p.Items.Rows(), rated, targets)
	parts := make([]float64, len(rated))
	_ = p.solveUsers(context.Background(), user, func(w *worker, _, _ int, items factor.Table) { // only cancelling can fail it
		w.influences(p.Shape, items, item, rated, targets, w.scales, parts)
	})
	return parts
}

// Persist saves or loads what a fold-in needs, but for the shape and the items.
func (p Posterior) Persist(a *store.Archive) *Posterior {
	p.Populations = slices.Clone(p.Populations) // p is a copy, since others may be using the model that is saved
	for s := range p.Populations {
		population := &p.Populations[s]
		population.NaturalMean.Width = p.Width()
		a.Float32s("precision", (*[]float32)(&population.Precision), p.Width()*p.Width())
		a.Float32s("pulls", &population.NaturalMean.Data, FeatureWidth*p.Width())
	}
	p.Featuriser.Axes.Width = FeatureWidth
	a.Float32s("axes", &p.Featuriser.Axes.Data, p.Items.Rows()*FeatureWidth)
	a.Int("fewest", &p.Featuriser.Fewest, 1, math.MaxInt32)
	a.Int("most", &p.Featuriser.Most, p.Featuriser.Fewest, math.MaxInt32)
	a.Float64("noise", &p.Noise)
	a.Require(p.Noise > 0, "the noise is not positive")
	return &p
}
