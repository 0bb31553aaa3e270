package datasets

import (
	"context"
	"errors"
	"maps"
	"math"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"
)

func generate(t testing.TB, s Synthetic) *Dataset {
	t.Helper()
	d, err := s.Generate(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestSyntheticDependsOnlyOnItsSettings(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	records := func(threads int, seed int64) [][]string {
		runtime.GOMAXPROCS(threads)
		return generate(t, Synthetic{Users: 300, Items: 90, Seed: seed}).Ratings.DataFrame().Records()
	}
	if one := records(1, 1); !reflect.DeepEqual(one, records(8, 1)) || reflect.DeepEqual(one, records(1, 2)) {
		t.Error("the data must follow the seed, and not the threads")
	}
}

func TestSyntheticHasItsPlantedTastesAndLongTails(t *testing.T) {
	d := generate(t, Synthetic{})
	var loved, disliked, activity, got, expected []float64
	audience := map[string]float64{}
	for _, user := range d.Ratings.Users() {
		items, ratings := d.Ratings.Of(user)
		activity, got, expected = append(activity, float64(len(items))), append(got, ratings...), append(expected, d.Truth.Score(user, items)...)
		for k, item := range items {
			audience[item]++
			switch (d.Truth.Genre(item) - d.Truth.Class(user) + 6) % 6 {
			case 0:
				loved = append(loved, ratings[k])
			case 1:
				disliked = append(disliked, ratings[k])
			}
		}
	}
	if gap, r := stat.Mean(loved, nil)-stat.Mean(disliked, nil), stat.Correlation(got, expected, nil); gap < 1.2 || r < 0.6 {
		t.Errorf("loved genres lead by %.2f stars, and the ratings correlate %.2f with the truth", gap, r)
	}
	for name, counts := range map[string][]float64{"users": slices.Sorted(slices.Values(activity)), "items": slices.Sorted(maps.Values(audience))} {
		if top, median := counts[len(counts)-1], counts[len(counts)/2]; top < 8*median {
			t.Errorf("%s: the top has %v ratings and the median %v", name, top, median)
		}
	}
	titles := slices.Compact(slices.Sorted(maps.Values(d.Titles)))
	if len(titles) != 1200 || !strings.Contains(d.Titles["2"], d.Truth.Genres[d.Truth.Genre("2")]) {
		t.Errorf("%d distinct titles, such as %q", len(titles), d.Titles["2"])
	}
}

func TestSyntheticAtTheEdges(t *testing.T) {
	for _, s := range []Synthetic{{Users: 1, Items: 1, Ratings: 1}, {Users: 20, Items: 7, Ratings: 140, Classes: 20}, {Users: 50, Items: 5000, Ratings: 50, Classes: 1}} {
		if d := generate(t, s); d.Ratings.Len() != s.Ratings {
			t.Errorf("%+v gave %v", s, d)
		}
	}
	for _, s := range []Synthetic{{Users: -1}, {Ratings: 5}, {Users: 2, Items: 2, Ratings: 5}, {Noise: math.NaN()}, {Users: 1e9, Items: 1e9, Ratings: 1e15}} {
		if _, err := s.Generate(t.Context()); err == nil {
			t.Errorf("%+v was accepted", s)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := (Synthetic{}).Generate(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled run gave %v", err)
	}
}

func TestSyntheticBinaryHasTheDensityAskedFor(t *testing.T) {
	b, err := SyntheticBinary{Rows: 2000, Density: 0.05, Missing: 0.1}.Generate(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if math.Abs(b.Binary.Density()-0.05) > 0.005 || math.Abs(float64(b.Binary.Missing())/200_000-0.1) > 0.005 || len(b.Classes) != 2000 || !strings.Contains(b.Binary.String(), "Synthetic") {
		t.Errorf("got %v", b)
	}
}

func BenchmarkSynthetic(b *testing.B) {
	for b.Loop() {
		generate(b, Synthetic{Users: 6000, Items: 3700, Ratings: 1_000_000})
	}
}
