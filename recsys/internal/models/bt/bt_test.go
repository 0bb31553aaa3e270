package bt

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/prefbook/prefbook/recsys/internal/data/games"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
)

// randomGames are synthetic, with sides, ties and a feature. Each item meets those up to reach after it.
func randomGames(items, count, reach int) *games.Games {
	random := rand.New(rand.NewPCG(1, 1))
	g := &games.Games{Items: items, Features: make([][]float64, 1)}
	for k := range count {
		a := random.IntN(items)
		g.A = append(g.A, int32(a))
		g.B = append(g.B, int32((a+1+random.IntN(reach))%items))
		g.Result = append(g.Result, games.Result(min(random.IntN(4)-1, 1)))
		g.Advantage = append(g.Advantage, k%3 > 0)
		g.Voter = append(g.Voter, int32(k/20))
		g.Weight = append(g.Weight, float64(1+k%2))
		g.Features[0] = append(g.Features[0], random.NormFloat64())
	}
	return g
}

func solved(t *testing.T, g *games.Games, o Options) *problem {
	p := newProblem(newDesign(g, o))
	if _, err := p.maximise(t.Context(), loop.Plan{Steps: 50, Tolerance: 1e-12}); err != nil {
		t.Fatal(err)
	}
	return p
}

func TestSlopeAndCurvatureAreThoseOfTheLikelihood(t *testing.T) {
	g := randomGames(5, 60, 4)
	for _, features := range []bool{false, true} { // without them, the games are merged
		d := newDesign(g, Options{Penalty: 0.3, Advantage: true, Features: features})
		naive := func(theta []float64) float64 {
			total := -0.3 * floats.Dot(theta, theta) / 2
			for k, result := range g.Result {
				lead := theta[g.A[k]] - theta[g.B[k]]
				for effect := range d.effects() {
					lead += theta[5+effect] * d.covariate(effect, k)
				}
				odds := []float64{math.Exp(-lead / 2), math.Exp(theta[len(theta)-1]), math.Exp(lead / 2)}
				total += g.Weight[k] * math.Log(odds[1+result]/floats.Sum(odds))
			}
			return total
		}
		p := newProblem(d)
		for i := range p.theta {
			p.theta[i] = math.Sin(float64(i + 1))
		}
		if got, want := p.evaluate(), naive(p.theta); math.Abs(got-want) > 1e-9 {
			t.Errorf("the objective is %v, want %v", got, want)
		}
		if want := fd.Gradient(nil, naive, p.theta, &fd.Settings{Formula: fd.Central}); !floats.EqualApprox(p.gradient, want, 1e-6) {
			t.Errorf("the gradient is %v, want %v", p.gradient, want)
		}
		var want mat.SymDense
		fd.Hessian(&want, func(theta []float64) float64 { return -naive(theta) }, p.theta, &fd.Settings{Formula: fd.Central})
		if !mat.EqualApprox(p.hessian.whole(), &want, 1e-2) {
			t.Errorf("the hessian is\n%.3f, want\n%.3f", mat.Formatted(p.hessian.whole()), mat.Formatted(&want))
		}
	}
}

func TestSampledErrorsAreNearTheExactOnes(t *testing.T) {
	for _, c := range []struct {
		name        string
		reach       int
		model, rest float64 // the root mean square of the relative errors
	}{{"anyone meets anyone", 199, 0.01, 0.05}, {"neighbours meet", 5, 0.15, 0.15}} {
		p := solved(t, randomGames(200, 4000, c.reach), Options{Penalty: 0.1, Advantage: true, Features: true})
		exact, err := p.exactErrors(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		for k, middle := range []covariance{p.hessian, p.gameScores(), p.voterScores()} {
			want, _ := exact(middle)
			got, _ := p.sampledErrors(t.Context())(middle)
			floats.Div(got.errors, want.errors)
			floats.AddConst(-1, got.errors)
			typical := floats.Norm(got.errors[:200], 2) / math.Sqrt(200)
			t.Logf("%s, middle %d: off by %.3f", c.name, k, typical)
			if !(typical < []float64{c.model, c.rest, c.rest}[k]) || floats.Norm(got.errors[200:], 2) > 0.01 {
				t.Errorf("%s, middle %d: the effects' errors are off by %.3f", c.name, k, got.errors[200:])
			}
		}
	}
}

func TestRanksByOverlap(t *testing.T) {
	m := Model{Estimates: []float64{3, 0, 1, -4}, Groups: make(Groups, 4), Best: make([]int32, 4), Worst: make([]int32, 4)}
	m.rankByOverlap([]float64{1, 1, 1.5, 1})
	if !slices.Equal(m.Best, []int32{0, 1, 0, 3}) || !slices.Equal(m.Worst, []int32{1, 2, 2, 3}) {
		t.Errorf("the ranks are from %v to %v", m.Best, m.Worst)
	}
}
