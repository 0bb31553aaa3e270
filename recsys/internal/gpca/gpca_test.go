package gpca

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/prefbook/prefbook/recsys/internal/cells"
	"github.com/prefbook/prefbook/recsys/internal/factor"
	"github.com/prefbook/prefbook/recsys/internal/loop"
	"github.com/prefbook/prefbook/recsys/internal/simd"
)

// randomCells draws a table of rank 2 from the family, with the given share of it missing. Its
// second row repeats its first, and likewise its second column.
func randomCells(random *rand.Rand, family Family, rows, columns int, missing float64) *mat.Dense {
	normal := func(_, _ int, _ float64) float64 { return random.NormFloat64() }
	u, v, x := mat.NewDense(rows, 2, nil), mat.NewDense(2, columns, nil), new(mat.Dense)
	u.Apply(normal, u)
	v.Apply(normal, v)
	x.Mul(u, v)
	x.Apply(func(_, _ int, theta float64) float64 {
		switch {
		case random.Float64() < missing:
			return math.NaN()
		case family == Gaussian:
			return theta + random.NormFloat64()
		case family == Poisson:
			return math.Floor(math.Exp(theta/2) * random.ExpFloat64())
		}
		return math.Floor(random.Float64() + family.Mean(theta/2))
	}, x)
	x.SetRow(1, x.RawRowView(0))
	x.SetCol(1, mat.Col(nil, 0, x))
	return x
}

func tableOf(x *mat.Dense) cells.Table {
	rows, columns := x.Dims()
	return cells.FromDense(rows, columns, x.At)
}

func dense(t factor.Table, columns int) *mat.Dense {
	m := mat.NewDense(t.Rows(), columns, nil)
	m.Apply(func(r, l int, _ float64) float64 { return float64(t.Row(r)[l]) }, m)
	return m
}

func thetaOf(r Result, rank int) *mat.Dense {
	var theta mat.Dense
	theta.Mul(dense(r.Rows, rank+1), dense(r.Columns, rank+1).T())
	return &theta
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// paperALS transcribes the updates of Schein et al., with no sparsity, merging or vectors. It changes
// u, v and delta, and returns Θ.
func paperALS(x, u, v *mat.Dense, delta []float64, iterations int) *mat.Dense {
	rows, columns := x.Dims()
	_, rank := u.Dims()
	theta := mat.NewDense(rows, columns, nil)
	var s, t mat.Dense
	refresh := func() {
		theta.Apply(func(n, d int, _ float64) float64 { return mat.Dot(u.RowView(n), v.RowView(d)) + delta[d] }, theta)
		s.Apply(func(_, _ int, x float64) float64 { return known(x) * (2*zeroed(x) - 1) }, x)
		t.Apply(func(n, d int, th float64) float64 { return known(x.At(n, d)) * math.Tanh(th/2) / th }, theta)
	}
	solve := func(own, other *mat.Dense, cell func(i, j int) (n, d int)) {
		refresh()
		for i := range own.RawMatrix().Rows {
			a, b := mat.NewSymDense(rank, nil), mat.NewVecDense(rank, nil)
			for j := range other.RawMatrix().Rows {
				n, d := cell(i, j)
				a.SymRankOne(a, t.At(n, d), other.RowView(j))
				b.AddScaledVec(b, s.At(n, d)-t.At(n, d)*delta[d], other.RowView(j))
			}
			must(0, mat.NewVecDense(rank, own.RawRowView(i)).SolveVec(a, b))
		}
	}
	for range iterations {
		solve(u, v, func(n, d int) (int, int) { return n, d })
		solve(v, u, func(d, n int) (int, int) { return n, d })
		refresh()
		for d := range delta {
			above := 0.0
			for n := range rows {
				above += s.At(n, d) - t.At(n, d)*(theta.At(n, d)-delta[d])
			}
			delta[d] = above / mat.Sum(t.ColView(d))
		}
	}
	refresh()
	return theta
}

func known(x float64) float64 {
	if math.IsNaN(x) {
		return 0
	}
	return 1
}

func zeroed(x float64) float64 {
	if math.IsNaN(x) {
		return 0
	}
	return x
}

// naiveDeviance is each family's textbook deviance.
func naiveDeviance(family Family, x, theta *mat.Dense) (sum float64) {
	for k, cell := range x.RawMatrix().Data {
		switch t := theta.RawMatrix().Data[k]; {
		case math.IsNaN(cell):
		case family == Gaussian:
			sum += (cell - t) * (cell - t)
		case family == Bernoulli:
			sum += 2 * math.Log1p(math.Exp(-(2*cell-1)*t))
		default:
			sum += 2 * (cell*(math.Log(max(cell, 1))-t) - cell + math.Exp(t))
		}
	}
	return sum
}

func TestPublishedEqualsThePapersEquations(t *testing.T) {
	simd.EachPath(func(path string) {
		for _, missing := range []float64{0, 0.2} {
			x := randomCells(rand.New(rand.NewPCG(1, 1)), Bernoulli, 45, span+30, missing)
			s := Settings{Family: Bernoulli, Rank: 3, Published: true, Plan: loop.Plan{Steps: 25}}
			first := must(start(t.Context(), tableOf(x), s)).result(loop.History{})
			want := paperALS(x, dense(first.Rows, 3), dense(first.Columns, 3), mat.Col(nil, 3, dense(first.Columns, 4)), 25)
			got := must(Fit(t.Context(), tableOf(x), s))
			if !mat.EqualApprox(thetaOf(got, 3), want, 1e-3) {
				t.Errorf("%s, %v missing: Θ differs from the transcription's", path, missing)
			}
			if objective, deviance := got.History.Objective[24], naiveDeviance(Bernoulli, x, want); math.Abs(2*objective/deviance+1) > 1e-5 {
				t.Errorf("%s, %v missing: log-likelihood %v, want %v", path, missing, objective, -deviance/2)
			}
		}
	})
}

func TestObjectiveNeverFallsAndIsWhatItSays(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 2))
		s := Settings{Family: Family(seed % 3), Rank: 1 + random.IntN(5), Penalty: math.Pow(10, -3*random.Float64()), Plan: loop.Plan{Steps: 30}}
		x := randomCells(random, s.Family, 6+random.IntN(60), 6+random.IntN(40), []float64{0, 0.2, 0.7}[random.IntN(3)])
		fit := must(Fit(t.Context(), tableOf(x), s))
		if !slices.IsSorted(fit.History.Objective) {
			t.Errorf("seed %d: the objective falls: %v", seed, fit.History.Objective)
		}
		deviance := naiveDeviance(s.Family, x, thetaOf(fit, s.Rank))
		u, v := mat.Norm(dense(fit.Rows, s.Rank), 2), mat.Norm(dense(fit.Columns, s.Rank), 2)
		want := -deviance/2 - s.Penalty/2*(u*u+v*v)
		if got := fit.History.Objective[29]; !(math.Abs(got-want) < 1e-3*(1-want)) || !(math.Abs(fit.Deviance-deviance) < 1e-3*(1+deviance)) {
			t.Errorf("seed %d: objective %v and deviance %v, want %v and %v", seed, got, fit.Deviance, want, deviance)
		}
	}
}

