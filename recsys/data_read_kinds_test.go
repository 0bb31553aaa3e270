package recsys

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys/internal/input/table"
)

// dumpFrame lists the rows of a value's frame, with | between.
func dumpFrame(value interface{ DataFrame() dataframe.DataFrame }, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	return dumpRows(value.DataFrame())
}

func dumpRows(df dataframe.DataFrame) string {
	if df.Err != nil {
		return "error: " + df.Err.Error()
	}
	rows, cells := make([]string, df.Nrow()), make([]string, df.Ncol())
	for r := range rows {
		for c := range cells {
			cells[c] = table.ElementText(df.Elem(r, c))
		}
		rows[r] = strings.Join(cells, " ")
	}
	return strings.Join(rows, "|")
}

func dumpBinary(b *Binary, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	text := fmt.Sprint(b.Columns())
	for r, label := range b.Rows() {
		text += " " + label + ":"
		for c := range b.items.Len() {
			text += strings.Replace(fmt.Sprint(b.At(r, c)), "NaN", "?", 1)
		}
	}
	return text
}

const (
	cleanPairs    = "user,winner,loser\nann,Up,Amélie\n007,Heat,Up\nann,Up,Amélie\nann,Amélie,Up\n"
	cleanClicks   = "user,session,item,position,clicked\nann,s1,c,3,1\nann,s1,a,1,0\nann,s1,b,2,1\nann,s1,d,4,0\nann,s2,a,1,0\nann,s2,b,2,1\nbob,s1,a,1,1\n"
	cleanRankings = "voter,item,rank,count\nann,b,2,3\nann,é,1,3\nbob,b,10,1\nbob,c,9,1\n"
	cleanEvents   = "user,item\nann,Amélie\n007,Up\nann,Amélie\nann,Up\n"
	cleanWide     = "name,tea,café,milk\nann,1,0,1.0\nbob,n,?,Y\ncy,0,FALSE,0\n"
	cleanGrid     = "Name,Up,Amélie,Heat\nann,1,NA,4.5\nbob,-,0,2\ncy,3,NA,NA\n"
	cleanPrefLib  = "# DATA TYPE: soi\n# NUMBER VOTERS: 8\n# ALTERNATIVE NAME 1: Lée, Ann: Jr\n# ALTERNATIVE NAME 2: Bob\n# ALTERNATIVE NAME 3: Cy\n5: 2,1\n3: 1\n"
)

func TestOtherTablesAreTheSameHoweverSaved(t *testing.T) {
	for _, c := range []struct {
		clean, want string
		read        func(Source) string
	}{
		{cleanPairs, "007 Heat Up 1|ann Amélie Up 1|ann Up Amélie 2", func(s Source) string { return dumpFrame(s.Pairs(PairColumns{})) }},
		{cleanClicks, "ann b a 2|ann c a 1", func(s Source) string { return dumpFrame(s.Clicks(ClickColumns{})) }},
		{cleanRankings, "ann 1 é 3|ann 2 b 3|bob 1 c 1|bob 2 b 1", func(s Source) string { return dumpFrame(s.Rankings(RankColumns{})) }},
		{cleanGrid, "ann Heat 4.5|ann Up 1|bob Amélie 0|bob Heat 2|cy Up 3", func(s Source) string { return dumpRatings(s.Grid("")) }},
		{cleanEvents, "[Amélie Up] 007:01 ann:11", func(s Source) string { return dumpBinary(s.Events(Columns{})) }},
		{cleanWide, "[tea café milk] ann:101 bob:0?1 cy:000", func(s Source) string { return dumpBinary(s.Wide("")) }},
	} {
		forms := savedForms(c.clean)
		for name, text := range forms {
			expectRead(t, name, c.read(typed(text)), c.want)
		}
		expectRead(t, "a frame", c.read(Source{Frame: typed(c.clean).DataFrame()}), c.want)
	}
}

