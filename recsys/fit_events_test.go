package recsys

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
)

// syntheticCounts draws up to perUser items for each user, with a long tail of popularity. With the
// chance taste, an item is of the user's own group, of four.
func syntheticCounts(users, items, perUser int, taste float64, seed uint64) *Ratings {
	random := rand.New(rand.NewPCG(seed, 3))
	var who, what []string
	var amounts []float64
	fours := random.Perm(items/4 + 1) // so that an id says nothing of popularity, by which ties are broken
	for u := range users {
		had := map[int]bool{}
		for range 1 + random.IntN(perUser) {
			i := int(math.Pow(random.Float64(), 2.5) * float64(items))
			if random.Float64() < taste {
				i += u%4 - i%4
			}
			if !had[i] {
				had[i] = true
				who = append(who, strconv.Itoa(u))
				what = append(what, strconv.Itoa(4*fours[i/4]+i%4))
				amounts = append(amounts, float64(1+random.IntN(5)))
			}
		}
	}
	return sure(NewRatings(who, what, amounts)).AsCounts().Labelled("synthetic")
}

// groupItems lists the items of one of syntheticCounts's groups.
func groupItems(r *Ratings, group int) []string {
	return slices.DeleteFunc(r.Items(), func(item string) bool { return sure(strconv.Atoi(item))%4 != group })
}

// fullTable is users × items, with value(v) in each cell that has a value v.
func fullTable(r *Ratings, value func(float64) float64) *mat.Dense {
	x := mat.NewDense(r.users.Len(), r.items.Len(), nil)
	for u := range r.users.Len() {
		items, values := r.Row(u)
		for k, i := range items {
			x.Set(u, int(i), value(values[k]))
		}
	}
	return x
}

func justOne(float64) float64 { return 1 }

// wantScores holds a model's scores to a table of users × items.
func wantScores(t *testing.T, m Model, r *Ratings, want *mat.Dense, tolerance float64) {
	t.Helper()
	for u, user := range r.Users() {
		if off := floats.Distance(m.Score(user, r.Items()), want.RawRowView(u), math.Inf(1)); !(off <= tolerance*mat.Max(want)) {
			t.Fatalf("user %s's scores are off by %g, and the highest is %g", user, off, mat.Max(want))
		}
	}
}

// eventDefaults lists every default whose engine scores baskets, and that learns from a user's items.
func eventDefaults(t *testing.T) (fitters []Fitter) {
	r := syntheticCounts(20, 20, 5, 1, 1)
	for _, f := range defaultsThatFollow(choices, Popularity{})[1:] {
		m, err := f.FitModel(t.Context(), r)
		if err != nil {
			continue
		}
		if _, ok := baseOf(m).engine.(scoring.BasketScorer); ok {
			fitters = append(fitters, f)
		}
	}
	return fitters
}

func TestEventModelsNeverLoseToPopularity(t *testing.T) {
	fitters := append([]Fitter{Popularity{}}, eventDefaults(t)...)
	for name, r := range map[string]*Ratings{
		"no taste":       syntheticCounts(300, 200, 30, 0, 1),
		"thin, no taste": syntheticCounts(1200, 300, 5, 0, 2),
		"thin":           syntheticCounts(1200, 300, 5, 0.4, 3),
		"tiny, no taste": syntheticCounts(60, 40, 10, 0, 4),
		"few users":      syntheticCounts(40, 600, 200, 0.1, 5),
	} {
		t.Run(name, func(t *testing.T) {
			checkNoLoss(t, fitters, splitBy(t, RandomSplit{Fraction: 0.3}, r), CatalogueNDCG{})
		})
	}
}

func TestEventModelsFindPlantedTastes(t *testing.T) {
	split := splitBy(t, Holdout{}, syntheticCounts(400, 200, 30, 0.9, 1))
	ndcg := func(m Model) float64 {
		return sure(Evaluate(t.Context(), m, split, CatalogueNDCG{})).Mean(CatalogueNDCG{})
	}
	baseline := ndcg(mustFit(t, Popularity{}, split.Train))
	for _, f := range eventDefaults(t) {
		m := mustFit(t, f, split.Train)
		if got := ndcg(m); got < 1.4*baseline {
			t.Errorf("%T has an NDCG of %.3f, and popularity %.3f", f, got, baseline)
		}
		list := Recommend(t.Context(), m, Request{N: 5, Basket: groupItems(split.Train, 1)[:6]}).Col("item").Records()
		strangers := slices.DeleteFunc(slices.Clone(list), func(item string) bool { return sure(strconv.Atoi(item))%4 == 1 })
		if len(list) != 5 || len(strangers) > 1 {
			t.Errorf("%T answers a basket of group 1 with %v", f, list)
		}
	}
}

