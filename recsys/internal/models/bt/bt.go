// Package bt fits the Bradley–Terry model, with the ties of Davidson (1970), and finds its intervals.
//
// A game has a lead, and its three results have chances in this ratio:
//
//	η = s[A] − s[B] + Σ effect·covariate                 (1)  pairings.lead, Model.Chances
//	win : tie : loss = e^(η/2) : ν : e^(−η/2)            (2)  davidson
//
// With ν = 0 that is P(win) = σ(η). The same log-likelihood then counts a tie as half a win:
//
//	(wins − losses)·η/2 + ties·log ν − games·log(e^(η/2) + ν + e^(−η/2))   (3)  problem.evaluate
//
// It is concave, and problem.maximise climbs it by Newton's method, with conjugate gradients
// (information.solve), so that no items² table is needed. With H its curvature, the covariance is
//
//	H⁻¹                                                  (4)  if the model is right
//	H⁻¹ (Σ g·gᵀ) H⁻¹, for each game's or voter's slope g (5)  if not: gameScores, voterScores
//
// exactErrors computes these whole, and sampledErrors estimates their diagonals. Model.setIntervals
// turns them into intervals and ranges of ranks.
package bt

import (
	"context"
	"math"

	"github.com/prefbook/prefbook/recsys/internal/data/games"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// Options says which model to fit.
type Options struct {
	Penalty   float64 // the precision of a normal prior on every parameter; 0 is maximum likelihood
	HalfWins  bool    // a tie is half a win, and ν is 0
	Advantage bool    // fit the first side's advantage
	Features  bool    // fit an effect for each feature
	HalfLife  float64 // in seconds; 0 weighs all games alike
	Clustered bool    // the voters are the independent units
}

// Model is a fit. Its parameters are the items' strengths, then any advantage, the features' effects, and any log ν.
type Model struct {
	Items     int
	Advantage bool
	Features  int
	Ties      bool
	// Dispersion is the variance of a game's score, as a share of what it would be without ties. It is
	// below 1 only where ties were taken as half wins.
	Dispersion float64

	Estimates []float64 // of the parameters; strengths add up to 0 in each group
	Margins   []float64 // half the width of each one's 95% interval
	Errors    Errors

	Groups      Groups
	Games       []float64 // of each item
	Best, Worst []int32   // each item's range of ranks within its group, from 0
}

// Errors are the parameters' standard errors, with no correction for small samples. One that was not computed is empty.
type Errors struct{ Model, Sandwich, Clustered []float64 }

// Fit finds the posterior mode, and the intervals about it.
func Fit(ctx context.Context, plan loop.Plan, g *games.Games, o Options) (*Model, loop.History, error) {
	d := newDesign(g, o)
	p := newProblem(d)
	if o.Penalty == 0 {
		if err := p.checkFinite(ctx); err != nil {
			return nil, loop.History{}, err
		}
	}
	history, err := p.maximise(ctx, plan)
	if err != nil {
		return nil, history, err
	}
	m := &Model{
		Items: g.Items, Advantage: o.Advantage, Features: len(d.scales), Ties: d.ties,
		Dispersion: p.dispersion(), Estimates: p.theta, Groups: p.groups, Games: p.played,
	}
	if err := m.setIntervals(ctx, p); err != nil {
		return nil, history, err
	}
	for _, values := range [][]float64{m.Estimates, m.Margins, m.Errors.Model, m.Errors.Sandwich, m.Errors.Clustered} {
		for f := 0; f < m.Features && len(values) > 0; f++ {
			values[m.firstFeature()+f] /= d.scales[f]
		}
	}
	return m, history, nil
}

// Bytes estimates what Fit allocates.
func Bytes(g *games.Games, o Options) float64 {
	const (
		perPairing = 2*4 + 3*8 + 2*8 // two items, three counts, and two entries of the curvature
		perScore   = 2 * (4 + 8)     // a game's two entries in its voter's slope
		vectors    = 40              // of the solver, on each of a few threads, and the results
		tables     = 6               // the curvature, its inverse, a middle and their products
	)
	effects := float64(len(g.Features) + 2)
	perGame := perPairing + 8*(effects-1)
	if o.Clustered {
		perGame += perScore
	} else if o.HalfWins {
		perGame += 8
	}
	size := float64(g.Items) + effects
	whole := math.Min(size, mostExact+effects)
	return perGame*float64(g.Len()) + 8*size*(vectors+2*effects) + 8*tables*whole*whole
}

func (m *Model) firstFeature() int {
	if m.Advantage {
		return m.Items + 1
	}
	return m.Items
}

func (m *Model) size() int {
	if m.Ties {
		return m.firstFeature() + m.Features + 1
	}
	return m.firstFeature() + m.Features
}

// Chances gives A's chances, when its strength is so far above B's. features has a value for each of the model's.
func (m *Model) Chances(difference float64, advantage bool, features []float64) (win, tie, loss float64) {
	lead := difference
	if advantage && m.Advantage {
		lead += m.Estimates[m.Items]
	}
	for f, value := range features {
		lead += m.Estimates[m.firstFeature()+f] * value
	}
	nu := 0.0
	if m.Ties {
		nu = math.Exp(m.Estimates[m.size()-1])
	}
	c := davidson(lead, nu)
	if m.Dispersion == 1 {
		return c.win, c.tie, c.loss
	}
	// Half wins give only the expected score p. Its variance is p(1 − p) − P(tie)/4, and that gives the tie.
	const most = 0.99 // of the weaker side's score
	tie = min(4*(1-m.Dispersion)*c.win*c.loss, 2*most*min(c.win, c.loss))
	return c.win - tie/2, tie, c.loss - tie/2
}

// chances are those of A's three results.
type chances struct {
	win, tie, loss float64
	rest           float64 // the sum in eq. 3, over e^(|η|/2), less 1
}

// davidson is eq. 2, with its largest term taken out so that none overflows.
func davidson(lead, nu float64) chances {
	root := math.Exp(-math.Abs(lead) / 2)
	rest := nu*root + root*root
	likelier := 1 / (1 + rest)
	c := chances{win: likelier, tie: nu * root * likelier, loss: root * root * likelier, rest: rest}
	if lead < 0 {
		c.win, c.loss = c.loss, c.win
	}
	return c
}

// mean is the expected slope of eq. 3's first term: a win counts ½, a tie 0 and a loss −½.
func (c chances) mean() float64 { return (c.win - c.loss) / 2 }

// Persist saves or loads a model of so many items.
func (m *Model) Persist(a *store.Archive, items int) {
	a.Int("ranked", &m.Items, items, items)
	a.Bool("advantage", &m.Advantage)
	a.Int("features", &m.Features, 0, math.MaxInt32)
	a.Bool("ties", &m.Ties)
	a.Float64("dispersion", &m.Dispersion)
	a.Require(0 < m.Dispersion && m.Dispersion <= 1, "the dispersion is out of range")
	a.Float64s("estimates", &m.Estimates, m.size())
	a.Float64s("margins", &m.Margins, m.size())
	a.Float64s("model errors", &m.Errors.Model, m.size())
	if a.Optional("sandwich errors", m.Errors.Sandwich != nil) {
		a.Float64s("sandwich errors", &m.Errors.Sandwich, m.size())
	}
	if a.Optional("clustered errors", m.Errors.Clustered != nil) {
		a.Float64s("clustered errors", &m.Errors.Clustered, m.size())
	}
	a.Indices("groups", (*[]int32)(&m.Groups), items, items)
	a.Float64s("games", &m.Games, items)
	a.Indices("best ranks", &m.Best, items, items)
	a.Indices("worst ranks", &m.Worst, items, items)
}
