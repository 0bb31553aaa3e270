package blend

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/metrics"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/tune"
	"github.com/prefbook/prefbook/recsys/internal/models/events"
	"github.com/prefbook/prefbook/recsys/internal/models/topn"
	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
)

// poolDepth is how far down each model's list a mixture's best items are looked for.
const poolDepth = 2 * tune.Depth

// cases are people to make lists for.
type cases struct {
	known   events.Values // what a model is told of each
	wanted  events.Values // what their lists should have
	repeats bool
}

func always(int) bool { return true }

func casesOf(h tune.Holdout) cases {
	return cases{h.Train.ByUser.Where(h.Users, always), h.Wanted.Where(ids.Every(len(h.Users)), always), h.Scheme.Repeats}
}

// withBaskets adds cases of someone who is known only by a short basket. It is drawn from a user's hidden
// items, so that no model has seen it beside the rest of their items, which are wanted. That would look back
// in time, so a holdout in order has only its own users, among whom short histories are as common as they will be.
func withBaskets(h tune.Holdout, w events.Weighing, seed uint64) cases {
	const mostBaskets = 2000
	all := casesOf(h)
	if h.Scheme.InOrder() {
		return all
	}
	own := all
	random := rand.New(rand.NewPCG(seed, 2))
	for _, c := range random.Perm(len(h.Users)) {
		_, values := own.known.Row(c)
		if all.known.Rows() == len(h.Users)+mostBaskets || own.wanted.Count(c) < ShortLength || !slices.ContainsFunc(values, w.Wanted) {
			continue
		}
		row := []int32{int32(c)}
		basket := random.Perm(own.wanted.Count(c))[:ShortLength]
		all.known.Append(own.wanted.Where(row, func(k int) bool { return slices.Contains(basket, k-own.wanted.Start[c]) }).Row(0))
		all.wanted.Append(own.known.Where(row, func(k int) bool { return w.Wanted(own.known.Val[k]) }).Row(0))
	}
	return all
}

// pool holds, for each case, several models' scores of the items that any of them puts near the top.
// A mixture is then judged without asking the models again. The last model is popularity.
type pool []pooled

type pooled struct {
	length, wanted int
	scores         [][]float32 // model × item, padded to whole lines
	items          int
	hits           []int     // the places of the wanted items
	sizes          []float64 // each model's root mean square over its own list
}

func (c cases) pool(ctx context.Context, models []*events.Model) (pool, error) {
	models = append(slices.Clone(models), events.Popular(models[0].Popularity))
	p := make(pool, c.known.Rows())
	candidates := make([][]int32, len(p))
	query := topn.Query{N: poolDepth, Users: ids.Every(len(p)), Seen: c.known.Pattern, Candidates: ids.Every(c.known.Cols), Repeats: c.repeats}
	for k, m := range models {
		m, err := m.For(ctx, c.known)
		if err != nil {
			return nil, err
		}
		lists, err := m.Top(ctx, query)
		if err != nil {
			return nil, err
		}
		models[k] = m
		for n, list := range lists {
			squares := 0.0
			for _, e := range list {
				candidates[n] = append(candidates[n], e.Item)
				squares += e.Score * e.Score
			}
			p[n].sizes = append(p[n].sizes, math.Sqrt(squares/float64(max(len(list), 1))))
		}
	}
	return p, parallel.Each(ctx, parallel.Even(len(p), 16), func(lo, hi int) {
		for n := lo; n < hi; n++ {
			slices.Sort(candidates[n])
			p[n].fill(c, n, slices.Compact(candidates[n]), models)
		}
	})
}

func (p *pooled) fill(c cases, n int, items []int32, models []*events.Model) {
	p.length = c.known.Count(n)
	p.wanted = c.wanted.Count(n)
	p.items = len(items)
	for place, i := range items {
		if _, found := c.wanted.Find(n, i); found {
			p.hits = append(p.hits, place)
		}
	}
	if p.hits == nil { // no mixture gains anything
		return
	}
	scores := make([]float64, len(items))
	for _, m := range models {
		m.Score(n, items, scores)
		row := make([]float32, simd.Pad(len(items)))
		for place, score := range scores {
			row[place] = float32(score)
		}
		p.scores = append(p.scores, row)
	}
}

// sizeOf finds the Size and Growth of a model's scores, by a regression of their logarithms. Growth
// stays 0 unless grows is set.
func (p pool) sizeOf(model int, grows bool) Curve {
	const smallest = 1e-20 // a smaller score counts as none
	var lengths, sizes []float64
	for _, c := range p {
		if c.sizes[model] > smallest {
			lengths = append(lengths, math.Log(float64(c.length)))
			sizes = append(sizes, math.Log(c.sizes[model]))
		}
	}
	if len(sizes) == 0 {
		return Curve{Size: 1}
	}
	growth := 0.0
	if grows && slices.Min(lengths) < slices.Max(lengths) {
		_, growth = stat.LinearRegression(lengths, sizes, nil, false)
		growth = min(max(growth, 0), 1)
	}
	return Curve{Size: math.Exp(stat.Mean(sizes, nil) - growth*stat.Mean(lengths, nil)), Growth: growth}
}

// judge measures the mixture with the given curves, one for each model.
func (p pool) judge(ctx context.Context, curves []Curve) tune.Gains {
	gains := make(tune.Gains, len(p))
	newSums := func() []float32 { return simd.Make(simd.Pad(len(curves) * poolDepth)) }
	// If ctx ends this early, the search's caller reports it.
	_ = parallel.For(ctx, parallel.Even(len(p), 128), newSums, func(sums []float32, lo, hi int) {
		var ranks []int
		for n := lo; n < hi; n++ {
			c := &p[n]
			if c.hits == nil {
				continue
			}
			clear(sums)
			for k, scores := range c.scores {
				simd.Axpy(float32(curves[k].At(c.length)), scores, sums)
			}
			ranks = ranks[:0]
			for _, hit := range c.hits {
				ranks = append(ranks, rankOf(sums[:c.items], hit))
			}
			slices.Sort(ranks)
			gains[n] = metrics.Hits{Positions: ranks, Relevant: c.wanted}.NDCG(tune.Depth)
		}
	})
	return gains
}

// rankOf counts the scores that come before the one at a place. Ties go to the earlier place.
func rankOf(scores []float32, place int) (rank int) {
	own := scores[place]
	for _, score := range scores[:place] {
		rank += count(score >= own)
	}
	for _, score := range scores[place:] {
		rank += count(score > own)
	}
	return rank
}

// count compiles to no branch.
func count(b bool) int {
	if b {
		return 1
	}
	return 0
}
