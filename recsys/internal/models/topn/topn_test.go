package topn

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestOfEqualsSorting(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		var (
			scores []float64
			skip   []int32
			want   []Entry
		)
		for i := range random.Int32N(50) {
			if scores = append(scores, float64(random.IntN(10))); random.IntN(4) == 0 {
				skip = append(skip, i)
			} else {
				want = append(want, Entry{i, scores[i]})
			}
		}
		slices.SortStableFunc(want, func(a, b Entry) int { return int(b.Score - a.Score) })
		n := 1 + random.IntN(20)
		if got := Of(n, scores, skip); !slices.Equal(got, want[:min(n, len(want))]) {
			t.Fatalf("got %v, want the first %d of %v", got, n, want)
		}
	}
}

func TestLargestOfAllEqualsSorting(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	var pruner Pruner
	for range 200 {
		values := make([]float32, 1+random.IntN(500))
		var want []int32
		for i := range values {
			values[i] = []float32{0, Never, 1, random.Float32()}[random.IntN(4)]
			if values[i] > 0 {
				want = append(want, int32(i))
			}
		}
		slices.SortFunc(want, func(a, b int32) int { return BestFirst(Entry{a, float64(values[a])}, Entry{b, float64(values[b])}) })
		most := 1 + random.IntN(200)
		want = want[:min(most, len(want))]
		slices.Sort(want)
		if got := pruner.LargestOfAll(values, most); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}
