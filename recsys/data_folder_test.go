package recsys

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
)

// folderOf writes files from pairs of a path and a text. A text "-> target" makes a link.
func folderOf(t *testing.T, files ...string) string {
	dir := t.TempDir()
	for k := 0; k < len(files); k += 2 {
		path := filepath.Join(dir, files[k])
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		var err error
		if target, isLink := strings.CutPrefix(files[k+1], "-> "); isLink {
			err = os.Symlink(target, path)
		} else {
			err = os.WriteFile(path, []byte(files[k+1]), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func parquetOf[Row any](rows ...Row) string {
	var file bytes.Buffer
	if err := parquet.Write(&file, rows); err != nil {
		panic(err)
	}
	return file.String()
}

func TestAFolderIsOneTable(t *testing.T) {
	type rated struct {
		Item   string  `parquet:"item"`
		Rating float64 `parquet:"rating"`
	}
	type whole struct {
		Rating int    `parquet:"rating"`
		User   string `parquet:"user"`
		Item   string `parquet:"item"`
	}
	type rounded struct {
		Item   string  `parquet:"item"`
		User   float64 `parquet:"user"`
		Rating int     `parquet:"rating"`
	}
	const header = "user,item,rating\n"
	const first, both = header + "kim,jam,1\n", "kim jam 1|lee tea 2"
	kim, lee := parquetOf(whole{1, "kim", "jam"}), parquetOf(whole{2, "lee", "tea"})
	for name, c := range map[string]struct {
		files []string
		want  string
	}{
		"another order":        {[]string{"a.csv", first, "b.csv", "Exported in June\nrating;user;item\n2;lee;tea\n"}, both},
		"any format":           {[]string{"a.gz", gzipped(first), "b", `{"item":"tea","user":"lee","rating":2}`, "c", parquetOf(whole{3, "max", "oat"})}, both + "|max oat 3"},
		"no header":            {[]string{"a", "1 7 4\n1 8 5\n", "b", "2 7 3\n"}, "1 7 4|1 8 5|2 7 3"},
		"days with no rows":    {[]string{"a.csv", header, "b.csv", first, "c.csv", header}, "kim jam 1"},
		"pandas' index":        {[]string{"a.csv", ",user,item,rating\n0,kim,jam,1\n", "b.csv", header + "lee,tea,2\n"}, both},
		"a rare key":           {[]string{"a", `{"user":"kim","item":"jam","rating":1,"note":"x"}` + "\n" + `{"user":"kim","item":"jam","rating":1}`, "b", `{"user":"lee","item":"tea","rating":2}`}, both},
		"a later date tells":   {[]string{"a", "user,item,date\nkim,jam,01/12/2010\n", "b", "user,item,date\nlee,tea,13/12/2010\n"}, "kim jam 1 2010-12-01|lee tea 1 2010-12-13"},
		"any name":             {[]string{"a.PARQUET", kim, "more/000000_0", lee}, both},
		"a linked folder":      {[]string{"a.parquet", kim, "b", "-> .store", ".store/b.parquet", lee}, both},
		"a link to the latest": {[]string{"a.csv", "user,item\nkim,jam\n", "latest.csv", "-> a.csv"}, "kim jam 1"},
		"workbooks":            {[]string{"a.xlsx", workbookOf(first), "b.xlsx", workbookOf("June\nrating,item,user\n2,tea,lee")}, both},
		"partitions": {[]string{
			"user=007/part-0.parquet", parquetOf[rated](), "user=007/part-1.parquet", parquetOf(rated{"jam", 1}), "user=007/.part-1.parquet.crc", "",
			"user=kim%20lee/part-0.csv", "rating,item\n3,jam\n", "_temporary/part-0.parquet", parquetOf(rated{"oat", 4}), "_SUCCESS", "",
		}, "007 jam 1|kim lee jam 3"},

		"a column is lacking":        {[]string{"a.csv", first, "b.csv", "user,item\nlee,tea\n"}, `error: b.csv lacks the column "rating"…a.csv`},
		"the first lacks it":         {[]string{"a.csv", "user,item\nlee,tea\n", "b.csv", first}, `error: a.csv lacks the column "rating"…b.csv`},
		"a header is lacking":        {[]string{"a.csv", first, "b.csv", "lee,tea,2\n"}, `error: b.csv lacks the column "user"`},
		"one table in two formats":   {[]string{"a.csv", first, "a.parquet", kim}, "error: a.parquet may be a copy of a.csv…*.csv"},
		"a workbook among text":      {[]string{"a.csv", first, "b.xlsx", workbookOf(first)}, "error: b.xlsx…is a workbook"},
		"a key is lacking":           {[]string{"a", `{"user":"kim","item":"jam","rating":null}`, "b", `{"user":"lee","item":"tea"}`}, `error: b lacks the column "rating"`},
		"two decimal marks":          {[]string{"a", header + "kim,jam,1.5\n", "b", "user;item;rating\nlee;tea;2,5\nlee;oat;1,125\n"}, "error: b, line 3…Source.Decimal"},
		"an empty part":              {[]string{"a.parquet", kim, "b.parquet", ""}, "error: b.parquet has no rows"},
		"a part that is cut":         {[]string{"a.parquet", kim, "b.parquet", lee[:len(lee)/2]}, "error: b.parquet…cut short"},
		"a bad cell":                 {[]string{"a.csv", first, "b.csv", "rating,item,user\n2,tea,lee\nx,oat,lee\n"}, `error: b.csv, line 3, column "rating"`},
		"a short row":                {[]string{"a.csv", first, "b.csv", "rating,item,user\n2,tea,lee\n3,oat\n"}, `error: b.csv, line 3, column "user"`},
		"a long row":                 {[]string{"a.csv", first, "b.csv", "rating,item,user\n2,tea,lee\n3,oat,milk,lee\n"}, "error: b.csv, line 3…4 cells"},
		"ids rounded in one part":    {[]string{"a", kim, "b", parquetOf(rounded{"tea", 1 << 60, 2})}, "error: b, row 1…lost digits"},
		"a link that leads back":     {[]string{"a.csv", first, "again", "-> ."}, "error: again is a link"},
		"a link that leads nowhere":  {[]string{"a.csv", first, "b.csv", "-> gone"}, "error: b.csv"},
		"rows that might be deleted": {[]string{"a.parquet", kim, "_delta_log/0.json", "{}"}, "error: Delta"},
	} {
		expectRead(t, name, dumpRatings(ReadRatings(folderOf(t, c.files...), Columns{})), c.want)
	}
}

func TestEveryReaderTakesAFolder(t *testing.T) {
	two := func(a, b string) Source {
		return Source{Path: folderOf(t, "a.csv", a, "b.csv", b, "README.md", "Ours.")}
	}
	expectRead(t, "frame", dumpRows(two("x,y\n1,2\n", "y,x\n4,3\n").DataFrame()), "1 2|3 4")
	expectRead(t, "grid", dumpRatings(two("who,Up,Heat\nkim,4,2\n", "Heat,who,Up\n1,lee,\n").Grid("")), "kim Heat 2|kim Up 4|lee Heat 1")
	expectRead(t, "wide", dumpBinary(two("id,p,q\nkim,1,0\n", "q,p,id\n1,0,lee\n").Wide("")), "[p q] kim:10 lee:01")
	expectRead(t, "pairs", dumpFrame(two("winner,loser\nx,y\n", "loser,winner\nx,z\n").Pairs(PairColumns{})), "all x y 1|all z x 1")
	expectRead(t, "PrefLib", dumpFrame(two("1: 1,2\n", "1: 2,1\n").PrefLib()), "error: 2 files…a.csv")
	summary := sure(two("user,item\nkim,jam\n", "item,user\ntea,lee\n").Log(Columns{})).String()
	if !strings.Contains(summary, "files: 2") || !strings.Contains(summary, "files skipped: 1 (README.md)") {
		t.Errorf("the summary is %s", summary)
	}
}

func TestAGlobIsOneTable(t *testing.T) {
	var files []string
	for k, path := range []string{"a.csv", "b.csv", "[ab].csv", "other.txt", "x [1]/c.csv", "x [1]/d.csv", "_temporary/e.csv"} {
		files = append(files, path, fmt.Sprintf("n,of\n%d,all\n", k))
	}
	dir := folderOf(t, files...)
	for pattern, want := range map[string]string{
		"?.csv":       "0 all|1 all",
		"[ab].csv":    "2 all",
		"x [1]/*.csv": "4 all|5 all",
		"x*":          "4 all|5 all",
		"**/?.csv":    "0 all|1 all|4 all|5 all",
		"_temp*/*":    "6 all",
		"*.tsv":       "error: no table…*.tsv",
	} {
		expectRead(t, pattern, dumpRows(Source{Path: filepath.Join(dir, pattern)}.DataFrame()), want)
	}
}

func TestOnlineRetailReadsInOneCall(t *testing.T) {
	dir := filepath.Join(os.Getenv("PREFBOOK_DATA"), "online-retail")
	if _, err := os.Stat(dir); err != nil {
		t.Skip("needs online-retail in PREFBOOK_DATA")
	}
	const lines, guests = 541_909, 135_080
	log := sure(Source{Path: dir, SkipAnonymous: true}.Log(Columns{}))
	if summary := log.String(); log.Len() != lines-guests || !strings.Contains(summary, "135,080") || !strings.Contains(summary, "files: 305") {
		t.Errorf("got %d events: %s", log.Len(), summary)
	}
}
