package bpr

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// The oracle climbs BPR-Opt by its exact gradient, over every triple. The catalogue is large enough
// for two groups of items. One factor has one optimum, but for its sign.
func TestFitAgreesWithFullGradientAscent(t *testing.T) {
	const users, items, rank, penalty = 30, 256, 1, 0.05
	random := rand.New(rand.NewPCG(1, 1))
	x := sparse.Empty[float32](items)
	for u := range users { // synthetic: two camps
		had := slices.DeleteFunc(ids.Every(items), func(i int32) bool {
			return random.Float64() > []float64{0.2, 0.01}[(u+int(i))%2]
		})
		x.Append(had, slices.Repeat([]float32{1}, len(had)))
	}
	w, h := mat.NewDense(users, rank, nil), mat.NewDense(items, rank, nil)
	w.Apply(func(int, int, float64) float64 { return 0.1 * random.NormFloat64() }, w)
	var scores mat.Dense
	for range 120 {
		scores.Mul(w, h.T())
		slopes := mat.NewDense(users, items, nil) // of the log-likelihood, by each score
		ofUser, ofItem := make([]float64, users), make([]float64, items)
		for u := range users {
			row, slope := scores.RawRowView(u), slopes.RawRowView(u)
			for j := range int32(items) {
				if _, had := x.Find(u, j); had {
					continue
				}
				for _, i := range x.Columns(u) {
					s := 1 / (1 + math.Exp(row[i]-row[j]))
					slope[i] += s
					slope[j] -= s
					ofUser[u]++
					ofItem[i]++
					ofItem[j]++
				}
			}
		}
		var forW, forH mat.Dense
		forW.Mul(slopes, h)
		forH.Mul(slopes.T(), w)
		w.Apply(func(u, k int, v float64) float64 { return v + 2*(forW.At(u, k)/ofUser[u]-penalty*v) }, w)
		h.Apply(func(i, k int, v float64) float64 { return v + 2*(forH.At(i, k)/ofItem[i]-penalty*v) }, h)
	}

	m, _, err := Problem{Rank: rank, Penalty: penalty, Rate: 0.05}.Fit(t.Context(), loop.Plan{Steps: 400}, x)
	if err != nil {
		t.Fatal(err)
	}
	got := make([]float64, users*items)
	for u := range users {
		m.Score(u, ids.Every(items), got[u*items:][:items])
	}
	want := scores.RawMatrix().Data
	_, slope := stat.LinearRegression(want, got, nil, true)
	if correlation := stat.Correlation(got, want, nil); correlation < 0.99 || math.Abs(slope-1) > 0.05 {
		t.Errorf("against the oracle's scores the correlation is %.4f, and the slope %.3f", correlation, slope)
	}
}
