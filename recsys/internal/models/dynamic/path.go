package dynamic

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/interp"

	"github.com/prefbook/prefbook/recsys/internal/models/bt"
)

// Point is a player's strength at one time, above the mean of those in their group who were playing then.
type Point struct {
	Item             int32
	Time             int64
	Strength, Margin float64 // the margin is half the width of its 95% interval
}

// HasIntervals is false for Elo's rule.
func (m *Model) HasIntervals() bool { return m.filter.K == 0 }

// Paths lists each item's strength at every time that it played, in the light of all the games, later ones too.
func (m *Model) Paths(items []int32) (points []Point) {
	const checkpoints = 200 // at which the levels are found; they change slowly
	total := 0
	for _, b := range m.batches {
		total += b.Len()
	}
	places := slices.Repeat([]int{-1}, len(m.links))
	for place, i := range items {
		places[i] = place
	}
	groups := m.Groups()
	beliefs := make([][]player, len(items))
	var times []float64
	levels := make([][]float64, len(items))
	then := m.blank()
	learnt := 0
	m.replay(then, math.MaxInt64, func(b *batch, k int) {
		first, second := b.Sides(k)
		for _, side := range [2][]int32{first, second} {
			for _, i := range side {
				if place := places[i]; place >= 0 {
					beliefs[place] = withLatest(beliefs[place], then.filter.players[i], func(p player) bool { return p.time == then.Latest })
				}
			}
		}
		learnt++
		if (total-learnt)%(1+total/checkpoints) > 0 {
			return
		}
		times = withLatest(times, float64(then.Latest), func(time float64) bool { return time == float64(then.Latest) })
		strengths, _ := then.strengthsAt(then.Latest)
		means := append(then.levels(groups[:len(strengths)], strengths, then.stopped()), make([]float64, len(groups))...)
		for place, i := range items {
			levels[place] = append(levels[place][:len(times)-1], means[groups[i]])
		}
	})
	multiple := bt.Multiple(1)
	for place, i := range items {
		var level interp.PiecewiseLinear
		_ = level.Fit(append(times, math.MaxFloat64), append(levels[place], levels[place][len(times)-1])) // it never returns an error
		m.filter.smooth(beliefs[place])
		for _, p := range beliefs[place] {
			strength := p.strength()
			margin := multiple * math.Sqrt(strength.variance+m.sharedBy(int(i)))
			points = append(points, Point{Item: i, Time: p.time, Strength: strength.mean - level.Predict(float64(p.time)), Margin: margin})
		}
	}
	return points
}

// withLatest appends a value, in place of the last if that is outdated.
func withLatest[T any](values []T, latest T, outdated func(T) bool) []T {
	if last := len(values) - 1; last >= 0 && outdated(values[last]) {
		values = values[:last]
	}
	return append(values, latest)
}

// smooth gives each of a player's beliefs what the later ones know (Rauch, Tung & Striebel 1965). With P for a
// belief's covariance, and F and P′ for the step of eq. 2 and its result, the gain is G = P·Fᵀ·P′⁻¹.
func (s *process) smooth(beliefs []player) {
	const leastVariance = 1e-12 // so that P′ has an inverse without a form
	for k := len(beliefs) - 2; k >= 0 && s.K == 0; k-- {
		now, next := &beliefs[k], beliefs[k+1]
		expected := *now
		skillKept, formKept := s.advance(&expected, next.time)
		a, b, c := expected.skill.variance+leastVariance, expected.covariance, expected.form.variance+leastVariance
		gainOf := func(withSkill, withForm float64) [2]float64 {
			withSkill, withForm = skillKept*withSkill, formKept*withForm
			return [2]float64{(withSkill*c - withForm*b) / (a*c - b*b), (withForm*a - withSkill*b) / (a*c - b*b)}
		}
		ofSkill, ofForm := gainOf(now.skill.variance, now.covariance), gainOf(now.covariance, now.form.variance)
		shift := func(g [2]float64) float64 {
			return g[0]*(next.skill.mean-expected.skill.mean) + g[1]*(next.form.mean-expected.form.mean)
		}
		narrowing := func(g, h [2]float64) float64 {
			return g[0]*h[0]*(next.skill.variance-expected.skill.variance) +
				g[1]*h[1]*(next.form.variance-expected.form.variance) +
				(g[0]*h[1]+g[1]*h[0])*(next.covariance-expected.covariance)
		}
		now.skill.mean += shift(ofSkill)
		now.form.mean += shift(ofForm)
		now.skill.variance += narrowing(ofSkill, ofSkill)
		now.form.variance += narrowing(ofForm, ofForm)
		now.covariance += narrowing(ofSkill, ofForm)
	}
}
