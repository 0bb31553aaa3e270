package recsys

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

const cleanLog = "customer,sku,quantity,timestamp\nkim,jam,2,2024-01-05\nkim,jam,1,2024-02-05\nkim,tea,1,2024-02-05\nlee,thé,0.5,2024-01-09\nlee,oat,1,2024-01-10\nlee,oat,-1,2024-01-20\n"

func TestALogAddsUp(t *testing.T) {
	const want = "kim jam 3 2024-02-05|kim tea 1 2024-02-05|lee thé 0.5 2024-01-09"
	for name, text := range savedForms(cleanLog) {
		log, err := typed(text).Log(Columns{})
		expectRead(t, name, dumpRatings(log.Ratings(), err), want)
	}
	log := sure(typed(cleanLog).Log(Columns{})).Labelled("Shop")
	counts := log.Ratings()
	if log.Len() != 6 || !counts.IsCounts() || counts.data.Log.ByUser.Len() != 6 {
		t.Errorf("got %v and %v", log, counts)
	}
	expectSummary(t, log, "6 events", "2024-01-05 to 2024-02-05", "repeats: 2")
	expectSummary(t, counts, "Shop · 3 counts", "0 or less, left out: 1")
	expectRead(t, "through a frame", dumpFrame(LogFromDataFrame(log.DataFrame(), Columns{})), dumpFrame(log, nil))
	expectRead(t, "ratings keep their times", dumpRatings(FromDataFrame(counts.DataFrame(), Columns{})), want)
	expectRead(t, "as ratings", dumpRatings(typed(cleanLog).Ratings(Columns{})), want)

	for _, c := range [][2]string{
		{"customer,sku,timestamp\nkim,jam,1706725800\nkim,jam,1706725700\n", "kim jam 1 1706725700|kim jam 1 1706725800"},
		{"7,8,1706725800\n", "7 8 1 1706725800"},
		{"7,8,3,1706725800\n", "7 8 3 1706725800"},
		{"InvoiceNo,StockCode,Quantity,InvoiceDate,UnitPrice,CustomerID\n5,8,3,2024-01-31,0,7\n", "7 8 3 1706659200"},
		{"user,item,price\nkim,jam,2.50\nkim,tea,4.20\n", "kim jam 1|kim tea 1"},
	} {
		expectRead(t, c[0], dumpFrame(typed(c[0]).Log(Columns{})), c[1])
	}
}

func TestGuestsAndReturns(t *testing.T) {
	const shop = "customer,product,quantity\nkim,jam,0.1\n,tea,1\nkim,jam,0.2\nNULL,tea,1\nkim,jam,-0.3\nlee,tea,3\nlee,tea,-1\n"
	expectRead(t, "guests", dumpFrame(typed(shop).Log(Columns{})), "error: line 3…Source.SkipAnonymous")
	log := sure(Source{SkipAnonymous: true}.with(shop).Log(Columns{}))
	expectRead(t, "returns", dumpRatings(log.Ratings(), nil), "lee tea 2")
	expectSummary(t, log, "no user, left out: 2")
	expectRead(t, "as ratings", dumpRatings(Source{SkipAnonymous: true}.with(shop).Ratings(Columns{})), "lee tea 2")
	wantErrorWith(t, errorOf(log.LeaveLastOut()), "no times", "Columns.Time")
}

func TestALogIsSplitBeforeItIsAddedUp(t *testing.T) {
	log := sure(typed(cleanLog).Log(Columns{}))
	february := sure(log.SplitAt(time.Date(2024, 2, 1, 0, 0, 0, 0, time.UTC)))
	for _, s := range []Split{february, sure(log.SplitByTime(0.2))} {
		expectRead(t, "train", dumpRatings(s.Train, nil), "kim jam 2 2024-01-05|lee thé 0.5 2024-01-09")
		expectRead(t, "test", dumpRatings(s.Test, nil), "kim tea 1 2024-02-05")
		expectSummary(t, s.Test, "left out of the test: 1")
	}
	wantErrorWith(t, errorOf(log.SplitAt(time.Unix(0, 0))), "0 counts to train on", "2024-01-05 to 2024-02-05")
	wantErrorWith(t, errorOf(log.SplitByTime(1)), "between 0 and 1")

	last := sure(sure(typed(cleanLog + "lee,tea,1,2024-01-21\nlee,thé,-0.5,2024-01-22\nsam,jam,1,2024-03-01\n").Log(Columns{})).LeaveLastOut())
	expectRead(t, "all but the last", dumpRatings(last.Train, nil), "kim jam 2 2024-01-05|lee thé 0.5 2024-01-09|sam jam 1 2024-03-01")
	expectRead(t, "the last", dumpRatings(last.Test, nil), "kim tea 1 2024-02-05|lee tea 1 2024-01-21")
}

// The oracle is two maps, filled row by row from a synthetic log.
func TestSplittingALogEqualsNaiveSums(t *testing.T) {
	const start, cut = 1_700_000_000, 1_700_000_070
	random := rand.New(rand.NewPCG(1, 1))
	var text strings.Builder
	text.WriteString("user,item,amount,time\n")
	before, after := map[[2]string]float64{}, map[[2]string]float64{}
	for range 3000 {
		key := [2]string{fmt.Sprint(random.IntN(40)), fmt.Sprint(random.IntN(40))}
		amount := random.IntN(5) - 1
		moment := start + random.IntN(100)
		fmt.Fprintf(&text, "%s,%s,%d,%d\n", key[0], key[1], amount, moment)
		if moment < cut {
			before[key] += float64(amount)
		} else {
			after[key] += float64(amount)
		}
	}
	for key, total := range before {
		if total > 0 {
			delete(after, key)
		}
	}
	s := sure(sure(typed(text.String()).Log(Columns{})).SplitAt(time.Unix(cut, 0)))
	for side, want := range map[*Ratings]map[[2]string]float64{s.Train: before, s.Test: after} {
		for _, user := range side.Users() {
			items, totals := side.Of(user)
			for k, item := range items {
				if totals[k] != want[[2]string{user, item}] || totals[k] <= 0 {
					t.Fatalf("user %s has %v of item %s", user, totals[k], item)
				}
				delete(want, [2]string{user, item})
			}
		}
		for key, total := range want {
			if total > 0 {
				t.Fatalf("%v is missing", key)
			}
		}
	}
}
