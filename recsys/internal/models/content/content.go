// Package content compares items by their tags, which is all that can be done for one that nobody has had.
package content

import (
	"context"
	"math"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/models/topn"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// Tags is items × tags, in tf-idf rows of length 1.
type Tags struct{ sparse.Matrix[float32] }

// Weigh gives each tag the log of its rarity. One that only one item has links nothing, and is dropped.
func Weigh(tags sparse.Pattern) Tags {
	counts := tags.ColumnCounts()
	weighed := sparse.Empty[float32](max(tags.Cols, 1))
	for i := range tags.Rows() {
		kept := slices.DeleteFunc(slices.Clone(tags.Columns(i)), func(tag int32) bool { return counts[tag] == 1 })
		weights := make([]float32, len(kept))
		squares := 0.0
		for k, tag := range kept {
			rarity := math.Log(float64(tags.Rows()+1) / float64(counts[tag]))
			weights[k] = float32(rarity)
			squares += rarity * rarity
		}
		for k := range weights {
			weights[k] /= float32(math.Sqrt(squares))
		}
		weighed.Append(kept, weights)
	}
	return Tags{weighed}
}

// To returns the function that gives an item's mean cosine to the given ones.
func (t Tags) To(items ...int32) func(item int32) float64 {
	mean := make([]float32, t.Cols)
	for _, i := range items {
		tags, weights := t.Row(int(i))
		for k, tag := range tags {
			mean[tag] += weights[k] / float32(len(items))
		}
	}
	return func(item int32) (cosine float64) {
		tags, weights := t.Row(int(item))
		for k, tag := range tags {
			cosine += float64(mean[tag] * weights[k])
		}
		return min(cosine, 1)
	}
}

// Similarities writes the cosine of tags wherever the item, or the other, is unsold.
func (t Tags) Similarities(item int, isSold func(item int) bool, out []float64) {
	cosine := t.To(int32(item))
	for j := range out {
		if !isSold(item) || !isSold(j) {
			out[j] = cosine(int32(j))
		}
	}
}

// Widened is a model's engine, with unsold items after its own. Nothing says how one of those compares with
// a sold item, so its score is its mean cosine to the user's items, less Gap.
type Widened struct {
	Sold   scoring.Model
	Tags   Tags
	basket []int32
}

// Gap puts the unsold after any item that is worth offering.
const Gap = 2

func (w Widened) isSold(item int) bool { return item < w.Sold.Items.Len() }

// Score implements scoring.Engine.
func (w Widened) Score(user int, items []int32, out []float64) {
	known := slices.DeleteFunc(slices.Clone(items), func(i int32) bool { return i == ids.Unknown || !w.isSold(int(i)) })
	scores := make([]float64, len(known))
	w.Sold.Engine.Score(user, known, scores)
	had := w.basket
	if user != ids.Unknown {
		had = slices.Concat(w.Sold.Columns(user), had)
	}
	cosine := w.Tags.To(had...)
	for k, i := range items {
		switch {
		case i == ids.Unknown:
			out[k] = -Gap
		case w.isSold(int(i)):
			out[k], scores = scores[0], scores[1:]
		default:
			out[k] = cosine(i) - Gap
		}
	}
}

// Top implements scoring.Ranker.
func (w Widened) Top(ctx context.Context, q topn.Query) ([][]topn.Entry, error) {
	if w.isSold(int(slices.Max(q.Candidates))) {
		return scoring.Top(ctx, w.Sold.Engine, q)
	}
	return scoring.TopByScore(ctx, w, q)
}

// After implements scoring.Follower. The engine of Sold must be a scoring.BasketScorer.
func (w Widened) After(basket []int32) scoring.Engine {
	w.basket = basket
	w.Sold = w.Sold.After(slices.DeleteFunc(slices.Clone(basket), func(i int32) bool { return !w.isSold(int(i)) }))
	return w
}

// Similarities implements scoring.ItemComparer.
func (w Widened) Similarities(item int, out []float64) {
	if w.isSold(item) {
		w.Sold.Similarities(item, out[:w.Sold.Items.Len()])
	}
	w.Tags.Similarities(item, w.isSold, out)
}
