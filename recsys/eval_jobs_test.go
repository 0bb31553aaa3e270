package recsys

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys/internal/output/settings"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// exactly spells out all that a comparison found, to the last bit, but not its times.
func exactly(c *Comparison) string {
	var text strings.Builder
	runs := c.Runs().Drop([]string{"fit seconds", "predict seconds", "reused"})
	for _, df := range []dataframe.DataFrame{c.Intervals(), c.Tests(), c.PerUser(), c.ByActivity(), c.ByPopularity(), runs} {
		fmt.Fprintln(&text, df.Maps())
	}
	card := c.card()
	fmt.Fprintln(&text, card.Title, card.Facts[0], card.Tables[1:])
	return text.String()
}

func wantSame(t *testing.T, got, want *Comparison) {
	t.Helper()
	if exactly(got) != exactly(want) {
		t.Errorf("got\n%v\nwant\n%v", got, want)
	}
}

func reusedIn(runs dataframe.DataFrame) int {
	return strings.Count(strings.Join(runs.Col("reused").Records(), " "), "true")
}

// smallExperiment has 3 × (1 + 2 + 2) jobs.
func smallExperiment(t *testing.T) (Compare, Folds) {
	tuned := Search{Model: Named("inner", MF{Rank: 2}), Grid: Grid{"Lambda": {1, 5}}, Metric: RMSE{}}
	return Compare{
		Models:  []Fitter{ItemMean{}, Named("mine", &MF{Rank: 2, Lambda: 3}), Blend{Members: []Fitter{tuned, ItemKNN{}}, Weights: []float64{2, 1}}},
		Metrics: []Metric{NDCG{K: 3}, RMSE{}, Recall{K: 2}, Gini{K: 2}},
	}, sure(KFold{K: 3}.Split(twoCamps(t, 24, 20, 0.7)))
}

// shuffled is a Cluster that passes each job through JSON, and does them in a random order.
type shuffled struct{ seed uint64 }

func (s shuffled) RunJobs(ctx context.Context, batch Batch) error {
	for _, k := range rand.New(rand.NewPCG(s.seed, 0)).Perm(len(batch.Jobs)) {
		var job Job
		if err := json.Unmarshal(sure(json.Marshal(batch.Jobs[k])), &job); err != nil {
			return err
		}
		result, err := job.Run(ctx, sure(batch.Data(job.Split)))
		batch.Done(k, result, err)
	}
	return nil
}

func TestJobsGiveOneResultInAnyOrder(t *testing.T) {
	compare, folds := smallExperiment(t)
	compare.Models = append(compare.Models, MF{Rank: 5000})
	newcomers := splitBy(t, NewUsers{}, twoCamps(t, 40, 20, 0.7))
	for _, folds := range []Folds{folds, {newcomers}} {
		compare.Cluster = nil
		want := sure(compare.Run(t.Context(), folds...))
		for seed := range uint64(2) {
			compare.Cluster = shuffled{seed}
			wantSame(t, sure(compare.Run(t.Context(), folds...)), want)
		}
	}
}

func TestJobsThatAreKeptAreNotRerun(t *testing.T) {
	compare, folds := smallExperiment(t)
	want := finished(compare.Run(t.Context(), folds...))
	compare.Folder = filepath.Join(t.TempDir(), "new", "jobs")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := compare.Run(WithProgress(ctx, func(p Progress) {
		if p.Done == 7 {
			cancel()
		}
	}), folds...)
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("a cancelled comparison gave %v", err)
	}
	rerun := func(reused int) {
		t.Helper()
		got := finished(compare.Run(t.Context(), folds...))
		wantSame(t, got, want)
		if reusedIn(got.Runs()) != reused || !strings.Contains(got.String(), fmt.Sprintf("folder: %d of 15", reused)) {
			t.Errorf("want %d jobs reused:\n%v", reused, got)
		}
	}
	rerun(7)
	rerun(15)

	files := sure(filepath.Glob(filepath.Join(compare.Folder, "*")))
	damaged := sure(os.ReadFile(files[0]))
	damaged[len(damaged)/2] ^= 1
	if err := errors.Join(os.WriteFile(files[0], damaged, 0o600), os.Truncate(files[1], 20)); err != nil {
		t.Fatal(err)
	}
	compare.Cluster = shuffled{}
	rerun(13)
	rerun(15)
}

// fixedGuess is never registered.
type fixedGuess struct{ Guess float64 }

func (g fixedGuess) FitModel(context.Context, *Ratings) (Model, error) {
	return ScoreFunc(func(_, _ string) float64 { return g.Guess }), nil
}

