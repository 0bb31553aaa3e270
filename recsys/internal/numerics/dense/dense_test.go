package dense

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

func wide(o Operand) *mat.Dense {
	v := o.view()
	d := mat.NewDense(v.rows, v.cols, nil)
	d.Apply(func(i, j int, _ float64) float64 { return float64(v.Data[i*v.Down+j*v.Across]) }, d)
	return d
}

func times(a, b mat.Matrix) *mat.Dense {
	var c mat.Dense
	c.Mul(a, b)
	return &c
}

func wantNear(t *testing.T, what string, got, want mat.Matrix, tolerance float64) {
	t.Helper()
	var gap mat.Dense
	gap.Sub(got, want)
	if off := mat.Norm(&gap, 2); !(off <= tolerance*mat.Norm(want, 2)) {
		t.Fatalf("%s is off by %g, in a norm of %g", what, off, mat.Norm(want, 2))
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestProductsAgreeWithGonum(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	operand := func(rows, cols int) Operand {
		if random.IntN(2) == 0 {
			return Random(cols, rows, 1, random).T()
		}
		return Random(rows+1, cols+3, 1, random).Slice(1, rows+1, 3, cols+3)
	}
	shapes := [][3]int{{1, 1, 1}, {8, 5, 16}, {64, 300, 32}, {801, 3, 50}, {13, 530, 401}, {70, 70, 70}}
	simd.EachPath(func(path string) {
		for _, shape := range slices.Repeat(shapes, 4) {
			a, b := operand(shape[0], shape[1]), operand(shape[1], shape[2])
			c := Random(shape[0], shape[2], 1, random)
			want := times(wide(a), wide(b))
			check(t, Mul(t.Context(), c, a, b))
			wantNear(t, path+" Mul", wide(c), want, 1e-5)
			check(t, MulAdd(t.Context(), c, -3, a, b))
			want.Scale(-2, want)
			wantNear(t, path+" MulAdd", wide(c), want, 1e-5)
		}
	})
}

func positiveDefinite(t testing.TB, n int) Matrix {
	a, err := Gram(t.Context(), Random(n/2+1, n, 1, rand.New(rand.NewPCG(2, 2))))
	check(t, err)
	for i := range n {
		a.Row(i)[i] += 2
	}
	return a
}

func TestTriangularProducts(t *testing.T) {
	r, _ := Cholesky(positiveDefinite(t, 270))
	a, c := Random(20, 270, 1, rand.New(rand.NewPCG(1, 1))), New(20, 270)
	check(t, MulUpper(t.Context(), c, a, r))
	wantNear(t, "a·r", wide(c), times(wide(a), wide(r)), 1e-5)
	check(t, MulUpperT(t.Context(), c, a, r))
	wantNear(t, "a·rᵀ", wide(c), times(wide(a), wide(r.T())), 1e-5)
}

func TestInvert(t *testing.T) {
	for _, n := range []int{1, 2, 17, 128, 129, 450} {
		a := positiveDefinite(t, n)
		var want mat.Dense
		check(t, want.Inverse(wide(a)))
		for i := range n {
			clear(a.Row(i)[:i])
		}
		check(t, Invert(t.Context(), a, func(int) {}))
		wantNear(t, "the inverse", wide(a), &want, 1e-4)
	}
	if err := Invert(t.Context(), Matrix{2, 2, 2, []float32{1, 1, 1, 1}}, func(int) {}); !errors.Is(err, ErrSingular) {
		t.Errorf("a singular matrix gives %v", err)
	}
}

// table draws a sparse matrix whose rows repeat after the given number.
func table(rows, cols, distinct int, density float64) (sparse.Matrix[float32], *mat.Dense) {
	a := sparse.Empty[float32](cols)
	full := mat.NewDense(rows, cols, nil)
	for i := range rows {
		random := rand.New(rand.NewPCG(3, uint64(i%distinct)))
		var columns []int32
		for j := range cols {
			if random.Float64() < density {
				columns = append(columns, int32(j))
				full.Set(i, j, 1)
			}
		}
		a.Append(columns, slices.Repeat([]float32{1}, len(columns)))
	}
	return a, full
}

func TestSVDOfCentredTablesAgreesWithGonum(t *testing.T) {
	for _, c := range []struct {
		rows, cols, distinct, rank int
		density                    float64
	}{
		{1, 1, 1, 1, 1}, {5, 3, 5, 3, 0.5}, {40, 40, 40, 4, 0}, {30, 70, 30, 29, 0.3},
		{200, 90, 6, 20, 0.3}, {420, 400, 420, 10, 0.05}, {150, 300, 150, 70, 0.1},
	} {
		a, full := table(c.rows, c.cols, c.distinct, c.density)
		means := make([]float32, c.cols)
		for j, count := range a.ColumnCounts() {
			means[j] = float32(count) / float32(c.rows)
		}
		full.Apply(func(_, j int, x float64) float64 { return x - float64(means[j]) }, full)
		var exact mat.SVD
		exact.Factorize(full, mat.SVDNone)
		want := exact.Values(nil)

		got, err := SVD{Rank: c.rank, Tolerance: 1e-5}.Of(t.Context(), Sparse(a, slices.Repeat([]float32{1}, c.rows), means))
		check(t, err)
		for k, value := range got.Values {
			if math.Abs(value-want[k]) > 1e-4*want[0] {
				t.Fatalf("%v: value %d is %v, want %v", c, k, value, want[k])
			}
		}
		values := mat.NewDiagDense(c.rank, got.Values)
		if want[0] > 0 {
			wantNear(t, "A·V", times(full, wide(got.V)), times(wide(got.U), values), 3e-3)
			wantNear(t, "Aᵀ·U", times(full.T(), wide(got.U)), times(wide(got.V), values), 3e-3)
		}
	}
}

func TestResultsDoNotDependOnThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	a, _ := table(700, 300, 700, 0.05)
	results := func(threads int) []float32 {
		runtime.GOMAXPROCS(threads)
		square := positiveDefinite(t, 300)
		check(t, Invert(t.Context(), square, func(int) {}))
		svd, err := SVD{Rank: 20, Tolerance: 1e-3}.Of(t.Context(), Sparse(a, nil, nil))
		check(t, err)
		return slices.Concat(square.Data, svd.U.Data, svd.V.Data)
	}
	if !slices.Equal(results(1), results(7)) {
		t.Error("the results differ")
	}
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	a, _ := table(50, 50, 50, 0.2)
	_, err := SVD{Rank: 2}.Of(ctx, Sparse(a, nil, nil))
	if !errors.Is(err, context.Canceled) || !errors.Is(Invert(ctx, positiveDefinite(t, 9), func(int) {}), context.Canceled) {
		t.Error("it went on")
	}
}

func BenchmarkMul(b *testing.B) {
	const n = 2000
	x, c := Random(n, n, 1, rand.New(rand.NewPCG(1, 1))), New(n, n)
	for b.Loop() {
		check(b, Mul(b.Context(), c, x, x))
	}
	b.ReportMetric(2*n*n*n*float64(b.N)/float64(b.Elapsed()), "GFLOPS")
}
