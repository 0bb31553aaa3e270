package recsys

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"

	"github.com/prefbook/prefbook/recsys/internal/output/gota"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

func typed(text string) Source { return Source{Reader: strings.NewReader(text)} }

// dumpRatings lists all that ratings hold, as "user item rating [time]" with | between.
func dumpRatings(r *Ratings, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	var rows []string
	for u, user := range r.users.Names() {
		for k := r.data.ByUser.Start[u]; k < r.data.ByUser.Start[u+1]; k++ {
			row := fmt.Sprint(user, " ", r.items.Name(int(r.data.ByUser.Col[k])), " ", r.data.ByUser.Val[k])
			if r.data.Times != nil {
				row += " " + strings.TrimSuffix(time.Unix(r.data.Times[k], 0).UTC().Format(time.DateTime), " 00:00:00")
			}
			rows = append(rows, row)
		}
	}
	return strings.Join(rows, "|")
}

// expectRead compares a dump with want. A want of "error: a…b" asks for an error that holds a and b.
func expectRead(t *testing.T, name, got, want string) {
	t.Helper()
	parts, isError := strings.CutPrefix(want, "error: ")
	if !isError && got != want || isError && (!strings.HasPrefix(got, "error: ") || slices.ContainsFunc(strings.Split(parts, "…"), func(part string) bool { return !strings.Contains(got, part) })) {
		t.Errorf("%s:\n got %.400s\nwant %.400s", name, got, want)
	}
}

func gzipped(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = io.WriteString(w, text)
	w.Close()
	return b.String()
}

func zipped(texts ...string) string {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for k, text := range texts {
		file, _ := w.Create(fmt.Sprintf("export/%d.csv", k))
		_, _ = io.WriteString(file, text)
	}
	w.Close()
	return b.String()
}

// workbookOf has a sheet for each table of comma-separated cells.
func workbookOf(tables ...string) string {
	book := excelize.NewFile()
	for k, text := range tables {
		sheet := fmt.Sprint("Sheet", k+1)
		_, _ = book.NewSheet(sheet)
		for r, line := range strings.Split(text, "\n") {
			cells := strings.Split(line, ",")
			_ = book.SetSheetRow(sheet, fmt.Sprint("A", r+1), &cells)
		}
	}
	b, _ := book.WriteToBuffer()
	return b.String()
}

// savedForms writes a clean table, which has a header and no spaces, in the ways that people do.
func savedForms(clean string) map[string]string {
	swap := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	header, body, _ := strings.Cut(clean, "\n")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(swap(",", "\t", "\n", "\r\n"))
	return map[string]string{
		"clean": clean, "semicolons": swap(",", ";"), "decimal commas": swap(",", ";", ".", ","), "tabs": swap(",", "\t"), "bars": swap(",", "|"),
		"double colons": swap(",", "::"), "spaces": swap(",", " "), "aligned": swap(",", "  \t ", "\n", " \n  "), "padded": swap(",", " , "),
		"BOM": "\uFEFF" + clean, "UTF-16": utf16, "CRLF": swap("\n", "\r\n"), "CR": swap("\n", "\r"), "CRCRLF": swap("\n", "\r\r\n"),
		"no last line end": strings.TrimSpace(clean), "end-of-file mark": clean + "\x1a", "blank rows": "\n" + swap("\n", "\n\n,,\n"),
		"title": "Our survey\n\n" + clean, "padded title": "Our survey,,\n" + clean, "comments": "# exported 2024-01-31\n# by hand\n" + clean,
		"separator hint": "sep=;\n" + swap(",", ";"), "trailing separators": swap("\n", ",\n"), "empty first column": "," + swap("\n", "\n,"),
		"all quoted": `"` + strings.TrimSuffix(swap(",", `","`, "\n", "\"\r\n\""), `"`), "header again": header + "\n" + strings.Replace(body, "\n", "\n\uFEFF"+header+"\n", 1),
		"decomposed accents": swap("é", "e\u0301"), "gzip": gzipped(clean), "zip": zipped(clean), "workbook": workbookOf(clean), "workbook with notes": workbookOf("Read me", "Title\n\n"+clean),
	}
}

const cleanRatings = "userId,movieId,rating\n7,Amélie,4.5\n007,Amélie,0\n7,Up,-2\n12,Up,3\n"

