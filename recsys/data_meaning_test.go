package recsys

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// repeated joins the rows that a format gives for 0 to n−1.
func repeated(n int, format string) string {
	var text strings.Builder
	for k := range n {
		fmt.Fprintf(&text, format+"\n", k)
	}
	return text.String()
}

func TestItemsThatShareATitleAreKeptApart(t *testing.T) {
	mine := func(text string) string {
		return dumpRatings(Source{Owner: "me"}.with(text).Ratings(Columns{Time: "-"}))
	}
	for _, c := range [][2]string{
		{"Ref,Title,Year,Rating\nf1,Solaris,1972,5\nf2,Solaris,2002,3\nf3,Up,2009,4\n", "me f1 5|me f2 3|me f3 4"},
		{"Ref,Title,Year,Rating\nf1,Solaris,1972,5\nf2,Heat,1995,3\nf3,Up,2009,4\n", "me Heat 3|me Solaris 5|me Up 4"},
		{"Entry URI,Name,Year,Rating\ne/1,Up,2009,4\ne/2,Up,2009,4\ne/3,Heat,1995,3\ne/4,Jaws,1975,2\n", "me Heat 3|me Jaws 2|me Up 4"},
		{"URI,Name,Year,Rating\ne/1,Up,2009,4\ne/2,Up,2009,4\ne/3,Up,1984,3\ne/4,Jaws,1975,2\n", `error: line 4…Item: "Name + Year"`},
		{"Ref,Title,Year,Rating\n" + repeated(6000, "f%[1]d,Film %[1]d,19%[1]d,4") + "g1,Film 7,2020,4\n", `error: line 6002…Item: "Ref"`},
	} {
		expectRead(t, c[0][:30], mine(c[0]), c[1])
	}
	const shared = "user,title,ref,rating\na,Solaris,f1,5\nb,Solaris,f2,3\nc,Solaris,f1,4\n"
	expectRead(t, "among users", dumpRatings(typed(shared).Ratings(Columns{})), "a f1 5|b f2 3|c f1 4")
	expectRead(t, "named", dumpRatings(typed(shared).Ratings(Columns{Item: "title"})), "a Solaris 5|b Solaris 3|c Solaris 4")
	expectRead(t, "a row's own id", dumpRatings(typed("id,user,title,rating\n1,a,Up,5\n2,b,Up,3\n").Ratings(Columns{})), "a Up 5|b Up 3")
	expectRead(t, "an event's year", dumpRatings(typed("user,film,year\na,Up,2020\na,Up,2021\na,Heat,2021\na,Heat,2022\n").Ratings(Columns{Rating: "-"})), "a Heat 2|a Up 2")
}

