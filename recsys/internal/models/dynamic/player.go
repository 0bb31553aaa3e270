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

// process is how players change. Its tables spare a pass two thirds of its exponentials and logarithms.
type process struct {
	Settings
	walk       float64   // the variance that a second adds to a skill
	fading     []float64 // k after each whole number of days
	experience []float64 // the last term of eq. 1 after each whole number of games
}

func newProcess(s Settings) process {
	const days, counts = 400, 2000
	p := process{Settings: s, walk: s.Drift * s.Drift / year}
	for d := 0; d < days && s.Form > 0; d++ {
		p.fading = append(p.fading, p.kept(int64(d)*games.Day))
	}
	for n := 0; n < counts && s.Experience > 0; n++ {
		p.experience = append(p.experience, p.gained(float64(n)))
	}
	return p
}

// kept is k of eq. 2.
func (s *process) kept(seconds int64) float64 {
	if d := seconds / games.Day; d*games.Day == seconds && d < int64(len(s.fading)) {
		return s.fading[d]
	}
	return math.Exp(-float64(seconds) / (s.FormDays * games.Day))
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

// advance is eq. 2. It returns k.
func (s *process) advance(p *player, time int64) (kept float64) {
	elapsed := time - p.time
	p.time = time
	if p.games == 0 || elapsed <= 0 {
		return 1
	}
	p.skill.variance += s.walk * float64(elapsed)
	if s.Form == 0 {
		return 1
	}
	kept = s.kept(elapsed)
	p.form.mean *= kept
	p.form.variance = s.Form*s.Form + (p.form.variance-s.Form*s.Form)*kept*kept
	p.covariance *= kept
	return kept
}

// count adds to a player's games.
func (s *process) count(p *player, added float64) {
	p.games += added
	if s.Experience > 0 {
		p.experience = s.gained(p.games)
	}
}
