package recsys

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys/internal/output/gota"
)

// with gives a Source its text.
func (s Source) with(text string) Source {
	s.Reader = strings.NewReader(text)
	return s
}

func expectSummary(t *testing.T, data fmt.Stringer, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(data.String(), part) {
			t.Errorf("the summary lacks %q:\n%v", part, data)
		}
	}
}

func TestColumnsAreFoundByTheWordsInTheirNames(t *testing.T) {
	const want = "kim Up 4"
	for _, c := range [][2]string{
		{"Film Title,Member Name,Rating\nUp,kim,4", want},
		{"Restaurant,Diner,Stars\nUp,kim,4", want},
		{"Viewer,Show,Year,Mark out of 5\nkim,Up,2009,4", want},
		{"Customer ID,SKU,Weight (kg),Review Score\nkim,Up,2,4", want},
		{"Student,Grade,Book,Stars Given\nkim,7,Up,4", want},
		{"User Age,Movie Year,Average Rating,Rating Count,Release Date,USERID,moviename,My Rating\n30,2009,3.3,12,2009-05-29,kim,Up,4", want},
		{"User Name,user_id,Book Title,Book Id,User Rating\nKim K,kim,Upwards,Up,4", want},
		{"rating,title,parent_asin,asin,user_id,helpful_vote\n4,Good,P1,Up,kim,0", want},
		{"Date Rated,Club Member,Wine,Your Rating\n2024-01-31,kim,Up,4", want + " 2024-01-31"},
		{"user1,item1,4\nuser2,item1,3", "user1 item1 4|user2 item1 3"},
		{"user,item\nKim Lee,Up Again", "Kim Lee Up Again 1"},

		{"Lokal,Gast,Sterne\nUp,kim,4", `error: ["Lokal" "Gast" "Sterne"]…recsys.Columns{User: "?", Item: "?", Rating: "?"}`},
		{"who,item,rating\nkim,Up,4", `error: recsys.Columns{User: "?", Item: "item", Rating: "rating"}`},
		{"user,item,year\nkim,Up,2009", `error: Rating: "?"`},
		{"Customer,SKU,Weight (kg)\nkim,Up,2", `error: Rating: "?"`},
		{"Student,Grade,Book,Enjoyment\nkim,7,Up,4", `error: Rating: "?"`},
		{"user,artist,track,plays\nkim,a,b,4", `error: "artist" and "track"…Columns.Item`},
		{"0,1,2\n7,8,4\n7,9,3", "error: header or data"},
		{"user,1,2\nkim,4,5", "error: Source.Grid"},
		{"7,8,2024-01-31,4", "error: column 3 holds times"},
	} {
		expectRead(t, c[0], dumpRatings(typed(c[0]).Ratings(Columns{})), c[1])
	}
}

func TestOnePersonsFile(t *testing.T) {
	const diary = "Date,Name,Year,Rating\n2024-03-02,Up,2009,4\n2024-03-09,Heat,1995,3.5\n"
	expectRead(t, "no owner", dumpRatings(typed(diary).Ratings(Columns{})), "error: users…Source.Owner")
	mine := sure(Source{Owner: "me"}.with(diary).Ratings(Columns{}))
	expectRead(t, "an owner", dumpRatings(mine, nil), "me Heat 3.5 2024-03-09|me Up 4 2024-03-02")
	expectSummary(t, mine, `items from column "Name"`, `not read: column "Year"`, "belongs to: me")
	expectRead(t, "no header", dumpRatings(Source{Owner: "me"}.with("Up,4\nHeat,3\n").Ratings(Columns{})), "me Heat 3|me Up 4")
	expectRead(t, "and users", dumpRatings(Source{Owner: "me"}.with(diary).Ratings(Columns{User: "Name"})), "error: not both")
}

