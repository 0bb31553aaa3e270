package luce

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/prefbook/prefbook/recsys/internal/data/games"
	"github.com/prefbook/prefbook/recsys/internal/models/latent"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// naiveEfron is the likelihood as survival analysis writes it, times d! for each tie of d.
func naiveEfron(gamma []float64, groups [][]int32, topK bool) float64 {
	left := slices.Concat(groups...)
	if topK {
		left = []int32{0, 1, 2, 3, 4, 5}
	}
	p := 1.0
	for _, group := range groups {
		if len(group) == len(left) {
			break
		}
		d := float64(len(group))
		for l, i := range group {
			p *= float64(l+1) * gamma[i] / (sumOf(gamma, left) - float64(l)/d*sumOf(gamma, group))
		}
		left = slices.DeleteFunc(left, func(i int32) bool { return slices.Contains(group, i) })
	}
	return p
}

// tiedRankings are synthetic, of two to six of six items.
func tiedRankings(n int) (groups [][][]int32, orders sparse.Pattern, tied []bool) {
	random := rand.New(rand.NewPCG(1, 1))
	orders = sparse.Pattern{Cols: 6, Start: []int{0}}
	for range n {
		var ranking [][]int32
		for k, i := range random.Perm(6)[:2+random.IntN(5)] {
			ties := k > 0 && random.IntN(2) == 0
			if !ties {
				ranking = append(ranking, nil)
			}
			ranking[len(ranking)-1] = append(ranking[len(ranking)-1], int32(i))
			orders.Col = append(orders.Col, int32(i))
			tied = append(tied, ties)
		}
		groups = append(groups, ranking)
		orders.Start = append(orders.Start, len(orders.Col))
	}
	return groups, orders, tied
}

func TestEMWithTiesMaximisesEfronsLikelihood(t *testing.T) {
	groups, orders, tied := tiedRankings(40)
	for _, topK := range []bool{false, true} {
		m := latent.Even(6, 1)
		data := Rankings{Rankings: games.Rankings{Orders: orders, Tied: tied, Counts: slices.Repeat([]float64{1}, len(groups))}, TopK: topK}.Prepared()
		if _, err := latent.EM(t.Context(), loop.Plan{Steps: 500, Tolerance: 1e-15}, data, m); err != nil {
			t.Fatal(err)
		}
		voter := NewVoter(m, topK)
		for v, ranking := range groups {
			got := math.Exp(voter.Classify(data.Of(v)))
			if want := naiveEfron(m.Gamma[0], ranking, topK); math.Abs(got/want-1) > 1e-12 {
				t.Fatalf("TopK %v: %v has probability %v, want %v", topK, ranking, got, want)
			}
		}
		const step = 1e-5
		nudged := func(i int, by float64) (logLikelihood float64) {
			gamma := slices.Clone(m.Gamma[0])
			gamma[i] *= math.Exp(by)
			for _, ranking := range groups {
				logLikelihood += math.Log(naiveEfron(gamma, ranking, topK))
			}
			return logLikelihood
		}
		for i := range 6 {
			if slope := (nudged(i, step) - nudged(i, -step)) / (2 * step); math.Abs(slope) > 1e-5 {
				t.Errorf("TopK %v: the slope for item %d is %v at the fit", topK, i, slope)
			}
		}
	}
}

func TestATieOfEqualItemsIsTheSumOfItsOrders(t *testing.T) {
	m := latent.Mixture{Gamma: [][]float64{{2, 2, 1, 5}}, Shares: []float64{1}}
	voter := NewVoter(m, false)
	got := math.Exp(voter.Classify([]int32{0, 1, 2, 3}, []bool{false, true, false, true}))
	want := 0.0
	for _, order := range [][]int32{{0, 1, 2, 3}, {1, 0, 2, 3}, {0, 1, 3, 2}, {1, 0, 3, 2}} {
		want += math.Exp(voter.Classify(order, nil))
	}
	if math.Abs(got-want) > 1e-15 {
		t.Errorf("got %v, want %v", got, want)
	}
}
