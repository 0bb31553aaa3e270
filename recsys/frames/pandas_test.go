package frames

import (
	"cmp"
	"encoding/csv"
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-gota/gota/dataframe"

	_ "github.com/prefbook/prefbook/internal/testenv"
	"github.com/prefbook/prefbook/recsys"
	"github.com/prefbook/prefbook/recsys/datasets"
)

var python = flag.String("pandas", "", "a Python `interpreter` that has pandas, to compare with on the real data")

// realFrames returns a MovieLens set's ratings, in the order of its file, and its titles.
func realFrames(t testing.TB, name, file string) (ratings, titles dataframe.DataFrame) {
	if *python == "" || os.Getenv("PREFBOOK_DATA") == "" {
		t.Skip("needs -pandas and PREFBOOK_DATA")
	}
	var users, items []string
	var values []float64
	var times []int
	for line := range strings.Lines(string(must(os.ReadFile(filepath.Join(os.Getenv("PREFBOOK_DATA"), name, file))))) {
		fields := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(",:\t\r\n", r) })
		if fields[0] == "userId" {
			continue
		}
		users = append(users, fields[0])
		items = append(items, fields[1])
		values = append(values, must(strconv.ParseFloat(fields[2], 64)))
		madeUp := 1e9 + 100*len(times) // for a copy of the data whose times are all 0
		times = append(times, cmp.Or(must(strconv.Atoi(fields[3])), madeUp))
	}
	var rows [][]any
	for item, title := range must(datasets.Load(t.Context(), name)).Titles {
		rows = append(rows, []any{item, title})
	}
	ratings = dataframe.New(textColumn("user", users), textColumn("item", items), floatColumn("rating", values), intColumn("time", times))
	return ratings, Sort(FromRows([]string{"item", "title"}, rows...), "item")
}

// askPandas runs testdata/peer.py on the frames, and returns its folder and what it printed.
func askPandas(t testing.TB, job string, ratings, titles dataframe.DataFrame) (dir, output string) {
	dir = t.TempDir()
	for name, df := range map[string]dataframe.DataFrame{"ratings.csv": ratings, "titles.csv": titles} {
		if err := recsys.WriteCSV(filepath.Join(dir, name), df); err != nil {
			t.Fatal(err)
		}
	}
	out, err := exec.CommandContext(t.Context(), *python, "testdata/peer.py", job, dir).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return dir, string(out)
}

func TestVerbsAgreeWithPandas(t *testing.T) {
	for name, file := range map[string]string{"ml-100k": "u.data", "ml-latest-small": "ratings.csv", "ml-1m": "ratings.dat"} {
		t.Run(name, func(t *testing.T) {
			ratings, titles := realFrames(t, name, file)
			titles = Filter(titles, func(r Row) bool { return r.Index()%10 > 0 }) // so that the two joins differ
			dir, _ := askPandas(t, "answers", ratings, titles)
			periods := Month(Week(Day(ratings, "time"), "time"), "time")
			liked := Filter(ratings, func(r Row) bool { return r.Number("rating") >= 4 })
			for verb, df := range map[string]dataframe.DataFrame{
				"stats":     Group(ratings, "item").Stats("rating", "count", "sum", "mean", "median", "min", "max", "sd", "distinct"),
				"join":      Join(ratings, titles, "item"),
				"left join": LeftJoin(ratings, titles, "item"),
				"sort":      Sort(ratings, "-rating", "item"),
				"top":       Group(ratings, "user").Top(3, "-rating", "item"),
				"filter":    Add(liked, "gain", func(r Row) float64 { return math.Exp2(r.Number("rating")) - 1 }),
				"counts":    Counts(ratings, "item"),
				"periods":   Group(periods, "month", "week", "day").Count(),
				"pivot":     Pivot(Group(periods, "month", "rating").Count(), "month", "rating", "count"),
				"describe":  Select(Describe(Select(ratings, "rating", "time")), "mean", "sd", "min", "median", "max"),
			} {
				wantFile(t, df, filepath.Join(dir, verb+".csv"))
			}
		})
	}
}

