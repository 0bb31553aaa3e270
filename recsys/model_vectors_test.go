package recsys

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestVectorsMultiplyToTheScore(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var users, items []string
	var values []float64
	for u := range 40 {
		for _, i := range random.Perm(25)[:10] {
			users = append(users, "00"+strconv.Itoa(u))
			items = append(items, strconv.Itoa(i))
			values = append(values, float64(1+3*((u+i)%2)+random.IntN(2)))
		}
	}
	train := sure(NewRatings(users, items, values))
	for _, fitter := range []Fitter{MF{Rank: 3}, BayesMF{Rank: 2}, LowRankBT{Rank: 3}, ImplicitALS{Rank: 4}, BPR{Rank: 4}, PLPA{}, PLSA{}} {
		m := sure(fitter.FitModel(t.Context(), train))
		ofUsers, ofItems := Vectors(m)
		if ofUsers.Err != nil || ofUsers.Nrow() != 40 || ofItems.Nrow() != 25 {
			t.Fatalf("%T: got %d users, %d items, %v", fitter, ofUsers.Nrow(), ofItems.Nrow(), ofUsers.Err)
		}
		for u, user := range ofUsers.Col("user").Records() {
			for i, want := range m.Score(user, ofItems.Col("item").Records()) {
				got := 0.0
				for c := 1; c < ofUsers.Ncol(); c++ {
					got += ofUsers.Elem(u, c).Float() * ofItems.Elem(i, c).Float()
				}
				if math.Abs(got-want) > 1e-4 {
					t.Fatalf("%T, user %s, item %d: the product is %v, and the score %v", fitter, user, i, got, want)
				}
			}
		}
	}
	for _, m := range []Model{sure(EASE{}.Fit(t.Context(), train)), sure(ItemKNN{}.Fit(t.Context(), train))} {
		if _, got := Vectors(m); got.Err == nil || !strings.Contains(got.Err.Error(), "not a product") {
			t.Errorf("%T: got %v", m, got.Err)
		}
	}
}
