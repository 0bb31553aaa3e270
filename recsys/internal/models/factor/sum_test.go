package factor

import (
	"context"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/models/topn"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// samplesOf is a synthetic posterior: each sample is its row's mean plus noise.
func samplesOf(random *rand.Rand, rows, samples int, noise float64) Table {
	t := NewTable(rows, samples*simd.Line)
	for r := range rows {
		for f := range simd.Line {
			mean := random.NormFloat64()
			for s := range samples {
				t.Row(r)[s*simd.Line+f] = float32(mean + noise*random.NormFloat64())
			}
		}
	}
	return t
}

// With little noise the bounds serve all users, and with much only the first few.
func TestSumRanksAsItsScoresDo(t *testing.T) {
	const users, items = 40, 1500
	random := rand.New(rand.NewPCG(1, 2))
	for _, noise := range []float64{0, 0.2, 3} {
		sampled := New(samplesOf(random, users, 4, noise), samplesOf(random, items, 4, noise))
		sampled.Samples = 4
		sampled.Scale = 0.25
		plain := New(samplesOf(random, users, 1, 0), samplesOf(random, items, 1, 0))
		rest := func(user int, item int32) float32 { return float32((user + int(item)) % 5) }
		sum := Sum{Models: []*Model{plain, sampled}, Weight: func(k, _ int) float64 { return 0.1 + float64(k) }}
		sum.Rest = func(user int, out []float32) {
			for i := range int32(items) {
				out[i] += rest(user, i)
			}
		}
		sum.Exact = func(user int, asked []int32, out []float64) {
			other := make([]float64, len(asked))
			plain.Score(user, asked, other)
			sampled.Score(user, asked, out)
			for k, i := range asked {
				out[k] = 1.1*out[k] + 0.1*other[k] + float64(rest(user, i))
			}
		}
		seen := sparse.Empty[struct{}](items)
		for u := range users {
			seen.Append(ids.Every(items)[u:10*u], nil)
		}
		q := topn.Query{N: 5, Users: append(ids.Every(users), ids.Unknown), Seen: seen.Pattern, Candidates: ids.Every(items)[3:]}
		check := func(ranker interface {
			Top(context.Context, topn.Query) ([][]topn.Entry, error)
		}, score Scorer) {
			lists, err := ranker.Top(t.Context(), q)
			if err != nil {
				t.Fatal(err)
			}
			scores := make([]float64, len(q.Candidates))
			for k, u := range q.Users {
				score(int(u), q.Candidates, scores)
				if want := topn.Among(q.N, q.Candidates, scores, q.SeenBy(k)); !slices.Equal(lists[k], want) {
					t.Fatalf("noise %v, user %d: got %v, want %v", noise, u, lists[k], want)
				}
			}
		}
		check(sum, sum.Exact)
		check(sampled, sampled.Score)
	}
}
