// Package bt fits the Bradley–Terry model, with the ties of Davidson (1970), and finds its intervals. Races
// does the same for the Plackett–Luce model of rankings.
//
// A side's strength s is the sum of its players'. A game has a lead, and its three results have chances in this ratio:
//
//	η = s[A] − s[B] + Σ effect·covariate                 (1)  pairings.lead, Model.Chances
//	win : tie : loss = e^(η/2) : ν : e^(−η/2)            (2)  Davidson
//
// With ν = 0 that is P(win) = σ(η). The same log-likelihood then counts a tie as half a win:
//
//	(wins − losses)·η/2 + ties·log ν − games·log(e^(η/2) + ν + e^(−η/2))   (3)  problem.logLikelihood
//
// With the log-prior (see prior) it is concave, and posterior.maximise climbs it
// by Newton's method, with conjugate gradients
// (posterior.solve), so that no items² table is needed. With H its curvature, the covariance is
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

	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/recsys/internal/data/games"
	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// Options says which model to fit.
type Options struct {
	Prior
	HalfWins  bool    // a tie is half a win, and ν is 0
	Advantage bool    // fit the first side's advantage
	Features  bool    // fit an effect for each feature
	HalfLife  float64 // in seconds; 0 weighs all games alike
	Clustered bool    // the voters are the independent units

	StyleControl bool // treat any features as the language-model arenas do: see design.controlStyle
}

// Model is a fit. Its parameters are the items' strengths, then any advantage, the features' effects,
// any effect of an extra player, and any log ν.
type Model struct {
	Items     int
	Advantage bool
	Features  int
	Unequal   bool // some sides differed in size
	Ties      bool
	// Dispersion is the variance of a game's score, as a share of what it would be without ties. It is
	// below 1 only where ties were taken as half wins.
	Dispersion float64

	Estimates []float64 // of the parameters; strengths add up to 0 in each group
	Margins   []float64 // half the width of each one's 95% interval
	Errors    Errors

	Centres []float64 // the values at which the features have no effect; nil if 0

	Groups      games.Groups
	Inseparable []int32   // see games.Inseparable
	Games       []float64 // of each item
	Best, Worst []int32   // each item's range of ranks within its group, from 0
}

// Errors are the parameters' standard errors, with no correction for small samples. One that was not computed is empty.
type Errors struct{ Model, Sandwich, Clustered []float64 }

// Fit finds the posterior mode, and the intervals about it.
func Fit(ctx context.Context, plan loop.Plan, g *games.Games, o Options) (*Model, loop.History, error) {
	d := newDesign(g, o)
	p := newProblem(d)
	if o.Prior == (Prior{}) && g.Teams == nil {
		if err := p.checkFinite(ctx); err != nil {
			return nil, loop.History{}, err
		}
	}
	if d.centres != nil { // the arenas add ½‖β‖² to the mean loss
		p.penaliseFeatures(floats.Sum(g.Weight))
	}
	history, err := p.maximise(ctx, plan)
	if err != nil {
		return nil, history, err
	}
	if d.centres != nil { // and leave it out of their errors
		p.penaliseFeatures(o.Penalty)
		p.evaluate()
	}
	m := &Model{
		Items: g.Items, Advantage: o.Advantage, Features: len(d.scales), Unequal: d.unequal, Ties: d.ties,
		Dispersion: p.dispersion(), Estimates: p.theta, Centres: d.centres,
		Groups: p.groups, Inseparable: games.Inseparable(g.Items, g), Games: p.played,
	}
	others := middles{sandwich: p.gameScores}
	if o.Clustered {
		others.clustered = p.voterScores()
	} else {
		others.needsSandwich = o.HalfWins || d.balance != nil // neither is a true likelihood
	}
	err = m.setIntervals(ctx, p.posterior, others)
	if err == nil && o.Prior == (Prior{}) && g.Teams != nil {
		err = m.checkDetermined()
	}
	if err != nil {
		return nil, history, err
	}
	for _, values := range [][]float64{m.Estimates, m.Margins, m.Errors.Model, m.Errors.Sandwich, m.Errors.Clustered} {
		for f := 0; f < m.Features && len(values) > 0; f++ {
			values[m.firstFeature()+f] /= d.scales[f]
		}
	}
	return m, history, nil
}

// UsualSteps is many more steps than Newton's method needs.
const UsualSteps = 100

// Plan is that of a fit of at most so many steps.
func Plan(task string, steps int) loop.Plan {
	return loop.Plan{Task: task, Steps: steps, Tolerance: 1e-10}
}