func TestRatingsAreTheSameHoweverSaved(t *testing.T) {
	forms := savedForms(cleanRatings)
	_, body, _ := strings.Cut(cleanRatings, "\n")
	forms["no header"], forms["title and no header"] = body, "Ratings\n"+body
	forms["other names"] = "UserID,Movie ID,Stars (1-5)\n" + body
	forms["NumPy's header"] = "# user,item,rating\n" + body
	forms["other order"] = "rating,note,user_id,item_id\n4.5,\"a, \"\"b\"\"\nc\",7,Amélie\n0,12\" disc,007,Amélie\n-2,,7,Up\n3,\"Big\" Al,12,Up\n"
	forms["pandas index"] = ",user,item,rating\n0,7,Amélie,4.5\n1,007,Amélie,0.0\n2,7,Up,-2.0\n3,12,Up,3.0\n"
	forms["quoted decimal commas"] = strings.Replace(cleanRatings, "4.5", `"4,5"`, 1)
	for name, text := range forms {
		expectRead(t, name, dumpRatings(typed(text).Ratings(Columns{})), "7 Amélie 4.5|7 Up -2|12 Up 3|007 Amélie 0")
	}
}

func TestRatingsInputs(t *testing.T) {
	const head, dated = "user,item,rating\n", "user,item,rating,date\n"
	for _, c := range []struct {
		name, text, want string
		source           Source
		columns          Columns
	}{
		{name: "ids stay as typed", text: head + "007,x,1\n7,x,2\n1e5,x,3\n100000,x,4\nNA,x,5\n9007199254740993,x,6\n", want: "7 x 2|007 x 1|100000 x 4|9007199254740993 x 6|1e5 x 3|NA x 5"},
		{name: "a word", text: head + "a,x,1\na,y,five\n", want: `error: line 3…column "rating"…"five"`},
		{name: "a word in the first row", text: "a,x,five\na,y,1\n", want: `error: line 1…column 3…"five"`},
		{name: "NaN", text: head + "a,x,NaN\n", want: `error: line 2…"NaN"`},
		{name: "Inf", text: head + "a,x,-Inf\n", want: `error: line 2…"-Inf"`},
		{name: "overflow", text: head + "a,x,1e999\n", want: `error: line 2…"1e999"`},
		{name: "absurd", text: head + "a,x,1e200\n", want: `error: line 2…1e+200`},
		{name: "vanishing", text: head + "a,x,1e-200\n", want: "error: too small"},
		{name: "negative zero", text: head + "a,x,-0\n", want: "a x 0"},
		{name: "short row", text: head + "a,x,1\nb,y\n", want: `error: line 3…column "rating"…["b" "y"]`},
		{name: "short first row", text: "1,2\n1,3,4\n1,4,5\n", want: "error: line 2…2 columns"},
		{name: "unquoted decimal comma", text: head + "a,x,4,5\n", want: "error: line 2…4 cells"},
		{name: "the same without a header", text: "1,2,4,5\n1,3,4\n", want: "error: line 2"},
		{name: "empty ratings", text: head + "a,x,\na,y,2\nb,x,NA\n", want: "a y 2"},
		{name: "only empty ratings", text: head + "a,x,\n", want: "error: no ratings"},
		{name: "empty id", text: head + ",x,1\n", want: `error: line 2…column "user"…missing`},
		{name: "rounded id", text: head + "1.23457E+11,x,1\n", want: "error: line 2…spreadsheet"},
		{name: "error as id", text: "#N/A,1,1\n2,1,1\n", want: "error: line 1…#N/A"},
		{name: "open quote", text: head + "a,x,1\nb,\"y,2\nc,z,3\n", want: "error: line 3…quotation mark"},
		{name: "lines within quotes", text: "user,item,rating,note\na,x,1,\"two\nlines\"\na,y,bad,\n", want: "error: line 4"},
		{name: "data above the header", text: "1,2,3\n" + head + "4,5,6\n", want: "error: line 1…above the header"},
		{name: "Latin-1", text: head + "a,Am\xe9lie,1\n", want: "error: line 2…Source.Encoding"},
		{name: "Latin-1, stated", text: head + "a,Am\xe9lie,1\n", source: Source{Encoding: "Latin-1"}, want: "a Amélie 1"},
		{name: "bad UTF-8, stated", text: head + "a,Am\xe9lie,1\n", source: Source{Encoding: "utf-8"}, want: "error: line 2"},
		{name: "unknown encoding", text: head, source: Source{Encoding: "klingon"}, want: "error: klingon"},
		{name: "mistyped column", text: cleanRatings, columns: Columns{Rating: "stars"}, want: `error: Columns.Rating…"stars"…"movieId"`},
		{name: "by position", text: "4,x,a\n", columns: Columns{User: "3", Item: "2", Rating: "1"}, want: "a x 4"},
		{name: "by name", text: "n,judge,wine,points\n1,a,x,90\n", columns: Columns{Item: "wine", Rating: "points"}, want: "a x 90"},
		{name: "no forced choice", text: "user,item,taste,smell\na,x,1,2\n", want: `error: smell…recsys.Columns{User: "user", Item: "item", Rating: "?"}`},
		{name: "a name twice", text: "user,item,rating,rating\na,x,1,2\n", want: "error: two columns"},
		{name: "a column for each item", text: cleanGrid, want: "error: Source.Grid"},
		{name: "times are not ratings", text: "user,item,timestamp\na,x,964982703\n", want: "a x 1 2000-07-30 18:45:03"},

		{name: "open thousands", text: "user;item;plays\na;x;1.234\n", want: "error: line 2…1.234 or 1234…Source.Decimal"},
		{name: "open comma", text: head + "a,x,\"1,234\"\n", want: "error: line 2…Source.Decimal"},
		{name: "stated", text: head + "a,x,\"1,234\"\n", source: Source{Decimal: "."}, want: "a x 1234"},
		{name: "shown by another row", text: "user;item;plays\na;x;1.234\na;y;2,5\na;z;1 000,25\n", want: "a x 1234|a y 2.5|a z 1000.25"},
		{name: "three decimals", text: "a\tx\t1.234\n", want: "a x 1.234"},

		{name: "equal duplicates", text: head + "a,x,1\na,y,2\na,x,1\n", want: "a x 1|a y 2"},
		{name: "a conflict", text: head + "a,x,1\n\na,y,2\na,x,3\n", want: "error: 1 in line 2…3 in line 5…Source.Duplicates"},
		{name: "latest wins", text: dated + "a,x,1,2024-03-01\na,x,2,2024-01-01\na,x,3,2024-01-01\n", want: "a x 1 2024-03-01"},
		{name: "a conflict at one time", text: dated + "a,x,2,2023-01-01\na,x,1,2024-01-01\na,x,2,2024-01-01\n", want: "error: 1 in line 3…2 in line 4"},
		{name: "first", text: head + "a,x,2\na,x,6\na,x,1\n", source: Source{Duplicates: "first"}, want: "a x 2"},
		{name: "last", text: head + "a,x,2\na,x,6\na,x,1\n", source: Source{Duplicates: "last"}, want: "a x 1"},
		{name: "mean", text: head + "a,x,2\na,x,6\na,x,1\n", source: Source{Duplicates: "mean"}, want: "a x 3"},
		{name: "sum", text: head + "a,x,2\na,x,6\na,x,1\n", source: Source{Duplicates: "sum"}, want: "a x 9"},
		{name: "max", text: head + "a,x,2\na,x,6\na,x,1\n", source: Source{Duplicates: "max"}, want: "a x 6"},
		{name: "unknown rule", text: cleanRatings, source: Source{Duplicates: "newest"}, want: "error: newest"},

		{name: "ambiguous date", text: dated + "a,x,1,01/02/2024\n", want: "error: line 2…01/02/2024…Source.DateOrder"},
		{name: "order stated", text: dated + "a,x,1,01/02/2024\n", source: Source{DateOrder: "dmy"}, want: "a x 1 2024-02-01"},
		{name: "order shown", text: dated + "a,x,1,01/02/2024\na,y,1,1/13/2024\n", want: "a x 1 2024-01-02|a y 1 2024-01-13"},
		{name: "orders mixed", text: dated + "a,x,1,13/02/2024\na,y,1,1/13/2024\n", want: "error: line 3…dmy"},
		{name: "no such day", text: dated + "a,x,1,2023-02-30\n", want: "error: line 2…2023-02-30"},
		{name: "a zone by name", text: dated + "a,x,1,2023-02-03 10:00:00 EST\n", want: "error: line 2…EST"},
		{name: "times ignored", text: dated + "a,x,1,soon\n", columns: Columns{Time: "-"}, want: "a x 1"},

		{name: "cut gzip", text: gzipped(cleanRatings)[:40], want: "error: cut short"},
		{name: "two files in a zip", text: zipped(cleanRatings, cleanRatings), want: "error: 2 files…export/1.csv"},
		{name: "two sheets", text: workbookOf(cleanRatings, head+"a,x,1"), want: "error: Source.Sheet…Sheet2"},
		{name: "a sheet by name", text: workbookOf(cleanRatings, head+"a,x,1"), source: Source{Sheet: "Sheet2"}, want: "a x 1"},
		{name: "a web page", text: "<!DOCTYPE html>\n<p>1,2,3", want: "error: web page"},
		{name: "Matrix Market", text: "%%MatrixMarket matrix coordinate real general\n2 2 1\n1 1 4\n", want: "error: Matrix Market"},
		{name: "nothing", text: "\n", want: "error: no rows"},
		{name: "Netflix", text: "17:\n6,3,2005-09-06\n8,5,2005-05-13\n2:\n6,4,2004-01-02\n", want: "6 2 4 2004-01-02|6 17 3 2005-09-06|8 17 5 2005-05-13"},
		{name: "Netflix's probe set", text: "17:\n6\n", want: "error: line 2…customer,rating,date"},
	} {
		c.source.Reader = strings.NewReader(c.text)
		expectRead(t, c.name, dumpRatings(c.source.Ratings(c.columns)), c.want)
	}
}

