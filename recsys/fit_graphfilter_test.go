package recsys

import (
	"math"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func TestPublishedGraphFilterIsThePapersFormula(t *testing.T) {
	const rank = 5
	r := syntheticCounts(90, 60, 15, 0.7, 1)
	x := fullTable(r, justOne)
	users, items := r.Dims()
	degree := func(i int) float64 { return floats.Sum(mat.Col(nil, i, x)) }
	normalised := mat.NewDense(users, items, nil)
	normalised.Apply(func(u, i int, v float64) float64 { return v / math.Sqrt(floats.Sum(x.RawRowView(u))*degree(i)) }, x)
	var svd mat.SVD
	svd.Factorize(normalised, mat.SVDThin)
	var v, linear, lowPass, want mat.Dense
	svd.VTo(&v)
	linear.Mul(normalised.T(), normalised)
	lowPass.Mul(v.Slice(0, items, 0, rank), v.Slice(0, items, 0, rank).T())
	lowPass.Apply(func(j, i int, v float64) float64 { return 0.3 * v * math.Sqrt(degree(i)/degree(j)) }, &lowPass)
	for i := range items {
		linear.Set(i, i, 0)
	}
	lowPass.Add(&lowPass, &linear)
	want.Mul(x, &lowPass)
	wantScores(t, mustFit(t, PublishedGraphFilter(rank), r), r, &want, 1e-3)
}

func TestGraphFilterKeepsEachItemsStrongestLinks(t *testing.T) {
	r := syntheticCounts(200, 80, 15, 0.7, 1)
	links := func(neighbours int, item string) []float64 {
		m := mustFit(t, GraphFilter{LinearOnly: true, NoPopularity: true, Neighbours: neighbours}, r)
		return Recommend(t.Context(), m, Request{N: 9, Basket: []string{item}}).Col("score").Float()
	}
	for _, item := range r.Items()[:20] {
		want := links(80, item)
		clear(want[7:])
		if got := links(7, item); !slices.Equal(got, want) {
			t.Fatalf("item %s has the links %v, want %v", item, got, want)
		}
	}
}

func TestGraphFilterLinksOnlySoManyOfABotsItems(t *testing.T) {
	users, items := []string{"ann", "ann"}, []string{"19998", "19999"}
	for i := range 20_000 {
		users = append(users, "bot")
		items = append(items, strconv.Itoa(i))
	}
	r := sure(NewRatings(users, items, slices.Repeat([]float64{1}, len(users))))
	m := mustFit(t, GraphFilter{LinearOnly: true, NoPopularity: true}, r)
	if own, bots := m.Similar(1, "19998"), m.Similar(1, "15000"); own.Col("item").Records()[0] != "19999" || bots.Col("similarity").Float()[0] != 0 {
		t.Errorf("got %v and %v", own, bots)
	}
}
