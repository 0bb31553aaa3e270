package gpca

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/prefbook/prefbook/recsys/internal/data/cells"
	"github.com/prefbook/prefbook/recsys/internal/models/axes"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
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

func thetaOf(r Result, rank int) *mat.Dense {
	var theta mat.Dense
	theta.Mul(r.Rows.Dense(rank+1), r.Columns.Dense(rank+1).T())
	return &theta
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func solverOf(t *testing.T, x *mat.Dense, family Family, rank int) *Solver {
	return must(NewSolver(t.Context(), tableOf(x), family, rank, 0))
}

// near is false for NaN.
func near(a, b, tolerance float64) bool { return math.Abs(a-b) <= tolerance }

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
			solver := solverOf(t, x, Bernoulli, 3)
			first := solver.model()
			u, v, delta := first.Rows.Dense(3), first.Columns.Dense(3), first.Columns.Column(3)
			for range 25 {
				must(0, PaperALS(x, u, v, delta))
			}
			want := thetaOf(Result{Model: axes.Model{Rows: axes.Rows(u), Columns: axes.Columns(v, delta)}}, 3)
			got := must(solver.FitPublished(t.Context(), loop.Plan{Steps: 25}))
			if !mat.EqualApprox(thetaOf(got, 3), want, 1e-3) {
				t.Errorf("%s, %v missing: Θ differs from the transcription's", path, missing)
			}
			if objective, deviance := got.History.Objective[24], naiveDeviance(Bernoulli, x, want); !near(2*objective/deviance, -1, 1e-5) {
				t.Errorf("%s, %v missing: log-likelihood %v, want %v", path, missing, objective, -deviance/2)
			}
		}
	})
}

func TestObjectiveNeverFallsAndIsWhatItSays(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 2))
		family, rank, penalty := Family(seed%3), 1+random.IntN(5), math.Pow(10, -3*random.Float64())
		x := randomCells(random, family, 6+random.IntN(60), 6+random.IntN(40), []float64{0, 0.2, 0.7}[random.IntN(3)])
		fit := must(solverOf(t, x, family, rank).Fit(t.Context(), penalty, loop.Plan{Steps: 30}))
		if !slices.IsSorted(fit.History.Objective) {
			t.Errorf("seed %d: the objective falls: %v", seed, fit.History.Objective)
		}
		deviance := naiveDeviance(family, x, thetaOf(fit, rank))
		u, v := mat.Norm(fit.Rows.Dense(rank), 2), mat.Norm(fit.Columns.Dense(rank), 2)
		want := -deviance/2 - penalty/2*(u*u+v*v)
		if got := fit.History.Objective[29]; !(math.Abs(got-want) < 1e-3*(1-want)) || !(math.Abs(fit.Deviance-deviance) < 1e-3*(1+deviance)) {
			t.Errorf("seed %d: objective %v and deviance %v, want %v and %v", seed, got, fit.Deviance, want, deviance)
		}
	}
}

// The fit must end where the gradient vanishes: never falling would also be true of never moving.
func TestFitEndsAtAStationaryPoint(t *testing.T) {
	for _, family := range []Family{Gaussian, Bernoulli, Poisson} {
		x := randomCells(rand.New(rand.NewPCG(3, 3)), family, 70, 40, 0.2)
		fit := must(solverOf(t, x, family, 2).Fit(t.Context(), 1, loop.Plan{Steps: 200}))
		var residual, rowSlope, columnSlope mat.Dense
		residual.Apply(func(n, d int, theta float64) float64 { return zeroed(x.At(n, d) - family.Mean(theta)) }, thetaOf(fit, 2))
		rowSlope.Mul(&residual, fit.Columns.Dense(2))
		columnSlope.Mul(residual.T(), fit.Rows.Dense(2))
		if !mat.EqualApprox(&rowSlope, fit.Rows.Dense(2), 0.05) || !mat.EqualApprox(&columnSlope, fit.Columns.Dense(2), 0.05) {
			t.Errorf("family %d: the likelihood's slope does not cancel the penalty's", family)
		}
	}
}

// The published and variational steps are not checked, so only float32's rounding may lower their objectives.
func TestBoundsNeverFall(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 4))
		x := randomCells(random, Bernoulli, 10+random.IntN(60), 6+random.IntN(40), float64(seed%2)/5)
		solver := solverOf(t, x, Bernoulli, 1+random.IntN(4))
		published := must(solver.FitPublished(t.Context(), loop.Plan{Steps: 40})).History
		variational := must(solver.FitLogitNormal(t.Context(), 0.1, loop.Plan{Steps: 40})).History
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
	fit := must(solverOf(t, x, Bernoulli, 1).FitLogitNormal(t.Context(), 1e-6, loop.Plan{Steps: 100}))
	columns := fit.Columns
	rows := must(InferLogitNormal(t.Context(), tableOf(x), columns, 1))
	means, deviations := rows.Means, rows.Deviations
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
		if ratio := float64(deviations.Row(n)[0]) / deviation; !near(float64(means.Row(n)[0]), mean, 0.15) || !near(ratio, 0.905, 0.105) {
			t.Errorf("row %d: %v ± %v, but exactly %v ± %v", n, means.Row(n)[0], deviations.Row(n)[0], mean, deviation)
		}
	}
	if bound := fit.History.Objective[99]; !near(bound/likelihood, 1.005, 0.005) {
		t.Errorf("the bound is %v, and the marginal log-likelihood %v", bound, likelihood)
	}
}

func TestASolverForgetsItsEarlierFits(t *testing.T) {
	solver := solverOf(t, randomCells(rand.New(rand.NewPCG(6, 6)), Bernoulli, 50, 20, 0.1), Bernoulli, 2)
	plan := loop.Plan{Steps: 5}
	first := must(solver.Fit(t.Context(), 1, plan))
	must(solver.Fit(t.Context(), 100, plan))
	must(solver.FitLogitNormal(t.Context(), 1, plan))
	if again := must(solver.Fit(t.Context(), 1, plan)); !slices.Equal(again.Rows.Data, first.Rows.Data) {
		t.Error("the same penalty gives another fit")
	}
}

// The oracle is the exact sweep. Each synthetic row has a few ones, most of them in its own half of the columns.
func TestSampledZerosGiveNearlyTheExactFit(t *testing.T) {
	const rows, columns = 3300, 3300
	random := rand.New(rand.NewPCG(7, 7))
	table := cells.New(columns)
	for r := range rows {
		var ones []int32
		for range 12 {
			ones = append(ones, int32(2*random.IntN(columns/2)+(r+random.IntN(10)/9)%2))
		}
		slices.Sort(ones)
		ones = slices.Compact(ones)
		table.Append(ones, slices.Repeat([]float64{1}, len(ones)), nil)
	}
	solver := must(NewSolver(t.Context(), table, Bernoulli, 1, 0))
	plan := loop.Plan{Steps: 6}
	exact := must(solver.Fit(t.Context(), 2, plan))
	solver.SampleZeros()
	sampled := must(solver.Fit(t.Context(), 2, plan))
	null := Bernoulli.NullDeviance(table, Bernoulli.Biases(table))
	gain := (null - must(Deviance(t.Context(), table, sampled.Model, Bernoulli, 1))) / (null - exact.Deviance)
	if solver.rows.sample == nil || solver.columns.sample == nil || !near(gain, 1, 0.03) {
		t.Errorf("the sampled fit has %v of the exact one's gain", gain)
	}
}
