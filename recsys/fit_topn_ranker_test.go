package recsys_test

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-gota/gota/dataframe"
	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/recsys"
	"github.com/prefbook/prefbook/recsys/datasets"
)

var smallShop = datasets.Shop{Customers: 300, Products: 480, Lines: 12_000}

// shopMonth is a synthetic shop's last 30 days, and a model of the rest.
var shopMonth = sync.OnceValues(func() (recsys.Split, *recsys.TopNModel) {
	month := lastMonth(orExit(smallShop.Generate(context.Background())).Ratings)
	return month, orExit(recsys.TopN{}.Fit(context.Background(), month.Train))
})

func lastMonth(r *recsys.Ratings) recsys.Split {
	return orExit(recsys.Windows{Days: 30, Count: 1}.Split(r))[0]
}

func logOf(text string) *recsys.Log {
	return orExit(recsys.Source{Reader: strings.NewReader(text), SkipAnonymous: true}.Log(recsys.Columns{}))
}

func column(t *testing.T, df dataframe.DataFrame, name string) []string {
	t.Helper()
	if df.Err != nil {
		t.Fatal(df.Err)
	}
	return df.Col(name).Records()
}

func ndcgOn(t *testing.T, m recsys.Model, split recsys.Split) float64 {
	return orExit(recsys.Evaluate(t.Context(), m, split, recsys.CatalogueNDCG{})).Mean(recsys.CatalogueNDCG{})
}

func saved(t *testing.T, m recsys.Model) (path string, content []byte) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "m.prefbook")
	if err := recsys.Save(path, m); err != nil {
		t.Fatal(err)
	}
	return path, orExit(os.ReadFile(path))
}

func TestOneRankerBeatsTheTrivialListsWithAndWithoutRepeats(t *testing.T) {
	month, m := shopMonth()
	again := orExit(recsys.BuyAgain{}.Fit(t.Context(), month.Train))
	for least, split := range map[float64]recsys.Split{1.5: month, 1: month.WithRepeats()} {
		if got, trivial := ndcgOn(t, m, split), ndcgOn(t, again, split); got < least*trivial {
			t.Errorf("got %.3f against %.3f from %v", got, trivial, m)
		}
	}
}

func TestARankersListIsTheTopOfItsScores(t *testing.T) {
	month, m := shopMonth()
	all := slices.Concat(m.Items(), m.Unsold())
	users := slices.Concat(month.Train.Users()[:15], []string{"stranger"})
	for _, r := range []recsys.Request{
		{N: 10}, {N: 10, Repeats: true}, {N: 300}, {N: 20, Among: all[len(all)-150:]}, {N: 5, Among: m.Unsold()}, {N: 40, Unsold: true},
	} {
		r.Users, r.AllowUnknown = users, true
		got := recsys.Recommend(t.Context(), m, r).Col("score").Float()
		var want []float64
		for _, user := range users {
			items := m.Items()
			if r.Among != nil {
				items = slices.Clone(r.Among)
			} else if r.Unsold {
				items = slices.Clone(all)
			}
			// All that a list may hold, less what the user has had or returned.
			allowed := column(t, recsys.Recommend(t.Context(), m, recsys.Request{N: len(all), Users: []string{user}, Among: items, Repeats: r.Repeats, AllowUnknown: true}), "item")
			if least := len(items) - len(m.Seen(user)) - 10; len(allowed) < least {
				t.Fatalf("user %s can be offered %d items, want at least %d", user, len(allowed), least)
			}
			scores := m.Score(user, allowed)
			slices.Sort(scores)
			slices.Reverse(scores)
			want = append(want, scores[:r.N]...)
		}
		if !slices.Equal(got, want) {
			t.Errorf("the lists of %d differ from the top of Score (repeats %v, among %d)", r.N, r.Repeats, len(r.Among))
		}
	}
}

