package recsys

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"
)

func savedTable(name string) Source { return Source{Path: filepath.Join("testdata", "tables", name)} }

// The files were written by pandas, with pyarrow and openpyxl.
func TestWhatPandasWrites(t *testing.T) {
	expectRead(t, "half floats", dumpRatings(savedTable("half.parquet").Ratings(Columns{})), "31 jam -0.25|31 tea 4.5|52 tea 2|77 oat 1000")
	expectRead(t, "row numbers are no ratings", dumpRatings(savedTable("filtered.parquet").Ratings(Columns{})), "31 jam 1|31 tea 1|77 oat 1")
	expectRead(t, "nor a column", dumpRows(savedTable("filtered.parquet").DataFrame()), "31 tea|31 jam|77 oat")
	expectRead(t, "nor voters", dumpFrame(savedTable("filtered-pairs.parquet").Pairs(PairColumns{})), "all x y 1|all x z 1|all y z 1")
	expectRead(t, "a named index", dumpRatings(savedTable("pivot.parquet").Grid("")), "31 jam 1|31 tea 4|52 tea 2|77 jam 3|77 tea 5")
	expectRead(t, "a named range", dumpRatings(savedTable("pivot-range.parquet").Grid("")), "10 jam 1|10 tea 4|12 jam 3|12 tea 2")
	expectRead(t, "labels", dumpBinary(savedTable("answers.parquet").Wide("")), "[q1 q2] kim:11 lee:01")
	expectRead(t, "merged ids", dumpRatings(savedTable("merged.xlsx").Ratings(Columns{})), "31 jam -0.25|31 tea 4.5|52 tea 2")
	expectRead(t, "a formula", dumpRatings(savedTable("formula.xlsx").Ratings(Columns{})), "error: cell C3…no stored result")
	expectRead(t, "formulas that are not read", dumpRatings(savedTable("formula.xlsx").Ratings(Columns{Rating: "-"})), "31 tea 1|52 tea 1")
}

// withSheet is a workbook whose one sheet has a header in row 2, and then the given XML.
func withSheet(title, rows, after string) string {
	text := func(cell string) string { return `<c t="inlineStr"><is><t>` + cell + `</t></is></c>` }
	sheet := `<worksheet><sheetData><row>` + text(title) + `</row><row>` + text("user") + text("item") + text("rating") + `</row>` + rows + `</sheetData>` + after + `</worksheet>`
	book := workbookOf("x")
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for _, file := range sure(zip.NewReader(strings.NewReader(book), int64(len(book)))).File {
		if strings.HasSuffix(file.Name, "sheet1.xml") {
			sure(io.WriteString(sure(w.Create(file.Name)), sheet))
		} else if err := w.Copy(file); err != nil {
			panic(err)
		}
	}
	w.Close()
	return packed.String()
}

func TestWorkbookCells(t *testing.T) {
	const rest = `<c><v>1.0</v></c><c><v>4.0</v></c></row>`
	inline := func(text string) string { return `<row><c t="inlineStr"><is><t>` + text + `</t></is></c>` }
	for _, c := range []struct{ name, rows, after, want string }{
		{"whole numbers as Google Sheets stores them", `<row><c t="n"><v>204.0</v></c>` + rest + `<row><c><v>8.7654321E7</v></c>` + rest, "", "204 1 4|87654321 1 4"},
		{"text that looks like one", `<row><c t="inlineStr"><is><t>204.0</t></is></c>` + rest, "", "204.0 1 4"},
		{"an id that has lost digits", `<row><c><v>1.2345678901234567E18</v></c>` + rest, "", "error: row 3…rounded"},
		{"runs and phonetic guides", `<row><c t="inlineStr"><is><r><t>k</t></r><r><t>im_x0021_</t></r><rPh><t>no</t></rPh></is></c>` + rest, "", "kim! 1 4"},
		{"any way to write XML", `<!-- <row> --><x:row><x:c a=">" t = 'inlineStr' ><is><t>a&amp;&#233;<![CDATA[<&lt;]]></t></is></x:c>` + rest + `<row r="7"/>`, "", "a&é<&lt; 1 4"},
		{"formulas with results", `<row><c><f>3+4</f><v>7</v></c>` + rest + `<row><c><v>8</v></c><c><v>1</v></c><c t="str"><f>""</f><v/></c></row>`, "", "7 1 4"},
		{"a merged title and id", `<row><c><v>7</v></c>` + rest + `<row r="4"><c r="B4"><v>2</v></c><c><v>3</v></c></row>`,
			`<mergeCells><mergeCell ref="A3:A4"/><mergeCell ref="A1:C1"/></mergeCells>`, "7 1 4|7 2 3"},
		{"a gap that is not merged", `<row><c><v>7</v></c>` + rest + `<row r="9"><c r="B9"><v>2</v></c><c><v>3</v></c></row>`, "", "error: row 9…missing"},
		{"escaped pairs of surrogates", inline("a_xD83D__xDE00_") + rest + inline("a_xD83D__xDE01_") + rest + inline("a_xD83D_") + rest, "", "a_xD83D_ 1 4|a😀 1 4|a😁 1 4"},
		{"an escaped escape", inline("a_x005F_x0021_") + rest, "", "a_x0021_ 1 4"},
		{"a value beside inline text", `<row><c t="inlineStr"><v>kim</v><is><t>kim</t></is></c>` + rest, "", "kim 1 4"},
		{"a string that is not there", `<row><c t="s"><v>99</v></c>` + rest, "", "error: damaged"},
	} {
		expectRead(t, c.name, dumpRatings(typed(withSheet("Our club", c.rows, c.after)).Ratings(Columns{})), c.want)
	}
}

