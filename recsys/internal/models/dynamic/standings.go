package dynamic

import (
	"math"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/games"
	"github.com/prefbook/prefbook/recsys/internal/models/bt"
)

// Absence is the number of seconds without a game after which a player has stopped. By default that is a year, or
// five usual breaks if those are longer; but at most twice the longest break from which anyone has come back.
func (m *Model) Absence() float64 {
	const usualBreaks = 5
	switch {
	case m.options.Absence > 0:
		return m.options.Absence * games.Day
	case m.breaks.count == 0:
		return year
	}
	return min(max(year, usualBreaks*m.breaks.total/m.breaks.count), 2*m.breaks.longest)
}

// stopped also marks those who have not started.
func (m *Model) stopped() []bool {
	absence := m.Absence()
	stopped := make([]bool, len(m.links))
	for i, p := range m.filter.players {
		stopped[i] = p.games == 0 || float64(m.Latest-p.time) > absence
	}
	return stopped
}

// strengthsAt is for a time that is not before the latest game.
func (m *Model) strengthsAt(time int64) (means, variances []float64) {
	means, variances = make([]float64, len(m.links)), make([]float64, len(m.links))
	for i, p := range m.filter.players {
		m.filter.advance(&p, time)
		strength := p.strength()
		means[i], variances[i] = strength.mean, strength.variance+m.sharedBy(i)
	}
	return means, variances
}

// sharedBy is the variance that a player shares with their neighbours on a ladder. It is 0 for one who came in an update.
func (m *Model) sharedBy(i int) float64 {
	if i < len(m.ladder.Shared) {
		return m.ladder.Shared[i]
	}
	return 0
}

// levels gives each group's mean strength, among those who still play if any do.
func (m *Model) levels(groups games.Groups, strengths []float64, stopped []bool) []float64 {
	const faint = 1e-12 // the weight of a player who has stopped
	levels := make([]float64, len(groups.Sizes()))
	weights := slices.Clone(levels)
	for i, group := range groups {
		weight := 1.0
		if stopped[i] {
			weight = faint
		}
		weights[group] += weight
		levels[group] += (strengths[i] - levels[group]) * weight / weights[group]
	}
	return levels
}

// centred gives the standings at a time that is not before the latest game, with no intervals yet.
func (m *Model) centred(time int64) (s games.Standings, variances []float64) {
	s = games.Standings{Groups: m.Groups(), Stopped: m.stopped()}
	s.Strengths, variances = m.strengthsAt(time)
	levels := m.levels(s.Groups, s.Strengths, s.Stopped)
	for i, group := range s.Groups {
		s.Strengths[i] -= levels[group]
	}
	return s, variances
}

// Strengths are those of the standings.
func (m *Model) Strengths() []float64 {
	s, _ := m.centred(m.Latest)
	return s.Strengths
}

// Standings gives the leaderboard at the time of the latest game.
func (m *Model) Standings() games.Standings { return m.StandingsAt(m.Latest) }

// StandingsAt gives the leaderboard at any time from the first game on, knowing no later game.
func (m *Model) StandingsAt(time int64) games.Standings {
	if time < m.Latest {
		then := m.blank()
		m.replay(then, time, nil)
		return then.StandingsAt(time)
	}
	s, variances := m.centred(time)
	var played []*games.Games
	for _, b := range m.batches {
		played = append(played, b.Until(time))
	}
	s.Inseparable = games.Inseparable(len(m.links), played...)
	for _, p := range m.filter.players {
		s.Games = append(s.Games, p.games)
		s.Last = append(s.Last, p.time)
	}
	if m.filter.K > 0 {
		return s
	}
	m.widenInseparable(variances, s.Inseparable)
	s.Margins = margins(variances, 1)
	setRanks(&s, margins(variances, len(variances)))
	return s
}

// widenInseparable restores what the filter, which takes players as independent, wrongly learns of those who never
// part: how the strength of n of them is divided stays as uncertain as it was at first.
func (m *Model) widenInseparable(variances []float64, firsts []int32) {
	sizes := make([]float64, len(firsts))
	for _, first := range firsts {
		sizes[first]++
	}
	for i, first := range firsts {
		fresh := m.filter.newcomer()
		variances[i] += (1 - 1/sizes[first]) * fresh.strength().variance
	}
}

// margins are those of intervals of which so many hold at once.
func margins(variances []float64, together int) []float64 {
	multiple := bt.Multiple(together)
	margins := make([]float64, len(variances))
	for i, variance := range variances {
		margins[i] = multiple * math.Sqrt(variance)
	}
	return margins
}

// setRanks ranks those who play among themselves, and those who have stopped below them.
func setRanks(s *games.Standings, margins []float64) {
	tiers := make(games.Groups, len(s.Groups))
	playing := make([]int32, len(s.Groups.Sizes()))
	for i, group := range s.Groups {
		tiers[i] = 2 * group
		if s.Stopped[i] {
			tiers[i]++
		} else {
			playing[group]++
		}
	}
	s.Best, s.Worst = bt.RanksByOverlap(tiers, s.Strengths, margins)
	for i, group := range s.Groups {
		if s.Stopped[i] {
			s.Best[i] += playing[group]
			s.Worst[i] += playing[group]
		}
	}
}