func TestAFirstRowThatMayBeEitherIsAskedAbout(t *testing.T) {
	const text = "Kunde,Artikel\nkim,jam\nlee,tea\n"
	expectRead(t, "events", dumpBinary(typed(text).Events(Columns{})), `error: header or data…recsys.Columns{User: "?", Item: "?"}…Source.NoHeader`)
	expectRead(t, "named", dumpBinary(typed(text).Events(Columns{User: "Kunde", Item: "Artikel"})), "[jam tea] kim:10 lee:01")
	expectRead(t, "by position", dumpBinary(typed(text).Events(Columns{User: "1", Item: "2"})), "error: header or data")
	expectRead(t, "data", dumpBinary(Source{NoHeader: true}.with("kim,jam\nlee,tea\n").Events(Columns{})), "[jam tea] kim:10 lee:01")
	positions := Columns{User: "1", Item: "2"}
	expectRead(t, "an item with a role's name", dumpBinary(typed("kim,wine\nlee,tea\n").Events(positions)), "error: header or data")
	expectRead(t, "some items with numbers", dumpBinary(typed("kim,jam\nlee,7\nsam,tea\n").Events(positions)), "error: header or data")
	expectRead(t, "words above numbers", dumpBinary(typed("wer,was\nlee,7\nsam,8\n").Events(positions)), "[7 8] lee:10 sam:01")
	expectRead(t, "pairs", dumpFrame(typed("Gagnant,Perdant\njam,oat\njam,tea\n").Pairs(PairColumns{})), "error: header or data…recsys.PairColumns{Winner…NoHeader")
	expectRead(t, "words that recur", dumpFrame(typed("Links,Rechts,Sieger\njam,oat,Links\njam,tea,Rechts\n").Pairs(PairColumns{})), "error: header or data")
}

func TestAZeroIsNotAnEvent(t *testing.T) {
	const rows = "\nkim,jam,1\nkim,tea,0\nlee,jam,0\nlee,tea,1\n"
	for _, name := range []string{"bought", "purchased", "quantity", "rating", "vote", "Has Watched"} {
		expectRead(t, name, dumpBinary(typed("user,item,"+name+rows).Events(Columns{})), "[jam tea] kim:10 lee:01")
	}
	expectRead(t, "an unknown name", dumpBinary(typed("user,item,gekauft"+rows).Events(Columns{})), `error: "gekauft"…Columns.Rating to "3"`)
	expectRead(t, "in a log", dumpFrame(typed("user,item,gekauft"+rows).Log(Columns{})), `error: "gekauft"`)
	expectRead(t, "ignored", dumpBinary(typed("user,item,gekauft"+rows).Events(Columns{Rating: "-"})), "[jam tea] kim:11 lee:11")
	expectRead(t, "returns and gaps", dumpBinary(typed("user,item,qty\nkim,jam,2\nkim,jam,-2\nkim,tea,\nlee,tea,\nlee,tea,3\n").Events(Columns{})), "[jam tea] kim:0? lee:01")
}

func TestCodesForYesNoAndMissing(t *testing.T) {
	const votes = "term,motion,seat,choice_code\n9,1,40,1\n9,1,41,6\n9,2,40,9\n9,2,41,2\n"
	named := Columns{User: "seat", Item: "motion", Rating: "choice_code"}
	expectRead(t, "not named", dumpBinary(typed(votes).Events(Columns{})), "error: recsys.Columns{")
	expectRead(t, "codes not named", dumpBinary(typed(votes).Events(Columns{User: "seat", Item: "motion"})), `error: "choice_code"`)
	expectRead(t, "no codes", dumpBinary(typed(votes).Events(named)), `error: line 3…"6"…Source.Yes, Source.No and Source.Missing`)
	coded := Source{Yes: []string{"1", "2"}, No: []string{"6"}, Missing: []string{"9"}}
	expectRead(t, "codes", dumpBinary(coded.with(votes).Events(named)), "[1 2] 40:1? 41:01")
	expectRead(t, "a 0 besides", dumpBinary(coded.with(votes+"9,3,40,0\n").Events(named)), `error: line 6…"0"`)

	for _, c := range []struct {
		text, bad, want string
		codes           Source
	}{
		{"probe,t1,t2\np1,P,A\np2,A,A\n", `line 2…"t1"…"P"`, "[t1 t2] p1:10 p2:00", Source{Yes: []string{"p"}, No: []string{"A"}}},
		{"q1,q2\nyes,no\nDon’t know,yes\n", `line 3…"q1"…know`, "[q1 q2] 1:10 2:?1", Source{Missing: []string{"Don't know"}}},
		{"id,q1,q2\nkim,1,2\nlee,9.0,1\n", `line 2…"q2"…"2"`, "[q1 q2] kim:10 lee:?1", Source{Yes: []string{"1"}, No: []string{"2"}, Missing: []string{"9"}}},
	} {
		expectRead(t, c.text, dumpBinary(typed(c.text).Wide("")), "error: Source.Yes…"+c.bad)
		expectRead(t, c.text, dumpBinary(c.codes.with(c.text).Wide("")), c.want)
	}
	expectRead(t, "twice", dumpBinary(Source{Yes: []string{"1"}, No: []string{"1.0"}}.with("1,0").Wide("")), "error: twice")
}