func TestAStreamThatFailsIsNotTakenForAShortOne(t *testing.T) {
	for _, text := range []string{cleanRatings, string(ratingsFile(50_000))} {
		stream := io.MultiReader(strings.NewReader(text), iotest.ErrReader(io.ErrUnexpectedEOF))
		expectRead(t, "cut", dumpRatings(Source{Reader: stream}.Ratings(Columns{})), "error: cut short")
		expectRead(t, "failing once", dumpRatings(Source{Reader: iotest.TimeoutReader(strings.NewReader(text))}.Ratings(Columns{})), "error: timeout")
	}
}

func TestSpellingsOfTimes(t *testing.T) {
	for want, cells := range map[string][]string{
		"2024-01-31": {"2024-01-31", "2024/1/31", "20240131", "31.01.2024", "1/31/24", "31 Jan 2024", "31-Jan-24", "January 31, 2024", "45322"},
		"2024-01-31 18:30:00": {"1706725800", "1706725800.0", "1706725800123", "1706725800123456789", "1.7067258e9", "2024-01-31 18:30", "2024-01-31T18:30:00.25Z",
			"2024-01-31T19:30:00+01:00", "2024-01-31 18:30:00+00", "2024-01-31 18:30:00 UTC", "1/31/2024 6:30 PM", "Wed, 31 Jan 2024 18:30:00 GMT"},
	} {
		for _, cell := range cells {
			expectRead(t, cell, dumpRatings(typed("user\titem\trating\ttime\na\tx\t1\t"+cell).Ratings(Columns{})), "a x 1 "+want)
		}
	}
}