func TestAWorkbooksDates(t *testing.T) {
	for _, c := range []struct {
		format   any // a built-in one's number, or a code
		from1904 bool
		days     float64
		want     string
	}{
		{14, false, 44197, "2021-01-01"},
		{14, true, 42735, "2021-01-01"},
		{22, false, 42488.479166666664, "2016-04-28 11:30:00"},
		{`[$-407]d\.\ mmmm\ yyyy;@`, false, 61, "1900-03-01"},
		{"mmm", false, 59, "1900-02-28"},
		{14, false, -1.25, "1899-12-28 18:00:00"},
		{14, true, -1, "1903-12-31"},
		{"h:mm AM/PM", false, 0.75, "18:00:00"},
		{"[h]:mm", false, 1.5, "1.5"},
		{`[Red]0.0 "days"\h`, false, 44197, "44197"},
		{2, false, 44197, "44197"},
		{14, false, 1e9, "1000000000"},
	} {
		book := excelize.NewFile()
		var style excelize.Style
		if code, isCode := c.format.(string); isCode {
			style.CustomNumFmt = &code
		} else {
			style.NumFmt = c.format.(int)
		}
		err := errors.Join(
			book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &c.from1904}),
			book.SetSheetRow("Sheet1", "A1", &[]any{"n", "when"}),
			book.SetSheetRow("Sheet1", "A2", &[]any{1, c.days}),
			book.SetCellStyle("Sheet1", "B2", "B2", sure(book.NewStyle(&style))))
		if err != nil {
			t.Fatal(err)
		}
		expectRead(t, fmt.Sprint(c.format, " ", c.days), dumpRows(Source{Reader: sure(book.WriteToBuffer())}.DataFrame()), "1 "+c.want)
	}
}

func TestAWorkbooksPartsMayHaveAnyNameAndEncoding(t *testing.T) {
	book := workbookOf("user,item,rating\nzoë,jam,4")
	rename := strings.NewReplacer("workbook.xml", "main.xml", "UTF-8", "UTF-16")
	encoder := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder()
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for _, file := range sure(zip.NewReader(strings.NewReader(book), int64(len(book)))).File {
		text := rename.Replace(string(sure(io.ReadAll(sure(file.Open())))))
		sure(io.WriteString(sure(w.Create(rename.Replace(file.Name))), sure(encoder.String(text))))
	}
	w.Close()
	expectRead(t, "ratings", dumpRatings(Source{Reader: &packed}.Ratings(Columns{})), "zoë jam 4")
}

func TestParquetsTimesAreDates(t *testing.T) {
	type row struct {
		Day    int32 `parquet:"day,date"`
		Millis int64 `parquet:"millis,timestamp(millisecond)"`
		Nanos  int64 `parquet:"nanos,timestamp(nanosecond)"`
	}
	expectRead(t, "frame", dumpRows(typed(parquetOf(row{19753, -1500, 1706725800e9})).DataFrame()), "2024-01-31 1969-12-31 23:59:58.5 2024-01-31 18:30:00")
}

