package frames

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-gota/gota/dataframe"
	"github.com/xuri/excelize/v2"

	"github.com/prefbook/prefbook/recsys"
)

func readCSV(s recsys.Source, lines ...string) dataframe.DataFrame {
	s.Reader = strings.NewReader(strings.Join(lines, "\n"))
	return s.DataFrame()
}

func TestTextThatIsAllNumbersIsNumbers(t *testing.T) {
	df := readCSV(recsys.Source{}, "shop,price,n", "a,9.5,1", "a,10.25,2", "a,NA,", "a,-2,3", "b,,4")
	wantRows(t, "Sort", Select(Sort(df, "-price"), "price"), [][]any{{"10.25"}, {"9.5"}, {"-2"}, {"NA"}, {""}})
	wantRows(t, "Stats", Group(df, "shop").Stats("price", "count", "min", "max", "sum"), [][]any{{"a", 3, "-2", "10.25", 17.75}, {"b", 0, "", "", 0.0}})
	wantRows(t, "a whole sum", Group(df, "shop").Sum("n"), [][]any{{"a", 6}, {"b", 4}})
	wantRows(t, "Top", Group(df, "shop").Top(1, "-price"), [][]any{{"a", "10.25", "2"}, {"b", "", "4"}})
	wantRows(t, "Number", Select(Filter(df, func(r Row) bool { return r.Number("price") > 9 }), "n"), [][]any{{"1"}, {"2"}})
	wantRows(t, "Missing", Select(Filter(df, func(r Row) bool { return r.Missing("price") }), "shop"), [][]any{{"a"}, {"b"}})
}

func TestIdsThatAreNumbersStayExact(t *testing.T) {
	df := oneColumn("id", "10", "007", "7", "1.10", "1.1", "7", "9007199254740993", "9007199254740992")
	wantRows(t, "Count", Group(df, "id").Count(), [][]any{
		{"1.1", 1}, {"1.10", 1}, {"7", 2}, {"007", 1}, {"10", 1}, {"9007199254740992", 1}, {"9007199254740993", 1},
	})
	wantRows(t, "Join", Join(df, oneColumn("id", "007", "1.1"), "id"), [][]any{{"007"}, {"1.1"}})
	wantRows(t, "NA among words", Sort(oneColumn("country", "US", "NA", "DE"), "-country"), [][]any{{"US"}, {"NA"}, {"DE"}})
}

func TestTextThatIsAllDatesIsDates(t *testing.T) {
	df := readCSV(recsys.Source{}, "shop,sold", "a,13/01/2024", "a,02/02/2024", "a,25/12/2023", "a,03/01/2024")
	wantRows(t, "Sort", Select(Sort(df, "sold"), "sold"), [][]any{{"25/12/2023"}, {"03/01/2024"}, {"13/01/2024"}, {"02/02/2024"}})
	wantRows(t, "Stats", Group(df, "shop").Stats("sold", "min", "max"), [][]any{{"a", "25/12/2023", "02/02/2024"}})
	wantRows(t, "Month", Group(Month(df, "sold"), "month").Count(), [][]any{{"2023-12", 1}, {"2024-01", 2}, {"2024-02", 1}})
}

func TestWhatCanBeReadInTwoWaysNeedsItsSetting(t *testing.T) {
	lines := []string{"shop\tsold\ttotal", "a\t02/03/2024\t1,250", "a\t01/04/2024\t900"}
	df := readCSV(recsys.Source{}, lines...)
	for setting, results := range map[string][]dataframe.DataFrame{
		"Source.DateOrder": {Sort(df, "sold"), Month(df, "sold"), Group(df, "shop").Max("sold")},
		"Source.Decimal":   {Sort(df, "total"), Group(df, "shop").Sum("total"), Group(df, "shop").Min("total")},
	} {
		for _, result := range results {
			if result.Err == nil || !strings.Contains(result.Err.Error(), setting) {
				t.Errorf("got %v, want an error that names %s", result.Err, setting)
			}
		}
	}
	wantRows(t, "keys need no order", Group(df, "sold").Count(), [][]any{{"01/04/2024", 1}, {"02/03/2024", 1}})
	monthly := func(s recsys.Source) dataframe.DataFrame {
		return Group(Month(readCSV(s, lines...), "sold"), "month").Sum("total")
	}
	wantRows(t, "day first", monthly(recsys.Source{DateOrder: "dmy", Decimal: ","}), [][]any{{"2024-03", 1.25}, {"2024-04", 900.0}})
	wantRows(t, "month first", monthly(recsys.Source{DateOrder: "mdy", Decimal: "."}), [][]any{{"2024-01", 900}, {"2024-02", 1250}})
	if err := readCSV(recsys.Source{DateOrder: "day"}, lines...).Err; err == nil {
		t.Error("a DateOrder of no known value was accepted")
	}
}

func TestFilteringDoesNotChangeANumber(t *testing.T) {
	df := readCSV(recsys.Source{}, "shop;total", "a;1.250", "b;9,5")
	wantRows(t, "a thousand and more", Group(Where(df, "shop", "a"), "shop").Sum("total"), [][]any{{"a", 1250}})
}

