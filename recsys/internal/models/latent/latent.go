// Package latent fits latent class models of choice, and chooses their number of classes. Each voter is
// of one class z, and in it item i has the strength γ[z][i]:
//
//	P(a voter's choices) = Σ_z share[z] · P(the choices | γ[z])
//
// A Problem is the E-step and M-step for one kind of choice: Pairs here, and rankings in package luce.
// EM repeats that step, with momentum. Start tries several
// starts, and Choose several numbers of classes, on held-out choices.
package latent

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/recsys/internal/data/prefs"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
)

// Mixture is the model's parameters.
type Mixture struct {
	Gamma  [][]float64 // classes × items
	Shares []float64   // of the classes
}

// Problem is data that a mixture can be fitted to.
type Problem interface {
	// Size gives the number of items, and about how many choices a step visits.
	Size() (items, choices int)
	// Step improves m in place by one step of EM. It returns the log-posterior from before, up to a constant.
	Step(ctx context.Context, m Mixture) (float64, error)
}

// LeastShare keeps an empty class's logarithm finite.
const LeastShare = 1e-12

var lowest, highest = math.Exp(-prefs.LogLimit), math.Exp(prefs.LogLimit)

// Bounded holds a strength within the range that a model can store.
func Bounded(gamma float64) float64 { return min(max(gamma, lowest), highest) }

// Even is a mixture in which all strengths are 1, and all shares equal.
func Even(items, classes int) Mixture {
	m := Mixture{Shares: slices.Repeat([]float64{1 / float64(classes)}, classes)}
	for range classes {
		m.Gamma = append(m.Gamma, slices.Repeat([]float64{1}, items))
	}
	return m
}

// SetShares makes the shares proportional to each class's expected number of voters.
func (m Mixture) SetShares(voters []float64) {
	total := floats.Sum(voters)
	if total == 0 {
		return
	}
	for z, count := range voters {
		m.Shares[z] = max(count/total, LeastShare)
	}
}

// logarithms lists the parameters on the scale on which they are extrapolated.
func (m Mixture) logarithms() []float64 {
	all := append(slices.Concat(m.Gamma...), m.Shares...)
	for k, x := range all {
		all[k] = math.Log(x)
	}
	return all
}

func (m Mixture) setLogarithms(all []float64) {
	for _, gamma := range m.Gamma {
		for i := range gamma {
			gamma[i] = Bounded(math.Exp(all[i]))
		}
		all = all[len(gamma):]
	}
	shares := slices.Clone(all)
	Normalise(shares)
	m.SetShares(shares)
}

// Normalise turns log-probabilities, known up to a constant, into probabilities. It returns that constant.
func Normalise(logs []float64) float64 {
	top := floats.MaxIdx(logs)
	largest := logs[top]
	total := 1.0
	for z, l := range logs {
		if z != top {
			logs[z] = math.Exp(l - largest)
			total += logs[z]
		}
	}
	logs[top] = 1
	floats.Scale(1/total, logs)
	return largest + math.Log(total)
}

// sweeps is the number of steps of EM in one step of a plan. Just after the momentum restarts, a single one
// gains so little that it would pass for convergence.
const sweeps = 3

// EM improves m in place, with momentum in the parameters' logarithms.
func EM(ctx context.Context, plan loop.Plan, p Problem, m Mixture) (loop.History, error) {
	state := m.logarithms()
	accelerator := loop.NewAccelerator(state)
	sweep := func() (float64, error) {
		m.setLogarithms(state)
		objective, err := p.Step(ctx, m)
		copy(state, m.logarithms())
		return objective, err
	}
	return loop.Run(ctx, plan, func(int) (objective float64, err error) {
		for k := 0; k < sweeps && err == nil; k++ {
			objective, err = accelerator.Step(sweep)
		}
		return objective, err
	})
}

// largeData is a number of choices beyond which classes stand out within a few steps.
const largeData = 200_000

// rough is the plan of a fit that is only compared with others, or started from.
func rough(choices int) loop.Plan {
	if choices > largeData {
		return loop.Plan{Task: "EM", Steps: 5, Tolerance: 2e-4}
	}
	return loop.Plan{Task: "EM", Steps: 20, Tolerance: 6e-5}
}

// Tolerance is that of a last fit. On large data, the many small gains of EM's last steps do not show in held-out choices.
func Tolerance(p Problem) float64 {
	if _, choices := p.Size(); choices > largeData {
		return 3e-4
	}
	return 3e-6
}

// Pooled fits one class.
func Pooled(ctx context.Context, p Problem) (Mixture, error) {
	items, choices := p.Size()
	m := Even(items, 1)
	plan := rough(choices)
	plan.Steps *= 3 // as many as any larger fit has had, and more, so that no class gains by mere convergence
	_, err := EM(loop.WithListener(ctx, nil), plan, p, m)
	return m, err
}

// Start fits so many classes roughly, for EM to finish.
func Start(ctx context.Context, p Problem, classes int, seed uint64) (Mixture, error) {
	pooled, err := Pooled(ctx, p)
	if err != nil || classes == 1 {
		return pooled, err
	}
	return bestOfStarts(loop.WithListener(ctx, nil), p, pooled, classes, seed)
}

// bestOfStarts scatters the classes about the pooled strengths, and keeps the best of the fits from there.
// Small data gets more starts: it has more local optima, and they cost little.
func bestOfStarts(ctx context.Context, p Problem, pooled Mixture, classes int, seed uint64) (Mixture, error) {
	const (
		mostStarts = 3
		budget     = 50_000 // choices, over all the starts
		scatter    = 0.3    // in log γ
	)
	items, choices := p.Size()
	random := rand.New(rand.NewPCG(seed, uint64(classes)))
	var best Mixture
	highest := math.Inf(-1)
	for range min(1+budget/(choices+1), mostStarts) {
		m := Even(items, classes)
		for _, gamma := range m.Gamma {
			for i := range gamma {
				gamma[i] = Bounded(pooled.Gamma[0][i] * math.Exp(scatter*random.NormFloat64()))
			}
		}
		history, err := EM(ctx, rough(choices), p, m)
		if err != nil {
			return m, err
		}
		if objective := history.Objective[len(history.Objective)-1]; objective > highest {
			best = m
			highest = objective
		}
	}
	return best, nil
}

// Bytes estimates what choosing and fitting up to so many classes needs, for rows of data with counts.
func Bytes(rows, voters, items, classes int) float64 {
	const (
		perRow      = 8 * 8  // a fold's counts on both sides, its place in the split, and held-out losses
		perStrength = 8 * 16 // γ in the kept fits, the momentum's copies, and the threads' totals
		perVoter    = 4      // a posterior, in float32
	)
	return perRow*float64(rows) + float64(classes)*(perStrength*float64(items)+perVoter*float64(voters))
}
