package gpca

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/prefbook/prefbook/recsys/internal/numerics/dense"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
)

// sparseCells is synthetic: a long tail of columns, four tastes, and some equal rows and columns.
func sparseCells(rows, columns, perRow int) *mat.Dense {
	random := rand.New(rand.NewPCG(3, 3))
	x := mat.NewDense(rows, columns, nil)
	for r := range rows {
		for range 1 + random.IntN(2*perRow) {
			c := int(math.Pow(random.Float64(), 2) * float64(columns))
			if random.Float64() < 0.7 {
				c = c/4*4 + r%4
			}
			x.Set(r, c, 1)
		}
	}
	return x
}

func sketched(t *testing.T, s *Solver) {
	t.Helper()
	s.rows.sketch = newSketch(s.rows, s.columns)
	s.columns.sketch = newSketch(s.columns, s.rows)
	if s.rows.sketch == nil || s.columns.sketch == nil {
		t.Fatalf("%d × %d distinct lines are not sketched", len(s.rows.weight), len(s.columns.weight))
	}
}

func TestSketchIsNearTheExactSums(t *testing.T) {
	x := sparseCells(2000, 1800, 6)
	for _, rank := range []int{3, simd.Line - 1} {
		s := solverOf(t, x, Bernoulli, rank)
		must(s.Fit(t.Context(), 2, loop.Plan{Steps: 4}))
		sketched(t, s)
		own, b := s.columns, must(s.rows.asBasis(t.Context()))
		own.sketch.refresh(b)
		simd.EachPath(func(path string) {
			exact, line := newSweeper(b), newSketchedLine(own, b, rank+1)
			for c := 0; c < len(own.weight); c += 97 {
				copy(exact.at.Row(0), own.vector(c))
				exact.sweep(own.cells, []int{c}, b, bernoulli, rank+1)
				line.place(0, c)
				line.draw(own.sketch, 1)
				line.weigh(0, c)
				total, loss := line.differentiate(0, c)
				if !near(loss, exact.loss[0], 0.005*total) {
					t.Errorf("%s, rank %d, column %d: loss %v, want %v", path, rank, c, loss, exact.loss[0])
				}
				for l, want := range exact.gradient.Row(0)[:rank+1] {
					if !near(float64(line.gradient[l]), float64(want), 0.01*total) {
						t.Errorf("%s, rank %d, column %d: slope %d is %v, want %v", path, rank, c, l, line.gradient[l], want)
					}
				}
				if last := dense.Triangle(rank+1) - 1; !near(float64(line.hessian[last]/exact.hessian.Row(0)[last]), 1, 0.3) {
					t.Errorf("%s, rank %d, column %d: curvature %v, want %v", path, rank, c, line.hessian[last], exact.hessian.Row(0)[last])
				}
			}
		})
	}
}

func TestSketchedFitIsAsGoodAsAnExactOne(t *testing.T) {
	if testing.Short() {
		t.Skip("fits a large table")
	}
	const rank = 4
	x := sparseCells(2000, 1800, 6)
	plan := loop.Plan{Steps: 100, Tolerance: 1e-4}
	for _, penalty := range []float64{0.01, 2} {
		s := solverOf(t, x, Bernoulli, rank)
		sketched(t, s)
		fit := must(s.Fit(t.Context(), penalty, plan))
		if deviance := naiveDeviance(Bernoulli, x, thetaOf(fit, rank)); !near(fit.Deviance/deviance, 1, 1e-5) {
			t.Errorf("penalty %v: deviance %v, want %v", penalty, fit.Deviance, deviance)
		}
		got := -fit.Deviance/2 - penalty/2*(s.rows.totalSquares()+s.columns.totalSquares())

		must(0, s.restart(t.Context()))
		exact := must(loop.Run(t.Context(), plan, func(i int) (float64, error) { return s.newtonIteration(t.Context(), penalty, i) }))
		if want := exact.Objective[len(exact.Objective)-1]; got < 1.003*want {
			t.Errorf("penalty %v: objective %v, but %v by exact steps", penalty, got, want)
		}
	}
}