// Bytes estimates what Fit allocates.
func Bytes(g *games.Games, o Options) float64 {
	const (
		perPairing = 2*4 + 3*8 + 2*8 + 4 // two items, three counts, two entries of the curvature, and one of the prior
		perScore   = 2 * (4 + 8)         // a game's two entries in its voter's slope
		vectors    = 40                  // of the solver, on each of a few threads, and the results
		tables     = 6                   // the curvature, its inverse, a middle and their products
	)
	effects := float64(len(g.Features) + 2 + count(g.Teams != nil))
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

func (m *Model) firstFeature() int { return m.Items + count(m.Advantage) }

func (m *Model) size() int { return m.firstFeature() + m.Features + count(m.Unequal) + count(m.Ties) }

// Standings gives the leaderboard.
func (m *Model) Standings() games.Standings {
	return games.Standings{
		Groups: m.Groups, Strengths: m.Estimates[:m.Items], Margins: m.Margins[:m.Items],
		Best: m.Best, Worst: m.Worst, Games: m.Games, Inseparable: m.Inseparable,
	}
}

// Effect is a parameter that is not a strength.
type Effect struct {
	Name             string
	Estimate, Margin float64
	Logarithm        bool // those two are of its logarithm
}

// At is the value so many margins above the estimate.
func (e Effect) At(margins float64) float64 {
	value := e.Estimate + margins*e.Margin
	if e.Logarithm {
		return math.Exp(value)
	}
	return value
}

// NamedEffects lists a model's effects in the order of its parameters, with no values yet.
func NamedEffects(advantage bool, features []string, unequal, ties bool) (effects []Effect) {
	if advantage {
		effects = append(effects, Effect{Name: "advantage"})
	}
	for _, name := range features {
		effects = append(effects, Effect{Name: name})
	}
	if unequal {
		effects = append(effects, Effect{Name: "extra player"})
	}
	if ties {
		effects = append(effects, Effect{Name: "ties", Logarithm: true})
	}
	return effects
}

// Effects lists the effects, given the features' names.
func (m *Model) Effects(features []string) []Effect {
	effects := NamedEffects(m.Advantage, features, m.Unequal, m.Ties)
	for k := range effects {
		effects[k].Estimate, effects[k].Margin = m.Estimates[m.Items+k], m.Margins[m.Items+k]
	}
	return effects
}

// Fixture is a game to predict.
type Fixture struct {
	A, B      []int32 // the players; one who is ids.Unknown is a newcomer
	Advantage bool
	Features  []float64 // a value for each of the model's
	Context   int32     // may be ids.Unknown
	Time      int64
}

// Chances gives A's chances. A newcomer is an average player, and the players of different groups are equals.
func (m *Model) Chances(f Fixture) Chances {
	lead := 0.0
	if _, _, apart := m.Groups.Apart(f.A, f.B); !apart {
		lead = m.strengthOf(f.A) - m.strengthOf(f.B)
	}
	if f.Advantage && m.Advantage {
		lead += m.Estimates[m.Items]
	}
	for k, value := range f.Features {
		if m.Centres != nil {
			value -= m.Centres[k]
		}
		lead += m.Estimates[m.firstFeature()+k] * value
	}
	if m.Unequal {
		lead += m.Estimates[m.firstFeature()+m.Features] * float64(len(f.A)-len(f.B))
	}
	nu := 0.0
	if m.Ties {
		nu = math.Exp(m.Estimates[m.size()-1])
	}
	c := Davidson(lead, nu)
	if m.Dispersion < 1 {
		return SplitScore(c, m.Dispersion)
	}
	return c
}

func (m *Model) strengthOf(side []int32) (sum float64) {
	for _, i := range side {
		if i != ids.Unknown {
			sum += m.Estimates[i]
		}
	}
	return sum
}

// Persist saves or loads a model of so many items.
func (m *Model) Persist(a *store.Archive, items int) {
	a.Int("ranked", &m.Items, items, items)
	a.Bool("advantage", &m.Advantage)
	a.Int("features", &m.Features, 0, math.MaxInt32)
	if a.Optional("unequal", m.Unequal) {
		a.Bool("unequal", &m.Unequal)
	}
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
	if a.Optional("centres", m.Centres != nil) {
		a.Float64s("centres", &m.Centres, m.Features)
	}
	if a.Optional("inseparable", m.Inseparable != nil) {
		a.Indices("inseparable", &m.Inseparable, items, items)
	}
}