func TestGuestsAreNotOneCustomer(t *testing.T) {
	others := repeated(60, "%d1,tea")
	for _, guest := range []string{"NA", "null", "Guest", "guest@example.com", "0", "-1"} {
		text := "customer,sku\n" + others + strings.Repeat(guest+",jam\n", 20)
		wantErrorWith(t, errorOf(typed(text).Log(Columns{})), guest, "20 of the 80 rows", "SkipAnonymous: true")
		if log := sure(Source{SkipAnonymous: true}.with(text).Log(Columns{})); log.Len() != 60 || len(log.Items()) != 1 || !strings.Contains(log.String(), "left out: 20") {
			t.Errorf("%s: got %v", guest, log)
		}
		expectSummary(t, sure(typed(text).Log(Columns{User: "customer"})), "80 events", "may be no person")
	}
	for name, text := range map[string]string{
		"ids from 0":      repeated(30, "0,%d") + repeated(15, "1,%d") + repeated(10, "2,%d"),
		"a few rows":      others + "NA,jam\nNA,tea\n",
		"a busy customer": others + strings.Repeat("kim,jam\n", 40),
		"a guesthouse":    others + strings.Repeat("Guesthouse,jam\n", 40),
		"numbered guests": repeated(8, "guest_%[1]d,a\nguest_%[1]d,b\nguest_%[1]d,c\nguest_%[1]d,d"),
		"a customer Sum":  others + "Sum,tea\n",
	} {
		if _, err := typed("customer,sku\n" + text).Log(Columns{}); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestZerosAreRefusedOnlyWhereTheyStandApart(t *testing.T) {
	for _, c := range []struct {
		counts  []int // of the ratings 0, 1, 2, …
		refused bool
	}{
		{[]int{300, 10, 40, 200, 300, 150}, true},
		{[]int{1, 0, 0, 0, 0, 0, 3, 5, 4}, true},
		{[]int{120, 50, 120, 240, 280, 190}, false},
		{[]int{80, 15, 20, 25, 30, 90, 80, 140, 200, 150, 170}, false},
		{[]int{900, 100}, false},
		{[]int{700, 200, 100}, false},
		{[]int{1, 0, 0, 0, 1, 1}, false},
	} {
		var values []float64
		for value, count := range c.counts {
			for range count {
				values = append(values, float64(value))
			}
		}
		if _, err := typed(valuesFile("rating", len(values), func(k int) float64 { return values[k] })).Ratings(Columns{}); (err != nil) != c.refused {
			t.Errorf("%v: got %v", c.counts, err)
		}
	}
}

func TestNoRowIsNoAnswerWhereNoIsWrittenDown(t *testing.T) {
	const rows = "\na,x,1\na,y,0\nb,y,1\n"
	coded := sure(Source{Yes: []string{"1"}, No: []string{"0"}}.with("member,item,code" + rows).Events(Columns{Rating: "code"}))
	expectRead(t, "codes", dumpBinary(coded, nil), "[x y] a:10 b:?1")
	expectSummary(t, coded, "read as missing: 1")
	expectRead(t, "votes", dumpBinary(typed("member,item,vote"+rows).Events(Columns{})), "[x y] a:10 b:?1")
	expectRead(t, "clicks", dumpBinary(typed("member,item,clicked"+rows).Events(Columns{})), "[x y] a:10 b:01")
}

func TestAColumnOfTimesHasOneUnit(t *testing.T) {
	times := func(s Source, cells ...string) string {
		text := "user,item,rating,time\n"
		for k, cell := range cells {
			text += fmt.Sprintf("a,%d,1,%s\n", k, cell)
		}
		return dumpRatings(s.with(text).Ratings(Columns{}))
	}
	milliseconds := func(year int) string { return fmt.Sprint(time.Date(year, 6, 1, 0, 0, 0, 0, time.UTC).UnixMilli()) }
	expectRead(t, "early", times(Source{}, milliseconds(1968), milliseconds(1972), milliseconds(2024)), "a 0 1 1968-06-01|a 1 1 1972-06-01|a 2 1 2024-06-01")
	expectRead(t, "declared", times(Source{TimeUnit: "ms"}, milliseconds(1970)), "a 0 1 1970-06-01")
	expectRead(t, "unknown", times(Source{TimeUnit: "days"}, "1"), `error: "days"`)
	expectRead(t, "digits", times(Source{}, "202401311830", "199912312359"), "a 0 1 2024-01-31 18:30:00|a 1 1 1999-12-31 23:59:00")
	expectRead(t, "with seconds", times(Source{}, "20240131183005"), "a 0 1 2024-01-31 18:30:05")
	late := "user,item,time\n" + repeated(6000, "a,%d,"+milliseconds(1971)) + "a,x," + milliseconds(2024)
	wantErrorWith(t, errorOf(typed(late).Log(Columns{})), "line 6002", `TimeUnit: "ms"`)
}

func TestTimesAreFoundByNameAndContent(t *testing.T) {
	for header, want := range map[string]string{
		"tourney_date": "a x 4 2024-01-31", "eventdate": "a x 4 2024-01-31", "endTime": "a x 4 2024-01-31", "Logged At": "a x 4 2024-01-31",
		"Release Date": "a x 4", "date_of_birth": "a x 4", "updated_at": "a x 4", "code": "a x 4",
	} {
		expectRead(t, header, dumpRatings(typed("user,item,rating,"+header+"\na,x,4,20240131\n").Ratings(Columns{})), want)
	}
	for _, cell := range []string{"", "3600", "01/02/2024", "4:48"} {
		expectRead(t, cell, dumpRatings(typed("user,item,rating,endTime\na,x,4,"+cell+"\n").Ratings(Columns{})), "a x 4")
	}
}

func TestExportsOfShopsAndSurveys(t *testing.T) {
	const orders = "Name,Email,Accepts Marketing,Lineitem quantity,Lineitem name,Lineitem sku\n#7,kim,no,2,Jam,J1\n#8,lee,yes,1,Tea,T1\n"
	expectRead(t, "orders", dumpFrame(typed(orders).Log(Columns{})), "kim J1 2|lee T1 1")
	if _, err := typed(strings.Replace(orders, "Email", "Phone", 1)).Log(Columns{}); err == nil || strings.Contains(err.Error(), "Owner") {
		t.Errorf("a shop's orders with no customers give %v", err)
	}
	expectSummary(t, sure(Source{SkipNoItem: true}.with(orders+"#8,lee,yes,1,Tip,\n").Log(Columns{})), "2 events", "no item, left out: 1")
	const amounts = "user,item,amount\na,p,$255.10\na,q,\"£1,234.56\"\na,r,(1)\na,s,-$3\na,t,($2.50)\na,u,4 €\n"
	expectRead(t, "money", dumpFrame(typed(amounts).Log(Columns{})), "a p 255.1|a q 1234.56|a r -1|a s -3|a t -2.5|a u 4")
	const survey = "id,Q1,Q2\nResponse,How was tea?,How was jam?\n" + `"{""k"":1}","{""k"":2}","{""k"":3}"` + "\nr1,4,2\nr2,5,\n"
	expectRead(t, "three header rows", dumpRatings(typed(survey).Grid("")), "r1 Q1 4|r1 Q2 2|r2 Q1 5")
	for _, cells := range []string{"101|102", "jam|tea"} {
		frame := typed("sku\n" + strings.ReplaceAll(cells, "|", "\n")).DataFrame()
		expectRead(t, "one column", fmt.Sprint(frame.Names(), dumpRows(frame)), "[sku]"+cells)
	}
}

func TestAnItemWithSeveralTitlesHasItsCommonest(t *testing.T) {
	for _, rows := range []string{"7,b\n7,c\n7,b\n8,z\n8,y\n", "8,y\n7,c\n8,z\n7,b\n7,b\n"} {
		expectRead(t, rows, dumpAny(typed("id,title\n"+rows).Titles("", "")), "map[7:b 8:y] <nil>")
	}
}

func TestLayoutsOfRankings(t *testing.T) {
	for _, c := range [][2]string{
		{"game_id,player_id,rank\ng,kim,1\ng,lee,2\nh,kim,1\nh,lee,2\n", "g: kim > lee|h: kim > lee"},
		{"game_id,player_id,rank\ng,kim,1\ng,lee,1\nh,kim,2\nh,lee,2\n", "kim: g > h|lee: g > h"},
		{"user,item,rank\nu,a,0\nu,b,1\nv,a,1\nv,b,0\n", "u: a > b|v: b > a"},
		{"match,team,finish\nm,a,T1\nm,b,T1\nm,c,3rd\n", "m: a = b > c"},
		{"First choice,Second choice,Third choice,count\nb,b,a,3\n,,,1\n,a,,2\n", "1: b > a|3: a"},
		{"Poll\n\nTimestamp,Rank them [1st choice],Rank them [2nd choice]\n2024-01-01,b,a\n", "1: b > a"},
	} {
		expectRead(t, c[0], dumpRankings(typed(c[0]).Rankings(RankColumns{})), c[1])
	}
}

func TestRealFilesNeedNoColumns(t *testing.T) {
	root := os.Getenv("PREFBOOK_DATA")
	if root == "" {
		t.Skip("PREFBOOK_DATA is not set")
	}
	expectSummary(t, sure(ReadPairs(filepath.Join(root, "atp", "matches.csv"), PairColumns{})), "107,819 comparisons", "period: 1991")
	races := Source{Path: filepath.Join(root, "f1", "results.csv"), Last: []string{"DNF", "DNS", "DSQ"}}
	expectSummary(t, sure(races.Rankings(RankColumns{})), "44 rankings", "items in a ranking: 20")
	_, err := ReadLog(filepath.Join(root, "online-retail"), Columns{})
	_, calls := waysOf(err)
	expectSummary(t, sure(paste(calls[0])).(*Log), "406,829 events", "no user, left out: 135,080")
}