func TestTitlesByTheWordsInTheirNames(t *testing.T) {
	for _, text := range []string{"Film Title,Code\nUp,7", "Film,Code\nUp,7", "Title,Film\nUp,7", "movie,movie_id\nUp,7", "name,id,url\nUp,7,x", "7,Up"} {
		titles, err := typed(text).Titles("", "")
		expectRead(t, text, fmt.Sprint(map[string]string(titles), err), "map[7:Up] <nil>")
	}
	expectRead(t, "unknown", fmt.Sprint("error: ", errorOf(typed("Title,Nummer\nUp,7").Titles("", ""))), `error: Titles("?", "Title")`)
	frame := dataframe.New(gota.Text("item", []string{"7"}))
	expectRead(t, "backwards", dumpRows(Titles{"Up": "7"}.Attach(frame)), `error: no item…"7"…"Up"`)
	expectRead(t, "none to attach", dumpRows(Titles{}.Attach(frame)), "7 7")
}

func TestMessagesOfferTheNearestName(t *testing.T) {
	wantErrorWith(t, errorOf(typed(cleanRatings).Ratings(Columns{Rating: "raiting"})), `did you mean "rating"`)
	wantErrorWith(t, errorOf(sure(typed(cleanWide).Wide("")).SelectRows("anne")), `did you mean "ann"`)
	wantErrorWith(t, errorOf(Titles{"1": "Amélie (2001)"}.ID("Amelie")), `did you mean "Amélie"`)
	wantErrorWith(t, Titles{}.Attach(dataframe.New(gota.Text("film", nil)), "flim s").Err, `no column "flim s"`)

	t.Chdir(t.TempDir())
	if err := os.WriteFile("ratings.csv", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := ReadRatings("rating.csv", Columns{})
	wantErrorWith(t, err, sure(filepath.Abs(".")), `did you mean "ratings.csv"`)
	if !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("%v is not fs.ErrNotExist", err)
	}
}

func TestEverySummarySaysWhatWasRead(t *testing.T) {
	expectSummary(t, sure(typed(cleanGrid).Grid("", "Heat")), `labels from column "Name"`, `not read: column "Heat"`)
	expectSummary(t, sure(typed(cleanWide).Wide("")), `labels from column "name"; cells from column "tea"`)
	expectSummary(t, sure(typed(cleanEvents).Events(Columns{})), `users from column "user"`)
	expectSummary(t, sure(typed(cleanEvents).Log(Columns{})), `items from column "item"`)
	expectSummary(t, sure(typed(cleanPairs).Pairs(PairColumns{})).Labelled("Club"), "Club · ", `losers from column "loser"`)
	expectSummary(t, sure(typed(cleanClicks).Clicks(ClickColumns{})), `lists from column "session"`)
	expectSummary(t, sure(typed(cleanRankings).Rankings(RankColumns{})).Labelled("Club"), "Club · ", `ranks from column "rank"`)
	expectSummary(t, sure(typed("user,item\nkim,Jam\nlee,jam.\n").Log(Columns{})), `look like another, and are kept apart: 1, such as "Jam" and "jam."`)
}

func TestAGridsUsersAndTotals(t *testing.T) {
	for _, c := range [][2]string{
		{",user,Up\n0,7,4\n1,9,3\n", "7 Up 4|9 Up 3"},
		{"Up,Heat,user\n4,2,7\n3,1,9\n", `error: "Up" may hold ratings`},
		{"Up,Heat\n4,2\n4,2\n", `error: "Up" may hold ratings`},
		{"who,Diner\nkim\u00a0lee,4\nkim lee,4\n", "kim lee Diner 4"},
		{"who,Up\nkim,4\nTotal,4\n", `error: line 3…"Total"`},
		{"who,Up,Heat,Average\nkim,4,2,3\n", `error: "Average"…skip`},
	} {
		expectRead(t, c[0], dumpRatings(typed(c[0]).Grid("")), c[1])
	}
}

