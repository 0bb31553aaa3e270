package recsys

import (
	"context"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

const firstDay = 1_700_006_400 // a midnight

// randomLog is synthetic: 100 days of purchases, repeats and returns.
func randomLog(seed uint64) (text string) {
	random := rand.New(rand.NewPCG(seed, 1))
	lines := []string{"user,item,quantity,timestamp"}
	for range 2000 {
		lines = append(lines, fmt.Sprintf("%d,%d,%d,%d", random.IntN(30), random.IntN(40), random.IntN(5)-1, firstDay+random.IntN(100*86400)))
	}
	return strings.Join(lines, "\n") + "\n"
}

// linesWhere filters a log as text, which is the oracle for filters of its counts.
func linesWhere(text string, keep func(user, item string, day int) bool) *Ratings {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	rows := slices.DeleteFunc(lines[1:], func(line string) bool {
		cells := strings.Split(line, ",")
		var moment int
		_, _ = fmt.Sscan(cells[3], &moment)
		return !keep(cells[0], cells[1], (moment-firstDay)/86400)
	})
	return sure(typed(lines[0] + "\n" + strings.Join(rows, "\n")).Log(Columns{})).Ratings()
}

func expectSame(t *testing.T, what string, got, want *Ratings) {
	t.Helper()
	if a, b := dumpRatings(got, nil), dumpRatings(want, nil); a != b {
		t.Errorf("%s: got %.200s, want %.200s", what, a, b)
	}
}

func TestCountsKeepTheirEvents(t *testing.T) {
	for seed := range uint64(3) {
		text := randomLog(seed)
		day70 := ByTime{At: time.Unix(firstDay+70*86400, 0)}
		for name, counts := range map[string]*Ratings{"a log": sure(typed(text).Log(Columns{})).Ratings(), "counts": sure(typed(text).Ratings(Columns{}))} {
			s := sure(day70.Split(counts)).WithRepeats()
			expectSame(t, name+", train", s.Train, linesWhere(text, func(_, _ string, day int) bool { return day < 70 }))
			expectSame(t, name+", test", s.Test, linesWhere(text, func(_, _ string, day int) bool { return day >= 70 }))

			some := sure(counts.Filter(func(user, _ string, _ float64) bool { return user < "2" }))
			again := sure(ByTime{At: time.Unix(firstDay+40*86400, 0)}.Split(sure(day70.Split(some)).Train))
			expectSame(t, name+", filtered and split twice", again.Train, linesWhere(text, func(user, _ string, day int) bool { return user < "2" && day < 40 }))
		}
	}
}

func TestWindowsAreSuccessivePeriods(t *testing.T) {
	text := randomLog(1)
	counts := sure(typed(text).Ratings(Columns{}))
	for f, fold := range sure(Windows{Days: 20}.Split(counts)).WithRepeats() {
		start := 40 + 20*f
		expectSame(t, "train", fold.Train, linesWhere(text, func(_, _ string, day int) bool { return day < start }))
		expectSame(t, "test", fold.Test, linesWhere(text, func(_, _ string, day int) bool { return start <= day && day < start+20 }))
		expectSummary(t, fold, "the last 20 days, with repeats")
	}
	wantErrorWith(t, errorOf(Windows{Days: 50}.Split(counts)), "period 1 of 3", "0 counts to train on")
}

func TestStepsAreAnOrderWithNoClock(t *testing.T) {
	const text = "user,item,step\nann,tea,2\nann,jam,10\nann,oat,10\nbob,jam,1\nbob,tea,0\n"
	log := sure(typed(text).Log(Columns{}))
	expectRead(t, "the last step", dumpFrame(sure(log.LeaveLastOut()).Test, nil), "ann jam 1 10|ann oat 1 10|bob jam 1 1")
	expectRead(t, "through a frame", dumpFrame(LogFromDataFrame(log.DataFrame(), Columns{})), dumpFrame(log, nil))
	wantErrorWith(t, errorOf(log.SplitByTime(0.5)), "steps", "LeaveLastOut")
	wantErrorWith(t, errorOf(Windows{}.Split(log.Ratings())), "steps")

	named := sure(typed(strings.Replace(text, "step", "basket", 1)).Log(Columns{Step: "basket"}))
	expectRead(t, "named", dumpFrame(named, nil), dumpFrame(log, nil))
	expectRead(t, "words are no steps", dumpFrame(typed("user,item,step\nann,tea,cart\nbob,tea,paid\n").Log(Columns{})), "ann tea 1|bob tea 1")
}

func TestRepeatsAreMeasuredApart(t *testing.T) {
	const text = "user,item,step\nann,tea,1\nann,tea,2\nann,oat,2\nbob,tea,1\nbob,jam,1\nbob,jam,2\nsam,tea,1\nsam,jam,1\nsam,oat,1\nsam,fig,2\n"
	log := sure(typed(text).Log(Columns{}))
	plain := sure(log.LeaveLastOut())
	expectSummary(t, plain, "repeats: 50% of", "items that training lacks: 25% of")
	s := plain.WithRepeats()
	model := sure(Popularity{}.Fit(t.Context(), s.Train)) // tea, jam, oat
	report := sure(Evaluate(t.Context(), model, s, MRR{}))
	frame := report.DataFrame()
	if got, want := frame.Col("metric").Records(), []string{"MRR@10", "MRR@10, repeats", "MRR@10, new items"}; !slices.Equal(got, want) {
		t.Fatalf("the metrics are %q", got)
	}
	for k, want := range []float64{(1 + 0.5 + 0) / 3, (1 + 0.5) / 2, (1.0/3 + 0) / 2} {
		wantNear(t, frame.Col("metric").Records()[k], frame.Col("mean").Float()[k], want, 1e-12)
		if low, high := frame.Col("low").Float()[k], frame.Col("high").Float()[k]; low < 0 || high > 1 {
			t.Errorf("an interval of MRR is %v to %v", low, high)
		}
	}
	leaky := sure(Popularity{}.Fit(t.Context(), log.Ratings()))
	wantErrorWith(t, errorOf(Evaluate(t.Context(), leaky, s)), "the model has seen it")
}

func listed(m Model, r Request) string {
	return strings.Join(Recommend(context.Background(), m, r).Col("item").Records(), " ")
}

func TestAReturnIsNeverOfferedAsNew(t *testing.T) {
	const text = "user,item,quantity\nann,tea,1\nann,jam,1\nbob,tea,1\nbob,jam,1\nsam,tea,1\nsam,oat,1\nkim,oat,1\nkim,tea,2\nkim,tea,-2\nlee,tea,1\nlee,tea,-1\n"
	var model Model = sure(Popularity{}.Fit(t.Context(), sure(typed(text).Log(Columns{})).Ratings()))
	path := filepath.Join(t.TempDir(), "model")
	if err := Save(path, model); err != nil {
		t.Fatal(err)
	}
	for _, m := range []Model{model, sure(Load(path))} {
		expectRead(t, "one return", listed(m, Request{Users: []string{"kim"}}), "jam")
		expectRead(t, "all returned", listed(m, Request{Users: []string{"lee"}}), "jam oat")
		expectRead(t, "with repeats", listed(m, Request{Users: []string{"kim"}, Repeats: true}), "tea jam oat")
	}
	folded := sure(FoldIn(t.Context(), model, sure(typed("user,item,quantity\nann,jam,-1\nkim,oat,-1\n").Log(Columns{})).Ratings()))
	expectRead(t, "a later return", listed(folded, Request{Users: []string{"ann"}}), "oat")
	expectRead(t, "the last item returned", listed(folded, Request{Users: []string{"kim"}}), "jam")
}

func TestFoldingInAppendsEvents(t *testing.T) {
	text := randomLog(2)
	early := linesWhere(text, func(_, _ string, day int) bool { return day < 70 })
	more := sure(typed("user,item,quantity,timestamp\n3,5,2,1710000000\n3,5,1,1710000001\nnew,5,1,1710000000\n").Log(Columns{})).Ratings()
	want := linesWhere(text+"3,5,2,1700006400\n3,5,1,1700006400\nnew,5,1,1700006400\n", func(_, _ string, day int) bool { return day < 70 })
	folded := sure(sure(EASE{}.Fit(t.Context(), early)).FoldIn(t.Context(), more))
	if got := folded.train.data.ByUser; !slices.Equal(got.Val, want.data.ByUser.Val) || !slices.Equal(got.Col, want.data.ByUser.Col) {
		t.Error("the folded-in counts are not those of one log")
	}

	ordered, _, err := early.data.FoldIn(more.data)
	if err != nil {
		t.Fatal(err)
	}
	last := sure(ByTime{At: time.Unix(1710000000, 0)}.Split(early.ratings(ordered))).WithRepeats()
	expectSame(t, "the old events", last.Train, early)
	expectSame(t, "the new events", last.Test, more)

	rated := sure(sure(ItemMean{}.Fit(t.Context(), ratingLines(t, "a x 1, a y 2"))).FoldIn(t.Context(), ratingLines(t, "a x 2")))
	expectRead(t, "a rating replaces", dumpRatings(rated.train, nil), "a x 2|a y 2")
}

func TestASplitIsSentWhole(t *testing.T) {
	sent := ratingsSplit{Split: sure(ByTime{}.Split(sure(typed(randomLog(3)).Ratings(Columns{}))))}
	got := sure(decodeSplit(sure(sent.encode())))
	sent.Test.notes = nil
	if sure(store.Hash(got)) != sure(store.Hash(sent)) {
		t.Error("the split changed on the way")
	}
	if sure(store.Hash(got.WithRepeats().Train)) == sure(store.Hash(got.Train)) {
		t.Error("how the data was split is not in its hash")
	}
}

func TestAnEmptyListNeverMeansAll(t *testing.T) {
	r := ratingLines(t, "a x 1, a y 2, b z 3")
	m := sure(Popularity{}.Fit(t.Context(), r))
	nobody, _ := r.Of("nobody")
	for name, c := range map[string]struct {
		frame dataframe.DataFrame
		rows  int
	}{
		"no users":           {m.Recommend(3, []string{}...), 0},
		"no users, asked":    {Recommend(t.Context(), m, Request{Users: []string{}}), 0},
		"a stranger's items": {Recommend(t.Context(), m, Request{Basket: m.Seen("nobody")}), 3},
		"their ratings":      {Recommend(t.Context(), m, Request{Basket: nobody, N: 2}), 2},
	} {
		if c.frame.Err != nil || c.frame.Nrow() != c.rows {
			t.Errorf("%s: got %d rows and %v, want %d", name, c.frame.Nrow(), c.frame.Err, c.rows)
		}
	}
}
