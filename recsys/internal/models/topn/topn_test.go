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
