package recsys

import (
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"
)

func TestPaperProtocolKeepsItsUsersApart(t *testing.T) {
	r := twoCamps(t, 200, 150, 0.5)
	e, err := PaperProtocol{TrainingUsers: 100}.Split(r)
	if err != nil {
		t.Fatal(err)
	}
	if e.TestUsers != 40 || e.TuningUsers != 8 || e.TrainingUsers != 100 || !strings.Contains(e.String(), "40 test users, not 500") {
		t.Fatalf("got\n%v", e)
	}
	testers, tuners := e.Folds[0].Test.Users(), e.Tuning.Test.Users()
	var hidden []*Ratings
	for _, fold := range e.Folds {
		hidden = append(hidden, fold.Test)
		if trainers := fold.Train.Users(); len(trainers) != 140 || slices.Contains(trainers, tuners[0]) {
			t.Errorf("a fold trains on %q", trainers)
		}
	}
	all := r.subset(func(u, _ int) bool { return slices.Contains(testers, r.users.Name(u)) })
	if !slices.Equal(ratingKeys(hidden...), ratingKeys(all)) {
		t.Error("the folds do not hide each test user's rating once")
	}
	leastTested, mostOther := 100.0, 0.0
	for _, user := range r.Users() {
		_, values := r.Of(user)
		if variance := stat.PopVariance(values, nil); !slices.Contains(testers, user) {
			mostOther = max(mostOther, variance)
		} else if leastTested = min(leastTested, variance); slices.Contains(e.Tuning.Train.Users(), user) {
			t.Errorf("tuning sees test user %s", user)
		}
	}
	if leastTested < mostOther {
		t.Errorf("a test user has variance %v, below another user's %v", leastTested, mostOther)
	}
}

func TestProtocolKeepsTheMostRatedItems(t *testing.T) {
	r := twoCamps(t, 100, 60, 0.5)
	e, err := RankingProtocol{Items: 30, MinRatings: 10}.Split(r)
	if err != nil {
		t.Fatal(err)
	}
	counts, want := r.data.ByUser.ColumnCounts(), 0
	for _, n := range slices.Sorted(slices.Values(counts))[30:] {
		want += n
	}
	if got := e.Folds[0].Train.Len() + e.Folds[0].Test.Len(); got != want {
		t.Errorf("kept %d ratings, want %d", got, want)
	}
	_, err = RankingProtocol{}.Split(r)
	wantErrorWith(t, err, "MinRatings")
}