func TestDescribeCountsBlanks(t *testing.T) {
	df := readCSV(recsys.Source{}, "name,price,sold", "a,1,2024-01-31", ",3,", "b,,2024-02-01", "b,NA,2024-02-01")
	wantRows(t, "Describe", Select(Describe(df), "type", "count", "missing", "distinct", "mean", "max"), [][]any{
		{"text", 3, 1, 2, nil, nil}, {"number", 2, 2, 2, 2.0, 3.0}, {"date", 3, 1, 2, nil, nil},
	})
}

// A column gives the same answers as text, in any spelling, as it does as numbers.
func TestSpelledColumnsAgreeWithTyped(t *testing.T) {
	spellings := []func(x float64) string{
		func(x float64) string { return strconv.FormatFloat(x/100, 'f', 2, 64) },
		func(x float64) string { return strings.Replace(strconv.FormatFloat(x/100, 'f', 2, 64), ".", ",", 1) },
		func(x float64) string { return strconv.FormatFloat(x/100, 'e', -1, 64) },
		func(x float64) string { return time.Unix(int64(x)*3600, 0).UTC().Format("1/2/2006 15:04") },
		func(x float64) string { return time.Unix(int64(x)*86400, 0).UTC().Format("2 Jan 2006") },
	}
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 2))
		which := int(seed) % len(spellings)
		rows := make([][]any, 60)
		for r := range rows {
			x := float64(random.IntN(20_000) - 10_000)
			rows[r] = []any{r, random.IntN(4), x / 100, spellings[which](x)}
			if random.IntN(8) == 0 {
				rows[r][2], rows[r][3] = nil, []string{"", "NA", "null"}[random.IntN(3)]
			}
		}
		df := FromRows([]string{"row", "key", "typed", "text"}, rows...)
		what := fmt.Sprint("seed ", seed)
		wantRows(t, what, Sort(df, "key", "-text"), rowsOf(t, Sort(df, "key", "-typed")))
		statistics := []string{"count", "distinct"}
		if which < 3 {
			statistics = append(statistics, "sum", "mean", "median", "sd")
		}
		wantRows(t, what, Group(df, "key").Stats("text", statistics...), rowsOf(t, Group(df, "key").Stats("typed", statistics...)))
	}
}

// notes returns what work prints on standard error.
func notes(t *testing.T, work func()) string {
	file := must(os.Create(filepath.Join(t.TempDir(), "stderr")))
	defer file.Close()
	defer func(old *os.File) { os.Stderr = old }(os.Stderr)
	os.Stderr = file
	work()
	return string(must(os.ReadFile(file.Name())))
}

func TestIdsThatMostlyMatchNothingAreCounted(t *testing.T) {
	orders := oneColumn("item", "0301", "0302", "0302", "1000")
	stock := oneColumn("item", "301", "302", "303", "1000")
	want := `2 of the left frame's 3 keys match nothing, such as "0301"; nor do 3 of the right frame's 4, such as "301"`
	if got := notes(t, func() { LeftJoin(orders, stock, "item") }); !strings.Contains(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := notes(t, func() { Join(stock, oneColumn("item", "302"), "item") }); got != "" {
		t.Errorf("a join that picks one row got the note %q", got)
	}

	ctx := context.Background()
	ratings := must(recsys.NewRatings([]string{"a", "b", "b"}, []string{"301", "302", "1000"}, []float64{1, 2, 3}))
	model := must(recsys.Popularity{}.Fit(ctx, ratings))
	among := func(items ...string) string {
		return notes(t, func() { recsys.Recommend(ctx, model, recsys.Request{Among: items}) })
	}
	if got := among("0301", "0302", "1000"); !strings.Contains(got, "2 of the 3 items in Among") {
		t.Errorf("got %q", got)
	}
	if got := among("301", "302", "new"); got != "" {
		t.Errorf("a stock list with one new item got the note %q", got)
	}
}

func ExampleMonth() {
	export := "sold,total\n13/01/2024,9.50\n02/02/2024,10.25\n25/02/2024,1200\n"
	orders := recsys.Source{Reader: strings.NewReader(export)}.DataFrame()
	totals := Group(Month(orders, "sold"), "month").Sum("total")
	fmt.Println(must(Texts(totals, "month")), must(Numbers(totals, "total")))
	// Output: [2024-01 2024-02] [9.5 1210.25]
}

func TestMonthlyTotalsOfAWorkbook(t *testing.T) {
	book := excelize.NewFile()
	for r, row := range [][]any{
		{"Date", "Total"},
		{time.Date(2024, 1, 31, 18, 30, 0, 0, time.UTC), 9.5},
		{time.Date(2024, 2, 3, 0, 0, 0, 0, time.UTC), 1234.56},
		{time.Date(2024, 1, 2, 0, 0, 0, 0, time.UTC), -2},
	} {
		if err := book.SetSheetRow("Sheet1", fmt.Sprint("A", r+1), &row); err != nil {
			t.Fatal(err)
		}
	}
	orders := recsys.Source{Reader: must(book.WriteToBuffer())}.DataFrame()
	wantRows(t, "totals", Group(Month(orders, "Date"), "month").Sum("Total"), [][]any{{"2024-01", 7.5}, {"2024-02", 1234.56}})
}
