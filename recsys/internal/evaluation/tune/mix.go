package tune

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/recsys/internal/models/blend"
	"github.com/prefbook/prefbook/recsys/internal/models/events"
)

// tieBreak is a share of popularity that only orders the items of which a model knows nothing.
const tieBreak = 0.001

// mixer judges mixtures in which each model, at the usual size of its scores, has a share.
type mixer struct {
	pool  pool
	sizes []blend.Curve
}

func newMixer(p pool, models int, grows bool) mixer {
	m := mixer{pool: p}
	for k := range models {
		m.sizes = append(m.sizes, p.sizeOf(k, grows))
	}
	return m
}

func (m mixer) curves(short, long []float64) []blend.Curve {
	curves := slices.Clone(m.sizes)
	for k := range curves {
		curves[k].Short = short[k]
		curves[k].Long = long[k]
	}
	return curves
}

func (m mixer) judge(ctx context.Context, shares []float64) Gains {
	return m.pool.judge(ctx, m.curves(shares, shares))
}

// even gives popularity a share, and the other models equal parts of the rest.
func (m mixer) even(popularity float64) []float64 {
	others := len(m.sizes) - 1
	return append(slices.Repeat([]float64{(1 - popularity) / float64(others)}, others), popularity)
}

// shrink finds the even mixture that is surest to beat popularity: the one with the highest gain over
// it, less some standard errors. Where the models know nothing, that is next to popularity itself.
// Models that plainly beat popularity only break ties by it, unless a larger share plainly beats that.
func (m mixer) shrink(ctx context.Context) []float64 {
	const caution = 1.5
	baseline := m.judge(ctx, m.even(1))
	best, bestGains := 0.99, baseline
	for _, share := range []float64{0.9, 0.75, 0.5, 0.25, 0.1} {
		gains := m.judge(ctx, m.even(share))
		if gains.over(baseline, caution) > bestGains.over(baseline, caution) {
			best, bestGains = share, gains
		}
	}
	plain := m.judge(ctx, m.even(tieBreak))
	if plain.over(baseline, 3) > 0 && bestGains.over(plain, 2) <= 0 {
		best = tieBreak
	}
	return m.even(best)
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

// Prior finds the events.Model.Prior that keeps a model from losing to popularity.
func (c Cases) Prior(ctx context.Context, m *events.Model) (float32, error) {
	p, err := c.pool(ctx, []*events.Model{m})
	if err != nil {
		return 0, err
	}
	mix := newMixer(p, 2, false)
	shares := mix.shrink(ctx)
	curves := mix.curves(shares, shares)
	return float32(curves[1].At(1) / curves[0].At(1)), ctx.Err()
}

// Mixture is the weights of some models and, last, of the share of users who have an item.
type Mixture struct {
	Curves []blend.Curve
	Gains  Gains
}

// Mix finds the best mixture of models for the cases with short histories, and for the others.
func (c Cases) Mix(ctx context.Context, models []*events.Model) (Mixture, error) {
	const (
		longestShort = 6   // midway from blend.ShortLength to blend.LongLength, in logarithms
		fewestCases  = 100 // of one length, for it to have a mixture of its own
	)
	p, err := c.pool(ctx, models)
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
		return band.ascend(ctx, band.shrink(ctx))
	}
	curves := all.curves(shares(true), shares(false))
	return Mixture{curves, p.judge(ctx, curves)}, ctx.Err()
}
