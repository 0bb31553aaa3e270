package recsys

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// ratingLines makes ratings from lines of "user item rating", separated by commas.
func ratingLines(t testing.TB, text string) *Ratings {
	t.Helper()
	var users, items []string
	var values []float64
	for line := range strings.SplitSeq(text, ",") {
		fields := strings.Fields(line)
		value, err := strconv.ParseFloat(fields[2], 64)
		if err != nil {
			t.Fatal(err)
		}
		users, items, values = append(users, fields[0]), append(items, fields[1]), append(values, value)
	}
	r, err := NewRatings(users, items, values)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// twoCamps makes synthetic ratings from 1 to 5: even users like even items, and odd users odd ones.
func twoCamps(t testing.TB, users, items int, density float64) *Ratings {
	t.Helper()
	random := rand.New(rand.NewPCG(7, 7))
	var us, is []string
	var values []float64
	for u := range users {
		for i := range items {
			if random.Float64() < density {
				value := 3.5 - 1.5*float64((u+i)%2) + float64(i%3)/2 + 0.7*random.NormFloat64()
				us, is, values = append(us, strconv.Itoa(u)), append(is, strconv.Itoa(i)), append(values, min(max(math.Round(value), 1), 5))
			}
		}
	}
	r, err := NewRatings(us, is, values)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func ratingKeys(parts ...*Ratings) (keys []string) {
	for _, r := range parts {
		for _, user := range r.Users() {
			items, values := r.Of(user)
			for k, item := range items {
				keys = append(keys, user+" "+item+" "+strconv.FormatFloat(values[k], 'g', -1, 64))
			}
		}
	}
	slices.Sort(keys)
	return keys
}

func wantErrorWith(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %q", err, part)
		}
	}
}

type splitter interface {
	Split(*Ratings) (Split, error)
}

func splitBy(t testing.TB, s splitter, r *Ratings) Split {
	t.Helper()
	split, err := s.Split(r)
	if err != nil {
		t.Fatal(err)
	}
	return split
}

func TestSplitsPartitionTheRatings(t *testing.T) {
	r := twoCamps(t, 40, 60, 0.5)
	for k := range r.Len() {
		r.data.Times = append(r.data.Times, int64(k*7%101))
	}
	tests := map[splitter]func(n int) (hidden int){
		Holdout{}:                       func(n int) int { return int(math.Round(float64(n) / 5)) },
		Holdout{Fraction: 1}:            func(n int) int { return n - 1 },
		Holdout{Count: 1, Latest: true}: func(int) int { return 1 },
		GivenN{N: 3}:                    func(n int) int { return n - 3 },
		RandomSplit{}:                   nil,
		ByTime{}:                        nil,
	}
	for s, hidden := range tests {
		split := splitBy(t, s, r)
		if !slices.Equal(ratingKeys(split.Train, split.Test), ratingKeys(r)) {
			t.Errorf("%#v loses or repeats ratings", s)
		}
		if !slices.Equal(ratingKeys(split.Test), ratingKeys(splitBy(t, s, r).Test)) {
			t.Errorf("%#v is not repeatable", s)
		}
		if hidden == nil {
			if share := float64(split.Test.Len()) / float64(r.Len()); math.Abs(share-0.2) > 0.015 {
				t.Errorf("%#v hides %v", s, share)
			}
			continue
		}
		for u := range r.users.Len() {
			if got, want := split.Test.data.ByUser.Count(u), hidden(r.data.ByUser.Count(u)); got != want {
				t.Errorf("%#v hides %d of user %d's ratings, want %d", s, got, u, want)
			}
		}
	}
	if slices.Equal(ratingKeys(splitBy(t, Holdout{}, r).Test), ratingKeys(splitBy(t, Holdout{Seed: 1}, r).Test)) {
		t.Error("the seed changes nothing")
	}
}