// valuesFile is a file in which each of many users gives one item a value.
func valuesFile(name string, n int, value func(k int) float64) string {
	text := []byte("user,item," + name + "\n")
	for k := range n {
		text = fmt.Appendf(text, "%d,%d,%v\n", k/10, k%10, value(k))
	}
	return string(text)
}

func TestAValueFarOffTheScaleIsAnError(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	stars := func(odd float64, every int) func(int) float64 {
		return func(k int) float64 {
			if k%every == 7 {
				return odd
			}
			return float64(1 + k%5)
		}
	}
	one := valuesFile("rating", 80_000, stars(999, 1e6))
	wantErrorWith(t, errorOf(typed(one).Ratings(Columns{})), "line 9", `user "0" gives item "7" 999`, "1 to 5", `Source.Missing to []string{"999"}`, "Source.Scale")
	wantErrorWith(t, errorOf(typed(valuesFile("rating", 500, stars(-99, 8))).Ratings(Columns{})), "-99")
	wantErrorWith(t, errorOf(typed(valuesFile("rating", 20, stars(55, 100))).Ratings(Columns{})), "55")
	wantErrorWith(t, errorOf(typed(valuesFile("rating", 9000, func(k int) float64 {
		if k%4 == 0 {
			return 99
		}
		return 20*random.Float64() - 10
	})).Ratings(Columns{})), " 99, far")
	wantErrorWith(t, errorOf(Source{Scale: [2]float64{1, 5}}.with(valuesFile("rating", 20, stars(6, 100))).Ratings(Columns{})), "line 9", "outside Source.Scale")

	coded := sure(Source{Missing: []string{"999"}}.with(one).Ratings(Columns{}))
	declared := sure(Source{Scale: [2]float64{0, 1000}}.with(one).Ratings(Columns{}))
	expectRead(t, "a code", fmt.Sprint(coded.Len(), fmt.Sprint(coded.Scale())), "799991 5")
	expectRead(t, "a part of a declared scale", fmt.Sprint(sure(declared.TopItems(1)).Scale()), "0 1000")

	frame := declared.DataFrame()
	users, items, values := frame.Col("user").Records(), frame.Col("item").Records(), frame.Col("rating").Float()
	wantErrorWith(t, errorOf(NewRatings(users, items, values)), "position 8", "999", "recsys.Source{…}.NewRatings")
	if r := sure(Source{Missing: []string{"999"}}.NewRatings(users, items, values)); r.Len() != 79_999 {
		t.Errorf("got %v", r)
	}
}