// wantFile compares a frame with the rows of a CSV file.
func wantFile(t *testing.T, df dataframe.DataFrame, path string) {
	t.Helper()
	want := must(csv.NewReader(strings.NewReader(string(must(os.ReadFile(path))))).ReadAll())[1:]
	if df.Err != nil || df.Nrow() != len(want) || df.Ncol() != len(want[0]) {
		t.Fatalf("%s: got %d × %d (%v), want %d × %d", filepath.Base(path), df.Nrow(), df.Ncol(), df.Err, len(want), len(want[0]))
	}
	for r, row := range want {
		for c, cell := range row {
			got := df.Elem(r, c)
			if textOf(got) == cell {
				continue
			}
			if x, err := strconv.ParseFloat(cell, 64); err != nil || !sameValue(got.Float(), x) {
				t.Fatalf("%s: row %d, column %d is %q, and %q in pandas", filepath.Base(path), r+1, c+1, textOf(got), cell)
			}
		}
	}
}

type timedVerb struct {
	name  string
	run   func(ratings dataframe.DataFrame) dataframe.DataFrame
	floor func(ratings, result dataframe.DataFrame) func() // the least that gota's storage allows
}

var sink float64

func timedVerbs(titles dataframe.DataFrame) []timedVerb {
	return []timedVerb{
		{
			"mean by item",
			func(ratings dataframe.DataFrame) dataframe.DataFrame { return Group(ratings, "item").Mean("rating") },
			func(ratings, _ dataframe.DataFrame) func() { // reading the two columns
				return func() {
					total := 0.0
					for r := range ratings.Nrow() {
						total += float64(len(ratings.Elem(r, 1).String())) + ratings.Elem(r, 2).Float()
					}
					sink = total
				}
			},
		},
		{
			"join to titles",
			func(ratings dataframe.DataFrame) dataframe.DataFrame { return Join(ratings, titles, "item") },
			func(_, result dataframe.DataFrame) func() { // making a frame of the result's size, from its columns
				return func() { result.Copy() }
			},
		},
		{
			"sort by two keys",
			func(ratings dataframe.DataFrame) dataframe.DataFrame { return Sort(ratings, "-rating", "item") },
			func(ratings, _ dataframe.DataFrame) func() { // moving the rows to a known order
				order := must(must(open(ratings)).order([]string{"-rating", "item"}))
				return func() { ratings.Subset(order) }
			},
		},
	}
}

func bestSeconds(runs int, job func()) float64 {
	var seconds []float64
	for range runs {
		runtime.GC()
		start := time.Now()
		job()
		seconds = append(seconds, time.Since(start).Seconds())
	}
	return slices.Min(seconds)
}

// BenchmarkAgainstPandas prints the table of docs/reference/frames.md.
func BenchmarkAgainstPandas(b *testing.B) {
	ratings, titles := realFrames(b, "ml-1m", "ratings.dat")
	ratings = Select(ratings, "user", "item", "rating")
	_, output := askPandas(b, "times", ratings, titles)
	pandas := strings.Fields(output)
	verbs := timedVerbs(titles)
	ours := make([]float64, len(verbs))
	lines := make([]string, len(verbs))
	for k, verb := range verbs {
		ours[k] = bestSeconds(7, func() { verb.run(ratings) })
		lines[k] = fmt.Sprintf("| %s | %.0f ms |", verb.name, 1000*ours[k])
		text := must(strconv.ParseFloat(pandas[k], 64))
		integers := must(strconv.ParseFloat(pandas[k+len(verbs)], 64))
		floor := bestSeconds(7, verb.floor(ratings, verb.run(ratings)))
		for _, other := range []float64{text, integers, floor} {
			lines[k] += fmt.Sprintf(" %.0f ms (%.2f) |", 1000*other, ours[k]/other)
		}
	}
	tenfold := ratings.Subset(slices.Repeat(everyRow(ratings.Nrow()), 10))
	fmt.Println("\n| Job | frames | pandas, ids as text | pandas, ids as integers | gota's floor | Ten times the rows |\n|---|---|---|---|---|---|")
	for k, verb := range verbs {
		fmt.Printf("%s × %.1f |\n", lines[k], bestSeconds(3, func() { verb.run(tenfold) })/ours[k])
	}
}
