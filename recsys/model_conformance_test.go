package recsys

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
)

// conformer is a fitter to test, and what its scores follow.
type conformer struct {
	Fitter
	follows signal
}

// smaller stands in for the defaults that are slow, or too large for these tests' tables.
var smaller = map[string]Fitter{
	"PLPA":           PLPA{Classes: 4, Steps: 60},
	"PLSA":           PLSA{Classes: 4},
	"PlackettLuce":   PlackettLuce{Classes: 2, Steps: 40},
	"BayesMF":        BayesMF{Rank: 4, Steps: 16},
	"Blend":          Blend{Members: []Fitter{MF{}, LowRankBT{Rank: 4}}},
	"LogisticPCA":    LogisticPCA{Rank: 1},
	"PCA":            PCA{Rank: 1},
	"GeneralizedPCA": GeneralizedPCA{Rank: 1},
	"LogitFA":        LogitFA{Rank: 1},
	"NormalFA":       NormalFA{Rank: 1},
	"MultinomialPCA": MultinomialPCA{Rank: 2},
}

// variants are the presets and switches that take another path than their default.
var variants = []conformer{
	{PLPA{Classes: 4, Steps: 60, Counts: true}, choices},
	{PublishedPLPA(3), values},
	{BradleyTerry{HalfWins: true, Independent: true}, nothing},
	{PublishedPLSA(4), values},
	{PublishedMF(4, 2), values},
	{MF{Published: true}, values},
	{BayesMF{Rank: 4, Steps: 16, Gains: true}, values},
	{Blend{Members: []Fitter{MF{}, UserKNN{}}, Weights: []float64{2, 1}}, values},
	{PublishedUserKNN(10), values},
	{PublishedItemKNN(10), nothing}, // raw cosines find every pair of items alike
	{EigenRank{Greedy: true}, values},
	{PublishedEigenRank(10), values},
	{LogisticPCA{Rank: 1, Published: true, Steps: 30}, choices},
	{GeneralizedPCA{Rank: 1, Family: Poisson}, choices},
	{PublishedEASE(10), choices},
	{PublishedImplicitALS(2, 1, 1), choices},
	{PublishedGraphFilter(2), choices},
}

// eachFitter tests every kind of model, so a new one needs nothing here.
func eachFitter(t *testing.T, test func(t *testing.T, f Fitter, follows signal)) {
	t.Helper()
	var all []conformer
	for _, k := range kinds() {
		if k.follows == results { // these tests are of ratings
			continue
		}
		c := conformer{k.zero, k.follows}
		if small, ok := smaller[k.name]; ok {
			c.Fitter = small
		}
		all = append(all, c)
	}
	for _, c := range append(all, variants...) {
		t.Run(fitterName(c.Fitter), func(t *testing.T) { test(t, c.Fitter, c.follows) })
	}
}

func mustFit(t testing.TB, f Fitter, r *Ratings) Fitted {
	t.Helper()
	m, err := f.FitModel(t.Context(), r)
	if err != nil {
		t.Fatal(err)
	}
	return m.(Fitted)
}

// allScores scores every item, and an unknown one, for every user and an unknown one.
func allScores(m Model, r *Ratings) (scores []float64) {
	for _, user := range append(r.Users(), "stranger") {
		scores = append(scores, m.Score(user, append(r.Items(), "novelty"))...)
	}
	return scores
}

func finite(xs []float64) bool {
	return !slices.ContainsFunc(xs, func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) })
}

// checkerboard is synthetic: even users like even items, and odd users odd ones. For a model of
// choices, they rate little else.
func checkerboard(t *testing.T, follows signal) *Ratings {
	r := twoCamps(t, 60, 40, 0.7)
	if follows != choices {
		return r
	}
	return r.subset(func(u, k int) bool { return (u+int(r.data.ByUser.Col[k]))%2 == 0 || k%10 == 0 })
}

// campGap is how much higher a user scores the even items than the odd ones.
func campGap(m Model, user string) (gap float64) {
	for i := range 40 {
		gap += float64(1-2*(i%2)) * m.Score(user, []string{strconv.Itoa(i)})[0]
	}
	return gap
}