func TestHonestValuesAreNotTakenForMistakes(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for name, draw := range map[string]func(int) float64{
		"Pareto":     func(int) float64 { return math.Floor(1 / (1 - random.Float64())) },
		"log-normal": func(int) float64 { return math.Exp(2 * random.NormFloat64()) },
		"geometric":  func(int) float64 { return math.Ceil(random.ExpFloat64()) },
		"normal":     func(int) float64 { return random.NormFloat64() },
		"0 to 100":   func(int) float64 { return float64(random.IntN(101)) },
		"two ends":   func(int) float64 { return float64(random.IntN(11) + 90*random.IntN(2)) },
		"wine":       func(k int) float64 { return float64(85 + random.IntN(11) - 25*(1-min(k, 1))) },
	} {
		for trial := range 30 {
			if _, err := typed(valuesFile("rating", []int{200, 3000}[trial%2], draw)).Ratings(Columns{}); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

func TestDataKnowsThatItHoldsCounts(t *testing.T) {
	for name, want := range map[string]bool{"plays": true, "Quantity": true, "Hours Played": true, "play_count": true, "clicks": true, "weight": true, "rating": false, "score": false} {
		r := sure(typed(valuesFile(name, 30, func(k int) float64 { return float64(1 + k%4) })).Ratings(Columns{}))
		filtered := sure(r.Filter(func(user, _ string, _ float64) bool { return user != "0" }))
		for _, part := range []*Ratings{r, filtered, sure(r.Core(2, 2)), sure(r.TopUsers(1)), r.Labelled("x")} {
			if part.IsCounts() != want {
				t.Errorf("%s: IsCounts is %v", name, !want)
			}
		}
	}
	const plays = "kim,jam,2\nkim,jam,2\nkim,tea,0\nlee,tea,1\n"
	counts := sure(Source{Counts: true}.with(plays).Ratings(Columns{}))
	expectRead(t, "by a setting", dumpRatings(counts, nil), "kim jam 4|lee tea 1")
	expectSummary(t, counts, "2 counts", "added up: 1", "0 or less, left out: 1")
	expectRead(t, "afterwards", dumpRatings(sure(typed(plays).Ratings(Columns{})).AsCounts(), nil), "kim jam 2|lee tea 1")
	path := filepath.Join(t.TempDir(), "counts.csv")
	if err := counts.WriteCSV(path); err != nil || !sure(ReadRatings(path, Columns{})).IsCounts() || !sure(typed(cleanEvents).Ratings(Columns{})).IsCounts() {
		t.Errorf("counts were read as ratings (%v)", err)
	}
	if sure(Source{Scale: [2]float64{0, 5}}.with("user,item,plays\n" + plays).Ratings(Columns{})).IsCounts() {
		t.Error("values on a declared scale were read as counts")
	}
}

func TestBinaryRemembersHowItWasMade(t *testing.T) {
	ratings := sure(typed(cleanRatings).Ratings(Columns{}))
	for name, c := range map[string]struct {
		table         *Binary
		events, above bool
	}{
		"events": {sure(typed(cleanEvents).Events(Columns{})), true, false},
		"rated":  {ratings.Binary(), true, false},
		"above":  {ratings.BinaryAbove(3), true, true},
		"wide":   {sure(typed(cleanWide).Wide("")), false, false},
		"cells":  {sure(NewBinary([]string{"a"}, []string{"x"}, nil, nil)).AsEvents(), true, false},
	} {
		for _, b := range []*Binary{c.table, sure(c.table.Labelled("x").SelectRows(c.table.Rows()[0]))} {
			if b.events != c.events || sure(asMatrix(b)).events != c.events || (b.above != nil) != c.above {
				t.Errorf("%s: events is %v, and above %v", name, b.events, b.above)
			}
		}
	}
}

func TestZeroValuesOfDataAreEmpty(t *testing.T) {
	var (
		r Ratings
		l Log
		p Pairs
		k Rankings
		b Binary
		m Matrix
	)
	for _, data := range []interface {
		DataFrame() dataframe.DataFrame
		HTML() string
	}{&r, &l, &p, &k, &b, (*Ratings)(nil), (*Log)(nil), (*Pairs)(nil), (*Rankings)(nil), (*Binary)(nil), l.Ratings(), b.Ratings(), r.AsCounts(), r.Binary()} {
		if df := data.DataFrame(); df.Err != nil || df.Nrow() != 0 || df.Ncol() < 2 || data.HTML() == "" {
			t.Errorf("%T gives %v", data, df)
		}
	}
	rated, _ := r.Of("kim")
	ranked, _ := k.Of("kim")
	got := fmt.Sprint(r.Users(), r.Items(), l.Users(), p.Users(), p.Items(), k.Voters(), b.Rows(), m.Columns(), rated, ranked, r.Histogram().Nrow(), b.Density(), p.HasVoters())
	expectRead(t, "lists", got, "[] [] [] [] [] [] [] [] [] [] 0 0 false")
	wantErrorWith(t, errorOf(b.SelectRows("kim")), "no row")
	wantErrorWith(t, errorOf(l.LeaveLastOut()), "no events")
}

func TestRowsByIndex(t *testing.T) {
	r := sure(typed(cleanRatings).Ratings(Columns{}))
	u, _ := r.UserIndex("7")
	i, _ := r.ItemIndex("Up")
	_, known := r.UserIndex("8")
	items, values := r.Row(u)
	expectRead(t, "a row", fmt.Sprintln(fmt.Sprint(r.Dims()), r.UserAt(u), r.ItemAt(int(items[0])), items[1] == int32(i), values, known), "3 2 7 Amélie true [4.5 -2] false\n")
	if n := testing.AllocsPerRun(10, func() { r.Row(u) }); n > 0 {
		t.Errorf("Row allocates %v times", n)
	}
}