// The files were written by pandas, with pyarrow and openpyxl.
func TestParquetAndExcelFromOtherPrograms(t *testing.T) {
	const want = "7 Amélie 3 2024-02-01|7 Good, the Bad 2.5 2024-03-04|12 Heat 5 2024-03-15|12 Up 1 2023-12-05|31 Heat 0 2023-11-07|31 Up 3.5 2023-11-06|007 Amélie 4.5 2024-01-31"
	for _, name := range []string{"snappy.parquet", "int96.parquet", "decimal.parquet", "offset.xlsx"} {
		path := filepath.Join("testdata", "tables", name)
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		expectRead(t, name, dumpRatings(ReadRatings(path, Columns{})), want)
		expectRead(t, name+" as a stream", dumpRatings(Source{Reader: iotest.HalfReader(bytes.NewReader(data))}.Ratings(Columns{})), want)
		expectRead(t, name+" cut", dumpRatings(typed(string(data[:len(data)-30])).Ratings(Columns{})), "error: cut short")
	}
}

func TestDamagedParquetPagesCauseNoHugeAllocation(t *testing.T) {
	good, err := os.ReadFile(filepath.Join("testdata", "tables", "snappy.parquet"))
	if err != nil {
		t.Fatal(err)
	}
	var before, after runtime.MemStats
	for at := 4; at < 200; at++ {
		damaged := slices.Clone(good)
		copy(damaged[at:], "\xfe\xff\xff\xff\x07") // about 2³¹, as a varint
		runtime.ReadMemStats(&before)
		_, _ = Source{Reader: bytes.NewReader(damaged)}.Ratings(Columns{}) // damage to a value cannot be seen
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 100e6 {
			t.Fatalf("damage at byte %d cost %d bytes", at, after.TotalAlloc-before.TotalAlloc)
		}
	}
}