func TestABasketScoresAsAUserWithItsItems(t *testing.T) {
	r := syntheticCounts(200, 60, 20, 0.8, 1)
	basket := groupItems(r, 2)[:5]
	// 3 is the median amount, at which an event has the weight of a basket's item.
	newcomer := sure(NewRatings(slices.Repeat([]string{"new"}, 5), basket, slices.Repeat([]float64{3}, 5))).AsCounts()
	fitters := eventDefaults(t)
	for _, f := range append(fitters, Blend{Members: []Fitter{fitters[0], Popularity{}}}) {
		m := mustFit(t, f, r)
		got := Recommend(t.Context(), m, Request{Basket: basket}).Col("score").Float()
		want := sure(FoldIn(t.Context(), m, newcomer)).Recommend(10, "new").Col("score").Float()
		if len(got) != 10 || !floats.EqualApprox(got, want, 1e-5) {
			t.Errorf("%T scores the basket %v, and the user %v", f, got, want)
		}
	}
}

// The catalogue spans several tiles of the matrix product, so that users retire early.
func TestEventModelsListTheirBestScores(t *testing.T) {
	r := syntheticCounts(150, 2000, 60, 0.8, 1)
	users := slices.Concat(r.Users()[:140], []string{"stranger"})
	among := slices.DeleteFunc(r.Items(), func(item string) bool { return item[len(item)-1] == '7' })
	for _, f := range eventDefaults(t) {
		m := mustFit(t, f, r)
		for _, asked := range [][]string{users, users[:140]} {
			got := Recommend(t.Context(), m, Request{N: 4, Users: asked, Among: among, AllowUnknown: true}).Col("score").Float()
			for k, user := range asked {
				seen := m.Seen(user)
				want := m.Score(user, slices.DeleteFunc(slices.Clone(among), func(item string) bool { return slices.Contains(seen, item) }))
				slices.Sort(want)
				slices.Reverse(want)
				if !floats.EqualApprox(got[4*k:4*k+4], want[:4], 1e-5) {
					t.Fatalf("%T lists %v for user %s, whose best are %v", f, got[4*k:4*k+4], user, want[:4])
				}
			}
		}
	}
}

func TestEventModelsTakeAnyTinyTable(t *testing.T) {
	fitters := eventDefaults(t)
	for seed := range uint64(24) {
		random := rand.New(rand.NewPCG(seed, 0))
		r := syntheticCounts(1+random.IntN(30), 1+random.IntN(30), 1+random.IntN(8), random.Float64(), seed)
		for k := range r.data.ByUser.Val {
			r.data.ByUser.Val[k] = math.Pow(10, float64(seed%4)*6*(random.Float64()-0.5))
		}
		for _, f := range fitters {
			m := mustFit(t, f, r)
			basket := Recommend(t.Context(), m, Request{Basket: r.Items()[:1]})
			why := m.Explain(r.UserAt(0), r.ItemAt(0)).Col("contribution").Float()
			if basket.Err != nil || !finite(slices.Concat(allScores(m, r), why)) {
				t.Fatalf("%T on %v: not finite, or %v", f, r, basket.Err)
			}
		}
	}
}

func TestEventModelsAvoidWhatIsPickedButDisliked(t *testing.T) {
	// Synthetic: everyone rates items at random. The first third of the items get one star, and the rest five.
	random := rand.New(rand.NewPCG(1, 1))
	var users, items []string
	var stars []float64
	for u := range 300 {
		for _, i := range random.Perm(120)[:15] {
			users = append(users, strconv.Itoa(u))
			items = append(items, strconv.Itoa(i))
			stars = append(stars, float64(1+4*min(i/40, 1)))
		}
	}
	r := sure(NewRatings(users, items, stars))
	for _, f := range eventDefaults(t) {
		offered := mustFit(t, f, r).Recommend(2).Col("item").Records()
		disliked := slices.DeleteFunc(offered, func(item string) bool { return sure(strconv.Atoi(item)) >= 40 })
		if len(disliked) > 30 { // by chance there would be 200
			t.Errorf("%T offers %d disliked items", f, len(disliked))
		}
	}
}
