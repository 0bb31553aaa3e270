package recsys

import (
	"math"
	"slices"
	"strings"
	"testing"
)

func TestSearchDrawsFromRanges(t *testing.T) {
	train := twoCamps(t, 20, 25, 1)
	search := Search{
		Model: guesser{sizes: new([]int)}, Metric: RMSE{}, Trials: 30,
		Ranges: Ranges{"Guess": {Low: 0.01, High: 10, Log: true}, "Offset": {Low: 0.5, High: 3}},
	}
	result := sure(search.Run(t.Context(), train))
	rows := result.DataFrame()
	counts := map[float64]int{}
	for k, guess := range rows.Col("Guess").Float() {
		counts[math.Floor(math.Log10(guess))]++
		counts[rows.Col("Offset").Float()[k]]++
	}
	for _, decadeOrOffset := range []float64{-2, -1, 0, 1, 2, 3} {
		if counts[decadeOrOffset] != 10 {
			t.Errorf("want 10 draws in each decade, and of each offset: %v", counts)
		}
	}
	if got := mustScore(t, result.Best, train); math.Abs(got-3.25) > 0.25 {
		t.Errorf("the best guess is %v, and the mean rating about 3.25", got)
	}
	if again := sure(search.Run(t.Context(), train)); again.String() != result.String() {
		t.Error("the same seed drew other settings")
	}
	for want, ranges := range map[string]Ranges{
		"Low must be below High": {"Guess": {Low: 2, High: 1}},
		"with Log above 0":       {"Guess": {High: 1, Log: true}},
		"no whole number":        {"Offset": {Low: 1.2, High: 1.4}},
		`no setting "Gues"`:      {"Gues": {Low: 1, High: 2}},
		"no Ranges":              nil,
	} {
		search.Ranges = ranges
		_, err := search.Run(t.Context(), train)
		wantErrorWith(t, err, want)
	}
}

func TestSearchDropsPoorCandidatesEarly(t *testing.T) {
	train := twoCamps(t, 60, 40, 0.8)
	search := Search{Model: MF{}, Grid: Grid{"Rank": {1, 2, 8}, "Lambda": {0.01, 0.1, 8, 100, 1000}}, Metric: RMSE{}, Folder: t.TempDir()}
	full := sure(search.Run(t.Context(), train))
	search.DropEarly = true
	early := sure(search.Run(t.Context(), train))
	scores := full.DataFrame().Col("RMSE").Float()
	if scores[early.found.Best] > scores[full.found.Best]+0.002 || early.DataFrame().Col("RMSE").Float()[early.found.Best] != scores[early.found.Best] {
		t.Errorf("got\n%v\nwant\n%v", early, full)
	}
	want := slices.Concat(slices.Repeat([]string{"1"}, 15), slices.Repeat([]string{"2"}, 3), slices.Repeat([]string{"3"}, 2*3))
	if got := early.Runs().Col("round").Records(); !slices.Equal(got, want) || reusedIn(early.Runs()) != 3+2*2 {
		t.Errorf("the rounds are %v, and only the first should be new:\n%v", got, early)
	}
	if strings.Count(early.String(), "dropped after") != 13 {
		t.Errorf("want 13 dropped:\n%v", early)
	}
}

func TestSearchGoesOnPastAFailedCandidate(t *testing.T) {
	train := twoCamps(t, 20, 25, 1)
	search := Search{Model: MF{}, Grid: Grid{"Rank": {5000, 2}}}
	result := sure(search.Run(t.Context(), train))
	if result.Best != (MF{Rank: 2}) || !strings.Contains(result.String(), "3 of 3 jobs failed") {
		t.Errorf("got %v", result)
	}
	wantErrorWith(t, result.Err(), "MF.Rank is 5000")
	_, err := search.FitModel(t.Context(), train)
	wantErrorWith(t, err, "MF.Rank is 5000")
}
