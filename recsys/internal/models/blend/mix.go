package blend

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/tune"
	"github.com/prefbook/prefbook/recsys/internal/models/events"
)

// tieBreak is a share of popularity that only orders the items of which a model knows nothing.
const tieBreak = 0.001

// mixer judges mixtures in which each model, at the usual size of its scores, has a share.
type mixer struct {
	pool  pool
	sizes []Curve
}

func newMixer(p pool, models int, grows bool) mixer {
	m := mixer{pool: p}
	for k := range models {
		m.sizes = append(m.sizes, p.sizeOf(k, grows))
	}
	return m
}

func (m mixer) curves(short, long []float64) []Curve {
	curves := slices.Clone(m.sizes)
	for k := range curves {
		curves[k].Short = short[k]
		curves[k].Long = long[k]
	}
	return curves
}

func (m mixer) judge(ctx context.Context, shares []float64) tune.Gains {
	return m.pool.judge(ctx, m.curves(shares, shares))
}

// even gives popularity a share, and the other models equal parts of the rest.
func (m mixer) even(popularity float64) []float64 {
	others := len(m.sizes) - 1
	return append(slices.Repeat([]float64{(1 - popularity) / float64(others)}, others), popularity)
}

// shrink finds the even mixture that is surest to beat popularity. Where the models know nothing, that is
// next to popularity itself. Models that beat it alone only break ties by it, unless a larger share beats that.
func (m mixer) shrink(ctx context.Context, record *tune.Record) []float64 {
	shares := []float64{1, 0.9, 0.75, 0.5, 0.25, 0.1, tieBreak}
	var gains []tune.Gains
	for _, share := range shares {
		gains = append(gains, m.judge(ctx, m.even(share)))
		record.Add(fmt.Sprintf("%.0f%% popularity", 100*share), gains[len(gains)-1].Mean())
	}
	best, plain, others := tune.Surest(gains...), len(shares)-1, len(shares)-1
	if gains[plain].Lead(gains[0], others) > 0 && gains[best].Lead(gains[plain], others) == 0 {
		best = plain
	}
	return m.even(min(shares[best], 0.99))
}

// ascend moves one model's share at a time, wherever that gains more than a standard error.
func (m mixer) ascend(ctx context.Context, shares []float64) []float64 {
	gains := m.judge(ctx, shares)
	last := len(shares) - 1
	for _, step := range []float64{0.4, 0.4, 0.2, 0.1} {
		for k := range shares {
			for _, move := range []float64{-step, step} {
				tried := slices.Clone(shares)
				tried[k] = max(tried[k]+move, 0)
				tried[last] = max(tried[last], tieBreak)
				floats.Scale(1/floats.Sum(tried), tried)
				triedGains := m.judge(ctx, tried)
				if triedGains.Beats(gains) {
					shares, gains = tried, triedGains
					break
				}
			}
		}
	}
	// A model with next to no share is not worth fitting.
	negligible := 0.02 * slices.Max(shares[:last])
	for k, share := range shares[:last] {
		if share < negligible {
			shares[k] = 0
		}
	}
	return shares
}

// Mixture is the weights of some models and, last, of the share of users who have an item.
type Mixture struct {
	Curves []Curve
	Gains  tune.Gains
}

// Mix finds the best mixture of models of the holdout's Train, for short histories and for the others.
func Mix(ctx context.Context, h tune.Holdout, seed uint64, models []*events.Model) (Mixture, error) {
	const (
		longestShort = 6   // midway from ShortLength to LongLength, in logarithms
		fewestCases  = 100 // of one length, for it to have a mixture of its own
	)
	p, err := withBaskets(h, models[0].Weighing, seed).pool(ctx, models)
	if err != nil {
		return Mixture{}, err
	}
	all := newMixer(p, len(models)+1, true)
	shares := func(short bool) []float64 {
		band := all
		band.pool = slices.DeleteFunc(slices.Clone(p), func(c pooled) bool { return (c.length <= longestShort) != short })
		if len(band.pool) < fewestCases {
			band = all
		}
		return band.ascend(ctx, band.shrink(ctx, new(tune.Record)))
	}
	curves := all.curves(shares(true), shares(false))
	return Mixture{curves, p[:len(h.Users)].judge(ctx, curves)}, ctx.Err()
}
