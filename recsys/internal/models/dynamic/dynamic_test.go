package dynamic

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/prefbook/prefbook/recsys/internal/data/games"
)

// With normal observations, the filter and the smoother are exact, and must give the Gaussian process's posterior.
func TestSmoothingIsTheJointPosterior(t *testing.T) {
	const noise = 0.5
	days := []float64{0, 3, 40, 41.5, 900}
	results := []float64{1, -0.5, 2, 0.3, -1}
	for _, settings := range []Settings{{Spread: 0.8, Drift: 0.5, Form: 0.4, FormDays: 30}, {Spread: 0.8, Drift: 0.5}, {Spread: 0.8, Drift: 0.5, SkillDays: 200, Form: 0.4, FormDays: 30}} {
		s := newProcess(settings)
		p := s.newcomer()
		var beliefs []player
		prior := mat.NewDense(len(days), len(days), nil)
		for k, day := range days {
			s.advance(&p, int64(day*games.Day))
			curvature := 1 / (p.strength().variance + noise)
			p.observe((results[k]-p.strength().mean)*curvature, curvature)
			s.count(&p, 1)
			beliefs = append(beliefs, p)
			for j, other := range days {
				skill := s.Spread*s.Spread + s.Drift*s.Drift*min(day, other)/365.25
				if s.SkillDays > 0 {
					lasting := s.Drift * s.Drift / 365.25 * s.SkillDays / 2
					skill = (s.Spread*s.Spread-lasting)*math.Exp(-(day+other)/s.SkillDays) + lasting*math.Exp(-math.Abs(day-other)/s.SkillDays)
				}
				prior.Set(k, j, skill+s.Form*s.Form*math.Exp(-math.Abs(day-other)/30))
			}
		}
		s.smooth(beliefs)
		observed := mat.DenseCopyOf(prior)
		for k := range days {
			observed.Set(k, k, prior.At(k, k)+noise)
		}
		var gains mat.Dense
		if err := gains.Solve(observed, prior); err != nil {
			t.Fatal(err)
		}
		for k, belief := range beliefs {
			want := normal{mat.Dot(gains.ColView(k), mat.NewVecDense(len(days), results)), prior.At(k, k) - mat.Dot(gains.ColView(k), prior.ColView(k))}
			if got := belief.strength(); math.Abs(got.mean-want.mean)+math.Abs(got.variance-want.variance) > 1e-8 {
				t.Errorf("%+v, day %v: got %v, want %v", settings, days[k], got, want)
			}
		}
	}
}

func TestGamesOfOneTimeAreShuffled(t *testing.T) {
	g := games.Games{Items: 2}
	random := rand.New(rand.NewPCG(1, 1))
	for k := range int32(1000) {
		g.A = append(g.A, k)
		g.Time = append(g.Time, random.Int64N(3))
	}
	ordered := inOrder(g)
	rises, seen := 0, map[int32]bool{ordered.A[0]: true}
	for k := 1; k < ordered.Len(); k++ {
		seen[ordered.A[k]] = true
		if ordered.Time[k] < ordered.Time[k-1] || ordered.Time[k] != g.Time[ordered.A[k]] {
			t.Fatalf("game %d is out of order", k)
		}
		if ordered.A[k] > ordered.A[k-1] {
			rises++
		}
	}
	if len(seen) != 1000 || rises < 450 || rises > 550 {
		t.Errorf("%d games are left, and %d follow an earlier one", len(seen), rises)
	}
}