func TestJobsAreNeverStale(t *testing.T) {
	split := splitBy(t, Holdout{}, twoCamps(t, 24, 20, 0.7))
	base := Compare{Models: []Fitter{MF{Rank: 2, Lambda: 3}}, Metrics: []Metric{NDCG{}}, Seeds: 1, Folder: t.TempDir()}
	reused := func(c Compare, folds ...Split) bool {
		return finished(c.Run(t.Context(), folds...)).Runs().Col("reused").Records()[0] == "true"
	}
	again := splitBy(t, Holdout{}, twoCamps(t, 24, 20, 0.7))
	if reused(base, split) || !reused(base, again) {
		t.Fatal("equal data should be found the second time")
	}
	edited := func(r *Ratings, edit func(r *Ratings)) *Ratings {
		copied := *r
		copied.data.ByUser.Val = slices.Clone(r.data.ByUser.Val)
		edit(&copied)
		return &copied
	}
	nudge := func(r *Ratings) { r.data.ByUser.Val[3] += 1e-9 }
	for name, folds := range map[string]Folds{
		"a training rating":    {{edited(split.Train, nudge), split.Test}},
		"a test rating":        {{split.Train, edited(split.Test, nudge)}},
		"the declared scale":   {{edited(split.Train, func(r *Ratings) { r.data.Scale = [2]float64{1, 9} }), split.Test}},
		"the split":            {splitBy(t, Holdout{Seed: 1}, twoCamps(t, 24, 20, 0.7))},
		"another fold's scale": {split, {split.Train, edited(split.Test, func(r *Ratings) { r.data.ByUser.Val[0] = -3 })}},
	} {
		if reused(base, folds...) {
			t.Errorf("a change of %s went unnoticed", name)
		}
	}
	for _, fitter := range []Fitter{MF{Rank: 2, Lambda: 3 + 1e-12}, MF{Rank: 2, Lambda: 3, Seed: 1}, LowRankBT{Rank: 2, Lambda: 3}} {
		changed := base
		changed.Models = []Fitter{fitter}
		if reused(changed, split) {
			t.Errorf("%#v went unnoticed", fitter)
		}
	}
	changed := base
	changed.Metrics = []Metric{NDCG{K: 3}}
	if reused(changed, split) {
		t.Error("a change of metric went unnoticed")
	}
	program := store.ProgramHash
	defer func() { store.ProgramHash = program }()
	store.ProgramHash = func() (string, error) { return "another", nil }
	if reused(base, split) {
		t.Error("a change of code went unnoticed")
	}
}

func TestJobsWithCodeOfOnesOwnStayHere(t *testing.T) {
	split := splitBy(t, Holdout{}, twoCamps(t, 24, 20, 0.7))
	own := HeldOutMetric{Name: "first", Of: func(_, scores []float64) float64 { return scores[0] }}
	for _, test := range []struct {
		Compare
		refusal string
	}{
		{Compare{Models: []Fitter{FitFunc("mine", campOracle)}}, "prefbook install --with"},
		{Compare{Models: []Fitter{fixedGuess{1}}}, "recsys.Register"},
		{Compare{Models: []Fitter{Blend{Members: []Fitter{ItemMean{}, FitFunc("mine", campOracle)}}}}, "Blend cannot go to a cluster: Members"},
		{Compare{Models: []Fitter{ItemMean{}}, Metrics: []Metric{own}}, `the metric "first"`},
	} {
		test.Folder = t.TempDir()
		finished(test.Run(t.Context(), split))
		if kept := sure(os.ReadDir(test.Folder)); len(kept) > 0 {
			t.Errorf("%v was kept", test.Models)
		}
		test.Cluster = shuffled{}
		_, err := test.Run(t.Context(), split)
		wantErrorWith(t, err, test.refusal)
	}
}

