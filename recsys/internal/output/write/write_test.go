package write_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/prefbook/prefbook/recsys"
	"github.com/prefbook/prefbook/recsys/frames"
)

var python = flag.String("peers", "", "a Python `interpreter` with pandas, pyarrow, openpyxl, polars and DuckDB, which read back what is written")

var endings = []string{".csv", ".csv.gz", ".tsv", ".jsonl", ".jsonl.gz", ".parquet", ".xlsx"}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// awkward has what formats lose most easily. Its score is whole for more rows than a reader infers from.
func awkward(titles ...string) (dataframe.DataFrame, [][]any) {
	ids := []string{"007", "7", "1e5", "-2", "1.10"}
	rows := make([][]any, 150)
	for r := range rows {
		rows[r] = []any{ids[r%len(ids)], titles[r%len(titles)], float64(r), 1<<53 + r, 1_700_000_000 + r, "2024-01-31T18:30:00+01:00", r%2 == 0}
	}
	rows[120][2] = 3.14159265358979 // a workbook keeps 15 digits
	rows[121][2] = 1e-9
	rows[122][2] = nil
	rows[123][1] = nil
	return frames.FromRows([]string{"id", "title", "score", "big", "timestamp", "when", "flag"}, rows...), rows
}

func TestWhatIsWrittenIsReadBack(t *testing.T) {
	df, _ := awkward("a, \"b\"", "two\nlines", "tab\there", "=1+1", "'=x", "-Inf", "東京 🎬", "<b>&", `back\slash`, "a_x0041_", "a;b")
	df = frames.Select(df, "id", "title", "score", "big", "timestamp", "when")
	for _, ending := range endings {
		path := filepath.Join(t.TempDir(), "table"+ending)
		check(t, recsys.Write(path, df))
		back := recsys.Source{Path: path}.DataFrame("score")
		check(t, back.Err)
		if !slices.Equal(back.Names(), df.Names()) {
			t.Fatalf("%s: got the columns %q", ending, back.Names())
		}
		for _, name := range df.Names() {
			got, _ := frames.Texts(back, name)
			want, _ := frames.Texts(df, name)
			if !slices.Equal(got, want) {
				t.Errorf("%s, column %s: got %q, want %q", ending, name, got[:12], want[:12])
			}
		}
	}
}

func TestPeersReadItBack(t *testing.T) {
	if *python == "" {
		t.Skip("needs -peers")
	}
	df, rows := awkward("a, \"b\"", "two\nlines", "東京 🎬", `back\slash`)
	args := []string{"testdata/readback.py"}
	for _, ending := range []string{".csv", ".csv.gz", ".jsonl", ".parquet", ".xlsx"} {
		args = append(args, filepath.Join(t.TempDir(), "table"+ending))
		check(t, recsys.Write(args[len(args)-1], df))
	}
	cmd := exec.CommandContext(t.Context(), *python, args...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	check(t, err)
	readings := 0
	for line := range bytes.Lines(out) {
		var got struct {
			Reader string
			Rows   [][]any
		}
		decoder := json.NewDecoder(bytes.NewReader(line))
		decoder.UseNumber()
		check(t, decoder.Decode(&got))
		if !slices.EqualFunc(got.Rows, rows, func(a, b []any) bool { return slices.EqualFunc(a, b, sameValue) }) {
			t.Errorf("%s: got rows such as %v, want %v", got.Reader, got.Rows[120:124], rows[120:124])
		}
		readings++
	}
	if readings != 13 {
		t.Errorf("got %d readings, want 13", readings)
	}
}

func sameValue(got, want any) bool {
	switch want := want.(type) {
	case float64:
		x, err := strconv.ParseFloat(fmt.Sprint(got), 64)
		return err == nil && x == want
	case int:
		return fmt.Sprint(got) == strconv.Itoa(want)
	}
	return got == want
}

func TestEveryDigitIsKept(t *testing.T) {
	want := []float64{math.Pi, math.Nextafter(0.3, 1), -1e-300, 1e300, 1 << 53, 4}
	for _, ending := range []string{".csv", ".jsonl", ".parquet"} {
		path := filepath.Join(t.TempDir(), "x"+ending)
		check(t, recsys.Write(path, dataframe.New(series.New(want, series.Float, "x"), series.New(want, series.Float, "y"))))
		if got, err := frames.Numbers(recsys.Source{Path: path}.DataFrame("x"), "x"); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v", ending, got, err)
		}
	}
}

