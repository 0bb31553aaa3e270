package recsys

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

// lucky is twoCamps' oracle plus noise, of a size that depends on the seed. It records its seeds.
type lucky struct {
	Seed  int64
	seeds *[]int64
}

func (l lucky) FitModel(context.Context, *Ratings) (Model, error) {
	if l.seeds != nil {
		*l.seeds = append(*l.seeds, l.Seed)
	}
	random := rand.New(rand.NewPCG(uint64(l.Seed), 9))
	noise := math.Exp(random.NormFloat64())
	oracle := campOracle(nil).(ScoreFunc)
	return ScoreFunc(func(user, item string) float64 { return oracle(user, item) + noise*random.NormFloat64() }), nil
}

// opaque hides its settings, as a cell's fitter does.
type opaque struct {
	inner   lucky
	anyName bool
}

func (o opaque) FitModel(ctx context.Context, train *Ratings) (Model, error) {
	return o.inner.FitModel(ctx, train)
}

func (o opaque) With(setting string, value any) (Fitter, error) {
	if setting != "Seed" && !o.anyName {
		return nil, errors.New("no such setting")
	}
	o.inner.Seed = int64(value.(float64))
	return o, nil
}

func TestWhichFittersAreRepeated(t *testing.T) {
	folds := sure(KFold{K: 3}.Split(twoCamps(t, 12, 15, 1)))
	var seeds []int64
	base := lucky{7, &seeds}
	type holder struct{ Blend }
	for name, test := range map[string]struct {
		fitter             Fitter
		seeds, folds, fits int
	}{
		"one split":    {base, 0, 1, 3},
		"three folds":  {base, 0, 3, 6},
		"five seeds":   {base, 5, 2, 10},
		"named":        {Named("x", base), 0, 1, 3},
		"a pointer":    {&base, 0, 1, 3},
		"a member":     {Blend{Members: []Fitter{ItemMean{}, base}}, 0, 1, 3},
		"embedded":     {holder{Blend{Members: []Fitter{base}}}, 0, 1, 3},
		"a tunable":    {opaque{inner: base}, 0, 1, 3},
		"a careless":   {opaque{inner: base, anyName: true}, 0, 1, 1},
		"in a search":  {Search{Candidates: []Fitter{base}}, 0, 1, 3},
		"a fixed seed": {FitFunc("x", func(train *Ratings) Model { return sure(base.FitModel(t.Context(), train)) }), 0, 1, 1},
	} {
		seeds = nil
		finished(Compare{Models: []Fitter{test.fitter}, Seeds: test.seeds}.Run(t.Context(), folds[:test.folds]...))
		if name == "in a search" && len(seeds) == 2*test.fits { // once to choose, and once to refit
			seeds = slices.Compact(seeds)
		}
		distinct := slices.Compact(slices.Sorted(slices.Values(seeds)))
		if len(seeds) != test.fits || len(distinct) != test.fits || seeds[0] != 7 || base.Seed != 7 {
			t.Errorf("%s: the seeds were %v, want %d that start with 7", name, seeds, test.fits)
		}
	}

	seeds = nil
	finished(Compare{Models: []Fitter{base}, Seeds: 1}.Run(t.Context(), folds...))
	if !slices.Equal(seeds, []int64{7, 7, 7}) {
		t.Errorf("with one seed, they were %v", seeds)
	}
	c := finished(Compare{Models: []Fitter{ItemMean{}, Blend{Members: []Fitter{ItemKNN{}}}}, Seeds: 4}.Run(t.Context(), folds[0]))
	if c.Runs().Nrow() != 2 {
		t.Errorf("models with no randomness were repeated:\n%v", c.Runs())
	}
}

