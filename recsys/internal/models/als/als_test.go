package als

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/prefbook/prefbook/recsys/internal/data/prefs"
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// planted is synthetic: a matrix of rank 2, and a sample of its cells with noise.
func planted(users, items int, density, noise float64) (*mat.Dense, sparse.Matrix[float32]) {
	random := rand.New(rand.NewPCG(1, 1))
	normal := func(rows int) *mat.Dense {
		m := mat.NewDense(rows, 2, nil)
		m.Apply(func(int, int, float64) float64 { return 0.8 * random.NormFloat64() }, m)
		return m
	}
	var truth mat.Dense
	truth.Mul(normal(users), normal(items).T())
	r := sparse.Matrix[float32]{Pattern: sparse.Pattern{Cols: items, Start: []int{0}}}
	for u := range users {
		for i := range items {
			if random.Float64() < density {
				r.Col, r.Val = append(r.Col, int32(i)), append(r.Val, float32(truth.At(u, i)+noise*random.NormFloat64()))
			}
		}
		r.Start = append(r.Start, len(r.Col))
	}
	return &truth, r
}

// parameters lists each row's factors and bias, users first.
func parameters(m *factor.Model, rank int) (x []float64) {
	for _, side := range []struct {
		factor.Table
		bias int
	}{{m.Users, rank}, {m.Items, rank + 1}} {
		for r := range side.Rows() {
			for _, v := range append(side.Row(r)[:rank:rank], side.Row(r)[side.bias]) {
				x = append(x, float64(v))
			}
		}
	}
	return x
}

// naiveLoss is the penalty on x, as parameters lays it out, plus what misfit makes of each user's scores.
func naiveLoss(r sparse.Matrix[float32], rank int, lambda, bias float64, misfit func(scores []float64, ratings []float32) float64) func([]float64) float64 {
	return func(x []float64) (loss float64) {
		row := func(k int) []float64 { return x[k*(rank+1):][:rank+1] }
		for k := range r.Rows() + r.Cols {
			loss += lambda*floats.Dot(row(k)[:rank], row(k)[:rank]) + bias*row(k)[rank]*row(k)[rank]
		}
		for u := range r.Rows() {
			items, ratings := r.Row(u)
			var scores []float64
			for _, i := range items {
				item := row(r.Rows() + int(i))
				scores = append(scores, floats.Dot(row(u)[:rank], item[:rank])+row(u)[rank]+item[rank])
			}
			loss += misfit(scores, ratings)
		}
		return loss
	}
}

func wantMinimum(t *testing.T, path string, loss func([]float64) float64, x []float64) {
	t.Helper()
	if slope := floats.Norm(fd.Gradient(nil, loss, x, &fd.Settings{Formula: fd.Central}), math.Inf(1)); !(slope <= 0.01) {
		t.Errorf("%s: the loss has a slope of %v at the solution", path, slope)
	}
}

func TestMFMinimisesItsLoss(t *testing.T) {
	_, r := planted(12, 130, 0.8, 0.3)
	for _, biases := range []bool{false, true} {
		simd.EachPath(func(path string) {
			penalty := Penalty{Factors: 3, Bias: 2}
			m, history, err := MF{Shape{2, biases}, penalty, penalty}.Fit(t.Context(), loop.Plan{Steps: 150}, r, 1)
			if err != nil {
				t.Fatal(err)
			}
			loss := naiveLoss(r, 2, 3, 2, func(scores []float64, ratings []float32) (sum float64) {
				for k, score := range scores {
					sum += math.Pow(float64(ratings[k])-score, 2) // eq. 3
				}
				return sum
			})
			x := parameters(m, 2)
			if last := history.Objective[149]; !(math.Abs(last/loss(x)+1) <= 1e-4) {
				t.Errorf("%s: the history ends at %v, and the loss is %v", path, last, loss(x))
			}
			for step, after := range history.Objective[1:] {
				if after < history.Objective[step]*(1+1e-5) {
					t.Errorf("%s: sweep %d raises the loss", path, step+2)
				}
			}
			wantMinimum(t, path, func(y []float64) float64 {
				for k := 2; k < len(y) && !biases; k += 3 {
					y[k] = 0
				}
				return loss(y)
			}, x)
		})
	}
}