func TestAJSONList(t *testing.T) {
	const entry = "{\n  \"user\": \"kim\",\n  \"tags\": [{\"a\": \"]}\\\"\"}],\n  \"item\": \"jam\"\n}"
	many := "[\n" + strings.Repeat(entry+",\n", 9999)
	for name, c := range map[string]struct{ text, want string }{
		"one line":       {`[{"user":"kim","item":"jam"},{"item":"tea","user":"lee"}]`, "kim jam 1|lee tea 1"},
		"many blocks":    {many + entry + "\n]\n", "kim jam 10000"},
		"cut at a comma": {many, "error: cut short in entry 10000"},
		"cut in a value": {many + entry[:14], "error: cut short in entry 10000"},
		"a bad entry":    {many + `{"user":kim}]`, "error: entry 10000…JSON"},
		"not an object":  {many + "7]", "error: entry 10000…not a JSON object"},
		"two lists":      {"[" + entry + "][" + entry + "]", "error: after its JSON list"},
		"empty":          {"[ ]\n", "error: no rows"},
	} {
		expectRead(t, name, dumpRatings(typed(c.text).Ratings(Columns{})), c.want)
	}
}

// BenchmarkReadWorkbook gives the speed as a multiple of that of excelize's stream, which only lists the cells.
func BenchmarkReadWorkbook(b *testing.B) {
	book := excelize.NewFile()
	sheet := sure(book.NewStreamWriter("Sheet1"))
	err := sheet.SetRow("A1", []any{"user", "item", "rating"})
	for k := range 200_000 {
		err = errors.Join(err, sheet.SetRow(fmt.Sprint("A", k+2), []any{k / 160, fmt.Sprint("film ", k%160*23+k/160%23), float64(1+k%10) / 2}))
	}
	if err := errors.Join(err, sheet.Flush()); err != nil {
		b.Fatal(err)
	}
	file := sure(book.WriteToBuffer()).String()
	start := time.Now()
	rows := sure(sure(excelize.OpenReader(strings.NewReader(file), excelize.Options{UnzipXMLSizeLimit: 1 << 30})).Rows("Sheet1"))
	for rows.Next() {
		sure(rows.Columns(excelize.Options{RawCellValue: true}))
	}
	peer := time.Since(start)
	for b.Loop() {
		sure(typed(file).Ratings(Columns{}))
	}
	b.ReportMetric(peer.Seconds()*float64(b.N)/b.Elapsed().Seconds(), "×excelize")
}

func TestJSONLines(t *testing.T) {
	const reviews = `{"overall": 4.0, "vote": "2", "reviewTime": "01 31, 2024", "reviewerID": "007", "asin": "B0\u00e9", "style": {"Size": "L"}, "reviewerName": "Kim", "unixReviewTime": 1706659200}

{"asin": 12.0, "reviewerID": 9007199254740993, "unixReviewTime": 1706659200, "overall": 2.5, "image": ["a"], "verified": true}
{"asin": "B1", "reviewerID": "007", "overall": null}
`
	const want = "007 B0é 4 2024-01-31|9007199254740993 12 2.5 2024-01-31"
	expectRead(t, "reviews", dumpRatings(typed(reviews).Ratings(Columns{})), want)
	expectRead(t, "packed, from Windows", dumpRatings(typed(gzipped("\uFEFF"+strings.ReplaceAll(reviews, "\n", "\r\n"))).Ratings(Columns{})), want)
	expectRead(t, "many blocks", dumpRatings(typed(strings.Repeat(reviews, 2000)+`{"asin": `).Ratings(Columns{})), "error: line 8001…JSON")
	expectRead(t, "votes", dumpFrame(typed(`{"model_a":"x","model_b":"y","winner":"tie (bothbad)","judge":"u","conversation_a":[],"tstamp":1706659200.5}`).Pairs(PairColumns{})), "u x y tie false 1 1706659200")
	expectRead(t, "the keys' order", dumpRatings(typed(`{"who":"kim","Up":4,"Heat":2}`).Grid("")), "kim Heat 2|kim Up 4")
	expectRead(t, "by columns", dumpRatings(typed(`{"user":{"0":1}}`).Ratings(Columns{})), "error: lines=True")
}
