// Package dynamic follows strengths that change with time. At time t a player is worth
//
//	skill(t) + form(t) + offset[context] + Experience·log(1 + games so far)   (1)  player.strength
//
// and a game is Davidson's, as in package bt. The skill and the form are Ornstein–Uhlenbeck processes, one slow
// and one fast. Without SkillDays the skill is a random walk, which is the limit. Over d days,
//
//	skill′ = j·skill + N(0, Drift²/365.25 · SkillDays/2 · (1 − j²)),  j = e^(−d/SkillDays)   (2)  process.advance
//	form′  = k·form + N(0, Form²·(1 − k²)),                           k = e^(−d/FormDays)
//
// The filter holds a normal belief about each player, and each effect, apart from all others. If a game's
// lead then has the mean m and the variance V, its chances are those of the lead
//
//	κ·m,  κ = 1/√(1 + πV/8)                                                  (3)  filter.forecast
//
// as in Glickman (1999) and MacKay (1992). With g and −c for the first two derivatives in m of the logarithm of
// the result's chance, a part whose covariance with the lead is u moves as in a Kalman filter:
//
//	mean += g·u,  variance −= c·u²                                           (4)  filter.learn
//
// Elo's rule is the same with a fixed gain in place of u. data.tune chooses the settings by the filter's own forecasts,
// and Model.Paths smooths backwards.
package dynamic

import (
	"math"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/games"
	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/models/bt"
)

// Settings are those of eq. 1 and 2. The deviations are in log-odds, and one that is 0 leaves its part out.
type Settings struct {
	Spread        float64 // the deviation of a newcomer's skill
	Drift         float64 // of a skill's change in a year
	SkillDays     float64
	Form          float64
	FormDays      float64
	ContextSpread float64
	Experience    float64
	K             float64 // in rating points; if it is not 0, Elo's rule replaces all of the above
}

const (
	year = 365.25 * games.Day
	// EloUnit is the number of rating points to one unit of log-odds.
	EloUnit = 400 / math.Ln10
)

// The places of the effects. The features' follow.
const (
	advantage = iota
	extraPlayer
	firstFeature
)

// filter is all that is believed after some games.
type filter struct {
	process
	ladder  bt.Ladder
	players []player
	offsets [][]normal // contexts × players; nil without ContextSpread
	effects []normal
	logNu   normal
	ties    bool
	scored  struct{ ties, variance float64 } // for Elo's rule: the ties, and Σ 4pq of the expected scores
}

// newFilter takes the typical size of each feature.
func newFilter(s Settings, scales []float64, ladder bt.Ladder) *filter {
	f := &filter{process: newProcess(s), ladder: ladder, effects: []normal{advantage: {variance: 0.25}, extraPlayer: {variance: 1}}}
	if s.K > 0 { // Elo's rule has no damping to keep a large step in check
		f.effects[extraPlayer].variance = 0.01
	}
	for _, scale := range scales {
		f.effects = append(f.effects, normal{variance: 1 / (scale * scale)})
	}
	return f
}

func (f *filter) clone() *filter {
	c := *f
	c.players = slices.Clone(f.players)
	c.effects = slices.Clone(f.effects)
	c.offsets = nil
	for _, offsets := range f.offsets {
		c.offsets = append(c.offsets, slices.Clone(offsets))
	}
	return &c
}

// admit makes room for the newcomers and the new contexts of a batch.
func (f *filter) admit(b *batch) {
	for i := len(f.players); i < b.Items; i++ {
		p := f.newcomer()
		if i < len(f.ladder.Means) && f.ladder.Variances[i] > 0 {
			p.skill = normal{f.ladder.Means[i], f.ladder.Variances[i]}
		}
		f.players = append(f.players, p)
	}
	for f.ContextSpread > 0 && len(f.offsets) < len(b.ContextNames) {
		f.offsets = append(f.offsets, nil)
	}
	for c, offsets := range f.offsets {
		f.offsets[c] = append(offsets, slices.Repeat([]normal{{variance: f.ContextSpread * f.ContextSpread}}, b.Items-len(offsets))...)
	}
	if !f.ties && b.nu > 0 {
		f.ties = true
		f.logNu = normal{mean: math.Log(b.nu), variance: 0.25}
	}
}

// offsetsIn may be nil.
func (f *filter) offsetsIn(context int32) []normal {
	if f.offsets == nil || context == ids.Unknown {
		return nil
	}
	return f.offsets[context]
}

