package next

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/recsys/internal/models/content"
	"github.com/prefbook/prefbook/recsys/internal/models/events"
	"github.com/prefbook/prefbook/recsys/internal/models/topn"
	"github.com/prefbook/prefbook/recsys/internal/numerics/dense"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// tables is all that a log says of its items.
type tables struct {
	fans     []float64 // each item's number of users; 0 if it is unsold
	trend    []float64
	ofItems  []float32 // the itemSignals of each
	selling  float32   // the weight in the mix of what is selling
	again    float64   // the share of picks that are repeats
	links    links
	factors  dense.Matrix // rows of length 1, or 0
	tags     content.Tags
	tagLinks links

	derived
}

// derived follows from the rest of the tables, and is not saved.
type derived struct {
	prior   []float32            // each item's part of the mix for anyone; topn.Never if it is unsold
	staples [2][]int32           // the heads of the two trivial lists
	usual   [itemSignals]float32 // the mean of the sold items' own signals
	sold    []int32
	ofTags  []tagFacts
	fades   [3]fading
}

// tagFacts adds up the sold items that have a tag.
type tagFacts struct{ items, logFans float32 }

// The half-lives, in days, of a pick in the tables between items. It always keeps a lasting share of its weight.
const (
	changing, steady = 15.0, 1e4
	lasting          = 0.02
)

// newTables reads a log, whose picks fade with the half-life lately.
func newTables(ctx context.Context, log Log, tags content.Tags, lately float64, seed uint64) (*tables, error) {
	t := &tables{tags: tags}
	had := t.count(log, lately)
	var err error
	if t.links, err = itemLinks(ctx, log, t.fans, lately); err != nil {
		return nil, err
	}
	if t.tagLinks, err = tagLinks(ctx, tags.Matrix, t.links, t.fans); err != nil {
		return nil, err
	}
	if t.factors, err = factorsOf(ctx, had, seed); err != nil {
		return nil, err
	}
	t.derive(log)
	return t, nil
}

// count fills in what is known of each item by itself, and returns who has had what.
func (t *tables) count(log Log, lately float64) events.Matrix {
	var (
		had     = sparse.Empty[float32](log.Items)
		weights = make([]float32, log.Items)
		picks   = make([]float64, log.Items)
		amounts = make([]float64, log.Items)
		oldest  = make([]int32, log.Items)
		newest  = slices.Repeat([]int32{math.MaxInt32}, log.Items)
	)
	t.fans = make([]float64, log.Items)
	fade := newFading(2 * lately)
	for _, h := range log.Users {
		start := had.Len()
		for _, e := range h.recent() {
			if weights[e.Item] == 0 {
				had.Col = append(had.Col, e.Item)
				t.fans[e.Item]++
			}
			weights[e.Item] = log.weight(e) * (lasting + fade.at(log.age(h, e)))
			picks[e.Item]++
			amounts[e.Item] += float64(log1p(e.Amount))
			oldest[e.Item] = max(oldest[e.Item], log.age(h, e))
			newest[e.Item] = min(newest[e.Item], log.age(h, e))
		}
		slices.Sort(had.Col[start:])
		for _, i := range had.Col[start:] {
			had.Val = append(had.Val, weights[i])
			weights[i] = 0
		}
		had.Append(nil, nil)
	}
	t.again = log.repeatShare()
	t.trend = log.Trend(log.HalfLife())

	// Counts are taken as multiples of their mean, so that they mean the same as the log grows.
	lives := log.halfLives()
	counts := [...][]float64{t.fans, log.Trend(lives[0] / 3), t.trend, log.Trend(lives[1]), log.Trend(lives[2]), log.trend(lives[0], 0.5), log.trend(lives[1], 0.5)}
	t.ofItems = make([]float32, itemSignals*log.Items)
	for n, count := range counts {
		scale := 10 * float64(log.Items) / floats.Sum(count)
		for i, c := range count {
			t.ofItems[itemSignals*i+n] = float32(math.Log2(0.1 + scale*c))
		}
	}
	hottest := slices.Max(t.trend)
	for i, fans := range t.fans {
		if fans == 0 {
			continue
		}
		row := t.ofItems[itemSignals*i:]
		row[itemRecent-itemFans] = float32(math.Log2(tieBreak * t.trend[i] / hottest))
		row[itemRise-itemFans] = row[itemTrend+1-itemFans] - row[itemTrend+3-itemFans]
		row[itemAge-itemFans] = log1p(float32(min(oldest[i], 120)))
		row[itemIdle-itemFans] = log1p(float32(newest[i]))
		row[itemAgain-itemFans] = log1p(float32(10 * (picks[i] - fans + 2*t.again) / (fans + 2)))
		row[itemAmount-itemFans] = float32(amounts[i] / picks[i])
	}
	return had
}

const largestRank = 64

// svdOf is rough, which ranks as well and is far quicker.
func svdOf(users, items, cells int, seed uint64) dense.SVD {
	const cellsPerFactor = 300
	rank := min(largestRank, cells/cellsPerFactor+2, users, items)
	return dense.SVD{Rank: rank, Basis: 2*rank + 64, Seed: seed, Task: "TopN"}
}

// factorsOf gives each item its direction among the leading singular vectors of the normalised table.
func factorsOf(ctx context.Context, had events.Matrix, seed uint64) (dense.Matrix, error) {
	users, items := events.Degrees(had)
	normalised := events.Scaled(had, events.Powers(users, 1, -0.5), events.Powers(items, 1, -0.4))
	svd, err := svdOf(had.Rows(), had.Cols, had.Len(), seed).Of(ctx, dense.Sparse(normalised, nil, nil))
	if err != nil {
		return dense.Matrix{}, err
	}
	factors := dense.New(had.Cols, simd.Pad(len(svd.Values)))
	for i, degree := range items {
		if degree == 0 {
			continue
		}
		row := factors.Row(i)
		for k, value := range svd.Values {
			if value > 0 { // or the vector is arbitrary
				row[k] = svd.V.Row(i)[k]
			}
		}
		normalise(row)
	}
	return factors, nil
}

// normalise gives x the length 1, unless it is next to nothing.
func normalise(x []float32) {
	simd.Scale(1/sqrt(simd.Dot(x, x)+1e-12), x)
}

func (t *tables) derive(log Log) {
	const longestHead = 200
	t.prior = simd.Make(log.Items)
	t.ofTags = make([]tagFacts, t.tags.Cols)
	hottest, commonest := slices.Max(t.trend), slices.Max(t.fans)
	var unsold []int32
	for i, fans := range t.fans {
		if fans == 0 {
			t.prior[i] = topn.Never
			unsold = append(unsold, int32(i))
			continue
		}
		t.sold = append(t.sold, int32(i))
		t.prior[i] = float32(math.Sqrt(0.9*t.trend[i]/hottest + 0.1*fans/commonest))
		simd.Axpy(1, t.ofItems[itemSignals*i:][:itemSignals], t.usual[:])
		for _, tag := range t.tags.Columns(i) {
			t.ofTags[tag].items++
			t.ofTags[tag].logFans += t.ofItems[itemSignals*i]
		}
	}
	simd.Scale(1/float32(len(t.sold)), t.usual[:])
	for k, counts := range [][]float64{t.trend, t.fans} {
		for _, e := range topn.Of(longestHead, counts, unsold) {
			t.staples[k] = append(t.staples[k], e.Item)
		}
	}
	t.links.total()
	t.tagLinks.total()
	for n, halfLife := range log.halfLives() {
		t.fades[n] = newFading(halfLife)
	}
}
