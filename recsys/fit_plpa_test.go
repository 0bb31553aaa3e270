package recsys

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/combin"
)

// duels makes comparisons from text such as "ab ab ba": each word is a winner and a loser, by a user of its own.
func duels(t *testing.T, text string) (*Ratings, *Pairs) {
	t.Helper()
	var lines, users, winners, losers []string
	for k, duel := range strings.Fields(text) {
		user := strconv.Itoa(k)
		lines = append(lines, user+" "+duel[:1]+" 2", user+" "+duel[1:]+" 1")
		users, winners, losers = append(users, "judge"), append(winners, duel[:1]), append(losers, duel[1:])
	}
	pairs, err := NewPairs(users, winners, losers)
	if err != nil {
		t.Fatal(err)
	}
	return ratingLines(t, strings.Join(lines, ",")), pairs
}

func bothFits(t *testing.T, s PLPA, text string) []*PLPAModel {
	t.Helper()
	ratings, pairs := duels(t, text)
	fromRatings, err := s.Fit(t.Context(), ratings)
	fromPairs, pairsErr := s.FitPairs(t.Context(), pairs)
	if err = errors.Join(err, pairsErr); err != nil {
		t.Fatal(err)
	}
	return []*PLPAModel{fromRatings, fromPairs}
}

func TestOneClassIsBradleyTerry(t *testing.T) {
	want := []float64{.344740, .526307, -.087388, -.783659} // from choix, with no prior
	for _, m := range bothFits(t, PLPA{Classes: 1, Steps: 200, Published: true}, "ab ab ab ba ac ac ca ca bc bc bc bc cb cd cd cd dc da bd bd") {
		if got := m.Profiles().Col("class 1").Float(); !floats.EqualApprox(got, want, 3e-6) {
			t.Errorf("centred log γ is %v, want %v", got, want)
		}
		if got, want := m.Prefers("anyone", "a", "d"), 1/(1+math.Exp(want[3]-want[0])); !(math.Abs(got-want) <= 1e-5) {
			t.Errorf("P(a beats d) is %v, want %v", got, want)
		}
	}
}

func TestAnItemThatNeverWinsComesLast(t *testing.T) {
	for _, s := range []PLPA{{}, PublishedPLPA(2)} {
		for _, m := range bothFits(t, s, "ab ba ac bc") {
			if scores := m.Score("anyone", []string{"a", "b", "c"}); !finite(scores) || floats.MinIdx(scores) != 2 {
				t.Errorf("%+v scores %v", s, scores)
			}
		}
		for _, m := range bothFits(t, s, "ab cd") {
			if scores := m.Score("anyone", []string{"a", "b", "c", "d"}); !finite(scores) || scores[0] <= scores[1] || scores[2] <= scores[3] {
				t.Errorf("%+v scores %v", s, scores)
			}
		}
	}
}

func TestMixturesRecoverPlantedClasses(t *testing.T) {
	// Synthetic: user u is in class u%3, which likes the items i with i%3 equal to that.
	random := rand.New(rand.NewPCG(3, 3))
	var lines []string
	for u := range 90 {
		for _, i := range random.Perm(45)[:30] {
			rating := 2 + random.IntN(2)
			if i%3 == u%3 {
				rating += 1 + random.IntN(2)
			}
			lines = append(lines, strconv.Itoa(u)+" "+strconv.Itoa(i)+" "+strconv.Itoa(rating))
		}
	}
	r := ratingLines(t, strings.Join(lines, ","))
	for _, f := range []Fitter{PublishedPLPA(3), PLPA{Classes: 3}, PLSA{Classes: 3}} {
		var m *mixture
		switch model := mustFit(t, f, r).(type) {
		case *PLPAModel:
			m = &model.mixture
		case *PLSAModel:
			m = &model.mixture
		}
		favourites, right := m.TopItems(1).Col("item").Records(), 0
		for u, user := range r.Users() {
			mix := m.mixOf(user)
			if i, _ := strconv.Atoi(favourites[slices.Index(mix, slices.Max(mix))]); i%3 == u%3 {
				right++
			}
		}
		shares := m.Classes().Col("share").Float()
		if right < 88 || !(math.Abs(floats.Sum(shares)-1) <= 1e-5) || shares[0] < shares[2] {
			t.Errorf("%+v puts %d of 90 users in their class, with shares %v", f, right, shares)
		}
	}
}

func TestAUserWithNoPairsGetsThePopulationsRanking(t *testing.T) {
	r := twoCamps(t, 30, 20, 0.6)
	for k := range r.data.ByUser.Count(0) {
		r.data.ByUser.Val[k] = 4
	}
	for _, f := range []Fitter{PLPA{}, PublishedPLPA(3), LowRankBT{}} {
		if m := mustFit(t, f, r); !slices.Equal(m.Score("0", r.Items()), m.Score("stranger", r.Items())) {
			t.Errorf("%+v: the scores are not the population's", f)
		}
	}
	if !strings.Contains(r.String(), "all equal: 1") {
		t.Errorf("the summary is %v", r)
	}
}

func TestAUserWithFiftyThousandRatings(t *testing.T) {
	counts := []int{50000, 10}
	items := make([]string, counts[0])
	for i := range items {
		items[i] = strconv.Itoa(i)
	}
	r, err := RatingsByUser([]string{"1", "2"}, items, counts, func(_ int, rated []int32, ratings []float64) {
		for k := range rated {
			rated[k], ratings[k] = int32(k), float64(k%5)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range []Fitter{PLPA{Steps: 10}, LowRankBT{Rank: 2, Sweeps: 3}} {
		if scores := mustFit(t, f, r).Score("1", []string{"1004", "1000"}); !(scores[0] > scores[1]) {
			t.Errorf("%+v scores %v", f, scores)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	inFirstStep := func(p Progress) {
		if p.Note != "starting" {
			go cancel()
		}
	}
	_, err = PublishedPLPA(8).Fit(WithProgress(ctx, inFirstStep), r)
	if !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled among a billion pairs, it gives %v", err)
	}
}

func TestRankingProbabilitiesAddUpToOne(t *testing.T) {
	m := mustFit(t, PLPA{Classes: 2}, twoCamps(t, 30, 20, 0.6)).(*PLPAModel)
	best, err := m.BestRanking("0", []string{"0", "1", "2", "3"})
	likeliest, _ := m.RankingProbability("0", best)
	total := 0.0
	for _, order := range combin.Permutations(4, 4) {
		p, _ := m.RankingProbability("0", m.items.NamesAt([]int32{int32(order[0]), int32(order[1]), int32(order[2]), int32(order[3])}))
		total += p
		if !(p <= likeliest+1e-12) {
			t.Errorf("%v is likelier than %v", order, best)
		}
	}
	if err != nil || !(math.Abs(total-1) <= 1e-9) {
		t.Errorf("they add up to %v (%v)", total, err)
	}
	_, err = m.RankingProbability("0", []string{"1", "1"})
	wantErrorWith(t, err, "twice")
	_, err = m.RankingProbability("0", make([]string, 21))
	wantErrorWith(t, err, "at most 20")
}