func TestSplitsByTime(t *testing.T) {
	r := ratingLines(t, "a x 1, a y 2, a z 3, b x 4, b y 5")
	_, err := ByTime{}.Split(r)
	wantErrorWith(t, err, "no times")
	r.data.Times = []int64{9, 9, 9, 9, 9}
	_, err = ByTime{}.Split(r)
	wantErrorWith(t, err, "times are equal")
	_, err = Holdout{Latest: true}.Split(r)
	wantErrorWith(t, err, "times are equal")

	r.data.Times = []int64{10, 30, 20, 5, 1}
	for s, want := range map[splitter][]string{
		ByTime{}:                     {"a y 2"},
		ByTime{At: time.Unix(20, 0)}: {"a y 2", "a z 3"},
		Holdout{Latest: true}:        {"a y 2", "b x 4"},
	} {
		if got := ratingKeys(splitBy(t, s, r).Test); !slices.Equal(got, want) {
			t.Errorf("%#v hides %q, want %q", s, got, want)
		}
	}
}

func TestSplitsThatLeaveASideEmpty(t *testing.T) {
	r := ratingLines(t, "a x 1, b x 2")
	for s, want := range map[splitter]string{
		Holdout{}:             "0 to test on",
		Holdout{Fraction: 20}: "Holdout.Fraction is 20",
		GivenN{}:              "at least 20 ratings",
	} {
		_, err := s.Split(r)
		wantErrorWith(t, err, want)
	}
}

func TestKFoldTestsEveryRatingOnce(t *testing.T) {
	r := twoCamps(t, 40, 20, 0.2)
	folds, err := KFold{K: 4}.Split(r)
	if err != nil {
		t.Fatal(err)
	}
	var tests []*Ratings
	for _, fold := range folds {
		tests = append(tests, fold.Test)
		if n := fold.Test.Len() - r.Len()/4; n < 0 || n > 1 || !slices.Equal(ratingKeys(fold.Train, fold.Test), ratingKeys(r)) {
			t.Errorf("uneven or incomplete fold:\n%v", fold)
		}
	}
	if !slices.Equal(ratingKeys(tests...), ratingKeys(r)) {
		t.Error("the test sets are not a partition")
	}
}

func TestNewUsersAreJudgedFromAPartOfTheirHistory(t *testing.T) {
	r := twoCamps(t, 100, 40, 0.6)
	split := splitBy(t, NewUsers{Given: 6}, r)
	given := split.Given()
	if !slices.Equal(ratingKeys(split.Train, given, split.Test), ratingKeys(r)) || given.Len() != 20*6 || split.Train.users.Len() != 80 {
		t.Fatalf("got\n%v", split)
	}
	m := mustFit(t, MF{}, split.Train)
	report := reportOn(t, m, split.Liked(4), NDCG{}, Recall{})
	byHand := reportOn(t, sure(FoldIn(t.Context(), m, given)), Split{Test: sure(FromDataFrame(split.Liked(4).Test.DataFrame(), Columns{}))})
	if report.Mean(NDCG{}) != byHand.Mean(NDCG{}) || report.UnknownUsers != 0 {
		t.Errorf("got\n%v\nand by hand\n%v", report, byHand)
	}
	offeredAgain := TopNMetric{Name: "shown", K: 40, Of: func(user string, recommended, _ []string) float64 {
		shown, _ := given.Of(user)
		return float64(len(recommended) + len(shown) - 40)
	}}
	c := finished(Compare{Models: []Fitter{ItemMean{}, MF{}}, Metrics: []Metric{NDCG{}, offeredAgain}, Seeds: 1}.Run(t.Context(), split))
	if !(c.Mean("MF", NDCG{}) > c.Mean("ItemMean", NDCG{})+0.05) || c.Mean("MF", offeredAgain) != 0 {
		t.Errorf("got\n%v", c)
	}
	_, err := Evaluate(t.Context(), alphabetical, split)
	wantErrorWith(t, err, "new users", "FoldInModel")
}