func TestRowsKeepTheirOrderAcrossBlocks(t *testing.T) {
	numbers := make([]int, 100_000)
	var want strings.Builder
	want.WriteString("n\n")
	for r := range numbers {
		numbers[r] = r
		fmt.Fprintln(&want, r)
	}
	path := filepath.Join(t.TempDir(), "n.csv")
	check(t, recsys.Write(path, dataframe.New(series.New(numbers, series.Int, "n"))))
	if got, _ := os.ReadFile(path); string(got) != want.String() {
		t.Error("the file differs from the rows")
	}
}

func TestExactBytes(t *testing.T) {
	dir := t.TempDir()
	df := frames.FromRows([]string{"é"}, []any{"-2"}, []any{nil}, []any{"-2+3"})
	check(t, recsys.Destination{Path: filepath.Join(dir, "a.CSV"), ByteOrderMark: true}.Write(df))
	check(t, recsys.WriteCSV(filepath.Join(dir, "a.txt"), df))
	check(t, recsys.WriteCSV(filepath.Join(dir, "a.xlsx"), df))
	for name, want := range map[string]string{"a.CSV": "\ufeffé\n-2\n\"\"\n'-2+3\n", "a.txt": "é\n-2\n", "a.xlsx": "PK"} {
		if got, _ := os.ReadFile(filepath.Join(dir, name)); !strings.HasPrefix(string(got), want) {
			t.Errorf("%s: got %.40q, want %q", name, got, want)
		}
	}
}

func TestARefusalLeavesTheOldFile(t *testing.T) {
	infinite := frames.FromRows([]string{"x"}, []any{1.0}, []any{math.Inf(1)})
	for _, c := range []struct {
		to   recsys.Destination
		df   dataframe.DataFrame
		want string
	}{
		{recsys.Destination{Path: "a.xls"}, infinite, "no format"},
		{recsys.Destination{Path: "a.parquet.gz"}, infinite, "no format"},
		{recsys.Destination{Path: "a.jsonl", ByteOrderMark: true}, infinite, "byte-order mark"},
		{recsys.Destination{Path: "a.jsonl"}, infinite, `column "x", row 2: JSON has no +Inf`},
		{recsys.Destination{Path: "a.xlsx"}, infinite, "a sheet has no +Inf"},
		{recsys.Destination{Path: "a.xlsx"}, frames.FromRows([]string{"x"}, []any{strings.Repeat("a", 40_000)}), "32767 characters"},
		{recsys.Destination{Path: "a.xlsx"}, dataframe.New(series.Bools(make([]bool, 1<<20))), "a sheet holds 1048575 rows"},
		{recsys.Destination{Path: "a.csv"}, frames.Sort(infinite, "y"), `no column "y"`},
		{recsys.Destination{Path: "a.csv"}, dataframe.DataFrame{}, "no columns"},
	} {
		dir := t.TempDir()
		c.to.Path = filepath.Join(dir, c.to.Path)
		check(t, os.WriteFile(c.to.Path, []byte("old"), 0o600))
		if err := c.to.Write(c.df); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
		files, _ := os.ReadDir(dir)
		if got, _ := os.ReadFile(c.to.Path); string(got) != "old" || len(files) != 1 {
			t.Errorf("after %q the folder has %d files, and the old one holds %.20q", c.want, len(files), got)
		}
	}
}

// BenchmarkWrite writes five million synthetic ratings.
func BenchmarkWrite(b *testing.B) {
	const n = 5_000_000
	random := rand.New(rand.NewPCG(1, 2))
	users, items, ratings, times := make([]string, n), make([]string, n), make([]float64, n), make([]int, n)
	for r := range n {
		users[r] = "u" + strconv.Itoa(random.IntN(200_000))
		items[r] = strconv.Itoa(random.IntN(50_000))
		ratings[r] = float64(1+random.IntN(10)) / 2
		times[r] = 1_600_000_000 + random.IntN(100_000_000)
	}
	df := dataframe.New(series.New(users, series.String, "user"), series.New(items, series.String, "item"),
		series.New(ratings, series.Float, "rating"), series.New(times, series.Int, "timestamp"))
	for _, format := range []string{"csv", "jsonl", "parquet"} {
		b.Run(format, func(b *testing.B) {
			path := filepath.Join(b.TempDir(), "ratings."+format)
			for b.Loop() {
				check(b, recsys.WriteCSV(path, df))
			}
		})
	}
}