func TestLayoutsKnownByTheirFiles(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"mv_0000001.txt":   "1:\n6,3,2005-09-06\n",
		"mv_0000002.txt":   "2:\n6,4,2004-01-02\n",
		"movie_titles.csv": "1,2003,Am\xe9lie, \"the\" film\n2,NULL,Up\n",
		"Vote.txt":         "1\t2\t0.6\t1.00\t1/2/96 10:00:00\n1\t3\t0\t0.20\t1/3/96 10:00:00\n1\t4\t0\t1\t1/4/96 10:00:00\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	expectRead(t, "Netflix", dumpRatings(ReadRatings(dir, Columns{})), "6 1 3 2005-09-06|6 2 4 2004-01-02")
	expectRead(t, "EachMovie", dumpRatings(ReadRatings(filepath.Join(dir, "Vote.txt"), Columns{})), "1 2 4 1996-01-02 10:00:00|1 4 1 1996-01-04 10:00:00")
	expectRead(t, "another folder", dumpRatings(ReadRatings(t.TempDir(), Columns{})), "error: is a folder")
	titles, err := ReadNetflixTitles(filepath.Join(dir, "movie_titles.csv"))
	if want := (Titles{"1": `Amélie, "the" film (2003)`, "2": "Up"}); err != nil || !reflect.DeepEqual(titles, want) {
		t.Errorf("got %q, %v", titles, err)
	}
}

func TestRatingsFromFrames(t *testing.T) {
	frame := func(users any, kind series.Type, ratings any) dataframe.DataFrame {
		return dataframe.New(series.New(users, kind, "user"), gota.Text("item", []string{"x", "y"}), series.New(ratings, series.Float, "rating"))
	}
	for name, c := range map[string]struct {
		df   dataframe.DataFrame
		want string
	}{
		"all digits":      {frame([]string{"007", "7"}, series.String, []float64{1.0 / 3, 1.234}), "7 y 1.234|007 x 0.3333333333333333"},
		"whole floats":    {frame([]float64{1, 2e6}, series.Float, []float64{1, 2}), "1 x 1|2000000 y 2"},
		"lost digits":     {frame([]float64{1, 9007199254740993}, series.Float, []float64{1, 2}), `error: row 2…"user"…lost digits`},
		"missing rating":  {dataframe.ReadCSV(strings.NewReader("user,item,rating\n1,x,\n2,y,2.5\n")), "2 y 2.5"},
		"computed NaN":    {frame([]int{1, 2}, series.Int, []float64{1, math.NaN()}), `error: row 2…"rating"…NaN`},
		"emptied by gota": {frame([]int{1, 2}, series.Int, []float32{1, 2}), "error: []float32"},
		"missing id":      {dataframe.ReadCSV(strings.NewReader("user,item,rating\nNA,x,1\n")), "error: row 1…missing"},
		"failed":          {gota.Failed("the disk is on fire"), "error: on fire"},
		"empty":           {dataframe.DataFrame{}, "error: empty"},
	} {
		expectRead(t, name, dumpRatings(FromDataFrame(c.df, Columns{})), c.want)
	}
}

// The oracle is a map, filled row by row. The file spans many blocks, with quoted line ends among them.
func TestLargeFileEqualsNaiveReadingOnAnyThreads(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	text.WriteString("user,item,rating,time,note\n")
	last, latest, times, lines := map[[2]string]float64{}, map[[2]string]float64{}, map[[2]string]int{}, 1
	for _, when := range random.Perm(60_000) {
		key := [2]string{fmt.Sprint(random.IntN(1 + random.IntN(400))), fmt.Sprint([]string{"", "0", "m"}[random.IntN(3)], random.IntN(300))}
		rating, note := random.NormFloat64(), []string{"", "plain", "\"a,\nb\""}[random.IntN(3)]
		fmt.Fprintf(&text, "%s,%s,%v,%d,%s\n", key[0], key[1], rating, when+1, note)
		lines += 1 + strings.Count(note, "\n")
		if last[key] = rating; when+1 > times[key] {
			latest[key], times[key] = rating, when+1
		}
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, threads := range []int{1, 8} {
		runtime.GOMAXPROCS(threads)
		for rule, want := range map[string]map[[2]string]float64{"": latest, "last": last} {
			r, err := Source{Reader: strings.NewReader(text.String()), Duplicates: rule}.Ratings(Columns{})
			if err != nil || r.Len() != len(want) || !strings.Contains(r.String(), "merged: "+show.Count(60_000-len(want))) {
				t.Fatalf("got %v, %v; want %d ratings", r, err, len(want))
			}
			for u, user := range r.Users() {
				items, ratings := r.Of(user)
				for k, item := range items {
					if key := [2]string{user, item}; ratings[k] != want[key] || r.data.Times[r.data.ByUser.Start[u]+k] != int64(times[key]) || !slices.IsSorted(r.data.ByUser.Columns(u)) {
						t.Fatalf("%d threads, rule %q: %v is wrong", threads, rule, key)
					}
				}
			}
		}
		_, body, _ := strings.Cut(text.String(), "\n")
		expectRead(t, "the first error", dumpRatings(typed(text.String()+"a,x,bad,1,\n"+body+"a,x,worse,1,\n").Ratings(Columns{})), fmt.Sprintf("error: line %d,…bad", lines+1))
	}
}

func TestSummaryCountsWhatReadingLeftOut(t *testing.T) {
	r, err := typed("user,item,points\na,x,1\na,x,1\na,y,\nb,y,\n").Ratings(Columns{Rating: "points"})
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"no value, left out: 2", "merged: 1", `ratings from column "points"`} {
		if !strings.Contains(r.String(), want) {
			t.Errorf("the summary lacks %q:\n%v", want, r)
		}
	}
}

