package recsys

import (
	"math"
	"slices"
	"strings"
	"testing"
)

func TestTopNIsTheWeightedSumOfTheMembersThatItNames(t *testing.T) {
	r := syntheticCounts(400, 200, 30, 0.8, 1)
	m := sure(TopN{}.Fit(t.Context(), r))
	want := make([][]float64, 30)
	for k, member := range m.Members() {
		refitted := mustFit(t, baseOf(member).fitter, r)
		c := m.curves[k]
		for u := range want {
			n := float64(r.data.ByUser.Count(u))
			share := c.Short + (c.Long-c.Short)*min(max(math.Log(n/3)/math.Log(4), 0), 1)
			want[u] = append(want[u], make([]float64, r.items.Len()-len(want[u]))...)
			for i, score := range refitted.Score(r.UserAt(u), r.Items()) {
				want[u][i] += m.weights[k] * share * score / c.Size / math.Pow(n, c.Growth)
			}
		}
		if !strings.Contains(m.String(), fitterName(baseOf(member).fitter)) {
			t.Errorf("%v does not name %v", m, member)
		}
	}
	for u := range want {
		if !slices.EqualFunc(m.Score(r.UserAt(u), r.Items()), want[u], func(a, b float64) bool { return math.Abs(a-b) < 1e-9 }) {
			t.Fatalf("user %d's scores differ", u)
		}
	}
	gains := m.Trials().Col("NDCG@20").Float()
	if gains[len(gains)-1] < 0.97*slices.Max(gains) {
		t.Errorf("the blend is behind a member: %v", m.Trials())
	}
}
