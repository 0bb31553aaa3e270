package frames

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func oneColumn(name string, values ...any) dataframe.DataFrame {
	rows := make([][]any, len(values))
	for r, value := range values {
		rows[r] = []any{value}
	}
	return FromRows([]string{name}, rows...)
}

func TestMistakesNameTheirCause(t *testing.T) {
	df := FromRows([]string{"user", "item", "rating"}, []any{"a", "007", 4}, []any{"a", "007", 2.5})
	huge := Add(oneColumn("k", slices.Repeat([]any{1}, 200_000)...), "x", func(Row) float64 { return 0 })
	typo := `no column "ratign" (did you mean "rating"?)`
	for _, c := range []struct {
		got  dataframe.DataFrame
		want string
	}{
		{Group(df, "item").Mean("ratign"), "frames.Mean: there is " + typo},
		{Head(Sort(Group(df, "ratign").Count(), "x"), 1), "frames.Group: there is " + typo},
		{Sort(df, "-ratign"), typo},
		{Group(df, "user").Top(1, "ratign"), typo},
		{Filter(df, func(r Row) bool { return r.Number("ratign") > 1 }), typo},
		{AddText(df, "x", func(r Row) string { return r.Text("ratign") }), typo},
		{Pivot(df, "user", "item", "ratign"), typo},
		{Month(df, "ratign"), typo},
		{Rename(df, "ratign", "x"), typo},
		{Join(df, Select(df, "user"), "item"), `in the right frame, there is no column "item"`},
		{Join(df, df), "name at least one column"},
		{Join(df, dataframe.DataFrame{Err: errors.New("earlier")}, "item"), "earlier"},
		{Join(df, oneColumn("item", 7), "item"), `"007" may or may not be 7`},
		{Join(huge, huge, "k"), "repeated in both frames"},
		{Group(df, "item").Mean("user"), `"user" holds text: "a" is not a finite number`},
		{Group(FromRows([]string{"k", "t"}, []any{1, "2024-01-31"}), "k").Sum("t"), `"t" holds dates`},
		{Add(df, "x", func(r Row) float64 { return r.Number("user") }), `"user" holds text`},
		{Group(df, "rating").Mean("rating"), `two columns named "rating"`},
		{Group(df, "user").Stats("rating", "meen"), `did you mean "mean"?`},
		{Group(FromRows([]string{"k", "n"}, []any{1, math.MaxInt}, []any{1, 1}), "k").Sum("n"), "too large"},
		{Groups{}.Count(), "name at least one column"},
		{Pivot(df, "user", "item", "rating"), `two rows have user "a" and item "007"`},
		{Head(df, -1), "negative"},
		{Filter(df, nil), "nil"},
		{Describe(dataframe.DataFrame{}), "no columns"},
		{oneColumn("x", 1, "a"), "row 2 holds text"},
		{oneColumn("x", int64(1)), "int64"},
		{Day(oneColumn("t", "01/02/2024"), "t"), "ambiguous"},
		{Day(oneColumn("t", "$9.10", "-3"), "t"), "too small"},
		{Day(oneColumn("t", 1995, 20240131), "t"), "too small"},
	} {
		if c.got.Err == nil || !strings.Contains(c.got.Err.Error(), c.want) {
			t.Errorf("got %v, want %q", c.got.Err, c.want)
		}
	}
}

func TestJoinMatchesNumbersWithTheirText(t *testing.T) {
	titles := FromRows([]string{"item", "title"}, []any{7, "seven"}, []any{nil, "none"})
	ratings := FromRows([]string{"item", "title"}, []any{"7", "a"}, []any{"x", "b"}, []any{nil, "c"})
	joined := LeftJoin(ratings, titles, "item")
	wantRows(t, "text to ints", joined, [][]any{{"7", "a", "seven"}, {"x", "b", nil}, {nil, "c", nil}})
	wantRows(t, "floats to ints", Join(oneColumn("item", 7.0, 7.5), titles, "item"), [][]any{{7.0, "seven"}})
	if want := []string{"item", "title", "title_right"}; !slices.Equal(joined.Names(), want) {
		t.Errorf("got the columns %q, want %q", joined.Names(), want)
	}
}

func TestPeriods(t *testing.T) {
	df := oneColumn("t", "2023-12-31T23:30:00-01:00", "2023-12-31 23:59:59", "1709164800", "1709164800.5", "2024-03", "1969-12-31", "", nil)
	wantRows(t, "periods", Select(Month(Week(Day(df, "t"), "t"), "t"), "day", "week", "month"), [][]any{
		{"2024-01-01", "2024-01-01", "2024-01"}, {"2023-12-31", "2023-12-25", "2023-12"},
		{"2024-02-29", "2024-02-26", "2024-02"}, {"2024-02-29", "2024-02-26", "2024-02"},
		{"2024-03-01", "2024-02-26", "2024-03"}, {"1969-12-31", "1969-12-29", "1969-12"},
		{nil, nil, nil}, {nil, nil, nil},
	})
	wantRows(t, "milliseconds", Select(Day(oneColumn("t", 1709164800000), "t"), "day"), [][]any{{"2024-02-29"}})
	wantRows(t, "Row.Time", Filter(df, func(r Row) bool { return r.Time("t").Year() == 1969 }), [][]any{{"1969-12-31"}})
}

func TestAMissingMeanIsWrittenAsAnEmptyCell(t *testing.T) {
	path := filepath.Join(t.TempDir(), "means.csv")
	df := FromRows([]string{"k", "x"}, []any{"a", nil}, []any{"b", 1.5})
	if err := recsys.WriteCSV(path, Group(df, "k").Mean("x")); err != nil {
		t.Fatal(err)
	}
	if got := string(must(os.ReadFile(path))); !strings.HasSuffix(got, "a,\nb,1.5\n") {
		t.Errorf("got %q", got)
	}
}
