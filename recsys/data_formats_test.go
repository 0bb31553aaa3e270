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
		{"a string that is not there", `<row><c t="s"><v>99</v></c>` + rest, "", "error: damaged"},
	} {
		expectRead(t, c.name, dumpRatings(typed(withSheet("Our club", c.rows, c.after)).Ratings(Columns{})), c.want)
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
	expectRead(t, "a list", dumpRatings(typed(`[{"user":1}]`).Ratings(Columns{})), "error: one object a line")
	expectRead(t, "by columns", dumpRatings(typed(`{"user":{"0":1}}`).Ratings(Columns{})), "error: lines=True")
}