func TestConformanceCheckerboard(t *testing.T) {
	eachFitter(t, func(t *testing.T, f Fitter, follows signal) {
		r := checkerboard(t, follows)
		running := map[string]bool{}
		ctx := WithProgress(t.Context(), func(p Progress) { running[p.Task] = !p.Finished })
		m, right := sure(f.FitModel(ctx, r)), 0
		if slices.Contains(slices.Collect(maps.Values(running)), true) {
			t.Errorf("a progress bar is left running: %v", running)
		}
		for u, user := range r.Users() {
			if (campGap(m, user) > 0) == (u%2 == 0) {
				right++
			}
		}
		if follows != nothing && right < 57 {
			t.Errorf("%d of 60 users prefer their own camp's items", right)
		}
	})
}

func TestConformanceRecommend(t *testing.T) {
	r := twoCamps(t, 50, 40, 0.5)
	eachFitter(t, func(t *testing.T, f Fitter, _ signal) {
		m := mustFit(t, f, r)
		frame := m.Recommend(5)
		if frame.Err != nil || !slices.Equal(frame.Names(), []string{"user", "rank", "item", "score"}) || frame.Nrow() != 250 {
			t.Fatalf("got %v", frame)
		}
		items, scores := frame.Col("item").Records(), frame.Col("score").Float()
		for u, user := range r.Users() {
			rated, _ := r.Of(user)
			best := m.Score(user, slices.DeleteFunc(r.Items(), func(item string) bool { return slices.Contains(rated, item) }))
			slices.Sort(best)
			slices.Reverse(best)
			listed := scores[5*u : 5*u+5]
			if !floats.EqualApprox(listed, best[:5], 1e-5) || !floats.EqualApprox(listed, m.Recommend(5, user).Col("score").Float(), 1e-5) {
				t.Fatalf("user %s gets scores %v, and the best unseen are %v", user, listed, best[:5])
			}
			if slices.ContainsFunc(items[5*u:5*u+5], func(item string) bool { return slices.Contains(rated, item) }) {
				t.Fatalf("user %s is offered an item that they rated", user)
			}
		}
		rated, _ := r.Of("0")
		if got := m.Recommend(math.MaxInt, "0").Nrow(); got != 40-len(rated) {
			t.Errorf("got %d of %d unseen items", got, 40-len(rated))
		}
		wantErrorWith(t, m.Recommend(5, "stranger").Err, "stranger", "FoldIn")
		wantErrorWith(t, m.Recommend(0).Err, "at least 1")
	})
}

func TestConformanceSameModelWhateverTheOrderOrThreads(t *testing.T) {
	r := twoCamps(t, 400, 60, 0.4)
	frame := r.DataFrame()
	shuffled, err := FromDataFrame(frame.Subset(rand.New(rand.NewPCG(1, 1)).Perm(frame.Nrow())), Columns{})
	if err != nil {
		t.Fatal(err)
	}
	few := r.subset(func(u, _ int) bool { return u%40 == 0 })
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	eachFitter(t, func(t *testing.T, f Fitter, _ signal) {
		runtime.GOMAXPROCS(1)
		want := allScores(mustFit(t, f, r), few)
		runtime.GOMAXPROCS(8)
		if !slices.Equal(allScores(mustFit(t, f, shuffled), few), want) {
			t.Error("the scores differ")
		}
	})
}

// refusedForCause recognises the good reasons to refuse valid ratings, and checks that the reason is true.
func refusedForCause(err error, follows signal, r *Ratings) bool {
	low, high := slices.Min(r.data.ByUser.Val), slices.Max(r.data.ByUser.Val)
	switch {
	case err == nil:
		return false
	case follows != choices:
		return low == high && strings.Contains(err.Error(), "ratings that differ")
	case strings.Contains(err.Error(), "but a table of"):
		return min(r.users.Len(), r.items.Len()) == 1
	case strings.Contains(err.Error(), "a count cannot be negative"):
		return low < 0
	}
	return high <= 0 && strings.Contains(err.Error(), "above 0")
}