func TestARankersReasonsAddUpAndNameTheHistory(t *testing.T) {
	month, m := shopMonth()
	user := month.Train.Users()[7]
	neverHad := column(t, m.Recommend(1000, user), "item")
	for _, item := range slices.Concat(m.Items()[:60], m.Seen(user), m.Unsold()) {
		reasons := m.Explain(user, item)
		if sum, score := floats.Sum(reasons.Col("contribution").Float()), m.Score(user, []string{item})[0]; !(math.Abs(sum-score) < 1e-9) {
			t.Fatalf("%v adds up to %v, want %v", reasons, sum, score)
		}
		for k, text := range column(t, reasons, "reason") {
			if about := reasons.Col("item").Records()[k]; strings.HasPrefix(text, "often") && slices.Contains(neverHad, about) {
				t.Errorf("%q names %s, which the user has not had", text, about)
			}
		}
	}
}

func TestARankerIsSavedAndFoldedInto(t *testing.T) {
	month, m := shopMonth()
	path, _ := saved(t, m)
	loaded := orExit(recsys.Load(path))
	all, user := slices.Concat(m.Items(), m.Unsold()), month.Train.Users()[0]
	if !slices.Equal(loaded.Score(user, all), m.Score(user, all)) || loaded.String() != m.String() {
		t.Errorf("loaded %v, saved %v", loaded, m)
	}
	a, b := all[1], all[2]
	folded := orExit(recsys.FoldIn(t.Context(), loaded, logOf(fmt.Sprintf("user,item,date\nnew,%s,2026-01-05\nnew,%s,2026-01-06\n", a, b)).Ratings()))
	if !slices.Equal(folded.Score(user, all), m.Score(user, all)) {
		t.Error("another user's scores changed")
	}
	path, _ = saved(t, folded)
	if again := orExit(recsys.Load(path)); !slices.Equal(again.Score("new", all), folded.Score("new", all)) || !slices.Equal(again.Score(user, all), m.Score(user, all)) {
		t.Error("the folded model changes when it is saved")
	}
	ask := func(r recsys.Request) []string { return column(t, recsys.Recommend(t.Context(), folded, r), "item") }
	ab, ba := ask(recsys.Request{Basket: []string{a, b}}), ask(recsys.Request{Basket: []string{b, a}})
	if own := ask(recsys.Request{Users: []string{"new"}}); own[0] != ab[0] || slices.Equal(ab, ba) {
		t.Errorf("the new user gets %v, their basket %v, and its reverse %v", own, ab, ba)
	}
	if with := ask(recsys.Request{Users: []string{user}, Basket: []string{a, b}}); slices.Equal(with, ab) || slices.Equal(with, ask(recsys.Request{Users: []string{user}})) {
		t.Errorf("a user with a basket gets %v, as one of them does alone", with)
	}
}