func TestARunCanBeRepeatedFromItsSeed(t *testing.T) {
	split := splitBy(t, Holdout{}, twoCamps(t, 20, 25, 1))
	metrics := []Metric{NDCG{}, Recall{}}
	c := finished(Compare{Models: []Fitter{lucky{Seed: 1}, lucky{Seed: 4}}, Metrics: metrics}.Run(t.Context(), split))
	seeds := c.Runs().Col("seed").Records()
	mean := 0.0
	for k, got := range c.Runs().Col("NDCG@10").Float() {
		model := sure(lucky{Seed: int64(sure(strconv.Atoi(seeds[k])))}.FitModel(t.Context(), split.Train))
		want := sure(Evaluate(t.Context(), model, split, metrics...)).Mean(NDCG{})
		if math.Abs(got-want) > 1e-12 || slices.Index(seeds, seeds[k]) != k {
			t.Errorf("run %d of the seeds %v has %v, want %v", k, seeds, got, want)
		}
		if k < 3 {
			mean += want / 3
		}
	}
	if got := c.Mean(c.Models()[0], NDCG{}); math.Abs(got-mean) > 1e-12 {
		t.Errorf("the mean is %v, want %v", got, mean)
	}
	heldOut := 0.0
	for _, n := range c.ByPopularity().Col("held out").Float() {
		heldOut += n
	}
	if c.results.Reports[0].Cases != split.Test.Len() || int(heldOut) != 2*split.Test.Len() {
		t.Errorf("seeds multiply the counts: %v cases, and %v held out", c.results.Reports[0].Cases, heldOut)
	}
}

// selfDefeats counts the significant ones among 200 comparisons of a model with itself.
func selfDefeats(t *testing.T, c Compare, model func(seed int64) Fitter, folds ...Split) (significant int) {
	for k := range int64(200) {
		c.Models = []Fitter{Named("a", model(2*k)), Named("b", model(2*k+1))}
		if finished(c.Run(t.Context(), folds...)).Tests().Col("p").Float()[0] < 0.05 {
			significant++
		}
	}
	t.Logf("%T on %d folds, Seeds: %d: %d of 200 are significant", model(0), len(folds), c.Seeds, significant)
	return significant
}

func TestAModelDoesNotBeatItself(t *testing.T) {
	folds := sure(KFold{K: 2}.Split(twoCamps(t, 30, 20, 1)))
	model := func(seed int64) Fitter { return lucky{Seed: seed} }
	if selfDefeats(t, Compare{Seeds: 1}, model, folds[0]) < 50 {
		t.Error("the planted luck is too weak to fool a test across users")
	}
	if selfDefeats(t, Compare{}, model, folds[0]) > 16 || selfDefeats(t, Compare{}, model, folds...) > 16 {
		t.Error("want at most 8%")
	}
}

// One sweep leaves a fit close to its random start, so the seed matters.
func TestARealModelDoesNotBeatItself(t *testing.T) {
	needFolds(t)
	popular := sure(dataRatings(t, "ml-100k/u.data").TopItems(60))
	split := splitBy(t, Holdout{Fraction: 0.5}, popular.subset(func(u, _ int) bool { return u%4 == 0 }))
	model := func(seed int64) Fitter { return MF{Rank: 2, Lambda: 1, Sweeps: 1, Seed: seed} }
	compare := Compare{Metrics: []Metric{RMSE{}}}
	if selfDefeats(t, compare, model, split) > 16 {
		t.Error("want at most 8%")
	}
	compare.Seeds = 1
	if selfDefeats(t, compare, model, split) <= 16 {
		t.Error("seeds matter too little here to fool a test across users")
	}
}

func TestBlendBeatsMFAcrossSeeds(t *testing.T) {
	needFolds(t)
	split := splitBy(t, Holdout{}, dataRatings(t, "ml-1m/ratings.dat"))
	c := finished(Compare{Models: []Fitter{MF{}, Blend{}}}.Run(t.Context(), split))
	test := sure(c.Test("Blend", "MF", NDCG{}))
	t.Logf("%v\np = %.2g", c, test.P)
	if !(test.Difference > 0 && test.P < 0.01) {
		t.Error("want a win with p < .01")
	}
}