func TestConformanceAwkwardRatings(t *testing.T) {
	camps := twoCamps(t, 20, 15, 0.6)
	rescaled := func(scale, shift float64) *Ratings {
		r := camps.subset(func(int, int) bool { return true })
		floats.Scale(scale, r.data.ByUser.Val)
		floats.AddConst(shift, r.data.ByUser.Val)
		return r
	}
	inputs := map[string]*Ratings{
		"one rating":     ratingLines(t, "u a 3"),
		"one user":       ratingLines(t, "u a 1, u b 2, u c 5"),
		"one item":       ratingLines(t, "u a 1, v a 2, w a 5"),
		"an outlier":     ratingLines(t, "u a 1, u b 1, v a 1, v b 600"),
		"near a billion": rescaled(1, 1e9),
		"all zero":       ratingLines(t, "u a 0, u b 0, v a 0, v c 0"),
		"all four":       ratingLines(t, "u a 4, u b 4, v a 4, v c 4"),
		"disconnected":   ratingLines(t, "u a 2, u b 1, v c 2, v d 1"),
		"−10 to 10":      rescaled(5, -15),
		"0 to 100":       rescaled(25, -25),
		"billions":       rescaled(1e9, 0),
		"billionths":     rescaled(1e-9, 0),
	}
	eachFitter(t, func(t *testing.T, f Fitter, follows signal) {
		for name, r := range inputs {
			m, err := f.FitModel(t.Context(), r)
			if refusedForCause(err, follows, r) {
				continue
			}
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			full := m.(Fitted)
			similar, why := full.Similar(3, r.items.Name(0)), full.Explain(r.users.Name(0), r.items.Name(0))
			if err := errors.Join(full.Recommend(3).Err, similar.Err, why.Err, Save(filepath.Join(t.TempDir(), "m"), m)); err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			if !finite(slices.Concat(allScores(m, r), similar.Col("similarity").Float(), why.Col("contribution").Float())) {
				t.Errorf("%s: not finite", name)
			}
		}
	})
}

func TestConformanceRefusals(t *testing.T) {
	r := twoCamps(t, 20, 15, 0.6)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	eachFitter(t, func(t *testing.T, f Fitter, _ signal) {
		if m, err := f.FitModel(cancelled, r); m != nil || !errors.Is(err, context.Canceled) {
			t.Errorf("cancelled, it gives %v, %v", m, err)
		}
		if m, err := f.FitModel(t.Context(), nil); m != nil || err == nil {
			t.Errorf("with no ratings it gives %v, %v", m, err)
		}
		for field := range reflect.TypeOf(f).Fields() {
			bad := reflect.New(reflect.TypeOf(f)).Elem()
			if bad.Set(reflect.ValueOf(f)); field.Type == reflect.TypeFor[int]() {
				bad.FieldByName(field.Name).SetInt(-1)
				_, err := bad.Interface().(Fitter).FitModel(t.Context(), r)
				wantErrorWith(t, err, field.Name)
			}
		}
	})
}

func TestConformanceFoldIn(t *testing.T) {
	eachFitter(t, func(t *testing.T, f Fitter, follows signal) {
		r := checkerboard(t, follows)
		old := r.subset(func(u, _ int) bool { return u > 1 })
		m := mustFit(t, f, old)
		before := allScores(m, old)
		folded, err := FoldIn(t.Context(), m, r.subset(func(u, _ int) bool { return u <= 1 }))
		if err != nil {
			t.Fatal(err)
		}
		if follows != nothing && (campGap(folded, "0") <= 0 || campGap(folded, "1") >= 0) {
			t.Error("the new users are not in their camps")
		}
		if rated, _ := r.Of("0"); folded.Recommend(99, "0").Nrow() != 40-len(rated) {
			t.Error("the new user's items are not left out")
		}
		if !slices.Equal(allScores(m, old), before) || m.Recommend(1, "0").Err == nil {
			t.Error("the old model changed")
		}
		mistyped := ratingLines(t, "x novelty 3, x 1 4")
		_, err = FoldIn(t.Context(), m, mistyped)
		wantErrorWith(t, err, "novelty", "KnownTo")
		if seen := sure(FoldIn(t.Context(), m, sure(KnownTo(m, mistyped)))).Seen("x"); !slices.Equal(seen, []string{"1"}) {
			t.Errorf("of the known items, the new user has %q", seen)
		}
		huge := ratingLines(t, "y 1 1e9, y 2 1")
		folded, err = FoldIn(t.Context(), m, huge)
		if _, predicts := m.(RatingPredictor); follows == values || predicts {
			wantErrorWith(t, err, "1e+09", "Source.Scale")
		} else if err != nil || !finite(allScores(folded, huge)) {
			t.Errorf("a huge count: %v", err)
		}
	})
}