func TestBradleyTerryMaximisesItsLikelihood(t *testing.T) {
	_, r := planted(15, 14, 0.8, 0.5)
	for k, v := range r.Val {
		r.Val[k] = float32(math.Round(float64(v)))
	}
	orders, _ := prefs.NewOrders(t.Context(), sparse.Map(r, func(v float32) float64 { return float64(v) }))
	loss := naiveLoss(r, 2, 0.3/2, 0.5/2, func(scores []float64, ratings []float32) (sum float64) {
		for a := range scores {
			for b := range scores {
				if ratings[a] > ratings[b] {
					sum += math.Log1p(math.Exp(scores[b]-scores[a])) / float64(len(scores)-1)
				}
			}
		}
		return sum
	})
	simd.EachPath(func(path string) {
		penalty := Penalty{Factors: 0.3, Bias: 0.5}
		problem := BradleyTerry{Shape{2, true}, penalty, penalty}
		m, _, err := problem.Fit(t.Context(), loop.Plan{Steps: 200}, orders, 1)
		if err != nil {
			t.Fatal(err)
		}
		wantMinimum(t, path, loss, parameters(m, 2))
		first := prefs.Orders{Matrix: sparse.Matrix[int32]{Pattern: orders.Pick([]int32{0}), Val: orders.Val[:orders.Count(0)]}}
		taste := simd.Dot(m.Users.Row(0)[:2], m.Items.Row(3))
		if parts := problem.Influences(first, m.Items, m.Users.Row(0), 3); !(math.Abs(floats.Sum(parts)-float64(taste)) <= 1e-3) {
			t.Errorf("%s: influences add up to %v, want %v", path, floats.Sum(parts), taste)
		}
	})
}

// A score is linear in the ratings, so a rating's influence is what is lost when it is set to the item's bias.
func TestInfluenceIsWhatARatingAdds(t *testing.T) {
	_, r := planted(40, 30, 0.5, 0.3)
	problem := MF{Shape{3, true}, Penalty{1, 0.5, 3}, Penalty{1, 0.5, 3}}
	m, _, _ := problem.Fit(t.Context(), loop.Plan{Steps: 5}, r, 1)
	rated, targets := r.Row(0)
	want := problem.Influences(m.Items, 7, rated, targets)[2]
	targets[2] = m.Items.Row(int(rated[2]))[4]
	users, err := problem.FoldIn(t.Context(), r, m.Items)
	if got := simd.Dot(m.Users.Row(0), m.Items.Row(7)) - simd.Dot(users.Row(0), m.Items.Row(7)); err != nil || !(math.Abs(float64(got)-want) <= 1e-5) {
		t.Errorf("the score falls by %v, and the influence is %v (%v)", got, want, err)
	}
}

func TestGibbsRecoversAPlantedMatrixAndItsNoise(t *testing.T) {
	const noise, samples = 0.4, 20
	truth, r := planted(200, 150, 0.3, noise)
	simd.EachPath(func(path string) {
		p, _, err := Gibbs(t.Context(), loop.Plan{Steps: 40}, r, 4, samples, 1)
		if err != nil {
			t.Fatal(err)
		}
		var miss mat.Dense
		miss.Apply(func(u, i int, v float64) float64 {
			return v - float64(simd.Dot(p.Users.Row(u), p.Items.Row(i)))/samples
		}, truth)
		if rmse := miss.Norm(2) / math.Sqrt(200*150); !(rmse <= 0.2 && math.Abs(math.Sqrt(p.Noise)/noise-1) <= 0.05) {
			t.Errorf("%s: off the truth by %.3f, with noise %.3f", path, rmse, math.Sqrt(p.Noise))
		}
	})
}

func TestGroupsKeepOnlyTruePairs(t *testing.T) {
	beaten := []int32{0, 0, 0, 3, 3, 5, 6, 6, 6, 6}
	for group := range 3 {
		for a, got := range new(reweighter).group(beaten, group, 3) {
			want := int32(0)
			for b := group; b < int(beaten[group+3*a]); b += 3 {
				want++
			}
			if got != want {
				t.Errorf("item %d of group %d beats %d, want %d", a, group, got, want)
			}
		}
	}
}
