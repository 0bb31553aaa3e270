package plsa

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

func TestStepEqualsNaiveTranscription(t *testing.T) {
	const users, items, classes = 30, 8, 3
	random := rand.New(rand.NewPCG(1, 1))
	r := sparse.Matrix[float32]{Pattern: sparse.Pattern{Cols: items, Start: []int{0}}}
	for range users {
		values := make([]float32, items)
		for i := range values {
			values[i] = float32(random.NormFloat64())
		}
		r.Append([]int32{0, 1, 2, 3, 4, 5, 6, 7}, values)
	}
	simd.EachPath(func(path string) {
		m, _ := Start(t.Context(), r, classes, 1)
		_, _ = EM(t.Context(), loop.Plan{Steps: 2}, m, r, Priors{Floor: 1e-6}, false)

		var posteriors [items][classes][users]float64
		var mixes [users][classes]float64
		var columns [items][users]float64
		logLikelihood := 0.0
		for u := range users {
			for i := range items {
				joint := make([]float64, classes)
				columns[i][u] = float64(r.Val[u*items+i])
				for z := range classes {
					normal := distuv.Normal{Mu: float64(m.Means.Row(i)[z]), Sigma: math.Sqrt(float64(m.Variances.Row(i)[z]))}
					joint[z] = float64(m.Mix.Row(u)[z]) * normal.Prob(columns[i][u]) // eq. 5
				}
				logLikelihood += math.Log(floats.Sum(joint)) // eq. 8
				for z := range classes {
					posteriors[i][z][u] = joint[z] / floats.Sum(joint) // eq. 9
					mixes[u][z] += posteriors[i][z][u] / items         // eq. 11
				}
			}
		}
		history, err := EM(t.Context(), loop.Plan{Steps: 1}, m, r, Priors{Floor: 1e-6}, false)
		if err != nil {
			t.Fatal(err)
		}
		got, want := []float64{history.Objective[0]}, []float64{logLikelihood}
		for z := range classes {
			for i := range items {
				mean, variance := stat.PopMeanVariance(columns[i][:], posteriors[i][z][:]) // eqs. 12 and 13
				got, want = append(got, float64(m.Means.Row(i)[z]), float64(m.Variances.Row(i)[z])), append(want, mean, variance)
			}
			for u := range users {
				got, want = append(got, float64(m.Mix.Row(u)[z])), append(want, mixes[u][z])
			}
		}
		if !floats.EqualApprox(got, want, 1e-4) {
			t.Errorf("%s: got %.4f, want %.4f", path, got, want)
		}
		history, _ = EM(t.Context(), loop.Plan{Steps: 50}, m, r, Priors{Floor: 0.01}, false)
		for step, after := range history.Objective[2:] {
			if !(after >= history.Objective[step+1]-1e-3) {
				t.Errorf("%s: step %d lowers the likelihood", path, step+2)
			}
		}
	})
}