// The fit must end where the gradient vanishes: never falling would also be true of never moving.
func TestFitEndsAtAStationaryPoint(t *testing.T) {
	for _, family := range []Family{Gaussian, Bernoulli, Poisson} {
		x := randomCells(rand.New(rand.NewPCG(3, 3)), family, 70, 40, 0.2)
		fit := must(Fit(t.Context(), tableOf(x), Settings{Family: family, Rank: 2, Penalty: 1, Plan: loop.Plan{Steps: 200}}))
		var residual, rowSlope, columnSlope mat.Dense
		residual.Apply(func(n, d int, theta float64) float64 { return zeroed(x.At(n, d) - family.Mean(theta)) }, thetaOf(fit, 2))
		rowSlope.Mul(&residual, dense(fit.Columns, 2))
		columnSlope.Mul(residual.T(), dense(fit.Rows, 2))
		if !mat.EqualApprox(&rowSlope, dense(fit.Rows, 2), 0.05) || !mat.EqualApprox(&columnSlope, dense(fit.Columns, 2), 0.05) {
			t.Errorf("family %d: the likelihood's slope does not cancel the penalty's", family)
		}
	}
}

// The published and variational steps are not checked, so only float32's rounding may lower their objectives.
func TestBoundsNeverFall(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 4))
		table := tableOf(randomCells(random, Bernoulli, 10+random.IntN(60), 6+random.IntN(40), float64(seed%2)/5))
		s := Settings{Family: Bernoulli, Rank: 1 + random.IntN(4), Published: true, Plan: loop.Plan{Steps: 40}}
		published := must(Fit(t.Context(), table, s)).History
		s.Published, s.Penalty = false, 0.1
		_, variational, err := FitLogitNormal(t.Context(), table, s)
		must(0, err)
		for name, objective := range map[string][]float64{"published": published.Objective, "variational": variational.Objective} {
			for i, x := range objective[1:] {
				if x < objective[i]*(1+1e-6) {
					t.Errorf("seed %d: the %s objective falls from %v to %v", seed, name, objective[i], x)
				}
			}
		}
	}
}

// With one factor, the marginal likelihood and the posterior are integrals that a grid can do.
func TestVariationalPosteriorIsNearTheExactOne(t *testing.T) {
	x := randomCells(rand.New(rand.NewPCG(5, 5)), Bernoulli, 200, 30, 0.1)
	columns, history, err := FitLogitNormal(t.Context(), tableOf(x), Settings{Rank: 1, Penalty: 1e-6, Plan: loop.Plan{Steps: 100}})
	must(0, err)
	means, deviations, err := InferLogitNormal(t.Context(), tableOf(x), columns, 1)
	must(0, err)
	likelihood := 0.0
	for n := range 200 {
		var mass, first, second float64
		for u := -6.0; u < 6; u += 0.05 {
			p := 0.05 * math.Exp(-u*u/2) / math.Sqrt(2*math.Pi)
			for d, cell := range x.RawRowView(n) {
				if !math.IsNaN(cell) {
					p *= Bernoulli.Mean((2*cell - 1) * (u*float64(columns.Row(d)[0]) + float64(columns.Row(d)[1])))
				}
			}
			mass, first, second = mass+p, first+p*u, second+p*u*u
		}
		likelihood += math.Log(mass)
		mean := first / mass
		deviation := math.Sqrt(second/mass - mean*mean)
		// The bound is known to be somewhat too sure of itself.
		if ratio := float64(deviations.Row(n)[0]) / deviation; math.Abs(float64(means.Row(n)[0])-mean) > 0.15 || ratio < 0.8 || ratio > 1.01 {
			t.Errorf("row %d: %v ± %v, but exactly %v ± %v", n, means.Row(n)[0], deviations.Row(n)[0], mean, deviation)
		}
	}
	if bound := history.Objective[99]; bound > likelihood || bound < 1.01*likelihood {
		t.Errorf("the bound is %v, and the marginal log-likelihood %v", bound, likelihood)
	}
}