// forecast is eq. 3. Ties shrink the curvature, and so the damping; and an uncertain lead makes a tie less likely.
func (f *filter) forecast(lead normal) (c bt.Chances, damping float64) {
	if f.K > 0 {
		return bt.Davidson(lead.mean, 0), 1
	}
	nu := 0.0
	if f.ties {
		nu = math.Exp(f.logNu.mean)
	}
	damping = 1 / math.Sqrt(1+math.Pi/4*lead.variance/(2+nu))
	return bt.Davidson(damping*lead.mean, damping*nu), damping
}

// shown gives ties their chance under Elo's rule, which knows only expected scores.
func (f *filter) shown(c bt.Chances) bt.Chances {
	if f.K == 0 || !f.ties {
		return c
	}
	const imaginary = 4 // even games, of which one is a tie
	return bt.SplitScore(c, 1-(f.scored.ties+1)/(f.scored.variance+imaginary))
}

// signs say how each side's strength enters the lead.
var signs = [2]float64{1, -1}

// learn takes in game k of a batch, and returns the chance that it gave to the result beforehand.
func (f *filter) learn(b *batch, k int) float64 {
	first, second := b.Sides(k)
	var offsets []normal
	if b.Context != nil {
		offsets = f.offsetsIn(b.Context[k])
	}
	var lead normal
	for side, players := range [2][]int32{first, second} {
		for _, i := range players {
			f.advance(&f.players[i], b.Time[k])
			lead.add(signs[side], f.players[i].strength())
			if offsets != nil {
				lead.add(signs[side], offsets[i])
			}
		}
	}
	for effect, belief := range f.effects {
		lead.add(b.covariate(effect, k), belief)
	}
	c, damping := f.forecast(lead)
	chance := f.shown(c).Of(b.Result[k])

	inLead, inTie := c.Slopes(b.Result[k])
	gain := f.K * (1 / EloUnit)
	curvature := damping * damping * c.Variance()
	weight := b.Weight[k]
	if weight > 1 { // it is so many like games, each of which teaches less than the last
		weight /= 1 + (weight-1)*curvature*(lead.variance+gain*float64(len(first)+len(second)))
	}
	slope := weight * damping * inLead
	curvature *= weight
	for side, players := range [2][]int32{first, second} {
		for _, i := range players {
			f.players[i].observe(signs[side]*slope, curvature)
			f.players[i].skill.mean += signs[side] * slope * gain
			f.count(&f.players[i], b.Weight[k])
			if offsets != nil {
				offsets[i].observe(signs[side], slope, curvature)
			}
		}
	}
	for effect := range f.effects {
		f.effects[effect].observe(b.covariate(effect, k), slope, curvature)
	}
	if f.ties {
		f.learnTies(c, inTie, b.Weight[k])
	}
	return chance
}

// learnTies takes a step of Newton's method in log ν, given the slope in it, which without ν is 1 for a tie.
func (f *filter) learnTies(c bt.Chances, slope, weight float64) {
	if f.K > 0 {
		f.scored.ties += weight * slope
		f.scored.variance += weight * 4 * c.Win * c.Loss
		return
	}
	f.logNu.variance /= 1 + weight*c.Tie*(1-c.Tie)*f.logNu.variance
	f.logNu.mean += min(max(weight*slope*f.logNu.variance, -1), 1)
}

// chances predicts a game at the given time, which is not before any that was learnt.
func (f *filter) chances(game bt.Fixture) bt.Chances {
	var lead normal
	offsets := f.offsetsIn(game.Context)
	for side, players := range [2][]int32{game.A, game.B} {
		for _, i := range players {
			p := f.newcomer()
			offset := normal{variance: f.ContextSpread * f.ContextSpread}
			if i != ids.Unknown {
				p = f.players[i]
				f.advance(&p, game.Time)
			}
			if i != ids.Unknown && offsets != nil {
				offset = offsets[i]
			}
			lead.add(signs[side], p.strength())
			lead.add(signs[side], offset)
		}
	}
	if game.Advantage {
		lead.add(1, f.effects[advantage])
	}
	lead.add(float64(len(game.A)-len(game.B)), f.effects[extraPlayer])
	for k, value := range game.Features {
		lead.add(value, f.effects[firstFeature+k])
	}
	c, _ := f.forecast(lead)
	return f.shown(c)
}