func TestRatingsFromListsAndByUser(t *testing.T) {
	expectRead(t, "lists", dumpRatings(NewRatings([]string{"10", "9", "9"}, []string{"x", "y", "y"}, []float64{1, 2, 2})), "9 y 2|10 x 1")
	expectRead(t, "a conflict", dumpRatings(NewRatings([]string{"a", "a"}, []string{"x", "x"}, []float64{1, 2})), "error: position 1…position 2")
	expectRead(t, "NaN", dumpRatings(NewRatings([]string{"a"}, []string{"x"}, []float64{math.NaN()})), "error: position 1…NaN")
	byUser := func(users []string, positions []int32, values ...float64) string {
		return dumpRatings(RatingsByUser(users, []string{"z", "unused", "x"}, slices.Repeat([]int{2}, len(users)), func(_ int, items []int32, ratings []float64) {
			copy(items, positions)
			copy(ratings, values)
		}))
	}
	expectRead(t, "by user", byUser([]string{"2", "10"}, []int32{0, 2}, 1, 2), "2 x 2|2 z 1|10 x 2|10 z 1")
	expectRead(t, "out of order", byUser([]string{"10", "2"}, []int32{0, 2}, 1, 2), "error: out of order")
	expectRead(t, "out of range", byUser([]string{"a"}, []int32{0, 3}, 1, 2), "error: outside")
	expectRead(t, "twice", byUser([]string{"a"}, []int32{0, 0}, 1, 2), "error: twice")
	expectRead(t, "NaN by user", byUser([]string{"a"}, []int32{0, 2}, math.NaN(), 2), "error: NaN")
}

// ratingsFile is in MovieLens's CSV layout, in no order.
func ratingsFile(rows int) []byte {
	text := []byte("userId,movieId,rating,timestamp\n")
	for _, k := range rand.New(rand.NewPCG(1, 1)).Perm(rows) {
		text = fmt.Appendf(text, "%d,%d,%.1f,%d\n", k/160, k%160*23+k/160%23, float64(1+k%10)/2, 964982703+k)
	}
	return text
}

func TestReadingAllocatesNothingForARow(t *testing.T) {
	const rows = 200_000
	text := ratingsFile(rows)
	allocations := testing.AllocsPerRun(1, func() {
		if _, err := (Source{Reader: bytes.NewReader(text)}).Ratings(Columns{}); err != nil {
			t.Fatal(err)
		}
	})
	if allocations > rows/10 { // the ids, and the first rows
		t.Errorf("%v allocations for %d rows", allocations, rows)
	}
}

func BenchmarkReadRatings(b *testing.B) {
	paths := map[string]string{"synthetic-shuffled": filepath.Join(b.TempDir(), "ratings.csv")}
	if err := os.WriteFile(paths["synthetic-shuffled"], ratingsFile(1_000_000), 0o600); err != nil {
		b.Fatal(err)
	}
	if root := os.Getenv("PREFBOOK_DATA"); root != "" {
		paths["ml-1m"], paths["eachmovie"] = filepath.Join(root, "ml-1m", "ratings.dat"), filepath.Join(root, "eachmovie-subset", "ratings.tsv")
	}
	for name, path := range paths {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := ReadRatings(path, Columns{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