func TestARankerKnowsNothingOfTheTestNorOfRowsOrThreads(t *testing.T) {
	month, m := shopMonth()
	var orders strings.Builder
	if err := smallShop.WriteOrders(t.Context(), &orders); err != nil {
		t.Fatal(err)
	}
	rows := strings.Split(strings.TrimSpace(orders.String()), "\n")
	slices.Reverse(rows[1:])
	changed := 0
	for k, row := range rows[1:] {
		if cells := strings.Split(row, ","); cells[3] > "2025-11-20" {
			rows[k+1] = strings.Join([]string{cells[0], fmt.Sprint("P", 1+k%480), cells[2], cells[3]}, ",")
			changed++
		}
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	other := lastMonth(logOf(strings.Join(rows, "\n")).WithCatalogue(month.Train.Catalogue()).Labelled("synthetic").Ratings())
	_, want := saved(t, m)
	if _, got := saved(t, orExit(recsys.TopN{}.Fit(t.Context(), other.Train))); changed < 100 || !bytes.Equal(got, want) {
		t.Errorf("the model differs after %d test events changed", changed)
	}
}

func TestABotHardlyChangesOthersLists(t *testing.T) {
	month, m := shopMonth()
	var orders strings.Builder
	if err := smallShop.WriteOrders(t.Context(), &orders); err != nil {
		t.Fatal(err)
	}
	for k := range 100_000 {
		fmt.Fprintf(&orders, "bot,P%d,1,2025-%02d-%02d\n", 1+k*k%401, 1+k%10, 1+k/10%28)
	}
	noisy := lastMonth(logOf(orders.String()).WithCatalogue(month.Train.Catalogue()).Ratings())
	got, want := ndcgOn(t, orExit(recsys.TopN{}.Fit(t.Context(), noisy.Train)), noisy.WithRepeats()), ndcgOn(t, m, month.WithRepeats())
	if got < 0.95*want {
		t.Errorf("NDCG falls from %.3f to %.3f", want, got)
	}
}

func TestRequestsKeepToACategoryOrCapIt(t *testing.T) {
	month, ranker := shopMonth()
	titles := month.Train.Catalogue().Titles()
	goods := func(item string) string { return titles[item][strings.LastIndex(titles[item], " ")+1:] }
	for _, m := range []recsys.Model{ranker, orExit(recsys.Popularity{}.Fit(t.Context(), month.Train))} {
		ask := func(r recsys.Request) []string {
			r.Users = month.Train.Users()[3:4]
			return column(t, recsys.Recommend(t.Context(), m, r), "item")
		}
		var tents, capped []string
		counts := map[string]int{}
		for _, item := range ask(recsys.Request{N: 1000}) {
			if counts[goods(item)]++; counts[goods(item)] == 1 {
				capped = append(capped, item)
			}
			if goods(item) == "tent" {
				tents = append(tents, item)
			}
		}
		if got := ask(recsys.Request{Category: "Camping"}); !slices.Equal(got, tents[:10]) {
			t.Errorf("got %v, want %v", got, tents[:10])
		}
		if got := ask(recsys.Request{PerCategory: 1}); !slices.Equal(got, capped) {
			t.Errorf("got %v, want %v", got, capped)
		}
		if err := recsys.Recommend(t.Context(), m, recsys.Request{Category: "Campng"}).Err; err == nil || !strings.Contains(err.Error(), `"Camping"`) {
			t.Errorf("got %v", err)
		}
	}
}

func TestUnsoldItemsAreFoundByTheirTags(t *testing.T) {
	month, ranker := shopMonth()
	titles := month.Train.Catalogue().Titles()
	goods := func(item string) string { return titles[item][strings.LastIndex(titles[item], " ")+1:] }
	blend := orExit(recsys.TopN{}.Fit(t.Context(), orExit(recsys.KFold{}.Split(month.Train))[0].Train))
	for _, m := range []*recsys.TopNModel{ranker, blend} {
		novelty := m.Unsold()[0]
		like := column(t, m.Similar(30, novelty), "item")
		like = slices.DeleteFunc(like, func(item string) bool { return goods(item) != goods(novelty) || slices.Contains(m.Unsold(), item) })
		if len(like) < 10 {
			t.Fatalf("%s is like %v", titles[novelty], like)
		}
		offered := column(t, recsys.Recommend(t.Context(), m, recsys.Request{N: 1, Basket: like, Among: m.Unsold()}), "item")
		if goods(offered[0]) != goods(novelty) {
			t.Errorf("after %v comes %s", like, titles[offered[0]])
		}
		if slices.Contains(column(t, m.Recommend(1000, m.Users()[0]), "item"), novelty) {
			t.Error("an unsold item is listed unasked")
		}
		path, _ := saved(t, m)
		if user, items := m.Users()[0], m.Unsold(); !slices.Equal(orExit(recsys.Load(path)).Score(user, items), m.Score(user, items)) {
			t.Error("the unsold items' scores change when the model is saved")
		}
	}
}

// bestsellers lists the n items of the test that most users have, of those that the model knows.
func bestsellers(t *testing.T, m recsys.Model, test *recsys.Ratings, n int) []string {
	selling := orExit(recsys.Popularity{}.Fit(t.Context(), orExit(recsys.KnownTo(m, test))))
	return column(t, recsys.Recommend(t.Context(), selling, recsys.Request{N: n, Basket: []string{}}), "item")
}

// audienceHits counts the test purchases among n users for each item: those of Audience, and the most active.
func audienceHits(t *testing.T, m recsys.Fitted, split recsys.Split, items []string, n int) (told, active int) {
	busiest := m.Users()
	slices.SortStableFunc(busiest, func(a, b string) int { return len(m.Seen(b)) - len(m.Seen(a)) })
	for _, item := range items {
		hits := func(users []string) int {
			return len(slices.DeleteFunc(users, func(user string) bool {
				bought, _ := split.Test.Of(user)
				return !slices.Contains(bought, item)
			}))
		}
		told += hits(column(t, recsys.Audience(t.Context(), m, item, n), "user"))
		active += hits(slices.DeleteFunc(slices.Clone(busiest), func(user string) bool { return slices.Contains(m.Seen(user), item) })[:n])
	}
	return told, active
}

func TestAudienceBeatsTheMostActiveUsers(t *testing.T) {
	month, ranker := shopMonth()
	items := bestsellers(t, ranker, month.Test, 24)
	for _, m := range []recsys.Fitted{ranker, orExit(recsys.EASE{}.Fit(t.Context(), month.Train))} {
		if told, active := audienceHits(t, m, month, items, 20); told <= active {
			t.Errorf("%d of the audiences bought, and %d of the most active: %v", told, active, m)
		}
	}
}

func TestTheTrivialListsCountVisits(t *testing.T) {
	r := logOf("user,item,date\nann,tea,2025-01-01\nann,tea,2025-01-01\nann,tea,2025-01-08\nbob,jam,2025-01-15\nann,oil,2025-01-08\n").Ratings()
	items := []string{"tea", "jam", "oil"}
	if got := orExit(recsys.Trending{}.Fit(t.Context(), r)).Score("bob", items); !floats.EqualApprox(got, []float64{0.75, 1, 0.5}, 1e-6) {
		t.Errorf("Trending scores %v", got)
	}
	if got := orExit(recsys.BuyAgain{}.Fit(t.Context(), r)).Score("ann", items); !floats.EqualApprox(got, []float64{2.375, 0.5, 1.25}, 1e-6) {
		t.Errorf("BuyAgain scores %v", got)
	}
}

func TestTopNTakesAwkwardLogs(t *testing.T) {
	for _, rows := range []string{
		"ann,tea,1,2025-01-01\nann,tea,1,2025-01-02",
		"ann,tea,1,2025-01-01\nann,tea,1,2025-03-01\nann,jam,1e12,2025-03-02\nann,tea,1,2025-03-03\nbob,jam,1,2025-03-03\nbob,jam,-1,2025-03-04",
		"ann,tea,1,1901-01-01\nann,tea,1e-9,2025-01-02\nbob,tea,0,2025-01-02\nbob,jam,1,9000-01-01\nbob,jam,1,9000-01-02",
		"ann,tea,1,2025-01-01\nbob,jam,1,2025-01-02",
	} {
		for _, horizon := range []int{0, 1, 1000} {
			r := logOf("user,item,quantity,date\n" + rows).Ratings()
			m := orExit(recsys.TopN{Horizon: horizon}.Fit(t.Context(), r))
			path, _ := saved(t, m)
			lists := recsys.Recommend(t.Context(), orExit(recsys.Load(path)), recsys.Request{Repeats: true})
			sum := floats.Sum(lists.Col("score").Float()) + floats.Sum(m.Explain("ann", "tea").Col("contribution").Float())
			if lists.Nrow() == 0 || math.IsNaN(sum) || math.IsInf(sum, 0) {
				t.Errorf("%q gives %v", rows, lists)
			}
		}
	}
	_, err := recsys.TopN{Horizon: 7}.Fit(t.Context(), logOf("user,item,step\nann,tea,1\nann,jam,2\n").Ratings())
	if err == nil || !strings.Contains(err.Error(), "Columns.Time") {
		t.Errorf("a horizon on steps gives %v", err)
	}
}

func TestALongHistoryDoesNotDrownABasket(t *testing.T) {
	month, m := shopMonth()
	list := func(r recsys.Request) []string { return column(t, recsys.Recommend(t.Context(), m, r), "item") }
	var fromBasket, fromHistory int
	for k, user := range orExit(month.Train.TopUsers(40)).Users() {
		basket := m.Items()[5*k:][:1]
		stranger := list(recsys.Request{Basket: basket, Except: m.Seen(user)})
		usual := list(recsys.Request{Users: []string{user}})
		for _, item := range list(recsys.Request{Users: []string{user}, Basket: basket}) {
			switch a, b := slices.Contains(stranger, item), slices.Contains(usual, item); {
			case a && !b:
				fromBasket++
			case b && !a:
				fromHistory++
			}
		}
	}
	if fromBasket <= fromHistory {
		t.Errorf("%d listed items come from the basket alone, and %d from the history alone", fromBasket, fromHistory)
	}
}
