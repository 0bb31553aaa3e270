package bt

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/prefbook/prefbook/recsys/internal/data/games"
	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/models/latent"
	"github.com/prefbook/prefbook/recsys/internal/models/luce"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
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
		d := newDesign(g, Options{Prior: Prior{Penalty: 0.3}, Advantage: true, Features: features})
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
		checkDerivatives(t, newProblem(d).posterior, naive)
	}
}

func TestSampledErrorsAreNearTheExactOnes(t *testing.T) {
	for _, c := range []struct {
		name        string
		reach       int
		model, rest float64 // the root mean square of the relative errors
	}{{"anyone meets anyone", 199, 0.01, 0.05}, {"neighbours meet", 5, 0.15, 0.15}} {
		p := solved(t, randomGames(200, 4000, c.reach), Options{Prior: UsualPrior(), Advantage: true, Features: true})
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
	best, worst := RanksByOverlap(make(games.Groups, 4), []float64{3, 0, 1, -4}, []float64{1, 1, 1.5, 1})
	if !slices.Equal(best, []int32{0, 1, 0, 3}) || !slices.Equal(worst, []int32{1, 2, 2, 3}) {
		t.Errorf("the ranks are from %v to %v", best, worst)
	}
}

// checkDerivatives compares a posterior with a naive objective, away from the mode.
func checkDerivatives(t *testing.T, p *posterior, naive func(theta []float64) float64) {
	t.Helper()
	for i := range p.theta {
		p.theta[i] = math.Sin(float64(i + 1))
	}
	if got, want := p.evaluate(), naive(p.theta); math.Abs(got-want) > 1e-6 {
		t.Errorf("the objective is %v, want %v", got, want)
	}
	if want := fd.Gradient(nil, naive, p.theta, &fd.Settings{Formula: fd.Central}); !floats.EqualApprox(p.gradient, want, 1e-6) {
		t.Errorf("the gradient is %v, want %v", p.gradient, want)
	}
	var want mat.SymDense
	fd.Hessian(&want, func(theta []float64) float64 { return -naive(theta) }, p.theta, &fd.Settings{Formula: fd.Central})
	whole := p.hessian.whole()
	if !mat.EqualApprox(whole, &want, 1e-2) {
		t.Errorf("the hessian is\n%.3f, want\n%.3f", mat.Formatted(whole), mat.Formatted(&want))
	}
	var product mat.VecDense
	product.MulVec(whole, mat.NewVecDense(len(p.theta), p.theta))
	if p.hessian.times(p.gradient, p.theta); !floats.EqualApprox(p.gradient, product.RawVector().Data, 1e-9) {
		t.Errorf("a product is %v, want %v", p.gradient, product.RawVector().Data)
	}
}

// naivePrior is eq. 6, given how often each item opposed each other.
func naivePrior(strengths []float64, opposed *mat.Dense) (total float64) {
	for i, strength := range strengths {
		row := opposed.RawRowView(i)
		gap := strength - floats.Dot(row, strengths)/(floats.Sum(row)+3)
		total -= 0.8 * gap * gap / 2
	}
	return total
}

func TestTeamsAndTheUsualPrior(t *testing.T) {
	g := randomGames(4, 40, 3)
	g.Items = 7
	g.Teams = &sparse.Pattern{Cols: 7, Start: []int{0, 1, 3, 6, 7}, Col: []int32{0, 1, 2, 3, 4, 5, 6}}
	opposed := mat.NewDense(7, 7, nil)
	for k, weight := range g.Weight {
		for _, i := range g.Teams.Columns(int(g.A[k])) {
			for _, j := range g.Teams.Columns(int(g.B[k])) {
				opposed.RawRowView(int(i))[j] += weight
				opposed.RawRowView(int(j))[i] += weight
			}
		}
	}
	checkDerivatives(t, newProblem(newDesign(g, Options{Prior: UsualPrior()})).posterior, func(theta []float64) float64 {
		extra, logNu := theta[7], theta[8]
		total := naivePrior(theta[:7], opposed) - 0.1*(extra*extra+logNu*logNu)/2
		for k, result := range g.Result {
			lead := 0.0
			for _, i := range g.Teams.Columns(int(g.A[k])) {
				lead += theta[i] + extra
			}
			for _, i := range g.Teams.Columns(int(g.B[k])) {
				lead -= theta[i] + extra
			}
			odds := []float64{math.Exp(-lead / 2), math.Exp(logNu), math.Exp(lead / 2)}
			total += g.Weight[k] * math.Log(odds[1+result]/floats.Sum(odds))
		}
		return total
	})
}

func TestRacesHaveTheLikelihoodOfPackageLuce(t *testing.T) {
	rankings := games.Rankings{
		Orders: sparse.Pattern{Cols: 6, Start: []int{0, 5, 8, 9}, Col: []int32{3, 0, 1, 4, 2, 5, 1, 2, 4}},
		Tied:   []bool{false, false, true, true, false, false, false, true, false},
		Counts: []float64{2, 1, 3},
	}
	for _, topK := range []bool{false, true} { // only with it are the pairs tabled
		opposed := mat.NewDense(6, 6, nil)
		for v, count := range rankings.Counts {
			field := rankings.Orders.Columns(v)
			if topK {
				field = ids.Every(6)
			}
			for _, i := range field {
				addOver(field, count, opposed.RawRowView(int(i)))
				opposed.Set(int(i), int(i), 0)
			}
		}
		r, err := newRaceProblem(&rankings, topK, Prior{Opponents: 0.8})
		if err != nil || r.tabled != topK {
			t.Fatal(err, r.tabled)
		}
		likelihood := func(theta []float64) (total float64) {
			class := latent.Even(6, 1)
			for i, strength := range theta {
				class.Gamma[0][i] = math.Exp(strength)
			}
			for v, count := range rankings.Counts {
				total += count * luce.NewVoter(class, topK).Classify(rankings.Of(v))
			}
			return total
		}
		constant := 2 * math.Log(3*2) // the orders of the tie of three
		checkDerivatives(t, r.posterior, func(theta []float64) float64 {
			return likelihood(theta) + naivePrior(theta, opposed) - constant - float64(count(topK))*math.Ln2
		})
	}
}

// A ladder's errors come mostly from its slowest modes, which conjugate gradients find last.
func TestSampledErrorsOfALongLadder(t *testing.T) {
	g := randomGames(500, 4000, 3)
	p := solved(t, g, Options{Prior: UsualPrior()})
	exact, err := p.exactErrors(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	want, _ := exact(p.hessian)
	got, _ := p.sampledErrors(t.Context())(p.hessian)
	if ratio := floats.Norm(got.errors, 2) / floats.Norm(want.errors, 2); math.Abs(ratio-1) > 0.1 {
		t.Errorf("the sampled errors are %.2f times the exact ones", ratio)
	}
}

// The arenas minimise the mean of the weighted losses plus ½‖β‖², on standardised features.
func TestStyleControlIsTheArenas(t *testing.T) {
	g := randomGames(4, 500, 3)
	for k := range g.Weight {
		g.Weight[k] = 1
		g.Features[0][k] = 30 + 10*g.Features[0][k] + 5*float64(g.Result[k])
		if k%9 > 0 && g.A[k]+g.B[k] == 1 { // one pair is rare
			g.A[k], g.B[k] = 2, 3
		}
	}
	m, _, err := Fit(t.Context(), Plan("", UsualSteps), g, Options{HalfWins: true, Features: true, StyleControl: true})
	if err != nil {
		t.Fatal(err)
	}
	mean, deviation := stat.PopMeanStdDev(g.Features[0], nil)
	weights := make([]float64, g.Len())
	for k := range weights {
		for j := range weights {
			weights[k] += float64(count(g.A[j] == g.A[k] && g.B[j] == g.B[k] || g.A[j] == g.B[k] && g.B[j] == g.A[k]))
		}
		weights[k] = 1 / max(weights[k], 50)
	}
	floats.Scale(1/stat.Mean(weights, nil), weights)
	theta := append(slices.Clone(m.Estimates[:4]), m.Estimates[4]*deviation)
	slope := mat.NewVecDense(5, []float64{4: -500 * theta[4]})
	bread, meat := mat.NewSymDense(5, nil), mat.NewSymDense(5, nil)
	for k, weight := range weights {
		x := mat.NewVecDense(5, []float64{4: (g.Features[0][k] - mean) / deviation})
		x.SetVec(int(g.A[k]), 1)
		x.SetVec(int(g.B[k]), -1)
		p := 1 / (1 + math.Exp(-mat.Dot(x, mat.NewVecDense(5, theta))))
		residual := weight * (float64(1+g.Result[k])/2 - p)
		slope.AddScaledVec(slope, residual, x)
		bread.SymRankOne(bread, weight*p*(1-p), x)
		meat.SymRankOne(meat, residual*residual, x)
		if c := m.Chances(Fixture{A: g.A[k : k+1], B: g.B[k : k+1], Features: g.Features[0][k : k+1]}); math.Abs(c.Win+c.Tie/2-p) > 1e-9 {
			t.Fatalf("the expected score is %v, want %v", c.Win+c.Tie/2, p)
		}
	}
	if mat.Norm(slope, 2) > 1e-4 {
		t.Errorf("the arenas' loss has the slope %v", slope.RawVector().Data)
	}
	bread.SymRankOne(bread, 1, mat.NewVecDense(5, []float64{1, 1, 1, 1, 0}))
	var inverse, sandwich mat.Dense
	if err := inverse.Inverse(bread); err != nil {
		t.Fatal(err)
	}
	sandwich.Product(&inverse, meat, &inverse)
	for i := range 4 {
		if want := math.Sqrt(sandwich.At(i, i)); math.Abs(m.Errors.Sandwich[i]-want) > 1e-6 {
			t.Errorf("item %d's error is %v, want %v", i, m.Errors.Sandwich[i], want)
		}
	}
}