func TestJobsOnComparisonsAndRankings(t *testing.T) {
	compare := Compare{Models: []Fitter{PLPA{Classes: 2, Steps: 3}, BradleyTerry{}}, Folder: t.TempDir()}
	onPairs := func(upset string) (*Comparison, error) {
		winners := strings.Split("aabbcaabcbaabca"+upset, "")
		losers := strings.Split("bcccabbabcbcaacd", "")
		return compare.RunPairs(t.Context(), sure(RandomSplit{Fraction: 0.4}.SplitPairs(sure(NewPairs(nil, winners, losers)))))
	}
	first, again, other := finished(onPairs("a")), finished(onPairs("a")), finished(onPairs("b"))
	if reusedIn(first.Runs()) != 0 || reusedIn(again.Runs()) != 3+1 || reusedIn(other.Runs()) != 0 {
		t.Errorf("only the second should reuse its jobs:\n%v\n%v\n%v", first, again, other)
	}
	wantSame(t, again, first)
	loaded := new(Comparison)
	if err := json.Unmarshal(sure(json.Marshal(first)), loaded); err != nil {
		t.Fatal(err)
	}
	wantSame(t, loaded, first)
	compare.Cluster = shuffled{}
	_, err := onPairs("a")
	wantErrorWith(t, err, "only ratings and counts can go to a cluster")

	compare = Compare{Models: []Fitter{PlackettLuce{Classes: 2}}, Folder: t.TempDir()}
	rankings := sure(NewRankings([][]string{{"a", "b", "c"}, {"b", "a", "c"}, {"c", "a", "b"}}, []int{9, 5, 3}))
	for _, want := range []int{0, 3} {
		c := finished(compare.RunRankings(t.Context(), sure(RandomSplit{}.SplitRankings(rankings))))
		if reusedIn(c.Runs()) != want {
			t.Errorf("want %d jobs reused:\n%v", want, c)
		}
	}
}

func TestJobsCanHoldEveryBuiltInFitter(t *testing.T) {
	for _, zero := range append(Fitters(), Search{Model: PublishedMF(3, 0.1), Ranges: Ranges{"Lambda": {1, 9, true}}}) {
		fitter, _ := reseed(zero, 1)
		got, err := settings.Decode[Fitter](sure(settings.Encode(fitter)))
		if err != nil || fmt.Sprintf("%#v", got) != fmt.Sprintf("%#v", fitter) {
			t.Errorf("%#v came back as %#v, %v", fitter, got, err)
		}
	}
}

func TestComparisonIsSavedWithItsSetup(t *testing.T) {
	compare, folds := smallExperiment(t)
	compare.Baseline = "mine"
	compare.Models = append(compare.Models, FitFunc("oracle", campOracle), MF{Rank: 5000})
	want := sure(compare.Run(t.Context(), folds...))
	path := filepath.Join(t.TempDir(), "c.json")
	for range 2 {
		if err := want.Save(path); err != nil {
			t.Fatal(err)
		}
	}
	loaded := sure(LoadComparison(path))
	wantSame(t, loaded, want)
	if loaded.HTML() != want.HTML() || string(sure(json.Marshal(loaded))) != string(sure(json.Marshal(want))) {
		t.Errorf("got\n%v\nwant\n%v", loaded, want)
	}

	setup, splits := loaded.Setup()
	wantErrorWith(t, sure(setup.Run(t.Context(), splits...)).Err(), "only its name was saved: put it back")
	setup.Models[3] = compare.Models[3]
	wantSame(t, sure(setup.Run(t.Context(), splits...)), want)

	text := string(sure(os.ReadFile(path)))
	for problem, changed := range map[string]string{
		"cut short":              text[:len(text)/2],
		"not a saved comparison": "{}",
		"newer prefbook":         strings.Replace(text, `"Version":2`, `"Version":3`, 1),
		"do not fit":             strings.Replace(text, `"Totals":[`, `"Totals":[1,`, 1),
		"fold 1 is damaged":      strings.Replace(text, `"Splits":["`, `"Splits":["AAAA`, 1),
	} {
		wantErrorWith(t, new(Comparison).UnmarshalJSON([]byte(changed)), problem)
	}
	if err := os.WriteFile(path, []byte("user,item\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	wantErrorWith(t, want.Save(path), "would be lost")
}

// The sample is synthetic. It has a split of new users on a declared scale, and one of a log by time.
func TestAComparisonOfVersion1StillLoadsAndReruns(t *testing.T) {
	loaded := sure(LoadComparison("testdata/comparison-1.json"))
	compare, folds := loaded.Setup()
	for _, c := range []*Comparison{loaded, sure(compare.Run(t.Context(), folds...))} {
		wantNear(t, "ItemMean", c.Mean("ItemMean", Recall{K: 3}), 0.466667, 1e-6)
		wantNear(t, "Popularity", c.Mean("Popularity", Recall{K: 3}), 0.488889, 1e-6)
	}
	if low, high := folds[0].Train.Scale(); low != 0 || high != 5 || folds[0].Given().Len() != 9 || !folds[1].Train.IsCounts() {
		t.Errorf("the folds changed: %v", folds)
	}
	sure(ByTime{}.Split(folds[0].Train))
	wantErrorWith(t, errorOf(ByTime{}.Split(folds[1].Train)), "no times")
}
