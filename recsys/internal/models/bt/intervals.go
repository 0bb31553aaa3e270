package bt

import (
	"context"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/prefbook/prefbook/recsys/internal/data/games"
)

// level is the chance that an interval misses, and that any range of ranks does.
const level = 0.05

// Multiple is the margin, in standard errors, of normal intervals of which so many are to hold at once.
func Multiple(together int) float64 {
	return -distuv.UnitNormal.Quantile(level / 2 / float64(together))
}

// basis is one account of the uncertainty. An interval is as wide as the widest account makes it: the
// model's is too narrow if voters have tastes of their own, and a sandwich is for an item with few voters,
// or with no loss.
type basis struct {
	uncertainty
	scale  float64
	voters []float64 // in effect, for each parameter; nil if the units are many
}

// multiples gives each parameter's margin in standard errors, for the given chance of a miss. With G voters
// that is Student's t on G − 1 degrees of freedom, times √(G/(G − 1)).
func (b basis) multiples(miss float64) []float64 {
	const many = 2000
	multiples := slices.Repeat([]float64{-b.scale * distuv.UnitNormal.Quantile(miss/2)}, len(b.errors))
	known := map[float64]float64{}
	for i, voters := range b.voters {
		g := min(max(math.Round(voters), 2), many)
		if known[g] == 0 {
			known[g] = -distuv.StudentsT{Sigma: 1, Nu: g - 1}.Quantile(miss/2) * math.Sqrt(g/(g-1))
		}
		multiples[i] = known[g]
	}
	return multiples
}

func margins(bases []basis, miss float64) []float64 {
	widest := make([]float64, len(bases[0].errors))
	for _, b := range bases {
		for i, multiple := range b.multiples(miss) {
			widest[i] = max(widest[i], multiple*b.errors[i])
		}
	}
	return widest
}

// middles are the accounts of a fit's uncertainty beside the model's own.
type middles struct {
	sandwich      func() covariance // with each game or race independent
	needsSandwich bool              // the intervals rest on it
	clustered     *voterScores      // may be nil
}

func (m *Model) setIntervals(ctx context.Context, p *posterior, others middles) error {
	estimate, exact, err := p.estimator(ctx)
	if err != nil {
		return err
	}
	bases, err := m.setErrors(p.hessian, others, estimate, exact)
	if err != nil {
		return err
	}
	m.Margins = margins(bases, level)
	if exact {
		m.rankByDifferences(bases)
	} else {
		m.Best, m.Worst = RanksByOverlap(m.Groups, m.Estimates, margins(bases, level/float64(m.Items)))
	}
	return nil
}

// setErrors finds the standard errors, and returns those that the intervals rest on. Unless they are
// cheap, it finds no others.
func (m *Model) setErrors(hessian covariance, others middles, estimate estimator, cheap bool) ([]basis, error) {
	model, err := estimate(hessian)
	if err != nil {
		return nil, err
	}
	m.Errors.Model = model.errors
	bases := []basis{{uncertainty: model, scale: math.Sqrt(m.Dispersion)}}
	if others.needsSandwich || cheap {
		sandwich, err := estimate(others.sandwich())
		if err != nil {
			return nil, err
		}
		m.Errors.Sandwich = sandwich.errors
		if others.needsSandwich {
			bases = append(bases, basis{uncertainty: sandwich, scale: 1})
		}
	}
	if others.clustered == nil {
		return bases, nil
	}
	clustered, err := estimate(others.clustered)
	m.Errors.Clustered = clustered.errors
	return append(bases, basis{uncertainty: clustered, scale: 1, voters: others.clustered.voters}), err
}

// rankByDifferences tests every pair in a group, with Bonferroni's correction. An item ranks below all that
// are found stronger, and above all that are found weaker (Mogstad, Romano, Shaikh & Wilhelm 2024).
func (m *Model) rankByDifferences(bases []basis) {
	m.Best = make([]int32, m.Items)
	m.Worst = make([]int32, m.Items)
	standings := m.Groups.Standings(m.Estimates)
	pairs := 0
	for _, group := range standings {
		pairs += len(group) * (len(group) - 1) / 2
	}
	multiples := make([][]float64, len(bases))
	for k, b := range bases {
		multiples[k] = b.multiples(level / float64(max(pairs, 1)))
	}
	for _, group := range standings {
		for place, i := range group {
			m.Worst[i] += int32(len(group) - 1)
			for _, j := range group[place+1:] {
				margin := 0.0
				for k, b := range bases {
					margin = max(margin, max(multiples[k][i], multiples[k][j])*b.ofDifference(int(i), int(j)))
				}
				if m.Estimates[i]-m.Estimates[j] > margin {
					m.Worst[i]--
					m.Best[j]++
				}
			}
		}
	}
}

// RanksByOverlap needs only margins that hold for all items at once: two items are told apart if their intervals do not meet.
func RanksByOverlap(groups games.Groups, strengths, margins []float64) (best, worst []int32) {
	best = make([]int32, len(groups))
	worst = make([]int32, len(groups))
	for _, group := range groups.Standings(strengths) {
		lows := make([]float64, len(group))
		highs := make([]float64, len(group))
		for k, i := range group {
			lows[k] = strengths[i] - margins[i]
			highs[k] = strengths[i] + margins[i]
		}
		slices.Sort(lows)
		slices.Sort(highs)
		for _, i := range group {
			low := strengths[i] - margins[i]
			high := strengths[i] + margins[i]
			notStronger := sort.Search(len(lows), func(k int) bool { return lows[k] > high })
			weaker := sort.SearchFloat64s(highs, low)
			best[i] = int32(len(group) - notStronger)
			worst[i] = int32(len(group) - 1 - weaker)
		}
	}
	return best, worst
}
