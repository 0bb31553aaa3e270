package dynamic

import (
	"math"

	"github.com/prefbook/prefbook/recsys/internal/data/games"
)

// normal is a belief about one number.
type normal struct{ mean, variance float64 }

// add puts x times a part into a sum.
func (n *normal) add(x float64, part normal) {
	n.mean += x * part.mean
	n.variance += x * x * part.variance
}

// observe is eq. 4, for a part that enters the lead x times.
func (n *normal) observe(x, slope, curvature float64) {
	u := x * n.variance
	n.mean += slope * u
	n.variance -= curvature * u * u
}

// player is a belief about a skill and a form, at some time.
type player struct {
	skill, form normal
	covariance  float64
	games       float64
	experience  float64 // the last term of eq. 1
	time        int64   // of the latest game, if there was one
}

func (p *player) strength() normal {
	return normal{p.skill.mean + p.form.mean + p.experience, p.skill.variance + p.form.variance + 2*p.covariance}
}

// observe is eq. 4.
func (p *player) observe(slope, curvature float64) {
	ofSkill, ofForm := p.skill.variance+p.covariance, p.form.variance+p.covariance
	p.skill.mean += slope * ofSkill
	p.form.mean += slope * ofForm
	p.skill.variance -= curvature * ofSkill * ofSkill
	p.form.variance -= curvature * ofForm * ofForm
	p.covariance -= curvature * ofSkill * ofForm
}

// fading is e^(−d/days) after d days. It is 1 if days is 0.
type fading struct {
	days  float64
	whole []float64 // after each whole number of days
}

func newFading(days float64) fading {
	const tabled = 400
	f := fading{days: days}
	for d := range int64(tabled) {
		f.whole = append(f.whole, f.after(d*games.Day))
	}
	return f
}

func (f *fading) after(seconds int64) float64 {
	switch d := seconds / games.Day; {
	case f.days == 0:
		return 1
	case d*games.Day == seconds && d < int64(len(f.whole)):
		return f.whole[d]
	}
	return math.Exp(-float64(seconds) / (f.days * games.Day))
}

// process is how players change. Its tables spare a pass most of its exponentials and logarithms.
type process struct {
	Settings
	walk        float64 // the variance that a second adds to a skill
	skill, form fading
	experience  []float64 // the last term of eq. 1 after each whole number of games
}

func newProcess(s Settings) process {
	const tabled = 2000
	p := process{Settings: s, walk: s.Drift * s.Drift / year, skill: newFading(s.SkillDays), form: newFading(s.FormDays)}
	for n := 0; n < tabled && s.Experience > 0; n++ {
		p.experience = append(p.experience, p.gained(float64(n)))
	}
	return p
}

// gained is the last term of eq. 1.
func (s *process) gained(played float64) float64 {
	if played < float64(len(s.experience)) && float64(int(played)) == played {
		return s.experience[int(played)]
	}
	return s.Experience * math.Log(1+played)
}

func (s *process) newcomer() player {
	return player{skill: normal{variance: s.Spread * s.Spread}, form: normal{variance: s.Form * s.Form}}
}

// advance is eq. 2. It returns j and k.
func (s *process) advance(p *player, time int64) (j, k float64) {
	elapsed := time - p.time
	p.time = time
	if p.games == 0 || elapsed <= 0 {
		return 1, 1
	}
	j, k = s.skill.after(elapsed), s.form.after(elapsed)
	seconds := float64(elapsed) // whose drift has not faded
	if j < 1 {
		seconds = s.SkillDays * games.Day / 2 * (1 - j*j)
	}
	p.skill = normal{j * p.skill.mean, j*j*p.skill.variance + s.walk*seconds}
	p.form = normal{k * p.form.mean, k*k*p.form.variance + s.Form*s.Form*(1-k*k)}
	p.covariance *= j * k
	return j, k
}

// count adds to a player's games.
func (s *process) count(p *player, added float64) {
	p.games += added
	if s.Experience > 0 {
		p.experience = s.gained(p.games)
	}
}
