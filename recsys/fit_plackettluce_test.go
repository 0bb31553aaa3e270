package recsys

import (
	"cmp"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func fitRankings(t *testing.T, s PlackettLuce, lists [][]string) *PlackettLuceModel {
	t.Helper()
	rankings, err := NewRankings(lists, nil)
	if err != nil {
		t.Fatal(err)
	}
	m, err := s.Fit(t.Context(), rankings)
	if err != nil {
		t.Fatal(err)
	}
	objective := m.History().Col("objective").Float()
	for step, after := range objective[1:] {
		if after < objective[step]-1e-9 {
			t.Fatalf("step %d lowers the objective from %v to %v", step+1, objective[step], after)
		}
	}
	return m
}

func TestPlackettLuceKnownAnswer(t *testing.T) {
	var lists [][]string
	for word := range strings.FieldsSeq("abcd badc acbd cbad dabc") {
		lists = append(lists, strings.Split(word, ""))
	}
	got := fitRankings(t, PlackettLuce{Classes: 1, MaximumLikelihood: true}, lists).Profiles().Col("class 1").Float()
	if want := []float64{.878990, .467781, -.426383, -.920388}; floats.Distance(got, want, math.Inf(1)) > 2e-6 { // from choix
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestPlackettLuceRecoversAPlantedMixture(t *testing.T) {
	// Synthetic: sorting log-strengths plus Gumbel noise draws from a Plackett–Luce model.
	items, planted := strings.Split("abcdef", ""), [][]float64{{2.5, 1.5, .5, -.5, -1.5, -2.5}, {-2, 0, -1, 2, 0, 1}}
	random := rand.New(rand.NewPCG(1, 1))
	for _, length := range []int{6, 3} {
		var lists [][]string
		for v := range 9000 {
			utility := map[string]float64{}
			for i, item := range items {
				utility[item] = planted[v%3/2][i] - math.Log(random.ExpFloat64())
			}
			lists = append(lists, slices.SortedFunc(slices.Values(items), func(a, b string) int { return cmp.Compare(utility[b], utility[a]) })[:length])
		}
		m := fitRankings(t, PlackettLuce{Classes: 2, TopK: true}, lists)
		got := slices.Concat(m.Profiles().Col("class 1").Float(), m.Profiles().Col("class 2").Float())
		if share := m.Classes().Col("share").Float()[0]; floats.Distance(got, slices.Concat(planted...), math.Inf(1)) > 0.25 || math.Abs(share-2.0/3) > 0.02 {
			t.Errorf("top %d: got %.2f with a share of %.2f, want %v", length, got, share, planted)
		}

		path, total := filepath.Join(t.TempDir(), "m"), 0.0
		if err := Save(path, m); err != nil {
			t.Fatal(err)
		}
		loaded, err := Load(path)
		if err != nil {
			t.Fatal(err)
		}
		folded, err := loaded.(*PlackettLuceModel).FoldIn(t.Context(), "new", []string{"d", "e"})
		if err != nil || folded.Recommend(1, "new").Col("item").Records()[0] != "f" {
			t.Errorf("the new voter is not in the second class (%v)", err)
		}
		for _, item := range items {
			p, _ := m.RankingProbability("anyone", []string{item})
			total += p
		}
		if math.Abs(total-1) > 1e-6 {
			t.Errorf("the chances of coming first add up to %v", total)
		}
	}
}

func TestPlackettLuceLeaderboard(t *testing.T) {
	var lists [][]string
	for word := range strings.FieldsSeq("abcd badc acbd cbad dabc xy yx") {
		lists = append(lists, strings.Split(word, ""))
	}
	m := sure(PlackettLuce{Classes: 2, MaximumLikelihood: true}.Fit(t.Context(), sure(NewRankings(lists, nil))))
	board := m.Leaderboard()
	if got, want := board.Col("strength").Float(), []float64{.878990, .467781, -.426383, -.920388, 0, 0}; !floats.EqualApprox(got, want, 2e-6) { // from choix
		t.Errorf("got %v, want %v", got, want)
	}
	if want := sure(BradleyTerry{}.Fit(t.Context(), pairLines("winner,loser a,b"))).Leaderboard().Names(); !slices.Equal(board.Names(), want) {
		t.Errorf("the columns are %q, want %q", board.Names(), want)
	}
	if loaded := throughAFile(t, m).(*PlackettLuceModel).Leaderboard(); loaded.String() != board.String() {
		t.Errorf("after loading it is %v", loaded)
	}
	unbeaten := sure(NewRankings([][]string{{"a", "b", "c"}, {"a", "c", "b"}}, nil))
	wantErrorWith(t, sure(PlackettLuce{MaximumLikelihood: true}.Fit(t.Context(), unbeaten)).Leaderboard().Err, `"a"`, "MaximumLikelihood")
	wantErrorWith(t, sure(Load("testdata/saved/PlackettLuce.prefbook")).(*PlackettLuceModel).Leaderboard().Err, "fit it again")
}