func TestPairsInputs(t *testing.T) {
	for _, c := range [][2]string{
		{"winner,loser\na,b\n", "all a b 1"},
		{"a,b\na,c\n", "all a b 1|all a c 1"},
		{"date,loser,winner\n2024-01-01,b,a\n", "a b 1 1704067200"},
		{"Judge Name,winner,loser\nu,a,b\n", "u a b 1"},
		{"u,a,b\nv,a,c\n", "u a b 1|v a c 1"},
		{"user,winner,loser,count\nu,a,b,2.5\nu,a,b,1\nu,b,c,0\n", "u a b 3.5"},
		{"user,winner,loser,count\nu,a,b,-1\n", "error: line 2…-1"},
		{"1,2,3,4\n", "error: PairColumns.Count"},
		{"user,winner,loser\nu,a,a\n", "error: both sides"},
		{"user,winner,loser\nu,a,\n", `error: line 2…"loser"…missing`},
		{"who,left,right\nu,a,b\nu,b,c\nv,a,c\nv,c,b\n", `error: Result: "?"`},
	} {
		expectRead(t, c[0], dumpFrame(typed(c[0]).Pairs(PairColumns{})), c[1])
	}
	for _, c := range [][2]string{
		{"user,item,clicked\nu,a,no\nu,b,no\nu,c,yes\nu,d,no\n", "u c a 1|u c b 1"},
		{"user,item,position,clicked\nu,a,1,0\nu,b,2,1\nu,c,1,0\n", "error: line 4…line 2…ClickColumns.Session"},
		{"user,item,clicked\nu,a,1\nu,b,0\n", "error: no click has"},
		{"user,item,clicked\nu,a,maybe\n", "error: line 2…maybe"},
	} {
		expectRead(t, c[0], dumpFrame(typed(c[0]).Clicks(ClickColumns{})), c[1])
	}
	p, err := NewPairs([]string{"u", "u", "v"}, []string{"<b>", "<b>", "c"}, []string{"d", "d", "d"})
	expectRead(t, "lists", dumpFrame(p, err), "u <b> d 2|v c d 1")
	expectRead(t, "there and back", dumpFrame(PairsFromDataFrame(p.DataFrame(), PairColumns{})), "u <b> d 2|v c d 1")
	if !strings.Contains(p.String(), "3 comparisons: 2 users, 3 items") || !strings.Contains(p.String(), "never win: 1") || strings.Contains(p.HTML(), "<b>") {
		t.Errorf("the pairs show as %v\n%s", p, p.HTML())
	}
}

func TestRankingsInputs(t *testing.T) {
	const named = "1 1 Bob 5|1 2 Lée, Ann: Jr 5|2 1 Lée, Ann: Jr 3"
	for _, c := range [][2]string{
		{cleanPrefLib, named},
		{"3\n1,Lée, Ann: Jr \n2,Bob \n3,Cy \n8,8,2\n5,2,1\n3,1\n", named},
		{strings.Replace(cleanPrefLib, "Cy", "Bob", 1), "1 1 2 5|1 2 1 5|2 1 1 3"},
		{strings.TrimSuffix(cleanPrefLib, "3: 1\n"), "error: 8 voters…holds 5"},
		{strings.Replace(cleanPrefLib, "3: 1\n", "3: { 3, 2 },1\n", 1), "1 1 Bob 5|1 2 Lée, Ann: Jr 5|2 1 Bob 3|2 1 Cy 3|2 3 Lée, Ann: Jr 3"},
		{"3\n1,a\n2,b\n3,c\n5,5,2\n4,2,{1,3}\n1,{},{3}\n", "1 1 b 4|1 2 a 4|1 2 c 4|2 1 c 1"},
		{cleanPrefLib + "1: 1,{2,3\n", "error: line 8…braces"},
		{cleanPrefLib + "1: 1,4\n", `error: line 8…"4"`},
		{cleanPrefLib + "1: 1,1\n", "error: line 8…twice"},
		{cleanRankings, "error: line 1…not a PrefLib order"},
	} {
		expectRead(t, c[0], dumpFrame(typed(c[0]).PrefLib()), c[1])
	}
	for _, c := range [][2]string{
		{"user,item,rank\nu,a,1\nu,b,1\n", "u 1 a 1|u 1 b 1"},
		{"user,item,rank\nu,a,1\nu,a,2\n", "error: line 2…line 3"},
		{"user,item,rank\nu,a,\nu,b,2\n", "u 1 b 1"},
		{"user,item,rank,count\nu,a,1,2\nu,b,2,3\n", "error: line 3…count"},
		{cleanRatings, `error: Rank: "?"…as ratings`},
	} {
		expectRead(t, c[0], dumpFrame(typed(c[0]).Rankings(RankColumns{})), c[1])
	}
	r, err := NewRankings([][]string{{"c", "a", "b"}, {"b"}}, []int{4, 1})
	expectRead(t, "lists", dumpFrame(r, err), "1 1 c 4|1 2 a 4|1 3 b 4|2 1 b 1")
	expectRead(t, "there and back", dumpFrame(RankingsFromDataFrame(r.DataFrame(), RankColumns{})), dumpFrame(r, nil))
	expectRead(t, "an empty list", dumpFrame(NewRankings([][]string{{"a"}, {}}, nil)), "error: ranking 2…empty")
	if !strings.Contains(r.String(), "5 rankings of 3 items") || !strings.Contains(r.String(), "c > a > b") {
		t.Errorf("the rankings show as %v", r)
	}
}

