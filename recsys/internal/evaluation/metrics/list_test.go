package metrics

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/combin"
)

func randomList(random *rand.Rand, n int) (ratings, scores []float64) {
	for range n {
		ratings, scores = append(ratings, float64(1+random.IntN(5))), append(scores, float64(random.IntN(4)))
	}
	return ratings, scores
}

// The oracle is section 5.3's formula, averaged over every order that agrees with the scores.
func TestNDCGAveragesOverTiedOrders(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var l List
	for range 200 {
		n, k := 1+random.IntN(6), 1+random.IntN(7)
		ratings, scores := randomList(random, n)
		var total, orders, most float64
		for _, order := range combin.Permutations(n, n) {
			dcg := 0.0
			for p, i := range order[:min(k, n)] {
				dcg += (math.Pow(2, ratings[i]) - 1) / math.Log(float64(p+2))
			}
			most = max(most, dcg)
			if slices.IsSortedFunc(order, func(a, b int) int { return int(scores[b] - scores[a]) }) {
				total, orders = total+dcg, orders+1
			}
		}
		l.Set(ratings, scores)
		if got, _ := l.NDCG(k, Exponential, 0); math.Abs(got-total/orders/most) > 1e-12 {
			t.Fatalf("NDCG@%d of %v scored %v = %v, want %v", k, ratings, scores, got, total/orders/most)
		}
	}
}

func TestPairsEqualsCountingThemAll(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	var l List
	for range 200 {
		ratings, scores := randomList(random, 1+random.IntN(40))
		var want Pairs
		for i := range ratings {
			for j := range ratings {
				if scores[i] > scores[j] {
					want.Scored++
				}
				if ratings[i] <= ratings[j] {
					continue
				}
				want.Rated++
				if scores[i] > scores[j] {
					want.Right++
				} else if scores[i] < scores[j] {
					want.Wrong++
				}
			}
		}
		if l.Set(ratings, scores); l.Pairs() != want {
			t.Fatalf("%v scored %v: got %+v, want %+v", ratings, scores, l.Pairs(), want)
		}
	}
}