func TestConformanceExplanationsAddUp(t *testing.T) {
	r := twoCamps(t, 50, 40, 0.5)
	eachFitter(t, func(t *testing.T, f Fitter, _ signal) {
		m := mustFit(t, f, r)
		item := m.Recommend(1, "3").Col("item").Records()[0]
		parts, score := m.Explain("3", item).Col("contribution").Float(), m.Score("3", []string{item})[0]
		if !(math.Abs(floats.Sum(parts)-score) <= 1e-4*(1+math.Abs(score))) {
			t.Errorf("%v do not add up to %v", parts, score)
		}
		wantErrorWith(t, m.Explain("stranger", item).Err, "stranger")
		wantErrorWith(t, m.Explain("3", "novelty").Err, "novelty")
	})
}

func TestConformanceSimilarItemsShareACamp(t *testing.T) {
	eachFitter(t, func(t *testing.T, f Fitter, follows signal) {
		m := mustFit(t, f, checkerboard(t, choices))
		if _, own := baseOf(m).engine.(scoring.ItemComparer); own && follows == nothing {
			return
		} else if own && follows == values {
			m = mustFit(t, f, checkerboard(t, values))
		}
		for _, item := range m.Similar(5, "4").Col("item").Records() {
			if i, _ := strconv.Atoi(item); i%2 != 0 || i == 4 {
				t.Errorf("item %s is said to be like item 4", item)
			}
		}
		wantErrorWith(t, m.Similar(5, "novelty").Err, "novelty")
	})
}

func TestConformanceSavedModelIsTheSame(t *testing.T) {
	r, extra := twoCamps(t, 30, 20, 0.5).Labelled("synthetic"), ratingLines(t, "new 1 5, new 2 1, new 3 4")
	eachFitter(t, func(t *testing.T, f Fitter, _ signal) {
		m, path := mustFit(t, f, r), filepath.Join(t.TempDir(), "model")
		err := Save(path, m)
		loaded, loadErr := Load(path)
		if err = errors.Join(err, loadErr); err != nil {
			t.Fatal(err)
		}
		if fmt.Sprint(loaded) != m.String() || !strings.Contains(m.HTML(), "synthetic") || !slices.Equal(allScores(loaded, r), allScores(m, r)) {
			t.Fatalf("saved %v, and loaded %v", m, loaded)
		}
		want, err := FoldIn(t.Context(), m, extra)
		got, loadErr := FoldIn(t.Context(), loaded, extra)
		if err = errors.Join(err, loadErr); err != nil || !slices.Equal(got.Score("new", r.Items()), want.Score("new", r.Items())) {
			t.Errorf("fold-in differs after loading (%v)", err)
		}
	})
}

func TestConformanceConcurrentUse(t *testing.T) {
	r, extra := twoCamps(t, 30, 20, 0.5), ratingLines(t, "new 1 5, new 2 1")
	eachFitter(t, func(t *testing.T, f Fitter, _ signal) {
		m, want := mustFit(t, f, r), allScores(mustFit(t, f, r), r)
		var group sync.WaitGroup
		for range 8 {
			group.Go(func() {
				_, err := FoldIn(t.Context(), m, extra)
				err = errors.Join(err, m.Recommend(3).Err, m.Similar(3, "1").Err, m.Explain("1", "2").Err, Save(filepath.Join(t.TempDir(), "m"), m))
				if err != nil || !slices.Equal(allScores(m, r), want) {
					t.Errorf("the scores differ, or %v", err)
				}
			})
		}
		group.Wait()
	})
}