func TestBinaryFileInputs(t *testing.T) {
	for _, c := range [][2]string{
		{"1,0\n0,1\n", "[1 2] 1:10 2:01"},
		{"ann,1,0\nbob,0,1\n", "[1 2] ann:10 bob:01"},
		{"a,b\n1,\n0,1\n", "[a b] 1:1? 2:01"},
		{",a,b\n0,1,1\n1,0,1\n", "[a b] 0:11 1:01"},
		{"a,id,b\n1,x,1\n0,y,1\n", "[a b] x:11 y:01"},
		{"x,y,n\nann,1,0\nbob,0,1\n", "[1 2] x:10 ann:10 bob:01"}, // nothing tells these names from cells
		{"user,1,2,3\n7,1,0,1\n9,0,0,1\n", "[1 2 3] 7:101 9:001"},
		{"1,0,1,l\n0,1,1,0\n", `error: line 1…"l"`},
		{"a,b\n1,2\n", `error: line 2…"b"…"2"`},
		{"a,b,c\n1,0\n", "error: line 2"},
		{"a,a\n1,0\n", `error: both labelled "a"`},
		{"id,a\nx,1\nx,0\n", `error: both labelled "x"`},
	} {
		expectRead(t, c[0], dumpBinary(typed(c[0]).Wide("")), c[1])
	}
	expectRead(t, "skipping", dumpBinary(typed("a,who,note,b\n1,x,hm,0\n").Wide("who", "note")), "[a b] x:10")
	for _, c := range [][2]string{
		{"user,item,clicked\na,x,1\na,y,0\nb,y,false\n", "[x y] a:10 b:00"},
		{"user,item,count\na,x,12\na,y,0\n", "[x y] a:10"},
		{"time,page,visitor\n2024-01-01,x,a\n", "[x] a:1"},
		{"1,2,1\n1,3,0\n", "error: Columns.Rating"},
	} {
		expectRead(t, c[0], dumpBinary(typed(c[0]).Events(Columns{})), c[1])
	}
}

// FuzzReaders asks only that no reader panics, and that what one accepts is sound.
func FuzzReaders(f *testing.F) {
	for _, clean := range []string{cleanRatings, cleanPairs, cleanClicks, cleanRankings, cleanEvents, cleanWide} {
		for name, text := range savedForms(clean) {
			if !strings.HasPrefix(name, "workbook") {
				f.Add(text, uint8(0))
			}
		}
	}
	for k, text := range []string{cleanPrefLib, cleanLog, "home,away,result,neutral\na,b,H,0\n", `{"user":1,"item":"x"}`, "2\n1,a\n2,b\n1,1,1\n1,2,1\n", "1:\n6,3,2005-09-06\n", "user;item;rating;date\na;x;1.234,5;13/02/2024 10:00\n"} {
		f.Add(text, uint8(1<<k))
	}
	f.Fuzz(readEveryWay)
}

// FuzzContainers starts from Parquet files and workbooks.
func FuzzContainers(f *testing.F) {
	paths, _ := filepath.Glob(filepath.Join("testdata", "tables", "*"))
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(data))
	}
	f.Fuzz(func(t *testing.T, data string) { readRatingsSoundly(t, typed(data)) })
}

func readRatingsSoundly(t *testing.T, s Source) {
	r, err := s.Ratings(Columns{})
	if err != nil {
		return
	}
	again, err := FromDataFrame(r.DataFrame(), Columns{})
	lostByGota := slices.Contains(r.Users(), "NaN") || slices.Contains(r.Items(), "NaN")
	if !lostByGota && (err != nil || !reflect.DeepEqual(again.data.ByUser, r.data.ByUser)) || r.String() == "" {
		t.Errorf("%s comes back from its frame as %s", dumpRatings(r, nil), dumpRatings(again, err))
	}
}

func readEveryWay(t *testing.T, text string, settings uint8) {
	source := func() Source {
		s := typed(text)
		s.NoHeader, s.NoQuotes = settings&1 != 0, settings&2 != 0
		s.Separator, s.Duplicates, s.Encoding = []string{"", "::", " ", "→"}[settings>>2&3], []string{"", "sum"}[settings>>4&1], []string{"", "latin1"}[settings>>5&1]
		return s
	}
	readRatingsSoundly(t, source())
	show := func(value fmt.Stringer, err error) {
		if err == nil && value.String() == "" {
			t.Errorf("%T shows as nothing", value)
		}
	}
	show(source().Pairs(PairColumns{}))
	show(source().Log(Columns{}))
	show(source().Clicks(ClickColumns{}))
	show(source().Rankings(RankColumns{}))
	show(source().PrefLib())
	show(source().Events(Columns{}))
	show(source().Wide(""))
	show(source().Grid(""))
	show(source().Titles("", ""))
	show(Show(source().DataFrame()), nil)
}
